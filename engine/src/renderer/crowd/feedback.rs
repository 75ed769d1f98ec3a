//! The counts of the GPU's culling, which come back frames later.

use crate::draw::shadows::ShadowLayout;
use crate::gpu::crowd::{CullPass, Deferred, PhaseCounts};
use crate::gpu::{Context, Readback};
use crate::renderer::Counts;
use crate::visibility::occlusion::{DrawLoad, OcclusionPayoff};

/// What a frame's counts mean.
struct Note {
    /// For each chunk, the triangles of each level; `None` for scenery, which is not counted.
    triangles: Vec<Option<Vec<u64>>>,
    /// The samples of the depth target.
    samples: u64,
    deferred: Deferred,
    shadows: ShadowLayout,
}

#[derive(Default)]
pub(super) struct Feedback {
    pub payoff: OcclusionPayoff,
    readback: Readback<[PhaseCounts; 2], Note>,
}

impl Feedback {
    /// Asks for the counts of some chunks, each of which comes with the triangles of its levels.
    pub fn request(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        chunks: Vec<(&CullPass, Option<Vec<u64>>)>,
        samples: u64,
        deferred: Deferred,
        shadows: ShadowLayout,
    ) {
        let (sources, triangles): (Vec<_>, _) =
            chunks.into_iter().map(|(cull, triangles)| (&cull.work, triangles)).unzip();
        self.readback.request(context, encoder, &sources, Note { triangles, samples, deferred, shadows });
    }

    /// The newest counts that have arrived since the last call. The payoff learns from all of them.
    pub fn latest(&mut self) -> Option<Counts> {
        let mut latest = None;
        while self.readback.take_oldest(|chunks, note| {
            let (counts, hidden) = sum(chunks, &note.triangles, note.shadows);
            self.payoff.observe(DrawLoad {
                samples: note.samples,
                drawn_agents: counts.drawn,
                drawn_triangles: counts.triangles + counts.rasterised,
                hidden_triangles: (note.deferred != Deferred::Nothing).then_some(hidden),
            });
            latest = Some(counts);
        }) {}
        latest
    }
}

/// A frame's counts, and the triangles that it found hidden.
fn sum(chunks: &[[PhaseCounts; 2]], triangles: &[Option<Vec<u64>>], shadows: ShadowLayout) -> (Counts, u64) {
    let mut counts = Counts::default();
    let mut hidden = 0;
    let is_redrawn = chunks.iter().any(|[_, late]| late.tally.casting.iter().any(|casters| *casters > 0));
    for ([early, late], triangles) in chunks.iter().zip(triangles) {
        let Some(triangles) = triangles else { continue };
        let triangles_of = |agents: &[u32]| -> u64 {
            agents.iter().zip(triangles).map(|(agents, each)| u64::from(*agents) * each).sum()
        };
        counts.add(&early.tally, triangles, shadows);
        counts.add(&late.tally, triangles, shadows);
        if is_redrawn {
            counts.triangles += triangles_of(&early.tally.seen);
        }
        hidden += triangles_of(&late.hidden) + u64::from(late.hidden_unposed);
    }
    (counts, hidden)
}
