//! Loops that the compiler turns into vector instructions.

/// Runs `work` compiled for the widest vectors that this processor has. The closure, and whatever
/// it calls, must be `#[inline(always)]`. Nothing is fused or reordered, so results do not vary.
#[inline]
pub(crate) fn widest<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// `exp(-x)` for `x >= 0`, in a form that vectorises and does not vary with the maths library.
#[inline(always)]
pub(crate) fn decay(x: f32) -> f32 {
    const ROUNDER: f32 = 12_582_912.0;
    let exponent = -(if x < 80.0 { x } else { 80.0 }) * std::f32::consts::LOG2_E;
    let rounded = exponent + ROUNDER;
    let rest = (exponent - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let factors = [
        1.0 / 720.0,
        1.0 / 120.0,
        1.0 / 24.0,
        1.0 / 6.0,
        0.5,
        1.0,
        1.0,
    ];
    let series = factors.iter().fold(0.0, |sum, factor| sum * rest + factor);
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

#[cfg(test)]
mod tests {
    #[test]
    fn decay_is_the_exponential() {
        for step in 0..2000 {
            let x = step as f32 / 100.0;
            assert!((super::decay(x) / (-x).exp() - 1.0).abs() < 3e-6, "{x}");
        }
        assert!(super::decay(f32::INFINITY) < 1e-30);
    }
}
