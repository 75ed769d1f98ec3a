//! Options that were given though a workload does not use them, which would make a sweep look flat.

use throng::Path;
use throng_demos::content::model::BUILT_IN;

use super::plan::Plan;
use super::sweep::Sweep;
use crate::grouping::grouped;
use crate::resources::Resources;
use crate::workload::{Axis, Case, Items};

impl Sweep {
    /// A warning for each option that some of the plan's workloads do not use.
    pub fn unused_options(&self, plan: &Plan, resources: &Resources) -> Vec<String> {
        let workloads = grouped(&plan.cases, |case| case.spec.name);
        let mut warnings = Vec::new();
        // In a suite, and for a count or a path, it is no surprise that an option is for some workloads only.
        let mut warn = |option: &str, names_each: bool, uses: &dyn Fn(&Case) -> bool| {
            let without = workloads.iter().filter(|(_, cases)| !cases.iter().any(|case| uses(case)));
            let names: Vec<&str> = without.map(|(name, _)| *name).collect();
            if !names.is_empty() && names_each && self.suite.is_none() {
                warnings.push(format!("{option} has no effect on {}", names.join(", ")));
            } else if !names.is_empty() && names.len() == workloads.len() {
                warnings.push(format!("{option} has no effect on these workloads"));
            }
        };

        for (option, given, items) in [
            ("--agents", self.agents.len(), Items::Agents),
            ("--crowd-path", self.crowd_paths.len(), Items::Agents),
            ("--particles", self.particles.len(), Items::Particles),
            ("--particle-path", self.particle_paths.len(), Items::Particles),
            ("--words", self.words.len(), Items::Words),
            ("--cells", self.cells.len(), Items::Cells),
        ] {
            if given > 0 {
                warn(option, false, &|case| {
                    case.spec.items == items || items == Items::Particles && case.spec.uses(Axis::Effect)
                });
            }
        }
        for (option, axis) in self.given_options(resources) {
            warn(option, true, &|case| case.spec.uses(axis));
        }
        if !self.instruction_sets.is_empty() {
            warn("--simd", true, &|case| case.path == Path::Simd && case.instruction_set.is_some());
        }
        let clips = resources.clips().len();
        warn("the last of --clips", true, &|case| {
            !case.spec.uses(Axis::Model) || case.spec.uses(Axis::AllClips) || clips <= case.layers
        });
        warnings
    }

    /// Those of the options that were given which only some workloads use.
    fn given_options(&self, resources: &Resources) -> impl Iterator<Item = (&'static str, Axis)> {
        let models = || resources.models().iter();
        let options = [
            ("--model", models().filter(|model| model.name != BUILT_IN).count(), Axis::Model),
            ("--clips", resources.clips().len(), Axis::Model),
            ("--height", models().filter_map(|model| model.height).count(), Axis::Placing),
            ("--facing", models().filter_map(|model| model.facing).count(), Axis::Placing),
            ("--joints", self.joints.len(), Axis::Rig),
            ("--vertices", self.vertices.len(), Axis::Rig),
            ("--influences", self.influences.len(), Axis::Rig),
            ("--layers", self.layers.len(), Axis::Layers),
            ("--skinning", self.skinning.len(), Axis::Skinning),
            ("--staged", self.staged.into(), Axis::Staged),
            ("--skin-in", self.skin_in.len(), Axis::AgentDrawing),
            ("--lod", self.lod.len(), Axis::AgentDrawing),
            ("--raster", self.rasters.len(), Axis::AgentDrawing),
            ("--occlusion", self.occlusion.len(), Axis::AgentDrawing),
            ("--cull", self.cull.len(), Axis::AgentDrawing),
            ("--shadows", self.shadows.len(), Axis::AgentDrawing),
            ("--resident", self.resident.len(), Axis::Resident),
            ("--view", self.views.len(), Axis::View),
            ("--torches", self.torches.len(), Axis::Torches),
            ("--shading", self.shading.len(), Axis::Size),
            ("--shading-lod", self.shading_lod.len(), Axis::Size),
            ("--blending", self.blending.len(), Axis::Size),
            ("--lights", self.lights.len(), Axis::Size),
            ("--cascades", self.cascades.len(), Axis::Size),
            ("--bloom", self.bloom.len(), Axis::Size),
            ("--tone-map", self.tone_map.len(), Axis::Size),
            ("--size", self.sizes.len(), Axis::Size),
            ("--effect", self.effects.len(), Axis::Effect),
            ("--set", self.parameters.len(), Axis::Parameters),
        ];
        options.into_iter().filter(|(_, given, _)| *given > 0).map(|(option, _, axis)| (option, axis))
    }
}
