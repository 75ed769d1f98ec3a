// Inverse kinematics and turns, on one agent's local transforms. The twin of pose/edit/scalar.rs,
// which explains the method.

const BEHIND: f32 = 0.134;
const NUDGE: f32 = 0.1;
const POLE_GRIP: f32 = 4.0;
const TINY: f32 = 1e-30;

// A joint in the model's space.
struct Placed {
    place: u32,
    parent: mat3x3<f32>,
    model: Affine,
}

fn linear_part(m: Affine) -> mat3x3<f32> {
    return transpose(mat3x3(m.x.xyz, m.y.xyz, m.z.xyz));
}

fn origin_of(m: Affine) -> vec3<f32> {
    return vec3(m.x.w, m.y.w, m.z.w);
}

fn rotation_matrix(q: vec4<f32>) -> mat3x3<f32> {
    return linear_part(compose(vec3(0.0), q, vec3(1.0)));
}

fn store_linear(place: u32, columns: mat3x3<f32>) {
    let rows = transpose(columns);
    let origin = origin_of(load_local(place));
    store_local(place, Affine(vec4(rows[0], origin.x), vec4(rows[1], origin.y), vec4(rows[2], origin.z)));
}

// `above` is the model transform of the anchor `stop`.
fn place_joint(base: u32, joint: u32, stop: u32, above: Affine) -> Placed {
    let parent = product(above, climb(base, joints[joint].parent, stop, UNMOVED));
    return Placed(base + joint, linear_part(parent), product(parent, load_local(base + joint)));
}

// Turns it by `own` in all, where its parent has the linear part `parent`.
fn turn_joint(placed: Placed, parent: mat3x3<f32>, own: mat3x3<f32>) {
    let adjugate = transpose(mat3x3(cross(parent[1], parent[2]), cross(parent[2], parent[0]), cross(parent[0], parent[1])));
    let volume = dot(parent[0], cross(parent[1], parent[2]));
    if abs(volume) > TINY {
        store_linear(placed.place, (adjugate * (1.0 / volume)) * (own * linear_part(placed.model)));
    }
}

fn unit_or(vector: vec3<f32>, fallback: vec3<f32>) -> vec3<f32> {
    let squared = dot(vector, vector);
    return select(fallback, vector / sqrt(max(squared, TINY)), squared > TINY);
}

fn across(vector: vec3<f32>, axis: vec3<f32>) -> vec3<f32> {
    return vector - axis * dot(vector, axis);
}

fn look(placed: Placed, edit: Edit) {
    let forward = unit_or(linear_part(placed.model) * edit.axis, vec3(0.0, 0.0, 1.0));
    let wanted = unit_or(edit.aim - origin_of(placed.model), forward);
    let cosine = dot(forward, wanted);
    let weight = edit.weight * saturate((1.0 + cosine) / BEHIND);
    let axis = cross(forward, wanted);
    let whole = vec4(select(axis, unit_or(axis, vec3(0.0)) * edit.sine, cosine < edit.cosine), 1.0 + max(cosine, edit.cosine));
    let part = mix(vec4(0.0, 0.0, 0.0, 1.0), whole / max(length(whole), TINY), weight);
    turn_joint(placed, placed.parent, rotation_matrix(part));
}

fn bend_for(edit: Edit, direction: vec3<f32>) -> vec3<f32> {
    let pole = edit.axis;
    let halfway = unit_or(edit.usual + direction, cross(pole, edit.usual));
    let carried = unit_or(across(reflect(pole, halfway), direction), pole);
    let exact = across(pole, direction);
    return unit_or(mix(carried, unit_or(exact, carried), saturate(POLE_GRIP * dot(carried, exact))), carried);
}

const LEAST_LEVEL: f32 = 0.1;

fn bone_frame(bone: vec3<f32>, about: vec3<f32>) -> mat3x3<f32> {
    let hinge = unit_or(across(about, bone), about);
    return mat3x3(bone, hinge, cross(bone, hinge));
}

fn limb(base: u32, root: Placed, edit: Edit) {
    let middle = place_joint(base, edit.joints.y, edit.joints.x + 1u, root.model);
    let tip = place_joint(base, edit.joints.z, edit.joints.y + 1u, middle.model);
    let upper = origin_of(middle.model) - origin_of(root.model);
    let lower = origin_of(tip.model) - origin_of(middle.model);
    if min(dot(upper, upper), dot(lower, lower)) <= TINY {
        return;
    }
    let upper_length = length(upper);
    let lower_length = length(lower);
    let up = rotation_matrix(edit.rotation)[1];
    let rise = -edit.cosine * dot(up.xz, origin_of(tip.model).xz) / max(up.y, LEAST_LEVEL);
    let aim = edit.aim + origin_of(tip.model) * edit.sine + vec3(0.0, rise, 0.0);
    let goal = mix(upper + lower, aim - origin_of(root.model), edit.weight);
    let old_direction = unit_or(upper + lower, edit.usual);
    let direction = unit_or(goal, old_direction);

    let nudge = bend_for(edit, old_direction);
    let old_bend = unit_or(across(upper, old_direction) + nudge * (NUDGE * edit.weight * upper_length), nudge);
    let wanted_bend = bend_for(edit, direction);
    let bend = unit_or(across(mix(old_bend, wanted_bend, edit.weight), direction), wanted_bend);

    let longest = upper_length + lower_length;
    let shortest = abs(upper_length - lower_length);
    let span = min(max(max(length(goal), shortest), longest * 1e-6), longest);
    let along = (span + (upper_length - lower_length) * longest / span) * 0.5;
    // Not as a ratio: a GPU's quotient of equal numbers need not be one.
    let height = sqrt(max((longest - span) * (longest + span), 0.0)) * sqrt(max((span - shortest) * (span + shortest), 0.0)) / (2.0 * span);
    let new_upper = direction * along + bend * height;
    let new_lower = direction * span - new_upper;

    let old_hinge = cross(old_direction, old_bend);
    let hinge = cross(direction, bend);
    let first = bone_frame(unit_or(new_upper, direction), hinge) * transpose(bone_frame(upper / upper_length, old_hinge));
    let second = bone_frame(unit_or(new_lower, direction), hinge) * transpose(bone_frame(lower / lower_length, old_hinge));
    turn_joint(root, root.parent, first);
    turn_joint(middle, first * middle.parent, second);
    if edit.kind == LIMB_AND_TIP {
        turn_joint(tip, second * tip.parent, rotation_matrix(edit.rotation));
    }
}

// `base` is the place of the agent's first joint.
fn apply_edit(base: u32, edit: Edit) {
    if edit.joints.z >= rig.joints {
        return;
    }
    if edit.kind == TURN {
        let place = base + edit.joints.x;
        store_linear(place, linear_part(load_local(place)) * rotation_matrix(edit.rotation));
        return;
    }
    let placed = place_joint(base, edit.joints.x, 0u, UNMOVED);
    if edit.kind == LOOK {
        look(placed, edit);
    } else {
        limb(base, placed, edit);
    }
}
