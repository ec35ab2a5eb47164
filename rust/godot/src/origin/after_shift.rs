//! What a shift carries once the `shifted` handlers have run, and what goes on after that.

use std::iter::once;
use std::rc::Rc;

use backroads_origin::{LocalMoves, Rechecks};
use godot::classes::Tween;
use godot::prelude::*;

use super::animation::KeyMoves;
use super::detached::{self, DetachedBranch};
use super::navigation::{AgentRoute, LateMapWatch};
use super::origin_metadata::Stamper;
use super::shift::Shift;
use super::{ids, tween_warning};
use crate::compat::shift::doppler::HeldSounds;
use crate::compat::shift::particles::ParticleMover;
use crate::compat::shift::step_count;

/// What a shift leaves running, for some ticks or until the next.
#[derive(Default)]
pub struct FollowUps {
    pub sounds: HeldSounds,
    pub particles: ParticleMover,
    rechecks: Option<Rc<Rechecks>>,
    maps: LateMapWatch,
    tween_probes: Vec<Gd<Tween>>,
}

impl FollowUps {
    /// Call first in each physics tick.
    pub fn catch_up(&mut self) {
        self.rechecks.take_if(|rechecks| {
            rechecks.run();
            rechecks.is_over(step_count())
        });
        self.maps.stop_when_due();
    }

    /// Call when no more ticks will come.
    pub fn stop(&mut self) {
        self.sounds.release();
        self.stop_watching();
    }

    fn stop_watching(&mut self) {
        self.rechecks.take().inspect(|rechecks| rechecks.run());
        self.maps.disconnect();
        self.tween_probes.drain(..).for_each(|mut it| it.kill());
    }
}

/// Agents, animations and nodes that are out of the tree, as the shift found them.
pub struct PendingMoves {
    routes: Vec<AgentRoute>,
    keys: Vec<KeyMoves>,
    branches: Vec<DetachedBranch>,
    /// A large pool is spared the rechecks when no script listens.
    has_handlers: bool,
}

impl PendingMoves {
    /// Call before anything moves.
    pub fn note(shift: &Shift, follow_ups: &mut FollowUps) -> Self {
        follow_ups.stop_watching();
        let branches = detached::branches(shift);
        let scenes = || once(&shift.scene).chain(branches.iter().map(|it| &it.scene));
        let mut stamper = Stamper::new(shift.change);
        let has_children = |id| ids::node::<Node>(id).is_some_and(|it| it.get_child_count() > 0);
        let levels = scenes().flat_map(|it| it.levels(has_children));
        levels
            .filter_map(ids::node)
            .for_each(|it| stamper.renew(it));
        follow_ups.maps.start(shift);
        follow_ups.tween_probes = tween_warning::start(shift);

        let mixers: Vec<_> = scenes().flat_map(|it| it.mixers()).collect();
        let mut keys = Vec::new();
        if !mixers.is_empty() {
            let by_m = shift.change.scene_move_m();
            let mut moves = LocalMoves::of_scene(by_m, &shift.scene, &shift.teleport);
            branches.iter().for_each(|it| it.add_to(&mut moves));
            keys = KeyMoves::of(&mixers, &moves);
        }
        let agents = scenes().flat_map(|it| it.agents()).filter_map(ids::node);
        Self {
            routes: agents.map(AgentRoute::of).collect(),
            keys,
            branches,
            has_handlers: shift.origin.has_connections("shifted"),
        }
    }

    /// Moves whatever the handlers have not.
    pub fn carry(self, shift: &Shift, follow_ups: &mut FollowUps) {
        let mut rechecks = Rechecks::new(step_count());
        for branch in self.branches {
            branch.carry(shift, self.has_handlers.then_some(&mut rechecks));
        }
        for route in self.routes {
            route.carry(shift.change.scene_move_m(), &mut rechecks);
        }
        self.keys.into_iter().for_each(|it| it.carry(&mut rechecks));

        // They first run after the calls that have been deferred so far.
        let rechecks = Rc::downgrade(follow_ups.rechecks.insert(Rc::new(rechecks)));
        let run = move |_: &[&Variant]| _ = rechecks.upgrade().inspect(|it| it.run());
        (shift.origin.linked_callable("recheck_shift", run)).call_deferred(&[]);
    }
}
