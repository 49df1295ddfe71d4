//! One run's dealings with the members: who is still in, what each may be sent, and the quorum.

use std::sync::Arc;

use futures_util::future::join_all;
use model::{DecisionRule, Model};
use pollster::block_on;
use table::matching::{self, Comparison, abridged};
use table::progress::{Cancelled, Progress};
use table::source::{Description, Labelling, Source, SourceError};
use table::{Dataset, Labels, Names, Schema, Table};

use crate::{AgentError, Journal, MemberSummary, Own, Settings};

/// A source of labels, and the name that reports give it.
#[derive(Clone)]
pub struct Member {
    /// Its address, unless the user named it.
    pub name: String,
    /// What answers.
    pub source: Arc<dyn Source>,
}

impl Member {
    /// Models in this process as `member 1`, `member 2` and so on.
    pub fn numbered(models: impl IntoIterator<Item = Model>) -> Vec<Self> {
        let member = |(number, model): (usize, Model)| Self {
            name: format!("member {number}"),
            source: Arc::new(model),
        };
        (1..).zip(models).map(member).collect()
    }
}

/// Where one member stands in a run.
pub struct MemberState {
    pub summary: MemberSummary,
    /// The rows that it may still be asked about.
    pub allowance: usize,
    /// `None` if it never described itself.
    pub description: Option<Description>,
    source: Arc<dyn Source>,
    gets_column: Vec<bool>,
    error: Option<SourceError>,
}

impl MemberState {
    pub fn is_in(&self) -> bool {
        self.summary.fault.is_none()
    }

    /// The labels that it is asked for when these are `wanted`.
    pub fn labelling(&self, wanted: Labelling) -> Labelling {
        match &self.description {
            Some(description) if description.gives_balanced_labels => wanted,
            _ => Labelling::Usual,
        }
    }

    /// Tells the user that its answers fit the own cases no better than chance.
    pub fn point_out(&mut self, progress: &dyn Progress) -> Result<(), Cancelled> {
        self.summary.no_better_than_chance = true;
        progress.note(&format!(
            "The answers of {} fit your cases no better than chance. It may use other units, or have its classes swapped.",
            self.summary.name
        ))
    }

    fn listed_classes(&self) -> Option<&Names> {
        let description = self.description.as_ref()?;
        description.lists_classes().then_some(&description.classes)
    }

    /// Works out what a member that has described itself may be sent.
    fn admit(
        &mut self,
        description: Description,
        own: &Own,
        sendable: &[bool],
        queries: usize,
    ) -> Result<(), AgentError> {
        let (table, classes) = (own.table(), own.labels().map(|labels| &labels.classes));
        let comparison =
            Comparison::of_sendable(table, classes, &description, |column| sendable[column]);
        if comparison.columns_sent.is_empty() {
            return Err(AgentError::NoCommonColumn {
                member: self.summary.name.clone(),
                theirs: abridged(description.schema.names()),
            });
        }
        let sent = comparison.columns_sent.iter();
        for column in sent.filter_map(|name| table.schema().names().find(name)) {
            self.gets_column[column as usize] = true;
        }
        let budget = description
            .budget_left
            .and_then(|left| usize::try_from(left).ok());
        if budget == Some(0) {
            self.summary.fault =
                Some("your budget there is spent; ask its operator for more".to_owned());
        }
        self.allowance = budget.map_or(queries, |budget| budget.min(queries));
        self.summary.comparison = comparison;
        self.summary
            .fingerprint
            .clone_from(&description.fingerprint);
        self.description = Some(description);
        Ok(())
    }

    /// A fault puts the member out, but a mistake in how the user set it up stops the run.
    fn leave_out(&mut self, error: SourceError) -> Result<(), AgentError> {
        match error {
            SourceError::Cancelled(cancelled) => return Err(cancelled.into()),
            _ if error.is_mistake() => return Err(error.into()),
            _ => {}
        }
        // The summary puts the name beside the fault, so the fault need not repeat it.
        let (text, name) = (error.to_string(), format!("{}: ", self.summary.name));
        self.summary.fault = Some(text.strip_prefix(&name).unwrap_or(&text).to_owned());
        self.error = Some(error);
        Ok(())
    }

    fn report(&self, progress: &dyn Progress) -> Result<(), Cancelled> {
        let MemberSummary {
            name, comparison, ..
        } = &self.summary;
        progress.note(&match &self.summary.fault {
            Some(fault) => format!("Leaving out {name}: {fault}"),
            None => format!("{name}: {comparison}"),
        })
    }
}

/// The members and the own rows, in the one schema that a run works in.
pub struct Committee<'a> {
    /// The own rows, in a schema that also holds the members' categories.
    pub table: Table,
    /// The own classes, whose codes are the first of `classes`.
    pub labels: Option<Labels>,
    pub target: String,
    /// The own classes and those that members have given so far. The list only grows, so codes stay valid.
    pub classes: Names,
    pub members: Vec<MemberState>,
    pub settings: &'a Settings,
    /// Each round's synthetic rows pass through it before they are asked.
    pub journal: &'a dyn Journal,
    pub progress: &'a dyn Progress,
}

impl<'a> Committee<'a> {
    /// Has all members describe themselves at once, and compares each with the own rows.
    pub fn open(
        own: &Own,
        members: &[Member],
        settings: &'a Settings,
        journal: &'a dyn Journal,
        progress: &'a dyn Progress,
    ) -> Result<Self, AgentError> {
        let labelled = own.labels().map(|labels| labels.counts().iter().sum());
        let rows = labelled.unwrap_or(own.table().rows());
        if rows < 2 {
            return Err(AgentError::TooFewRows(rows));
        }
        let members = describe(members, own, settings)?;
        let described = || {
            members
                .iter()
                .filter_map(|member| member.description.as_ref())
        };
        let schemas: Vec<&Schema> = described().map(|member| &member.schema).collect();
        let mut targets = described().map(|member| member.target.as_str());
        let target = own.target().or(targets.find(|name| !name.is_empty()));
        let mut classes = own
            .labels()
            .map(|it| it.classes.clone())
            .unwrap_or_default();
        if let DecisionRule::Recall { class, .. } = &settings.rule {
            let mut listed = members.iter().map(MemberState::listed_classes);
            let may_occur = listed.any(|listed| listed.is_none_or(|all| all.find(class).is_some()));
            if classes.find(class).is_none() && !may_occur {
                return Err(AgentError::UnknownClass(class.clone()));
            }
            classes = classes.union(&Names::from_iter([class]));
        }
        let mut committee = Self {
            table: own.table().align(&matching::widened(own.table(), &schemas)),
            labels: own.labels().cloned(),
            target: target.unwrap_or("class").to_owned(),
            classes,
            members,
            settings,
            journal,
            progress,
        };
        for member in &committee.members {
            if let Some(classes) = member.listed_classes() {
                committee.match_classes(member, classes)?;
            }
        }
        if committee.labels.is_none() {
            committee.drop_unseen_columns();
        }
        committee.check_quorum()?;
        for member in &committee.members {
            member.report(progress)?;
        }
        Ok(committee)
    }

    /// The own cases under every class known so far.
    pub fn own_cases(&self) -> Result<Option<Dataset>, AgentError> {
        let cases = |labels: &Labels| self.dataset(self.table.clone(), labels.codes.clone());
        self.labels.as_ref().map(cases).transpose()
    }

    pub fn dataset(&self, table: Table, codes: Vec<u32>) -> Result<Dataset, AgentError> {
        let classes = self.classes.clone();
        Ok(Dataset::new(
            table,
            &self.target,
            Labels { classes, codes },
        )?)
    }

    /// The most rows that any member may still be asked about.
    pub fn allowance(&self) -> usize {
        self.answering()
            .map(|member| member.allowance)
            .max()
            .unwrap_or(0)
    }

    /// The part of `rows` that would leave this machine.
    pub fn as_sent(&self, rows: &Table) -> Table {
        let rows = rows.slice(0..rows.rows().min(self.allowance()));
        rows.select(|column| self.anyone_gets(column))
    }

    /// Says that a round is about to ask about `rows`. Learning counts as one more step.
    pub fn report_round(&self, round: usize, rounds: usize, rows: &Table) -> Result<(), Cancelled> {
        let doing = format!(
            "Round {round} of {rounds}: asking about {} rows",
            rows.rows()
        );
        self.progress.step(round - 1, rounds + 1, &doing)
    }

    pub fn report_learning(&self) -> Result<(), Cancelled> {
        self.progress.step(4, 5, "Learning from the answers")
    }

    /// Asks all members at once about the first rows, as many as each one's allowance covers, and
    /// adds the replies to that member's `answers`. A member that gives no balanced labels is asked
    /// for usual ones. A member that fails is out, and its answers are cleared.
    pub fn ask(
        &mut self,
        rows: &Table,
        labelling: Labelling,
        answers: &mut [Vec<u32>],
    ) -> Result<(), AgentError> {
        // Only its first answer shows whether a served model was named rightly, so it goes before
        // the members that may charge.
        let is_untried = |member: &MemberState| {
            member.summary.queries == 0 && member.description.as_ref().is_some_and(|it| it.foreign)
        };
        let untried: Vec<bool> = self.members.iter().map(is_untried).collect();
        self.ask_some(|member| untried[member], rows, labelling, answers)?;
        self.ask_some(|member| !untried[member], rows, labelling, answers)
    }

    fn ask_some(
        &mut self,
        is_chosen: impl Fn(usize) -> bool,
        rows: &Table,
        labelling: Labelling,
        answers: &mut [Vec<u32>],
    ) -> Result<(), AgentError> {
        let is_asked = |&(position, member): &(usize, &MemberState)| {
            is_chosen(position) && member.is_in() && member.allowance > 0
        };
        let calls =
            self.members
                .iter()
                .enumerate()
                .filter(is_asked)
                .map(|(position, member)| async move {
                    let count = rows.rows().min(member.allowance);
                    let rows = rows
                        .select(|column| member.gets_column[column])
                        .slice(0..count);
                    let labelling = member.labelling(labelling);
                    (
                        position,
                        count,
                        member.source.classify(&rows, labelling).await,
                    )
                });
        for (position, count, reply) in block_on(join_all(calls)) {
            let member = &mut self.members[position];
            member.summary.queries += count;
            member.allowance -= count;
            match reply {
                Ok(labels) => {
                    let member = &self.members[position];
                    if member.listed_classes().is_none() && answers[position].is_empty() {
                        self.match_classes(member, &labels.classes)?;
                    }
                    // A member may list far more classes than it uses.
                    self.classes = self.classes.union(&labels.compacted().classes);
                    answers[position].extend(labels.align(&self.classes));
                }
                Err(error) => {
                    member.leave_out(error)?;
                    member.report(self.progress)?;
                    answers[position].clear();
                }
            }
        }
        self.check_quorum()
    }

    /// What the members that are still in have said of themselves.
    pub fn descriptions(&self) -> impl Iterator<Item = &Description> {
        self.answering()
            .filter_map(|member| member.description.as_ref())
    }

    /// For each own column, whether any member gets it.
    pub fn sent_columns(&self) -> Vec<bool> {
        let columns = 0..self.table.schema().len();
        columns.map(|column| self.anyone_gets(column)).collect()
    }

    fn answering(&self) -> impl Iterator<Item = &MemberState> {
        self.members.iter().filter(|member| member.is_in())
    }

    fn anyone_gets(&self, column: usize) -> bool {
        self.answering().any(|member| member.gets_column[column])
    }

    /// A copy must not lean on a column that none of the originals can see.
    fn drop_unseen_columns(&mut self) {
        let seen = self.sent_columns();
        self.table = self.table.select(|column| seen[column]);
        for member in &mut self.members {
            let mut seen = seen.iter();
            member.gets_column.retain(|_| seen.next() == Some(&true));
        }
    }

    fn match_classes(&self, member: &MemberState, theirs: &Names) -> Result<(), AgentError> {
        let Some(ours) = &self.labels else {
            return Ok(());
        };
        let others: Vec<&Names> = self
            .members
            .iter()
            .filter_map(MemberState::listed_classes)
            .collect();
        matching::match_classes(&ours.classes, theirs, &others).map_err(|classes| {
            let member = member.summary.name.clone();
            AgentError::UnmatchedClasses { member, classes }
        })
    }

    fn check_quorum(&self) -> Result<(), AgentError> {
        let (members, answering) = (self.members.len(), self.answering().count());
        // Without members the agent learns alone.
        let needed = self
            .settings
            .min_members
            .unwrap_or(members / 2 + 1)
            .max(1)
            .min(members);
        if answering >= needed {
            return Ok(());
        }
        let line = |member: &MemberState| {
            let MemberSummary { name, fault, .. } = &member.summary;
            Some(format!("\n  {name}: {}", fault.as_ref()?))
        };
        Err(AgentError::NoQuorum {
            answering,
            members,
            needed,
            faults: self.members.iter().filter_map(line).collect(),
            errors: self
                .members
                .iter()
                .filter_map(|member| member.error.clone())
                .collect(),
        })
    }
}

fn describe(
    members: &[Member],
    own: &Own,
    settings: &Settings,
) -> Result<Vec<MemberState>, AgentError> {
    let queries = settings.most_queries(own.table().rows());
    let sendable = sendable(own.table().schema(), &settings.send)?;
    let replies = block_on(join_all(
        members.iter().map(|member| member.source.describe()),
    ));
    let state = |(member, reply): (&Member, Result<Description, SourceError>)| {
        let mut state = MemberState {
            summary: MemberSummary {
                name: member.name.clone(),
                ..MemberSummary::default()
            },
            allowance: 0,
            description: None,
            source: member.source.clone(),
            gets_column: vec![false; sendable.len()],
            error: None,
        };
        match reply {
            Ok(description) => state.admit(description, own, &sendable, queries)?,
            Err(error) => state.leave_out(error)?,
        }
        Ok(state)
    };
    members.iter().zip(replies).map(state).collect()
}

/// For each own column, whether the user lets it out.
fn sendable(schema: &Schema, send: &[String]) -> Result<Vec<bool>, AgentError> {
    let mut sendable = vec![send.is_empty(); schema.len()];
    for name in send {
        let column = schema.names().find(name);
        sendable[column.ok_or_else(|| AgentError::UnknownColumn(name.clone()))? as usize] = true;
    }
    Ok(sendable)
}
