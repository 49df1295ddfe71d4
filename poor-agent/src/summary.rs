//! What to say about a run.

use learners::Body;
use model::Model;
use serde::Serialize;
use synthetic::disclosure::Membership;
use table::matching::Comparison;

use crate::committee::Committee;
use crate::{Behaviour, Estimate, Method, Predictions, Verdict};

/// What a run did, and how well its model can be expected to do.
#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    /// `probe` or `paper`.
    pub method: &'static str,
    /// The class column.
    pub target: String,
    /// The own rows that have a class; all of them if none has.
    pub own_rows: usize,
    /// Whether real rows left this machine.
    pub sent_own_rows: bool,
    /// What a test of membership could tell from the questions of probing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disclosure: Option<Membership>,
    /// The most rows that any member was asked about.
    pub queries: usize,
    /// Whether the members were asked about every row that the columns allow. No row is then
    /// unseen: the figures say how well the model does on rows whose true class it was not given.
    pub asked_in_full: bool,
    /// `tree`, `scorecard`, `boosted` or `theories`.
    pub model: &'static str,
    /// The leaves, lines or rules of a readable model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<usize>,
    /// Whether the model rests on any member's answers.
    pub used_committee: bool,
    /// The accuracy in `asking`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimated_accuracy: Option<f64>,
    /// The 95% interval of that, or of `agreement`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<(f64, f64)>,
    /// The scores of this way of learning on held-out own cases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asking: Option<Estimate>,
    /// The same for a regression and a forest fitted to the own cases alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alone: Option<Estimate>,
    /// The same for always giving the commonest class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commonest: Option<Estimate>,
    /// Whether asking beat learning alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// The held-out answers behind `asking`.
    #[serde(skip)]
    pub held_out: Option<Predictions>,
    /// For rows without classes: how often the model gives the members' answer, on held-out probes
    /// or, if `asked_in_full`, on every possible row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agreement: Option<f64>,
    /// Columns that only repeat the members' answers, and which the copy therefore leaves out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub class_columns: Vec<String>,
    /// The rows without a class that are most worth labelling, best first, counted from 1.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub label_next: Vec<usize>,
    /// The members, in the order given.
    pub members: Vec<MemberSummary>,
    /// The score against the queries, if the settings ask for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub curve: Vec<CurvePoint>,
}

/// One member's part in a run.
#[derive(Debug, Clone, Default, Serialize)]
pub struct MemberSummary {
    /// Its address, unless the user named it.
    pub name: String,
    /// The fingerprint of its model.
    pub fingerprint: String,
    /// The rows that it was sent.
    pub queries: usize,
    /// Why its answers were left out.
    pub fault: Option<String>,
    /// Its share of the members' vote in probing, from 0 to 1.
    pub weight: Option<f64>,
    /// Whether its answers fit the own cases no better than chance.
    pub no_better_than_chance: bool,
    /// How it fares on the own cases. Probing takes this from a tree fitted to its answers.
    pub behaviour: Option<Behaviour>,
    /// How its columns and classes meet the own ones.
    #[serde(rename = "line_up")]
    pub comparison: Comparison,
}

/// The estimated accuracy, or agreement, had the run stopped after this many queries.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct CurvePoint {
    /// The rows that each member had been asked about.
    pub queries: usize,
    /// From 0 to 1.
    pub score: f64,
}

impl Summary {
    /// The facts that every method shares, without any estimate yet.
    pub(crate) fn new(committee: Committee, model: &Model) -> Self {
        let paper = matches!(committee.settings.method, Method::Paper(_));
        let members = committee.members.into_iter();
        let members: Vec<MemberSummary> = members.map(|member| member.summary).collect();
        let queries = members.iter().map(|member| member.queries).max();
        let labelled = committee.labels.map(|labels| labels.counts().iter().sum());
        Self {
            method: if paper { "paper" } else { "probe" },
            target: committee.target,
            own_rows: labelled.unwrap_or(committee.table.rows()),
            sent_own_rows: paper || committee.settings.real_rows,
            queries: queries.unwrap_or(0),
            disclosure: None,
            asked_in_full: false,
            model: match model.body() {
                Body::Scorecard(_) | Body::Points(_) => "scorecard",
                Body::Committee(_) => "theories",
                other => other.kind(),
            },
            rules: model.rules(),
            used_committee: true,
            estimated_accuracy: None,
            interval: None,
            asking: None,
            alone: None,
            commonest: None,
            verdict: None,
            held_out: None,
            agreement: None,
            class_columns: Vec::new(),
            label_next: Vec::new(),
            members,
            curve: Vec::new(),
        }
    }

    /// Records the estimates, and the verdict by each case's `loss` and the `trust` in the members.
    pub(crate) fn judge(
        &mut self,
        asking: Predictions,
        alone: &Predictions,
        loss: fn(&Predictions) -> Vec<f64>,
        trust: f64,
    ) {
        let (with, without) = (loss(&asking), loss(alone));
        let estimate = asking.estimate();
        self.verdict = Some(Verdict::new(&with, &without, &asking.truth, trust));
        self.estimated_accuracy = Some(estimate.accuracy);
        self.interval = Some(estimate.interval);
        self.asking = Some(estimate);
        self.alone = Some(alone.estimate());
        self.commonest = Some(asking.commonest());
        self.held_out = Some(asking);
    }

    /// The answer in plain words: whether it helped, by how much, and how sure that is.
    pub fn conclusion(&self) -> String {
        let percent = |share: f64| format!("{:.0}%", 100.0 * share);
        let (low, high) = self.interval.unwrap_or_default();
        let range = format!("95% interval {} to {}", percent(low), percent(high));
        let (Some(verdict), Some(asking), Some(alone), Some(commonest)) =
            (self.verdict, self.asking, self.alone, self.commonest)
        else {
            let Some(agreement) = self.agreement.map(percent) else {
                return "There is no estimate, since no row could be held out. Measure the model on other rows.".to_owned();
            };
            let rows = match self.asked_in_full {
                true => "all the rows that your columns allow, each of which was asked".to_owned(),
                false => format!("held-out probes ({range})"),
            };
            return format!(
                "The model agrees with the members on {agreement} of {rows}. That is agreement, not accuracy: your rows have no class."
            );
        };
        let opening = match verdict {
            Verdict::Helped => "The committee helped.",
            Verdict::MayHaveHelped => {
                "The committee may have helped, but your cases are too few to tell."
            }
            Verdict::TooFewCases => "Your cases are too few to tell whether the committee helped.",
            Verdict::DidNotHelp => "The committee did not help.",
        };
        let basis = match self.used_committee {
            true => "",
            false => {
                " No member was shown to beat chance, so the model is learned from your cases alone."
            }
        };
        let ranking = (asking.auc.zip(alone.auc)).map(|(ours, alone)| {
            format!(" Estimated AUC is {ours:.2}, against {alone:.2} for learning alone.")
        });
        format!(
            "{opening}{basis}{} Estimated accuracy is {} ({range}), against {} for learning alone and {} for always giving the commonest class.",
            ranking.unwrap_or_default(),
            percent(asking.accuracy),
            percent(alone.accuracy),
            percent(commonest.accuracy),
        )
    }
}
