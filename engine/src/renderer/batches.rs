//! The engine's buffers, for hosts that draw with shaders of their own.

use std::ops::Range;

use hecs::Entity;

use super::Renderer;
use super::device_copy::DeviceState;
use crate::draw::agents::Amount;
use crate::gpu::crowd::Vertex;
use crate::particles::clock;
use crate::particles::effect::rules::HAS_BODY;
use crate::{CharacterId, Simulation};

/// One draw call: the agents in view that show one part of one character at one level of detail.
///
/// A pipeline with the vertex buffers [`BUFFERS`](Self::BUFFERS) gets these inputs:
///
/// | Location | Type | Holds |
/// |---|---|---|
/// | 0, 1 | `vec3<f32>` | The vertex's position and normal before skinning |
/// | 2 | `vec4<f32>` | The square roots of its red, green and blue, and its share of the agent's tint |
/// | 3 | `vec2<f32>` | Its place in [`texture`](Self::texture) |
/// | 4, 5 | `vec4<u32>`, `vec4<f32>` | Four of the agent's matrices, and their weights |
/// | 6 | `vec4<f32>` | The agent's position and scale |
/// | 7 | `vec4<f32>` | Its rotation, a quaternion |
/// | 8 | `vec4<f32>` | The square roots of its tint, and one minus its opacity |
/// | 9 | `u32` | `base`: where it starts in [`shapes`](Self::shapes) |
/// | 10 | `u32` | `extra`: where the vertex's further influences and morph targets are in [`extras`](Self::extras) |
#[derive(Clone, Debug)]
pub struct AgentBatch<'a> {
    /// Whose mesh it is.
    pub character: CharacterId,
    /// An index into [`Character::levels`](crate::Character::levels).
    pub level: usize,
    /// A storage buffer of poses in the model's space. What it holds follows
    /// [`skin_in`](super::RenderOptions::skin_in):
    ///
    /// - With [`Vertex`](super::SkinIn::Vertex), skinning matrices. Read them through [`WGSL`](Self::WGSL).
    /// - Otherwise vertices that are morphed and skinned. Read them through [`SKINNED_WGSL`](Self::SKINNED_WGSL).
    ///
    /// Either layout may change in any release.
    pub shapes: &'a wgpu::Buffer,
    /// A storage buffer that [`WGSL`](Self::WGSL) reads beside the shapes.
    pub extras: &'a wgpu::Buffer,
    /// The part's base colour image in sRGB, if it has one.
    pub texture: Option<&'a wgpu::TextureView>,
    pub(super) vertices: &'a wgpu::Buffer,
    pub(super) instances: wgpu::BufferSlice<'a>,
    pub(super) indices: (&'a wgpu::Buffer, Range<u32>),
    pub(super) amount: Amount<'a>,
}

impl AgentBatch<'_> {
    /// Functions to put before your own shader. All their names start with `throng`, in some letter case.
    /// Your shader declares two storage buffers, at any group and binding:
    ///
    /// ```wgsl
    /// var<storage, read> throng_matrices: array<vec4<f32>>;  // the batch's `shapes`
    /// var<storage, read> throng_extras: array<vec2<u32>>;    // its `extras`
    /// ```
    ///
    /// | Function | Gives |
    /// |---|---|
    /// | `throng_skin(base, joints, weights, extra, position, normal)` | A struct of the vertex's `position` and unit `normal` in the model's space. It applies morph targets, every influence and the character's [method](crate::Skinning). |
    /// | `throng_joint(base, joint)` | One skinning matrix as a `mat3x4<f32>`, so that `vec4(point, 1.0) * matrix` is a point that it moves |
    pub const WGSL: &'static str = throng_shaders::HOST_SKINNING;

    /// One more function, to put after [`WGSL`](Self::WGSL). `throng_skinned(base, vertex_index)` gives what
    /// `throng_skin` would, from vertices that the engine has skinned. The two differ by the rounding of packed
    /// vertices, so use one of them in all passes.
    ///
    /// Your shader declares one more name for [`shapes`](Self::shapes), which may share the binding of
    /// `throng_matrices`:
    ///
    /// ```wgsl
    /// var<storage, read> throng_vertices: array<u32>;
    /// ```
    pub const SKINNED_WGSL: &'static str = throng_shaders::HOST_SKINNED;

    /// For [`wgpu::VertexState::buffers`]. The locations and their types stay; offsets and strides may change.
    pub const BUFFERS: &'static [Option<wgpu::VertexBufferLayout<'static>>] = &[
        Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &Vertex::HOST_ATTRIBUTES,
        }),
        Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<crate::agents::Instance>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![6 => Float32x4, 7 => Snorm16x4, 8 => Unorm8x4, 9 => Uint32],
        }),
    ];

    /// Sets vertex buffers 0 and 1 and the index buffer, and draws triangles with the host's pipeline
    /// and bind groups. On the GPU path the draw is indirect, as only the device knows the count.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        let (indices, range) = &self.indices;
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_vertex_buffer(1, self.instances);
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        self.amount.draw_indexed(pass, range.clone());
    }
}

/// A stretch of one emitter's slots, each of which may hold a particle.
///
/// A shader reads it through [`WGSL`](Self::WGSL). The buffer is an `array<u32>` of columns: `buffer[column * stride + slot]`.
///
/// | Column | Type | Holds |
/// |---|---|---|
/// | 0 to 2 | `f32` | The position in the world |
/// | 3 to 5 | `f32` | The velocity |
/// | 6 | `u32` | `death`. The slot is alive if `death != 0u && bitcast<i32>(death - now) >= 0`. |
/// | 7 | `u32` | [`Particle::id`](crate::particles::Particle::id) |
/// | 8 to 11 | `f32` | A rigid body's orientation; other emitters lack these |
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ParticleBatch<'a> {
    /// A storage buffer, which other entities' particles may share.
    pub buffer: &'a wgpu::Buffer,
    /// The length of a column.
    pub stride: u32,
    /// The slots of this emitter of this entity.
    pub slots: Range<u32>,
    /// The emitter's clock, which wraps. `death - now` is the life that a particle has left.
    pub now: u32,
    has_bodies: bool,
}

impl ParticleBatch<'_> {
    /// The rate of [`now`](Self::now).
    pub const UNITS_PER_SECOND: u32 = 2 * clock::TICKS_PER_SECOND;

    /// Functions to put before a shader that declares [`buffer`](Self::buffer) as
    /// `var<storage, read> throng_particles: array<u32>`. `batch` is [`parameters`](Self::parameters).
    ///
    /// | Function | Returns |
    /// |---|---|
    /// | `throng_particle(batch, slot)` | A struct of `alive`, `position`, `velocity`, `seconds_left` and `id` |
    /// | `throng_particle_orientation(batch, slot)` | A rigid body's quaternion, or else the identity |
    pub const WGSL: &'static str = throng_shaders::PARTICLE_HOST;

    /// The `vec4<u32>` that tells the functions of [`WGSL`](Self::WGSL) about this batch.
    pub fn parameters(&self) -> [u32; 4] {
        [self.stride, self.now, Self::UNITS_PER_SECOND, self.has_bodies.into()]
    }
}

impl Renderer {
    /// The meshes that the last [`prepare`](Self::prepare) made ready, for passes recorded after it.
    /// Impostors and the agents that compute shaders draw are not among them. Any `prepare` may replace the buffers.
    ///
    /// Once this has been called, [occlusion culling](super::Occlusion) leaves no mesh out from the next `prepare` on.
    pub fn agent_batches(&self) -> impl Iterator<Item = AgentBatch<'_>> {
        self.crowd.batches()
    }

    /// The slots of the entity's effect's emitter number `emitter`, between a
    /// [`prepare`](Self::prepare) and the next step. Any `prepare` may replace the buffers.
    ///
    /// The CPU paths do not upload an emitter that is [`Hidden`](crate::particles::Draw::Hidden) and gives no light.
    pub fn particle_batches<'a>(
        &self,
        simulation: &'a Simulation,
        entity: Entity,
        emitter: usize,
    ) -> impl Iterator<Item = ParticleBatch<'a>> {
        let found = simulation.particles.instance(entity).and_then(|(batch, instance)| {
            let pool = DeviceState::of(simulation)?.particles.pools(batch).get(emitter)?;
            Some((pool, instance as u32 * pool.rules.stride, batch.instances[instance].as_ref()?.now << 1))
        });
        found.into_iter().flat_map(|(pool, first, now)| {
            pool.used_chunks().filter_map(move |(chunk, used)| {
                let [start, end] =
                    [first, first + pool.rules.stride].map(|slot| slot.saturating_sub(chunk.first).min(used));
                let has_bodies = pool.rules.has(HAS_BODY);
                let batch = ParticleBatch {
                    buffer: &chunk.buffer,
                    stride: chunk.slots,
                    slots: start..end,
                    now,
                    has_bodies,
                };
                (start < end).then_some(batch)
            })
        })
    }
}
