//! How much further off the camera must sit to see over a tall vehicle.

use godot::classes::{MeshInstance3D, RigidBody3D};
use godot::prelude::*;

/// The highest roof that the camera's default place sees the road over.
const LOW_ROOF_M: f32 = 1.3;
/// Past this, what stands on the vehicle is a mast or a flag.
const LARGEST_SCALE: f32 = 3.0;

/// The factor for the camera's distance and heights: 1 for a low car.
pub fn scale_for(vehicle: &Gd<RigidBody3D>) -> f64 {
    let roof_m = top_m(vehicle, Transform3D::IDENTITY);
    (roof_m / LOW_ROOF_M).clamp(1.0, LARGEST_SCALE).into()
}

/// The top of the meshes under `node`, whose place in the vehicle is `pose`.
fn top_m(node: &Node3D, pose: Transform3D) -> f32 {
    let top_of = |child: Gd<Node3D>| {
        let pose = pose * child.get_transform();
        let mesh = child.clone().try_cast::<MeshInstance3D>();
        let own_m = mesh.map_or(0.0, |mesh| (pose * mesh.get_aabb()).end().y);
        own_m.max(top_m(&child, pose))
    };
    (node.get_children().iter_shared())
        .filter_map(|child| child.try_cast::<Node3D>().ok())
        .filter(|child| child.is_visible() && !child.is_set_as_top_level())
        .map(top_of)
        .fold(0.0, f32::max)
}
