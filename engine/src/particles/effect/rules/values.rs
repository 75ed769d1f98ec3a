//! An entity's values in one step: the time, the parameters, and the forces if they vary.
//!
//! An emitter without formulas has none. `values.wgsl` reads them on the device.

use bytemuck::{cast_slice, cast_slice_mut};
use glam::Vec3;

use super::{EmitterRules, FORCE_WORDS};

impl EmitterRules {
    /// Appends its forces to an entity's values.
    pub fn write_forces(&self, values: &mut Vec<u32>) {
        let mut floats = [0.0; FORCE_WORDS as usize];
        self.gravity.extend(self.drag).write_to_slice(&mut floats);
        self.push.extend(self.stiffness).write_to_slice(&mut floats[4..]);
        self.anchor.write_to_slice(&mut floats[8..]);
        values.extend(floats.map(f32::to_bits));
        values.extend_from_slice(cast_slice(self.fields()));
    }

    /// Takes the forces of an entity's values.
    pub fn read_forces(&mut self, values: &[u32]) {
        let (floats, fields) = values[self.first_force as usize..].split_at(FORCE_WORDS as usize);
        let floats: &[f32] = cast_slice(floats);
        self.gravity = Vec3::from_slice(floats);
        self.drag = floats[3];
        self.push = Vec3::from_slice(&floats[4..]);
        self.stiffness = floats[7];
        self.anchor = Vec3::from_slice(&floats[8..]);
        cast_slice_mut(&mut self.fields[..self.field_count as usize]).copy_from_slice(fields);
    }
}
