//! Which cases a command asks for.

use throng::embed::Gpu;
use throng::{Error, InstructionSet, Path, Result};
use throng_demos::scenes;
use throng_demos::system::adapter::AdapterClass;
use throng_demos::system::workers::cores;

use super::sweep::{Suite, Sweep};
use crate::generated_rig::RigShape;
use crate::resources::{CharacterSource, Resources};
use crate::results::Results;
use crate::workload::{Axis, Case, Items, Spec};
use crate::workloads;

/// A software adapter's times say nothing, so a suite gives it one small count of each kernel, and a small picture.
const SOFTWARE_SHARE: u64 = 32;
const SOFTWARE_SIZE: [u32; 2] = [320, 180];

/// The cases of a sweep.
#[derive(Debug)]
pub struct Plan {
    /// Workload by workload, with counts rising.
    pub cases: Vec<Case>,
    /// The suite that chose the counts, so that one too large for this machine is no fault of the user's.
    pub suite: Option<Suite>,
    /// No rows yet, but the machine and what cannot run on it.
    pub results: Results,
}

/// `values` without repeats, or `usual` if there are none.
fn or<T: Clone + PartialEq>(values: &[T], usual: &[T]) -> Vec<T> {
    let values = if values.is_empty() { usual } else { values };
    let firsts = values.iter().enumerate().filter(|(index, value)| !values[..*index].contains(value));
    firsts.map(|(_, value)| value.clone()).collect()
}

/// Replaces each case with one for each of `values`, unless there are none.
fn vary<T: Clone + PartialEq>(cases: &mut Vec<Case>, values: &[T], set: impl Fn(&mut Case, T)) {
    if values.is_empty() {
        return;
    }
    for case in std::mem::take(cases) {
        cases.extend(or(values, &[]).into_iter().map(|value| {
            let mut case = case.clone();
            set(&mut case, value);
            case
        }));
    }
}

impl Sweep {
    /// Lists the cases, and opens the GPU if any needs it.
    ///
    /// # Errors
    /// If a value is out of range, a clip is missing, or an adapter was asked for and is not there.
    pub fn plan(&self, resources: &Resources) -> Result<Plan> {
        for (index, (name, _)) in self.parameters.iter().enumerate() {
            if self.parameters[..index].iter().any(|(earlier, _)| earlier.eq_ignore_ascii_case(name)) {
                return Err(Error::Invalid(format!(
                    "--set names {name} twice; list its values as {name}=1,2"
                )));
            }
        }
        let sources = self.sources(resources)?;
        let specs = if self.workloads.is_empty() { &*workloads::ALL } else { &self.workloads };
        let mut cases = Vec::new();
        for (index, spec) in specs.iter().enumerate() {
            // A scene has no scalar twin to be checked against.
            let wanted = self.suite != Some(Suite::Check) || spec.scene.is_none();
            if wanted && !specs[..index].iter().any(|earlier| earlier.name == spec.name) {
                cases.extend(self.cases(spec, &sources, resources)?);
            }
        }

        let named = resources.gpu_options().adapter.is_some();
        let asked = named
            || [&self.paths, &self.crowd_paths, &self.particle_paths]
                .iter()
                .any(|paths| paths.contains(&Path::Gpu));
        let gpu = (named || cases.iter().any(Case::needs_gpu)).then(|| resources.gpu()).transpose();
        let mut results = Results::new(resources.gpu_in_use());
        match gpu {
            Ok(_) => {}
            Err(Error::NoAdapter(_)) if !asked => {
                for case in cases.extract_if(.., |case| case.needs_gpu()) {
                    results.skip(case.spec.name, case.path, "no adapter");
                }
            }
            Err(error) => return Err(error),
        }
        let refusal = |case: &Case| {
            case.scene.skin_in.check(case.path).and(case.scene.occlusion.check(case.path)).err()
        };
        if let Some(error) =
            cases.iter().map(refusal).collect::<Option<Vec<_>>>().and_then(|mut all| all.pop())
        {
            return Err(error);
        }
        cases.retain(|case| {
            refusal(case).map(|why| results.skip(case.spec.name, case.path, why.to_string())).is_none()
        });
        for spec in specs {
            for path in self.paths.iter().filter(|path| !spec.paths.contains(path)) {
                results.skip(spec.name, *path, "the workload has no such path");
            }
        }
        Ok(Plan { cases, suite: self.suite, results })
    }

    fn cases(
        &self,
        spec: &'static Spec,
        sources: &[CharacterSource],
        resources: &Resources,
    ) -> Result<Vec<Case>> {
        let (counts, own_paths) = match spec.items {
            Items::Agents => (&self.agents, &self.crowd_paths[..]),
            Items::Particles => (&self.particles, &self.particle_paths[..]),
            Items::Words => (&self.words, &[][..]),
            Items::Cells => (&self.cells, &[][..]),
        };
        if counts.contains(&0) {
            return Err(Error::Invalid(format!(
                "{} needs at least 1 for --{}",
                spec.name,
                spec.items.name()
            )));
        }
        let mut cases = vec![Case {
            seed: self.seed,
            staged: self.staged && spec.uses(Axis::Staged),
            ..Case::new(spec, Path::Scalar)
        }];
        if spec.uses(Axis::Rig) {
            vary(&mut cases, sources, |case, source| case.character = source);
        }
        if spec.uses(Axis::Layers) {
            vary(&mut cases, &self.layers, |case, layers| case.layers = layers);
        }
        if spec.uses(Axis::Skinning) {
            vary(&mut cases, &self.skinning, |case, method| case.skinning = method);
        }
        for (name, values) in self.parameters.iter().filter(|_| spec.uses(Axis::Parameters)) {
            vary(&mut cases, values, |case, value| case.parameters.push((name.clone(), value)));
        }
        let timed_suite = matches!(self.suite, Some(Suite::Default | Suite::Full));
        let mut usual = spec.count;
        if let Some(scene) = spec.scene.map(scenes::find).transpose()? {
            let adapter = AdapterClass::of(resources.gpu().ok());
            if adapter.is_software() && timed_suite {
                cases.iter_mut().for_each(|case| case.scene.size = SOFTWARE_SIZE);
            }
            self.vary_scene(spec, &mut cases);
            usual = scene.agents.or(scene.particles).map_or(usual, |counts| adapter.count(counts) as u64);
        }
        vary(&mut cases, &self.loads(spec, usual, counts), |case, (count, threads)| {
            case.count = count;
            case.threads = threads;
        });

        let all_sets =
            if self.suite == Some(Suite::Check) { InstructionSet::available() } else { Vec::new() };
        let sets: Vec<_> = or(&self.instruction_sets, &all_sets).into_iter().map(Some).collect();
        let mut ways = Vec::new();
        for path in
            or(own_paths, &or(&self.paths, &Path::ALL)).into_iter().filter(|path| spec.paths.contains(path))
        {
            let variants = spec.variants.iter().filter(|(has, _)| *has == path).map(|(_, name)| Some(*name));
            for variant in variants.chain(spec.variants.is_empty().then_some(None)) {
                let sets = if path == Path::Simd && spec.has_instruction_sets {
                    or(&sets, &[None])
                } else {
                    vec![None]
                };
                ways.extend(sets.into_iter().map(|set| (path, variant, set)));
            }
        }
        if ways.is_empty() {
            return Ok(Vec::new());
        }
        vary(&mut cases, &ways, |case, (path, variant, set)| {
            case.path = path;
            case.variant = variant;
            case.instruction_set = set;
        });
        // Every suite's single-threaded cases are for the CPU's scaling, which the GPU has no part in.
        cases.retain(|case| !self.threads.is_empty() || case.path != Path::Gpu || case.threads == cores());
        let on_gpu = |case: &Case| case.path == Path::Gpu && spec.scene.is_none();
        if timed_suite
            && counts.is_empty()
            && cases.iter().any(on_gpu)
            && resources.gpu().is_ok_and(Gpu::is_software)
        {
            let least = cases.iter().map(|case| case.count).fold(u64::MAX, u64::min);
            cases.retain(|case| !on_gpu(case) || case.count == least);
            for case in cases.iter_mut().filter(|case| on_gpu(case)) {
                case.count = least.min(usual / SOFTWARE_SHARE);
            }
        }
        Ok(cases)
    }

    fn vary_scene(&self, spec: &Spec, cases: &mut Vec<Case>) {
        vary(cases, &self.sizes, |case, size| case.scene.size = size);
        vary(cases, &self.shading, |case, shading| case.scene.picture.shading = Some(shading));
        vary(cases, &self.shading_lod, |case, on| case.scene.picture.shading_lod = on);
        vary(cases, &self.blending, |case, on| case.scene.picture.blending = on);
        vary(cases, &self.lights, |case, on| case.scene.picture.lights = on);
        vary(cases, &self.cascades, |case, count| case.scene.picture.cascades = Some(count as u32));
        vary(cases, &self.bloom, |case, on| case.scene.picture.bloom = Some(on));
        vary(cases, &self.tone_map, |case, on| case.scene.picture.tone_map = on);
        if spec.uses(Axis::Torches) {
            vary(cases, &self.torches, |case, count| case.scene.torches = Some(count));
        }
        if spec.uses(Axis::Effect) {
            vary(cases, &self.effects, |case, effect| case.scene.effect = Some(effect));
        }
        if spec.uses(Axis::Resident) {
            vary(cases, &self.resident, |case, on| case.scene.resident = on);
        }
        if spec.uses(Axis::View) {
            vary(cases, &self.views, |case, view| case.scene.view = view);
        }
        if spec.uses(Axis::AgentDrawing) {
            vary(cases, &self.lod, |case, on| case.scene.lod = on);
            vary(cases, &self.rasters, |case, raster| case.scene.raster = raster);
            vary(cases, &self.occlusion, |case, occlusion| case.scene.occlusion = occlusion);
            vary(cases, &self.cull, |case, on| case.scene.cull = on);
            vary(cases, &self.shadows, |case, on| case.scene.shadows = on);
            vary(cases, &self.skin_in, |case, place| case.scene.skin_in = place);
        }
        if spec.uses(Axis::Effect) && spec.items == Items::Agents {
            vary(cases, &self.particles, |case, count| case.scene.particles = Some(count));
            // The particles follow the crowd's path, unless one of the two has its own.
            let apart = if self.crowd_paths.is_empty() { Vec::new() } else { or(&self.paths, &[Path::Gpu]) };
            vary(cases, &or(&self.particle_paths, &apart), |case, path| {
                case.scene.particle_path = Some(path)
            });
        }
    }

    /// Counts, each with a number of threads.
    fn loads(&self, spec: &Spec, usual: u64, given: &[u64]) -> Vec<(u64, usize)> {
        let (suggested, fewer) = match self.suite {
            // A count that suits a software adapter, or a slow CPU, keeps the rest from being tried blindly.
            Some(Suite::Full) if spec.scene.is_some() => {
                ([usual].iter().chain(spec.full_counts).copied().collect(), Vec::new())
            }
            Some(Suite::Full) => (
                spec.full_counts.to_vec(),
                (0..=cores().ilog2()).step_by(2).map(|power| 1 << power).collect(),
            ),
            Some(Suite::Check) => (vec![spec.check_count], Vec::new()),
            Some(Suite::Default) if ["pose", "particles"].contains(&spec.name) => {
                (vec![usual / 100, usual / 10, usual], vec![1])
            }
            _ => (vec![usual], Vec::new()),
        };
        let mut counts = or(given, &suggested);
        counts.sort_unstable();
        let nearest = counts.iter().copied().min_by_key(|count| count.abs_diff(usual));
        let with_threads = |count: u64| {
            let fewer = fewer.iter().copied().filter(|_| Some(count) == nearest);
            let threads = or(&self.threads, &fewer.chain([cores()]).collect::<Vec<_>>());
            threads.into_iter().map(move |threads| (count, threads))
        };
        counts.into_iter().flat_map(with_threads).collect()
    }

    fn sources(&self, resources: &Resources) -> Result<Vec<CharacterSource>> {
        if [&self.joints, &self.vertices, &self.influences].iter().all(|values| values.is_empty()) {
            for model in resources.models() {
                model.choose_clips(resources.clips())?;
            }
            return Ok((0..resources.models().len()).map(CharacterSource::Model).collect());
        }
        let usual = RigShape::default();
        let mut sources = Vec::new();
        for joints in or(&self.joints, &[usual.joints]) {
            for vertices in or(&self.vertices, &[usual.vertices]) {
                for influences in or(&self.influences, &[usual.influences.min(joints)]) {
                    if influences > joints {
                        let cause =
                            format!("a vertex cannot have {influences} influences among {joints} joints");
                        return Err(Error::Invalid(cause));
                    }
                    sources.push(CharacterSource::Rig(RigShape { joints, vertices, influences }));
                }
            }
        }
        Ok(sources)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_multiplies_only_the_workloads_that_use_it() {
        let sweep = Sweep {
            workloads: ["pose", "skin", "bandwidth", "pose"]
                .map(|name| workloads::find(name).unwrap())
                .into(),
            paths: vec![Path::Scalar, Path::Simd],
            threads: vec![1, 3, 1],
            agents: vec![20, 10],
            joints: vec![2, 30, 40],
            layers: vec![1, 4],
            ..Sweep::default()
        };
        let plan = sweep.plan(&Resources::new(Vec::new(), Vec::new(), Default::default()).unwrap()).unwrap();
        let cases = |name| plan.cases.iter().filter(|case| case.spec.name == name).count();
        assert_eq!(["pose", "skin", "bandwidth"].map(cases), [48, 24, 4]);
    }
}
