//! Dealing one table out to a poor agent, its members and a test set.

use learners::Learner;
use model::Model;
use poor_agent::{Member, NoJournal, Outcome, Own, Settings};
use table::progress::Silent;
use table::random::{permutation, seeded};
use table::{Dataset, UNKNOWN, split};

use crate::LabError;

/// As in Puertas & Armengol.
pub(crate) const MEMBERS: usize = 5;

/// A table, and how it is dealt.
pub(crate) struct Design {
    pub name: String,
    pub data: Dataset,
    /// The rows of each site. Without any, the rows are dealt at random.
    pub sites: Vec<Vec<usize>>,
    pub own_cases: usize,
    /// The most rows that a member holds.
    pub member_cases: usize,
    pub member_learner: Learner,
    /// Without sites, one row in this many is for testing.
    pub test_one_in: usize,
}

/// One deal. Each party holds only the categories and classes that its own rows have.
pub(crate) struct Parties {
    pub test: Dataset,
    pub own: Dataset,
    pub members: Vec<Member>,
    /// The own cases and all the members' rows together.
    pub pooled: Dataset,
    pub seed: u64,
}

impl Design {
    pub fn new(name: &str, data: Dataset, own_cases: usize, member_learner: Learner) -> Self {
        Self {
            name: format!("{name} {own_cases}"),
            data,
            sites: Vec::new(),
            own_cases,
            member_cases: usize::MAX,
            member_learner,
            test_one_in: 5,
        }
    }

    /// Takes the sites from a column, which is then no feature.
    pub fn with_sites(mut self, name: &str) -> Result<Self, LabError> {
        let table = self.data.table();
        let column = table.schema().names().find(name);
        let column = column.ok_or_else(|| LabError::NoSiteColumn(name.to_owned()))? as usize;
        let names = table.values_as_categories(column);
        self.sites = vec![Vec::new(); names.len()];
        for row in 0..table.rows() {
            let site = names.find(&table.cell(row, column).to_string());
            if let Some(rows) = self.sites.get_mut(site.unwrap_or(UNKNOWN) as usize) {
                rows.push(row);
            }
        }
        self.sites.retain(|rows| !rows.is_empty());
        let features = table.select(|other| other != column);
        self.data = Dataset::new(features, self.data.target(), self.data.labels().clone())?;
        Ok(self)
    }

    /// The sites take turns as the poor agent's, which is tested on the rest of its own site.
    pub fn deal(&self, seed: u64, split: usize) -> Result<Parties, LabError> {
        let mut dealt = match self.sites.is_empty() {
            true => self.at_random(seed, split)?,
            false => self.by_site(seed, split)?,
        };
        dealt
            .members
            .iter_mut()
            .for_each(|rows| rows.truncate(self.member_cases));
        let part = |rows: &Vec<usize>| self.data.take(rows).compacted();
        let fit = |rows| Model::fit(self.member_learner, &part(rows), seed);
        let members: Vec<Model> = dealt.members.iter().map(fit).collect::<Result<_, _>>()?;
        Ok(Parties {
            test: self.data.take(&dealt.test),
            own: part(&dealt.own),
            members: Member::numbered(members),
            pooled: part(&[dealt.own, dealt.members.concat()].concat()),
            seed: seed.wrapping_add(split as u64),
        })
    }

    fn at_random(&self, seed: u64, split: usize) -> Result<split::Deal, LabError> {
        let rows = self.data.rows();
        let needed = (self.own_cases.saturating_add(2 * MEMBERS)).saturating_mul(5) / 4 + 1;
        if rows < needed {
            return Err(LabError::TooFewRows { rows, needed });
        }
        let test_rows = (rows + self.test_one_in / 2) / self.test_one_in;
        let mut random = seeded(seed, split as u64);
        Ok(split::deal(
            rows,
            test_rows,
            self.own_cases,
            MEMBERS,
            &mut random,
        ))
    }

    fn by_site(&self, seed: u64, split: usize) -> Result<split::Deal, LabError> {
        /// Fewer rows than this are no test.
        const FEWEST_TEST_ROWS: usize = 20;
        let needed = self.own_cases.saturating_add(FEWEST_TEST_ROWS);
        let large = (0..self.sites.len()).filter(|&site| self.sites[site].len() >= needed);
        let own_site = large.cycle().nth(split).filter(|_| self.sites.len() > 1);
        let own_site = own_site.ok_or(LabError::SitesTooSmall { needed })?;
        let mut random = seeded(seed, split as u64);
        let shuffled = |rows: &Vec<usize>| -> Vec<usize> {
            let order = permutation(rows.len(), &mut random);
            order.into_iter().map(|row| rows[row]).collect()
        };
        let mut members: Vec<Vec<usize>> = self.sites.iter().map(shuffled).collect();
        let mut own = members.remove(own_site);
        let test = own.split_off(self.own_cases);
        Ok(split::Deal { test, own, members })
    }
}

impl Parties {
    /// Runs the poor agent with these members.
    pub fn learn(&self, members: &[Member], settings: Settings) -> Result<Outcome, LabError> {
        let settings = Settings {
            seed: self.seed,
            ..settings
        };
        let own = Own::labelled(self.own.clone());
        Ok(poor_agent::learn(
            &own, members, &settings, &NoJournal, &Silent,
        )?)
    }
}

/// The default settings, for a caller that has test rows and so needs no estimate.
pub(crate) fn without_estimate() -> Settings {
    Settings {
        estimate: false,
        ..Settings::default()
    }
}
