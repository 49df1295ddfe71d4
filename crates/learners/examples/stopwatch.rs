//! Times a learner apart from reading and writing files, for `benchmarks/run`.
//!
//! `stopwatch LEARNER TRAIN TEST ANSWERS` prints the seconds to fit and to predict, and writes the
//! predictions. For `boosted` it prints the log loss on the test rows too.
//! The learner `plain-lid` is the loop that the tests hold LID to.

#[path = "../tests/suite/plain_lid.rs"]
mod plain_lid;

use std::error::Error;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use formats::read::{self, ReadOptions};
use table::{Dataset, Labels, Probabilities};
use tutelage_learners::Learner;

/// Short work is repeated for this long, and the median taken.
const REPEAT_FOR: Duration = Duration::from_millis(400);

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [learner, train, test, answers] = &arguments[..] else {
        return Err("usage: stopwatch LEARNER TRAIN TEST ANSWERS".into());
    };
    let train = load(train)?;
    let test = load(test)?;
    let (truth, mut loss) = (test.labels().align(train.classes()), 0.0);
    let queries = test.table().align(train.table().schema());
    let (mut fits, mut predictions) = (Vec::new(), Vec::new());
    let began = Instant::now();
    let predicted = loop {
        // Every round fits anew, so that LID starts each with nothing worked out.
        let predicted = if learner == "plain-lid" {
            let answer = |row| plain_lid::solve(&train, &queries, row).answer;
            Labels {
                codes: timed(&mut predictions, || {
                    (0..queries.rows()).map(answer).collect()
                }),
                classes: train.classes().clone(),
            }
        } else {
            let learner: Learner = learner.parse()?;
            let model = timed(&mut fits, || model::Model::fit(learner, &train, 1))?;
            if predictions.is_empty() && learner == Learner::Boosted {
                loss = log_loss(&model.probabilities(&queries), &truth);
            }
            timed(&mut predictions, || model.predict(&queries))
        };
        if began.elapsed() > REPEAT_FOR {
            break predicted;
        }
    };
    let line = |row| [predicted.name(row).unwrap_or_default(), "\n"];
    std::fs::write(
        answers,
        (0..queries.rows()).flat_map(line).collect::<String>(),
    )?;
    let seconds =
        serde_json::json!({ "fit": median(fits), "predict": median(predictions), "loss": loss });
    Ok(writeln!(std::io::stdout(), "{seconds}")?)
}

/// A class that training lacked gets the least probability.
fn log_loss(probabilities: &Probabilities, truth: &[u32]) -> f64 {
    let loss =
        |(row, &class): (&[f64], &u32)| -row.get(class as usize).unwrap_or(&0.0).max(1e-7).ln();
    probabilities.iter().zip(truth).map(loss).sum::<f64>() / truth.len() as f64
}

fn load(path: &str) -> Result<Dataset, Box<dyn Error>> {
    Ok(read::from_path(Path::new(path), &ReadOptions::default())?.dataset()?)
}

fn timed<T>(seconds: &mut Vec<f64>, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let result = work();
    seconds.push(began.elapsed().as_secs_f64());
    result
}

fn median(mut seconds: Vec<f64>) -> f64 {
    seconds.sort_by(f64::total_cmp);
    *seconds.get(seconds.len() / 2).unwrap_or(&0.0)
}
