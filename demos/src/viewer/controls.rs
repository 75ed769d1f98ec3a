//! What a user can set while a scene runs, and how each setting is applied.

use throng::embed::SkinIn;
use throng::{Path, Result, Skinning};

use super::debug_views::DebugViews;
use super::notices::Severity;
use super::{Viewer, ViewerOptions, in_pool};

use crate::scene::{PictureOptions, Scene, SceneOptions};
use crate::system::{memory, workers};

/// The viewer's settings. Each of them changes the work of a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "those are named as the options of the command line")]
pub struct Controls {
    pub agents: usize,
    pub particles: usize,
    pub crowd_path: Path,
    pub particle_path: Path,
    pub threads: usize,
    pub skinning: Skinning,
    pub skin_in: SkinIn,
    pub lod: bool,
    pub cull: bool,
    pub shadows: bool,
    pub picture: PictureOptions,
    pub vsync: bool,
    pub panel: bool,
    /// The debug views.
    pub views: DebugViews,
    /// Whether the scene's clock is stopped.
    pub paused: bool,
    /// The scene's seconds in one real second.
    pub speed: f32,
}

impl Controls {
    pub(super) fn at_start(scene: &Scene, options: &SceneOptions, viewer: &ViewerOptions) -> Self {
        let paths = scene.simulation.settings();
        let render = &scene.render;
        Self {
            agents: scene.agents,
            particles: scene.particles,
            crowd_path: paths.crowd_path,
            particle_path: paths.particle_path,
            threads: rayon::current_num_threads(),
            skinning: options.skinning,
            skin_in: render.skin_in,
            lod: render.lod,
            cull: render.cull,
            shadows: render.shadows,
            picture: PictureOptions::of(render),
            vsync: viewer.vsync,
            panel: viewer.panel,
            views: DebugViews::default(),
            paused: false,
            speed: 1.0,
        }
    }

    fn describe(&self, options: &mut SceneOptions) {
        options.settings.crowd_path = self.crowd_path;
        options.settings.particle_path = self.particle_path;
        options.skinning = self.skinning;
        options.picture = self.picture;
        self.set_drawing(&mut options.render);
    }

    fn set_drawing(&self, render: &mut throng::embed::RenderOptions) {
        render.skin_in = self.skin_in;
        render.show_levels = self.views.levels;
        render.lod = self.lod;
        render.cull = self.cull;
        render.shadows = self.shadows;
    }

    /// Gives a scene, and the options that describe it, all but the counts.
    pub(super) fn apply_to(&self, scene: &mut Scene, options: &mut SceneOptions) -> Result<()> {
        scene.simulation.set_particle_path(self.particle_path)?;
        scene.simulation.set_crowd_path(self.crowd_path);
        if self.skinning != options.skinning && !compares_skinning(scene) {
            scene.simulation.set_skinning(self.skinning);
        }
        self.set_drawing(&mut scene.render);
        self.picture.apply_to(&mut scene.render, options.adapter.is_software());
        self.describe(options);
        Ok(())
    }
}

/// Whether the scene's point is to show several methods side by side.
fn compares_skinning(scene: &Scene) -> bool {
    let mut methods = scene.simulation.characters().map(|(_, character)| character.skinning());
    scene.info.props && methods.next().is_some_and(|first| methods.any(|method| method != first))
}

impl Viewer {
    /// Whether [`Controls::skinning`] affects this scene.
    pub fn can_set_skinning(&self) -> bool {
        !compares_skinning(&self.scene)
    }

    /// Applies the controls, or says why not and puts them back. Returns whether they were applied.
    pub(super) fn apply_controls(&mut self) -> Result<bool> {
        let before = self.applied;
        let mut wanted = self.controls;
        if wanted.skin_in == before.skin_in && wanted.skin_in.check(wanted.crowd_path).is_err() {
            wanted.skin_in = SkinIn::Vertex;
            self.notices
                .add(Severity::Note, "the gpu path cannot skin on the cpu, so the vertex shader does");
        }
        let outcome = self.check(&wanted).and_then(|()| self.apply(wanted));
        if let Err(error) = &outcome {
            self.notices.add(Severity::Error, error);
            self.apply(before)?;
        }
        self.controls = self.applied;
        Ok(outcome.is_ok())
    }

    /// Without levels of detail the pools have no budget, so that a switch can request for as much as a count.
    fn check(&self, wanted: &Controls) -> Result<()> {
        wanted.skin_in.check(wanted.crowd_path)?;
        self.scene.render.occlusion.check(wanted.crowd_path)?;
        let [now, then] = [&self.applied, wanted].map(|controls| {
            let mut options = SceneOptions::default();
            controls.describe(&mut options);
            let each =
                self.scene.simulation.characters().map(|(_, character)| options.agent_bytes(character));
            each.fold(memory::Cost::default(), memory::Cost::max)
        });
        memory::check_beyond("agents", wanted.agents as u64, then, now.times(self.applied.agents as u64))
    }

    /// Whatever fails, `applied` says what holds.
    fn apply(&mut self, wanted: Controls) -> Result<()> {
        let Self { scene, options, applied, .. } = self;
        if wanted.threads != applied.threads {
            let own = wanted.threads != rayon::current_num_threads();
            self.pool = own.then(|| workers::thread_pool(wanted.threads)).transpose()?;
            applied.threads = wanted.threads;
        }

        in_pool(&self.pool, || {
            wanted.apply_to(scene, options)?;
            *applied = Controls { agents: applied.agents, particles: applied.particles, ..wanted };
            if wanted.agents != applied.agents {
                scene.set_agents(wanted.agents)?;
                options.agents = Some(wanted.agents);
            }
            applied.agents = scene.agents;
            if wanted.particles != applied.particles {
                scene.set_particles(wanted.particles)?;
                options.particles = Some(wanted.particles);
            }
            applied.agents = scene.agents;
            applied.particles = scene.particles;
            Result::Ok(())
        })?;
        if Self::needs_hdr(&self.scene) != self.canvas.is_hdr() {
            self.canvas = self.canvas.with_same_targets(Self::needs_hdr(&self.scene))?;
        }
        self.warm_up()
    }
}
