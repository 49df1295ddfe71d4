//! Why a model gives each row its answer, in one line.

use std::cmp::Reverse;

use table::{Cell, Table};

use crate::Model;
use crate::outline::frequencies;
use crate::wording;
use learners::Body;
use learners::chunks::in_chunks;
use learners::forest::Forest;
use learners::ib2::Ib2;
use learners::lid::Lid;
use learners::points::PointScore;
use learners::rules::{CHUNK_ROWS, Coverage, Rule, Theory};
use learners::scorecard::Scorecard;
use learners::tree::Tree;
use learners::voting::{Committee, Votes};

/// How many of a scorecard's columns, or of a forest's classes, are named.
const MOST_NAMED: usize = 3;

impl Model {
    /// For each row, why the model gives its answer under the stored rule.
    pub fn explain(&self, table: &Table) -> Vec<String> {
        let table = &table.align(&self.schema);
        let each_row = |explain: &(dyn Fn(usize) -> String + Sync)| {
            in_chunks(table.rows(), 1024, |rows| rows.map(explain).collect())
        };
        match &self.body {
            Body::Lid(lid) => each_row(&|row| self.by_similitude(lid, table, row)),
            Body::Tree(tree) => {
                let shares = frequencies(tree);
                each_row(&|row| self.by_path(tree, &shares, table, row))
            }
            Body::Scorecard(scorecard) => {
                self.by_scores(table, |row| self.term_contributions(scorecard, table, row))
            }
            Body::Boosted(boosted) => {
                self.by_scores(table, |row| boosted.contributions(table, row))
            }
            Body::Points(score) => each_row(&|row| self.by_lines(score, table, row)),
            Body::Theory(theory) => self.by_rules(theory, table),
            Body::Committee(committee) => self.by_committee(committee, table),
            Body::Forest(forest) => self.by_votes(forest, table),
            Body::Ib2(ib2) => self.by_neighbour(ib2, table),
            Body::Svm(svm) => {
                let text = |(class, wins)| {
                    let contests = wording::count(wins, "other class", "other classes");
                    format!("{} beats {contests}", self.class_name(class))
                };
                svm.winners(table).into_iter().map(text).collect()
            }
        }
    }

    fn by_similitude(&self, lid: &Lid, table: &Table, row: usize) -> String {
        let mut term = lid.similitude(table, row);
        term.classes
            .sort_by_key(|&(class, count)| (class != term.answer, Reverse(count)));
        let counts = term.classes.iter().map(|&(class, count)| {
            format!(
                "{} of {}",
                wording::cases(count as f64),
                self.class_name(class)
            )
        });
        let shared = match &term.conditions[..] {
            [] => "nothing in common with any case".to_owned(),
            conditions => wording::conjunction(conditions, &self.schema),
        };
        format!("{shared} ({})", counts.collect::<Vec<_>>().join(", "))
    }

    fn by_path(&self, tree: &Tree, shares: &[Vec<f64>], table: &Table, row: usize) -> String {
        let end = tree.trace(table, row);
        let path = wording::conjunction(&end.conditions, &self.schema);
        let Some(split) = &tree.nodes()[end.node].split else {
            let (weights, shares) = (&tree.nodes()[end.node].weights, &shares[end.node]);
            let support = self.support(weights, shares, self.decision.label(shares));
            return format!("{path} ({support})");
        };
        let column = &self.schema.names()[split.column];
        let mut blended = format!("{column} is unknown, so its branches vote");
        if self.counts_cases {
            blended += &format!(" ({})", wording::cases(end.cases));
        }
        if end.conditions.is_empty() {
            blended
        } else {
            format!("{path}; {blended}")
        }
    }

    /// The best supported rule of each class that covers the row.
    fn by_rules(&self, theory: &Theory, table: &Table) -> Vec<String> {
        in_chunks(table.rows(), CHUNK_ROWS, |rows| {
            let mut covering: Vec<Vec<&Rule>> = vec![Vec::new(); rows.len()];
            Coverage::new(table, rows, theory.rules.len()).for_each(theory, |row, rule| {
                match covering[row]
                    .iter_mut()
                    .find(|best| best.class == rule.class)
                {
                    Some(best) if best.support < rule.support => *best = rule,
                    Some(_) => {}
                    None => covering[row].push(rule),
                }
            });
            let text = |rule: &Rule| {
                let conditions = wording::conjunction(&rule.conditions, &self.schema);
                format!("{conditions} ({})", wording::cases(rule.support as f64))
            };
            let explain = |rules: &Vec<&Rule>| match rules[..] {
                [] => "no rule covers it".to_owned(),
                [rule] => text(rule),
                _ => {
                    let each = rules
                        .iter()
                        .map(|r| format!("{} if {}", self.class_name(r.class), text(r)));
                    format!(
                        "several classes cover it: {}",
                        each.collect::<Vec<_>>().join("; ")
                    )
                }
            };
            covering.iter().map(explain).collect()
        })
    }

    fn by_committee(&self, committee: &Committee, table: &Table) -> Vec<String> {
        committee.decide(table, |votes, candidates| {
            let mut votes = votes.to_vec();
            votes.sort_by_key(|votes| (!candidates.contains(&votes.class), Reverse(votes.voters)));
            let text = |Votes {
                            class,
                            voters,
                            confidence,
                        }: &Votes| {
                let (class, all) = (self.class_name(*class), committee.voters.len());
                format!("{class} from {voters} of {all} theories (confidence {confidence:.2})")
            };
            let proposals = match &votes[..] {
                [] => "no theory covers it".to_owned(),
                votes => votes.iter().map(text).collect::<Vec<_>>().join("; "),
            };
            match candidates[..] {
                [_, _, ..] => format!("a tie: {proposals}"),
                [class] if votes.first().is_none_or(|first| first.class != class) => {
                    format!("{proposals}; overruled by the learned aggregation")
                }
                _ => proposals,
            }
        })
    }

    fn by_votes(&self, forest: &Forest, table: &Table) -> Vec<String> {
        let explain = |votes: &[u32]| {
            let mut classes: Vec<usize> =
                (0..votes.len()).filter(|&class| votes[class] > 0).collect();
            classes.sort_by_key(|&class| Reverse(votes[class]));
            let text = |&class: &usize| format!("{} for {}", votes[class], self.classes[class]);
            let leading: Vec<String> = classes.iter().take(MOST_NAMED).map(text).collect();
            format!(
                "votes of {} trees: {}",
                forest.trees().len(),
                leading.join(", ")
            )
        };
        in_chunks(table.rows(), 1024, |rows| {
            forest
                .votes(&table.slice(rows))
                .chunks(self.classes.len())
                .map(explain)
                .collect()
        })
    }

    fn by_neighbour(&self, ib2: &Ib2, table: &Table) -> Vec<String> {
        let stored = ib2.neighbours();
        let explain = |(row, case): (usize, usize)| {
            let distance = stored.metric().distance(table, row, stored.table(), case);
            format!(
                "nearest to stored case {}, at distance {distance:.3}",
                case + 1
            )
        };
        stored
            .nearest(table)
            .into_iter()
            .enumerate()
            .map(explain)
            .collect()
    }

    /// The lines that apply, their total and its risk.
    fn by_lines(&self, score: &PointScore, table: &Table, row: usize) -> String {
        let (mut total, mut reasons) = (0_i32, String::new());
        for line in score
            .lines
            .iter()
            .filter(|line| line.condition.holds(table, row))
        {
            let phrase = wording::phrase(&line.condition, &self.schema);
            reasons += &format!("; {phrase} ({:+})", line.points);
            total = total.saturating_add(line.points);
        }
        let (class, risk) = (
            self.class_name(score.class),
            wording::risk(score.risk(total)),
        );
        format!("total {total}, risk of {class} {risk}{reasons}")
    }

    /// By column, what a row's value adds to each class's points.
    fn term_contributions(
        &self,
        scorecard: &Scorecard,
        table: &Table,
        row: usize,
    ) -> Vec<Vec<f64>> {
        let mut added = vec![vec![0.0; self.classes.len()]; self.schema.len()];
        for term in &scorecard.terms {
            let value = term.feature.value(table.column(term.column), row);
            for (sum, points) in added[term.column].iter_mut().zip(&term.points) {
                *sum += value * points;
            }
        }
        added
    }

    /// The probability, and the columns that add most to the answer's log odds against its nearest
    /// rival. `contributions` gives what each column of a row adds to each class's score.
    fn by_scores(
        &self,
        table: &Table,
        contributions: impl Fn(usize) -> Vec<Vec<f64>> + Sync,
    ) -> Vec<String> {
        let probabilities = self.probabilities(table);
        let explain = |row: usize| {
            let shares = probabilities.row(row);
            let answer = self.decision.label(shares) as usize;
            let unless_answer = |(class, &share)| if class == answer { -1.0 } else { share };
            let rival = table::argmax(shares.iter().enumerate().map(unless_answer)) as usize;
            let lead = |added: &Vec<f64>| added[answer] - added[rival];
            let mut leads: Vec<_> = contributions(row).iter().map(lead).enumerate().collect();
            leads.retain(|(_, lead)| *lead >= 0.005);
            leads.sort_by(|a, b| b.1.total_cmp(&a.1));
            let reason = |&(column, lead): &(usize, f64)| match table.cell(row, column) {
                Cell::Unknown => {
                    format!("; {} is unknown ({lead:+.2})", self.schema.names()[column])
                }
                cell => format!("; {} = {cell} ({lead:+.2})", self.schema.names()[column]),
            };
            let reasons: String = leads.iter().take(MOST_NAMED).map(reason).collect();
            self.chance(shares, answer as u32) + &reasons
        };
        in_chunks(table.rows(), 1024, |rows| rows.map(explain).collect())
    }
}
