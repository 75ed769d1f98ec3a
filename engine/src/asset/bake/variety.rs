//! Checks a character's choices, and sorts its meshes into the sections that those treat alike.

use glam::Vec3;

use super::weld::Welded;
use crate::Result;
use crate::asset::{RawCharacter, RawChoice, RawOptions};
use crate::base::error::ensure;
use crate::character::variety::{Choice, Section, Variety};

const MOST_CHOICES: usize = 32;
/// A section has a bit for each option.
const MOST_OPTIONS: usize = 32;
/// A vertex names its section in a byte.
const MOST_SECTIONS: usize = 256;

/// The variety, and the section of each raw mesh.
pub(super) fn sections(raw: &RawCharacter) -> Result<(Variety, Vec<u8>)> {
    let count = raw.choices.len();
    ensure!(count <= MOST_CHOICES, "a character has at most {MOST_CHOICES} choices, not {count}");
    let choices: Vec<Choice> =
        raw.choices.iter().map(|choice| checked(choice, raw)).collect::<Result<_>>()?;
    let builds = choices.iter().filter(|choice| !choice.widths.is_empty()).count();
    ensure!(builds <= 1, "a character has at most one choice of builds, not {builds}");

    let mut own = Vec::from_iter(raw.meshes.iter().map(|_| Section::default()));
    for (index, choice) in raw.choices.iter().enumerate() {
        match &choice.options {
            RawOptions::Parts(options) => {
                let mut bits = vec![0_u32; own.len()];
                for (meshes, option) in options.iter().zip(0..) {
                    meshes.iter().for_each(|mesh| bits[*mesh] |= 1 << option);
                }
                let named = own.iter_mut().zip(bits).filter(|(_, bits)| *bits != 0);
                named.for_each(|(section, bits)| section.parts.push((index, bits)));
            }
            RawOptions::Palette { meshes, .. } => {
                for mesh in meshes {
                    let palettes = &mut own[*mesh].palettes;
                    palettes.extend((palettes.last() != Some(&index)).then_some(index));
                }
            }
            RawOptions::Builds(_) => {}
        }
    }
    let mut sections = vec![Section::default()];
    let mut of_meshes = Vec::new();
    for section in own {
        let index = sections.iter().position(|known| *known == section).unwrap_or(sections.len());
        ensure!(index < MOST_SECTIONS, "the choices treat the meshes in over {MOST_SECTIONS} different ways");
        sections.extend((index == sections.len()).then_some(section));
        of_meshes.push(index as u8);
    }
    Ok((Variety::new(choices, sections), of_meshes))
}

fn checked(RawChoice { name, options }: &RawChoice, raw: &RawCharacter) -> Result<Choice> {
    let namesakes = raw.choices.iter().filter(|other| other.name.to_lowercase() == name.to_lowercase());
    ensure!(namesakes.count() == 1, "two choices are named {name:?}");
    let mut choice = Choice { name: name.clone(), options: 0, colors: Vec::new(), widths: Vec::new() };
    let mut meshes = Vec::new();
    match options {
        RawOptions::Parts(options) => {
            choice.options = options.len();
            meshes = options.concat();
        }
        RawOptions::Palette { meshes: coloured, colors } => {
            let is_valid = |color: &Vec3| color.cmpge(Vec3::ZERO).all() && color.cmple(Vec3::ONE).all();
            ensure!(colors.iter().all(is_valid), "the choice {name:?} has a colour that is not from 0 to 1");
            choice.options = colors.len();
            choice.colors.clone_from(colors);
            meshes.clone_from(coloured);
        }
        RawOptions::Builds(widths) => {
            let is_valid = |width: &f32| (0.5..=1.5).contains(width);
            ensure!(
                widths.iter().all(is_valid),
                "the choice {name:?} has a width that is not from 0.5 to 1.5"
            );
            choice.options = widths.len();
            choice.widths.clone_from(widths);
        }
    }
    let count = choice.options;
    ensure!(
        (1..=MOST_OPTIONS).contains(&count),
        "the choice {name:?} has {count} options, not 1 to {MOST_OPTIONS}"
    );
    ensure!(
        meshes.iter().all(|mesh| *mesh < raw.meshes.len()),
        "the choice {name:?} names a mesh that does not exist"
    );
    Ok(choice)
}

/// Gives each section its area and its light.
pub(super) fn measure(variety: &mut Variety, surface: &Welded, extent: f32) {
    for triangle in surface.indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| &surface.vertices[index as usize]);
        let area = ((b.position - a.position) / extent).cross((c.position - a.position) / extent).length();
        let section = &mut variety.sections[usize::from(a.section)];
        section.area += area;
        section.light += (a.color + b.color + c.color).truncate() * (area / 3.0);
    }
}
