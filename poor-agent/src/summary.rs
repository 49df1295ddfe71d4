use model::Model;
use serde::Serialize;
use table::matching::Comparison;

use crate::committee::Committee;
use crate::{Behaviour, Estimate, Method};

/// The one-sided 5% point of the sign test's normal approximation.
const CLEAR_LEAD: f64 = 1.645;
/// Members whose mean skill is below this get no credit for a small lead: on a few dozen cases,
/// guessing can come close to it.
const LEAST_SKILL: f64 = 0.2;

#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    pub method: &'static str,
    /// The class column.
    pub target: String,
    pub own_rows: usize,
    /// Whether real rows left this machine, as they do in the paper's method.
    pub sent_own_rows: bool,
    /// The most rows that any member was asked about.
    pub queries: usize,
    /// `tree`, `scorecard` or `theories`.
    pub model: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<usize>,
    /// Whether the model rests on the members' answers, or learning alone did better.
    pub used_committee: bool,
    /// From outer folds of the own cases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimated_accuracy: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<(f64, f64)>,
    /// The same estimate for the best readable model learned from the own cases alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alone: Option<Estimate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// For rows without classes: how often the model gives the members' answer on probes that it
    /// did not learn from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agreement: Option<f64>,
    pub members: Vec<MemberSummary>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub curve: Vec<CurvePoint>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct MemberSummary {
    pub name: String,
    /// The rows that it was sent.
    pub queries: usize,
    /// Why its answers were left out.
    pub fault: Option<String>,
    /// Its share of the probing vote, from 0 to 1.
    pub weight: Option<f64>,
    pub behaviour: Option<Behaviour>,
    #[serde(rename = "line_up")]
    pub comparison: Comparison,
}

/// The estimated accuracy, or agreement, had the run stopped after this many queries.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct CurvePoint {
    pub queries: usize,
    pub score: f64,
}

/// Whether asking beat learning alone, judged case by case on the outer folds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Helped,
    /// Ahead, but by no more than chance could give on so few cases.
    MayHaveHelped,
    DidNotHelp,
}

impl Summary {
    /// The facts that every method shares, without any estimate yet.
    pub(crate) fn new(committee: Committee, model: &Model) -> Self {
        let paper = matches!(committee.settings.method, Method::Paper(_));
        let members: Vec<MemberSummary> = committee
            .members
            .into_iter()
            .map(|member| member.summary)
            .collect();
        Self {
            method: if paper { "paper" } else { "probe" },
            target: committee.target,
            own_rows: committee.table.rows(),
            sent_own_rows: paper,
            queries: members
                .iter()
                .map(|member| member.queries)
                .max()
                .unwrap_or(0),
            model: match model.body() {
                learners::Body::Scorecard(_) => "scorecard",
                learners::Body::Committee(_) => "theories",
                _ => "tree",
            },
            rules: model.rules(),
            used_committee: true,
            estimated_accuracy: None,
            interval: None,
            alone: None,
            verdict: None,
            agreement: None,
            members,
            curve: Vec::new(),
        }
    }

    /// Records the estimates, given which own cases each way of learning got right.
    pub(crate) fn judge(&mut self, asking: &[bool], alone: &[bool]) {
        let estimate = Estimate::of(asking);
        self.estimated_accuracy = Some(estimate.accuracy);
        self.interval = Some(estimate.interval);
        self.alone = Some(Estimate::of(alone));
        let skills: Vec<f64> = self
            .members
            .iter()
            .filter_map(|member| Some(member.behaviour.as_ref()?.skill()))
            .collect();
        let members_know_something = skills.iter().sum::<f64>() > LEAST_SKILL * skills.len() as f64;
        self.verdict = Some(match crate::estimate::lead(asking, alone) {
            lead if self.used_committee && lead >= CLEAR_LEAD => Verdict::Helped,
            lead if self.used_committee && lead > 0.0 && members_know_something => {
                Verdict::MayHaveHelped
            }
            _ => Verdict::DidNotHelp,
        });
    }

    /// The answer in plain words: whether it helped, by how much, and how sure that is.
    pub fn conclusion(&self) -> String {
        let percent = |share: f64| format!("{:.0}%", 100.0 * share);
        let range = self
            .interval
            .map(|(low, high)| format!("95% interval {} to {}", percent(low), percent(high)));
        let range = range.unwrap_or_default();
        let (Some(verdict), Some(accuracy), Some(alone)) =
            (self.verdict, self.estimated_accuracy, self.alone)
        else {
            let Some(agreement) = self.agreement else {
                return "There is no estimate, since the saved theories have seen all your cases. Measure the model on other rows with `tutelage evaluate`.".to_owned();
            };
            return format!(
                "The model agrees with the members on {} of probes that it did not learn from ({range}). That is agreement, not accuracy: your rows have no class.",
                percent(agreement)
            );
        };
        let figures = format!(
            "Estimated accuracy is {} ({range}), against {} for learning alone.",
            percent(accuracy),
            percent(alone.accuracy)
        );
        match verdict {
            Verdict::Helped => format!("The committee helped. {figures}"),
            Verdict::MayHaveHelped => format!(
                "The committee may have helped. {figures} With {} cases, a gain of that size could be chance.",
                self.own_rows
            ),
            Verdict::DidNotHelp if self.used_committee => {
                format!("The committee did not help, as far as your cases show. {figures}")
            }
            Verdict::DidNotHelp => format!(
                "The committee did not help, so the model is learned from your own cases alone. {figures}"
            ),
        }
    }
}
