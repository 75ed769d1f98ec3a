// Which births get which slots, from the ranked marks of `survey.wgsl`. The twin of the engine's
// `particles::vacancies`.

// How many idle and freed slots an entity has.
fn free_slots(member: u32) -> vec2<u32> {
    let words = rules.stride / 32u;
    let middle = marks_before((2u * member + 1u) * words);
    return vec2(middle - marks_before(2u * member * words), marks_before((2u * member + 2u) * words) - middle);
}

// The entity's free slot of `rank`, counted from its first slot.
fn free_slot(member: u32, rank: u32) -> u32 {
    let first = member * (rules.stride / SLOTS_PER_WORD);
    let wanted = marks_before(first) + rank;
    var low = first;
    var high = first + rules.stride / SLOTS_PER_WORD;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if marks_before(middle) <= wanted {
            low = middle;
        } else {
            high = middle;
        }
    }
    var bits = marks[mark_address(low)];
    for (var skipped = min(wanted - marks_before(low), 31u); skipped > 0u; skipped--) {
        bits &= bits - 1u;
    }
    return ((low - first) * 32u + firstTrailingBit(bits)) % rules.stride;
}

// The birth that takes the slot of `rank`.
fn admitted_birth(births: u32, free: vec2<u32>, rank: u32) -> u32 {
    if rank < free.x || births <= free.x + free.y {
        return rank;
    }
    let rest = births - free.x;
    // The spacing's 32 bits of fraction, by long division.
    var remainder = rest % free.y;
    var fraction = 0u;
    for (var bit = 0u; bit < 32u; bit++) {
        let fits = u32(2u * remainder >= free.y);
        remainder = 2u * remainder - fits * free.y;
        fraction = 2u * fraction + fits;
    }
    let later = rank - free.x;
    return free.x + later * (rest / free.y) + multiply_high(later, fraction);
}

// Points a ribbon's birth of `rank`, one of `count`, to the one before it.
fn link(member: u32, slot: u32, rank: u32, count: u32) {
    // The first birth alone reads and writes the newest slot, so no other thread races with it.
    var previous = free_slot(member, select(rank, count, rank == 0u) - 1u);
    if rank == 0u {
        let last = previous;
        let newest = select(0u, MOST_HITS * HIT_WORDS, has(HAS_REPORTS)) + member;
        previous = counters.rest[newest];
        counters.rest[newest] = last;
    }
    put(link_column(), slot, previous);
}
