//! The summary's promises, on made-up tables.

use rand::RngExt;
use table::random::{permutation, seeded};
use table::{Cell, Kind, UNKNOWN};

use super::*;
use crate::disclosure::{Membership, Test};
use crate::{Seen, normal, private_random};

const AGE: usize = 0;
const INCOME: usize = 1;
const DEBT: usize = 2;
const WARD: usize = 3;

/// Income rises with age, half have no debt, a tenth have no ward, and the old are ill.
fn people(rows: usize, seed: u64) -> (Table, Labels) {
    let mut random = seeded(seed, 0);
    let (mut numbers, mut wards, mut codes) = ([vec![], vec![], vec![]], vec![], vec![]);
    for _ in 0..rows {
        let age = random.random_range(20..80_u32);
        numbers[AGE].push(f64::from(age));
        numbers[INCOME].push(f64::from(age) * 1_000.0 * (0.2 * normal::draw(&mut random)).exp());
        numbers[DEBT].push(normal::draw(&mut random).max(0.0) * 5_000.0);
        wards.push([0, 0, 0, 0, 0, 1, 1, 1, 1, UNKNOWN][random.random_range(0..10)]);
        codes.push(u32::from(age >= 70));
    }
    // The first row is unlike any other.
    (numbers[AGE][0], numbers[INCOME][0], wards[0]) = (117.0, 9_876_543.21, 2);
    let mut fields = Vec::from(["age", "income", "debt"].map(Field::numeric));
    fields.push(Field::categorical(
        "ward",
        Names::from_iter(["west", "east", "leprosy"]),
    ));
    let mut columns = Vec::from(numbers.map(Column::Numbers));
    columns.push(Column::Codes(wards));
    let classes = Names::from_iter(["well", "ill"]);
    let table = Table::new(Schema::new(fields).unwrap(), columns, rows).unwrap();
    (table, Labels { classes, codes })
}

fn numbers(table: &Table, column: usize) -> &[f64] {
    match table.column(column) {
        Column::Numbers(numbers) => numbers,
        Column::Codes(_) => panic!("not a numeric column"),
    }
}

fn share(table: &Table, test: impl Fn(usize) -> bool) -> f64 {
    (0..table.rows()).filter(|&row| test(row)).count() as f64 / table.rows() as f64
}

fn one_column(field: Field, column: Column, rows: usize) -> Table {
    Table::new(Schema::new(vec![field]).unwrap(), vec![column], rows).unwrap()
}

#[test]
fn no_outlier_rare_category_or_exact_value_comes_out() {
    for (rows, seed) in [(5, 1), (12, 2), (20, 3), (60, 4), (300, 5), (3_000, 6)] {
        let (table, labels) = people(rows, seed);
        for summary in [Summary::of(&table), Summary::by_class(&table, &labels)] {
            let drawn = summary.draw(3_000, &mut seeded(0, 0));
            assert!(
                numbers(&drawn, INCOME)
                    .iter()
                    .all(|&income| income < 400_000.0)
            );
            let plain = format!("{summary:?}");
            assert!(
                !plain.contains("leprosy") && !plain.contains("117.0"),
                "{plain}"
            );
            for income in numbers(&table, INCOME) {
                assert!(!numbers(&drawn, INCOME).contains(income));
                assert!(!plain.contains(&income.to_string()));
            }
        }
    }
}

#[test]
fn a_large_table_keeps_its_shape() {
    let (table, labels) = people(4_000, 1);
    let summary = Summary::by_class(&table, &labels);
    let drawn = summary.draw(4_000, &mut seeded(0, 0));
    assert!(numbers(&drawn, AGE).iter().all(|age| age.fract() == 0.0));
    let tests: [fn(&Table, usize) -> bool; 4] = [
        |table, row| numbers(table, DEBT)[row] == 0.0,
        |table, row| table.cell(row, WARD) == Cell::Unknown,
        |table, row| numbers(table, INCOME)[row] > 80_000.0,
        |table, row| numbers(table, AGE)[row] < 40.0 && numbers(table, INCOME)[row] > 60_000.0,
    ];
    for test in tests {
        let [real, drawn] = [&table, &drawn].map(|table| share(table, |row| test(table, row)));
        assert!((real - drawn).abs() < 0.04, "{real} against {drawn}");
    }
    let ill = summary.with_class_shares(|class| f64::from(class == "ill"));
    let ill = ill.draw(1_000, &mut seeded(0, 0));
    assert!(share(&ill, |row| numbers(&ill, AGE)[row] >= 65.0) > 0.9);
    let wide = summary.widened(1.0, 1.0).draw(1_000, &mut seeded(0, 0));
    assert!(share(&wide, |row| numbers(&wide, AGE)[row] > 100.0) > 0.2);
}

#[test]
fn a_listed_category_is_drawn_as_if_no_own_row_had_it() {
    let (table, _) = people(200, 1);
    let listed = Field::categorical("Ward", Names::from_iter(["Leprosy", "Plague", "West"]));
    let summary = Summary::of_listed(&table, &[&Schema::new(vec![listed]).unwrap()]);
    let names = summary.schema().fields()[WARD].categories().unwrap();
    assert_eq!(**names, ["Leprosy", "Plague", "east", "west"]);
    let drawn = summary.draw(20_000, &mut seeded(0, 0));
    let [had, lacked] = ["Leprosy", "Plague"]
        .map(|name| share(&drawn, |row| drawn.cell(row, WARD) == Cell::Category(name)));
    assert!(lacked > 0.01 && (had - lacked).abs() < 0.01);
}

#[test]
fn only_the_contents_decide_the_summary_and_the_stream() {
    let (table, labels) = people(700, 1);
    let order = permutation(700, &mut seeded(1, 1));
    let recoded = table
        .schema()
        .with_kinds(|_, field| match field.categories() {
            Some(names) => Kind::Categorical(names.iter().rev().collect()),
            None => field.kind.clone(),
        });
    let shuffled = table.take(&order).align(&recoded);
    assert_eq!(
        Summary::by_class(&table, &labels),
        Summary::by_class(&shuffled, &labels.take(&order))
    );
    let first = |table: &Table, seed| private_random(table, seed, 0).random::<u64>();
    assert_eq!(first(&table, 0), first(&shuffled, 0));
    assert_ne!(first(&table, 0), first(&table, 1));
    assert_ne!(first(&table, 0), first(&table.slice(0..699), 0));
}

#[test]
fn a_small_space_is_drawn_in_full() {
    let stages = Column::Numbers((0..400).map(|row| f64::from(1 + row % 4)).collect());
    let summary = Summary::of(&one_column(Field::numeric("stage"), stages, 400));
    assert_eq!(
        numbers(&summary.whole_space(4).unwrap(), 0),
        [1.0, 2.0, 3.0, 4.0]
    );
    assert!(summary.whole_space(3).is_none());
    let (mut seen, mut random) = (Seen::default(), seeded(0, 0));
    assert_eq!(summary.draw_distinct(3, &mut seen, &mut random).rows(), 3);
    assert_eq!(summary.draw_distinct(3, &mut seen, &mut random).rows(), 1);
}

#[test]
fn awkward_columns_give_a_summary_that_passes_its_checks() {
    let mut random = seeded(0, 0);
    let values = [
        0.0,
        -0.0,
        1.0,
        7.0,
        f64::NAN,
        f64::MAX,
        f64::MIN,
        5e-324,
        1e-9,
        -3.5,
    ];
    for case in 0..2_000 {
        let (rows, kinds) = (
            random.random_range(0..60),
            random.random_range(1..=values.len()),
        );
        let start = random.random_range(0..values.len());
        let column =
            (0..rows).map(|_| values[(start + random.random_range(0..kinds)) % values.len()]);
        let table = one_column(Field::numeric("x"), Column::Numbers(column.collect()), rows);
        let labels = Labels {
            classes: Names::from_iter(["a", "b"]),
            codes: (0..rows).map(|row| [0, 1, 0, UNKNOWN][row % 4]).collect(),
        };
        let summary = match case % 3 {
            0 => Summary::by_class(&table, &labels),
            1 => Summary::fine(&table, &labels, Some(numbers(&table, 0))),
            _ => Summary::from_quantiles(table.schema(), &[numbers(&table, 0).to_vec()]),
        };
        let checked = Summary::from_stored(summary.stored().clone(), table.schema());
        assert_eq!(checked.as_ref(), Ok(&summary), "{table:?}");
        assert_eq!(summary.widened(0.5, 2.0).draw(20, &mut random).rows(), 20);
    }
}

#[test]
fn a_damaged_summary_is_refused() {
    let (table, _) = people(100, 1);
    let damaged = |damage: fn(&mut Stored)| {
        let mut stored = Summary::of(&table).stored;
        damage(&mut stored);
        Summary::from_stored(stored, table.schema()).unwrap_err()
    };
    assert_eq!(
        damaged(|it| it.columns.swap(AGE, WARD)),
        StoredError::Bins("age".into())
    );
    assert_eq!(
        damaged(|it| it.components[0].shares[AGE].push(1)),
        StoredError::Components
    );
    assert_eq!(damaged(|it| it.components.clear()), StoredError::Components);
}

#[test]
fn the_tests_of_membership_find_real_rows_and_not_drawn_ones() {
    let (own, strangers) = (people(400, 1).0, people(400, 2).0);
    let measure = |received: &Table| Membership::measure(received, &own, &strangers, None).unwrap();
    let mut sent = Summary::of(&own).draw(3_000, &mut seeded(0, 0));
    assert!(measure(&sent).strongest().auc.value < 0.57);
    sent.append(&own);
    for finding in measure(&sent).findings() {
        let finds_copies = matches!(finding.test, Test::Nearest | Test::ExactValues);
        assert!(
            !finds_copies || finding.auc.interval.0 > 0.95,
            "{finding:?}"
        );
    }
}
