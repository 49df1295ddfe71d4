//! The tree grower that C4.5 and the forest share. They differ in how they choose a split and in
//! what they keep of a node.

use table::{Column, Table};

use super::{EPSILON, MAX_DEPTH, Split};
use crate::counting::{Case, Present};

pub(crate) trait Recipe {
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

pub(crate) fn grow<R: Recipe>(
    recipe: &mut R,
    table: &Table,
    cases: &mut [Case],
    classes: usize,
) -> R::Subtree {
    let classes: Vec<u32> = (0..classes as u32).collect();
    grow_below(recipe, &mut Router::new(table), cases, &classes, 0)
}

fn grow_below<R: Recipe>(
    recipe: &mut R,
    router: &mut Router,
    cases: &mut [Case],
    classes: &[u32],
    depth: usize,
) -> R::Subtree {
    let present = Present::narrow(cases, classes);
    let divisible = present.classes.len() > 1 && depth < MAX_DEPTH;
    let Some(split) = divisible.then(|| recipe.choose(cases, &present)).flatten() else {
        return recipe.leaf(present);
    };
    let mut children = Vec::new();
    router.route(&split, cases, |router, branch, cases| {
        let child = grow_below(recipe, router, cases, &present.classes, depth + 1);
        children.push((branch, child));
    });
    recipe.join(present, split, children)
}

/// Sends cases down the branches of splits, in place unless some must be spread.
pub(crate) struct Router<'a> {
    table: &'a Table,
    spare: Vec<Case>,
}

impl<'a> Router<'a> {
    pub fn new(table: &'a Table) -> Self {
        Self {
            table,
            spare: Vec::new(),
        }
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
        let may_spread = split.unknowns == super::Unknowns::Spread;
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
            let first = self.partition(whole, |case| branch_of(case) == Some(0));
            let (first, second) = whole.split_at_mut(first);
            let groups = [(0, first), (1, second)].into_iter();
            groups.filter(|(_, group)| !group.is_empty()).collect()
        } else {
            whole.sort_by_key(branch_of);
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

    /// Moves the cases that pass to the front, keeping their order, and counts them.
    fn partition(&mut self, cases: &mut [Case], passes: impl Fn(&Case) -> bool) -> usize {
        if self.spare.len() < cases.len() {
            self.spare.resize(cases.len(), Case::whole(0, 0));
        }
        let (spare, mut passed) = (self.spare.as_mut_slice(), 0);
        for at in 0..cases.len() {
            let case = cases[at];
            // Writing both ways spares a branch that cannot be predicted.
            (cases[passed], spare[at - passed]) = (case, case);
            passed += usize::from(passes(&case));
        }
        let failed = cases.len() - passed;
        cases[passed..].copy_from_slice(&spare[..failed]);
        passed
    }
}
