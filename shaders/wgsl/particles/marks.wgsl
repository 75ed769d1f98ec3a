// A set of marks, two bits for each slot of an emitter, with a prefix sum that ranks them. A shader that
// includes this declares `marks`.
//
// The buffer is cut into blocks. Each has a word of marks for each thread of `rank`; then for each of those
// the marks before it in the block; then the marks before the block.

const MARK_BLOCK: u32 = 2u * SCAN_GROUP + 1u;
const SLOTS_PER_WORD: u32 = 16u;

// Where the word of marks number `index` is.
fn mark_address(index: u32) -> u32 {
    return index / SCAN_GROUP * MARK_BLOCK + index % SCAN_GROUP;
}

fn block_sum_address(block: u32) -> u32 {
    return block * MARK_BLOCK + 2u * SCAN_GROUP;
}

// The marks in the words before number `index`.
fn marks_before(index: u32) -> u32 {
    return marks[block_sum_address(index / SCAN_GROUP)] + marks[mark_address(index) + SCAN_GROUP];
}
