//! The thin driver that puts the poor agent's questions to real sources of labels.

mod saved;

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::join_all;
use source::{Source, SourceError};
use table::{Labels, Names, UNKNOWN};
use tokio::runtime::Handle;

use crate::{AgentError, Committee, Introduction, Member, Question};
use saved::Answerer;
pub use saved::SavedAnswers;

/// Members behind any sources. Its calls block, so it belongs outside the runtime's own threads.
pub struct RemoteCommittee {
    runtime: Handle,
    members: Vec<(String, Arc<dyn Source>)>,
    fingerprints: Vec<String>,
    saved: Option<SavedAnswers>,
}

impl RemoteCommittee {
    pub fn new(
        runtime: Handle,
        members: Vec<(String, Arc<dyn Source>)>,
        saved: Option<SavedAnswers>,
    ) -> Self {
        Self {
            runtime,
            fingerprints: vec![String::new(); members.len()],
            members,
            saved,
        }
    }

    fn answerer(&self, member: usize) -> Answerer<'_> {
        Answerer {
            member: &self.members[member].0,
            fingerprint: &self.fingerprints[member],
        }
    }

    /// A fault without its address, which the summary puts beside it.
    fn sentence(&self, member: usize, fault: &SourceError) -> String {
        let (text, address) = (fault.to_string(), format!("{}: ", self.members[member].0));
        text.strip_prefix(&address).unwrap_or(&text).to_owned()
    }

    async fn answer(&self, question: &Question) -> Result<Result<Labels, SourceError>, AgentError> {
        let source = &self.members[question.member].1;
        let Some(saved) = &self.saved else {
            return Ok(source.classify(&question.rows).await);
        };
        let who = self.answerer(question.member);
        let digests = saved::digests(&question.rows);
        let mut labels = saved.look_up(who, &digests)?;
        let unpaid: Vec<usize> = (0..labels.len())
            .filter(|&row| labels[row].is_none())
            .collect();
        if !unpaid.is_empty() {
            let fresh = match source.classify(&question.rows.take(&unpaid)).await {
                Ok(fresh) => fresh,
                Err(fault) => return Ok(Err(fault)),
            };
            saved.save(
                who,
                unpaid
                    .iter()
                    .enumerate()
                    .map(|(asked, &row)| (digests[row], fresh.name(asked))),
            )?;
            for (asked, &row) in unpaid.iter().enumerate() {
                labels[row] = Some(fresh.name(asked).map(str::to_owned));
            }
        }
        Ok(Ok(coded(
            labels.iter().map(|label| label.as_ref()?.as_deref()),
        )))
    }
}

impl Committee for RemoteCommittee {
    fn describe(&mut self) -> Result<Vec<Introduction>, AgentError> {
        let calls = self.members.iter().map(|(_, source)| source.describe());
        let mut described = Vec::new();
        for (member, reply) in self
            .runtime
            .block_on(join_all(calls))
            .into_iter()
            .enumerate()
        {
            let reply = match reply {
                Ok(description) => {
                    self.fingerprints[member] = description.fingerprint;
                    Ok(Member {
                        schema: Some(description.schema).filter(|schema| !schema.is_empty()),
                        classes: description.classes,
                        target: description.target,
                        budget_left: match &self.saved {
                            Some(saved) => saved
                                .planned_budget(self.answerer(member), description.budget_left)?,
                            None => description.budget_left,
                        },
                    })
                }
                Err(fault) => Err(self.sentence(member, &fault)),
            };
            described.push((self.members[member].0.clone(), reply));
        }
        Ok(described)
    }

    fn ask(&mut self, questions: &[Question]) -> Result<Vec<Result<Labels, String>>, AgentError> {
        let replies = self.runtime.block_on(join_all(
            questions.iter().map(|question| self.answer(question)),
        ));
        replies
            .into_iter()
            .zip(questions)
            .map(|(reply, question)| {
                Ok(reply?.map_err(|fault| self.sentence(question.member, &fault)))
            })
            .collect()
    }
}

fn coded<'a>(labels: impl Iterator<Item = Option<&'a str>>) -> Labels {
    let (mut classes, mut code_of) = (Vec::new(), HashMap::new());
    let code = |label: Option<&'a str>| {
        label.map_or(UNKNOWN, |label| {
            *code_of.entry(label).or_insert_with(|| {
                classes.push(label.to_owned());
                classes.len() as u32 - 1
            })
        })
    };
    let codes = labels.map(code).collect();
    Labels {
        classes: Names::new(classes),
        codes,
    }
}
