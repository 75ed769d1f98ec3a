//! The component of a point or spot light, and the list of them that a renderer reads.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use hecs::{Entity, World};

use crate::base::error::ensure;
use crate::base::parallel::entity_error;
use crate::kinematics::Parent;
use crate::{Result, Transform};

/// A light at its entity's [`Transform`]. With a [`Parent`] it hangs from a joint, or follows an emitter. It casts no
/// shadow. A scale of zero puts it out, and no other scale changes it.
///
/// ```
/// use throng::{Light, Transform, glam::vec3, hecs::World};
///
/// let torch = Light::point(vec3(2.0, 0.9, 0.3), 5.0);
/// World::new().spawn((torch, Transform::at(vec3(0.0, 2.0, 0.0))));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// The linear colour of a white surface that faces it from one unit away. It falls with the square of the distance.
    pub color: Vec3,
    /// It fades to nothing at this distance, and costs nothing beyond.
    pub range: f32,
    /// For a spot, which shines along +Z: the angles from that axis, in radians, at which it starts to fade and ends.
    pub cone: Option<[f32; 2]>,
}

impl Light {
    /// One that shines all round.
    pub const fn point(color: Vec3, range: f32) -> Self {
        Self { color, range, cone: None }
    }

    /// One that shines in a [`cone`](Self::cone).
    pub const fn spot(color: Vec3, range: f32, cone: [f32; 2]) -> Self {
        Self { color, range, cone: Some(cone) }
    }

    fn placed(self, place: &Transform) -> Result<PlacedLight> {
        let Self { color, range, cone } = self;
        place.check()?;
        ensure!(
            color.is_finite() && color.min_element() >= 0.0,
            "a light's colour must be finite and not negative, but is {color}"
        );
        ensure!(
            range.is_finite() && range > 0.0,
            "a light's range must be finite and above zero, but is {range}"
        );
        let mut placed =
            PlacedLight { position: place.position, range, color, cone_offset: 1.0, ..Zeroable::zeroed() };
        if let Some([inner, outer]) = cone {
            ensure!(
                0.0 <= inner && inner <= outer && outer <= PI,
                "the angles of a light's cone must rise from 0 to at most pi, but are {inner} and {outer}"
            );
            let steepness = (inner.cos() - outer.cos()).max(1e-3).recip();
            placed.cone_axis = place.rotation * Vec3::Z * steepness;
            placed.cone_offset = -outer.cos() * steepness;
        }
        Ok(placed)
    }
}

/// Documented field by field in `draw/lights/layout.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PlacedLight {
    pub position: Vec3,
    pub range: f32,
    pub color: Vec3,
    pub cone_offset: f32,
    pub cone_axis: Vec3,
    pub padding: u32,
}

/// Lists the lights that shine, and reports one that is invalid.
pub(super) fn gather(world: &mut World, lights: &mut Vec<PlacedLight>) -> Result<()> {
    lights.clear();
    let mut outcome = Ok(());
    for (entity, light, parent, own) in
        world.query_mut::<(Entity, &Light, Option<&Parent>, Option<&Transform>)>()
    {
        let Some(place) = Parent::resolve(parent, own).filter(|place| place.scale != 0.0) else { continue };
        match light.placed(&place) {
            Ok(placed) => lights.extend((placed.color != Vec3::ZERO).then_some(placed)),
            Err(error) => outcome = outcome.and(Err(entity_error(entity.id(), &error))),
        }
    }
    outcome
}
