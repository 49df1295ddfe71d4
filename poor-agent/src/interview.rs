//! One run's dealings with the committee: who is still in, what each may be sent, and the quorum.

use table::{Dataset, Labels, Names, Schema, Table};

use crate::line_up::{self, abridged};
use crate::{AgentError, Committee, Event, LineUp, Member, MemberSummary, Own, Question, Settings};

/// A member's place in a run.
pub struct Seat {
    pub summary: MemberSummary,
    /// The rows that it may still be asked about.
    pub allowance: usize,
    /// Empty where the member does not list them.
    classes: Names,
    gets_column: Vec<bool>,
}

impl Seat {
    pub fn is_in(&self) -> bool {
        self.summary.fault.is_none()
    }

    /// For each of `classes`, whether this member may answer it.
    pub fn knows(&self, classes: &Names) -> Vec<bool> {
        classes
            .iter()
            .map(|class| self.classes.is_empty() || self.classes.find(class).is_some())
            .collect()
    }
}

pub struct Interview<'a> {
    /// The own rows, in a schema that also holds the members' categories.
    pub table: Table,
    /// The own classes, whose codes are the first of `classes`.
    pub labels: Option<Labels>,
    pub target: String,
    /// Every class so far. The list only grows, so codes stay valid.
    pub classes: Names,
    pub seats: Vec<Seat>,
    pub settings: &'a Settings,
    pub progress: &'a dyn Fn(Event),
    committee: &'a mut dyn Committee,
}

impl<'a> Interview<'a> {
    pub fn open(
        own: &Own,
        committee: &'a mut dyn Committee,
        settings: &'a Settings,
        progress: &'a dyn Fn(Event),
    ) -> Result<Self, AgentError> {
        if own.table().rows() < 2 {
            return Err(AgentError::TooFewRows(own.table().rows()));
        }
        let sendable = sendable(own.table().schema(), &settings.send)?;
        let described = committee.describe()?;
        let seats = described
            .iter()
            .map(|(name, member)| seat(name, member, own, &sendable, settings));
        let mut seats = seats.collect::<Result<Vec<_>, _>>()?;
        let members: Vec<&Member> = described
            .iter()
            .filter_map(|(_, member)| member.as_ref().ok())
            .collect();

        let schemas: Vec<&Schema> = members
            .iter()
            .filter_map(|member| member.schema.as_ref())
            .collect();
        let classes = own
            .labels()
            .map(|labels| labels.classes.clone())
            .unwrap_or_default();
        let mut table = own.table().align(&line_up::widened(own.table(), &schemas));
        let target = match own {
            Own::Labelled(data) => data.target(),
            Own::Unlabelled(_) => {
                // A copy must not lean on a column that none of the originals can see.
                let seen: Vec<bool> = (0..sendable.len())
                    .map(|column| anyone_gets(&seats, column))
                    .collect();
                table = table.select(|column| seen[column]);
                for seat in &mut seats {
                    let mut seen = seen.iter();
                    seat.gets_column.retain(|_| seen.next() == Some(&true));
                }
                members
                    .iter()
                    .map(|member| member.target.as_str())
                    .find(|name| !name.is_empty())
                    .unwrap_or("class")
            }
        };
        let interview = Self {
            table,
            labels: own.labels().cloned(),
            target: target.to_owned(),
            classes: members
                .iter()
                .fold(classes, |all, member| all.union(&member.classes)),
            seats,
            settings,
            progress,
            committee,
        };
        interview.check_quorum()?;
        interview.seats.iter().for_each(|seat| {
            progress(match &seat.summary.fault {
                Some(fault) => Event::MemberLost {
                    member: &seat.summary.name,
                    fault,
                },
                None => Event::LinedUp {
                    member: &seat.summary.name,
                    line_up: &seat.summary.line_up,
                },
            })
        });
        Ok(interview)
    }

    /// The own cases under every class known so far.
    pub fn own_cases(&self) -> Result<Option<Dataset>, AgentError> {
        let cases = self
            .labels
            .as_ref()
            .map(|labels| self.dataset(self.table.clone(), labels.codes.clone()));
        cases.transpose()
    }

    pub fn dataset(&self, table: Table, codes: Vec<u32>) -> Result<Dataset, AgentError> {
        Ok(Dataset::new(
            table,
            &self.target,
            Labels {
                classes: self.classes.clone(),
                codes,
            },
        )?)
    }

    /// The most rows that any member may still be asked about.
    pub fn allowance(&self) -> usize {
        self.seats
            .iter()
            .filter(|seat| seat.is_in())
            .map(|seat| seat.allowance)
            .max()
            .unwrap_or(0)
    }

    /// The part of `rows` that would leave this machine.
    pub fn as_sent(&self, rows: &Table) -> Table {
        let rows = rows.slice(0..rows.rows().min(self.allowance()));
        rows.select(|column| anyone_gets(&self.seats, column))
    }

    /// Asks every member about the first rows, as many as its allowance covers, and adds the
    /// replies to that member's `answers`. A member that fails is out, and its answers are cleared.
    pub fn ask(&mut self, rows: &Table, answers: &mut [Vec<u32>]) -> Result<(), AgentError> {
        let question = |(member, seat): (usize, &Seat)| Question {
            member,
            rows: rows
                .select(|column| seat.gets_column[column])
                .slice(0..rows.rows().min(seat.allowance)),
        };
        let open = self
            .seats
            .iter()
            .enumerate()
            .filter(|(_, seat)| seat.is_in() && seat.allowance > 0);
        let questions: Vec<Question> = open.map(question).collect();
        let replies = self.committee.ask(&questions)?;
        for (Question { member, rows }, reply) in questions.into_iter().zip(replies) {
            let seat = &mut self.seats[member];
            seat.summary.queries += rows.rows();
            seat.allowance -= rows.rows();
            match reply {
                Ok(labels) => {
                    if let Some(ours) = &self.labels
                        && seat.classes.is_empty()
                        && answers[member].is_empty()
                    {
                        require_common_class(&seat.summary.name, &labels.classes, &ours.classes)?;
                    }
                    self.classes = self.classes.union(&labels.classes);
                    answers[member].extend(labels.align(&self.classes));
                }
                Err(fault) => {
                    (self.progress)(Event::MemberLost {
                        member: &seat.summary.name,
                        fault: &fault,
                    });
                    seat.summary.fault = Some(fault);
                    answers[member].clear();
                }
            }
        }
        self.check_quorum()
    }

    fn check_quorum(&self) -> Result<(), AgentError> {
        let members = self.seats.len();
        let needed = self.settings.min_members.unwrap_or(members / 2 + 1).max(1);
        let answering = self.seats.iter().filter(|seat| seat.is_in()).count();
        if answering >= needed {
            return Ok(());
        }
        let line = |seat: &Seat| {
            Some(format!(
                "\n  {}: {}",
                seat.summary.name,
                seat.summary.fault.as_ref()?
            ))
        };
        let faults = self.seats.iter().filter_map(line).collect();
        Err(AgentError::NoQuorum {
            answering,
            members,
            needed,
            faults,
        })
    }
}

fn anyone_gets(seats: &[Seat], column: usize) -> bool {
    seats
        .iter()
        .any(|seat| seat.is_in() && seat.gets_column[column])
}

fn sendable(schema: &Schema, send: &[String]) -> Result<Vec<bool>, AgentError> {
    let mut sendable = vec![send.is_empty(); schema.len()];
    for name in send {
        let column = schema
            .names()
            .find(name)
            .ok_or_else(|| AgentError::UnknownColumn(name.clone()))?;
        sendable[column as usize] = true;
    }
    Ok(sendable)
}

fn require_common_class(member: &str, theirs: &Names, ours: &Names) -> Result<(), AgentError> {
    if theirs.is_empty() || theirs.iter().any(|class| ours.find(class).is_some()) {
        return Ok(());
    }
    Err(AgentError::NoCommonClass {
        member: member.to_owned(),
        theirs: abridged(theirs),
        ours: abridged(ours),
    })
}

fn seat(
    name: &str,
    member: &Result<Member, String>,
    own: &Own,
    sendable: &[bool],
    settings: &Settings,
) -> Result<Seat, AgentError> {
    let mut seat = Seat {
        summary: MemberSummary {
            name: name.to_owned(),
            ..MemberSummary::default()
        },
        allowance: 0,
        classes: Names::default(),
        gets_column: vec![false; sendable.len()],
    };
    let member = match member {
        Ok(member) => member,
        Err(fault) => {
            seat.summary.fault = Some(fault.clone());
            return Ok(seat);
        }
    };
    let (schema, our_classes) = (
        own.table().schema(),
        own.labels().map(|labels| &labels.classes),
    );
    let line_up = LineUp::new(own.table(), our_classes, sendable, member);
    if line_up.columns_sent.is_empty() {
        let theirs = abridged(member.schema.as_ref().unwrap_or(schema).names());
        return Err(AgentError::NoCommonColumn {
            member: name.to_owned(),
            theirs,
        });
    }
    if let Some(ours) = our_classes {
        require_common_class(name, &member.classes, ours)?;
    }
    for column in line_up
        .columns_sent
        .iter()
        .filter_map(|name| schema.names().find(name))
    {
        seat.gets_column[column as usize] = true;
    }
    let budget = member.budget_left.map_or(usize::MAX, |left| {
        usize::try_from(left).unwrap_or(usize::MAX)
    });
    if budget == 0 {
        seat.summary.fault =
            Some("your budget there is spent; ask its operator for more".to_owned());
    }
    seat.allowance = settings.queries.min(budget);
    seat.classes = member.classes.clone();
    seat.summary.line_up = line_up;
    Ok(seat)
}
