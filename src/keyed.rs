//! A fixed table from hashes to small values, whose look-ups can be announced so that they do not wait for
//! memory. A small sieve turns most absent keys away.

use std::hint::select_unpredictable;

use crate::memory::prefetch;

const EMPTY: u64 = u64::MAX;
/// Nearly every key lies within this many slots of its home.
const NEARBY: usize = 3;
/// Each key sets two bits of one word of the sieve, which so lets one absent key in twenty through.
const KEYS_A_SIEVE_WORD: usize = 8;

#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Slot<T> {
    key: u64,
    value: T,
}

/// Keys are hashes of `BITS` bits, so they spread evenly over the slots, where they lie in rising order.
pub struct Keyed<T, const BITS: u32> {
    slots: Vec<Slot<T>>,
    homes: usize,
    sieve: Vec<u64>,
}

impl<T: Copy + Default, const BITS: u32> Keyed<T, BITS> {
    /// From rising keys.
    pub fn new(pairs: impl ExactSizeIterator<Item = (u64, T)>) -> Self {
        let (homes, empty) = (pairs.len() * 3 / 2, Slot { key: EMPTY, value: T::default() });
        let mut slots = Vec::with_capacity(homes + 64);
        let mut sieve = vec![0; pairs.len() / KEYS_A_SIEVE_WORD + 1];
        for (key, value) in pairs {
            slots.resize(slots.len().max(Self::scaled(key, homes)), empty);
            slots.push(Slot { key, value });
            let word = Self::scaled(key, sieve.len());
            sieve[word] |= sieve_bits(key);
        }
        slots.resize(slots.len().max(homes) + NEARBY, empty);
        Self { slots, homes, sieve }
    }

    #[inline(always)]
    fn scaled(key: u64, count: usize) -> usize {
        ((u128::from(key) * count as u128) >> BITS) as usize
    }

    #[inline(always)]
    fn slots_for(&self, key: u64) -> &[Slot<T>] {
        &self.slots[Self::scaled(key, self.homes)..]
    }

    #[inline(always)]
    fn sieve_for(&self, key: u64) -> &u64 {
        &self.sieve[Self::scaled(key, self.sieve.len())]
    }

    /// The default stands for an absent key.
    #[inline(always)]
    pub fn get(&self, key: u64) -> T {
        let slots = self.slots_for(key);
        let is_earlier = |slot: &&Slot<T>| { slot.key } < key;
        // Counting has no branch to guess wrong.
        let passed = slots[..NEARBY].iter().filter(is_earlier).count();
        let slot = slots[passed..].iter().find(|slot| !is_earlier(slot)).expect("the last slots are empty");
        select_unpredictable({ slot.key } == key, slot.value, T::default())
    }

    /// Starts to fetch what [`Keyed::get`] will read.
    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        let slots = self.slots_for(key);
        prefetch(&slots[0]);
        prefetch(&slots[NEARBY - 1]);
    }

    /// As [`Keyed::get`], and quicker where the key is absent.
    #[inline(always)]
    pub fn get_unlikely(&self, key: u64) -> T {
        if sieve_bits(key) & !self.sieve_for(key) == 0 { self.get(key) } else { T::default() }
    }

    /// Starts to fetch what [`Keyed::get_unlikely`] will read first.
    #[inline(always)]
    pub fn prefetch_unlikely(&self, key: u64) {
        prefetch(self.sieve_for(key));
    }

    /// In rising order.
    pub fn iter(&self) -> impl Iterator<Item = (u64, T)> + Clone + '_ {
        self.slots.iter().map(|slot| (slot.key, slot.value)).filter(|&(key, _)| key != EMPTY)
    }
}

#[inline(always)]
fn sieve_bits(key: u64) -> u64 {
    1 << (key % 64) | 1 << (key / 64 % 64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agrees_with_a_map<const BITS: u32>() {
        let mut random = fastrand::Rng::with_seed(1);
        for size in [0, 1, 2, 500] {
            // Half of the keys crowd the last slots.
            let mut key = || (random.u64(..) | (random.u64(..2) * 0xFF) << 56) >> (64 - BITS);
            let map: std::collections::BTreeMap<u64, u32> = (1..=size).map(|value| (key(), value)).collect();
            let table = Keyed::<_, BITS>::new(map.clone().into_iter());
            assert!(table.iter().eq(map.clone()));
            for key in map.keys().copied().chain((0..100).map(|_| key())) {
                table.prefetch(key);
                assert_eq!(
                    [table.get(key), table.get_unlikely(key)],
                    [map.get(&key).copied().unwrap_or(0); 2]
                );
            }
        }
    }

    #[test]
    fn it_agrees_with_a_map() {
        agrees_with_a_map::<40>();
        agrees_with_a_map::<64>();
    }
}
