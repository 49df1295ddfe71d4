//! Each kind of body as an outline.

use std::cmp::Reverse;

use learners::Body;
use learners::points::PointScore;
use learners::rules::{Rule, Theory};
use learners::scorecard::{Feature, Scorecard, Term};
use learners::tree::Tree;
use learners::voting::{Aggregation, Committee};

use super::{Branch, Entry, Node, Outline, Part, RuleGroup, Sheet};
use crate::wording::{self, count};
use crate::{Decision, Model};

impl Model {
    /// What there is to read in the model. Text, reports and drawings are all made from this.
    pub fn outline(&self) -> Outline {
        let (mut opening, parts) = match &self.body {
            Body::Tree(tree) => self.tree(tree),
            Body::Theory(theory) => self.theory(theory),
            Body::Committee(committee) => self.committee(committee),
            Body::Scorecard(scorecard) => self.scorecard(scorecard),
            Body::Points(score) => self.point_score(score),
            Body::Forest(forest) => {
                let splits = forest.splits_by_column().to_vec();
                self.ensemble("A random forest", forest.trees().len(), splits)
            }
            Body::Boosted(boosted) => {
                let mut splits = vec![0; self.schema.len()];
                let nodes = boosted.trees().iter().flat_map(|tree| &tree.nodes);
                for fork in nodes.filter_map(|node| node.fork.as_ref()) {
                    splits[fork.split.column] += 1;
                }
                self.ensemble("A boosted model", boosted.trees().len(), splits)
            }
            Body::Lid(lid) => self.cases("A LID case base", lid.cases().1),
            Body::Ib2(ib2) => self.cases("An IB2 nearest-neighbour model", ib2.cases().1),
            Body::Svm(svm) => self.cases("A support vector machine", svm.cases().1),
        };
        opening.extend(self.rule_in_words());
        Outline([Part::Text(opening)].into_iter().chain(parts).collect())
    }

    /// A sentence on how the stored rule chooses, unless it takes the most probable class.
    pub fn rule_in_words(&self) -> Option<String> {
        let from = |class: usize, threshold: f64| {
            let (class, risk) = (&self.classes[class], wording::risk(threshold));
            format!("The answer is {class} from a risk of {risk}")
        };
        Some(match (&self.decision, self.positive_class()) {
            (Decision::MostProbable, _) => return None,
            (Decision::Weighted(weights), Some(class)) if !weights.contains(&0.0) => format!(
                "{}, which treats the classes as equally common.",
                from(class, weights[1 - class] / (weights[0] + weights[1]))
            ),
            (Decision::Weighted(_), _) => {
                "The answer is the class that would be most probable if all were equally common."
                    .into()
            }
            (
                &Decision::Threshold {
                    class,
                    threshold,
                    recall,
                },
                _,
            ) => format!(
                "{}, which should find about {} of such cases.",
                from(class as usize, threshold),
                wording::risk(recall)
            ),
        })
    }

    /// Such as `A scorecard for loan, with 3 terms.`
    fn headline(&self, kind: &str, one: &str, several: &str) -> String {
        let size = count(self.rules().unwrap_or(0), one, several);
        format!("{kind} {}, with {size}.", self.target)
    }

    fn tree(&self, tree: &Tree) -> (Vec<String>, Vec<Part>) {
        let word = |test: Option<_>| test.map(|test| wording::condition(&test, &self.schema));
        let tests: Vec<_> = tree.entrances().into_iter().map(word).collect();
        let root = self.branch(tree, &tests, &frequencies(tree), 0);
        let headline = self.headline("A decision tree for", "leaf", "leaves");
        (vec![headline], vec![Part::Tree(root)])
    }

    fn branch(
        &self,
        tree: &Tree,
        tests: &[Option<String>],
        shares: &[Vec<f64>],
        at: usize,
    ) -> Branch {
        let child = |&child: &usize| self.branch(tree, tests, shares, child);
        let node = match &tree.nodes()[at].split {
            Some(split) => Node::Fork {
                column: self.schema.names()[split.column].clone(),
                branches: tree.nodes()[at].children.iter().map(child).collect(),
            },
            None => {
                let class = self.decision.label(&shares[at]);
                Node::Leaf {
                    class: class as usize,
                    name: self.class_name(class).to_owned(),
                    support: self.support(&tree.nodes()[at].weights, &shares[at], class),
                }
            }
        };
        let test = tests[at].clone().unwrap_or_default();
        Branch { test, node }
    }

    /// What stands behind a leaf's answer: its real cases if it has any, or else a probability.
    pub(crate) fn support(&self, weights: &[f64], probabilities: &[f64], answer: u32) -> String {
        if self.counts_cases {
            let cases: f64 = weights.iter().sum();
            return wording::support(cases, cases - weights[answer as usize]);
        }
        self.chance(probabilities, answer)
    }

    /// Such as `risk of yes 12%` or, among many classes, the answer's `probability 80%`.
    pub(crate) fn chance(&self, probabilities: &[f64], answer: u32) -> String {
        match self.positive_class() {
            Some(class) => format!(
                "risk of {} {}",
                self.classes[class],
                wording::risk(probabilities[class])
            ),
            None => format!(
                "probability {}",
                wording::risk(probabilities[answer as usize])
            ),
        }
    }

    fn theory(&self, theory: &Theory) -> (Vec<String>, Vec<Part>) {
        let opening = vec![
            self.headline("A theory of", "rule", "rules"),
            "A row that the rules of no class or of several cover gets no answer.".into(),
        ];
        (opening, vec![self.rule_groups(theory, None)])
    }

    fn rule_groups(&self, theory: &Theory, confidence: Option<&[f64]>) -> Part {
        let rule = |rule: &Rule| {
            let conditions = wording::conjuncts(&rule.conditions, &self.schema);
            (conditions, wording::cases(rule.support as f64))
        };
        let group = |rules: &[Rule]| {
            let class = rules[0].class;
            let mut answer = format!("{} = {}", self.target, self.class_name(class));
            if let Some(confidence) = confidence {
                answer += &format!(" (confidence {:.2})", confidence[class as usize]);
            }
            let rules = rules.iter().map(rule).collect();
            RuleGroup { answer, rules }
        };
        let by_class = theory.rules.chunk_by(|a, b| a.class == b.class);
        Part::Rules(by_class.map(group).collect())
    }

    fn committee(&self, committee: &Committee) -> (Vec<String>, Vec<Part>) {
        let theories = count(committee.voters.len(), "theory", "theories");
        let rules = count(self.rules().unwrap_or(0), "rule", "rules");
        let headline = format!(
            "A vote on {} among {theories}, with {rules} in all.",
            self.target
        );
        let method = match committee.aggregation {
            Aggregation::Majority => {
                "The class that most theories propose wins; confidence breaks a tie."
            }
            Aggregation::Confidence => {
                "The class proposed with the highest summed confidence wins."
            }
            Aggregation::Combiner { .. } => {
                "Learned weights turn the theories' proposals into one class."
            }
            Aggregation::Arbiter(_) => {
                "A class that over half of the theories propose wins; otherwise the arbiter rules."
            }
        };
        let mut parts = Vec::new();
        for voter in &committee.voters {
            parts.push(Part::Heading(format!("Theory of {}", voter.name)));
            parts.push(self.rule_groups(&voter.theory, Some(&voter.confidence)));
        }
        if let Aggregation::Arbiter(theory) = &committee.aggregation {
            parts.push(Part::Heading("Theory of the arbiter".into()));
            parts.push(self.rule_groups(theory, None));
        }
        (vec![headline, method.into()], parts)
    }

    fn scorecard(&self, scorecard: &Scorecard) -> (Vec<String>, Vec<Part>) {
        // A number's points apply over its whole stretch.
        let reach = |term: &Term| match term.feature {
            Feature::Amount { low, high, .. } => high - low,
            Feature::Is(_) | Feature::Unknown => 1.0,
        };
        let strength =
            |term: &Term| term.points.iter().fold(0.0, |most, by| by.abs().max(most)) * reach(term);
        let strongest = scorecard.terms.iter().map(strength).fold(1e-9, f64::max);
        let line = |term: &Term| {
            let entry = |&points: &f64| Entry {
                text: wording::points(points, Some(&term.feature)),
                strength: points * reach(term) / strongest,
            };
            (
                wording::term(term, &self.schema),
                term.points.iter().map(entry).collect(),
            )
        };
        let base = scorecard
            .base
            .iter()
            .map(|&points| Entry::plain(wording::points(points, None)));
        let start = ("to start".to_owned(), base.collect());
        let sheet = Sheet {
            header: [String::new()]
                .into_iter()
                .chain(self.classes.to_vec())
                .collect(),
            rows: [start]
                .into_iter()
                .chain(scorecard.terms.iter().map(line))
                .collect(),
        };
        let opening = vec![
            self.headline("A scorecard for", "term", "terms"),
            "Add up the points of the lines that apply; the class with the most is the most probable.".into(),
        ];
        (opening, vec![Part::Sheet(sheet)])
    }

    fn point_score(&self, score: &PointScore) -> (Vec<String>, Vec<Part>) {
        let lines = score.lines.iter();
        let lines = lines.map(|line| (wording::phrase(&line.condition, &self.schema), line.points));
        let outcome = |total: i32| {
            let risk = score.risk(total);
            let both = if score.class == 0 {
                [risk, 1.0 - risk]
            } else {
                [1.0 - risk, risk]
            };
            (total, wording::risk(risk), self.decision.label(&both))
        };
        let outcomes: Vec<_> = score.possible_totals().into_iter().map(outcome).collect();
        let row = |alike: &[(i32, String, u32)]| {
            let ((low, risk, answer), high) = (&alike[0], alike[alike.len() - 1].0);
            let totals = match alike.len() {
                1 => low.to_string(),
                _ => format!("{low} to {high}"),
            };
            (
                totals,
                vec![Entry::plain(risk), Entry::plain(self.class_name(*answer))],
            )
        };
        let risk = format!("Risk of {}", self.class_name(score.class));
        let risks = Sheet {
            header: vec!["Total".into(), risk, "Answer".into()],
            rows: outcomes
                .chunk_by(|a, b| (&a.1, a.2) == (&b.1, b.2))
                .map(row)
                .collect(),
        };
        let opening = vec![
            self.headline("A scorecard for", "line", "lines"),
            "Add up the points of the lines that apply, and look up the total.".into(),
            "A line applies to an unknown value only if it says so.".into(),
        ];
        (
            opening,
            vec![Part::Points(lines.collect()), Part::Sheet(risks)],
        )
    }

    fn ensemble(&self, kind: &str, trees: usize, splits: Vec<usize>) -> (Vec<String>, Vec<Part>) {
        let trees = count(trees, "tree", "trees");
        let all = count(splits.iter().sum(), "split", "splits");
        let opening = vec![
            format!("{kind} for {}, with {trees} and {all}.", self.target),
            format!("Classes: {}", self.classes.join(", ")),
            "It is too large to read; the c45 and scorecard learners make models that are not."
                .into(),
        ];
        let mut columns = self.used_columns();
        columns.sort_by_key(|&column| Reverse(splits[column]));
        let rows = columns
            .into_iter()
            .map(|column| (&self.schema.names()[column], splits[column]));
        (opening, vec![counts(["column", "splits"], rows)])
    }

    fn cases(&self, kind: &str, labels: &[u32]) -> (Vec<String>, Vec<Part>) {
        let stored = wording::cases(labels.len() as f64);
        let opening = vec![
            format!(
                "{kind} for {}. It contains {stored} of its training data.",
                self.target
            ),
            format!("Columns: {}", self.schema.names().join(", ")),
        ];
        let mut by_class = vec![0; self.classes.len()];
        labels
            .iter()
            .for_each(|&class| by_class[class as usize] += 1);
        (
            opening,
            vec![counts(
                ["class", "cases"],
                self.classes.iter().zip(by_class),
            )],
        )
    }
}

fn counts<'a>(header: [&str; 2], rows: impl Iterator<Item = (&'a String, usize)>) -> Part {
    let row = |(name, count): (&String, usize)| (name.clone(), vec![Entry::plain(count)]);
    Part::Sheet(Sheet {
        header: header.map(String::from).into(),
        rows: rows.map(row).collect(),
    })
}

/// Each class's share of each node's weight. A node without cases has its parent's.
pub(crate) fn frequencies(tree: &Tree) -> Vec<Vec<f64>> {
    let classes = tree.nodes()[0].weights.len();
    let mut shares = vec![vec![1.0 / classes as f64; classes]; tree.nodes().len()];
    for (at, node) in tree.nodes().iter().enumerate() {
        let total = node.weight();
        if total >= learners::tree::EPSILON {
            shares[at] = node.weights.iter().map(|weight| weight / total).collect();
        }
        for &child in &node.children {
            shares[child] = shares[at].clone();
        }
    }
    shares
}
