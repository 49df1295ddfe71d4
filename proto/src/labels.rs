//! Labels, and the dictionary coding that they share with categorical columns.

use table::{Labels, Names, UNKNOWN};

use crate::{WireError, limits, v1};

/// Labels with a dictionary of just the classes that they use.
pub fn encode_labels(classes: &Names, codes: &[u32]) -> v1::Labels {
    let (classes, codes) = encode_codes(classes, codes);
    v1::Labels { classes, codes }
}

/// Reads exactly one label for each of `rows` rows.
pub fn decode_labels(labels: Option<v1::Labels>, rows: usize) -> Result<Labels, WireError> {
    let v1::Labels { classes, mut codes } = labels.unwrap_or_default();
    if codes.len() != rows {
        let found = codes.len();
        return Err(WireError::LabelCount { found, rows });
    }
    let classes = decode_classes(classes)?;
    decode_codes(&mut codes, classes.len())
        .map_err(|index| WireError::LabelCode { row: index + 1 })?;
    Ok(Labels { classes, codes })
}

/// The labels' codes among `classes`, which must hold every class that they use.
pub fn codes_among(labels: &Labels, classes: &Names) -> Result<Vec<u32>, WireError> {
    let codes = labels.align(classes);
    let mut unmatched = (0..codes.len()).filter(|&row| codes[row] == UNKNOWN);
    match unmatched.find_map(|row| labels.name(row)) {
        Some(class) => Err(WireError::UnlistedClass(class.to_owned())),
        None => Ok(codes),
    }
}

/// Reads a list of distinct classes.
pub fn decode_classes(classes: Vec<String>) -> Result<Names, WireError> {
    limits::check("classes", classes.len(), limits::CLASSES)?;
    let classes = Names::new(classes);
    match classes.first_duplicate() {
        Some(class) => Err(WireError::DuplicateClass(class.to_owned())),
        None => Ok(classes),
    }
}

/// A dictionary of only the names that `codes` use, so that no other name leaves the machine.
pub(crate) fn encode_codes(names: &Names, codes: &[u32]) -> (Vec<String>, Vec<u32>) {
    let mut dictionary = Vec::new();
    let mut on_wire = vec![0; names.len()];
    let encode = |&code: &u32| match on_wire.get_mut(code as usize) {
        None => 0,
        Some(wire_code) => {
            if *wire_code == 0 {
                dictionary.push(names[code as usize].clone());
                *wire_code = dictionary.len() as u32;
            }
            *wire_code
        }
    };
    let codes = codes.iter().map(encode).collect();
    (dictionary, codes)
}

/// Turns wire codes into a table's. The error is the position of a code past the dictionary.
pub(crate) fn decode_codes(codes: &mut [u32], names: usize) -> Result<(), usize> {
    if let Some(index) = codes.iter().position(|&code| code as usize > names) {
        return Err(index);
    }
    for code in codes {
        *code = code.checked_sub(1).unwrap_or(UNKNOWN);
    }
    Ok(())
}
