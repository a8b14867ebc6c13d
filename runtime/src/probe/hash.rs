//! Hashes that need no state and no allocation.

/// The output function of SplitMix64.
pub fn scramble(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// A hash of a sequence.
pub fn hash(parts: impl IntoIterator<Item = u64>) -> u64 {
    let parts = parts.into_iter();
    parts.fold(1, |hash, part| scramble(hash ^ part).wrapping_add(1))
}
