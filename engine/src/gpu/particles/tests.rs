//! The shaders' records and constants are Rust's.

use throng_shaders::{PARTICLE_EVENTS, PARTICLE_STEP};

use super::nearby::{NearbyShape, ROW_TEXELS};
use super::pool::{ChunkInfo, EVENT_COLUMNS, SCAN_GROUP, SLOTS_PER_WORD};
use crate::gpu::layout_check::{assert_floats, assert_layout, wgsl_constant};
use crate::particles::clock::TICKS_PER_SECOND;
use crate::particles::effect::rules::column;
use crate::particles::effect::rules::*;
use crate::particles::effect::schedule::Run;
use crate::particles::formula::NOISE_CELLS;
use crate::particles::state::step::*;
use crate::particles::state::walls::{WALL_DEPTH, WallSolid};
use crate::profile::Stage;
use crate::steering::tuning::{CLASS_STRIDE, MOST_IN_CELL};

#[test]
fn records_have_one_layout() {
    assert_layout!(PARTICLE_STEP, Field { position, kind, axis, strength, core, pull, frequency, salt });
    assert_layout!(
        PARTICLE_STEP,
        Obstacle { position, kind, extent, radius, rotation, bounce, friction, kill, attached }
    );
    #[rustfmt::skip]
    assert_layout!(PARTICLE_STEP, EmitterRules {
        position, shape, velocity, inherit, extent, swirl, axis, gravity, drag, push, stiffness, anchor, features,
        half_box, births_per_event, speed, mass, size, spin, least_life, life_choices, capacity, stride, field_count,
        obstacle_count, ticks, members, fields, obstacles, birth_width, value_words, first_force, first_value,
        color_column, opacity_column, scale_column, size_column, look_columns, wall_height, agent_height, teams, serial,
    });
    assert_layout!(PARTICLE_STEP, Frame { position, scale, rotation });
    #[rustfmt::skip]
    assert_layout!(PARTICLE_STEP, InstanceStep {
        before, after, key, now, mode, births, head, first_id, first_run, run_count, first_event, event_count,
        young, takes_strikes,
    });
    assert_layout!(PARTICLE_STEP, Run { first, tick, tick_fraction, period, period_fraction });
    assert_layout!(PARTICLE_STEP, Event { position, tick, velocity, family });
    #[rustfmt::skip]
    assert_layout!(PARTICLE_STEP, NearbyShape {
        cell_mask, cell_width, widest, highest_ground, wall_origin, wall_size, wall_cell, highest_foot,
    });
    assert_layout!(PARTICLE_STEP, WallSolid { center, axis, half_size, foot, radius });
    assert_layout!(PARTICLE_STEP, ChunkInfo { first, slots, death_column, hit_column });
}

#[test]
fn constants_have_one_value() {
    use column::*;
    macro_rules! named {
        ($($name:ident),+) => { [$((stringify!($name), $name as u32)),+] };
    }
    let columns = named![POSITION, VELOCITY, DEATH, ID, ORIENTATION, MOMENTUM, AFTER_BODY];
    let others = named![
        SLOT_GROUP,
        NOISE_PERIOD,
        NOISE_CELLS,
        ROW_TEXELS,
        MOST_IN_CELL,
        CLASS_STRIDE,
        TICKS_PER_SECOND,
        MODE_SKIP,
        SLOTS_PER_WORD,
        MODE_CLEAR,
        EVENT_COLUMNS
    ];
    for (name, value) in CODES.iter().chain(&columns).chain(&others) {
        assert_eq!(wgsl_constant(PARTICLE_STEP, name), *value, "{name}");
    }
    let words =
        ["RUN_WORDS", "FIELD_WORDS", "HIT_WORDS"].map(|name| wgsl_constant(PARTICLE_STEP, name) as usize * 4);
    assert_eq!(words, [size_of::<Run>(), size_of::<Field>(), size_of::<HitRecord>()]);
    assert_floats!(PARTICLE_STEP, WALL_DEPTH);
    assert_eq!(wgsl_constant(PARTICLE_EVENTS, "SCAN_GROUP"), SCAN_GROUP);
}

#[test]
fn a_printed_shader_is_valid_and_has_none_of_the_formula_s_words() {
    let effect = crate::particles::Effect::parse(
        r#"parameters.my_knob = { default = 1, range = [0, 2] }
        [[emitter]]
        capacity = 1
        rate = 1
        lifetime = 1
        position = "vec3(1 / 0, sqrt(-1), 1e-44) + origin"
        velocity = "my_local = noise3(position); my_local * random() + tan(id) + exp(log(lifetime))"
        kill = "atan2(age, time) <= -my_knob || velocity.x == 3e38"
        forces = [{ kind = "gravity" }, { kind = "formula", acceleration = "abs(velocity) % 2" }]"#,
    );
    let printed = super::formulas::print(&effect.unwrap().baked()[0].of_particles);
    assert!(!printed.contains("my_"), "{printed}");
    let source = super::formulas::step_shader(&printed);
    let module = naga::front::wgsl::parse_str(&source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
    naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default())
        .validate(&module)
        .unwrap();
}

/// WGSL has no exhaustive match, so this stands in for one.
#[test]
fn the_shader_tests_for_every_kind_of_shape_field_and_obstacle() {
    let prefixes = ["SHAPE_", "FIELD_", "SOLID_"];
    let kinds = CODES
        .iter()
        .map(|(name, _)| name)
        .filter(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)));
    for kind in kinds {
        let tests = [format!(".kind, {kind},"), format!(".shape == {kind}")];
        assert!(tests.iter().any(|test| PARTICLE_STEP.source.contains(test)), "{kind}");
    }
}

#[test]
fn the_sort_is_a_stable_sort() {
    use super::sort::{DIGITS, SORT_TILE, Sorter};
    use crate::gpu::Context;
    use crate::math::random::hash;
    use crate::test_support::test_gpu;

    assert_eq!(
        ["SORT_TILE", "DIGITS"].map(|name| wgsl_constant(throng_shaders::SORT, name)),
        [SORT_TILE, DIGITS]
    );
    let Some(gpu) = test_gpu(&Default::default()) else { return };
    let context = Context::new(&gpu.device, &gpu.queue).unwrap();
    let sorter = Sorter::new(&context);
    let counts = [0, 1, 255, 257, SORT_TILE - 1, SORT_TILE + 1, SORT_TILE * SCAN_GROUP + 1];
    for (count, key_bits) in
        counts.map(|count| (count, u32::MAX)).into_iter().chain([(9000, 0x0100_0301), (9000, 0)])
    {
        let mut pairs: Vec<_> = (0..count).map(|index| [hash(index) & key_bits, index]).collect();
        let amount = context.buffer_with("amount", &[count * 6], wgpu::BufferUsages::STORAGE);
        let buffers = sorter.buffers(&context, count + 5000, &amount, 6, None);
        context.upload(&buffers.pairs, 0, &pairs);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        context.compute_pass(&mut encoder, Stage::DrawParticles, "sort", |pass| {
            sorter.sort(&context, pass, &buffers, count + 5000)
        });
        gpu.queue.submit([encoder.finish()]);
        pairs.sort_by_key(|[key, _]| *key);
        assert!(
            context.read::<[u32; 2]>(&buffers.pairs, 0..u64::from(count) * 8).unwrap() == pairs,
            "{count}"
        );
    }
}
