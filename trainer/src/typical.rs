//! Rows for a teacher that comes with none.
//!
//! Columns drawn each on its own make rows that no real case resembles, and most fall into one
//! class. So rows are bred instead: those that the model most surely gives to each class are
//! mixed into the next generation.

use learners::Body;
use model::Model;
use synthetic::probes::Sampler;
use table::Table;
use table::random::Random;

use crate::TeachError;

const GENERATIONS: usize = 4;
const POPULATION: usize = 3_000;
const SURVIVORS: usize = 600;

pub fn rows(model: &Model, random: &mut Random) -> Result<Table, TeachError> {
    let drawn = model
        .summary()
        .draw(POPULATION, random)
        .align(model.schema());
    let (mut rows, mut classes) = survivors(model, &drawn);
    for _ in 1..GENERATIONS {
        rows.append(
            &Sampler::new(&rows, Some(&classes), random)
                .draw(POPULATION, random)?
                .table,
        );
        (rows, classes) = survivors(model, &rows);
    }
    // Some of the first draws keep the borders between the classes in view.
    rows.append(&drawn.slice(0..SURVIVORS));
    Ok(rows)
}

/// The same number of rows for each class, surest first, with the class that each was kept for.
fn survivors(model: &Model, rows: &Table) -> (Table, Vec<u32>) {
    let count = model.classes().len();
    let support: Vec<u32> = match model.body() {
        Body::Forest(forest) => forest.votes(rows),
        body => body
            .predict(rows)
            .into_iter()
            .flat_map(|answer| (0..count as u32).map(move |class| u32::from(class == answer)))
            .collect(),
    };
    let (mut kept, mut classes) = (Vec::new(), Vec::new());
    for class in 0..count {
        let mut order: Vec<usize> = (0..rows.rows())
            .filter(|row| support[row * count + class] > 0)
            .collect();
        order.sort_by_key(|row| std::cmp::Reverse(support[row * count + class]));
        kept.extend(order.into_iter().take(SURVIVORS.div_ceil(count)));
        classes.resize(kept.len(), class as u32);
    }
    (rows.take(&kept), classes)
}
