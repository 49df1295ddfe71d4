//! The transfer set: the rows on which the student learns what the teacher believes.
//!
//! It has the own rows, some of the probes, and rows drawn like the own cases. The last are never
//! sent, so they may follow the own cases closely.

use learners::SoftTargets;
use synthetic::{Summary, private_random};
use table::random::permutation;
use table::{Dataset, Probabilities, Table};

use super::student::Examples;
use super::teacher::Teacher;
use crate::{Settings, Student};

/// However many classes there are, the student learns from no more synthetic rows than this.
const MOST_ROWS: usize = 7_000;
const MOST_OWN_ROWS: usize = 20_000;
/// Wide tables get fewer rows, down to `FEWEST_ROWS`. A class costs as much as four columns.
const MOST_CELLS: usize = 2_000_000;
const FEWEST_ROWS: usize = 1_500;
const VALIDATION_ROWS: usize = 800;
/// The own rows together weigh at least this much beside the synthetic ones.
const OWN_SHARE: f64 = 0.15;
/// The own classes count as much as the teacher's opinion once there are this many.
const CASES_WORTH_A_TEACHER: f64 = 2_000.0;

pub struct Transfer {
    pub training: Examples,
    /// The rows on which candidates are compared: fresh ones like the own cases, and probes that
    /// the training rows leave over, as far as there are any.
    pub validation: Examples,
    /// The own cases and then the rows without a class, or a sample of each, with the teacher's beliefs about them.
    pub own_rows: Table,
    pub own_beliefs: Probabilities,
}

impl Transfer {
    /// Takes this `share` of the usual number of synthetic rows.
    pub fn new(
        teacher: &Teacher,
        cases: &Dataset,
        unlabelled: &Table,
        probes: &Table,
        share: f64,
        settings: &Settings,
    ) -> Self {
        let (params, classes) = (&settings.params, cases.classes().len());
        let mut random = private_random(cases.table(), settings.seed, 1);
        let affordable = (MOST_CELLS / (probes.schema().len() + 4 * classes)).max(FEWEST_ROWS);
        let count = share
            * (params.student_rows * classes)
                .min(MOST_ROWS)
                .min(affordable) as f64;
        // A few dozen rules need no more rows than this, while boosted trees gain from all.
        let most_own = match settings.student {
            Student::Boosted => usize::MAX,
            _ => affordable.min(MOST_OWN_ROWS),
        };
        let mut sample = |rows: usize| {
            let mut order = permutation(rows, &mut random);
            order.truncate(most_own);
            order
        };
        let cases = &cases.take(&sample(cases.rows()));
        let unlabelled = &unlabelled.take(&sample(unlabelled.rows()));
        let mut picked = permutation(probes.rows(), &mut random);
        let last = picked.len().saturating_sub(VALIDATION_ROWS / 2);
        let mut fresh = probes.take(&picked[last..]);
        picked.truncate((count * (1.0 - params.local_share)) as usize);
        let like_own = Summary::fine(cases.table(), cases.labels(), None);
        let mut draw = |count| like_own.draw(count, &mut random).align(probes.schema());
        let mut synthetic = probes.take(&picked);
        synthetic.append(&draw((count * params.local_share) as usize));

        let mut own_rows = cases.table().clone();
        own_rows.append(unlabelled);
        let own_beliefs = teacher.probabilities(&own_rows);
        let weight = OWN_SHARE * synthetic.rows() as f64 / own_rows.rows() as f64;
        let mut targets = own_targets(&own_beliefs, cases.codes(), weight.max(2.0));
        for belief in teacher.probabilities(&synthetic).iter() {
            targets.push(belief.iter().map(|&p| p as f32));
        }
        let mut rows = own_rows.clone();
        rows.append(&synthetic);
        fresh.append(&draw(VALIDATION_ROWS / 2));
        Self {
            training: Examples { rows, targets },
            validation: Examples {
                targets: SoftTargets::from_probabilities(&teacher.probabilities(&fresh)),
                rows: fresh,
            },
            own_rows,
            own_beliefs,
        }
    }
}

/// The teacher's beliefs about the own rows, each at this `weight`. The first rows have true
/// `classes`, which count for more the more of them there are.
fn own_targets(beliefs: &Probabilities, classes: &[u32], weight: f64) -> SoftTargets {
    let trust = classes.len() as f64 / (classes.len() as f64 + CASES_WORTH_A_TEACHER);
    let mut targets = SoftTargets::new(beliefs.classes());
    for (row, belief) in beliefs.iter().enumerate() {
        let target = |(class, &p): (u32, &f64)| match classes.get(row) {
            Some(&actual) => (1.0 - trust) * p + trust * f64::from(class == actual),
            None => p,
        };
        targets.push((0..).zip(belief).map(|each| (weight * target(each)) as f32));
    }
    targets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_thousand_cases_count_as_much_as_the_teacher() {
        let beliefs = Probabilities::new(2, [0.5, 0.5].repeat(2_001));
        let targets = own_targets(&beliefs, &[1; 2_000], 4.0);
        assert_eq!(targets.row(0), [1.0, 3.0]);
        assert_eq!(targets.row(2_000), [2.0, 2.0]);
    }
}
