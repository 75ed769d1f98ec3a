//! The particle compute shaders, compiled once for each combination of features that is used.

use std::collections::HashMap;
use std::sync::Arc;

use throng_shaders::{PARTICLE_ADOPT, PARTICLE_EVENTS, PARTICLE_STEP};

use crate::gpu::Binding::{Read, Uniform, Write};
use crate::gpu::{Context, Kernel};
use crate::particles::Trigger;
use crate::particles::rules::{HAS_PARENT, Rules};

/// What takes one emitter through a step.
#[derive(Debug)]
pub(super) struct Program {
    pub adopt: Option<Kernel>,
    pub update: Kernel,
    pub emit: Kernel,
    /// For each [`Trigger`] that sub-emitters wait for.
    pub listers: [Option<Lister>; 2],
}

#[derive(Debug)]
pub(super) struct Lister {
    pub rank: Kernel,
    pub total: Kernel,
    pub gather: Kernel,
}

#[derive(Debug, Default)]
pub(super) struct Programs(HashMap<[(&'static str, u32); 6], Arc<Program>>);

impl Programs {
    pub fn get(&mut self, context: &Context, rules: &Rules) -> Arc<Program> {
        let variant = [
            ("FEATURES", rules.features),
            ("FIELD_COUNT", rules.field_count),
            ("FIELD_KINDS", rules.fields().iter().fold(0, |kinds, field| kinds | field.kind)),
            ("OBSTACLE_COUNT", rules.obstacle_count),
            ("SOLID_KINDS", rules.obstacles().iter().fold(0, |kinds, obstacle| kinds | obstacle.kind)),
            ("ATTACHED", rules.obstacles().iter().any(|obstacle| obstacle.attached != 0).into()),
        ];
        let constants = variant.map(|(name, value)| (name, f64::from(value)));
        self.0.entry(variant).or_insert_with(|| Arc::new(Program::new(context, rules, &constants))).clone()
    }
}

impl Program {
    fn new(context: &Context, rules: &Rules, constants: &[(&str, f64)]) -> Self {
        let bindings = [Uniform, Uniform, Write, Read, Read, Read, Write, Write, Write];
        let [update, emit] =
            ["update", "emit"].map(|entry| Kernel::new(context, PARTICLE_STEP, entry, &bindings, constants));
        let adopt = rules.has(HAS_PARENT).then(|| {
            Kernel::new(
                context,
                PARTICLE_ADOPT,
                "adopt",
                &[Uniform, Uniform, Read, Read, Write, Write, Write],
                &[],
            )
        });
        let lister = |trigger: Trigger| {
            let bindings = [Uniform, Uniform, Read, Write, Write, Write, Write];
            let constants = [("HITS", f64::from(trigger == Trigger::Collision))];
            let [rank, total, gather] = ["rank", "total", "gather"]
                .map(|entry| Kernel::new(context, PARTICLE_EVENTS, entry, &bindings, &constants));
            Lister { rank, total, gather }
        };
        let listers = Trigger::ALL.map(|trigger| rules.has(trigger.feature()).then(|| lister(trigger)));
        Self { adopt, update, emit, listers }
    }
}
