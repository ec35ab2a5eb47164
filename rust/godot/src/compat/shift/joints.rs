//! Joints with one body, which are tied to a point of the world that only rebuilding them moves.
//!
//! Godot builds a joint from where its body is at that moment. Rebuilt in mid-swing, a hinge would
//! count its limits from there, so each joint notes its body's first pose.

use godot::classes::{Joint3D, PhysicsBody3D};
use godot::prelude::*;

use super::meta;

/// Holds the body's instance id and its first pose, relative to the joint.
const REST_POSE: &str = "_backroads_rest_pose";

/// By the end of the frame a script has given the joint its body, and physics has yet to move that.
pub fn note_later(joint: Gd<Joint3D>) {
    let id = joint.instance_id();
    let note = Callable::from_fn("note_rest_pose", move |_| {
        if let Ok(mut joint) = Gd::<Joint3D>::try_from_instance_id(id)
            && let Some((_, body)) = only_body(&joint)
            // gdext panics on the inverse of a flat basis.
            && joint.get_global_basis().determinant().is_normal()
        {
            let pose = joint.get_global_transform().affine_inverse() * body.get_global_transform();
            joint.set_meta(REST_POSE, &varray![body.instance_id(), pose].to_variant());
        }
    });
    note.call_deferred(&[]);
}

/// Ties a joint with one body to where its node now is.
pub fn move_world_anchor(mut joint: Gd<Joint3D>) {
    let Some((property, mut body)) = only_body(&joint) else {
        return;
    };
    let present_pose = body.get_transform();
    if let Some(rest_pose) = rest_pose(&joint, &body) {
        body.set_global_transform(joint.get_global_transform() * rest_pose);
    }
    let path = joint.get(property);
    joint.set(property, &NodePath::default().to_variant());
    joint.set(property, &path);
    body.set_transform(present_pose);
    body.force_update_transform();
}

fn rest_pose(joint: &Gd<Joint3D>, body: &Gd<PhysicsBody3D>) -> Option<Transform3D> {
    let noted: VarArray = meta(joint, REST_POSE)?;
    let is_for_body = noted.get(0)? == body.instance_id().to_variant();
    noted.get(1)?.try_to().ok().filter(|_| is_for_body)
}

/// The bodies that `node_a` and `node_b` name.
pub fn bodies(joint: &Gd<Joint3D>) -> [Option<Gd<PhysicsBody3D>>; 2] {
    [joint.get_node_a(), joint.get_node_b()]
        .map(|path| joint.get_node_or_null(&path)?.try_cast().ok())
}

/// The body of a joint that has exactly one, and the property that names it.
fn only_body(joint: &Gd<Joint3D>) -> Option<(&'static str, Gd<PhysicsBody3D>)> {
    if !joint.is_inside_tree() {
        return None;
    }
    match bodies(joint) {
        [Some(body), None] => Some(("node_a", body)),
        [None, Some(body)] => Some(("node_b", body)),
        _ => None,
    }
}
