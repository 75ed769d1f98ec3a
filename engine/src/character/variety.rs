//! The ways in which agents of one character can differ, and the variants that have been asked for.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::error::ensure;
use crate::base::names::choose;
use crate::math::random;

/// An instance has twelve bits for a variant's index.
pub(crate) const MOST_VARIANTS: usize = 1 << 12;

/// The component that gives an [`Agent`](crate::Agent) one option of each of its character's choices. It comes from
/// [`Character::variant`](crate::Character::variant). An agent without one has the first option of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub(super) character: u64,
    pub(super) index: u16,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Choice {
    pub name: String,
    pub options: usize,
    /// For each option, if it is a choice of that.
    pub colors: Vec<Vec3>,
    pub widths: Vec<f32>,
}

/// The meshes that the choices treat alike.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Section {
    /// The choices of parts that it depends on, each with a bit for every option that has it.
    pub parts: Vec<(usize, u32)>,
    /// The choices that colour it.
    pub palettes: Vec<usize>,
    /// Of its surface in the mean pose, and that times its mean colour.
    pub area: f32,
    pub light: Vec3,
}

/// How one variant is drawn.
pub(crate) struct Appearance {
    pub width: f32,
    /// What multiplies the colours of each section; `None` for one that it lacks.
    pub sections: Vec<Option<Vec3>>,
    /// What multiplies the mean colour of the whole character.
    pub mean: Vec3,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Variety {
    pub choices: Vec<Choice>,
    /// The first depends on no choice.
    pub sections: Vec<Section>,
    #[serde(skip)]
    variants: Mutex<Variants>,
}

/// Each is one option for every choice.
#[derive(Debug, Default)]
struct Variants {
    all: Vec<Vec<u8>>,
    indices: HashMap<Vec<u8>, u16>,
}

impl Variants {
    fn add(&mut self, options: Vec<u8>) -> u16 {
        let index = self.all.len() as u16;
        self.indices.insert(options.clone(), index);
        self.all.push(options);
        index
    }
}

impl Variety {
    pub fn new(choices: Vec<Choice>, sections: Vec<Section>) -> Self {
        Self { choices, sections, variants: Mutex::default() }
    }

    #[inline]
    pub fn exists(&self) -> bool {
        !self.choices.is_empty()
    }

    /// The first has the first option of every choice.
    fn variants(&self) -> MutexGuard<'_, Variants> {
        let mut variants = self.variants.lock().unwrap_or_else(PoisonError::into_inner);
        if variants.all.is_empty() {
            variants.add(vec![0; self.choices.len()]);
        }
        variants
    }

    pub(super) fn find_or_add(&self, seed: u32, given: &[(&str, usize)]) -> Result<u16> {
        let key = random::hash(seed);
        let draw = |(choice, nth): (&Choice, u32)| (random::unit(key, nth) * choice.options as f32) as u8;
        let mut options = Vec::from_iter(self.choices.iter().zip(0..).map(draw));
        for (name, option) in given {
            let index: usize =
                choose("choice", name, self.choices.iter().map(|choice| &*choice.name).zip(0..))?;
            let count = self.choices[index].options;
            ensure!(
                *option < count,
                "the choice {name:?} has no option {option}: it has {count}, counted from 0"
            );
            options[index] = *option as u8;
        }
        let mut variants = self.variants();
        if let Some(index) = variants.indices.get(&options) {
            return Ok(*index);
        }
        if variants.all.len() < MOST_VARIANTS {
            return Ok(variants.add(options));
        }
        ensure!(given.is_empty(), "a character has at most {MOST_VARIANTS} different variants");
        Ok((key as usize % MOST_VARIANTS) as u16)
    }

    /// Those of the variants from the index `first` on.
    pub fn appearances(&self, first: usize) -> Vec<Appearance> {
        self.variants().all.iter().skip(first).map(|options| self.appearance(options)).collect()
    }

    fn appearance(&self, options: &[u8]) -> Appearance {
        let color = |section: &Section| {
            let shows = section.parts.iter().all(|(choice, bits)| bits >> options[*choice] & 1 != 0);
            let colors = section
                .palettes
                .iter()
                .map(|choice| self.choices[*choice].colors[usize::from(options[*choice])]);
            shows.then(|| colors.product::<Vec3>())
        };
        let sections = Vec::from_iter(self.sections.iter().map(color));
        let widths = self
            .choices
            .iter()
            .zip(options)
            .filter_map(|(choice, option)| choice.widths.get(usize::from(*option)));
        let whole = self.mean_color(&vec![Some(Vec3::ONE); sections.len()]);
        Appearance {
            width: widths.product(),
            mean: self.mean_color(&sections) / whole.max(Vec3::splat(1e-6)),
            sections,
        }
    }

    fn mean_color(&self, colors: &[Option<Vec3>]) -> Vec3 {
        let shown =
            || self.sections.iter().zip(colors).filter_map(|(section, color)| Some((section, (*color)?)));
        let area: f32 = shown().map(|(section, _)| section.area).sum();
        shown().map(|(section, color)| section.light * color).sum::<Vec3>() / area.max(f32::MIN_POSITIVE)
    }

    /// The most that a variant is widened by, and at least one.
    pub fn widest(&self) -> f32 {
        self.choices.iter().flat_map(|choice| &choice.widths).copied().fold(1.0, f32::max)
    }
}
