//! Players whom the one origin of a world does not keep near zero.

use godot::classes::camera_3d::ProjectionType;
use godot::classes::sub_viewport::UpdateMode;
use godot::classes::{Camera3D, Engine, RigidBody3D, SubViewport, VehicleBody3D, World3D};
use godot::prelude::*;

use super::registry;
use crate::support::tree;

const STOCK_CARS: &str = "_backroads_origin_stock_cars";
/// Past this, positions step by a millimetre.
const PLAYER_DISTANCE_M: f32 = 8192.0;
/// Nobody watches a computer's car as closely.
const RIVAL_DISTANCE_M: f32 = 32_768.0;
/// A slower vehicle is parked, and loses nothing by being far away.
const DRIVING_SPEED_M_S: f32 = 0.5;
const CHECK_TICKS: u32 = 15;

pub fn note_stock_car(mut car: Gd<VehicleBody3D>) {
    car.add_to_group(STOCK_CARS);
}

/// The players of one world.
pub struct Players {
    pub tree: Gd<SceneTree>,
    pub world: Gd<World3D>,
    pub target: Option<Gd<Node3D>>,
    pub threshold_m: f64,
}

impl Players {
    /// The camera of a split screen that the origin does not follow, if it follows nothing.
    pub fn split_screen_problem(&self, beyond_m: f64) -> Option<String> {
        let is_out = |it: &Gd<Camera3D>| f64::from(it.get_global_position().length()) >= beyond_m;
        let camera = self
            .cameras()
            .find(is_out)
            .filter(|_| self.target.is_none())?;
        Some(format!(
            "The world never shifts, since the camera \"{}\" is in another viewport, as in a split \
             screen. Set `target` to one player's camera or car.",
            camera.get_path()
        ))
    }

    /// A camera, or a vehicle that is being driven, too far from zero and from the target.
    pub fn far_player_problem(&self) -> Option<String> {
        let target = (self.target.as_ref()).map_or(Vector3::ZERO, |it| it.get_global_position());
        let reach_m = |node: &Node3D| {
            let at = node.get_global_position();
            let on_an_axis = |offset: Vector3| offset.x.abs().max(offset.z.abs());
            on_an_axis(at).min(on_an_axis(at - target))
        };
        let cameras = self.cameras().map(Gd::upcast::<Node3D>);
        let groups = [registry::LISTENERS, STOCK_CARS];
        let vehicles = (groups
            .map(|it| self.tree.get_nodes_in_group(it))
            .into_iter())
        .flat_map(|group| group.iter_shared().collect::<Vec<_>>())
        .filter_map(|node| node.try_cast::<RigidBody3D>().ok())
        .filter(|car| reach_m(car) > PLAYER_DISTANCE_M && self.is_driven(car))
        .filter(|car| reach_m(car) > RIVAL_DISTANCE_M || !has_driver(car));
        let player = (cameras.filter(|camera| reach_m(camera) > PLAYER_DISTANCE_M))
            .chain(vehicles.map(Gd::upcast))
            .next()?;
        let cure = if self.target.is_some() {
            "Keep players within 8 km of each other, or give each a SubViewport with its own \
             World3D and FloatingOrigin"
        } else {
            "The world never shifts, since there is nothing to follow. Set `target`"
        };
        Some(format!(
            "\"{}\" is {:.0} km from the origin, too far to move or be drawn accurately. {cure}.",
            player.get_path(),
            reach_m(&player) / 1000.0
        ))
    }

    /// The cameras that show this world to somebody. An orthogonal one draws a map.
    fn cameras(&self) -> impl Iterator<Item = Gd<Camera3D>> {
        let edited = self.tree.get_edited_scene_root();
        let viewports = tree::viewports_of(&self.tree, Some(&self.world)).into_iter();
        viewports
            .filter(|viewport| {
                let inner = viewport.clone().try_cast::<SubViewport>();
                !inner.is_ok_and(|it| it.get_update_mode() == UpdateMode::DISABLED)
            })
            .filter_map(|viewport| viewport.get_camera_3d())
            .filter(|camera| camera.get_projection() != ProjectionType::ORTHOGONAL)
            // The editor's own cameras are no players.
            .filter(move |camera| {
                !Engine::singleton().is_editor_hint()
                    || edited
                        .as_ref()
                        .is_some_and(|root| root.is_ancestor_of(camera))
            })
    }

    fn is_driven(&self, car: &Gd<RigidBody3D>) -> bool {
        let velocity = car.get_linear_velocity();
        velocity.x.hypot(velocity.z) > DRIVING_SPEED_M_S
            && !car.is_freeze_enabled()
            && !car.get("puppet").booleanize()
            && car.can_process()
            && car.get_world_3d().as_ref() == Some(&self.world)
    }
}

fn has_driver(car: &Gd<RigidBody3D>) -> bool {
    (car.get_children().iter_shared()).any(|child| child.is_class("RaycastVehicleDriver"))
}

/// Gives each kind of problem once.
#[derive(Default)]
pub struct PlayerWatch {
    ticks: u32,
    /// How many checks in a row have found each. One alone may be a teleport that is half done.
    sightings: [u8; 2],
}

impl PlayerWatch {
    /// Call in each physics tick.
    pub fn is_due(&mut self) -> bool {
        self.ticks = (self.ticks + 1) % CHECK_TICKS;
        self.ticks == 0 || self.sightings.contains(&1)
    }

    pub fn new_problem(&mut self, players: &Players) -> Option<String> {
        let (kind, problem) = match players.split_screen_problem(players.threshold_m) {
            Some(problem) => (0, Some(problem)),
            None => (1, players.far_player_problem()),
        };
        for (index, count) in self.sightings.iter_mut().enumerate() {
            if index == kind && problem.is_some() {
                *count = count.saturating_add(1);
            } else if *count == 1 {
                *count = 0;
            }
        }
        problem.filter(|_| self.sightings[kind] == 2)
    }
}
