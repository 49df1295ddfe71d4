use serde::Serialize;
use table::Names;

/// A member's problem-solving behaviour table: how it fares on the own cases, class by class.
#[derive(Debug, Clone, Serialize)]
#[serde(transparent)]
pub struct Behaviour(pub Vec<ClassBehaviour>);

/// One line of a [`Behaviour`] table.
#[derive(Debug, Clone, Serialize)]
pub struct ClassBehaviour {
    /// The class.
    pub class: String,
    /// Own cases of this class that the member solved.
    pub correct: usize,
    /// Own cases of this class that it did not.
    pub incorrect: usize,
    /// Own cases of any class to which it gave this one.
    pub proposed: usize,
    /// The paper's confidence degree, `correct / proposed`; 0 for a class never proposed.
    pub confidence: f64,
}

impl Behaviour {
    /// From each case's (true class, member's answer).
    pub(crate) fn new(classes: &Names, cases: impl IntoIterator<Item = (u32, u32)>) -> Self {
        let blank = |class: &String| ClassBehaviour {
            class: class.clone(),
            correct: 0,
            incorrect: 0,
            proposed: 0,
            confidence: 0.0,
        };
        let mut rows: Vec<ClassBehaviour> = classes.iter().map(blank).collect();
        for (truth, answer) in cases {
            let row = &mut rows[truth as usize];
            *if answer == truth {
                &mut row.correct
            } else {
                &mut row.incorrect
            } += 1;
            if let Some(row) = rows.get_mut(answer as usize) {
                row.proposed += 1;
            }
        }
        for row in &mut rows {
            row.confidence = row.correct as f64 / row.proposed.max(1) as f64;
        }
        Self(rows)
    }

    /// The own cases that it was judged on.
    pub fn cases(&self) -> usize {
        self.0.iter().map(|row| row.correct + row.incorrect).sum()
    }

    /// The share of those that it solved.
    pub fn accuracy(&self) -> f64 {
        self.0.iter().map(|row| row.correct).sum::<usize>() as f64 / self.cases().max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn confidence_is_the_share_of_proposals_that_were_right() {
        let classes = Names::from_iter(["a", "b", "c"]);
        let table = Behaviour::new(
            &classes,
            [(0, 0), (0, 0), (1, 0), (2, 1), (1, table::UNKNOWN)],
        );
        let confidence: Vec<f64> = table.0.iter().map(|row| row.confidence).collect();
        assert_eq!(confidence, [2.0 / 3.0, 0.0, 0.0]);
        assert_eq!((table.0[1].correct, table.0[1].incorrect), (0, 2));
    }
}
