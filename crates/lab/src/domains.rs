//! The embedded data sets and the artificial concepts.

use formats::read;
use rand::RngExt;
use table::random::seeded;
use table::{Column, Dataset, Field, Labels, Names, Schema, Table};

use crate::LabError;

/// As in Sen & Kar.
const POINTS: usize = 1_000;

#[derive(Clone, Copy)]
pub enum Shipped {
    Car,
    Soybean,
    Spambase,
    BreastCancer,
    Credit,
}

impl Shipped {
    pub fn load(self) -> Result<Dataset, LabError> {
        let (name, bytes): (&str, &[u8]) = match self {
            Self::Car => ("car.csv", include_bytes!("../data/car.csv")),
            Self::Credit => ("credit.csv", include_bytes!("../data/credit.csv")),
            Self::Soybean => ("soybean.csv", include_bytes!("../data/soybean.csv")),
            Self::Spambase => ("spambase.csv", include_bytes!("../data/spambase.csv")),
            Self::BreastCancer => (
                "breast-cancer.csv",
                include_bytes!("../data/breast-cancer.csv"),
            ),
        };
        Ok(read::from_bytes(name, bytes, &read::ReadOptions::default())?.dataset()?)
    }
}

/// Concepts on the unit square. Only the circle is Sen & Kar's own; their figure of the others is
/// lost, so these stand in for them.
#[derive(Clone, Copy)]
pub enum Concept {
    Circle,
    /// Two regions against one, of equal areas, for the paper's "2/1".
    Band,
    Diagonal,
    CrossedDiagonals,
}

impl Concept {
    fn holds(self, x: f64, y: f64) -> bool {
        match self {
            Self::Circle => (x - 0.5).hypot(y - 0.5) > 0.25,
            Self::Band => (x - y).abs() < 0.293,
            Self::Diagonal => x > y,
            Self::CrossedDiagonals => (x > y) != (x + y > 1.0),
        }
    }

    pub fn sample(self, seed: u64) -> Result<Dataset, LabError> {
        let mut random = seeded(seed, self as u64);
        let (xs, ys): (Vec<f64>, Vec<f64>) = (0..POINTS)
            .map(|_| (random.random::<f64>(), random.random::<f64>()))
            .unzip();
        let codes = xs
            .iter()
            .zip(&ys)
            .map(|(&x, &y)| u32::from(!self.holds(x, y)))
            .collect();
        let schema = Schema::new(vec![Field::numeric("x"), Field::numeric("y")])?;
        let table = Table::new(
            schema,
            vec![Column::Numbers(xs), Column::Numbers(ys)],
            POINTS,
        )?;
        Ok(Dataset::new(
            table,
            "class",
            Labels {
                classes: Names::from_iter(["positive", "negative"]),
                codes,
            },
        )?)
    }
}
