//! The rounds of questions.
//!
//! The first round draws probes around the own rows. The second also draws around the earlier
//! probes on which the members agreed most, the same number for every class, and so reaches the
//! classes and regions that a few own rows miss.

use learners::student::first_highest;
use synthetic::probes::{self, Sampler, Seen};
use table::random::{Random, permutation, seeded};
use table::source::Labelling;
use table::{Table, UNKNOWN};

use crate::AgentError;
use crate::committee::Committee;

const ROUNDS: usize = 2;
/// Earlier probes that join the own rows as anchors, for each own row, and at most.
const RECRUITS_PER_ROW: usize = 2;
const MAX_RECRUITS: usize = 400;
/// Draws for each possible row, to see which parts of a small space matter most.
const DRAWS_PER_CELL: usize = 8;

/// The probes and what the members said.
#[derive(Clone)]
pub struct Evidence {
    pub probes: Table,
    /// How much each probe counts.
    pub weights: Vec<f32>,
    /// The own row that each probe descends from, if any.
    pub anchors: Vec<Option<usize>>,
    /// Each member's answers to the first probes, as far as its budget went.
    pub answers: Vec<Vec<u32>>,
}

impl Evidence {
    pub fn first(&self, count: usize) -> Self {
        Self {
            probes: self.probes.slice(0..count),
            weights: self.weights[..count].to_vec(),
            anchors: self.anchors[..count].to_vec(),
            answers: self
                .answers
                .iter()
                .map(|answers| answers[..count.min(answers.len())].to_vec())
                .collect(),
        }
    }

    /// Each member that gave a class for a probe, with that class.
    pub fn votes_on(&self, probe: usize) -> impl Iterator<Item = (usize, usize)> {
        let vote = move |(member, answers): (usize, &Vec<u32>)| {
            Some((
                member,
                *answers.get(probe).filter(|&&class| class != UNKNOWN)? as usize,
            ))
        };
        self.answers.iter().enumerate().filter_map(vote)
    }

    /// The class that most members gave, and how many did. The first class wins a tie.
    pub fn plurality(&self, probe: usize, classes: usize) -> Option<(u32, usize)> {
        let mut votes = vec![0; classes];
        self.votes_on(probe)
            .for_each(|(_, class)| votes[class] += 1);
        let class = first_highest(&votes);
        votes
            .get(class as usize)
            .filter(|&&votes| votes > 0)
            .map(|&votes| (class, votes))
    }
}

pub struct Acquisition {
    /// Holds the first round's probes, not yet answered.
    evidence: Evidence,
    rounds: usize,
    queries: usize,
    seen: Seen,
    random: Random,
}

impl Acquisition {
    pub fn begin(committee: &Committee) -> Result<Self, AgentError> {
        let mut acquisition = Self {
            evidence: Evidence {
                probes: Table::empty(committee.table.schema()),
                weights: Vec::new(),
                anchors: Vec::new(),
                answers: vec![Vec::new(); committee.members.len()],
            },
            rounds: ROUNDS,
            queries: committee.allowance(),
            seen: Seen::default(),
            random: seeded(committee.settings.seed, 0),
        };
        let classes = committee
            .labels
            .as_ref()
            .map(|labels| labels.codes.as_slice());
        let sampler = Sampler::new(&committee.table, classes, &mut acquisition.random);
        match probes::whole_space(&committee.table, acquisition.queries) {
            Some(space) => acquisition.add_whole_space(&space, &sampler)?,
            None => acquisition.add_probes(
                &sampler,
                acquisition.queries.div_ceil(acquisition.rounds),
                Some,
            )?,
        }
        if acquisition.evidence.probes.rows() == 0 {
            return Err(AgentError::NoProbes);
        }
        Ok(acquisition)
    }

    pub fn first_round(&self) -> &Table {
        &self.evidence.probes
    }

    pub fn complete(mut self, committee: &mut Committee) -> Result<Evidence, AgentError> {
        let mut asked = 0;
        for round in 1..=self.rounds {
            if round > 1 {
                let (sampler, ancestors) = self.widened_sampler(committee);
                let count = self
                    .queries
                    .saturating_sub(asked)
                    .div_ceil(self.rounds + 1 - round);
                self.add_probes(&sampler, count, |anchor| ancestors[anchor])?;
            }
            self.repeat_earlier_run(committee, round, asked)?;
            let rows = self
                .evidence
                .probes
                .slice(asked..self.evidence.probes.rows());
            if rows.rows() > 0 {
                committee.report_round(round, self.rounds, &rows)?;
                committee.ask(&rows, Labelling::Usual, &mut self.evidence.answers)?;
            }
            asked += rows.rows();
        }
        Ok(self.evidence)
    }

    /// Puts the questions of an earlier run in the place of the probes from `start` on.
    fn repeat_earlier_run(
        &mut self,
        committee: &Committee,
        round: usize,
        start: usize,
    ) -> Result<(), AgentError> {
        let evidence = &mut self.evidence;
        let drawn = evidence.probes.slice(start..evidence.probes.rows());
        let rows = committee.journal.recall_or_record(round, drawn.clone())?;
        if rows != drawn {
            evidence.probes = evidence.probes.slice(0..start);
            evidence.probes.append(&rows);
            evidence.anchors.truncate(start);
            evidence.anchors.resize(evidence.probes.rows(), None);
            evidence.weights.truncate(start);
            evidence.weights.resize(evidence.probes.rows(), 1.0);
        }
        Ok(())
    }

    /// Adds up to `count` new probes, shuffled.
    fn add_probes(
        &mut self,
        sampler: &Sampler,
        count: usize,
        ancestor: impl Fn(usize) -> Option<usize>,
    ) -> Result<(), AgentError> {
        let drawn = sampler.draw_unseen(count, &mut self.seen, &mut self.random)?;
        self.evidence.probes.append(&drawn.table);
        self.evidence
            .weights
            .resize(self.evidence.probes.rows(), 1.0);
        self.evidence
            .anchors
            .extend(drawn.anchors.into_iter().map(ancestor));
        Ok(())
    }

    /// One round covers every possible row. Half the weight is spread evenly, and half goes where
    /// the sampler would have asked.
    fn add_whole_space(&mut self, space: &Table, sampler: &Sampler) -> Result<(), AgentError> {
        self.rounds = 1;
        let space = space.take(&permutation(space.rows(), &mut self.random));
        self.seen.admit(&space, usize::MAX);
        self.evidence.weights = vec![0.5; space.rows()];
        let drawn = sampler.draw(DRAWS_PER_CELL * space.rows(), &mut self.random)?;
        for probe in self.seen.find(&drawn.table).into_iter().flatten() {
            self.evidence.weights[probe] += 0.5 / DRAWS_PER_CELL as f32;
        }
        self.evidence.anchors = vec![None; space.rows()];
        self.evidence.probes = space;
        Ok(())
    }

    /// A sampler over the own rows and the recruits, and the own row behind each of its anchors.
    fn widened_sampler(&mut self, committee: &Committee) -> (Sampler, Vec<Option<usize>>) {
        let (own_rows, classes) = (committee.table.rows(), committee.classes.len());
        let mut by_class = vec![Vec::new(); classes];
        for probe in 0..self.evidence.probes.rows() {
            if let Some((class, votes)) = self.evidence.plurality(probe, classes) {
                by_class[class as usize].push((std::cmp::Reverse(votes), probe));
            }
        }
        let per_class = (own_rows * RECRUITS_PER_ROW)
            .min(MAX_RECRUITS)
            .div_ceil(classes.max(1));
        let mut labels = committee
            .labels
            .as_ref()
            .map_or(vec![UNKNOWN; own_rows], |labels| labels.codes.clone());
        let mut recruits = Vec::new();
        for (class, mut probes) in (0..).zip(by_class) {
            probes.sort_unstable();
            recruits.extend(probes.iter().take(per_class).map(|&(_, probe)| probe));
            labels.resize(own_rows + recruits.len(), class);
        }
        let mut anchors = committee.table.clone();
        anchors.append(&self.evidence.probes.take(&recruits));
        let ancestors = (0..own_rows)
            .map(Some)
            .chain(recruits.iter().map(|&probe| self.evidence.anchors[probe]));
        (
            Sampler::new(&anchors, Some(&labels), &mut self.random),
            ancestors.collect(),
        )
    }
}
