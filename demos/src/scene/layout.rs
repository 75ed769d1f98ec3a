//! Where the nth agent goes, so that a crowd is evenly spread at any count.

/// The column and the row of tile `index`, in a square that grows from a corner.
pub(crate) fn tile(index: usize) -> [f32; 2] {
    let shell = index.isqrt();
    let along = index - shell * shell;
    if along < shell { [shell, along] } else { [along - shell, shell] }.map(|at| at as f32)
}

/// The same for one that grows to both sides of its first tile.
pub(crate) fn centred_tile(index: usize) -> [f32; 2] {
    let [column, row] = tile(index);
    [(column / 2.0).ceil() * if column % 2.0 == 0.0 { -1.0 } else { 1.0 }, row]
}

/// The share of the way round for the `nth` on a loop. However many there are, they are spread about evenly.
pub(crate) fn spread(nth: usize) -> f32 {
    (nth as f64 * 0.618_033_988_749_895).fract() as f32 * (1.0 - f32::EPSILON)
}

/// The numbers of `count` evenly spaced places round a loop, in the order that [`spread`] comes to them.
pub(crate) fn spread_order(count: usize) -> Vec<usize> {
    (0..count).map(|nth| (0..count).filter(|other| spread(*other) < spread(nth)).count()).collect()
}

#[cfg(test)]
mod tests {
    use crate::scene::layout::spread_order;

    #[test]
    fn every_place_is_taken_once_and_the_first_few_are_far_apart() {
        let mut places = spread_order(48);
        places[..6].sort_unstable();
        assert!(places[..6].windows(2).all(|pair| pair[1] - pair[0] >= 4), "{places:?}");
        places.sort_unstable();
        assert!(places.into_iter().eq(0..48));
    }
}
