// Finds a far agent's pose in its character's table: the twin of `PoseRows::find` in visibility/pose_rows.rs.
// The shader that includes this declares `layers` and `far_clips`.

const MOST_FAR_CLIPS: u32 = 1024u;

// `clip` is the row of its start, how many rows follow that, and the rows a second.
fn far_row(layer: LayerRecord) -> u32 {
    let clip = far_clips[min(layer.clip & 0xffffu, MOST_FAR_CLIPS - 1u)];
    return u32(clip.x + clamp(floor(layer.time * clip.z + 0.5), 0.0, clip.y));
}

fn moves_whole_body(layer: LayerRecord) -> bool {
    return layer.clip >> 24u == 0u && layer_mode(layer) != ADD;
}

// `first` is the index in `layers` of the agent's first layer, and `plane` the step to its next.
fn far_pose(first: u32, plane: u32) -> u32 {
    let count = layer_count(layers[first]);
    var covered = 0.0;
    for (var index = 0u; index < count; index++) {
        let layer = layers[first + index * plane];
        covered += select(0.0, layer.weight, moves_whole_body(layer) && layer_mode(layer) == COVER);
    }
    var rows = vec2(far_row(layers[first]));
    var weights = vec2(0.0);
    for (var index = 0u; index < count; index++) {
        let layer = layers[first + index * plane];
        let weight = layer.weight * select(1.0, max(1.0 - covered, 0.0), layer_mode(layer) == BLEND);
        if moves_whole_body(layer) && weight > weights.x {
            rows = vec2(far_row(layer), rows.x);
            weights = vec2(weight, weights.x);
        } else if moves_whole_body(layer) && weight > weights.y {
            rows.y = far_row(layer);
            weights.y = weight;
        }
    }
    let share = weights.y / max(weights.x + weights.y, LEAST_WEIGHT);
    return rows.x | rows.y << 12u | u32(share * 255.0 + 0.5) << 24u;
}
