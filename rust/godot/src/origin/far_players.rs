//! Finds the players whom the one origin of a world does not keep near zero.

use backroads_origin::{PlayerProblem, PlayerReach, is_driving};
use godot::classes::camera_3d::ProjectionType;
use godot::classes::sub_viewport::UpdateMode;
use godot::classes::{Camera3D, RigidBody3D, SubViewport, World3D};
use godot::init::is_editor_hint;
use godot::prelude::*;

use crate::convert::IntoCore;
use crate::support::lifecycle::ORIGIN_LISTENERS;
use crate::support::tree;

/// Each `VehicleBody3D`. Our own vehicles are among the origin's listeners.
pub const STOCK_CARS: &str = "_backroads_origin_stock_cars";

/// The players of one world.
pub struct Players {
    pub tree: Gd<SceneTree>,
    pub world: Gd<World3D>,
    pub target: Option<Gd<Node3D>>,
}

impl Players {
    /// What is wrong, with its cure. A split screen counts once a camera is `threshold_m` out.
    pub fn problem(&self, threshold_m: f64) -> Option<(PlayerProblem, String)> {
        let split_screen = self.split_screen(threshold_m);
        (split_screen.map(|text| (PlayerProblem::SplitScreen, text)))
            .or_else(|| Some((PlayerProblem::FarPlayer, self.far_player()?)))
    }

    fn split_screen(&self, threshold_m: f64) -> Option<String> {
        let is_out =
            |it: &Gd<Camera3D>| it.get_global_position().into_core().length() >= threshold_m;
        let camera = self
            .target
            .is_none()
            .then(|| self.cameras().find(is_out))??;
        Some(format!(
            "The world never shifts, since the camera \"{}\" is in another viewport, as in a split \
             screen. Set `target` to one player's camera or car.",
            camera.get_path()
        ))
    }

    /// A camera, or a vehicle that is being driven, too far from zero and from the target.
    fn far_player(&self) -> Option<String> {
        let position_m = |node: &Node3D| node.get_global_position().into_core();
        let target_m = self.target.as_deref().map(position_m).unwrap_or_default();
        let reach = |node: &Node3D| PlayerReach::new(position_m(node), target_m);
        let cameras = self.cameras().filter(|it| reach(it).is_too_far(|| false));
        let groups = [ORIGIN_LISTENERS, STOCK_CARS].map(|it| self.tree.get_nodes_in_group(it));
        let vehicles = (groups.iter().flat_map(|group| group.iter_shared()))
            .filter_map(|node| node.try_cast::<RigidBody3D>().ok())
            .filter(|car| reach(car).is_too_far(|| has_driver(car)) && self.is_driven(car));
        let player: Gd<Node3D> =
            (cameras.map(Gd::upcast).chain(vehicles.map(Gd::upcast))).next()?;
        let cure = if self.target.is_some() {
            "Keep players within 8 km of each other, or give each a SubViewport with its own \
             World3D and FloatingOrigin"
        } else {
            "The world never shifts, since there is nothing to follow. Set `target`"
        };
        Some(format!(
            "\"{}\" is {:.0} km from the origin, too far to move or be drawn accurately. {cure}.",
            player.get_path(),
            reach(&player).distance_m / 1000.0
        ))
    }

    /// The cameras that show this world to somebody. An orthogonal one draws a map, and the
    /// editor's own are no players.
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
            .filter(move |it| {
                !is_editor_hint() || edited.iter().any(|root| root.is_ancestor_of(it))
            })
    }

    fn is_driven(&self, car: &Gd<RigidBody3D>) -> bool {
        is_driving(car.get_linear_velocity().into_core())
            && !car.is_freeze_enabled()
            && !car.get("puppet").booleanize()
            && car.can_process()
            && car.get_world_3d().as_ref() == Some(&self.world)
    }
}

fn has_driver(car: &Gd<RigidBody3D>) -> bool {
    (car.get_children().iter_shared()).any(|child| child.is_class("RaycastVehicleDriver"))
}
