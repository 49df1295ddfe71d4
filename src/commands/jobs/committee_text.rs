//! The parts of a poor agent's page that the demo prints.

use poor_agent::Summary;
pub use report::committee::model_in_words as model;

pub fn behaviour_tables(summary: &Summary) -> String {
    let section = report::committee::behaviour(summary);
    section.map_or_else(String::new, |section| section.text() + "\n\n")
}
