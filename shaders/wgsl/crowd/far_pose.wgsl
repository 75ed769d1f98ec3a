// Finds a far agent's pose in its character's table: the twin of `PoseRows::find` in visibility/pose_rows.rs.
// The shader that includes this declares `layers` and `source`.

// `clip` is the row of its start, how many rows follow that, and the rows a second.
fn far_row(layer: LayerRecord) -> u32 {
    let clip = source.far_clips[min(layer.clip & 0xffffu, MOST_FAR_CLIPS - 1u)];
    return u32(clip.x + clamp(floor(layer.time * clip.z + 0.5), 0.0, clip.y));
}

fn moves_whole_body(layer: LayerRecord) -> bool {
    return layer.clip >> 24u == 0u && layer_mode(layer) != ADD;
}

// `first` is the index in `layers` of the agent's first layer, and `plane` the step to its next.
fn far_pose(first: u32, plane: u32) -> u32 {
    let first_layer = layers[first];
    let count = layer_count(first_layer);
    var covered = 0.0;
    if (first_layer.clip & MIXED) != 0u {
        for (var index = 0u; index < count; index++) {
            let layer = layers[first + index * plane];
            covered += select(0.0, layer.weight, moves_whole_body(layer) && layer_mode(layer) == COVER);
        }
    }
    var heaviest = LayerRecord(first_layer.clip, first_layer.time, 0.0);
    var second = heaviest;
    for (var index = 0u; index < count; index++) {
        var layer = layers[first + index * plane];
        layer.weight *= select(1.0, max(1.0 - covered, 0.0), layer_mode(layer) == BLEND) * f32(moves_whole_body(layer));
        if layer.weight > heaviest.weight {
            second = heaviest;
            heaviest = layer;
        } else if layer.weight > second.weight {
            second = layer;
        }
    }
    let share = second.weight / max(heaviest.weight + second.weight, LEAST_WEIGHT);
    return far_row(heaviest) | (far_row(second) << 12u) | (u32(share * 255.0 + 0.5) << 24u);
}
