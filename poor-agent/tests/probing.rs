//! Probing on generated sites, where the true risk is known.
#![allow(clippy::unwrap_used)]

use std::sync::Arc;

use async_trait::async_trait;
use learners::Learner;
use model::{DecisionRule, Model};
use rand::RngExt;
use table::progress::Silent;
use table::random::{permutation, seeded};
use table::score::{Evaluation, auc};
use table::source::{Description, Labelling, Source, SourceError};
use table::{Column, Dataset, Field, Labels, Names, Schema, Table, UNKNOWN};
use tutelage_poor_agent::{Member, NoJournal, Outcome, Own, Settings, Student, Verdict, learn};

const COLUMNS: usize = 8;

fn dataset(columns: Vec<Vec<f64>>, codes: Vec<u32>) -> Dataset {
    let fields = (0..columns.len()).map(|column| Field::numeric(format!("x{column}")));
    let schema = Schema::new(fields.collect()).unwrap();
    let columns = columns.into_iter().map(Column::Numbers).collect();
    let table = Table::new(schema, columns, codes.len()).unwrap();
    let classes = Names::from_iter(["no", "yes"]);
    Dataset::new(table, "outcome", Labels { classes, codes }).unwrap()
}

/// About one row in nine is a yes. Three columns raise the risk, and the others are noise.
fn site(rows: usize, seed: u64) -> Dataset {
    let random = &mut seeded(seed, 0);
    let mut column = |_| Vec::from_iter((0..rows).map(|_| random.random_range(0.0..10.0)));
    let x: Vec<Vec<f64>> = (0..COLUMNS).map(&mut column).collect();
    let outcome = |row: usize| {
        let log_odds = 0.35 * (x[0][row] + x[1][row] + x[2][row]) - 8.0;
        u32::from(random.random::<f64>() < 1.0 / (1.0 + f64::exp(-log_odds)))
    };
    let codes = (0..rows).map(outcome).collect();
    dataset(x, codes)
}

fn relabelled(data: &Dataset, codes: Vec<u32>) -> Dataset {
    let classes = data.classes().clone();
    Dataset::new(data.table().clone(), "outcome", Labels { classes, codes }).unwrap()
}

fn shuffled(data: &Dataset, seed: u64) -> Dataset {
    let order = permutation(data.rows(), &mut seeded(seed, 1));
    relabelled(data, data.labels().take(&order).codes)
}

fn members(sites: impl IntoIterator<Item = Dataset>) -> Vec<Member> {
    let fit = |rows| Model::fit(Learner::Scorecard, &rows, 0).unwrap();
    Member::numbered(sites.into_iter().map(fit))
}

fn good_members() -> Vec<Member> {
    members((1..=5).map(|seed| site(1_000, seed)))
}

fn quick() -> Settings {
    Settings {
        queries: Some(1_500),
        estimate: false,
        ..Settings::default()
    }
}

fn run(own: Own, members: &[Member], settings: &Settings) -> Outcome {
    learn(&own, members, settings, &NoJournal, &Silent).unwrap()
}

fn risks(model: &Model, test: &Dataset) -> Vec<f64> {
    let yes = model.classes().find("yes").unwrap() as usize;
    model.probabilities(test.table()).of_class(yes)
}

fn test_auc(model: &Model) -> f64 {
    let test = site(4_000, 99);
    let is_yes = test.codes().iter().map(|&class| class == 1);
    auc(risks(model, &test).into_iter().zip(is_yes)).unwrap()
}

#[test]
fn a_short_score_ranks_nearly_as_well_as_pooling_and_keeps_its_recall() {
    let rule = DecisionRule::Recall {
        class: "yes".to_owned(),
        recall: 0.8,
    };
    let settings = Settings {
        max_rules: 12,
        rule,
        ..quick()
    };
    let model = run(Own::labelled(site(100, 0)), &good_members(), &settings).model;
    let pooled = Model::fit(Learner::Scorecard, &site(5_100, 7), 0).unwrap();
    assert!(test_auc(&model) > test_auc(&pooled) - 0.025 && model.rules() <= Some(12));

    let test = site(4_000, 98);
    let recall = Evaluation::new(test.labels(), &model.predict(test.table())).recall(1);
    assert!((recall.unwrap() - 0.8).abs() < 0.12, "{recall:?}");
    let expected = risks(&model, &test).iter().sum::<f64>() / test.labels().counts()[1] as f64;
    assert!((0.6..1.5).contains(&expected), "{expected}");
}

#[test]
fn a_site_without_one_yes_case_still_gets_the_committees_ranking() {
    let all = site(120, 0);
    let healthy = (0..all.rows()).filter(|&row| all.codes()[row] == 0);
    let own = all.take(&Vec::from_iter(healthy)).compacted();
    let settings = Settings {
        estimate: true,
        ..quick()
    };
    let outcome = run(Own::labelled(own), &good_members(), &settings);
    assert!(test_auc(&outcome.model) > 0.8);
    assert_eq!(outcome.summary.verdict, Some(Verdict::TooFewCases));
}

#[test]
fn usual_labels_keep_a_weak_signal_from_becoming_high_risks() {
    // Three cases in four are missed, so no row's true risk reaches a quarter.
    let weak = |rows: usize, seed: u64| {
        let (rows, random) = (site(rows, seed), &mut seeded(seed, 2));
        let missed = |&class: &u32| class * u32::from(random.random_bool(0.25));
        relabelled(&rows, rows.codes().iter().map(missed).collect())
    };
    let committee = members((1..=5).map(|seed| weak(4_000, seed)));
    let highest = |usual_share: f64| {
        let mut settings = quick();
        settings.params.usual_share = usual_share;
        // A lucky site, whose yes cases are as clear as can be.
        let outcome = run(Own::labelled(site(100, 0)), &committee, &settings);
        assert_eq!(outcome.summary.queries, 1_500);
        let risks = risks(&outcome.model, &site(2_000, 99));
        risks.iter().filter(|&&risk| risk > 0.5).count()
    };
    let (with, without) = (highest(quick().params.usual_share), highest(0.0));
    assert!(with < without, "{with} against {without}");
}

#[test]
fn a_site_where_the_outcome_is_far_commoner_keeps_its_own_level_of_risk() {
    // A referral clinic sees every yes case, and one in twenty of the others.
    let referred = |rows: Dataset| {
        let is_seen = |&row: &usize| rows.codes()[row] == 1 || row % 20 == 0;
        rows.take(&Vec::from_iter((0..rows.rows()).filter(is_seen)))
    };
    let own = Own::labelled(referred(site(700, 0)));
    let model = run(own, &good_members(), &quick()).model;
    let test = referred(site(8_000, 99));
    let expected = risks(&model, &test).iter().sum::<f64>() / test.labels().counts()[1] as f64;
    assert!((0.9..1.1).contains(&expected), "{expected}");
}

#[test]
fn two_good_members_are_heard_among_three_useless_ones() {
    let useless = (3..=5).map(|seed| shuffled(&site(1_000, seed), seed));
    let committee = members([site(1_000, 1), site(1_000, 2)].into_iter().chain(useless));
    let summary = run(Own::labelled(site(40, 0)), &committee, &quick()).summary;
    let good: f64 = summary.members[..2].iter().filter_map(|it| it.weight).sum();
    assert!(good > 0.8, "{good}");
}

#[test]
fn members_with_shuffled_classes_are_seldom_said_to_have_helped() {
    let settings = Settings {
        queries: Some(400),
        max_rules: 8,
        ..Settings::default()
    };
    let helped = |seed: &u64| {
        let useless = members((1..=3).map(|member| shuffled(&site(300, seed + member), *seed)));
        let summary = run(Own::labelled(site(100, *seed)), &useless, &settings).summary;
        summary.verdict == Some(Verdict::Helped)
    };
    assert!((100..140).map(|run| 10 * run).filter(helped).count() <= 2);
    let good = run(Own::labelled(site(150, 0)), &good_members(), &settings).summary;
    assert!(good.asking.unwrap().brier < good.alone.unwrap().brier);
}

#[test]
fn a_member_with_swapped_classes_is_pointed_out_and_not_heard() {
    let rows = site(1_000, 9);
    let swapped = relabelled(&rows, rows.codes().iter().map(|class| 1 - class).collect());
    let committee = members([site(1_000, 1), site(1_000, 2), swapped]);
    let summary = run(Own::labelled(site(100, 0)), &committee, &quick()).summary;
    let flags = summary.members.iter().map(|it| it.no_better_than_chance);
    assert_eq!(Vec::from_iter(flags), [false, false, true]);
    assert_eq!(summary.members[2].weight, Some(0.0));
}

#[test]
fn a_class_beyond_the_own_range_is_learned() {
    let ages = |rows: usize, span: usize| {
        let ages = Vec::from_iter((0..rows).map(|row| (20 + row * 7 % span) as f64));
        let codes = ages.iter().map(|&age| u32::from(age > 70.0)).collect();
        dataset(vec![ages], codes)
    };
    let own = Own::labelled(ages(60, 41).compacted());
    let model = run(own, &members([ages(900, 71)]), &quick()).model;
    let people = dataset(vec![vec![30.0, 55.0, 85.0]], vec![0, 0, 1]);
    assert_eq!(model.predict(people.table()), *people.labels());
}

#[test]
fn a_space_of_few_rows_is_learned_and_copied_in_full() {
    let wards = |rows: usize| {
        let names = Names::from_iter(["a", "b", "c", "d", "e", "f", "g", "h"]);
        let schema = Schema::new(vec![Field::categorical("ward", names)]).unwrap();
        let wards = Vec::from_iter((0..8).cycle().take(rows));
        let codes = wards.iter().map(|ward| u32::from(ward % 3 == 1)).collect();
        let table = Table::new(schema, vec![Column::Codes(wards)], rows).unwrap();
        let classes = Names::from_iter(["no", "yes"]);
        Dataset::new(table, "outcome", Labels { classes, codes }).unwrap()
    };
    let (own, committee, all) = (wards(16), members([wards(400), wards(480)]), wards(8));
    for student in [Student::Tree, Student::Scorecard, Student::Boosted] {
        let settings = Settings { student, ..quick() };
        let unlabelled = Own::unlabelled(own.table().clone());
        for own in [Own::labelled(own.clone()), unlabelled] {
            let model = run(own, &committee, &settings).model;
            assert_eq!(model.predict(all.table()), *all.labels(), "{student:?}");
        }
    }
}

#[test]
fn a_copy_finds_two_columns_that_matter_only_together() {
    let bit = |place: u32| Vec::from_iter((0..400).map(|row| f64::from(row >> place & 1)));
    let codes = (0..400).map(|row| (row ^ row >> 1) & 1).collect();
    let rows = dataset(vec![bit(0), bit(1)], codes);
    let black_box = Member::numbered([Model::fit(Learner::Ib2, &rows, 0).unwrap()]);
    let copy = run(Own::unlabelled(rows.table().clone()), &black_box, &quick()).model;
    assert_eq!(copy.predict(rows.table()), *rows.labels());
}

#[test]
fn the_rows_listed_for_labelling_lack_a_class_and_are_the_most_doubtful() {
    let rows = site(300, 0);
    let mut labels = rows.labels().clone();
    labels.codes[100..].fill(UNKNOWN);
    let settings = Settings {
        label_next: 5,
        ..quick()
    };
    let own = Own::new(rows.table().clone(), "outcome", labels);
    let Outcome { model, summary } = run(own, &good_members(), &settings);
    let doubt: Vec<f64> = risks(&model, &rows)
        .iter()
        .map(|p| -(p - 0.5).abs())
        .collect();
    let least_listed = doubt[summary.label_next[4] - 1] + 1e-9;
    assert!(summary.own_rows == 100 && summary.label_next.iter().all(|&row| row > 100));
    assert!(doubt[100..].iter().filter(|&&it| it > least_listed).count() < 5);
}

/// A model that says less, or more, about itself than it should.
struct Misdescribed(Model, fn(&mut Description));

#[async_trait]
impl Source for Misdescribed {
    async fn describe(&self) -> Result<Description, SourceError> {
        let mut description = self.0.describe().await?;
        self.1(&mut description);
        Ok(description)
    }

    async fn classify(&self, rows: &Table, labelling: Labelling) -> Result<Labels, SourceError> {
        let (labels, classes) = (
            self.0.classify(rows, labelling).await?,
            self.describe().await?.classes,
        );
        let codes = labels.align(&classes);
        Ok(Labels { classes, codes })
    }
}

fn misdescribed(rows: &Dataset, change: fn(&mut Description)) -> [Member; 1] {
    let model = Model::fit(Learner::Scorecard, rows, 0).unwrap();
    let (name, source) = ("odd".to_owned(), Arc::new(Misdescribed(model, change)));
    [Member { name, source }]
}

#[test]
fn classes_that_a_member_lists_but_never_gives_stay_out_of_the_work() {
    let member = misdescribed(&site(1_000, 1), |description| {
        let unused = (0..10_000).map(|class| format!("c{class}")).collect();
        description.classes = description.classes.union(&unused);
    });
    let model = run(Own::labelled(site(100, 0)), &member, &quick()).model;
    assert_eq!(**model.classes(), ["no", "yes"]);
}

#[test]
fn a_class_column_left_in_the_rows_is_named_and_left_out_of_a_copy() {
    let is_high = |rows: Dataset| {
        let high = |row| {
            u32::from(
                rows.table()
                    .cell(row, 0)
                    .to_string()
                    .parse::<f64>()
                    .unwrap()
                    > 5.0,
            )
        };
        relabelled(&rows, (0..rows.rows()).map(high).collect())
    };
    let member = misdescribed(&is_high(site(500, 1)), |description| {
        description.schema = Schema::new(Vec::new()).unwrap();
    });
    let rows = is_high(site(400, 0));
    let mut fields = rows.table().schema().fields().to_vec();
    let mut columns: Vec<Column> = rows.table().columns().cloned().collect();
    let coins = shuffled(&rows, 0).codes().to_vec();
    for (name, codes) in [("smoker", coins), ("result", rows.codes().to_vec())] {
        fields.push(Field::categorical(name, rows.classes().clone()));
        columns.push(Column::Codes(codes));
    }
    let table = Table::new(Schema::new(fields).unwrap(), columns, rows.rows()).unwrap();
    let Outcome { model, summary } = run(Own::unlabelled(table), &member, &quick());
    assert_eq!(summary.class_columns, ["result"]);
    assert_eq!(model.schema().len(), COLUMNS + 1);
}

#[test]
fn real_rows_are_asked_on_top_of_the_default_queries() {
    let settings = Settings {
        real_rows: true,
        student: Student::Tree,
        ..Settings::default()
    };
    let own = Own::unlabelled(site(700, 0).table().clone());
    let summary = run(own, &members([site(500, 1)]), &settings).summary;
    assert!(summary.sent_own_rows && summary.queries == 5_700);
}

#[test]
fn without_members_the_agent_learns_alone() {
    let Outcome { model, summary } = run(Own::labelled(site(400, 0)), &[], &quick());
    assert!(!summary.used_committee && test_auc(&model) > 0.75);
}

#[test]
fn a_point_score_finds_its_columns_in_a_wide_table() {
    let wide = |rows: usize, seed: u64| {
        let random = &mut seeded(seed, 0);
        let column = |_| Vec::from_iter((0..rows).map(|_| random.random_range(0.0..10.0)));
        let x: Vec<Vec<f64>> = (0..320).map(column).collect();
        let codes = x[137].iter().map(|&it| u32::from(it > 6.0)).collect();
        dataset(x, codes)
    };
    let settings = Settings {
        student: Student::Scorecard,
        max_rules: 2,
        ..quick()
    };
    let model = run(
        Own::labelled(wide(60, 0)),
        &members([wide(1_000, 1)]),
        &settings,
    )
    .model;
    assert!(model.used_columns().contains(&137), "{model}");
}
