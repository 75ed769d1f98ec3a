//! Random numbers as a hash of what they belong to, so that they need no state and no order.

/// Mixes the bits of `x`. The constants are those of Wellons's `lowbias32`.
#[inline(always)]
pub const fn hash(mut x: u32) -> u32 {
    x = (x ^ (x >> 16)).wrapping_mul(0x7feb_352d);
    x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b);
    x ^ (x >> 16)
}

/// The key of one independent sequence, such as the phases of a crowd.
#[inline(always)]
pub const fn key(seed: u64, sequence: u32) -> u32 {
    hash(hash(hash(sequence ^ 0x9e37_79b9) ^ seed as u32) ^ (seed >> 32) as u32)
}

/// Number `index` of the sequence `key`, uniform in `0..1`.
#[inline(always)]
pub const fn unit(key: u32, index: u32) -> f32 {
    (hash(hash(index) ^ key) >> 8) as f32 / (1 << 24) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sequences_are_uniform_and_independent() {
        let a = key(1, 0);
        let b = key(1, 1);
        let mut cells = [0_u32; 64];
        for index in 0..64_000 {
            cells[(unit(a, index) * 8.0) as usize * 8 + (unit(b, index) * 8.0) as usize] += 1;
        }
        // Five standard deviations of a count whose mean is 1,000.
        assert!(cells.iter().all(|count| count.abs_diff(1000) < 160), "{cells:?}");
        assert_ne!(key(1, 0), key(1 + (1 << 32), 0));
    }
}
