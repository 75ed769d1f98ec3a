//! Agents that come and go while a scene runs. Each is made from its number alone, so the others never notice.

use throng::Result;
use throng::hecs::Entity;

use super::Scene;
use super::cast::Cast;

/// Spawns the next agent, given all those before it.
type Spawn = Box<dyn FnMut(&mut Scene, &Cast, &[Entity]) -> Result<Entity> + Send>;

pub(super) struct Population {
    cast: Cast,
    members: Vec<Entity>,
    spawn: Spawn,
}

impl Population {
    fn resize(&mut self, scene: &mut Scene, count: usize) -> Result<()> {
        crate::memory::check(
            "more agents",
            count.saturating_sub(self.members.len()) as u64,
            self.cast.bytes,
        )?;
        for member in self.members.drain(count.min(self.members.len())..) {
            // One that a user has despawned is as good as gone.
            let _ = scene.world.despawn(member);
        }
        while self.members.len() < count {
            let member = (self.spawn)(scene, &self.cast, &self.members)?;
            self.members.push(member);
        }
        Ok(())
    }
}

impl Scene {
    /// Spawns the scene's agents.
    pub(super) fn populate(
        &mut self,
        cast: Cast,
        spawn: impl FnMut(&mut Self, &Cast, &[Entity]) -> Result<Entity> + Send + 'static,
    ) -> Result<()> {
        let mut population = Population { cast, members: Vec::new(), spawn: Box::new(spawn) };
        population.resize(self, self.agents)?;
        self.population = Some(population);
        Ok(())
    }

    /// Whether it offers [`set_agents`](Self::set_agents).
    pub fn live_agents(&self) -> bool {
        self.population.is_some()
    }

    /// Spawns agents, or despawns the last ones. A count that memory cannot hold changes nothing.
    pub fn set_agents(&mut self, count: usize) -> Result<()> {
        let mut population = self.population.take().ok_or_else(|| self.fixed("agents"))?;
        let outcome = population.resize(self, count);
        (self.agents, self.population) = (population.members.len(), Some(population));
        outcome.and_then(|()| self.relight())
    }

    pub(super) fn fixed(&self, what: &str) -> throng::Error {
        throng::Error::Invalid(format!("the scene {} cannot change its {what} while it runs", self.info.name))
    }
}

/// The column and the row of tile `index`, in a square that grows from a corner.
pub(super) fn tile(index: usize) -> [f32; 2] {
    let shell = index.isqrt();
    let along = index - shell * shell;
    if along < shell { [shell, along] } else { [along - shell, shell] }.map(|at| at as f32)
}

/// The same for one that grows to both sides of its first tile.
pub(super) fn centred_tile(index: usize) -> [f32; 2] {
    let [column, row] = tile(index);
    [(column / 2.0).ceil() * if column % 2.0 == 0.0 { -1.0 } else { 1.0 }, row]
}
