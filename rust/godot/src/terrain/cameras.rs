//! Finds the cameras that look at a terrain.

use backroads_base::WorldPosition;
use backroads_terrain::{FieldOfView, Viewer};
use godot::classes::camera_3d::{KeepAspect, ProjectionType};
use godot::classes::{Camera3D, EditorInterface};
use godot::init::is_editor_hint;
use godot::prelude::*;

use crate::compat::collection::Objects;
use crate::convert::IntoCore;
use crate::support::tree;

/// Past this ratio of far plane to near, a 32-bit projection can lose the whole view.
const DEPTH_RATIO_LIMIT: f32 = 2e6;

/// The cameras to build for: in the editor, its own.
pub fn find(terrain: &Node3D, chosen: &Objects<Camera3D>) -> Vec<Gd<Camera3D>> {
    if is_editor_hint() {
        let viewport = EditorInterface::singleton().get_editor_viewport_3d();
        return Vec::from_iter(viewport.and_then(|viewport| viewport.get_camera_3d()));
    }
    in_game(terrain, chosen)
}

/// The chosen cameras, or with none chosen, that of each viewport which shows the terrain's world.
pub fn in_game(terrain: &Node3D, chosen: &Objects<Camera3D>) -> Vec<Gd<Camera3D>> {
    if !terrain.is_inside_tree() {
        return Vec::new();
    }
    if !chosen.is_empty() {
        let cameras = chosen.living().into_iter().flatten();
        return cameras.filter(|camera| camera.is_inside_tree()).collect();
    }
    if is_editor_hint() {
        // This is the edited scene's camera, not the editor's.
        return Vec::from_iter(terrain.get_viewport().and_then(|view| view.get_camera_3d()));
    }
    tree::viewports(terrain)
        .iter()
        .filter_map(|viewport| viewport.get_camera_3d())
        .collect()
}

/// Where a camera is and how far it sees, unless its position is not a number.
pub fn viewer(camera: &Gd<Camera3D>, origin_m: WorldPosition) -> Option<Viewer> {
    let position_m = origin_m + camera.get_global_position().into_core();
    position_m.is_finite().then(|| Viewer {
        position_m,
        range_m: distance_to_far_corner_m(camera),
    })
}

fn distance_to_far_corner_m(camera: &Gd<Camera3D>) -> f64 {
    let field = match camera.get_projection() {
        ProjectionType::PERSPECTIVE => FieldOfView::Degrees(camera.get_fov().into()),
        _ => FieldOfView::Metres(camera.get_size().into()),
    };
    let size = camera
        .get_viewport()
        .map(|view| view.get_visible_rect().size);
    let size = size.unwrap_or_default().coord_max(Vector2::ONE);
    let kept_side = match camera.get_keep_aspect_mode() {
        KeepAspect::WIDTH => size.x,
        _ => size.y,
    };
    field.range_m(camera.get_far().into(), (size.length() / kept_side).into())
}

/// What is wrong with a camera, and the cure.
pub fn problem(camera: &Gd<Camera3D>) -> Option<String> {
    let name = camera.get_name();
    if !camera.get_global_position().is_finite() {
        return Some(format!(
            "The position of camera \"{name}\" is not a number, so the terrain ignores it. Move it back."
        ));
    }
    (camera.get_far() > DEPTH_RATIO_LIMIT * camera.get_near() * 1.001).then(|| {
        format!(
            "The far plane of camera \"{name}\" is over 2,000,000 times its near plane, so Godot \
             may draw nothing. Lower `far` or raise `near`."
        )
    })
}
