//! What a shift carries once the `shifted` handlers have run, unless they have carried it.

use backroads_base::WorldPosition;
use godot::prelude::*;

use super::animation::KeyMoves;
use super::detached::{Detached, DetachedBranch};
use super::is_present;
use super::local_moves::LocalMoves;
use super::navigation::{AgentRoute, LateMaps};
use super::origin_metadata::Stamper;
use super::rechecks::Rechecks;
use super::scene_scan::SceneScan;
use super::shift::Shift;
use super::tween_warning::TweenWatch;
use crate::convert::IntoGodot;

/// What goes on after a shift.
#[derive(Default)]
pub struct FollowUps {
    rechecks: Rechecks,
    maps: LateMaps,
    tweens: TweenWatch,
}

impl FollowUps {
    /// Call first in each physics tick.
    pub fn catch_up(&mut self) {
        self.rechecks.run();
        self.maps.stop_when_due();
    }

    pub fn stop(&mut self) {
        self.rechecks.finish();
        self.maps.disconnect();
        self.tweens.stop();
    }
}

/// Agents, animations and nodes that are out of the tree, as the shift found them.
pub struct PendingMoves {
    shift_m: [WorldPosition; 2],
    routes: Vec<AgentRoute>,
    keys: Vec<KeyMoves>,
    branches: Vec<DetachedBranch>,
    /// A large pool is spared the rechecks when no script listens.
    has_handlers: bool,
}

impl PendingMoves {
    /// Call before anything moves.
    pub fn note(
        shift: &Shift,
        origin: &Gd<Node>,
        (survey, branches): (&SceneScan, Vec<DetachedBranch>),
        watches: &mut FollowUps,
    ) -> Self {
        let shift_m @ [from_m, to_m] = [shift.from_m, shift.to_m];
        let surveys = || std::iter::once(survey).chain(branches.iter().map(|it| &it.survey));
        let mut stamper = Stamper::new(shift_m);
        surveys()
            .flat_map(|it| &it.levels)
            .for_each(|level| stamper.renew(level));
        (watches.maps).start(&survey.regions, &survey.agents, shift_m);
        (watches.tweens).start(origin, survey, (to_m - from_m).into_godot());

        let mixers: Vec<_> = surveys().flat_map(|it| &it.mixers).cloned().collect();
        let mut moves = LocalMoves::new(from_m - to_m);
        if !mixers.is_empty() {
            moves.add(&survey.movers, 1.0);
            moves.add(&survey.carried_but_fixed, -1.0);
            if let Some(teleport) = &shift.teleport {
                let riders = survey
                    .movers
                    .iter()
                    .filter(|it| teleport.takes_with_parent(it));
                riders.for_each(|rider| moves.remove(rider));
            }
            branches.iter().for_each(|it| it.add_to(&mut moves));
        }
        Self {
            shift_m,
            routes: surveys()
                .flat_map(|it| &it.agents)
                .map(AgentRoute::of)
                .collect(),
            keys: KeyMoves::of(&mixers, &moves),
            branches,
            has_handlers: origin.has_connections("shifted"),
        }
    }

    /// Hold no `bind` on any node meanwhile.
    pub fn carry(self, origin: &Gd<Node>, detached: &Detached, watches: &FollowUps) {
        let ([from_m, to_m], rechecks) = (self.shift_m, &watches.rechecks);
        for branch in &self.branches {
            detached.carry(origin, branch, to_m, self.has_handlers.then_some(rechecks));
        }
        for route in self.routes {
            route.carry(from_m - to_m, rechecks);
        }
        self.keys.into_iter().for_each(|keys| keys.carry(rechecks));
        if is_present(origin) {
            rechecks.start(origin);
        }
    }
}
