//! A fair sample of a stream in bounded memory, which does not depend on how the stream is cut into pieces.

use std::collections::BTreeMap;

/// A number that looks random, and differs for each `seed`. It is SplitMix64's last step.
pub fn scramble(seed: u64) -> u64 {
    let mix = |bits: u64, shift: u32, factor: u64| (bits ^ bits >> shift).wrapping_mul(factor);
    let bits = mix(seed.wrapping_add(0x9E37_79B9_7F4A_7C15), 30, 0xBF58_476D_1CE4_E5B9);
    mix(mix(bits, 27, 0x94D0_49BB_1331_11EB), 31, 1)
}

/// The items with the smallest keys so far. With scrambled keys they are a random sample.
pub struct Reservoir<T> {
    capacity: usize,
    items: BTreeMap<u64, T>,
}

impl<T> Reservoir<T> {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, items: BTreeMap::new() }
    }

    /// The item of this key, which is made if it is new. `None` if the sample has no room for it.
    pub fn entry(&mut self, key: u64, make: impl FnOnce() -> T) -> Option<&mut T> {
        if self.items.len() == self.capacity {
            if key > *self.items.last_key_value()?.0 {
                return None;
            }
            if !self.items.contains_key(&key) {
                self.items.pop_last();
            }
        }
        Some(self.items.entry(key).or_insert_with(make))
    }

    pub fn get_mut(&mut self, key: u64) -> Option<&mut T> {
        self.items.get_mut(&key)
    }

    pub fn items(&self) -> &BTreeMap<u64, T> {
        &self.items
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_the_smallest_keys_and_sees_every_repeat_of_them() {
        let mut reservoir = Reservoir::new(20);
        for key in (0..3000).map(|index| scramble(index % 1000)) {
            reservoir.entry(key, || 0).into_iter().for_each(|count| *count += 1);
        }
        let mut keys = Vec::from_iter((0..1000).map(scramble));
        keys.sort_unstable();
        assert_eq!(*reservoir.items(), keys[..20].iter().map(|&key| (key, 3)).collect());
    }
}
