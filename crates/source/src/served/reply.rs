//! Tensors as labels.

use std::collections::HashMap;

use serde_json::Value;
use table::{Labels, Names, UNKNOWN, argmax};

use super::Problem;
use super::protocol::Tensor;

/// What servers call the labels, when there are several outputs.
const USUAL_NAMES: [&str; 6] = [
    "predict",
    "label",
    "labels",
    "output_label",
    "class",
    "prediction",
];

/// One row's answer as the model gave it.
#[derive(Debug, Clone, PartialEq)]
pub enum Answer {
    None,
    /// The position of the highest score.
    Highest(u32),
    Name(String),
    Truth(bool),
    Number(f64),
}

/// How whole-number answers may stand for the listed classes. With classes 1, 2 and 3,
/// scikit-learn answers 1 for the first and XGBoost 0. Answers rule a reading out for good.
#[derive(Debug, Clone, Copy)]
pub struct Numbering {
    pub may_be_index: bool,
    pub may_be_value: bool,
}

impl Default for Numbering {
    fn default() -> Self {
        Self {
            may_be_index: true,
            may_be_value: true,
        }
    }
}

/// The answers in a reply about `rows` rows. `output` names the tensor to read.
pub fn answers(
    outputs: Vec<Tensor>,
    output: Option<&str>,
    rows: usize,
    classes: usize,
) -> Result<Vec<Answer>, Problem> {
    let tensor = choose(outputs, output)?;
    let not_labels = || Problem::NotLabels(tensor.name.clone());
    let mut values = Vec::with_capacity(tensor.data.len());
    flatten(tensor.data, &mut values);
    if values.len() == rows {
        let answer = |value| match value {
            Value::Null => Ok(Answer::None),
            Value::String(name) if name.is_empty() => Ok(Answer::None),
            Value::String(name) => Ok(Answer::Name(name)),
            Value::Bool(truth) => Ok(Answer::Truth(truth)),
            _ => value.as_f64().map(Answer::Number).ok_or_else(not_labels),
        };
        return values.into_iter().map(answer).collect();
    }
    let is_score = |value: &Value| value.is_number() || value.is_null();
    if classes < 2 || values.len() != rows * classes || !values.iter().all(is_score) {
        return Err(not_labels());
    }
    let highest = |scores: &[Value]| {
        let scores: Option<Vec<f64>> = scores.iter().map(Value::as_f64).collect();
        scores.map_or(Answer::None, |scores| Answer::Highest(argmax(scores)))
    };
    Ok(values.chunks(classes).map(highest).collect())
}

fn flatten(nested: Vec<Value>, flat: &mut Vec<Value>) {
    for value in nested {
        match value {
            Value::Array(inner) => flatten(inner, flat),
            _ => flat.push(value),
        }
    }
}

fn choose(mut outputs: Vec<Tensor>, wanted: Option<&str>) -> Result<Tensor, Problem> {
    let named = |name: &str| outputs.iter().position(|output| output.name == name);
    let chosen = match wanted {
        Some(name) => named(name),
        None if outputs.len() == 1 => Some(0),
        None => USUAL_NAMES.into_iter().find_map(named),
    };
    let Some(chosen) = chosen else {
        let names = outputs.into_iter().take(20).map(|output| output.name);
        return Err(Problem::WhichOutput(names.collect()));
    };
    Ok(outputs.swap_remove(chosen))
}

/// A table's answers in terms of the `listed` classes or, without any, of those that occur.
pub fn labels(
    mut answers: Vec<Answer>,
    listed: &Names,
    numbering: &mut Numbering,
) -> Result<Labels, Problem> {
    if decide_probabilities(&mut answers, listed.len())? {
        *numbering = Numbering {
            may_be_index: true,
            may_be_value: false,
        };
    }
    if listed.is_empty() {
        return Ok(as_they_occur(&answers));
    }
    let index = |number: f64| {
        (0.0..listed.len() as f64)
            .contains(&number)
            .then_some(number as u32)
    };
    let value = |number: f64| listed.find(&(number + 0.0).to_string());
    let mut left = *numbering;
    for number in numbers(&answers) {
        left.may_be_index &= index(number).is_some();
        left.may_be_value = left.may_be_value && value(number).is_some();
        if !left.may_be_index && !left.may_be_value {
            return Err(Problem::UnlistedNumber(number));
        }
    }
    *numbering = left;
    let code = |answer: &Answer| match *answer {
        Answer::None => Ok(UNKNOWN),
        Answer::Highest(position) => Ok(position),
        Answer::Name(ref name) => listed
            .find(name)
            .ok_or_else(|| Problem::UnlistedClass(name.clone())),
        Answer::Truth(truth) => (listed.find(&truth.to_string()).or(index(truth.into())))
            .ok_or_else(|| Problem::UnlistedClass(truth.to_string())),
        Answer::Number(number) if !left.may_be_value => Ok(number as u32),
        Answer::Number(number) => value(number)
            .filter(|&code| !left.may_be_index || code == number as u32)
            .ok_or(Problem::IndexOrValue(number)),
    };
    Ok(Labels {
        classes: listed.clone(),
        codes: answers.iter().map(code).collect::<Result<_, _>>()?,
    })
}

fn numbers(answers: &[Answer]) -> impl Iterator<Item = f64> {
    answers.iter().filter_map(|answer| match *answer {
        Answer::Number(number) => Some(number),
        _ => None,
    })
}

/// LightGBM and an XGBoost `Booster` give the probability of the second of two classes. Turns such
/// answers into 0 and 1, and says whether they were such.
fn decide_probabilities(answers: &mut [Answer], classes: usize) -> Result<bool, Problem> {
    let Some(fraction) = numbers(answers).find(|number| number.fract() != 0.0) else {
        return Ok(false);
    };
    if !matches!(classes, 0 | 2) {
        return Err(Problem::Measurement(fraction));
    }
    for answer in answers {
        if let Answer::Number(number) = answer {
            if !(0.0..=1.0).contains(number) {
                return Err(Problem::Measurement(*number));
            }
            *number = f64::from(*number > 0.5);
        }
    }
    Ok(true)
}

fn as_they_occur(answers: &[Answer]) -> Labels {
    let (mut classes, mut codes) = (Vec::new(), HashMap::new());
    let code = |answer: &Answer| {
        let name = match answer {
            Answer::None | Answer::Highest(_) => return UNKNOWN,
            Answer::Name(name) => name.clone(),
            Answer::Truth(truth) => if *truth { "True" } else { "False" }.to_owned(),
            Answer::Number(number) => (number + 0.0).to_string(),
        };
        *codes.entry(name).or_insert_with_key(|name| {
            classes.push(name.clone());
            classes.len() as u32 - 1
        })
    };
    let codes = answers.iter().map(code).collect();
    let classes = Names::new(classes);
    Labels { classes, codes }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::served::settings::Settings;

    /// The labels of a reply about two rows, or the complaint.
    fn read(data: Value, query: &str) -> String {
        let mut settings = Settings::parse(query).unwrap();
        let tensor = Tensor {
            data: vec![data],
            ..Tensor::default()
        };
        let read = answers(vec![tensor], None, 2, settings.classes.len())
            .and_then(|answers| labels(answers, &settings.classes, &mut settings.numbering));
        match read {
            Ok(labels) => [0, 1].map(|row| labels.name(row).unwrap_or("-")).join(" "),
            Err(problem) => problem.to_string(),
        }
    }

    #[test]
    fn answers_are_names_positions_scores_or_probabilities() {
        for (data, query, expected) in [
            (json!([1.0, 0]), "", "1 0"),
            (json!([1, 0]), "classes=no,yes", "yes no"),
            (json!([[0.2, 0.8], [0.5, 0.5]]), "classes=no,yes", "yes no"),
            (json!([0.7, 0.5]), "", "1 0"),
            (json!([1.0, 0.2]), "classes=1,2", "2 1"),
            (json!([true, false]), "", "True False"),
            (json!([true, false]), "classes=true,false", "true false"),
            (json!(["a", null]), "", "a -"),
        ] {
            assert_eq!(read(data, query), expected);
        }
    }

    #[test]
    fn an_index_is_never_taken_for_a_value() {
        assert_eq!(read(json!([0, 2]), "classes=1,2,3"), "1 3");
        assert_eq!(read(json!([3, 2]), "classes=1,2,3"), "3 2");
        assert_eq!(read(json!([1, 0]), "classes=0,1"), "1 0");
        assert_eq!(read(json!([1, 2]), "classes=1,2,3&labels=index"), "2 3");
        assert_eq!(read(json!([1, 2]), "classes=1,2,3&labels=value"), "1 2");
        assert!(read(json!([1, 2]), "classes=1,2,3").contains("labels=index"));
        assert!(read(json!([1, 0]), "classes=1,0").contains("labels=index"));
    }

    #[test]
    fn what_cannot_be_a_label_for_each_row_is_refused() {
        for (data, complaint) in [
            (json!([0.5, 1.5]), "1.5 is no class"),
            (json!([2, 1]), "such as 2"),
            (json!([1]), "one label for each"),
            (json!(["a", "c"]), "not among"),
        ] {
            assert!(read(data, "classes=a,b").contains(complaint), "{complaint}");
        }
    }
}
