//! The device side of a frame.

mod batches;
pub(crate) mod options;

use std::fmt;

pub use batches::{AgentBatch, ParticleBatch};
pub use options::{Raster, RenderOptions, SkinIn};

use super::device::ParticleCopy;
use super::particle_stage::ParticleStage;
use super::stage::{CrowdStage, Frame};
use super::{CharacterId, Simulation};
use crate::Result;
use crate::anim::Palettes;
use crate::crowd::rules::Sight;
use crate::error::ensure;
use crate::gpu::{Context, Traffic};
use crate::profile::{PassTime, plot, zone};
use crate::render::backdrop::Backdrop;
use crate::render::lines::LineDraws;
use crate::render::view::ViewBinding;
use crate::render::{Camera, Lines, TargetFormat, Targets};

/// How much of a frame's crowd and particles reached each stage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Agents whose clocks ran.
    pub simulated: u64,
    /// Agents that got new skinning matrices.
    pub posed: u64,
    /// Agents drawn for the camera, in any way.
    pub drawn: u64,
    /// Those of them that were impostors.
    pub impostors: u64,
    /// Those of them that compute shaders drew.
    pub rasterised: u64,
    /// Those impostors that would have been meshes with a larger budget.
    pub overflowed: u64,
    /// Agents' triangles submitted to the hardware rasteriser, for the camera and for shadows.
    pub triangles: u64,
    /// Particles alive.
    pub particles: u64,
}

/// Runs a [`Simulation`]'s GPU work and draws it, on a device that the host owns.
///
/// A frame is [`prepare`](Self::prepare), then [`draw`](Self::draw), then the host's submit, which
/// must come before the next `prepare`. The renderer itself neither submits nor waits.
pub struct Renderer {
    /// Read by each `prepare` and `draw`.
    pub options: RenderOptions,
    /// Debug lines, read by each `prepare`. They stay until they are cleared.
    pub lines: Lines,
    context: Context,
    format: TargetFormat,
    view: ViewBinding,
    backdrop: Backdrop,
    crowd: CrowdStage,
    particles: ParticleStage,
    line_draws: LineDraws,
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
            let backdrop = Backdrop::new(&context, &format, &view);
            let crowd = CrowdStage::new(&context, &format, &view);
            let particles = ParticleStage::default();
            let (lines, line_draws) = Default::default();
            Ok(Self { options, lines, context, format, view, backdrop, crowd, particles, line_draws })
        })
    }

    /// Records the steps that wait for the device, and prepares nothing to draw. It is for a server, a minimised
    /// window or a fast-forward. Its encoder too must be submitted before the next frame.
    ///
    /// # Errors
    /// If the device runs out of memory or is lost. The agents' steps then go on waiting.
    pub fn advance(&mut self, simulation: &mut Simulation, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        zone!("advance");
        self.context.end_frame()?;
        simulation.move_to(&self.context)?;
        let context = &self.context;
        let plan = simulation.plan_steps(context)?;
        let troupes = &mut simulation.particles.troupes;
        let particles = ParticleCopy::on(&mut simulation.particle_copy, context, troupes)?;
        let outcome = particles.record(context, encoder, troupes);
        if outcome.is_ok() {
            simulation.record_steps(context, encoder, plan);
        }
        self.context.resolve_times(encoder);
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
        zone!("prepare");
        let options = self.options;
        camera.check()?;
        options.check(&self.context.device.limits())?;
        options::check_skin_in(options.skin_in, simulation.crowd_path)?;
        self.context.end_frame()?;
        simulation.move_to(&self.context)?;
        let last = self.counts();
        plot!("agents simulated", last.simulated);
        plot!("agents posed", last.posed);
        plot!("agents drawn", last.drawn);
        plot!("triangles", last.triangles);
        plot!("particles", last.particles);

        let lighting = &options.lighting;
        let casters = simulation.agent_count() > 0 || simulation.particles.cast_shadows();
        let shadows = options.shadows && lighting.to_sun.y > 0.0 && casters;
        let sight = Sight {
            clip_from_world: camera.projection * camera.view,
            eye: camera.eye(),
            perspective: camera.is_perspective(),
            pixels_per_unit: camera.pixels_per_unit(),
            shadows: shadows.then_some((lighting.to_sun, lighting.shadow_distance)),
            floor: lighting.ground_height,
            cull: options.cull,
            pixel_error: options.lod.then_some(options.pixel_error),
            prefer_compute: options.raster == Raster::Compute,
        };
        let context = &self.context;
        let shadow_map = shadows.then_some(options.shadow_map_size);
        let outcome = Context::guard(&context.device, || {
            self.view.update(context, &self.format, camera, lighting, shadow_map, options.show_levels);
            Ok(())
        });
        let outcome = outcome.and_then(|()| self.record_frame(simulation, camera, sight, encoder));
        if outcome.is_err() {
            // Some buffers may be invalid, and some slots hold poses that were never computed.
            self.crowd.forget();
            self.particles.forget();
            self.line_draws = LineDraws::default();
        }
        self.context.resolve_times(encoder);
        outcome
    }

    /// All that allocates comes before any step is recorded, since a host may drop the encoder of a failed frame.
    fn record_frame(
        &mut self,
        simulation: &mut Simulation,
        camera: &Camera,
        sight: Sight,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<()> {
        let context = &self.context;
        let frame = Frame {
            context,
            format: &self.format,
            view: &self.view,
            options: &self.options,
            sight,
            viewport: camera.viewport,
            cpu: simulation.crowd_cpu(),
            staged: simulation.staged,
        };
        let plan = simulation.plan_steps(context)?;
        Context::guard(&context.device, || {
            self.crowd.update(&frame, &simulation.herds, &plan.tables)?;
            self.line_draws.prepare(context, &self.format, &self.view, &self.lines)
        })?;
        Context::guard(&context.device, || self.particles.prepare(&frame, camera, simulation, encoder))?;
        Context::guard(&context.device, || {
            simulation.record_steps(context, encoder, plan);
            self.crowd.record(&frame, encoder);
            if sight.shadows.is_some() {
                self.view.shadow_pass(context, encoder, |pass| {
                    self.crowd.draw_meshes(context, pass, true);
                    self.particles.painter.draw_opaque(context, pass, true);
                });
            }
            Ok(())
        })
    }

    /// Draws what the last [`prepare`](Self::prepare) made ready.
    ///
    /// # Errors
    /// If the targets are not of the renderer's format.
    pub fn draw(&mut self, targets: &Targets<'_>, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        zone!("draw");
        let (color, depth) = (targets.color.texture(), targets.depth.texture());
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
        targets.pass(context, encoder, &self.format, "draw", |pass| {
            pass.set_bind_group(0, &self.view.group, &[]);
            if self.options.draw_meshes {
                self.crowd.draw_meshes(context, pass, false);
            }
            self.crowd.draw_impostors(context, pass);
            self.crowd.far_raster().into_iter().for_each(|raster| raster.draw_solid(context, pass));
            self.particles.painter.draw_opaque(context, pass, false);
            self.backdrop.draw(context, pass, self.options.ground, self.options.sky);
            self.crowd.far_raster().into_iter().for_each(|raster| raster.draw_translucent(context, pass));
            self.line_draws.draw(context, pass);
        });
        self.particles.painter.draw_translucent(context, encoder, &self.view, targets);
        self.context.resolve_times(encoder);
        Ok(())
    }

    /// The last frame's counts. Those that the GPU makes are from the latest frame that it has
    /// finished, as of the last submit or poll: nothing waits for them.
    pub fn counts(&mut self) -> Counts {
        Counts { particles: self.particles.alive(), ..self.crowd.counts() }
    }

    /// Copies the GPU path's particles, as of the last step, into the simulation, for its `particles`, tally and hash.
    /// The last `prepare`'s encoder must have been submitted or dropped. It waits for the device, so it is not for frames.
    ///
    /// # Errors
    /// If the device fails, or the particles do not fit in memory.
    pub fn read_particles(&mut self, simulation: &mut Simulation) -> Result<()> {
        let troupes = &mut simulation.particles.troupes;
        let particles = ParticleCopy::on(&mut simulation.particle_copy, &self.context, troupes)?;
        particles.download(&mut self.context, troupes)
    }

    /// Waits for the device, so that reports, and from the next step on the steered entities and the events, are
    /// those of the last `prepare`. That must have been submitted. It is not for every frame.
    ///
    /// # Errors
    /// If the device fails.
    pub fn read_steering(&mut self, simulation: &mut Simulation) -> Result<()> {
        simulation.wait_for_device()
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

/// What a renderer's frames cost the device.
pub trait Metered {
    /// What the last frame asked of the device.
    fn traffic(&self) -> Traffic;

    /// The GPU's times for the oldest frame not yet taken, once the GPU has finished it and the next
    /// has been prepared. Up to eight frames wait. The list is empty without timestamps.
    fn take_pass_times(&mut self) -> Option<Vec<PassTime>>;
}

impl Metered for Renderer {
    fn traffic(&self) -> Traffic {
        self.context.traffic()
    }

    fn take_pass_times(&mut self) -> Option<Vec<PassTime>> {
        self.context.take_times()
    }
}
