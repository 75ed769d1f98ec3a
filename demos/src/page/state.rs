//! What a page shows of its viewer.

use serde::Serialize;

use crate::scenes::SCENES;
use crate::system::counts::grouped;
use crate::viewer::Viewer;
use crate::viewer::figures::milliseconds;

/// The settings, and the figures as text. Names in it come from the user's files, and are not markup.
#[derive(Clone, Debug, Serialize)]
pub struct State {
    /// The name and the description of each.
    scenes: Vec<[&'static str; 2]>,
    scene: &'static str,
    /// `None` where the scene does not let it be changed.
    agents: Option<usize>,
    particles: Option<usize>,
    path: &'static str,
    /// The file of the user's model.
    model: Option<String>,
    clips: Vec<String>,
    /// The name, the least, the most and the value of each.
    parameters: Vec<(String, f32, f32, f32)>,
    software: bool,
    /// Names with their values.
    figures: Vec<[String; 2]>,
    /// Names with their milliseconds on the CPU and on the GPU.
    stages: Vec<[String; 3]>,
    notices: Vec<String>,
}

impl State {
    pub(super) fn take(viewer: &mut Viewer) -> Self {
        let notices = viewer.notices.unread().map(|notice| notice.to_string()).collect();
        let scene = &viewer.scene;
        let reading = &viewer.figures.reading;
        let counts = &viewer.figures.counts;
        let figures = [
            ("median frame, ms", milliseconds(reading.p50)),
            ("p99 frame, ms", milliseconds(reading.p99)),
            ("agents simulated", grouped(counts.simulated)),
            ("agents drawn", grouped(counts.drawn)),
            ("triangles", grouped(counts.triangles)),
            ("particles alive", grouped(counts.particles)),
        ];
        let stages = viewer.figures.zones.keys().filter_map(|stage| {
            let times = [&reading.cpu, &reading.gpu].map(|times| times.get(stage).copied());
            let [cpu, gpu] = times.map(milliseconds);
            (times != [None; 2]).then(|| [stage.name().into(), cpu, gpu])
        });
        let parameters = scene.parameters().into_iter();
        let clips = scene.simulation.characters().take(1).flat_map(|(_, character)| character.clips());
        Self {
            scenes: SCENES.iter().map(|info| [info.name, info.about]).collect(),
            scene: scene.info.name,
            agents: scene.can_set_agents().then_some(scene.agents),
            particles: scene.can_set_particles().then_some(scene.particles),
            path: viewer.controls.crowd_path.name(),
            model: viewer.loader.model_file().map(|file| file.display().to_string()),
            clips: clips.map(|clip| clip.name.clone()).collect(),
            parameters: parameters.map(|(each, value)| (each.name, each.min, each.max, value)).collect(),
            software: viewer.gpu().is_software(),
            figures: figures.map(|(name, value)| [name.into(), value]).into(),
            stages: stages.collect(),
            notices,
        }
    }
}
