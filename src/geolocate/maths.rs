//! Small numerical functions.

/// `exp` to four digits, in a form that compiles to vector instructions. It bottoms out at e^-60.
#[inline(always)]
pub(super) fn quick_exp(x: f32) -> f32 {
    const ROUNDER: f32 = 12_582_912.0;
    let twos = if x > -60.0 { x } else { -60.0 } * std::f32::consts::LOG2_E;
    let shifted = twos + ROUNDER;
    let rest = twos - (shifted - ROUNDER);
    let power = 1.0 + rest * (0.693_121 + rest * (0.240_223_5 + rest * (0.055_922 + rest * 0.009_666_4)));
    f32::from_bits(power.to_bits().wrapping_add(shifted.to_bits() << 23))
}

/// `ln` of a positive number, to four decimals.
#[inline]
pub(super) fn quick_ln(x: f32) -> f32 {
    let twos = (x.to_bits() as i32 - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let rest = f32::from_bits((x.to_bits() as i32 - (twos << 23)) as u32);
    let ratio = (rest - 1.0) / (rest + 1.0);
    twos as f32 * std::f32::consts::LN_2 + ratio * (2.0 + ratio * ratio * (0.666_4 + ratio * ratio * 0.42))
}

/// Folds eight lanes at once, which a plain fold over floats may not do.
#[inline(always)]
fn fold_lanes(values: &[f32], start: f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<8>();
    let lanes =
        chunks.iter().fold([start; 8], |lanes, chunk| std::array::from_fn(|at| join(lanes[at], chunk[at])));
    lanes.iter().chain(rest).fold(start, |folded, &value| join(folded, value))
}

#[inline(always)]
pub(super) fn largest(values: &[f32]) -> f32 {
    fold_lanes(values, f32::MIN, |most, value| if value > most { value } else { most })
}

#[inline(always)]
pub(super) fn sum(values: &[f32]) -> f32 {
    fold_lanes(values, 0.0, |sum, value| sum + value)
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(super) fn softmax(scores: &mut [f32]) {
    let most = largest(scores);
    scores.iter_mut().for_each(|score| *score = quick_exp(*score - most));
    let scale = 1.0 / sum(scores);
    scores.iter_mut().for_each(|score| *score *= scale);
}

/// The first position of the largest value.
pub(super) fn position_of_largest(values: &[f32]) -> usize {
    let most = largest(values);
    values.iter().position(|&value| value == most).unwrap_or(0)
}

#[inline]
pub(super) fn add_scaled(sums: &mut [f32], scale: f32, values: &[f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += scale * value;
    }
}

pub(super) fn logit(probability: f32) -> f32 {
    let probability = probability.clamp(1e-4, 1.0 - 1e-4);
    (probability / (1.0 - probability)).ln()
}

pub(super) fn sigmoid(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// Keeps the `most` items of highest score, highest first. Ties keep their order.
pub(super) fn keep_best<T>(items: &mut Vec<T>, most: usize, score: impl Fn(&T) -> f32) {
    if items.len() > 2 * most && most > 0 {
        let mut scores: Vec<f32> = items.iter().map(&score).collect();
        let least = *scores.select_nth_unstable_by(most - 1, |a, b| b.total_cmp(a)).1;
        items.retain(|item| score(item) >= least);
    }
    items.sort_by(|a, b| score(b).total_cmp(&score(a)));
    items.truncate(most);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_exponential_and_logarithm_have_four_digits() {
        for step in -590..200 {
            let x = step as f32 / 10.0;
            assert!((quick_exp(x) / x.exp() - 1.0).abs() < 1e-4, "{x}");
            assert!((quick_ln(x.exp()) - x).abs() < 1e-4, "{x}");
        }
    }
}
