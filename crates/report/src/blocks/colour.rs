/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const DISTINCT: [&str; 7] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a8a8a",
];

/// The colour of a class or a series. Past the first few, hues step by the golden angle.
pub fn class_colour(index: usize) -> String {
    match DISTINCT.get(index) {
        Some(colour) => (*colour).to_owned(),
        None => format!(
            "hsl({}, 55%, {}%)",
            index % 360 * 137 % 360,
            35 + index % 3 * 10
        ),
    }
}

/// A background from red at -1 through white to blue at 1, light enough for dark text.
pub fn shade(strength: f64) -> String {
    let hue = if strength < 0.0 { 14 } else { 205 };
    format!(
        "hsl({hue}, 72%, {:.0}%)",
        100.0 - 36.0 * strength.abs().min(1.0)
    )
}
