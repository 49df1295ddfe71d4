/// `x log2 x`, from a table for whole numbers.
///
/// Entropies are handled as `n H`, the "information" of some counts, so that moving one case
/// changes two terms and nothing is divided until the end.
#[derive(Debug)]
pub(crate) struct Entropy {
    terms: Vec<f64>,
}

impl Entropy {
    pub fn up_to(count: usize) -> Self {
        Self {
            terms: (0..=count).map(|x| computed(x as f64)).collect(),
        }
    }

    #[inline]
    pub fn term(&self, x: f64) -> f64 {
        // Adding 2^52 leaves the nearest whole number in the low bits, which is cheaper than a
        // saturating cast.
        const SHIFT: f64 = (1u64 << 52) as f64;
        let shifted = x + SHIFT;
        match self.terms.get(shifted.to_bits() as u32 as usize) {
            Some(&term) if shifted - SHIFT == x => term,
            _ => computed(x),
        }
    }

    pub fn terms(&self, counts: &[f64]) -> f64 {
        counts.iter().map(|&count| self.term(count)).sum()
    }

    pub fn information(&self, counts: &[f64]) -> f64 {
        self.term(counts.iter().sum()) - self.terms(counts)
    }
}

fn computed(x: f64) -> f64 {
    if x < 1e-6 { 0.0 } else { x * x.log2() }
}

/// The López de Mántaras distance between two partitions, from the information of each and of
/// their intersections. It is given in billionths, so that ties are ties on every platform.
#[inline]
pub(crate) fn rlm_distance(split: f64, classes: f64, joint: f64) -> u32 {
    let distance = if split > 0.0 {
        2.0 - (split + classes) / joint
    } else {
        1.0
    };
    (distance * 1e9 + 0.5) as u32
}

/// Cases divided in two, as they move from one side to the other.
pub(crate) struct Sweep<'a> {
    entropy: &'a Entropy,
    classes: Vec<Shares>,
    total: f64,
    moved: f64,
    cell_terms: f64,
}

struct Shares {
    total: f64,
    moved: f64,
    terms: f64,
}

impl<'a> Sweep<'a> {
    pub fn new(entropy: &'a Entropy) -> Self {
        Self {
            entropy,
            classes: Vec::new(),
            total: 0.0,
            moved: 0.0,
            cell_terms: 0.0,
        }
    }

    /// Starts again with cases of these class weights, none of them moved.
    pub fn reset(&mut self, weights: &[f64]) {
        let unmoved = |&total: &f64| Shares {
            total,
            moved: 0.0,
            terms: self.entropy.term(total),
        };
        self.classes.clear();
        self.classes.extend(weights.iter().map(unmoved));
        self.total = weights.iter().sum();
        self.moved = 0.0;
        self.cell_terms = self.classes.iter().map(|class| class.terms).sum();
    }

    /// A negative weight moves cases back.
    #[inline]
    pub fn shift(&mut self, class: u32, weight: f64) {
        let class = &mut self.classes[class as usize];
        class.moved += weight;
        let terms = self.entropy.term(class.moved) + self.entropy.term(class.total - class.moved);
        self.cell_terms += terms - class.terms;
        class.terms = terms;
        self.moved += weight;
    }

    pub fn moved(&self) -> f64 {
        self.moved
    }

    /// The sum of the terms of each class on each side.
    pub fn cell_terms(&self) -> f64 {
        self.cell_terms
    }

    /// The sum of the terms of the two sides.
    #[inline]
    pub fn side_terms(&self) -> f64 {
        self.entropy.term(self.moved) + self.entropy.term(self.total - self.moved)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_distance_matches_one_worked_by_hand() {
        // (a, a, a, b) against (+, +, -, -).
        let entropy = Entropy::up_to(4);
        let distance = rlm_distance(
            entropy.information(&[3.0, 1.0]),
            entropy.information(&[2.0, 2.0]),
            entropy.information(&[2.0, 1.0, 1.0]),
        );
        assert_eq!(distance / 1000, 792_481);
    }

    #[test]
    fn terms_outside_the_table_are_computed() {
        let entropy = Entropy::up_to(4);
        let terms = [-1e-17, 0.5, 4.0, 8.0].map(|x| entropy.term(x));
        assert_eq!(terms, [0.0, -0.5, 8.0, 24.0]);
    }
}
