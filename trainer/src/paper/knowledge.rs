//! The points that stand for what a teacher knows, by the kind of teacher.

use learners::Body;
use learners::ib2::Metric;
use learners::tree::{Split, Test, Tree};
use rayon::prelude::*;
use table::{Column, Dataset, Labels, Table};

use super::Range;
use crate::lesson::Lesson;
use crate::{PaperOptions, TeachError};

/// The points generated for a teacher that stores none.
const GENERATED: usize = 2_000;
/// The close pairs kept of those, for each hundred examples that the lesson may send.
const PAIRS_PER_HUNDRED: usize = 20;
/// The points placed beside each test of a tree, on each of its sides.
const POINTS_PER_TEST: usize = 3;
/// More stored points than this are sampled, since sorting them compares every pair.
const MAX_STORED: usize = 5_000;

/// The points, and the range of each column.
pub fn points(
    lesson: &mut Lesson,
    options: &PaperOptions,
) -> Result<(Dataset, Vec<Range>), TeachError> {
    let body = lesson.teacher.teacher.model().map(|model| model.body());
    let mut ranges = lesson.sampler.summary.bounds();
    let mut points = match (body, body.and_then(Body::stored_cases)) {
        (_, Some((rows, codes))) => {
            ranges = learners::ib2::ranges(&rows);
            let classes = lesson.teacher.description.classes.clone();
            lesson.take_up(rows, &Labels { classes, codes })?
        }
        (Some(Body::Tree(tree)), _) if tree.leaf_count() > 1 => {
            let beside = beside_boundaries(tree, &ranges, lesson, options.side)?;
            lesson.label(beside)?
        }
        _ => close_pairs(&ranges, lesson)?,
    };
    if points.rows() > MAX_STORED {
        points = points
            .take(&table::random::permutation(points.rows(), &mut lesson.random)[..MAX_STORED]);
    }
    Ok((points, ranges))
}

/// Each point with its nearest point of another class, closest first; the earlier wins a tie.
pub fn by_distance_to_another_class(
    points: &Dataset,
    metric: &Metric,
) -> Vec<(usize, Option<usize>)> {
    let nearest_other = |point: usize| {
        let others =
            (0..points.rows()).filter(|&other| points.codes()[other] != points.codes()[point]);
        let distances = others.map(|other| {
            (
                metric.distance(points.table(), point, points.table(), other),
                other,
            )
        });
        let nearest = distances.min_by(|a, b| a.0.total_cmp(&b.0));
        (
            nearest.map_or(f64::INFINITY, |nearest| nearest.0),
            point,
            nearest.map(|nearest| nearest.1),
        )
    };
    let mut pairs: Vec<_> = (0..points.rows())
        .into_par_iter()
        .map(nearest_other)
        .collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    pairs
        .into_iter()
        .map(|(_, point, other)| (point, other))
        .collect()
}

/// The paper's brute-force method: generate points, and keep those close to another class.
fn close_pairs(ranges: &[Range], lesson: &mut Lesson) -> Result<Dataset, TeachError> {
    let generated = lesson.draw(GENERATED.min(lesson.teacher.allowance() / 2))?;
    let wanted = 2 * PAIRS_PER_HUNDRED * lesson.room().div_ceil(100);
    let pairs = by_distance_to_another_class(&generated, &Metric::new(ranges.to_vec()));
    // The classes take turns, or two that overlap would supply every pair.
    let mut turns = vec![0; generated.classes().len()];
    let in_turn = |pair: (usize, Option<usize>)| {
        let turn = &mut turns[generated.codes()[pair.0] as usize];
        *turn += 1;
        (*turn, pair)
    };
    let mut pairs: Vec<_> = pairs.into_iter().map(in_turn).collect();
    pairs.sort_by_key(|&(turn, _)| turn);
    let mut kept = vec![false; generated.rows()];
    let points = pairs
        .into_iter()
        .flat_map(|(_, (point, other))| [Some(point), other])
        .flatten();
    let distinct: Vec<usize> = points
        .filter(|&point| !std::mem::replace(&mut kept[point], true))
        .take(wanted)
        .collect();
    Ok(generated.take(&distinct))
}

/// For each test in the tree, points that reach it, moved to just either side of it.
fn beside_boundaries(
    tree: &Tree,
    ranges: &[Range],
    lesson: &mut Lesson,
    side: f64,
) -> Result<Table, TeachError> {
    let mut beside = Table::empty(&lesson.sampler.schema);
    let mut pending = vec![(0, lesson.sampler.draw(GENERATED, &mut lesson.random))];
    while let Some((at, arrivals)) = pending.pop() {
        let node = &tree.nodes()[at];
        let Some(split) = &node.split else { continue };
        let few = arrivals.slice(0..arrivals.rows().min(POINTS_PER_TEST));
        let gap =
            ranges[split.column].map_or(0.0, |(low, high)| side / 4.0 * high - side / 4.0 * low);
        for (branch, &child) in node.children.iter().enumerate() {
            let moved = moved_into(&few, split, branch, gap, ranges[split.column])?;
            beside.append(&moved);
            let follows =
                |&row: &usize| split.branch(arrivals.column(split.column), row) == Some(branch);
            let mut onward =
                arrivals.take(&(0..arrivals.rows()).filter(follows).collect::<Vec<_>>());
            // A branch that few generated points take is still explored, by the moved ones.
            onward.append(&moved);
            pending.push((child, onward));
        }
    }
    Ok(beside.take(&synthetic::Seen::default().admit(&beside, usize::MAX)))
}

fn moved_into(
    rows: &Table,
    split: &Split,
    branch: usize,
    gap: f64,
    range: Range,
) -> Result<Table, TeachError> {
    let categories = rows.schema().fields()[split.column]
        .categories()
        .map_or(0, |names| names.len() as u32);
    let mut columns: Vec<Column> = rows.columns().cloned().collect();
    columns[split.column] = match &split.test {
        Test::AtMost(threshold) => {
            let (low, high) = range.unwrap_or((*threshold, *threshold));
            let value = if branch == 0 {
                (threshold - gap).max(low)
            } else {
                (threshold + gap).min(high)
            };
            Column::Numbers(vec![value; rows.rows()])
        }
        Test::Category => Column::Codes(vec![branch as u32; rows.rows()]),
        Test::OneOf(listed) => {
            let mut on_branch = (0..categories)
                .filter(|category| listed.contains(category) == (branch == 0))
                .cycle();
            Column::Codes(
                (0..rows.rows())
                    .map(|_| on_branch.next().unwrap_or(table::UNKNOWN))
                    .collect(),
            )
        }
    };
    Ok(Table::new(rows.schema().clone(), columns, rows.rows())?)
}
