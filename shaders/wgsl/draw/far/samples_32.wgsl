// Without 64-bit atomics the kernel runs twice: for the nearest depths, and then for the surfaces that have them.

@group(1) @binding(3) var<storage, read_write> samples: array<atomic<u32>>;

fn write_sample(index: u32, key: u32, surface: u32) {
    let nearest = atomicLoad(&samples[2u * index + 1u]);
    if frame.phase == 0u && nearest < key {
        atomicMax(&samples[2u * index + 1u], key);
    } else if frame.phase == 1u && nearest == key {
        atomicMax(&samples[2u * index], surface);
    }
}
