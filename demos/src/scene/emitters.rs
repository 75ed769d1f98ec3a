//! What a scene does to all its emitters before each step: it sets their parameters, and pauses those that cannot play.

use throng::particles::Parameter;
use throng::{Emitter, Path, Result};

use super::Scene;

const PAUSED: &str = "effects that meet a crowd on the gpu path play only with particles on that path";

#[derive(Default)]
pub(super) struct EmitterControls {
    /// The parameters that have been set. Emitters that start later get them too.
    values: Vec<(String, f32)>,
    /// Whether emitters are paused because of the paths.
    paused: bool,
}

impl Scene {
    /// The parameters of its effects, each with its value. Those of one name are listed once.
    pub fn parameters(&self) -> Vec<(Parameter, f32)> {
        let mut all: Vec<(Parameter, f32)> = Vec::new();
        for emitter in &mut self.world.query::<&Emitter>() {
            for parameter in emitter.effect.parameters() {
                if all.iter().all(|(known, _)| known.name != parameter.name) {
                    all.push((parameter.clone(), emitter.get(&parameter.name).unwrap_or(parameter.default)));
                }
            }
        }
        all
    }

    /// Sets a parameter of every effect that has it. It is refused if none has, or the value is out of its range.
    pub fn set_parameter(&mut self, name: &str, value: f32) -> Result<()> {
        let all = self.parameters();
        let parameter =
            throng::names::choose("parameter", name, all.iter().map(|(each, _)| (&*each.name, each)))?;
        parameter.check(value)?;
        self.controls.values.retain(|(known, _)| *known != parameter.name);
        self.controls.values.push((parameter.name.clone(), value));
        self.control_emitters();
        Ok(())
    }

    pub(super) fn control_emitters(&mut self) {
        let settings = self.simulation.settings();
        let is_apart =
            settings.crowd_path == Path::Gpu && settings.particle_path != Path::Gpu && self.agents > 0;
        let was_paused = std::mem::take(&mut self.controls.paused);
        for emitter in self.world.query_mut::<&mut Emitter>() {
            for (name, value) in &self.controls.values {
                let own = emitter.effect.parameters().iter().find(|parameter| parameter.name == *name);
                if let Some(value) = own.map(|parameter| value.clamp(parameter.min, parameter.max)) {
                    // The name is the effect's own, and the value is in its range.
                    let _ = emitter.set(name, value);
                }
            }
            if emitter.effect.needs_crowd() && (is_apart || was_paused) {
                emitter.playing = !is_apart;
                self.controls.paused = is_apart;
            }
        }
        if self.controls.paused != was_paused {
            self.status = self.controls.paused.then(|| PAUSED.into());
            self.warnings.extend(self.status.clone().filter(|_| self.seconds == 0.0));
        }
    }
}
