//! Whether a model answers about its own rows as it does about strangers.

use serde::Serialize;
use table::Labels;
use table::score::wilson;

use super::{Estimate, Leak};

/// The widest gap that the default learner promises on any table.
const PROMISED: f64 = 0.12;

/// How often answers are right about the model's own rows, and about strangers.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Gap {
    /// The share that is right among its own rows.
    pub own: f64,
    /// The same among strangers.
    pub strangers: f64,
    /// `own` less `strangers`, with Newcombe's interval.
    pub difference: Estimate,
}

impl Gap {
    /// How much the gap shows.
    pub fn leak(&self) -> Leak {
        Leak::of(self.difference, 0.0, PROMISED)
    }

    /// Each side is its right answers and its rows. `None` if a side has no rows.
    fn new(own: (usize, usize), strangers: (usize, usize)) -> Option<Self> {
        let side = |(right, rows): (usize, usize)| {
            let (share, (low, high)) = (right as f64 / rows as f64, wilson(right, rows));
            (rows > 0).then_some((share, share - low, high - share))
        };
        let ((own, own_down, own_up), (strangers, down, up)) = (side(own)?, side(strangers)?);
        let value = own - strangers;
        let interval = (value - own_down.hypot(up), value + own_up.hypot(down));
        Some(Self {
            own,
            strangers,
            difference: Estimate { value, interval },
        })
    }
}

/// What a model's answers tell about who is in its table.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct AnswerGap {
    /// The gap in accuracy.
    pub accuracy: Gap,
    /// The rarest class that both sides have.
    pub rare_class: String,
    /// The gap in the recall of that class.
    pub recall: Gap,
}

impl AnswerGap {
    /// The most that either gap shows.
    pub fn leak(&self) -> Leak {
        self.accuracy.leak().max(self.recall.leak())
    }
}

/// Compares answers about own rows with answers about strangers. Each side is its true classes and
/// the answers. `None` if the sides have no class in common.
pub fn answer_gap(own: (&Labels, &Labels), strangers: (&Labels, &Labels)) -> Option<AnswerGap> {
    let classes = &own.0.classes;
    let tally = |(truth, answers): (&Labels, &Labels)| {
        let mut tally = vec![(0, 0); classes.len()];
        for (class, answer) in truth.align(classes).into_iter().zip(answers.align(classes)) {
            if let Some((right, rows)) = tally.get_mut(class as usize) {
                (*right, *rows) = (*right + usize::from(answer == class), *rows + 1);
            }
        }
        tally
    };
    let (own, strangers) = (tally(own), tally(strangers));
    let on_both_sides = (0..classes.len()).filter(|&class| own[class].1 * strangers[class].1 > 0);
    let rare =
        on_both_sides.min_by_key(|&class| (own[class].1 + strangers[class].1, &classes[class]))?;
    let total = |tally: &[(usize, usize)]| tally.iter().fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    Some(AnswerGap {
        accuracy: Gap::new(total(&own), total(&strangers))?,
        rare_class: classes[rare].clone(),
        recall: Gap::new(own[rare], strangers[rare])?,
    })
}

#[cfg(test)]
mod tests {
    use table::Names;

    use super::*;

    #[test]
    fn the_interval_is_newcombes() {
        let Estimate { value, interval } = Gap::new((56, 70), (48, 80)).unwrap().difference;
        assert!((value - 0.2).abs() < 1e-12);
        assert!((interval.0 - 0.0524).abs() < 1e-4 && (interval.1 - 0.3339).abs() < 1e-4);
    }

    #[test]
    fn a_model_that_remembers_its_rare_cases_shows_it() {
        let labels = |codes: [u32; 4]| Labels {
            classes: Names::from_iter(["no", "yes"]),
            codes: codes.to_vec(),
        };
        let truth = labels([0, 0, 0, 1]);
        let gap = answer_gap((&truth, &truth), (&truth, &labels([0; 4]))).unwrap();
        assert_eq!(gap.rare_class, "yes");
        assert_eq!(
            (gap.recall.difference.value, gap.accuracy.difference.value),
            (1.0, 0.25)
        );
    }
}
