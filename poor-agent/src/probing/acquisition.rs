//! The rounds of questions.
//!
//! The first round is drawn from a coarse summary of the own rows, without their classes. Each
//! later round is drawn from a summary of the earlier probes, class by class as the members
//! labelled them, and so moves towards each class wherever it lies. No question therefore says
//! more about the own rows than that first summary does. Where the labels are balanced ones, a
//! short last round takes usual labels instead.

use std::borrow::Cow;

use model::DecisionRule;
use synthetic::disclosure::{self, Membership};
use synthetic::{Seen, Summary, private_random};
use table::random::{Random, permutation, seeded};
use table::source::Labelling;
use table::{Labels, Names, Schema, Table, UNKNOWN};

use super::{consensus, trust};
use crate::committee::{Committee, MemberState};
use crate::{AgentError, QUERIES};

/// A probe has a cell for each column, class and member. So many take a few gigabytes to learn from.
const MOST_CELLS: usize = 50_000_000;

/// In a wide probe, this share of the cells lies anywhere up to `REACH` ranges beyond the own rows.
const WIDE_CELLS: f64 = 0.5;
const REACH: f64 = 1.0;
/// A real row shows where the model will be used, so it counts as this many probes.
const REAL_ROW_WEIGHT: f64 = 8.0;
/// The few probes of a small space are repeated until the learners have about this many rows.
const ENOUGH_PROBES: usize = 1_500;

/// The last round of a run on balanced labels. Its usual labels show where a class becomes the
/// most probable one, which no balanced label does.
#[derive(Clone)]
pub struct UsualRound {
    pub probes: Table,
    /// Each member's answers, as far as its budget went.
    pub answers: Vec<Vec<u32>>,
}

/// The probes, and what the members said.
#[derive(Clone)]
pub struct Evidence {
    /// In the schema that the model will have, which lists no rare category of the own rows.
    pub probes: Table,
    /// How many of the first probes are own rows.
    pub real_rows: usize,
    /// Whether the probes hold every row that the columns allow.
    pub is_whole_space: bool,
    /// How many rows each probe stands for. A row is asked about only once, so where the columns
    /// allow few rows, the learners would otherwise take each for an outlier and ignore it.
    pub repeats: usize,
    /// Each member's answers to the first probes, as far as its budget went.
    pub answers: Vec<Vec<u32>>,
    /// By member, whether those are balanced labels.
    pub is_balanced: Vec<bool>,
    /// Its probes are not among those above.
    pub usual_round: Option<UsualRound>,
    /// The classes that occur among the own cases or the answers, sorted.
    pub classes: Names,
}

impl Evidence {
    /// The evidence had the run stopped after `count` probes.
    pub fn first(&self, count: usize) -> Self {
        let first = |answers: &Vec<u32>| answers[..count.min(answers.len())].to_vec();
        Self {
            probes: self.probes.slice(0..count),
            real_rows: self.real_rows.min(count),
            is_whole_space: false,
            repeats: self.repeats,
            answers: self.answers.iter().map(first).collect(),
            is_balanced: self.is_balanced.clone(),
            usual_round: None,
            classes: self.classes.clone(),
        }
    }

    /// The evidence with each probe and its answers there as often as it stands for.
    pub fn repeated(&self) -> Cow<'_, Self> {
        if self.repeats == 1 {
            return Cow::Borrowed(self);
        }
        let sources = |count: usize| (0..count * self.repeats).map(|row| row / self.repeats);
        let of_member = |all: &Vec<u32>| sources(all.len()).map(|probe| all[probe]).collect();
        let probes = Vec::from_iter(sources(self.probes.rows()));
        Cow::Owned(Self {
            probes: self.probes.take(&probes),
            real_rows: self.real_rows * self.repeats,
            repeats: 1,
            answers: self.answers.iter().map(of_member).collect(),
            ..self.clone()
        })
    }

    /// The rows that were asked about, in all rounds.
    pub fn queries(&self) -> usize {
        let usual = self.usual_round.as_ref();
        self.probes.rows() + usual.map_or(0, |round| round.probes.rows())
    }

    /// How much each probe counts.
    pub fn weights(&self) -> Vec<f64> {
        let mut weights = vec![REAL_ROW_WEIGHT; self.real_rows];
        weights.resize(self.probes.rows(), 1.0);
        weights
    }
}

/// Whether a copy keeps this probe for measuring agreement. It then steers no later round.
pub fn is_test_probe(probe: usize) -> bool {
    probe % 8 == 7
}

/// What the questions could tell a member about who is in the own table.
pub fn disclosure(committee: &Committee, evidence: &Evidence) -> Option<Membership> {
    let (settings, is_sent) = (committee.settings, committee.sent_columns());
    let sent = committee.table.select(|column| is_sent[column]);
    let listed = listed(committee);
    let summarise = |half: &[usize]| Summary::of_listed(&sent.take(half), &listed);
    let space = evidence.is_whole_space.then(|| evidence.probes.rows());
    disclosure::of_sending(&sent, settings.real_rows, space, settings.seed, summarise)
}

/// The members' columns, whose categories are no secret.
fn listed<'a>(committee: &'a Committee) -> Vec<&'a Schema> {
    committee
        .descriptions()
        .map(|member| &member.schema)
        .collect()
}

/// A balanced label says whether a row is riskier than the member's average one, which tells far
/// more about a rare outcome than a usual label that is nearly always no. Among many classes it
/// only makes a member name those that it has barely seen, so there it must be wanted.
fn labelling(committee: &Committee) -> Labelling {
    let settings = committee.settings;
    let is_wanted = match committee.labels {
        Some(_) => {
            let mut lists = committee.descriptions().map(|member| member.classes.len());
            settings.rule != DecisionRule::MostProbable || lists.all(|classes| classes <= 2)
        }
        None => settings.rule == DecisionRule::Balanced,
    };
    match is_wanted && settings.params.balanced_labels {
        true => Labelling::Balanced,
        false => Labelling::Usual,
    }
}

/// A run's questions, as they are drawn.
pub struct Acquisition {
    summary: Summary,
    /// The own rows that go out first, if the user allows that.
    real_rows: Table,
    first_round: Table,
    is_whole_space: bool,
    labelling: Labelling,
    /// The rounds in that labelling, and their synthetic probes in all.
    rounds: usize,
    queries: usize,
    /// The probes of the [`UsualRound`], or 0 if there is none.
    usual_queries: usize,
    seen: Seen,
    random: Random,
}

impl Acquisition {
    /// Draws the first round.
    pub fn begin(committee: &Committee) -> Result<Self, AgentError> {
        let (own, settings) = (&committee.table, committee.settings);
        let params = &settings.params;
        let mut random = private_random(own, settings.seed, 0);
        let mut order = permutation(if settings.real_rows { own.rows() } else { 0 }, &mut random);
        order.truncate(committee.allowance());
        let queries = committee.allowance() - order.len();
        let most =
            MOST_CELLS / (own.schema().len() + committee.classes.len() + committee.members.len());
        if queries > most.max(QUERIES) {
            return Err(AgentError::TooManyQueries { queries, most });
        }
        let summary = Summary::of_listed(own, &listed(committee));
        let mut seen = Seen::default();
        let whole_space = summary.whole_space(queries);
        let is_whole_space = whole_space.is_some();
        let labelling = labelling(committee);
        let is_balanced = |it: &MemberState| it.labelling(labelling) == Labelling::Balanced;
        let has_usual_round = committee.labels.is_some()
            && committee.members.iter().any(is_balanced)
            && !is_whole_space
            && params.rounds > 1;
        let usual_queries = match has_usual_round {
            true => (queries as f64 * params.usual_share) as usize,
            false => 0,
        };
        let queries = queries.saturating_sub(usual_queries);
        let rounds = match is_whole_space {
            true => 1,
            false => params.rounds.max(1) - usize::from(usual_queries > 0),
        };
        // A member whose budget runs out should still get a fair sample. The space says nothing
        // about the own rows, so its order need be no secret.
        let shuffled =
            |space: Table| space.take(&permutation(space.rows(), &mut seeded(settings.seed, 0)));
        let first_round = whole_space.map(shuffled).unwrap_or_else(|| {
            let count = queries.div_ceil(rounds);
            let wide = (count as f64 * params.wide_share) as usize;
            let mut rows = summary.draw_distinct(count - wide, &mut seen, &mut random);
            let widened = summary.widened(WIDE_CELLS, REACH);
            rows.append(&widened.draw_distinct(wide, &mut seen, &mut random));
            rows.take(&permutation(rows.rows(), &mut random))
        });
        Ok(Self {
            summary,
            real_rows: own.take(&order),
            first_round,
            is_whole_space,
            labelling,
            rounds,
            queries,
            usual_queries,
            seen,
            random,
        })
    }

    /// What goes out before any answer has come.
    pub fn first_questions(&self) -> Table {
        let mut rows = self.real_rows.clone();
        rows.append(&self.first_round);
        rows
    }

    /// Asks every round.
    pub fn complete(mut self, committee: &mut Committee) -> Result<Evidence, AgentError> {
        let all_rounds = self.rounds + usize::from(self.usual_queries > 0);
        let mut answers = vec![Vec::new(); committee.members.len()];
        let mut probes = self.real_rows.align(self.summary.schema());
        let mut usual_probes = None;
        for round in 1..=all_rounds {
            let drawn = match round {
                1 => self.first_round.clone(),
                _ if committee.allowance() == 0 || committee.classes.is_empty() => break,
                _ if round > self.rounds => {
                    self.next_round(committee, &probes, &answers, self.usual_queries)
                }
                _ => {
                    let left = (self.queries + self.real_rows.rows()).saturating_sub(probes.rows());
                    let count = left.div_ceil(self.rounds + 1 - round);
                    self.next_round(committee, &probes, &answers, count)
                }
            };
            let drawn = committee.journal.recall_or_record(round, drawn)?;
            let mut rows = self
                .real_rows
                .slice(0..if round == 1 { probes.rows() } else { 0 });
            rows.append(&drawn);
            if rows.rows() == 0 {
                continue;
            }
            committee.report_round(round, all_rounds, &rows)?;
            if round > self.rounds {
                committee.ask(&rows, Labelling::Usual, &mut answers)?;
                usual_probes = Some(drawn);
            } else {
                committee.ask(&rows, self.labelling, &mut answers)?;
                probes.append(&drawn);
            }
        }
        let is_copy = committee.labels.is_none();
        if is_copy && answers.iter().flatten().all(|&answer| answer == UNKNOWN) {
            return Err(AgentError::NoAnswers);
        }
        let classes = committee.classes.sorted();
        let codes = committee.classes.codes_in(&classes);
        let recoded = |answers: &Vec<u32>| table::recode(answers, &codes, UNKNOWN);
        let mut answers: Vec<Vec<u32>> = answers.iter().map(recoded).collect();
        let last = |all: &mut Vec<u32>| all.split_off(probes.rows().min(all.len()));
        let usual_round = usual_probes.map(|probes| UsualRound {
            probes,
            answers: answers.iter_mut().map(last).collect(),
        });
        let is_balanced = |it: &MemberState| it.labelling(self.labelling) == Labelling::Balanced;
        Ok(Evidence {
            repeats: (self.queries.min(ENOUGH_PROBES) / probes.rows().max(1)).max(1),
            probes,
            real_rows: self.real_rows.rows(),
            is_whole_space: self.is_whole_space,
            answers,
            is_balanced: committee.members.iter().map(is_balanced).collect(),
            usual_round,
            classes,
        })
    }

    /// Draws each class equally often, from the probes that the members put in it.
    fn next_round(
        &mut self,
        committee: &Committee,
        probes: &Table,
        answers: &[Vec<u32>],
        count: usize,
    ) -> Table {
        let classes = committee.classes.clone();
        let voters = trust::voters(answers, classes.len());
        let beliefs = consensus::beliefs(&voters, probes.rows(), classes.len(), 1.0);
        let codes = beliefs.most_probable();
        let is_copy = committee.labels.is_none();
        let steers = |&probe: &usize| !(is_copy && is_test_probe(probe));
        let steering: Vec<usize> = (0..probes.rows()).filter(steers).collect();
        // Members disagree most about probes that are like no real row, so those count less.
        let sureness = |&probe: &usize| beliefs.row(probe)[codes[probe] as usize].powi(2);
        let weights: Vec<f64> = steering.iter().map(sureness).collect();
        let labels = Labels { classes, codes }.take(&steering);
        let refitted = Summary::fine(&probes.take(&steering), &labels, Some(&weights));
        let evenly = refitted.with_class_shares(|_| 1.0);
        evenly.draw_distinct(count, &mut self.seen, &mut self.random)
    }
}
