//! How one row of a block is stored in each of its keys, in only the bytes that change.
//!
//! A row is sixteen *halves* of 16 bits. Each is `base + factor * code`, with wrapping arithmetic, where
//! the code takes none, one or two bytes of a key. So one byte shuffle, one multiplication and one
//! addition decode the row, whatever its tracks take.

use fearless_simd::{prelude::*, u8x32, u16x16, u32x8};

use crate::math::wide::LANES;

const HALVES: usize = 2 * LANES;

/// A shuffle stays within a side of the row, which is four lanes and takes up to this many bytes.
const SIDE: usize = 16;

/// A code of one byte is shuffled into both bytes of its half, which multiplies it by 257. This undoes that.
const INVERSE_OF_257: u16 = 0xff01;

/// The bytes of a key around one row's. Those of its first side end in the middle, where those of its
/// second side start, so one load brings each to its half of a register.
pub(crate) type Window = [u8; 2 * SIDE];

#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
#[repr(align(32))]
pub(crate) struct RowCode {
    /// For each half, where the low and the high byte of its code are in its side of the [`Window`].
    sources: [[u8; 2]; HALVES],
    factors: [u16; HALVES],
    bases: [u16; HALVES],
}

impl RowCode {
    /// The shortest exact code for a row's words in every key, and the bytes that each side then takes.
    pub fn fit(keys: &[[u32; LANES]]) -> (Self, [usize; 2]) {
        let mut code = Self::default();
        let mut bytes = [0; 2];
        for half in 0..HALVES {
            let (base, step, span) = progression(keys.iter().map(|words| half_of(words, half)));
            code.bases[half] = base;
            if span == 0 {
                continue;
            }
            let short = span / step <= u16::from(u8::MAX);
            let length = if short { 1 } else { 2 };
            let side = half / LANES;
            let low = if side == 0 { SIDE - bytes[0] - length } else { bytes[1] };
            code.sources[half] = [low as u8, (low + length - 1) as u8];
            code.factors[half] = if short { step.wrapping_mul(INVERSE_OF_257) } else { 1 };
            bytes[side] += length;
        }
        (code, bytes)
    }

    /// Stores one of the keys that it was [fitted](Self::fit) to.
    pub fn write(&self, words: &[u32; LANES], window: &mut Window) {
        for half in (0..HALVES).filter(|half| self.factors[*half] != 0) {
            let [low, high] = self.sources[half].map(|source| half / LANES * SIDE + usize::from(source));
            let offset = half_of(words, half).wrapping_sub(self.bases[half]);
            if low == high {
                window[low] = (offset / self.factors[half].wrapping_mul(257)) as u8;
            } else {
                [window[low], window[high]] = offset.to_le_bytes();
            }
        }
    }

    /// Whether a lane's word is the same in every key.
    #[inline(always)]
    pub fn is_constant(&self, lane: usize) -> bool {
        self.factors.as_chunks::<2>().0[lane % LANES] == [0; 2]
    }

    /// One lane's word.
    #[inline(always)]
    pub fn word(&self, window: &Window, lane: usize) -> u32 {
        let lane = lane % LANES;
        let bytes = &window[2 * lane / LANES * SIDE..][..SIDE];
        let half = |half: usize| {
            let code = self.sources[half].map(|source| bytes[usize::from(source) % SIDE]);
            self.bases[half].wrapping_add(self.factors[half].wrapping_mul(u16::from_le_bytes(code)))
        };
        u32::from(half(2 * lane)) | u32::from(half(2 * lane + 1)) << 16
    }

    /// The words of all lanes.
    #[inline(always)]
    pub fn words<S: Simd>(&self, simd: S, window: &Window) -> u32x8<S> {
        let sources = u8x32::from_slice(simd, self.sources.as_flattened());
        let codes: u16x16<S> =
            u8x32::load_array_ref(simd, window).swizzle_dyn_within_blocks(sources).bitcast();
        let factors = u16x16::load_array_ref(simd, &self.factors);
        (codes * factors + u16x16::load_array_ref(simd, &self.bases)).bitcast()
    }
}

fn half_of(words: &[u32; LANES], half: usize) -> u16 {
    (words[half / 2] >> (half % 2 * 16)) as u16
}

/// The least of some values, the largest step that leads from it to all, and how far the farthest is.
/// They may wrap around, as signed numbers near zero do.
fn progression(mut values: impl Iterator<Item = u16>) -> (u16, u16, u16) {
    let first = values.next().unwrap_or(0);
    let mut least = 0_i16;
    let mut most = 0_i16;
    let mut step = 0_u16;
    for offset in values.map(|value| value.wrapping_sub(first).cast_signed()) {
        least = least.min(offset);
        most = most.max(offset);
        // Euclid's algorithm for the greatest common divisor.
        let mut rest = if step == 1 { 0 } else { offset.unsigned_abs() };
        while rest != 0 {
            (step, rest) = (rest, step % rest);
        }
    }
    (first.wrapping_add_signed(least), step, most.abs_diff(least))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::InstructionSet;

    /// The bytes of one key, once every key has been found to come back whole.
    fn round_trip(keys: &[[u32; LANES]]) -> usize {
        let (code, [first, second]) = RowCode::fit(keys);
        for words in keys {
            let mut window = Window::default();
            code.write(words, &mut window);
            // What lies around belongs to other rows.
            window[..SIDE - first].fill(0xa5);
            window[SIDE + second..].fill(0x5a);
            assert_eq!(&std::array::from_fn(|lane| code.word(&window, lane)), words);
            for set in InstructionSet::available() {
                let wide =
                    fearless_simd::dispatch!(set.level(), simd => code.words(simd, &window).to_array());
                assert_eq!(&wide, words, "{set}");
            }
        }
        first + second
    }

    #[test]
    fn a_half_takes_only_the_bytes_that_its_values_need() {
        let bytes = |values: &[u32]| {
            round_trip(&Vec::from_iter(values.iter().map(|value| [7, 7, 7, 7, 7, *value, 7, 7])))
        };
        assert_eq!(bytes(&[0x1234_5678; 3]), 0);
        assert_eq!(bytes(&[1000, 1001, 1255]), 1);
        assert_eq!(bytes(&[1000, 1001, 1256]), 2);
        assert_eq!(bytes(&[0xfff0, 0x0003, 0x0010]), 1, "across zero");
        assert_eq!(bytes(&[5, 5 + 37, 5 + 37 * 255]), 1, "in steps");
        assert_eq!(bytes(&[0x0000, 0x0100, 0x8000, 0xff00]), 1, "a float without its last byte");
        assert_eq!(bytes(&[0, 0x0001_0001, 0x7fff_8000]), 4);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_words_come_back_on_every_instruction_set(
            mut keys in prop::collection::vec(any::<[u32; LANES]>(), 1..6),
            kept in any::<[u32; LANES]>(),
            shifts in prop::array::uniform8(0..32_u32),
        ) {
            for (lane, word) in keys.iter_mut().flat_map(|words| words.iter_mut().enumerate()) {
                *word &= kept[lane] >> shifts[lane];
            }
            round_trip(&keys);
        }
    }
}
