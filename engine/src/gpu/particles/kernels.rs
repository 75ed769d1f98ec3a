//! The particle compute shaders, compiled once for each combination of features and formulas that is used.

use std::collections::HashMap;
use std::sync::Arc;

use throng_shaders::{
    PARTICLE_ADOPT, PARTICLE_EVENTS, PARTICLE_STEP, PARTICLE_STRIKES, PARTICLE_SURVEY, Shader,
};

use super::formulas;
use crate::gpu::Binding::{Read, Texture, Uniform, Words, Write};
use crate::gpu::{Binding, Context, Kernel};
use crate::particles::Trigger;
use crate::particles::effect::Baked;
use crate::particles::effect::rules::{
    EmitterRules, HAS_PARENT, HAS_SLOT_SEARCH, HAS_STRIKES, HAS_WALLS, SOLID_CAPSULE,
};

/// What takes one emitter through a step.
#[derive(Debug)]
pub(super) struct Program {
    pub adopt: Option<Kernel>,
    pub take_strikes: Option<Kernel>,
    pub update: Kernel,
    pub emit: Kernel,
    /// For each [`Trigger`] that sub-emitters wait for.
    pub listers: [Option<Ranker>; 2],
    /// If births look for free slots.
    pub surveyor: Option<Ranker>,
}

/// The prefix sum over a set of marks, and the kernel that writes or reads them.
#[derive(Debug)]
pub(super) struct Ranker {
    pub rank: Kernel,
    pub total: Kernel,
    pub each_chunk: Kernel,
}

/// Past this many programs, those that nothing uses are dropped. Each edit of a formula leaves one behind.
const MOST_KEPT: usize = 256;

/// The values of the shader's `override` constants, and its formulas.
type Variant = ([(&'static str, u32); 8], String);

#[derive(Debug, Default)]
pub(super) struct Programs {
    kept: HashMap<Variant, Arc<Program>>,
    /// How many it has compiled.
    pub compiled: usize,
}

impl Programs {
    pub fn get(&mut self, context: &Context, baked: &Baked) -> Arc<Program> {
        if self.kept.len() > MOST_KEPT {
            self.kept.retain(|_, program| Arc::strong_count(program) > 1);
        }
        let rules = &baked.rules;
        // A pillar is a capsule.
        let of_walls = if rules.has(HAS_WALLS) { SOLID_CAPSULE } else { 0 };
        let variant = [
            ("FEATURES", rules.features),
            ("UPDATE_GROUP", rules.slot_group()),
            ("STEADY_AXES", rules.steady_axes()),
            ("LOOK_COLUMNS", rules.look_columns),
            ("FIELD_COUNT", rules.field_count),
            ("FIELD_KINDS", rules.fields().iter().fold(0, |kinds, field| kinds | field.kind)),
            ("OBSTACLE_COUNT", rules.obstacle_count),
            ("SOLID_KINDS", rules.obstacles().iter().fold(of_walls, |kinds, obstacle| kinds | obstacle.kind)),
        ];
        let constants = variant.map(|(name, value)| (name, f64::from(value)));
        let entry = self.kept.entry((variant, formulas::print(&baked.of_particles)));
        let program = entry.or_insert_with_key(|(_, formulas)| {
            self.compiled += 1;
            Arc::new(Program::new(context, rules, &constants, formulas))
        });
        program.clone()
    }
}

impl Program {
    fn new(context: &Context, rules: &EmitterRules, constants: &[(&str, f64)], formulas: &str) -> Self {
        let module = context.printed_shader(PARTICLE_STEP.name, &formulas::step_shader(formulas));
        let bindings =
            [Uniform, Uniform, Write, Read, Read, Read, Write, Write, Write, Read, Uniform, Texture];
        let bindings = [&bindings[..], &[Uniform, Words, Words, Words, Words]].concat();
        let [update, emit] =
            ["update", "emit"].map(|entry| Kernel::of_module(context, &module, entry, &bindings, constants));
        let take_strikes = rules
            .has(HAS_STRIKES)
            .then(|| Kernel::new(context, PARTICLE_STRIKES, "take_strikes", &[Uniform, Read, Write], &[]));
        let adopt = (rules.has(HAS_PARENT) && take_strikes.is_none()).then(|| {
            Kernel::new(context, PARTICLE_ADOPT, "adopt", &[Uniform, Uniform, Read, Write, Write], &[])
        });
        let lister = |trigger: Trigger| {
            let constants = [("HITS", f64::from(trigger == Trigger::Collision))];
            Ranker::new(context, PARTICLE_EVENTS, "gather", Write, &constants)
        };
        let listers = Trigger::ALL.map(|trigger| rules.has(trigger.feature()).then(|| lister(trigger)));
        let surveyor =
            rules.has(HAS_SLOT_SEARCH).then(|| Ranker::new(context, PARTICLE_SURVEY, "survey", Read, &[]));
        Self { adopt, take_strikes, update, emit, listers, surveyor }
    }
}

impl Ranker {
    /// `last` is the binding that `shader` adds to those of `rank.wgsl`.
    fn new(context: &Context, shader: Shader, entry: &str, last: Binding, constants: &[(&str, f64)]) -> Self {
        let bindings = [Uniform, Uniform, Read, Write, last];
        let [rank, total, each_chunk] =
            ["rank", "total", entry].map(|entry| Kernel::new(context, shader, entry, &bindings, constants));
        Self { rank, total, each_chunk }
    }
}
