//! The parts of a level that shared marks lie on. Each takes its own marks along as it unloads.

use std::collections::BTreeSet;
use std::iter::once;

use godot::classes::{CollisionObject3D, PhysicsRayQueryParameters3D, Viewport, World3D};
use godot::prelude::*;

use super::shared_buffer;
use crate::compat::physics_thread;
use crate::origin;
use crate::support::tree::ancestors;

/// These make and free their colliders as a player moves, and their marks stay.
const GENERATORS: [&str; 3] = ["QuadTreeTerrain", "RoadGenerator", "RoadGeneratorJunction"];
/// How far from a script's point its ground may be.
const GROUND_REACH_M: f32 = 0.5;

#[derive(Default)]
pub struct Parts {
    known: BTreeSet<i64>,
    /// Those that the keeper has yet to watch.
    new: Vec<Gd<Node>>,
}

impl Parts {
    /// The number of the part that holds `collider`. With none it is the one that holds the car.
    pub fn add(&mut self, collider: Option<Gd<Node3D>>, ribbon: &Gd<Node>) -> i64 {
        let beside_car = || shared_buffer::carrier_of(ribbon)?.get_parent();
        let part = collider.map(|it| part_of(it.upcast())).or_else(beside_car);
        let part = part.unwrap_or_else(|| ribbon.clone());
        let number = part.instance_id().to_i64();
        if self.known.insert(number) {
            self.new.push(part);
        }
        number
    }

    pub fn has(&self, part: i64) -> bool {
        self.known.contains(&part)
    }

    pub fn take_new(&mut self) -> Vec<Gd<Node>> {
        std::mem::take(&mut self.new)
    }

    /// Forgets the parts that are no longer in `world`, and returns them.
    pub fn take_lost(&mut self, world: Option<&Gd<World3D>>) -> BTreeSet<i64> {
        let world_of = |part| {
            let node = Gd::<Node>::try_from_instance_id(InstanceId::try_from_i64(part)?).ok()?;
            origin::world_of(&node)
        };
        let is_lost = |part: &i64| world_of(*part).as_ref() != world;
        let lost: BTreeSet<_> = self.known.iter().copied().filter(is_lost).collect();
        self.known.retain(|part| !lost.contains(part));
        lost
    }
}

/// A collider is often swapped while what is drawn stays, so its marks go with its parent, unless
/// it is a scene by itself.
fn part_of(collider: Gd<Node>) -> Gd<Node> {
    let is_generator = |node: &Gd<Node>| GENERATORS.iter().any(|&class| node.is_class(class));
    let generator = (once(collider.clone()).chain(ancestors(&collider))).find(is_generator);
    let is_whole = !collider.get_scene_file_path().is_empty();
    let parent = (collider.get_parent()).filter(|it| it.clone().try_cast::<Viewport>().is_err());
    (generator.or(parent.filter(|_| !is_whole))).unwrap_or(collider)
}

/// The collider under a point that a script has given, where physics can be asked.
pub fn collider_at(ribbon: &Node3D, position: Vector3, normal: Vector3) -> Option<Gd<Node3D>> {
    if !physics_thread::allows_queries() {
        return None;
    }
    let reach = normal * GROUND_REACH_M;
    let mut ray = PhysicsRayQueryParameters3D::create(position + reach, position - reach)?;
    let car = shared_buffer::carrier_of(ribbon)?.try_cast::<CollisionObject3D>();
    ray.set_exclude(&array![car.ok()?.get_rid()]);
    let mut space = ribbon.get_world_3d()?.get_direct_space_state()?;
    space.intersect_ray(&ray).get("collider")?.try_to().ok()
}
