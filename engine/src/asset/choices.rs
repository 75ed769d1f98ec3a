//! Choices: the parts, colours and builds in which agents of one character differ.

use glam::Vec3;

use super::RawCharacter;
use super::raw::{RawChoice, RawOptions};
use crate::Result;
use crate::base::names::choose;

impl RawCharacter {
    /// Adds a choice between sets of parts, such as a helmet, a hat or nothing. An agent has the parts of one option, and
    /// lacks those of the others. A part is named as for [`find_meshes`](Self::find_meshes).
    ///
    /// # Errors
    /// If a name has no mesh; the message offers the nearest names.
    pub fn add_parts(&mut self, choice: &str, options: &[&[&str]]) -> Result<()> {
        let options = options.iter().map(|names| self.find_meshes(names)).collect::<Result<_>>()?;
        self.choices.push(RawChoice::new(choice, RawOptions::Parts(options)));
        Ok(())
    }

    /// Adds a choice between linear `colors`, which multiply those of the named meshes.
    ///
    /// # Errors
    /// As [`add_parts`](Self::add_parts).
    pub fn add_palette(&mut self, choice: &str, names: &[&str], colors: &[Vec3]) -> Result<()> {
        let options = RawOptions::Palette { meshes: self.find_meshes(names)?, colors: colors.into() };
        self.choices.push(RawChoice::new(choice, options));
        Ok(())
    }

    /// Adds a choice between builds: factors from 0.5 to 1.5 on the drawn width, along x.
    pub fn add_builds(&mut self, choice: &str, widths: &[f32]) {
        self.choices.push(RawChoice::new(choice, RawOptions::Builds(widths.into())));
    }

    /// The indices of the meshes that have one of these names, in any letter case. A mesh has the names of the joint that
    /// holds it and of its material.
    ///
    /// # Errors
    /// If a name has no mesh; the message offers the nearest names.
    pub fn find_meshes(&self, names: &[&str]) -> Result<Vec<usize>> {
        let named = self.meshes.iter().enumerate().flat_map(|(index, mesh)| {
            let of_joint = self.joints.get(mesh.joint).map_or("", |joint| &joint.name);
            [of_joint, &mesh.material_name]
                .into_iter()
                .filter(|name| !name.is_empty())
                .map(move |name| (name, index))
        });
        let mut known = Vec::from_iter(named.clone().map(|(name, _)| name));
        known.sort_unstable();
        known.dedup();
        let mut meshes = Vec::new();
        for name in names {
            let name = choose("mesh or material", name, known.iter().map(|known| (*known, *known)))?;
            meshes.extend(named.clone().filter(|(other, _)| *other == name).map(|(_, index)| index));
        }
        meshes.sort_unstable();
        meshes.dedup();
        Ok(meshes)
    }
}
