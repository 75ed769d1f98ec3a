//! The buffers that group a chunk's agents into clusters, and when those are sorted again.

use wgpu::BufferUsages;

use crate::gpu::{Context, Groups};

pub(super) const CLUSTER_AGENTS: usize = 64;
const CLUSTER_BYTES: usize = 48 + 4 * CLUSTER_AGENTS;
const GRID_BYTES: usize = 4 * (5 + (1 << 16));

/// Where the arguments for the clusters in view start, after those for the near ones.
const IN_VIEW_OFFSET: u64 = 12;

/// Fewer agents keep the order of their numbers, since testing them all costs less than sorting.
const FEWEST_SORTED: usize = 4096;
/// In frames. A walker covers about half of a cluster's width in that time.
const SORT_PERIOD: u32 = 256;

pub(super) struct Clusters {
    pub count: u32,
    /// The shader's array of `Cluster`, its `ListedClusters` and `Grid`.
    pub clusters: wgpu::Buffer,
    pub listed: wgpu::Buffer,
    pub grid: wgpu::Buffer,
    /// Whether this frame sorts.
    pub sorts: bool,
    /// The frame of the last sort, and how many agents it had.
    sorted: (u32, usize),
}

impl Clusters {
    pub fn new(context: &Context, capacity: usize) -> Self {
        let count = capacity.div_ceil(CLUSTER_AGENTS);
        let usage = BufferUsages::STORAGE | BufferUsages::INDIRECT;
        Self {
            count: count as u32,
            clusters: context.storage("clusters", count * CLUSTER_BYTES),
            listed: context.buffer_with("listed clusters", &[[0_u32, 1, 1]; 2], usage),
            grid: context.storage("cluster grid", if capacity >= FEWEST_SORTED { GRID_BYTES } else { 0 }),
            sorts: false,
            sorted: (0, 0),
        }
    }

    /// Decides whether to sort: when the agents have had time to mix, or their number has changed by an eighth.
    pub fn update(&mut self, frame: u32, agents: usize) {
        let (sorted_frame, sorted_agents) = self.sorted;
        let is_stale =
            frame.wrapping_sub(sorted_frame) >= SORT_PERIOD || agents.abs_diff(sorted_agents) > agents / 8;
        self.sorts = agents >= FEWEST_SORTED && is_stale;
        if self.sorts {
            self.sorted = (frame, agents);
        }
    }

    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.listed, 0, Some(4));
        self.clear_in_view(encoder);
        if self.sorts {
            encoder.clear_buffer(&self.grid, 0, None);
        }
    }

    pub fn clear_in_view(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.listed, IN_VIEW_OFFSET, Some(4));
    }

    /// A workgroup for each cluster that is near.
    pub fn near(&self) -> Groups<'_> {
        Groups::Indirect(&self.listed, 0)
    }

    /// A workgroup for each cluster that is in view.
    pub fn in_view(&self) -> Groups<'_> {
        Groups::Indirect(&self.listed, IN_VIEW_OFFSET)
    }
}

#[cfg(test)]
mod tests {
    use throng_shaders::CULL_CLUSTERS;

    use super::*;
    use crate::gpu::layout_check::{wgsl_constant, wgsl_struct};

    #[test]
    fn layouts_match_the_shader() {
        assert_eq!(wgsl_constant(CULL_CLUSTERS, "CLUSTER_AGENTS") as usize, CLUSTER_AGENTS);
        let sizes = ["Cluster", "Grid"].map(|name| wgsl_struct(CULL_CLUSTERS, name).0);
        assert_eq!(sizes, [CLUSTER_BYTES, GRID_BYTES]);
        let in_view = ("in_view".into(), IN_VIEW_OFFSET as usize);
        assert!(wgsl_struct(CULL_CLUSTERS, "ListedClusters").1.contains(&in_view));
    }
}
