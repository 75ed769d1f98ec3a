//! The built-in effects, and a user's effect files.

use std::path::PathBuf;

use throng::Result;
use throng::particles::{Effect, Shape};

use crate::system::memory::{self, Cost};

/// One of [`EFFECTS`].
#[derive(Debug)]
pub struct EffectInfo {
    /// What the command line calls it.
    pub name: &'static str,
    /// One line.
    pub about: &'static str,
    /// Its file.
    pub text: &'static str,
    /// Whether it is made of many small particles, so that a scene's default count suits it. The
    /// others keep the count of their file unless one is asked for.
    pub fine: bool,
}

macro_rules! effects {
    ($($name:literal, $fine:literal, $about:literal;)+) => {
        &[$(EffectInfo { name: $name, about: $about, text: include_str!(concat!("../../effects/", $name, ".toml")), fine: $fine }),+]
    };
}

/// Every built-in effect.
pub const EFFECTS: &[EffectInfo] = effects! {
    "fountain", true, "A jet in a crown of water: gravity, drag and a bounce";
    "smoke", false, "A fire and its smoke: sorted, soft flipbook sprites in curl noise";
    "waterfall", true, "Water that breaks on a box, a sphere and a capsule";
    "rain", false, "Drops that splash on the ground, and on the heads of a crowd";
    "fireworks", false, "Rockets, stars and crackle: two generations of sub-emitters";
    "galaxy", true, "Points of light that wind into spiral arms";
    "swarm", false, "Insects as meshes that face their velocity";
    "debris", false, "Rigid bricks that tumble and come to rest";
    "embers", false, "Sparks from the skin of a running character, and a ribbon";
    "attractor", true, "Lorenz's strange attractor: a force and a colour from formulas, with parameters";
    "arrows", false, "Volleys that are aimed by formulas, and that wound in the scene battle";
};

/// The [files](EffectSource::files) of the effects that `names` mean.
pub fn files_of(names: &[String]) -> Vec<PathBuf> {
    names.iter().flat_map(|name| EffectSource::find(name)).flat_map(|source| source.files()).collect()
}

/// Where an effect comes from.
#[derive(Clone, Debug)]
pub enum EffectSource {
    /// This program.
    BuiltIn(&'static EffectInfo),
    /// A file.
    File(PathBuf),
}

impl EffectSource {
    /// A built-in effect's name in any letter case, or a file.
    pub fn find(name: &str) -> Result<Self> {
        match throng::names::choose("effect", name, EFFECTS.iter().map(|info| (info.name, info))) {
            Ok(info) => Ok(Self::BuiltIn(info)),
            Err(_) if crate::system::files::is_file_name(name) => Ok(Self::File(name.into())),
            Err(error) => Err(error),
        }
    }

    /// Its file, and those that it names. A mistake in it is for [`load`](Self::load) to report.
    pub fn files(&self) -> Vec<PathBuf> {
        match self {
            Self::BuiltIn(_) => Vec::new(),
            Self::File(path) => [vec![path.clone()], Effect::dependencies(path)].concat(),
        }
    }

    /// Reads it.
    pub fn load(&self) -> Result<Effect> {
        match self {
            Self::BuiltIn(info) => Effect::parse(info.text),
            Self::File(path) => Effect::load(path),
        }
    }
}

/// Scales `effect` to `count` particles if one is given, and refuses what memory cannot hold.
/// `copies` is how many times over the particles' state takes each kind of memory.
pub fn fit(effect: Effect, count: Option<usize>, copies: Cost) -> Result<Effect> {
    let own = effect.steady_count().max(1);
    let Some(count) = count.map(|count| count as u64) else {
        let slots: u64 = effect.emitters().iter().map(|emitter| u64::from(emitter.capacity)).sum();
        return memory::check("slots for particles", slots, copies.times(32)).map(|()| effect);
    };
    // Judged at a size where padding does not count.
    let sample = effect.scaled_to(own.max(100_000).min(count.max(1)))?;
    memory::check("particles", count, copies.times(sample.bytes().div_ceil(sample.steady_count().max(1))))?;
    effect.scaled_to(count)
}

/// Whether the effect needs a character to start on.
pub fn wants_surface(effect: &Effect) -> bool {
    effect.emitters().iter().any(|emitter| emitter.shape == Shape::Surface)
}

/// A drawn particle is in the simulation, perhaps again on the device, and in a larger list of quads.
pub const DRAWN_COPIES: Cost = Cost { system: 4, device: 3 };
