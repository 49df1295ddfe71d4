//! Cutting a grown tree back to its best few leaves.

/// Which nodes stay split in the subtree of at most `max_leaves` leaves that has the least error
/// plus `leaf_cost` per leaf. Each node is given as its error as a leaf and the first of its two
/// adjacent children, which come after it. Fewer leaves win a tie.
pub fn keep_split(nodes: &[(f32, Option<usize>)], max_leaves: usize, leaf_cost: f32) -> Vec<bool> {
    // For each node and each number of leaves from 1: the least cost, and the first child's share.
    let mut best: Vec<Vec<(f32, usize)>> = vec![Vec::new(); nodes.len()];
    for (node, &(error, children)) in nodes.iter().enumerate().rev() {
        let mut costs = vec![(error + leaf_cost, 0)];
        if let Some(first) = children {
            let (left, right) = (&best[first], &best[first + 1]);
            costs.resize(
                (left.len() + right.len()).min(max_leaves.max(1)),
                (f32::INFINITY, 0),
            );
            for (in_left, left) in (1..).zip(left) {
                for (slot, right) in costs.iter_mut().skip(in_left).zip(right) {
                    if left.0 + right.0 < slot.0 {
                        *slot = (left.0 + right.0, in_left);
                    }
                }
            }
        }
        best[node] = costs;
    }
    let mut leaves = vec![0; nodes.len()];
    let cheapest = (1..).zip(&best[0]).min_by(|a, b| a.1.0.total_cmp(&b.1.0));
    leaves[0] = cheapest.map_or(1, |(count, _)| count);
    for (node, &(_, children)) in nodes.iter().enumerate() {
        if let Some(first) = children.filter(|_| leaves[node] > 1) {
            leaves[first] = best[node][leaves[node] - 1].1;
            leaves[first + 1] = leaves[node] - leaves[first];
        }
    }
    leaves.into_iter().map(|count| count > 1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_a_useless_split_that_leads_to_a_good_one() {
        let nodes = [
            (10.0, Some(1)),
            (5.0, Some(3)),
            (5.0, Some(5)),
            (0.0, None),
            (0.0, None),
            (2.0, None),
            (2.0, None),
        ];
        assert_eq!(
            keep_split(&nodes, 3, 0.1),
            [true, true, false, false, false, false, false]
        );
        assert_eq!(keep_split(&nodes, 2, 0.1), [false; 7]);
    }
}
