// One atomic keeps a sample's nearest depth together with its surface.

@group(1) @binding(3) var<storage, read_write> samples: array<atomic<u64>>;

fn write_sample(index: u32, key: u32, surface: u32) {
    atomicMax(&samples[index], (u64(key) << 32u) | u64(surface));
}
