// Draws a mesh for each listed piece.

@group(1) @binding(0) var<storage, read> pieces: array<Piece>;

struct Vertex {
    @builtin(instance_index) piece: u32,
    @location(0) position: vec3<f32>,
    @location(1) color: vec3<f32>,
}

struct Corner {
    @builtin(position) clip: vec4<f32>,
    // From the eye, which keeps its derivatives precise far from the origin.
    @location(0) offset: vec3<f32>,
    @location(1) color: vec3<f32>,
}

fn place(in: Vertex) -> vec3<f32> {
    let piece = pieces[in.piece];
    return piece.position + turn(piece.rotation, in.position * piece.scale);
}

@vertex
fn corner(in: Vertex) -> Corner {
    let color = vec3(unpack2x16float(pieces[in.piece].red_green), pieces[in.piece].blue);
    let position = place(in);
    return Corner(view.clip_from_world * vec4(position, 1.0), position - view.eye, color * in.color);
}

@vertex
fn caster(in: Vertex) -> @builtin(position) vec4<f32> {
    return cast_clip(place(in));
}

@fragment
fn facet(in: Corner) -> @location(0) vec4<f32> {
    let across = cross(dpdy(in.offset), dpdx(in.offset));
    let normal = across * inverseSqrt(max(dot(across, across), 1e-36));
    return vec4(to_target(shade(in.color, in.offset + view.eye, faceForward(normal, in.offset, normal))), 1.0);
}
