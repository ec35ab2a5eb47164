//! Reads a world's players, to find those whom its one origin does not keep near zero.

use backroads_origin::{PlayerProblem, PlayerVehicle, Players};
use godot::classes::camera_3d::ProjectionType;
use godot::classes::sub_viewport::UpdateMode;
use godot::classes::{Camera3D, RigidBody3D, SubViewport, World3D};
use godot::init::is_editor_hint;

use super::prelude::*;
use crate::support::lifecycle::ORIGIN_LISTENERS;

/// Each `VehicleBody3D`. Our own vehicles are among the origin's listeners.
pub const STOCK_CARS: &str = "_backroads_origin_stock_cars";

/// What is wrong in `node`'s world. A split screen counts once a camera is `limit_m` out.
pub fn problem(node: &Node, target: Option<Gd<Node3D>>, limit_m: f64) -> Option<PlayerProblem> {
    let (world, tree) = (world::around(node)?, node.get_tree());
    let locate = |node: &Node3D| node.get_global_position().into_core();
    let groups = [ORIGIN_LISTENERS, STOCK_CARS].map(|it| tree.get_nodes_in_group(it));
    let vehicles = groups.iter().flat_map(|group| group.iter_shared());
    let vehicles = vehicles.filter_map(|node| node.try_cast::<RigidBody3D>().ok());
    let players = Players {
        target_m: target.as_deref().map(locate),
        cameras: (cameras(&tree, &world).map(|it| (it.instance_id(), locate(&it)))).collect(),
        vehicles: vehicles.map(|it| (it.instance_id(), locate(&it))).collect(),
    };
    players.problem(limit_m, |id| simulated_vehicle(id, &world), ids::path)
}

/// The cameras that show a world to somebody. An orthogonal one draws a map, and the editor's own
/// are no players.
fn cameras(tree: &SceneTree, world: &Gd<World3D>) -> impl Iterator<Item = Gd<Camera3D>> {
    let edited = tree.get_edited_scene_root();
    (tree::viewports_of(tree, Some(world)).into_iter())
        .filter(|viewport| {
            let inner = viewport.clone().try_cast::<SubViewport>();
            !inner.is_ok_and(|it| it.get_update_mode() == UpdateMode::DISABLED)
        })
        .filter_map(|viewport| viewport.get_camera_3d())
        .filter(|camera| camera.get_projection() != ProjectionType::ORTHOGONAL)
        .filter(move |it| !is_editor_hint() || edited.iter().any(|root| root.is_ancestor_of(it)))
}

fn simulated_vehicle(id: InstanceId, world: &Gd<World3D>) -> Option<PlayerVehicle> {
    let car = ids::node::<RigidBody3D>(id)?;
    let is_simulated = !car.is_freeze_enabled()
        && !car.get("puppet").booleanize()
        && car.can_process()
        && car.get_world_3d().as_ref() == Some(world);
    is_simulated.then(|| PlayerVehicle {
        velocity_m_s: car.get_linear_velocity().into_core(),
        is_rival: (car.get_children().iter_shared()).any(|it| it.is_class("RaycastVehicleDriver")),
    })
}
