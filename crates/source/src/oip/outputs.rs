//! Tensors as labels.

use std::collections::HashMap;

use table::{Labels, Names, UNKNOWN};

use super::wire::{Contents, InferResponse, Tensor};

/// What servers call the labels, when there are several outputs.
const USUAL_NAMES: [&str; 6] = [
    "predict",
    "label",
    "labels",
    "output_label",
    "class",
    "prediction",
];

enum Values {
    Numbers(Vec<f64>),
    Texts(Vec<Vec<u8>>),
}

/// Gathers the labels of successive replies.
pub struct Collector {
    listed: Names,
    /// The classes met so far, if none are listed.
    met: HashMap<String, u32>,
    codes: Vec<u32>,
}

impl Collector {
    pub fn new(listed: Names) -> Self {
        Self {
            listed,
            met: HashMap::new(),
            codes: Vec::new(),
        }
    }

    pub fn rows(&self) -> usize {
        self.codes.len()
    }

    pub fn finish(self) -> Labels {
        let mut met: Vec<(String, u32)> = self.met.into_iter().collect();
        met.sort_unstable_by_key(|&(_, code)| code);
        let classes = if met.is_empty() {
            self.listed
        } else {
            met.into_iter().map(|(name, _)| name).collect()
        };
        Labels {
            classes,
            codes: self.codes,
        }
    }

    /// Adds a reply about `rows` rows. `output` names the tensor to read.
    pub fn add(
        &mut self,
        mut reply: InferResponse,
        rows: usize,
        output: Option<&str>,
    ) -> Result<(), String> {
        let position = choose(&reply.outputs, output)?;
        let tensor = reply.outputs.swap_remove(position);
        let is_truth = tensor.datatype == "BOOL";
        let values = match reply.raw_output_contents.as_slice() {
            [] => typed(tensor.contents.unwrap_or_default()),
            raw => raw
                .get(position)
                .and_then(|bytes| unpack(bytes, &tensor.datatype))
                .ok_or_else(|| format!("its raw output is not valid {:?}", tensor.datatype))?,
        };
        match values {
            Values::Texts(texts) if texts.len() == rows => texts.iter().try_for_each(|text| {
                self.push_name(str::from_utf8(text).map_err(|_| "a label is not UTF-8 text")?)
            }),
            Values::Numbers(numbers) if numbers.len() == rows => numbers
                .into_iter()
                .try_for_each(|number| self.push_number(number, is_truth)),
            Values::Numbers(scores)
                if self.listed.len() > 1
                    && tensor.shape == [rows as i64, self.listed.len() as i64]
                    && scores.len() == rows * self.listed.len() =>
            {
                self.codes
                    .extend(scores.chunks(self.listed.len()).map(highest));
                Ok(())
            }
            _ => Err(format!(
                "its output {:?} is not one label for each of {rows} rows; choose another with \
                 MODEL?output=predict, or for scores name their classes with MODEL?classes=A,B",
                tensor.name
            )),
        }
    }

    fn push_name(&mut self, name: &str) -> Result<(), String> {
        let next = self.met.len() as u32;
        self.codes.push(match self.listed.find(name) {
            Some(code) => code,
            None if name.is_empty() => UNKNOWN,
            None if self.listed.is_empty() => *self.met.entry(name.to_owned()).or_insert(next),
            None => {
                return Err(format!(
                    "the class {name:?} is not among those in the address"
                ));
            }
        });
        Ok(())
    }

    /// A number is a position among the listed classes, unless these are numbers themselves.
    fn push_number(&mut self, number: f64, is_truth: bool) -> Result<(), String> {
        if number.fract() != 0.0 {
            return Err(format!(
                "{number} is no class; the model must give labels, not scores or measurements"
            ));
        }
        let name = match is_truth {
            true => if number == 0.0 { "False" } else { "True" }.to_owned(),
            false => (number + 0.0).to_string(),
        };
        let are_names = self.listed.iter().all(|class| class.parse::<f64>().is_ok()) && !is_truth;
        if self.listed.is_empty() || are_names || is_truth && self.listed.find(&name).is_some() {
            return self.push_name(&name);
        }
        if !(0.0..self.listed.len() as f64).contains(&number) {
            return Err(format!(
                "it gave class number {number}, but the address lists {} classes, counted from 0",
                self.listed.len()
            ));
        }
        self.codes.push(number as u32);
        Ok(())
    }
}

fn choose(outputs: &[Tensor], wanted: Option<&str>) -> Result<usize, String> {
    let named = |name: &str| outputs.iter().position(|output| output.name == name);
    let chosen = match wanted {
        Some(name) => named(name),
        None if outputs.len() == 1 => Some(0),
        None => USUAL_NAMES.into_iter().find_map(named),
    };
    chosen.ok_or_else(|| {
        let names: Vec<&str> = outputs
            .iter()
            .take(20)
            .map(|output| &*output.name)
            .collect();
        format!("its outputs are {names:?}; name the one with the labels, as in MODEL?output=NAME")
    })
}

/// The first of the highest scores; no answer if any is NaN.
fn highest(scores: &[f64]) -> u32 {
    let best = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let position = scores.iter().position(|&score| score == best);
    position
        .filter(|_| !scores.iter().any(|score| score.is_nan()))
        .map_or(UNKNOWN, |class| class as u32)
}

fn typed(contents: Contents) -> Values {
    if !contents.strings.is_empty() {
        return Values::Texts(contents.strings);
    }
    let mut numbers = contents.doubles;
    numbers.extend(contents.bools.into_iter().map(f64::from));
    numbers.extend(contents.ints.into_iter().map(f64::from));
    numbers.extend(contents.unsigned_ints.into_iter().map(f64::from));
    numbers.extend(contents.floats.into_iter().map(f64::from));
    numbers.extend(contents.longs.into_iter().map(|number| number as f64));
    numbers.extend(
        contents
            .unsigned_longs
            .into_iter()
            .map(|number| number as f64),
    );
    Values::Numbers(numbers)
}

fn unpack(mut bytes: &[u8], datatype: &str) -> Option<Values> {
    fn each<const SIZE: usize>(bytes: &[u8], read: impl Fn([u8; SIZE]) -> f64) -> Option<Values> {
        let (values, rest) = bytes.as_chunks();
        rest.is_empty()
            .then(|| Values::Numbers(values.iter().copied().map(read).collect()))
    }
    match datatype {
        "BOOL" | "UINT8" => each(bytes, |value| u8::from_le_bytes(value).into()),
        "INT8" => each(bytes, |value| i8::from_le_bytes(value).into()),
        "INT16" => each(bytes, |value| i16::from_le_bytes(value).into()),
        "UINT16" => each(bytes, |value| u16::from_le_bytes(value).into()),
        "INT32" => each(bytes, |value| i32::from_le_bytes(value).into()),
        "UINT32" => each(bytes, |value| u32::from_le_bytes(value).into()),
        "INT64" => each(bytes, |value| i64::from_le_bytes(value) as f64),
        "UINT64" => each(bytes, |value| u64::from_le_bytes(value) as f64),
        "FP32" => each(bytes, |value| f32::from_le_bytes(value).into()),
        "FP64" => each(bytes, f64::from_le_bytes),
        "BYTES" => {
            let mut texts = Vec::new();
            while !bytes.is_empty() {
                let (length, rest) = bytes.split_first_chunk()?;
                let text;
                (text, bytes) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
                texts.push(text.to_vec());
            }
            Some(Values::Texts(texts))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn raw(
        datatype: &str,
        width: i64,
        bytes: &[u8],
        classes: &[&str],
    ) -> Result<Vec<String>, String> {
        let tensor = Tensor {
            datatype: datatype.into(),
            shape: vec![2, width],
            ..Tensor::default()
        };
        let reply = InferResponse {
            outputs: vec![tensor],
            raw_output_contents: vec![bytes.to_vec()],
            ..InferResponse::default()
        };
        let mut collector = Collector::new(classes.iter().copied().collect());
        collector.add(reply, 2, None)?;
        let labels = collector.finish();
        Ok((0..2)
            .map(|row| labels.name(row).unwrap().to_owned())
            .collect())
    }

    fn floats(values: &[f32]) -> Vec<u8> {
        values
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect()
    }

    #[test]
    fn numbers_are_names_positions_or_scores() {
        let numbers = floats(&[1.0, 0.0]);
        assert_eq!(raw("FP32", 1, &numbers, &[]).unwrap(), ["1", "0"]);
        assert_eq!(
            raw("FP32", 1, &numbers, &["no", "yes"]).unwrap(),
            ["yes", "no"]
        );
        assert_eq!(raw("FP32", 1, &numbers, &["1", "0"]).unwrap(), ["1", "0"]);
        assert_eq!(
            raw("FP32", 2, &floats(&[0.2, 0.8, 0.5, 0.5]), &["no", "yes"]).unwrap(),
            ["yes", "no"]
        );
        assert_eq!(raw("BOOL", 1, &[1, 0], &[]).unwrap(), ["True", "False"]);
        assert_eq!(
            raw("BYTES", 1, b"\x01\0\0\0a\x02\0\0\0bc", &[]).unwrap(),
            ["a", "bc"]
        );
    }

    #[test]
    fn what_cannot_be_a_label_for_each_row_is_refused() {
        for (datatype, bytes, complaint) in [
            ("FP32", floats(&[0.5, 1.0]), "no class"),
            ("FP32", floats(&[f32::NAN, 1.0]), "no class"),
            ("FP32", floats(&[2.0, 1.0]), "lists 2 classes"),
            ("FP32", floats(&[1.0]), "one label for each"),
            ("FP32", vec![0; 7], "not valid"),
            ("BYTES", b"\xFF\xFF\xFF\xFFa".to_vec(), "not valid"),
            ("BYTES", b"\x01\0\0\0a\x01\0\0\0c".to_vec(), "not among"),
        ] {
            let problem = raw(datatype, 1, &bytes, &["a", "b"]).unwrap_err();
            assert!(problem.contains(complaint), "{problem}");
        }
    }
}
