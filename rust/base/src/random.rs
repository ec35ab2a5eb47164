//! Seeded numbers, by Steele, Lea and Flood's SplitMix64. Stored seeds and saved states depend on
//! the exact sequence, and on the state being one word.

/// The next 64 bits.
#[inline]
pub fn bits(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let bits = (*state ^ (*state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

/// The next number from 0 up to 1.
#[inline]
pub fn uniform(state: &mut u64) -> f64 {
    (bits(state) >> 11) as f64 / (1u64 << 53) as f64
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_zero_seed_gives_the_published_sequence() {
        let mut state = 0;
        let first = [(); 2].map(|()| super::bits(&mut state));
        assert_eq!(first, [0xE220_A839_7B1D_CDAF, 0x6E78_9E6A_A1B9_65F4]);
    }
}
