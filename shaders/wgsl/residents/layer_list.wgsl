// The heaviest layers of those pushed, in the order pushed: the twin of `LayerList` in animation/mixer.rs.

@group(0) @binding(6) var<storage, read_write> layers: array<LayerRecord>;

var<private> pushed: array<LayerRecord, MOST_LAYERS + 1u>;
var<private> pushed_count: u32;
// The weight of the heaviest layer that was left out.
var<private> weight_floor: f32;
// How many of the first layers always stay.
var<private> base_layers: u32;

fn push_layer(layer: LayerRecord) {
    pushed[pushed_count] = layer;
    pushed_count++;
}

// Leaves out the lightest layer if there is one too many. The only blended one stays.
fn trim_layers() {
    if pushed_count <= MOST_LAYERS {
        return;
    }
    var blended = 0u;
    for (var index = 0u; index < pushed_count; index++) {
        blended += u32(layer_mode(pushed[index]) == BLEND);
    }
    var lightest = 0u;
    var least = 2.0;
    for (var index = base_layers; index < pushed_count; index++) {
        if (blended > 1u || layer_mode(pushed[index]) != BLEND) && pushed[index].weight < least {
            lightest = index;
            least = pushed[index].weight;
        }
    }
    for (var index = lightest + 1u; index < pushed_count; index++) {
        pushed[index - 1u] = pushed[index];
    }
    weight_floor = max(weight_floor, least);
    pushed_count--;
}

// As `Layers::new`: the blended layers come first and their weights sum to one. `flags` may hold EDITED.
fn store_layers(flags: u32) {
    var total = 0.0;
    var shared_bits = flags | (pushed_count << 16u);
    for (var index = 0u; index < pushed_count; index++) {
        if index >= base_layers {
            pushed[index].weight = max(pushed[index].weight - weight_floor, LEAST_WEIGHT);
        }
        total += select(0.0, pushed[index].weight, layer_mode(pushed[index]) == BLEND);
        shared_bits |= select(0u, MIXED, pushed[index].clip > 0xffffu);
    }
    var plane = 1u;
    for (var mode = BLEND; mode <= ADD && plane <= pushed_count; mode++) {
        for (var index = 0u; index < pushed_count; index++) {
            let layer = pushed[index];
            if layer_mode(layer) == mode {
                let weight = layer.weight / select(1.0, total, mode == BLEND);
                layers[plane * block.capacity + resident] = LayerRecord(layer.clip | shared_bits, layer.time, weight);
                plane++;
            }
        }
    }
}
