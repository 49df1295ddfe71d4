use model::Model;
use rayon::prelude::*;
use table::{Labels, Names, Schema, Table};

use crate::AgentError;

/// What a member says of itself.
#[derive(Debug, Clone)]
pub struct Member {
    /// `None` where the member does not list its columns; it is then sent all of them.
    pub schema: Option<Schema>,
    /// Empty where the member does not list its classes.
    pub classes: Names,
    pub target: String,
    pub budget_left: Option<u64>,
}

/// A member's name, and its description or why there is none.
pub type Introduction = (String, Result<Member, String>);

/// Rows for one member, by its position in the committee.
pub struct Question {
    pub member: usize,
    pub rows: Table,
}

/// The members, as the poor agent's logic sees them. A fault is a sentence for the summary.
pub trait Committee {
    fn describe(&mut self) -> Result<Vec<Introduction>, AgentError>;

    /// Puts the questions to their members all at once, and gives the answers in the same order.
    fn ask(&mut self, questions: &[Question]) -> Result<Vec<Result<Labels, String>>, AgentError>;
}

/// Models in this process, which reveal no more than a server would.
pub struct LocalCommittee<'a>(pub &'a [Model]);

impl Committee for LocalCommittee<'_> {
    fn describe(&mut self) -> Result<Vec<Introduction>, AgentError> {
        let describe = |(number, model): (usize, &Model)| {
            let member = Member {
                schema: Some(model.public_schema()),
                classes: model.classes().clone(),
                target: model.target().to_owned(),
                budget_left: None,
            };
            (format!("member {number}"), Ok(member))
        };
        Ok((1..).zip(self.0).map(describe).collect())
    }

    fn ask(&mut self, questions: &[Question]) -> Result<Vec<Result<Labels, String>>, AgentError> {
        let answer = |question: &Question| Ok(self.0[question.member].predict(&question.rows));
        Ok(questions.par_iter().map(answer).collect())
    }
}
