//! The tree grower that C4.5 and the forest share. They differ in how they choose a split and in
//! what they keep of a node.

use table::{Column, Table, UNKNOWN};

use super::{EPSILON, MAX_DEPTH, Split, Test, Unknowns};
use crate::chunks::{partition, sift};
use crate::counting::{Case, Present, radix_sort};

pub(crate) trait Strategy {
    type Subtree;

    /// The cases' classes are positions in `present`, which has at least two.
    fn choose(&mut self, cases: &[Case], present: &Present) -> Option<Split>;

    fn leaf(&mut self, present: Present) -> Self::Subtree;

    /// `children` has the branches that some case takes, in order.
    fn join(
        &mut self,
        present: Present,
        split: Split,
        children: Vec<(usize, Self::Subtree)>,
    ) -> Self::Subtree;
}

pub(crate) fn grow<R: Strategy>(
    strategy: &mut R,
    router: &mut Router,
    cases: &mut [Case],
    classes: usize,
) -> R::Subtree {
    let classes: Vec<u32> = (0..classes as u32).collect();
    grow_below(strategy, router, cases, &classes, 0)
}

fn grow_below<R: Strategy>(
    strategy: &mut R,
    router: &mut Router,
    cases: &mut [Case],
    classes: &[u32],
    depth: usize,
) -> R::Subtree {
    let present = Present::narrow(cases, classes);
    let divisible = present.classes.len() > 1 && depth < MAX_DEPTH;
    let Some(split) = divisible
        .then(|| strategy.choose(cases, &present))
        .flatten()
    else {
        return strategy.leaf(present);
    };
    let mut children = Vec::new();
    router.route(&split, cases, |router, branch, cases| {
        let child = grow_below(strategy, router, cases, &present.classes, depth + 1);
        children.push((branch, child));
    });
    strategy.join(present, split, children)
}

/// Sends cases down the branches of splits, in place unless some must be spread.
#[derive(Clone)]
pub(crate) struct Router<'a> {
    table: &'a Table,
    has_unknowns: bool,
    spare: Vec<Case>,
}

impl<'a> Router<'a> {
    pub fn new(table: &'a Table) -> Self {
        let has_unknowns = table.columns().any(|column| match column {
            Column::Numbers(numbers) => numbers.iter().any(|number| number.is_nan()),
            Column::Codes(codes) => codes.contains(&UNKNOWN),
        });
        Self {
            table,
            has_unknowns,
            spare: Vec::new(),
        }
    }

    pub fn has_unknowns(&self) -> bool {
        self.has_unknowns
    }

    /// The cases that do not go whole down a branch.
    pub fn outside(&self, split: &Split, branch: usize, cases: &[Case]) -> Vec<Case> {
        let (values, mut cases) = (self.table.column(split.column), cases.to_vec());
        sift(&mut cases, |case| {
            split.branch(values, case.row as usize) != Some(branch)
        });
        cases
    }

    /// Calls `visit` for each branch that gets any case, in order. A case that is spread enters
    /// each branch with a share of its weight, in proportion to the other cases there.
    pub fn route(
        &mut self,
        split: &Split,
        cases: &mut [Case],
        mut visit: impl FnMut(&mut Self, usize, &mut [Case]),
    ) {
        let values = self.table.column(split.column);
        let branch_of = |case: &Case| split.branch(values, case.row as usize);
        let may_spread = split.unknowns == Unknowns::Spread && self.has_unknowns;
        let is_known = |case: &Case| Column::is_known(values, case.row as usize);
        let whole = if may_spread && !cases.iter().all(is_known) {
            self.partition(cases, is_known)
        } else {
            cases.len()
        };
        let (whole, spread) = cases.split_at_mut(whole);
        let branches = split.branches(self.table.schema());
        let mut groups: Vec<(usize, &mut [Case])> = if whole.is_empty() {
            (0..branches).map(|branch| (branch, &mut [][..])).collect()
        } else if branches == 2 {
            let first = match (&split.test, values) {
                (&Test::AtMost(bound), Column::Numbers(numbers)) => {
                    let unknown_first = split.unknowns == Unknowns::Branch(0);
                    self.partition(whole, |case| {
                        let number = numbers[case.row as usize];
                        (number <= bound) | (unknown_first & number.is_nan())
                    })
                }
                _ => self.partition(whole, |case| branch_of(case) == Some(0)),
            };
            let (first, second) = whole.split_at_mut(first);
            let groups = [(0, first), (1, second)].into_iter();
            groups.filter(|(_, group)| !group.is_empty()).collect()
        } else {
            self.sort(whole, branches, |case| branch_of(case).unwrap_or(0) as u32);
            let groups = whole.chunk_by_mut(|a, b| branch_of(a) == branch_of(b));
            groups
                .filter_map(|group| Some((branch_of(&group[0])?, group)))
                .collect()
        };
        if spread.is_empty() {
            groups.retain(|(_, group)| !group.is_empty());
            return groups
                .into_iter()
                .for_each(|(branch, group)| visit(self, branch, group));
        }
        let weight = |group: &[Case]| group.iter().map(|case| case.weight).sum::<f64>();
        let total: f64 = groups.iter().map(|(_, group)| weight(group)).sum();
        for (branch, group) in groups {
            let share = if total < EPSILON {
                1.0 / branches as f64
            } else {
                weight(group) / total
            };
            let mut arriving = group.to_vec();
            if share > EPSILON {
                arriving.extend(spread.iter().map(|case| Case {
                    weight: case.weight * share,
                    ..*case
                }));
            }
            visit(self, branch, &mut arriving);
        }
    }

    fn sort(&mut self, cases: &mut [Case], branches: usize, branch_of: impl Fn(&Case) -> u32) {
        let mut sorted = cases.to_vec();
        radix_sort(&mut sorted, &mut self.spare, branches as u32, branch_of);
        cases.copy_from_slice(&sorted);
    }

    fn partition(&mut self, cases: &mut [Case], passes: impl Fn(&Case) -> bool) -> usize {
        if self.spare.len() < cases.len() {
            self.spare.resize(cases.len(), Case::default());
        }
        partition(cases, &mut self.spare, passes)
    }
}
