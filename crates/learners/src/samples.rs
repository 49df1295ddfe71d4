//! Generated tables for tests.

use rand::RngExt;
use table::random::seeded;
use table::{Column, Dataset, Field, Labels, Names, Schema, Table, UNKNOWN};

/// Three classes that depend on numeric and categorical columns, with noise and unknown values.
pub fn noisy_mixed(rows: usize, seed: u64) -> Dataset {
    let random = &mut seeded(seed, 0);
    let mut numbers: [Vec<f64>; 3] = Default::default();
    let mut codes: [Vec<u32>; 3] = Default::default();
    let mut labels = Vec::new();
    for _ in 0..rows {
        let size: f64 = random.random_range(-1.0..1.0);
        let grade = f64::from(random.random_range(0..6));
        let rare = (random.random_range(-3.0..1.0_f64).max(0.0) * 50.0).round();
        let [colour, flag, town] = [4, 2, 40].map(|count| random.random_range(0..count));
        labels.push(match random.random_range(0..10) {
            0 => random.random_range(0..3),
            _ if size + grade / 5.0 > 1.0 => 0,
            _ if colour == 1 || rare > 30.0 => 1,
            _ => 2,
        });
        for (column, value) in numbers.iter_mut().zip([size, grade, rare]) {
            let hidden = seed % 2 == 1 && random.random_bool(0.1);
            column.push(if hidden { f64::NAN } else { value });
        }
        for (column, code) in codes.iter_mut().zip([colour, flag, town]) {
            let hidden = !seed.is_multiple_of(3) && random.random_bool(0.1);
            column.push(if hidden { UNKNOWN } else { code });
        }
    }
    let fields = vec![
        Field::numeric("size"),
        Field::numeric("grade"),
        Field::numeric("rare"),
        Field::categorical("colour", Names::from_iter(["red", "green", "blue", "grey"])),
        Field::categorical("flag", Names::from_iter(["yes", "no"])),
        Field::categorical("town", (0..40).map(|town| format!("t{town}")).collect()),
    ];
    let columns = numbers.map(Column::Numbers).into_iter();
    let columns = columns.chain(codes.map(Column::Codes)).collect();
    let table = Table::new(Schema::new(fields).unwrap(), columns, rows).unwrap();
    let labels = Labels {
        classes: Names::from_iter(["high", "odd", "plain"]),
        codes: labels,
    };
    Dataset::new(table, "kind", labels).unwrap()
}
