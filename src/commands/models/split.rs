use std::fs;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Args;
use formats::write;
use serde::Serialize;
use serde_json::json;
use table::{Dataset, random, split};

use crate::commands::Global;
use crate::options::data::{self, DataOptions};
use crate::terminal;

/// Deal a table out to committee members, a poor agent and a test file
///
/// Each party's rows go to DIR/PARTY/data.csv, so that a container can be given its folder alone.
#[derive(Args)]
#[command(
    after_help = "Example:\n  tutelage split data/car.csv --out parties --members 5 --own 50"
)]
pub struct Split {
    /// The table: CSV, TSV, xlsx, ARFF or Parquet, or - for standard input
    file: PathBuf,
    /// The folder to write to
    #[arg(long, value_name = "DIR", env = "TUTELAGE_OUT")]
    out: PathBuf,
    /// How many members share the rows that are left
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    members: u16,
    /// How many rows the poor agent gets
    #[arg(long, value_name = "ROWS", default_value_t = 50)]
    own: usize,
    /// The share of the rows that is kept for testing
    #[arg(long, value_name = "SHARE", default_value_t = 0.1, value_parser = share)]
    test: f64,
    #[command(flatten)]
    reading: DataOptions,
}

#[derive(Serialize)]
struct Part {
    party: String,
    file: String,
    rows: usize,
}

impl Split {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        let loaded = data::load(&self.file, &self.reading.read_options())?;
        let data = loaded.dataset()?;
        let (rows, members) = (data.rows(), usize::from(self.members));
        let test_rows = (rows as f64 * self.test).round() as usize;
        ensure!(
            rows >= (test_rows + members).saturating_add(self.own),
            "{} has {rows} rows with a class: too few for {test_rows} to test on, {} for the poor agent \
             and one for each of {members} members; lower --own, --test or --members",
            loaded.file(),
            self.own,
        );
        let deal = split::deal(
            rows,
            test_rows,
            self.own,
            members,
            &mut random::seeded(global.seed, 0),
        );
        let mut shares: Vec<_> = (1..).map(member).zip(deal.members).collect();
        shares.extend([("poor-agent".into(), deal.own), ("test".into(), deal.test)]);
        // A file from an earlier deal would share rows with this one's, the test rows among them.
        let unused = shares
            .iter()
            .filter(|(_, rows)| rows.is_empty())
            .map(|(party, _)| party.clone());
        for stale in unused
            .chain([member(members + 1)])
            .map(|party| self.file_of(&party))
        {
            ensure!(
                !stale.exists(),
                "{} is left from another split; remove it, or choose another --out",
                stale.display()
            );
        }
        shares.retain(|(_, rows)| !rows.is_empty());
        let outputs = shares.iter().map(|(party, _)| self.file_of(party));
        let files = model::Files::default().reads([&self.file]).writes(outputs);
        files.check_apart().map_err(data::as_usage)?;
        let write = |(party, rows): (String, Vec<usize>)| self.write(party, &data.take(&rows));
        let parts: Vec<Part> = shares
            .into_iter()
            .map(write)
            .collect::<anyhow::Result<_>>()?;
        if global.json {
            return terminal::say_json(&json!({
                "target": data.target(),
                "parts": parts,
                "rows_without_class": loaded.rows_without_class,
                "set_aside": loaded.set_aside,
                "unknown_cells": loaded.unknown_cells,
            }));
        }
        terminal::say(format_args!(
            "Dealt {rows} rows; the class is {:?}.",
            data.target()
        ))?;
        let lines = parts
            .into_iter()
            .map(|part| vec![part.file, part.rows.to_string()]);
        Ok(terminal::say(terminal::grid(
            vec!["File".into(), "Rows".into()],
            lines,
        ))?)
    }

    fn file_of(&self, party: &str) -> PathBuf {
        self.out.join(party).join("data.csv")
    }

    fn write(&self, party: String, data: &Dataset) -> anyhow::Result<Part> {
        let folder = self.out.join(&party);
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        let (file, mut text) = (self.file_of(&party), Vec::new());
        write::csv(data, &mut text)?;
        model::write_atomically(&file, &text)?;
        Ok(Part {
            party,
            file: file.display().to_string(),
            rows: data.rows(),
        })
    }
}

fn member(number: usize) -> String {
    format!("member-{number}")
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|share| (0.0..1.0).contains(share));
    share.ok_or("give a share below 1, such as 0.1")
}
