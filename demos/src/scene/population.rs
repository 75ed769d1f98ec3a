//! Agents that come and go while a scene runs. Each is made from its number alone, so the others never notice.

use throng::Result;
use throng::hecs::Entity;

use super::Scene;
use super::variety::Variety;

/// Spawns the next agent, given all those before it.
type Spawn = Box<dyn FnMut(&mut Scene, &Variety, &[Entity]) -> Result<Entity> + Send>;

pub(crate) struct Population {
    variety: Variety,
    spawned: Vec<Entity>,
    spawn: Spawn,
}

impl Population {
    fn resize(&mut self, scene: &mut Scene, count: usize) -> Result<()> {
        crate::system::memory::check(
            "more agents",
            count.saturating_sub(self.spawned.len()) as u64,
            self.variety.bytes,
        )?;
        for agent in self.spawned.drain(count.min(self.spawned.len())..) {
            // A user may have despawned it already.
            let _ = scene.world.despawn(agent);
        }
        while self.spawned.len() < count {
            let agent = (self.spawn)(scene, &self.variety, &self.spawned)?;
            self.spawned.push(agent);
        }
        Ok(())
    }
}

impl Scene {
    /// Spawns the scene's agents.
    pub(crate) fn populate(
        &mut self,
        variety: Variety,
        spawn: impl FnMut(&mut Self, &Variety, &[Entity]) -> Result<Entity> + Send + 'static,
    ) -> Result<()> {
        let mut population = Population { variety, spawned: Vec::new(), spawn: Box::new(spawn) };
        population.resize(self, self.agents)?;
        self.population = Some(population);
        Ok(())
    }

    /// Whether it offers [`set_agents`](Self::set_agents).
    pub fn can_set_agents(&self) -> bool {
        self.population.is_some()
    }

    /// Spawns agents, or despawns the last ones. A count that memory cannot hold changes nothing.
    pub fn set_agents(&mut self, count: usize) -> Result<()> {
        let mut population = self.population.take().ok_or_else(|| self.cannot_change("agents"))?;
        let outcome = population.resize(self, count);
        self.agents = population.spawned.len();
        self.population = Some(population);
        outcome.and_then(|()| self.redistribute_particles())
    }
}
