//! Conditions and counts in the user's own names.

use table::{Kind, Schema, dates};

use learners::rules::{Check, Condition};
use learners::scorecard::{Feature, Term};

/// Such as `safety = high`, `doors <= 3` or `colour in {red, blue} or unknown`.
pub fn condition(condition: &Condition, schema: &Schema) -> String {
    let field = &schema.fields()[condition.column];
    let name = &field.name;
    let categories = field.categories().map_or(&[][..], |names| names);
    let list = |codes: &mut dyn Iterator<Item = usize>| {
        codes
            .map(|code| &*categories[code])
            .collect::<Vec<_>>()
            .join(", ")
    };
    let known = match &condition.check {
        _ if condition.is_unknown_test() => return format!("{name} is unknown"),
        Check::AtMost(f64::MAX) => format!("{name} is known"),
        Check::Is(code) => format!("{name} = {}", categories[*code as usize]),
        Check::OneOf(set) if set.len() == categories.len() => format!("{name} is known"),
        // Of a long list, the few that are left out are easier to read.
        Check::OneOf(set) if set.len() > 3 && 2 * set.len() > categories.len() => {
            let mut others =
                (0..categories.len()).filter(|&code| set.binary_search(&(code as u32)).is_err());
            format!("{name} not in {{{}}}", list(&mut others))
        }
        Check::OneOf(set) => {
            format!(
                "{name} in {{{}}}",
                list(&mut set.iter().map(|&code| code as usize))
            )
        }
        Check::AtMost(bound) => format!("{name} <= {}", value(*bound, &field.kind)),
        Check::Above(bound) => format!("{name} > {}", value(*bound, &field.kind)),
    };
    if condition.or_unknown {
        format!("{known} or unknown")
    } else {
        known
    }
}

/// A condition as it would be said aloud: `age over 60`, `ward is b or d`.
pub fn phrase(test: &Condition, schema: &Schema) -> String {
    /// A longer list of categories is easier to read as a set.
    const MOST_SPOKEN: usize = 4;
    let field = &schema.fields()[test.column];
    let name = &field.name;
    let category = |&code: &u32| field.categories().and_then(|names| names.name(code));
    let known = match &test.check {
        _ if test.is_unknown_test() => return format!("{name} is unknown"),
        Check::AtMost(f64::MAX) => "is known".to_owned(),
        Check::Above(bound) if field.kind != Kind::Numeric => {
            format!("after {}", value(*bound, &field.kind))
        }
        Check::Above(bound) => format!("over {}", value(*bound, &field.kind)),
        Check::AtMost(bound) => format!("up to {}", value(*bound, &field.kind)),
        Check::Is(code) => format!("is {}", category(code).unwrap_or_default()),
        Check::OneOf(set) if (1..=MOST_SPOKEN).contains(&set.len()) => {
            format!(
                "is {}",
                Vec::from_iter(set.iter().filter_map(category)).join(" or ")
            )
        }
        Check::OneOf(_) => return condition(test, schema),
    };
    let unknown = if test.or_unknown { " or unknown" } else { "" };
    format!("{name} {known}{unknown}")
}

/// Each condition, ready to be joined to the others by "and".
pub fn conjuncts(conditions: &[Condition], schema: &Schema) -> Vec<String> {
    let word = |one: &Condition| match one.or_unknown && conditions.len() > 1 {
        true => format!("({})", condition(one, schema)),
        false => condition(one, schema),
    };
    conditions.iter().map(word).collect()
}

/// The conditions joined by "and", or `always` if there are none.
pub fn conjunction(conditions: &[Condition], schema: &Schema) -> String {
    match conditions {
        [] => "always".to_owned(),
        _ => conjuncts(conditions, schema).join(" and "),
    }
}

/// A probability as a percentage, with no more digits than a model's estimate deserves.
pub fn risk(probability: f64) -> String {
    match 100.0 * probability {
        ..0.05 => "under 0.1%".to_owned(),
        percent @ ..9.95 => format!("{percent:.1}%"),
        percent @ (..99.5 | 100.0) => format!("{percent:.0}%"),
        _ => "over 99%".to_owned(),
    }
}

/// Text that a terminal shows as it is: each control character becomes a space.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A scorecard's points. Those for each unit of a number may be tiny and still add up.
pub fn points(points: f64, feature: Option<&Feature>) -> String {
    match feature {
        Some(Feature::Amount { .. }) => significant(points, 3),
        // Adding zero turns -0 into 0.
        _ => format!("{:.2}", hundredths(points) + 0.0),
    }
}

/// What a scorecard's term gives points for.
pub fn term(term: &Term, schema: &Schema) -> String {
    let field = &schema.fields()[term.column];
    let name = &field.name;
    match term.feature {
        Feature::Is(code) => {
            let category = field.categories().and_then(|names| names.name(code));
            format!("{name} = {}", category.unwrap_or_default())
        }
        Feature::Unknown => format!("{name} is unknown"),
        Feature::Amount { low, high, centre } => {
            let (unit, word): (_, fn(f64) -> String) = match field.kind {
                Kind::Date => ("day", dates::format),
                Kind::Time => ("24 hours", dates::format_time),
                _ => ("unit", |number| significant(number, 6)),
            };
            let [low, high, centre] = [low, high, centre].map(word);
            format!("{name}, each {unit} over {centre} (within {low} to {high})")
        }
    }
}

/// A threshold as a date, or as a number without the last digit's rounding noise.
pub fn value(number: f64, kind: &Kind) -> String {
    match kind {
        Kind::Date => dates::format(number),
        Kind::Time => dates::format_time(number),
        _ => significant(number, 15),
    }
}

/// The nearest number with this many significant digits.
pub(crate) fn rounded(number: f64, digits: usize) -> f64 {
    let text = format!("{number:.0$e}", digits.max(1) - 1);
    text.parse().unwrap_or(number)
}

/// A number to this many significant digits.
pub fn significant(number: f64, digits: usize) -> String {
    let rounded = rounded(number, digits);
    match rounded.abs() {
        0.0 => "0".to_owned(),
        1e-6..1e16 => rounded.to_string(),
        _ => format!("{rounded:e}"),
    }
}

/// Such as `1 case` or `5.12 cases`: a case with an unknown value may be shared among branches.
pub fn cases(weight: f64) -> String {
    let weight = hundredths(weight);
    format!("{weight} {}", if weight == 1.0 { "case" } else { "cases" })
}

/// Such as `12 cases` or `12 cases, 1 wrong`.
pub fn support(weight: f64, errors: f64) -> String {
    match hundredths(errors) {
        _ if hundredths(weight) == 0.0 => "no cases".to_owned(),
        0.0 => cases(weight),
        errors => format!("{}, {errors} wrong", cases(weight)),
    }
}

fn hundredths(weight: f64) -> f64 {
    (weight * 100.0).round() / 100.0
}

/// Such as `1 rule` or `2 rules`.
pub fn count(count: usize, one: &str, several: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { several })
}
