//! Compares the pixels of two pictures. The engine's tests include this file too, so it imports nothing.

/// How many pixels have a channel that is more than `by` from the other picture's.
pub fn count_differing<const CHANNELS: usize>(a: &[[u8; CHANNELS]], b: &[[u8; CHANNELS]], by: u8) -> usize {
    a.iter().zip(b).filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > by)).count()
}
