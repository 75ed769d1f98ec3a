//! What particles look like, in tiny pictures of a known scene.

use std::sync::Arc;

use throng::Simulation;
use throng::asset::RawImage;
use throng::embed::{Camera, RenderOptions, Renderer, TargetFormat, Targets, ToneMapper, wgpu};
use throng::glam::{Mat4, Vec3, camera::rh::proj::directx::orthographic};
use throng::particles::{Draw, Texture};

use crate::*;

/// Pixels. The picture shows 4 m, looking along -Z from z = 10.
const SIDE: u32 = 64;

#[derive(Clone, Copy, Debug)]
struct Studio {
    path: Path,
    samples: u32,
    reversed_z: bool,
    readable_depth: bool,
    tone_mapped: bool,
    /// Whether the renderer has drawn into the targets before.
    second_frame: bool,
}

const USUAL: Studio = Studio {
    path: Path::Gpu,
    samples: 1,
    reversed_z: false,
    readable_depth: true,
    tone_mapped: false,
    second_frame: false,
};

/// Linear colours, from 0 to 255.
struct Picture(Vec<[u8; 4]>);

impl Picture {
    fn at(&self, x: f32, y: f32) -> [u8; 3] {
        let [r, g, b, _] = self.0[((2.0 - y) * 16.0) as usize * SIDE as usize + ((x + 2.0) * 16.0) as usize];
        [r, g, b].map(|part| (255.0 * ((f32::from(part) / 255.0 + 0.055) / 1.055).powf(2.4)) as u8)
    }

    #[track_caller]
    fn assert(&self, x: f32, y: f32, expected: [u8; 3]) {
        let found = self.at(x, y);
        assert!(
            (0..3).all(|part| found[part].abs_diff(expected[part]) <= 12),
            "at {x}, {y}: {found:?}, not {expected:?}"
        );
    }
}

impl Studio {
    /// After half a second.
    fn shoot(self, effects: &[Effect]) -> Option<Picture> {
        use wgpu::{TextureFormat::*, TextureUsages as Usage};
        let gpu = GPU.as_ref()?;
        let texture = |format, sample_count, usage| {
            let size = wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 };
            let dimension = wgpu::TextureDimension::D2;
            let usage = usage | Usage::RENDER_ATTACHMENT;
            let descriptor = wgpu::TextureDescriptor {
                label: None,
                size,
                mip_level_count: 1,
                sample_count,
                dimension,
                format,
                usage,
                view_formats: &[],
            };
            gpu.device.create_texture(&descriptor).create_view(&Default::default())
        };
        let mut format = TargetFormat::new(
            if self.tone_mapped { Rgba16Float } else { Rgba8UnormSrgb },
            Depth24PlusStencil8,
        );
        format.samples = self.samples;
        format.reversed_z = self.reversed_z;
        let mut options = RenderOptions::default();
        options.ground = false;
        options.sky = false;
        options.lighting.haze = 0.0;
        options.lighting.to_sun = Vec3::Z;
        options.lighting.sun_color = Vec3::ONE;
        options.lighting.sky_color = Vec3::ZERO;
        options.lighting.horizon_color = Vec3::ZERO;
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue, format, options).unwrap();

        let mut world = throng::hecs::World::new();
        let mut simulation = Simulation::new(settings(self.path));
        world.spawn_batch(effects.iter().map(|effect| (Emitter::new(effect.clone()),)));
        simulation.step(&mut world, 0.5).unwrap();
        let (near, far) = if self.reversed_z { (20.0, 1.0) } else { (1.0, 20.0) };
        let camera = Camera::new(
            Mat4::from_translation(Vec3::NEG_Z * 10.0),
            orthographic(-2.0, 2.0, -2.0, 2.0, near, far),
            [SIDE; 2],
        );

        let shown = texture(Rgba8UnormSrgb, 1, Usage::COPY_SRC);
        let drawn =
            if self.tone_mapped { texture(format.color, 1, Usage::TEXTURE_BINDING) } else { shown.clone() };
        let color = if self.samples > 1 {
            texture(format.color, self.samples, Usage::empty())
        } else {
            drawn.clone()
        };
        let depth = texture(
            format.depth,
            self.samples,
            if self.readable_depth { Usage::TEXTURE_BINDING | Usage::COPY_SRC } else { Usage::empty() },
        );
        let mut targets = Targets::new(&color, &depth);
        targets.resolve = (self.samples > 1).then_some(&drawn);
        targets.clear = Some(wgpu::Color::BLACK);
        let mut frame = || {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            renderer.prepare(&mut simulation, &camera, &mut encoder).unwrap();
            renderer.draw(&targets, &mut encoder).unwrap();
            encoder
        };
        if self.second_frame {
            gpu.queue.submit([frame().finish()]);
        }
        let mut encoder = frame();
        if self.tone_mapped {
            ToneMapper::new(&gpu.device, Rgba8UnormSrgb)
                .unwrap()
                .apply(&drawn, &shown, &mut encoder)
                .unwrap();
        }
        let context = throng::internal::Context::new(&gpu.device, &gpu.queue).unwrap();
        let bytes = u64::from(SIDE * SIDE * 4);
        let buffer = context.buffer("picture", bytes, wgpu::BufferUsages::empty());
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(SIDE * 4), ..Default::default() };
        let into = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(shown.texture().as_image_copy(), into, shown.texture().size());
        gpu.queue.submit([encoder.finish()]);
        gpu.wait().unwrap();
        Some(Picture(context.read(&buffer, 0..bytes).unwrap()))
    }
}

/// One particle, half way through its life in the picture.
fn one(keys: &str, look: &str) -> Effect {
    effect(&format!("capacity = 1\nrate = 1\nlifetime = 1\n{keys}\nlook = {{ {look} }}"))
}

#[test]
fn alpha_sprites_of_different_effects_cover_each_other_by_depth() {
    let veil = |z: f32, color: &str| {
        one(
            &format!("size = 2\nposition = [0, 0, {z}]"),
            &format!("texture = 'disc', blend = 'alpha', opacity = 0.5, color = {color}"),
        )
    };
    for path in paths() {
        let veils = [veil(0.0, "[0, 1, 0]"), veil(1.0, "[1, 0, 0]"), veil(-1.0, "[0, 0, 1]")];
        let Some(picture) = (Studio { path, ..USUAL }).shoot(&veils) else { return };
        picture.assert(0.0, 0.0, [128, 64, 32]);
        picture.assert(0.9, 0.9, [0; 3]);
    }
}

#[test]
fn smoke_hides_the_additive_light_behind_it_and_none_in_front() {
    let smoke = one("size = 8", "texture = 'disc', blend = 'alpha', opacity = 0.75, color = [0, 0, 0]");
    let glowing = |x: f32, y: f32, z: f32, look: &str| {
        let size = if look.contains("points") { 1.0 / 16.0 } else { 0.6 };
        one(&format!("size = {size}\nposition = [{x}, {y}, {z}]"), &format!("{look}, color = [0.8, 0, 0]"))
    };
    let places = [(-1.03, 1.03, -1.0), (1.03, 1.03, 1.0), (-1.03, -1.03, -1.0), (1.03, -1.03, 1.0)];
    let looks = ["texture = 'disc'", "texture = 'disc'", "kind = 'points'", "kind = 'points'"];
    let mut effects =
        Vec::from_iter(places.iter().zip(looks).map(|(&(x, y, z), look)| glowing(x, y, z, look)));
    effects.push(smoke);
    for studio in
        paths().map(|path| Studio { path, ..USUAL }).chain([Studio { readable_depth: false, ..USUAL }])
    {
        let Some(picture) = studio.shoot(&effects) else { return };
        for (x, y, z) in places {
            picture.assert(x, y, [if z < 0.0 { 51 } else { 204 }, 0, 0]);
        }
    }
}

#[test]
fn a_lit_sprite_takes_the_light_that_reaches_it() {
    let puff = |x: f32, lit: bool| {
        let look = format!("texture = 'disc', blend = 'alpha', color = [0.5, 0.5, 0.5], lit = {lit}");
        one(&format!("size = 0.8\nposition = [{x}, 0, 0]"), &look)
    };
    let lamp = one("position = [1.5, 0, 1]", "kind = 'hidden', color = [1, 0, 0], light = { range = 2 }");
    let Some(picture) = USUAL.shoot(&[puff(-1.5, true), puff(0.0, false), puff(1.5, true), lamp]) else {
        return;
    };
    picture.assert(-1.5, 0.0, [89; 3]);
    picture.assert(0.0, 0.0, [127; 3]);
    picture.assert(1.5, 0.0, [173, 89, 89]);
}

#[test]
fn alpha_sprites_at_one_depth_are_drawn_in_the_order_of_their_slots() {
    // Only the youngest few hundred, which have the last slots, are green.
    let pile = effect(
        "capacity = 30000\nrate = 40000\nlifetime = 0.75\nsize = 0.25
        look = { texture = 'disc', blend = 'alpha', color = [[0, [0, 1, 0]], [0.01, [0, 1, 0]], [0.02, [1, 0, 0]]] }",
    );
    let veil =
        one("size = 1\nposition = [0.5, 0, 0]", "texture = 'disc', blend = 'alpha', color = [0, 0, 1]");
    let Some(picture) = USUAL.shoot(&[pile, veil]) else { return };
    picture.assert(-0.03, 0.03, [0, 255, 0]);
    picture.assert(0.08, 0.03, [0, 0, 255]);
}

#[test]
fn geometry_hides_points_and_softens_sprites_in_every_kind_of_target() {
    let effects = [
        // A blue wall over the left half, with its face at z = 0.
        one("size = 4\nposition = [-2, 0, -2]", "kind = 'mesh', color = [0, 0, 1]"),
        one("size = 1\nposition = [0, 1, 0.5]", "texture = 'disc', color = [1, 0, 0], softness = 1"),
        // Each is as wide as a pixel.
        one("size = 0.0625\nposition = [-1.03, -1.03, -1]", "kind = 'points', color = [0, 0.5, 0]"),
        one("size = 0.0625\nposition = [-0.53, -1.03, 1]", "kind = 'points', color = [0, 0.5, 0]"),
        one("size = 0.0625\nposition = [1.03, -1.03, -1]", "kind = 'points', color = [0, 0.5, 0]"),
    ];
    let studios = [
        USUAL,
        Studio { samples: 4, reversed_z: true, path: Path::Simd, ..USUAL },
        Studio { readable_depth: false, ..USUAL },
    ];
    for studio in studios {
        let Some(picture) = studio.shoot(&effects) else { return };
        picture.assert(0.2, 1.0, [255, 0, 0]);
        picture.assert(-0.2, 1.0, [if studio.readable_depth { 128 } else { 255 }, 0, 255]);
        picture.assert(-1.03, -1.03, [0, 0, 255]);
        picture.assert(-0.53, -1.03, [0, 128, 255]);
        picture.assert(1.03, -1.03, [0, 128, 0]);
    }
}

#[test]
fn tiny_sprites_look_the_same_whether_they_are_summed_or_rasterised() {
    let wall = one("size = 4\nposition = [-2, 0, 2]", "kind = 'mesh', color = [0, 0, 1]");
    // Only the capacity differs, and decides the way. The sizes are on both sides of the limit.
    let haze = |capacity: u32| {
        effect(&format!(
            "capacity = {capacity}\nrate = 20000\nlifetime = 0.6\nsize = [0.05, 0.2]\nshape = {{ kind = 'box', size = [5, 3, 1] }}\n\
             look = {{ texture = 'disc', color = [0.04, 0.02, 0] }}"
        ))
    };
    let light = |picture: &Picture, [left, right]: [f32; 2]| {
        let places = (0..900)
            .map(|at| (left + (right - left) * (at % 30) as f32 / 30.0, (at / 30) as f32 / 15.0 - 1.0));
        places.map(|(x, y)| f32::from(picture.at(x, y)[0])).sum::<f32>() / 900.0
    };
    let Some(rasterised) = USUAL.shoot(&[wall.clone(), haze(12_000)]) else { return };
    for studio in [USUAL, Studio { readable_depth: false, ..USUAL }] {
        let summed = studio.shoot(&[wall.clone(), haze(20_000)]).unwrap();
        let [expected, found] = [&rasterised, &summed].map(|picture| light(picture, [0.0625, 1.9375]));
        assert!(expected > 50.0, "{studio:?}: {found}, not {expected}");
        assert!((found / expected - 1.0).abs() < 0.05, "{studio:?}: {found}, not {expected}");
        assert!(light(&summed, [-1.9, 0.0]) < 1.0);
        assert!(summed.0 != rasterised.0);
    }
}

#[test]
fn a_thin_stretched_sprite_has_the_same_light_in_the_same_places_when_it_is_summed() {
    // Its head is red, and its tail is green.
    let mut image = RawImage::default();
    image.width = 16;
    image.height = 16;
    image.pixels = (0..256).map(|at| if at < 128 { [255, 0, 0, 255] } else { [0, 255, 0, 255] }).collect();
    let image = Arc::new(image);
    // The sum of one colour, and its mean place.
    let light = |picture: &Picture, part: usize| {
        let places = (0..SIDE * SIDE).map(|at| Vec3::new((at % SIDE) as f32, (at / SIDE) as f32, 0.0));
        let places = places.map(|pixel| (pixel - 31.5).with_z(0.0) / 16.0);
        let sum: Vec3 = places.map(|at| at.with_z(1.0) * f32::from(picture.at(at.x, at.y)[part])).sum();
        (sum.z, sum.truncate() / sum.z)
    };
    for velocity in ["2, 0.6", "-0.5, 2", "-1.5, -1.3"] {
        let [rasterised, summed] = [1, 20_000].map(|capacity| {
            let keys = format!("size = 0.125\nvelocity = [{velocity}, 0]");
            let mut emitters = one(&keys, "stretch = 0.6, color = [0.5, 0.5, 0.5]").emitters().to_vec();
            emitters[0].capacity = capacity;
            let Draw::Sprites(sprite) = &mut emitters[0].look.draw else { panic!("not sprites") };
            sprite.texture = Texture::Image(Arc::clone(&image));
            Studio { second_frame: true, samples: 4, ..USUAL }.shoot(&[Effect::new(emitters).unwrap()])
        });
        let Some((rasterised, summed)) = rasterised.zip(summed) else { return };
        assert!(summed.0 != rasterised.0);
        for part in [0, 1] {
            let [expected, found] = [&rasterised, &summed].map(|picture| light(picture, part));
            assert!((found.0 / expected.0 - 1.0).abs() < 0.1, "{velocity}: {found:?}, not {expected:?}");
            assert!(found.1.distance(expected.1) < 1.0 / 16.0, "{velocity}: {found:?}, not {expected:?}");
        }
    }
}

#[test]
fn curves_stretch_ribbons_and_facing_take_their_shapes() {
    let effects = [
        one(
            "size = 1\nposition = [-1, 1, 0]",
            "texture = 'disc', color = [[0, [1, 0, 0]], [1, [0, 1, 0]]], scale = [[0, 0], [1, 2]]",
        ),
        one("size = 0.75\nposition = [0.5, 1, 0]\nvelocity = [1, 0, 0]", "texture = 'disc', stretch = 0.75"),
        // Five particles, 0.4 m apart.
        effect(
            "capacity = 9\nrate = 10\nlifetime = 1\nsize = 0.3\nposition = [-2, -1, 0]\nvelocity = [4, 0, 0]\nlook = { kind = 'ribbon', texture = 'disc' }",
        ),
        one(
            "size = 1\nposition = [1, -0.5, 0]\nvelocity = [0, -1, 0]",
            "kind = 'mesh', face_velocity = true, mesh = { vertices = [[0, 0, 0.9], [-0.4, 0, 0], [0.4, 0, 0]], triangles = [[0, 1, 2]] }",
        ),
    ];
    let Some(picture) = USUAL.shoot(&effects) else { return };
    picture.assert(-0.65, 1.0, [128, 128, 0]);
    for (x, y) in [(1.5, 1.0), (-1.4, -1.0), (-0.6, -1.0), (-0.1, -1.0), (1.0, -1.6)] {
        picture.assert(x, y, [255; 3]);
    }
    for (x, y) in [(-0.4, 1.0), (1.0, 1.5), (-1.8, -1.0), (-0.6, -0.75), (0.15, -1.0), (1.0, -0.8)] {
        picture.assert(x, y, [0; 3]);
    }
}

#[test]
fn a_flipbook_plays_in_reading_order() {
    let mut image = RawImage::default();
    let frames = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];
    image.width = 16;
    image.height = 16;
    image.pixels = (0..256).map(|pixel| frames[pixel / 128 * 2 + pixel / 8 % 2]).collect();
    let mut emitters = one("size = 2", "sheet = [2, 2]").emitters().to_vec();
    let Draw::Sprites(sprite) = &mut emitters[0].look.draw else { panic!("not sprites") };
    sprite.texture = Texture::Image(Arc::new(image));
    let Some(picture) = USUAL.shoot(&[Effect::new(emitters).unwrap()]) else { return };
    // Half way from the first frame to the last is between the second and the third.
    picture.assert(0.0, 0.0, [0, 128, 128]);
}

#[test]
fn more_textures_than_layers_each_show_as_themselves() {
    let color = |index: u32| [index % 7, index / 7 % 7, index / 49].map(|part| part * 42);
    let place = |index: u32| [index % 20, index / 20].map(|cell| (cell as f32 * 3.0 + 1.5) / 16.0 - 2.0);
    let effects: Vec<_> = (0..300)
        .map(|index| {
            let mut image = RawImage::default();
            let [r, g, b] = color(index)
                .map(|part| (255.0 * (1.055 * (part as f32 / 255.0).powf(1.0 / 2.4) - 0.055)) as u8);
            image.width = 4;
            image.height = 4;
            image.pixels = vec![[r, g, b, 255]; 16];
            let [x, y] = place(index);
            let mut emitters =
                one(&format!("size = 0.1875\nposition = [{x}, {y}, 0]"), "").emitters().to_vec();
            let Draw::Sprites(sprite) = &mut emitters[0].look.draw else { panic!("not sprites") };
            sprite.texture = Texture::Image(Arc::new(image));
            Effect::new(emitters).unwrap()
        })
        .collect();
    let Some(picture) = (Studio { path: Path::Simd, ..USUAL }).shoot(&effects) else { return };
    for (index, offset) in (0..300).flat_map(|index| [-0.0625, 0.0, 0.0625].map(|offset| (index, offset))) {
        let [x, y] = place(index);
        picture.assert(x + offset, y + offset, color(index).map(|part| part as u8));
    }
}

#[test]
fn a_ribbon_is_whole_though_births_are_dropped_and_slots_reused() {
    let ribbon = effect(
        "capacity = 40\nrate = 1000\nlifetime = 0.11\nsize = 0.5\nposition = [-2, 0, 0]\nvelocity = [40, 0, 0]
        look = { kind = 'ribbon', texture = 'disc', color = [0.5, 0, 0] }",
    );
    let particles = particles(Path::Scalar, &ribbon, 1, 0.5);
    assert!(particles.windows(2).any(|pair| pair[1].id > pair[0].id + 1));
    let [oldest, newest] = [particles[0], particles[39]].map(|particle| particle.position.x);
    assert!(oldest.min(2.0) - newest > 1.0);
    for path in paths() {
        let Some(picture) = (Studio { path, ..USUAL }).shoot(std::slice::from_ref(&ribbon)) else { return };
        for x in (0..64).map(|pixel| (pixel as f32 + 0.5) / 16.0 - 2.0) {
            picture.assert(x, 0.0, [if (newest..oldest).contains(&x) { 128 } else { 0 }, 0, 0]);
        }
    }
}

#[test]
fn tone_mapping_keeps_the_hue_of_bright_light_and_leaves_dim_light_alone() {
    let lamp = |x: f32, color: &str| {
        one(&format!("size = 1\nposition = [{x}, 0, 0]"), &format!("texture = 'disc', color = {color}"))
    };
    let lamps = [lamp(-1.0, "[0.5, 0.25, 0]"), lamp(1.0, "[3, 1.5, 0]")];
    let Some(picture) = (Studio { tone_mapped: true, ..USUAL }).shoot(&lamps) else { return };
    picture.assert(-1.0, 0.0, [128, 64, 0]);
    let [r, g, b] = picture.at(1.0, 0.0);
    assert!(r > 240, "{r} {g} {b}");
    assert!(r - g > 80, "{r} {g} {b}");
    assert!(g - b > 80, "{r} {g} {b}");
}

#[test]
fn a_stretched_sprite_beside_the_camera_stays_out_of_the_picture() {
    let Some(gpu) = GPU.as_ref() else { return };
    let mut images = throng::embed::ImageRenderer::new(gpu).unwrap();
    let camera = Camera::looking_at(Vec3::ZERO, Vec3::NEG_Z, [64, 64]);
    let [empty, beside, ahead] = ["9, 9, 9", "6, 0, -0.2", "0.5, 0, -4"].map(|position| {
        let keys = format!("size = 0.3\nposition = [{position}]\nvelocity = [0, 0, -1]");
        let mut world = throng::hecs::World::new();
        world.spawn((throng::Emitter::new(one(&keys, "texture = 'disc', stretch = 0.6")),));
        let mut simulation = Simulation::default();
        simulation.step(&mut world, 0.001).unwrap();
        images.render(&mut simulation, &camera).unwrap().pixels
    });
    assert!(beside == empty && ahead != empty);
}

#[test]
fn formulas_give_colour_opacity_and_size() {
    let effect = effect(
        "capacity = 2\nbursts = [{ count = 2 }]\nlifetime = 9\nposition = 'vec3(2 * id - 1, 0, 0)'\nsize = '1 + 2 * id * age'\n\
         [emitter.look]\ntexture = 'disc'\nscale = '0.8'\nopacity = '1 - id / 2'\n\
         color = 'position.x < 0 ? vec3(1, -1, 0) : vec3(0, 0, 1)'",
    );
    for path in paths() {
        let Some(picture) = (Studio { path, ..USUAL }).shoot(std::slice::from_ref(&effect)) else { return };
        picture.assert(-1.0, 0.2, [255, 0, 0]);
        picture.assert(-1.0, 0.6, [0; 3]);
        picture.assert(1.0, 0.6, [0, 0, 127]);
        picture.assert(1.0, 0.95, [0; 3]);
    }
}
