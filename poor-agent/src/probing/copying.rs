//! Copying the members from rows that have no class, where nothing can tell who is right.

use learners::{Body, SoftTargets};
use model::Model;
use table::holdout::HeldOut;
use table::score::{squared_error, wilson};
use table::{Dataset, Labels, Table, UNKNOWN, argmax};

use super::acquisition::{Evidence, is_test_probe};
use super::student::{self, Examples};
use super::trust;
use crate::committee::Committee;
use crate::{AgentError, Outcome, Settings, Summary};

/// A column is taken for the class if a copy made without it agrees with it this well on the own
/// rows, or if the members' answers follow it this closely.
const FORETOLD: f64 = 0.5;
const REPEATED: f64 = 0.95;

pub fn learn(committee: Committee, mut evidence: Evidence) -> Result<Outcome, AgentError> {
    let settings = committee.settings;
    let mut own = committee.table.align(evidence.probes.schema());
    let mut class_columns = Vec::new();
    // A member that lists its columns is never sent its class.
    let sends_everything = committee
        .descriptions()
        .any(|member| !member.lists_columns());
    if sends_everything && let Some(column) = class_column(&own, &evidence, settings) {
        let name = own.schema().names()[column].clone();
        committee.progress.note(&format!(
            "The members' answers repeat the column {name:?}, so it is taken as the class and left out."
        ))?;
        class_columns.push(name);
        own = own.select(|other| other != column);
        evidence.probes = evidence.probes.select(|other| other != column);
    }
    let (body, agreement) = rayon::join(
        || copy(&evidence, &evidence.probes, |_| true, settings),
        || agreement(&evidence, settings),
    );
    let beliefs = body.probabilities(&own, evidence.classes.len());
    let labels = Labels {
        classes: evidence.classes.clone(),
        codes: beliefs.most_probable(),
    };
    let model = Model::new(body, &Dataset::new(own.clone(), &committee.target, labels)?);
    let mut model = super::finished(model, &own, &beliefs, settings)?;
    if evidence.is_balanced.contains(&true) {
        // The answers already treat the classes as equally common.
        let even = vec![1.0; evidence.classes.len()];
        model = model.with_class_shares(&even).with_rule(&settings.rule)?;
    }

    let mut summary = Summary::new(committee, &model);
    summary.asked_in_full = evidence.is_whole_space;
    summary.class_columns = class_columns;
    if let Some((same, probes)) = agreement {
        let share = |(same, probes): (usize, usize)| same as f64 / probes as f64;
        summary.agreement = Some(share((same, probes)));
        summary.interval = Some(wilson(same, probes));
        summary.curve = super::curve(&evidence, settings, share((same, probes)), |earlier| {
            Ok(self::agreement(earlier, settings).map(share))
        })?;
    }
    Ok(Outcome { model, summary })
}

/// Each probe's most frequent answer; the first class wins a tie.
fn pluralities(evidence: &Evidence) -> Vec<u32> {
    let of_probe = |probe: usize| {
        let mut votes = vec![0; evidence.classes.len()];
        let answers = evidence
            .answers
            .iter()
            .filter_map(|answers| answers.get(probe));
        answers
            .filter(|&&class| class != UNKNOWN)
            .for_each(|&class| votes[class as usize] += 1);
        if votes.iter().all(|&votes| votes == 0) {
            UNKNOWN
        } else {
            argmax(votes)
        }
    };
    (0..evidence.probes.rows()).map(of_probe).collect()
}

/// A student of the probes that it `learns_from`. `probes` are the evidence's, or some of their columns.
fn copy(
    evidence: &Evidence,
    probes: &Table,
    learns_from: impl Fn(usize) -> bool,
    settings: &Settings,
) -> Body {
    let (answers, weights) = (pluralities(evidence), evidence.weights());
    let kept: Vec<usize> = (0..probes.rows())
        .filter(|&probe| learns_from(probe))
        .flat_map(|probe| std::iter::repeat_n(probe, evidence.repeats))
        .collect();
    let mut targets = SoftTargets::new(evidence.classes.len());
    for &probe in &kept {
        targets.push_label(answers[probe], weights[probe] as f32);
    }
    let rows = probes.take(&kept);
    let (examples, class) = (
        Examples { rows, targets },
        super::positive_class(settings, &evidence.classes),
    );
    student::distil(&examples, (&examples, squared_error), class, settings)
}

/// On how many probes a copy gives the members' answer, and of how many. They are held out from
/// it, unless they are all the rows that there can be.
fn agreement(evidence: &Evidence, settings: &Settings) -> Option<(usize, usize)> {
    let (probes, answers) = (&evidence.probes, pluralities(evidence));
    let learns_from = |probe| evidence.is_whole_space || !is_test_probe(probe);
    let (training, test): (Vec<usize>, Vec<usize>) =
        (0..probes.rows()).partition(|&probe| learns_from(probe));
    let test = match evidence.is_whole_space {
        true => training,
        false => HeldOut::among(probes, test, &probes.take(&training)).to_vec(),
    };
    let given = copy(evidence, probes, learns_from, settings).predict(&probes.take(&test));
    let answered = test
        .iter()
        .zip(given)
        .filter(|(probe, _)| answers[**probe] != UNKNOWN);
    let results: Vec<bool> = answered
        .map(|(&probe, given)| answers[probe] == given)
        .collect();
    let same = results.iter().filter(|&&same| same).count();
    (!results.is_empty()).then_some((same, results.len()))
}

/// A column whose values are the classes, and which the members' answers repeat.
fn class_column(own: &Table, evidence: &Evidence, settings: &Settings) -> Option<usize> {
    const MOST_TRIED: usize = 4;
    let classes = &evidence.classes;
    let as_classes = |rows: &Table, column: usize| -> Vec<u32> {
        let class = |row| classes.find(&rows.cell(row, column).to_string());
        (0..rows.rows())
            .map(|row| class(row).unwrap_or(UNKNOWN))
            .collect()
    };
    let holds_classes = |&column: &usize| {
        let (values, codes) = (own.column(column), as_classes(own, column));
        (0..own.rows()).all(|row| codes[row] != UNKNOWN || !values.is_known(row))
    };
    let answers = pluralities(evidence);
    let kappa = |answers: &[u32], rows, column| {
        trust::kappa(answers, &as_classes(rows, column), classes.len())
    };
    let columns = (0..own.schema().len()).filter(|_| own.schema().len() > 1);
    let mut candidates: Vec<(usize, f64)> = columns
        .filter(holds_classes)
        .map(|column| (column, kappa(&answers, &evidence.probes, column)))
        .collect();
    candidates.sort_by(|a, b| b.1.total_cmp(&a.1));
    let is_foretold = |column: usize| {
        let without = |rows: &Table| rows.select(|other| other != column);
        let copy = copy(evidence, &without(&evidence.probes), |_| true, settings);
        kappa(&copy.predict(&without(own)), own, column) >= FORETOLD
    };
    let mut likeliest = candidates.into_iter().take(MOST_TRIED);
    likeliest
        .find(|&(column, followed)| followed >= REPEATED || is_foretold(column))
        .map(|(column, _)| column)
}
