//! Sixty-four bytes of text at a time, so that a scan takes one decision a word and not one a letter.

use std::ops::RangeInclusive;

use wide::u8x64;

/// Its questions are answered with one bit a byte, the first byte lowest.
pub struct Block(u8x64);

impl Block {
    pub const BYTES: usize = 64;

    /// The first bytes, padded with zeros.
    #[inline(always)]
    pub fn of(bytes: &[u8]) -> Self {
        Self(u8x64::from_array(bytes.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; Self::BYTES];
            padded[..bytes.len()].copy_from_slice(bytes);
            padded
        })))
    }

    #[inline(always)]
    pub fn equal(&self, byte: u8) -> u64 {
        self.0.simd_eq(u8x64::splat(byte)).to_bitmask()
    }

    #[inline(always)]
    pub fn within(&self, range: RangeInclusive<u8>) -> u64 {
        let above_start = self.0 - u8x64::splat(*range.start());
        above_start.min(u8x64::splat(range.end() - range.start())).simd_eq(above_start).to_bitmask()
    }
}
