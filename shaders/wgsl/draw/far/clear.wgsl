// Clears the rows that the last frame wrote, and then its bands.

@group(1) @binding(1) var<storage, read_write> bands: array<vec2<u32>>;
@group(1) @binding(2) var<storage, read_write> coverage: array<u32>;
@group(1) @binding(3) var<storage, read_write> samples: array<vec2<u32>>;

fn was_written(layer: u32, row: u32) -> bool {
    let rows = rows_of(bands[layer]);
    return row >= rows.x && row < rows.y;
}

// A workgroup takes a row of pixels.
@compute @workgroup_size(FAR_THREADS)
fn clear_rows(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let row = group.x;
    if was_written(0u, row) {
        let count = frame.size.x * frame.samples_across * frame.samples_across;
        for (var index = thread; index < count; index += FAR_THREADS) {
            samples[row * count + index] = vec2(0u);
        }
    }
    if was_written(1u, row) {
        let count = frame.size.x * COVERAGE_WORDS;
        for (var index = thread; index < count; index += FAR_THREADS) {
            coverage[row * count + index] = 0u;
        }
    }
}

@compute @workgroup_size(2)
fn clear_bands(@builtin(local_invocation_index) layer: u32) {
    bands[layer] = vec2(0u);
}
