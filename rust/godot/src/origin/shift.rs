//! Moves a world's nodes, in the order that hides the move.

use std::collections::{HashMap, HashSet};

use backroads_base::WorldPosition;
use glam::DVec3;
use godot::classes::{RigidBody3D, World3D};
use godot::prelude::*;

use super::after_shift::{FollowUps, PendingMoves};
use super::detached::Detached;
use super::doppler::HeldSounds;
use super::particles::Particles;
use super::physics::HeldBodies;
use super::placements::{self, Placements};
use super::scene_scan::SceneScan;
use super::teleport::{Departure, Teleport};
use super::{is_present, joints, precision_warning, registry, soft_bodies};
use crate::convert::{IntoCore, IntoGodot};

/// Each free rigid body's pose one tick ago, which interpolation draws from.
pub type PreviousPoses = HashMap<InstanceId, Transform3D>;

/// What lasts from one shift to the next.
#[derive(Default)]
pub struct ShiftMemory {
    pub placements: Placements,
    pub sounds: HeldSounds,
    pub watches: FollowUps,
    particles: Particles,
    warned_strays: HashSet<InstanceId>,
}

/// One move of the origin, of teleported nodes, or of both.
pub struct Shift {
    pub from_m: WorldPosition,
    pub to_m: WorldPosition,
    pub previous_poses: PreviousPoses,
    pub target: Option<Gd<Node3D>>,
    pub teleport: Option<Teleport>,
    pub auto_top_level: bool,
    pub detached: Detached,
}

impl Shift {
    /// Hold no `bind` on any node meanwhile. If the origin moves, returns what is left to carry.
    pub fn run(
        self,
        origin: &Gd<Node>,
        world: &Gd<World3D>,
        memory: &mut ShiftMemory,
    ) -> Option<PendingMoves> {
        let mut survey = self.survey(origin, world, memory);
        let aftermath = (self.to_m != self.from_m).then(|| {
            memory.watches.stop();
            let branches =
                (self.detached).branches(origin, world, (&memory.placements, self.from_m));
            PendingMoves::note(&self, origin, (&survey, branches), &mut memory.watches)
        });
        let held = HeldBodies::hold(&survey.collision_objects, |body| self.teleports(body));
        self.move_soft_bodies(&mut survey);
        self.move_nodes(&mut survey, &mut memory.placements);
        if origin.get_tree().is_physics_interpolation_enabled() {
            self.carry_interpolation(&mut survey);
        }
        if self.to_m != self.from_m {
            let by_m = (self.from_m - self.to_m).into_godot();
            memory.particles.translate(&survey.trackers, by_m);
            registry::publish(&mut origin.get_tree(), world, self.to_m);
        }

        // Otherwise rays see the old world for the rest of the tick.
        let objects = survey
            .collision_objects
            .into_iter()
            .map(Gd::upcast::<Node3D>);
        for mut node in objects.chain(survey.collider_owners).filter(is_present) {
            node.force_update_transform();
        }
        for mut joint in survey.joints.into_iter().filter(is_present) {
            joints::move_world_anchor(&mut joint);
        }
        held.release();
        let can_release = is_present(origin) && origin.can_process();
        memory
            .sounds
            .restart_tracking(&survey.trackers, can_release);
        aftermath
    }

    fn teleports(&self, node: &Gd<Node3D>) -> bool {
        self.teleport.as_ref().is_some_and(|it| it.takes(node))
    }

    /// How far a node's true position moves.
    pub fn travel_of_m(&self, node: &Gd<Node3D>) -> DVec3 {
        let teleport = self.teleport.as_ref().filter(|it| it.takes(node));
        teleport.map_or(DVec3::ZERO, Teleport::travel_m)
    }

    fn survey(
        &self,
        origin: &Gd<Node>,
        world: &Gd<World3D>,
        memory: &mut ShiftMemory,
    ) -> SceneScan {
        let mut survey = SceneScan::of(origin, world);
        let strays = precision_warning::find(&survey, self);
        if !self.auto_top_level {
            precision_warning::warn(origin, &strays, self, &mut memory.warned_strays);
        } else if !strays.is_empty() {
            for mut stray in strays {
                stray.set_as_top_level(true);
            }
            survey = SceneScan::of(origin, world);
        }
        if self.to_m == self.from_m {
            survey.retain(|node| self.teleports(node));
        }
        survey
    }

    fn move_soft_bodies(&self, survey: &mut SceneScan) {
        for body in &mut survey.soft_bodies {
            let travel_m = self.travel_of_m(&body.clone().upcast());
            soft_bodies::translate(body, (travel_m + self.from_m - self.to_m).into_godot());
        }
    }

    fn move_nodes(&self, survey: &mut SceneScan, placements: &mut Placements) {
        let scene = Departure {
            survey,
            placements,
            origin_m: self.from_m,
        };
        let arrivals = self.teleport.as_ref().map(|it| it.arrivals(&scene));
        let fixed = survey.carried_but_fixed.iter();
        let fixed: Vec<_> = fixed
            .map(|node| (node.clone(), node.get_global_position()))
            .collect();
        if self.to_m != self.from_m {
            let earlier = std::mem::take(placements);
            for node in &mut survey.movers {
                let true_m = earlier.true_position_m(node, self.from_m);
                placements.place(node, true_m, self.to_m);
            }
            placements::forget_arrived();
        }
        for (mut node, position) in fixed {
            node.set_global_position(position);
        }
        for (mut node, true_m) in arrivals.into_iter().flatten() {
            placements.place(&mut node, true_m, self.to_m);
            node.reset_physics_interpolation();
        }
    }

    /// A reset makes the present pose the previous one too. That is right for what scripts move
    /// later in the tick, but the engine has already moved its rigid bodies.
    fn carry_interpolation(&self, survey: &mut SceneScan) {
        let offset_m: DVec3 = self.to_m - self.from_m;
        let mut present_poses = Vec::new();
        for body in &mut survey.collision_objects {
            if let Some(previous) = self.previous_poses.get(&body.instance_id()) {
                present_poses.push((body.clone(), body.get_transform()));
                let position = (previous.origin.into_core() - offset_m).into_godot();
                body.set_global_transform(Transform3D::new(previous.basis, position));
            }
        }
        for node in &mut survey.movers {
            node.reset_physics_interpolation();
        }
        for (mut body, pose) in present_poses {
            body.set_transform(pose);
        }
    }
}

/// Call at the start of the tick before a shift.
pub fn record_poses(origin: &Gd<Node>, world: &Gd<World3D>) -> PreviousPoses {
    let objects = SceneScan::of(origin, world).collision_objects.into_iter();
    objects
        .filter_map(|object| object.try_cast::<RigidBody3D>().ok())
        .filter(|body| !body.is_freeze_enabled())
        .map(|body| (body.instance_id(), body.get_global_transform()))
        .collect()
}
