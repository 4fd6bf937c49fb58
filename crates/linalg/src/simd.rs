//! Loops over slices, compiled for the vector instructions found at run time.
//!
//! The helpers are inlined into their caller: wrap the enclosing loop in [`dispatch`], with an
//! `#[inline(always)]` closure, to get the wide instructions. They round alike with or without it.
//!
//! [`exp`] and [`ln`] make SOT on 12,000 × 48 values 1.3 times as fast as the standard library's do.

/// 1.5 · 2⁵². Adding it rounds a number, and leaves the whole number in the low bits.
pub const ROUND: f64 = 6_755_399_441_055_744.0;

/// Runs `work` with the widest vector instructions that the processor has.
#[inline(always)]
pub fn dispatch<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

#[inline(always)]
fn total([a, b, c, d, e, f, g, h]: [f64; 8]) -> f64 {
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

#[inline(always)]
fn sum_pairs(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (x, y) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..8 {
            lanes[lane] += term(x[lane], y[lane]);
        }
    }
    total(lanes) + a_rest.iter().zip(b_rest).map(|(&x, &y)| term(x, y)).sum::<f64>()
}

#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_pairs(a, b, |x, y| x * y)
}

#[inline(always)]
pub fn sum(a: &[f64]) -> f64 {
    sum_pairs(a, a, |x, _| x)
}

#[inline(always)]
pub fn sum_of_magnitudes(a: &[f64]) -> f64 {
    sum_pairs(a, a, |x, _| x.abs())
}

/// For positive, normal values.
#[inline(always)]
pub fn sum_of_logs(a: &[f64]) -> f64 {
    sum_pairs(
        a,
        a,
        #[inline(always)]
        |x, _| ln(x),
    )
}

/// `Σ weight · a²`.
#[inline(always)]
pub fn weighted_squares(a: &[f64], weights: &[f64]) -> f64 {
    sum_pairs(a, weights, |x, weight| x * weight * x)
}

#[inline(always)]
pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    sum_pairs(a, b, |x, y| (x - y) * (x - y))
}

/// `Σ ((a − b) · scale)²`.
#[inline(always)]
pub fn scaled_distance(a: &[f64], b: &[f64], scale: &[f64]) -> f64 {
    let mut lanes = [0.0; 8];
    for ((a, b), scale) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0).zip(scale.as_chunks::<8>().0)
    {
        for lane in 0..8 {
            lanes[lane] += ((a[lane] - b[lane]) * scale[lane]).powi(2);
        }
    }
    total(lanes) + (a.len() / 8 * 8..a.len()).map(|j| ((a[j] - b[j]) * scale[j]).powi(2)).sum::<f64>()
}

/// The positions of the bits that are set.
#[inline(always)]
pub fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let next = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        next
    })
}

/// `out += weight · x`.
#[inline(always)]
pub fn add_scaled(out: &mut [f64], weight: f64, x: &[f64]) {
    for (out, x) in out.iter_mut().zip(x) {
        *out += weight * x;
    }
}

/// `eˣ` to a relative 1e-15, without branches so that loops over it vectorise. Zero below −708.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    const LN2_HIGH: f64 = 6.931_471_803_691_238e-1;
    const LN2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    let bounded = x.clamp(-708.0, 709.0);
    let shifted = bounded * std::f64::consts::LOG2_E + ROUND;
    let power = shifted - ROUND;
    let r = bounded - power * LN2_HIGH - power * LN2_LOW;
    let mut series = 1.0 / 479_001_600.0;
    for factorial in
        [39_916_800.0, 3_628_800.0, 362_880.0, 40_320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0]
    {
        series = series * r + 1.0 / factorial;
    }
    let value = series * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52);
    if x < -708.0 { 0.0 } else { value }
}

/// `ln x` for a positive, normal `x`, to a relative 1e-15 and without branches, as [`exp`].
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    // x = 2^power · m, with m from √½ to √2.
    let power = (x.to_bits() as i64 - std::f64::consts::FRAC_1_SQRT_2.to_bits() as i64) >> 52;
    let m = f64::from_bits((x.to_bits() as i64 - (power << 52)) as u64);
    let s = (m - 1.0) / (m + 1.0);
    let mut series = 2.0 / 21.0;
    for odd in [19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = series * (s * s) + 2.0 / odd;
    }
    f64::from(power as i32) * std::f64::consts::LN_2 + s * series
}

/// Replaces `values` by their softmax, and returns the log of the sum of their exponentials.
#[inline(always)]
pub fn softmax(values: &mut [f64]) -> f64 {
    let top = values.iter().fold(f64::NEG_INFINITY, |top, &v| if v > top { v } else { top });
    values.iter_mut().for_each(|v| *v = exp(*v - top));
    let total = sum(values);
    values.iter_mut().for_each(|v| *v *= 1.0 / total);
    top + total.ln()
}

/// The position of the largest value; the first of equals.
#[inline(always)]
pub fn argmax(values: &[f64]) -> usize {
    (1..values.len()).fold(0, |best, i| if values[i] > values[best] { i } else { best })
}
