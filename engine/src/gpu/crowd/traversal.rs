//! The order in which `pose_by_agent.wgsl` visits the joints of one level of detail.

use bytemuck::{Pod, Zeroable};

use super::joint::JointRecord;
use crate::character::{Level, SkinMatrix};

const MOST_VISITS: usize = 256;
const MOST_OUTPUTS: usize = 500;
/// The model transforms that a thread can keep for later siblings.
const SAVES: u32 = 3;
const NO_SAVE: u32 = 0;
const ORIGIN: u32 = SAVES + 1;

/// `pose_by_agent.wgsl` explains the fields of these three.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Visit {
    joint: JointRecord,
    load: u32,
    save: u32,
    end_output: u32,
    padding: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Output {
    offset: SkinMatrix,
    matrix: u32,
    padding: [u32; 3],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Traversal {
    origin_outputs: u32,
    padding: [u32; 3],
    visits: [Visit; MOST_VISITS],
    outputs: [Output; MOST_OUTPUTS],
}

impl Traversal {
    /// `None` if the level has too many joints or matrices, or if it branches too deeply.
    pub fn new(joints: &[JointRecord], level: &Level) -> Option<Box<Self>> {
        if level.joints > MOST_VISITS || level.matrices > MOST_OUTPUTS {
            return None;
        }
        let joints = &joints[..level.joints];
        let children = ordered_children(joints)?;
        let mut traversal = bytemuck::zeroed_box::<Self>();
        let mut outputs = 0;
        let mut add_outputs = |traversal: &mut Self, anchor: usize| {
            let bindings = level.bindings[..level.matrices].iter().zip(0..);
            for (binding, matrix) in bindings.filter(|(binding, _)| binding.anchor as usize == anchor) {
                let offset = binding.transform.affine.into();
                traversal.outputs[outputs] = Output { offset, matrix, padding: [0; 3] };
                outputs += 1;
            }
            outputs as u32
        };
        traversal.origin_outputs = add_outputs(&mut traversal, 0);

        let root = |anchor: &usize| Pending { anchor: *anchor, load: ORIGIN, saves_in_use: 0 };
        let mut pending: Vec<Pending> = children[0].iter().rev().map(root).collect();
        let mut visited = 0;
        while let Some(Pending { anchor, load, saves_in_use }) = pending.pop() {
            let below = &children[anchor];
            let save = if below.len() > 1 { saves_in_use + 1 } else { NO_SAVE };
            let end_output = add_outputs(&mut traversal, anchor);
            traversal.visits[visited] =
                Visit { joint: joints[anchor - 1], load, save, end_output, padding: 0 };
            visited += 1;
            pending.extend(below.iter().enumerate().rev().map(|(nth, child)| Pending {
                anchor: *child,
                load: if nth == 0 { NO_SAVE } else { save },
                // Once the last child has loaded its parent, that save is free again.
                saves_in_use: saves_in_use + u32::from(nth + 1 < below.len()),
            }));
        }
        Some(traversal)
    }
}

/// A joint that is still to be visited.
struct Pending {
    anchor: usize,
    load: u32,
    saves_in_use: u32,
}

/// For each anchor, its children's anchors. The child that needs the most saves comes last, as in Sethi and
/// Ullman's allocation of registers. `None` if [`SAVES`] are too few even so.
fn ordered_children(joints: &[JointRecord]) -> Option<Vec<Vec<usize>>> {
    let mut children = vec![Vec::new(); joints.len() + 1];
    for (joint, anchor) in joints.iter().zip(1..) {
        children[joint.parent as usize].push(anchor);
    }
    let mut needed = vec![0; joints.len() + 1];
    for anchor in (1..=joints.len()).rev() {
        children[anchor].sort_by_key(|child| needed[*child]);
        needed[anchor] = match children[anchor][..] {
            [] => 0,
            [only] => needed[only],
            [.., second_last, last] => u32::max(needed[second_last] + 1, needed[last]),
        };
    }
    needed.iter().all(|needed| *needed <= SAVES).then_some(children)
}

#[cfg(test)]
mod tests {
    use throng_shaders::POSE;

    use super::*;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant};

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(POSE, Visit { joint, load, save, end_output, padding });
        assert_layout!(POSE, Output { offset, matrix });
        assert_layout!(POSE, Traversal { origin_outputs, visits, outputs });
        assert_eq!(wgsl_constant(POSE, "NO_SAVE"), NO_SAVE);
        assert_eq!(wgsl_constant(POSE, "ORIGIN"), ORIGIN);
        let most = wgpu::Limits::default().max_uniform_buffer_binding_size;
        assert!(size_of::<Traversal>() as u64 <= most);
    }

    #[test]
    fn a_full_binary_tree_fits_up_to_eight_leaves() {
        let tree = |joints: u32| {
            let joint = |anchor: u32| JointRecord { parent: anchor / 2, ..Zeroable::zeroed() };
            ordered_children(&Vec::from_iter((1..=joints).map(joint)))
        };
        assert!(tree(15).is_some());
        assert!(tree(31).is_none());
    }
}
