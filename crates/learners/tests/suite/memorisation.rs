//! What the default learner's answers tell about its rows, and what that protection costs.

use table::random::{permutation, seeded};
use table::{Dataset, argmax};
use tutelage_learners::{Body, Learner, self_distilled};

use crate::shipped;

/// A model with its own rows and some strangers, for each of a few random splits.
fn members(learner: Learner, data: &Dataset, rows: usize) -> Vec<(Body, [Dataset; 2])> {
    let member = |seed| {
        let order = permutation(data.rows(), &mut seeded(seed, 0));
        let sides = [&order[..rows], &order[rows..]].map(|side| data.take(side));
        (learner.fit(&sides[0], seed).unwrap(), sides)
    };
    (0..3).map(member).collect()
}

/// The share of right answers about own rows and about strangers, over all the members. Of two
/// classes only the rarer counts.
fn recalls(members: &[(Body, [Dataset; 2])], balanced: bool) -> [f64; 2] {
    [0, 1].map(|side| {
        let (mut right, mut asked) = (0.0, 0.0);
        for (body, sides) in members {
            let counts = sides[0].labels().counts();
            let weight = |&count: &usize| {
                if balanced {
                    1.0 / count.max(1) as f64
                } else {
                    1.0
                }
            };
            let probabilities = body.probabilities(sides[side].table(), counts.len());
            for (row, &class) in probabilities.iter().zip(sides[side].codes()) {
                if counts.len() > 2 || class != argmax(&counts) {
                    let weighted = row.iter().zip(&counts).map(|(p, count)| p * weight(count));
                    right += f64::from(argmax(weighted) == class);
                    asked += 1.0;
                }
            }
        }
        right / asked
    })
}

#[test]
fn own_rows_are_answered_as_strangers_are() {
    let mut gaps = Vec::new();
    for (name, rows) in [
        ("credit", 1000),
        ("spambase", 600),
        ("car", 400),
        ("soybean", 200),
    ] {
        let members = members(Learner::default(), &shipped(name), rows);
        for balanced in [false, true] {
            let [own, strangers] = recalls(&members, balanced);
            assert!(
                (own - strangers).abs() < 0.12,
                "{name}: {own} against {strangers}"
            );
            gaps.push(own - strangers);
        }
    }
    assert!(
        gaps.iter().sum::<f64>() / (gaps.len() as f64) < 0.05,
        "{gaps:?}"
    );
}

#[test]
fn listing_everyone_twice_gives_nobody_away() {
    let credit = shipped("credit");
    let member = |(_, [own, strangers]): (Body, [Dataset; 2])| {
        let twice = own.take(&Vec::from_iter((0..own.rows()).chain(0..own.rows())));
        (Learner::default().fit(&twice, 0).unwrap(), [own, strangers])
    };
    let members: Vec<_> = members(Learner::C45, &credit, 700)
        .into_iter()
        .map(member)
        .collect();
    let [own, strangers] = recalls(&members, false);
    assert!(own - strangers < 0.12, "{own} against {strangers}");
}

#[test]
fn the_forest_gives_its_rows_away_and_ranks_risks_worse() {
    let credit = shipped("credit");
    let [default, forest] =
        [Learner::default(), Learner::Forest].map(|learner| members(learner, &credit, 1000));
    let [own, strangers] = recalls(&forest, false);
    assert!(own - strangers > 0.4, "{own} against {strangers}");
    let auc = |(body, [_, strangers]): &(Body, [Dataset; 2])| {
        let risks = body
            .probabilities(strangers.table(), 2)
            .of_class(1)
            .into_iter();
        table::score::auc(risks.zip(strangers.codes().iter().map(|&class| class == 1))).unwrap()
    };
    assert!(default.iter().map(auc).sum::<f64>() > forest.iter().map(auc).sum::<f64>());
}

#[test]
fn its_risks_are_calibrated_even_when_the_common_class_was_thinned() {
    let (own, strangers) = crate::halves(&shipped("credit"));
    let strangers_classes = strangers.labels().align(own.classes());
    for max_rows in [usize::MAX, 1200] {
        let params = self_distilled::Params {
            max_rows,
            ..self_distilled::Params::for_table(own.rows(), 2)
        };
        let rows = strangers.table().align(own.table().schema());
        let risks = self_distilled::fit(&own, &params, 0)
            .probabilities(&rows)
            .of_class(1);
        let mut pairs: Vec<(f64, &u32)> = risks.into_iter().zip(&strangers_classes).collect();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        for quarter in pairs.chunks(pairs.len().div_ceil(4)) {
            let excess: f64 = quarter
                .iter()
                .map(|&(risk, &class)| risk - f64::from(class))
                .sum();
            assert!(
                (excess / quarter.len() as f64).abs() < 0.06,
                "{max_rows}: {excess}"
            );
        }
    }
}
