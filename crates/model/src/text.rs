//! A model as people read it.

use std::cmp::Reverse;
use std::fmt::{self, Formatter};

use crate::Model;
use crate::wording::{self, count};
use learners::Body;
use learners::forest::Forest;
use learners::rules::Theory;
use learners::scorecard::{Feature, Scorecard};
use learners::tree::Tree;
use learners::voting::{Aggregation, Committee};

impl fmt::Display for Model {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (target, rules) = (&self.target, self.rules().unwrap_or(0));
        match &self.body {
            Body::Tree(tree) => {
                writeln!(
                    f,
                    "A decision tree for {target}, with {}.\n",
                    count(rules, "leaf", "leaves")
                )?;
                match tree.nodes()[0].split {
                    Some(_) => {
                        self.write_branches(f, tree, &wording::entrances(tree, &self.schema), 0, 0)
                    }
                    None => writeln!(f, "always: {}", self.leaf_text(tree, 0)),
                }
            }
            Body::Theory(theory) => {
                writeln!(
                    f,
                    "A theory of {target}, with {}.",
                    count(rules, "rule", "rules")
                )?;
                writeln!(
                    f,
                    "A row that the rules of no class or of several cover gets no answer.\n"
                )?;
                self.write_theory(f, theory, None)
            }
            Body::Committee(committee) => self.write_committee(f, committee),
            Body::Forest(forest) => self.write_forest(f, forest),
            Body::Scorecard(scorecard) => self.write_scorecard(f, scorecard),
            Body::Lid(lid) => self.write_cases(f, "A LID case base", lid.cases().1),
            Body::Ib2(ib2) => self.write_cases(f, "An IB2 nearest-neighbour model", ib2.cases().1),
            Body::Svm(svm) => self.write_cases(f, "A support vector machine", svm.cases().1),
        }
    }
}

impl Model {
    fn write_branches(
        &self,
        f: &mut Formatter,
        tree: &Tree,
        tests: &[String],
        at: usize,
        depth: usize,
    ) -> fmt::Result {
        for &child in &tree.nodes()[at].children {
            write!(f, "{}{}", "|   ".repeat(depth), tests[child])?;
            match tree.nodes()[child].split {
                Some(_) => writeln!(f)?,
                None => writeln!(f, ": {}", self.leaf_text(tree, child))?,
            }
            self.write_branches(f, tree, tests, child, depth + 1)?;
        }
        Ok(())
    }

    fn leaf_text(&self, tree: &Tree, node: usize) -> String {
        let leaf = tree.leaf(node, Vec::new());
        format!(
            "{} ({})",
            self.class_name(leaf.class),
            wording::support(leaf.cases, leaf.errors)
        )
    }

    fn write_theory(
        &self,
        f: &mut Formatter,
        theory: &Theory,
        confidence: Option<&[f64]>,
    ) -> fmt::Result {
        if theory.rules.is_empty() {
            return writeln!(f, "no rules");
        }
        for rules in theory.rules.chunk_by(|a, b| a.class == b.class) {
            let class = rules[0].class;
            write!(f, "{} = {}", self.target, self.class_name(class))?;
            if let Some(confidence) = confidence {
                write!(f, " (confidence {:.2})", confidence[class as usize])?;
            }
            writeln!(f)?;
            for rule in rules {
                let lead = if rule.conditions.is_empty() {
                    ""
                } else {
                    "if "
                };
                let conditions = wording::conjunction(&rule.conditions, &self.schema);
                writeln!(
                    f,
                    "    {lead}{conditions} ({})",
                    wording::cases(rule.support as f64)
                )?;
            }
        }
        Ok(())
    }

    fn write_committee(&self, f: &mut Formatter, committee: &Committee) -> fmt::Result {
        let theories = count(committee.voters.len(), "theory", "theories");
        let rules = count(self.rules().unwrap_or(0), "rule", "rules");
        writeln!(
            f,
            "A vote on {} among {theories}, with {rules} in all.",
            self.target
        )?;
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
        writeln!(f, "{method}")?;
        for voter in &committee.voters {
            writeln!(f, "\n== {} ==", voter.name)?;
            self.write_theory(f, &voter.theory, Some(&voter.confidence))?;
        }
        if let Aggregation::Arbiter(theory) = &committee.aggregation {
            writeln!(f, "\n== arbiter ==")?;
            self.write_theory(f, theory, None)?;
        }
        Ok(())
    }

    fn write_forest(&self, f: &mut Formatter, forest: &Forest) -> fmt::Result {
        let splits = forest.splits_by_column();
        let trees = count(forest.trees().len(), "tree", "trees");
        let all = count(splits.iter().sum(), "split", "splits");
        writeln!(
            f,
            "A random forest for {}, with {trees} and {all}.",
            self.target
        )?;
        writeln!(f, "Classes: {}", self.classes.join(", "))?;
        writeln!(
            f,
            "It is too large to read; the c45 and scorecard learners make models that are not.\n"
        )?;
        let mut columns = self.used_columns();
        columns.sort_by_key(|&column| Reverse(splits[column]));
        let row = |column: usize| {
            vec![
                self.schema.names()[column].clone(),
                splits[column].to_string(),
            ]
        };
        write_table(f, ["column", "splits"], columns.into_iter().map(row))
    }

    fn write_cases(&self, f: &mut Formatter, kind: &str, labels: &[u32]) -> fmt::Result {
        let stored = wording::cases(labels.len() as f64);
        writeln!(
            f,
            "{kind} for {}. It contains {stored} of its training data.",
            self.target
        )?;
        writeln!(f, "Columns: {}\n", self.schema.names().join(", "))?;
        let mut counts = vec![0_usize; self.classes.len()];
        labels.iter().for_each(|&class| counts[class as usize] += 1);
        let row = |(class, count): (&String, usize)| vec![class.clone(), count.to_string()];
        write_table(
            f,
            ["class", "cases"],
            self.classes.iter().zip(counts).map(row),
        )
    }

    fn write_scorecard(&self, f: &mut Formatter, scorecard: &Scorecard) -> fmt::Result {
        let terms = count(scorecard.terms.len(), "term", "terms");
        writeln!(f, "A scorecard for {}, with {terms}.", self.target)?;
        writeln!(
            f,
            "Add up the points of the lines that apply; the class with the most wins.\n"
        )?;
        let row = |label: String, points: &[f64], feature: Option<&Feature>| {
            let text = |&points: &f64| wording::points(points, feature);
            std::iter::once(label)
                .chain(points.iter().map(text))
                .collect()
        };
        let terms = scorecard.terms.iter().map(|term| {
            row(
                wording::term(term, &self.schema),
                &term.points,
                Some(&term.feature),
            )
        });
        let header = std::iter::once("").chain(self.classes.iter().map(String::as_str));
        let start = row("to start".to_owned(), &scorecard.base, None);
        write_table(f, header, std::iter::once(start).chain(terms))
    }
}

/// The first column is flush left and the others flush right.
fn write_table<'a>(
    f: &mut Formatter,
    header: impl IntoIterator<Item = &'a str>,
    rows: impl Iterator<Item = Vec<String>>,
) -> fmt::Result {
    let header: Vec<String> = header.into_iter().map(str::to_owned).collect();
    let mut widths = vec![0; header.len()];
    let rows: Vec<Vec<String>> = std::iter::once(header).chain(rows).collect();
    for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        // Formatting panics on a width beyond 16 bits.
        widths[column] = widths[column].max(cell.chars().count().min(200));
    }
    for row in &rows {
        for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
            match column {
                0 => write!(f, "{cell:<width$}")?,
                _ => write!(f, "  {cell:>width$}")?,
            }
        }
        writeln!(f)?;
    }
    Ok(())
}
