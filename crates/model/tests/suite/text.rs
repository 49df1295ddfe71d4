//! What people read: models and explanations in their own names.

use learners::tree::{Node, Split, Test, Tree, Unknowns};
use learners::{Body, Learner};
use tutelage_model::{Model, wording};

use crate::parsed;

const LOANS: &str = "income,home,loan
10.5,rents,no
12.5,rents,no
11.5,rents,no
40.5,rents,yes
42.5,rents,yes
10.5,owns,yes
12.5,owns,yes
11.5,owns,yes
41.5,owns,yes
";

fn fitted(learner: Learner) -> Model {
    Model::fit(learner, &parsed(LOANS), 0).unwrap()
}

fn explained(learner: Learner) -> Vec<String> {
    let queries = parsed("income,home,loan\n11.1,rents,no\n,rents,no\n50.1,owns,yes\n");
    fitted(learner).explain(queries.table())
}

#[test]
fn a_tree_shows_its_tests_and_their_support() {
    let expected = "A decision tree for loan, with 3 leaves.

home = owns: yes (4 cases)
home = rents
|   income <= 12.5: no (3 cases)
|   income > 12.5: yes (2 cases)
";
    assert_eq!(fitted(Learner::C45).to_string(), expected);
    assert_eq!(
        explained(Learner::C45),
        [
            "home = rents and income <= 12.5 (3 cases)",
            "home = rents; income is unknown, so its branches vote (5 cases)",
            "home = owns (4 cases)",
        ]
    );
}

#[test]
fn a_theory_shows_its_rules_and_their_support() {
    let rules = "loan = no
    if income <= 26.5 and home = rents (3 cases)
loan = yes
    if home = owns (4 cases)
    if income > 26.5 (3 cases)
";
    let text = fitted(Learner::Indie).to_string();
    assert!(text.ends_with(rules), "{text}");
    assert_eq!(
        explained(Learner::Indie)[1..],
        ["no rule covers it", "home = owns (4 cases)"]
    );
}

#[test]
fn lid_explains_with_its_similitude_term() {
    assert_eq!(
        explained(Learner::Lid)[..2],
        [
            "home = rents and income <= 26.5 (3 cases of no)",
            "home = rents (3 cases of no, 2 cases of yes)",
        ]
    );
}

#[test]
fn a_branch_does_not_repeat_what_the_tests_above_ruled_out() {
    let data = parsed("size,fit\nS,no\nM,yes\nL,yes\nXL,no\n");
    let fork = |set: Vec<u32>, children: [usize; 2]| Node {
        weights: vec![1.0, 1.0],
        split: Some(Split {
            column: 0,
            test: Test::OneOf(set),
            unknowns: Unknowns::Branch(1),
        }),
        children: children.into(),
    };
    let leaf = || Node::leaf(vec![1.0, 0.0]);
    let nodes = vec![
        fork(vec![0, 1], [1, 2]),
        fork(vec![1], [3, 4]),
        leaf(),
        leaf(),
        leaf(),
    ];
    let model = Model::new(
        Body::Tree(Tree::new(nodes, data.table().schema(), 2).unwrap()),
        &data,
    );
    let expected = "size in {L, M}
|   size = M: no (risk of yes under 0.1%)
|   size = L: no (risk of yes under 0.1%)
size in {S, XL} or unknown: no (risk of yes under 0.1%)
";
    assert!(model.to_string().ends_with(expected), "{model}");
    assert_eq!(
        model.explain(data.table())[2],
        "size = L (risk of yes under 0.1%)"
    );
}

#[test]
fn points_that_round_to_nothing_have_no_sign() {
    assert_eq!(wording::points(-0.001, None), "0.00");
}

#[test]
fn a_point_score_is_one_column_of_points_and_a_table_of_risks() {
    let expected = "A scorecard for relapse, with 2 lines.
Add up the points of the lines that apply, and look up the total.
A line applies to an unknown value only if it says so.
The answer is yes from a risk of 25%, which treats the classes as equally common.

   age over 60: +3
ward is a or c: +4

Total  Risk of yes  Answer
0             4.7%      no
3              18%      no
4              27%     yes
7              62%     yes
";
    let model = crate::point_score()
        .with_rule(&tutelage_model::DecisionRule::Balanced)
        .unwrap();
    assert_eq!(model.to_string(), expected);
    let explained = model.explain(parsed("age,ward,relapse\n61,b,no\n").table());
    assert_eq!(explained, ["total 3, risk of yes 18%; age over 60 (+3)"]);
}
