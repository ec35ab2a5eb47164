//! Remembers the size of each body that drivers keep clear of, and which of them have a driver.

use std::collections::HashMap;

use backroads_base::RigidMotion;

use super::{BodyOutline, EntityId, Obstacle};

/// How often a body is measured again.
const MEASURE_EVERY_TICKS: u64 = 64;

#[derive(Debug)]
struct RegisteredBody<H> {
    handle: H,
    /// Empty for a body of another world.
    outline: Option<BodyOutline>,
    is_present: bool,
    driven_tick: Option<u64>,
}

/// The bodies of a scene, by the caller's handles.
#[derive(Debug)]
pub struct ObstacleRegistry<H> {
    bodies: HashMap<EntityId, RegisteredBody<H>>,
    tick: u64,
}

impl<H> Default for ObstacleRegistry<H> {
    fn default() -> Self {
        Self {
            bodies: HashMap::new(),
            tick: 0,
        }
    }
}

impl<H> ObstacleRegistry<H> {
    /// Takes all that are present in `tick`. `measure` is asked about each new one, and about the
    /// others by turns. It gives no outline for a body that is in another world.
    pub fn update<N>(
        &mut self,
        tick: u64,
        present: impl IntoIterator<Item = (EntityId, N)>,
        mut measure: impl FnMut(N) -> Option<(H, Option<BodyOutline>)>,
    ) {
        self.tick = tick;
        for (id, node) in present {
            let is_due = (id as u64)
                .wrapping_add(tick)
                .is_multiple_of(MEASURE_EVERY_TICKS);
            if let Some(body) = self.bodies.get_mut(&id).filter(|_| !is_due) {
                body.is_present = true;
            } else if let Some((handle, outline)) = measure(node) {
                let body = RegisteredBody {
                    handle,
                    outline,
                    is_present: true,
                    driven_tick: self.bodies.get(&id).and_then(|body| body.driven_tick),
                };
                self.bodies.insert(id, body);
            }
        }
        (self.bodies).retain(|_, body| std::mem::take(&mut body.is_present));
    }

    /// Each body of this world for which `motion` gives one.
    pub fn obstacles(
        &self,
        motion: impl Fn(&H) -> Option<RigidMotion>,
    ) -> impl Iterator<Item = Obstacle> {
        self.bodies.iter().filter_map(move |(&id, body)| {
            let mut obstacle = Obstacle::new(id, body.outline.as_ref()?, &motion(&body.handle)?);
            obstacle.is_driven = body.driven_tick.is_some_and(|last| last + 1 >= self.tick);
            Some(obstacle)
        })
    }

    /// Notes that a driver has this body, and returns its outline if that is known.
    pub fn mark_driven(&mut self, id: EntityId) -> Option<BodyOutline> {
        let body = self.bodies.get_mut(&id)?;
        body.driven_tick = Some(self.tick);
        body.outline
    }
}
