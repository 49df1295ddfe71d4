//! Learning a model from one's own table.

use learners::Learner;
use model::Model;
use table::Dataset;
use table::progress::Progress;

use crate::JobError;

/// Fits `learner` to `data`. The model can then follow any decision rule.
pub fn fit(
    learner: Learner,
    data: &Dataset,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Model, JobError> {
    progress.step(0, 1, &format!("Fitting {learner} to {} rows", data.rows()))?;
    Ok(Model::fit(learner, data, seed)?.with_estimated_recall(learner, data, seed))
}
