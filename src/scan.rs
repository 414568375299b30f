//! Picks the few large numbers out of many, sixteen at a time.

use wide::f32x16;

const LANES: usize = 16;

/// The values that reach `least`, in order and with their positions.
#[inline]
pub fn at_least(values: &[f32], least: f32) -> impl Iterator<Item = (usize, f32)> + '_ {
    let (mut end, mut found) = (0, 0u64);
    std::iter::from_fn(move || {
        while found == 0 {
            let rest = values.get(end..)?;
            found = match rest.first_chunk() {
                Some(&lanes) => f32x16::from_array(lanes).simd_ge(f32x16::splat(least)).to_bitmask().into(),
                None => rest.iter().rfold(0, |bits, &value| bits << 1 | u64::from(value >= least)),
            };
            end += LANES;
        }
        let at = end - LANES + found.trailing_zeros() as usize;
        found &= found - 1;
        Some((at, values[at]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_filter() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..70 {
            let values: Vec<f32> = (0..length).map(|_| f32::from(random.u8(..10))).collect();
            for least in [0.0, 5.0, 9.0, 10.0] {
                let expected = values.iter().copied().enumerate().filter(|&(_, value)| value >= least);
                assert!(at_least(&values, least).eq(expected));
            }
        }
    }
}
