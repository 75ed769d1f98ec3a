//! Takes the agents' goals to the pose kernels.

use std::sync::atomic::{AtomicBool, Ordering};

use hecs::World;
use rayon::prelude::*;

use super::Agent;
use super::crowd::{CharacterAgents, Crowds};
use crate::base::parallel::{each, entity_error};
use crate::kinematics::{Ik, Parent, Placement};
use crate::pose::inputs::{EditPage, PoseInputs};
use crate::profile::zone;
use crate::{Result, Transform};

/// Gathering reports a transform that is not valid.
fn place((parent, own): Placement<'_>) -> Option<Transform> {
    Parent::resolve(parent, own).filter(Transform::is_valid)
}

/// Runs the chains and springs. Returns whether there were any, and an error of one that is not valid.
pub(super) fn solve(world: &mut World, crowds: &Crowds, seconds: f32) -> (bool, Result<()>) {
    let any = AtomicBool::new(false);
    let outcome = each::<(&mut Ik, &Agent, Placement<'_>)>(world, |(ik, agent, placed)| {
        let found = crowds.get(agent.character).filter(|_| ik.needs_solving());
        let Some((crowd, placed)) = found.zip(place(placed)) else { return Ok(()) };
        zone!(Animate, "solve");
        any.store(true, Ordering::Relaxed);
        ik.solve(&crowd.character, &agent.layers, &placed, crowds.heights.as_ref(), seconds)
    });
    (any.into_inner(), outcome)
}

/// Fills each crowd's table of edits. An agent with a goal that is not valid gets none, and is reported.
pub(super) fn gather(world: &mut World, crowds: &mut Crowds) -> Result<()> {
    if world.query_mut::<&Ik>().into_iter().len() == 0 {
        crowds.iter_mut().for_each(|(_, crowd)| crowd.table.edits.clear());
        return Ok(());
    }
    zone!(Animate, "gather goals");
    let heights = crowds.heights.clone();
    let view = world.view_mut::<(&Ik, Placement<'_>)>();
    let outcomes = crowds.iter_mut().map(|(_, CharacterAgents { character, table, entities, .. })| {
        table.edits.resize_with(table.pages.len(), EditPage::default);
        let pages =
            table.edits.par_iter_mut().zip(entities.par_chunks(EditPage::AGENTS)).map(|(page, entities)| {
                page.clear();
                let outcomes = entities.iter().enumerate().filter_map(|(agent, entity)| {
                    let (ik, placed) = view.get((*entity)?)?;
                    let placed = place(placed)?;
                    let appended = page
                        .append(agent, |edits| ik.append_edits(character, &placed, heights.as_ref(), edits));
                    Some(Err(entity_error((*entity)?.id(), &appended.err()?)))
                });
                outcomes.fold(Ok(()), Result::and)
            });
        pages.reduce(|| Ok(()), Result::and)
    });
    outcomes.fold(Ok(()), Result::and)
}

/// The goals of a crowd whose agents stand at the origin, for the bare kernels.
#[derive(Clone, Debug, Default)]
pub struct Goals(Vec<EditPage>);

impl Goals {
    /// `goals` writes an agent's goals over those of an earlier one, or of `start`.
    pub fn set(
        &mut self,
        character: &crate::Character,
        agents: usize,
        start: &Ik,
        goals: impl Fn(usize, &mut Ik) + Sync,
    ) -> Result<()> {
        self.0.resize_with(agents.div_ceil(EditPage::AGENTS), EditPage::default);
        self.0.par_iter_mut().enumerate().try_for_each(|(index, page)| {
            page.clear();
            let mut ik = start.clone();
            (index * EditPage::AGENTS..agents).take(EditPage::AGENTS).try_for_each(|agent| {
                goals(agent, &mut ik);
                page.append(agent, |edits| ik.append_edits(character, &Transform::IDENTITY, None, edits))
            })
        })
    }

    /// The agents with these goals and `layers`.
    pub fn with<'a>(&'a self, layers: &'a [crate::Layers]) -> PoseInputs<'a> {
        PoseInputs::new(layers, &self.0)
    }
}
