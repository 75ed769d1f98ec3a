// The twin of animation/locomotion.rs. It reads `table`.

struct Stride {
    // Each a speed, a duration and a clip. The idle clip has a speed of zero.
    slow: vec3<f32>,
    fast: vec3<f32>,
    share: f32,
    // Strides a second.
    rate: f32,
}

fn stride_of(gaits: u32, scale: f32, speed: f32) -> Stride {
    let pace = select(0.0, speed / scale, scale > 0.0);
    let head = table[gaits];
    var slow = vec3(0.0, head.yz);
    var fast = table[gaits + 1u].xyz;
    for (var next = 2u; next <= u32(head.x) && fast.x < abs(pace); next++) {
        slow = fast;
        fast = table[gaits + next].xyz;
    }
    var share = min((abs(pace) - slow.x) / (fast.x - slow.x), 1.0);
    share = select(share, sqrt(share), slow.x == 0.0);
    let covered = mix(slow.x * slow.y, fast.x * fast.y, share);
    return Stride(slow, fast, share, select(0.0, pace / covered, covered > 0.0));
}
