//! The renderer: the order of a frame on the device.

mod batches;
mod counts;
mod crowd;
mod device_copy;
mod frame;
mod offscreen;
mod options;
pub(crate) mod particles;
mod post_process;
mod shading;

use std::fmt;

pub use self::batches::{AgentBatch, ParticleBatch};
pub use self::counts::Counts;
use self::crowd::CrowdRenderer;
use self::device_copy::DeviceState;
use self::frame::{Frame, Output};
pub use self::offscreen::{ImageRenderer, read_texture};
pub use self::options::{Occlusion, Raster, RenderOptions, SkinIn};
use self::particles::ParticleRenderer;
pub use self::shading::Shading;
use crate::base::error::ensure;
use crate::draw::backdrop::Backdrop;
use crate::draw::bloom::Bloom;
use crate::draw::lights::first_slice;
use crate::draw::lines::LineDraws;
use crate::draw::shadows::ShadowLayout;
use crate::draw::style::Purpose;
use crate::draw::terrain::Terrain;
use crate::draw::view::{ViewBinding, ViewInputs};
use crate::draw::{Camera, Lines, TargetFormat, Targets};
use crate::gpu::crowd::List;
use crate::gpu::{Context, Traffic};
use crate::pose::Palettes;
use crate::profile::{PassTime, Stage, plot, zone};
use crate::visibility::rules::Viewpoint;
use crate::{CharacterId, Result, Simulation};

/// Runs a [`Simulation`]'s GPU work and draws it, on a device that the host owns.
///
/// A frame is [`prepare`](Self::prepare), then [`draw`](Self::draw), then the host's submit, which
/// must come before the next `prepare`. The renderer itself never waits, and submits only on Metal, to resolve timestamps.
pub struct Renderer {
    /// Read by each `prepare` and `draw`.
    pub options: RenderOptions,
    /// Debug lines, read by each `prepare`. They stay until they are cleared.
    pub lines: Lines,
    context: Context,
    format: TargetFormat,
    view: ViewBinding,
    backdrop: Backdrop,
    /// While the ground is drawn and has heights.
    terrain: Option<Terrain>,
    crowd: CrowdRenderer,
    particles: ParticleRenderer,
    line_draws: LineDraws,
    bloom: Option<Bloom>,
    usual_shading: Shading,
}

impl Renderer {
    /// A renderer for targets of `format`.
    ///
    /// # Errors
    /// If the device cannot draw to that format.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        format: TargetFormat,
        options: RenderOptions,
    ) -> Result<Self> {
        ensure!(format.depth.has_depth_aspect(), "{:?} is not a depth format", format.depth);
        Context::guard(device, || {
            let context = Context::new(device, queue)?;
            let view = ViewBinding::new(&context);
            Ok(Self {
                options,
                lines: Lines::default(),
                backdrop: Backdrop::new(&context, &format, &view),
                terrain: None,
                crowd: CrowdRenderer::new(&context, &format, &view),
                particles: ParticleRenderer::default(),
                line_draws: LineDraws::default(),
                bloom: None,
                usual_shading: Shading::usual(device.adapter_info().device_type == wgpu::DeviceType::Cpu),
                context,
                format,
                view,
            })
        })
    }

    /// How it lights surfaces: as the options ask, or else as is usual on its device.
    pub fn shading(&self) -> Shading {
        self.options.shading.unwrap_or(self.usual_shading)
    }

    /// How many agents can be steered on a device. They share one buffer.
    pub fn most_steered(device: &wgpu::Device) -> usize {
        (Context::binding_bytes_of(device) as usize) / size_of::<crate::steering::records::Body>()
    }

    /// Records the steps that wait for the device, and prepares nothing to draw. It is for a server, a minimised
    /// window or a fast-forward. Its encoder too must be submitted before the next frame.
    ///
    /// # Errors
    /// If the device runs out of memory or is lost. The agents' steps then go on waiting.
    pub fn advance(&mut self, simulation: &mut Simulation, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        zone!(Draw, "advance");
        self.context.end_frame()?;
        self.with_state(simulation, |Self { context, .. }, state, simulation| {
            let plan = state.agents.plan_steps(context, simulation)?;
            let outcome = state.record_particles(context, encoder, simulation);
            if outcome.is_ok() {
                state.agents.record_steps(context, encoder, &mut simulation.queue, plan);
            }
            context.resolve_times(encoder);
            outcome
        })
    }

    /// Runs `work` with the simulation's agents and particles on this renderer's device.
    fn with_state(
        &mut self,
        simulation: &mut Simulation,
        work: impl FnOnce(&mut Self, &mut DeviceState, &mut Simulation) -> Result<()>,
    ) -> Result<()> {
        let mut state = DeviceState::take(simulation, &self.context)?;
        let outcome = work(self, &mut state, simulation);
        simulation.device = Some(state);
        outcome
    }

    /// Runs the steps that wait for the device. Then it culls, poses and skins the simulation as of its last step,
    /// and draws the shadow map.
    ///
    /// # Errors
    /// If the camera or the options are invalid, or the device runs out of memory or is lost. The agents' steps
    /// then go on waiting, so no agent loses its state.
    pub fn prepare(
        &mut self,
        simulation: &mut Simulation,
        camera: &Camera,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<()> {
        zone!(Draw, "prepare");
        let options = self.options;
        camera.check()?;
        options.check(&self.context.device.limits())?;
        options.skin_in.check(simulation.crowd_path)?;
        options.occlusion.check(simulation.crowd_path)?;
        self.context.end_frame()?;
        let last = self.counts();
        plot!("agents simulated", last.simulated);
        plot!("agents posed", last.posed);
        plot!("agents drawn", last.drawn);
        plot!("triangles", last.triangles);
        plot!("particles", last.particles);

        let lighting = &options.lighting;
        let heights = simulation.ground().heights();
        let casters = simulation.crowds.iter().any(|(_, crowd)| crowd.count() > 0)
            || simulation.particles.cast_shadows();
        let shadows = options.shadows && lighting.to_sun.y > 0.0 && casters;
        let viewpoint = Viewpoint {
            clip_from_world: camera.projection * camera.view,
            eye: camera.eye(),
            perspective: camera.is_perspective(),
            pixels_per_unit: camera.pixels_per_unit(),
            shadows: shadows.then_some((lighting.to_sun, lighting.shadow_distance)),
            floor: heights
                .map_or(lighting.ground_height, |heights| heights.range()[0].min(lighting.ground_height)),
            cull: options.cull,
            pixel_error: options.lod.then_some(options.pixel_error),
            prefer_compute: options.raster == Raster::Compute,
        };
        let context = &self.context;
        let ranges =
            simulation.lights.iter().map(|light| (1, light.range)).chain(simulation.particle_lights());
        let inputs = ViewInputs {
            camera,
            lighting,
            shadows: if shadows {
                ShadowLayout { size: options.shadow_map_size, cascades: options.cascades }
            } else {
                ShadowLayout::NONE
            },
            pbr: self.shading() == Shading::Pbr,
            show_levels: options.show_levels,
            light_count: if options.lights { simulation.light_count() } else { 0 },
            first_slice: first_slice(ranges),
            smoke: options.blending && options.draw_particles && simulation.particles.any_covers(),
        };
        let outcome = Context::guard(&context.device, || self.view.update(context, &self.format, &inputs));
        let outcome = outcome.and_then(|()| {
            self.with_state(simulation, |renderer, state, simulation| {
                renderer.record_frame(state, simulation, &inputs, viewpoint, encoder)
            })
        });
        if outcome.is_err() {
            // Some buffers may be invalid, and some slots hold poses that were never computed.
            self.crowd.forget();
            self.terrain = None;
            self.particles.forget();
            self.line_draws = LineDraws::default();
            // The frame's own error says more than one of this.
            Context::guard(&self.context.device, || {
                self.view.forget(&self.context);
                Ok(())
            })
            .ok();
        }
        self.context.resolve_times(encoder);
        outcome
    }

    /// All that allocates comes before any step is recorded, since a host may drop the encoder of a failed frame.
    fn record_frame(
        &mut self,
        state: &mut DeviceState,
        simulation: &mut Simulation,
        &ViewInputs { camera, shadows, pbr, smoke, .. }: &ViewInputs<'_>,
        viewpoint: Viewpoint,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<()> {
        let context = &self.context;
        let frame = Frame {
            context,
            format: &self.format,
            view: &self.view,
            options: &self.options,
            viewpoint,
            camera,
            shadows,
            pbr,
            smoke,
            cpu: simulation.crowd_cpu(),
            staged: simulation.staged,
        };
        let plan = state.agents.plan_steps(context, simulation)?;
        Context::guard(&context.device, || {
            self.crowd.update(&frame, &simulation.crowds, &plan.tables)?;
            let heights = simulation.ground().heights().filter(|_| self.options.ground);
            let kept =
                self.terrain.take().filter(|terrain| heights.is_some_and(|heights| terrain.is_of(heights)));
            self.terrain = kept.or_else(|| Some(Terrain::new(context, &self.format, &self.view, heights?)));
            self.terrain.iter_mut().for_each(|terrain| terrain.choose_patches(context, camera));
            self.line_draws.prepare(context, &self.format, &self.view, &self.lines)
        })?;
        Context::guard(&context.device, || self.particles.prepare(&frame, state, simulation, encoder))?;
        Context::guard(&context.device, || {
            state.agents.record_steps(context, encoder, &mut simulation.queue, plan);
            self.crowd.record(&frame, encoder);
            self.view.shadow_passes(context, encoder, 0..shadows.cascades, true, |pass, cascade| {
                self.crowd.cast_shadows(context, pass, cascade);
                self.particles.draws.draw_opaque(context, pass, true);
            });
            Ok(())
        })
    }

    /// Draws what the last [`prepare`](Self::prepare) made ready.
    ///
    /// # Errors
    /// If the targets are not of the renderer's format, or the device runs out of memory.
    pub fn draw(&mut self, targets: &Targets<'_>, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        zone!(Draw, "draw");
        let color = targets.color.texture();
        let depth = targets.depth.texture();
        let same_color = color.format().remove_srgb_suffix() == self.format.color.remove_srgb_suffix();
        let same_samples = [color, depth].iter().all(|texture| texture.sample_count() == self.format.samples);
        ensure!(
            same_color && same_samples && depth.format() == self.format.depth,
            "the targets are {:?} and {:?} with {} samples, but the renderer was made for {:?}",
            color.format(),
            depth.format(),
            color.sample_count(),
            self.format
        );
        let context = &self.context;
        // The depth of hills goes first, so that occlusion culling finds the agents behind them. They are shaded later, when
        // all shadows are known.
        if let Some(terrain) = &self.terrain {
            Targets { resolve: None, ..*targets }.pass(
                context,
                encoder,
                &self.format,
                Stage::Draw,
                "terrain",
                |pass| {
                    pass.set_bind_group(0, &self.view.group, &[]);
                    terrain.draw(context, pass, false);
                },
            );
        }
        let targets = &Targets { clear: targets.clear.filter(|_| self.terrain.is_none()), ..*targets };
        let output = Output { context, format: &self.format, view: &self.view, targets };
        let meshes = self.options.draw_meshes;
        let meshes_are_drawn = self.crowd.record_depth_readers(&output, meshes, encoder);
        let rest = Targets { clear: targets.clear.filter(|_| !meshes_are_drawn), ..*targets };
        rest.pass(context, encoder, &self.format, Stage::Draw, "draw", |pass| {
            pass.set_bind_group(0, &self.view.group, &[]);
            if meshes && !meshes_are_drawn {
                self.crowd.draw_meshes(context, pass, List::Seen, Purpose::Opaque);
            }
            self.crowd.draw_impostors(context, pass);
            self.crowd.far_raster().into_iter().for_each(|raster| raster.draw_solid(context, pass));
            self.particles.draws.draw_opaque(context, pass, false);
            self.terrain.iter().for_each(|terrain| terrain.draw(context, pass, true));
            self.backdrop.draw(
                context,
                pass,
                self.options.ground && self.terrain.is_none(),
                self.options.sky,
            );
            self.crowd.far_raster().into_iter().for_each(|raster| raster.draw_translucent(context, pass));
            self.line_draws.draw(context, pass);
        });
        if meshes {
            self.crowd.record_translucent(&output, encoder)?;
        }
        self.particles.draws.draw_translucent(context, encoder, &self.view, targets);
        self.context.resolve_times(encoder);
        Ok(())
    }

    /// The last frame's counts. Those that the GPU makes are from the latest frame that it has
    /// finished, as of the last submit or poll: nothing waits for them.
    pub fn counts(&mut self) -> Counts {
        Counts { particles: self.particles.alive(), ..self.crowd.counts() }
    }

    /// What the last frame asked of the device.
    pub fn traffic(&self) -> Traffic {
        self.context.traffic()
    }

    /// The GPU's times for the oldest frame not yet taken, once the GPU has finished it and the next
    /// has been prepared. Up to eight frames wait. The list is empty without timestamps.
    pub fn take_pass_times(&mut self) -> Option<Vec<PassTime>> {
        self.context.take_times()
    }

    /// Copies the GPU path's particles, as of the last step, into the simulation, for its `particles`, tally and hash.
    /// The last `prepare`'s encoder must have been submitted or dropped. It waits for the device, so it is not for frames.
    ///
    /// # Errors
    /// If the device fails, or the particles do not fit in memory.
    pub fn read_particles(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.with_state(simulation, |Self { context, .. }, state, simulation| {
            state.download_particles(context, simulation)
        })
    }

    /// Waits for the device, so that reports, and from the next step on the steered entities and the events, are
    /// those of the last `prepare`. That must have been submitted. It is not for every frame.
    ///
    /// # Errors
    /// If the device fails.
    pub fn read_steering(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.with_state(simulation, |Self { context, .. }, state, simulation| {
            state.agents.wait(context, simulation)
        })
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer")
            .field("options", &self.options)
            .field("format", &self.format)
            .finish_non_exhaustive()
    }
}

/// Waits for the device, and copies back the matrices of a character's residents by slot. The last frame was on
/// the GPU path, without culling or levels of detail.
pub fn read_resident_matrices(
    renderer: &Renderer,
    character: CharacterId,
    palettes: &mut Palettes,
) -> Result<()> {
    ensure!(!renderer.options.lod && !renderer.options.cull, "only some agents have matrices");
    renderer.crowd.read_resident_matrices(&renderer.context, character, palettes)
}

/// Makes the chunks of the particles that this renderer runs small, so that a test can cross them with few.
#[cfg(feature = "test-support")]
pub fn limit_particle_chunks(renderer: &mut Renderer, simulation: &mut Simulation, bytes: u64) -> Result<()> {
    renderer.with_state(simulation, |_, state, _| {
        state.particles.chunk_bytes = bytes;
        Ok(())
    })
}
