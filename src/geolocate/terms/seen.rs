//! The position of each of one user's terms, by its key. It is asked once a word, and a key is a hash
//! already, so this does in one read what a general map does in three.

use super::{KEY_BITS, Key};

/// More are made when they are needed.
const MOST_FIRST_SLOTS: usize = 1 << 12;

#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Slot {
    key: Key,
    position: u32,
}

const EMPTY: Slot = Slot { key: 1 << KEY_BITS, position: 0 };

/// At most a third of the slots are taken.
pub(super) struct Seen {
    slots: Vec<Slot>,
    /// Random, so that nobody can write words that crowd the same slots.
    multiplier: u64,
}

impl Default for Seen {
    fn default() -> Self {
        Self { slots: Vec::new(), multiplier: fastrand::u64(..) | 1 }
    }
}

impl Seen {
    /// Forgets every key.
    pub fn reset(&mut self, likely_keys: usize) {
        self.slots.clear();
        self.slots.resize(likely_keys.clamp(16, MOST_FIRST_SLOTS).next_power_of_two(), EMPTY);
    }

    pub fn capacity(&self) -> usize {
        self.slots.capacity()
    }

    /// A key that is new takes the position `count`, which is how many there have been.
    #[inline(always)]
    pub fn position(&mut self, key: Key, count: u32) -> u32 {
        if 3 * count as usize >= self.slots.len() {
            self.grow();
        }
        let slot = self.slot(key);
        *slot = Slot { key, position: if slot.key == key { slot.position } else { count } };
        slot.position
    }

    #[inline(always)]
    fn slot(&mut self, key: Key) -> &mut Slot {
        let mask = self.slots.len() - 1;
        let mut at = (key.wrapping_mul(self.multiplier) >> mask.leading_zeros()) as usize;
        // One test, as whether a word is new cannot be guessed.
        while (self.slots[at].key ^ key).min(self.slots[at].key ^ EMPTY.key) != 0 {
            at = (at + 1) & mask;
        }
        &mut self.slots[at]
    }

    #[cold]
    fn grow(&mut self) {
        let slots = vec![EMPTY; 4 * self.slots.len()];
        for slot in std::mem::replace(&mut self.slots, slots).into_iter().filter(|slot| slot.key != EMPTY.key)
        {
            *self.slot(slot.key) = slot;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_keep_their_positions_as_the_table_grows() {
        let (mut seen, mut order, mut random) = (Seen::default(), Vec::new(), fastrand::Rng::with_seed(1));
        seen.reset(0);
        for key in (0..3000).map(|_| random.u64(..1000) << 20) {
            let expected = order.iter().position(|&known| known == key).unwrap_or(order.len());
            assert_eq!(seen.position(key, order.len() as u32), expected as u32);
            order.extend((expected == order.len()).then_some(key));
        }
    }
}
