//! Warns of a tween that takes a node back to where it was before a shift.

use std::cell::RefCell;
use std::rc::Rc;

use backroads_origin::TweenSuspects;
use godot::classes::Tween;

use super::prelude::*;
use super::shift::Shift;
use crate::compat::shift::tween_probe;

const TOPIC: &str = "tween";
const BACK_AND_CURE: &str = "back to where it was before an origin shift, and a shift cannot \
    change a Tween. Tween the `position` of a child in its place, or kill the Tween on `shifted` \
    and start another";

/// Watches until the present tweens have ended, one has been reported, or the probes that this
/// returns are killed. Call before a script hears of the shift: a tween that it starts is right.
pub fn start(shift: &Shift) -> Vec<Gd<Tween>> {
    let tweens = shift.origin.get_tree().get_processed_tweens();
    let tweens: Rc<[_]> = tweens.iter_shared().filter(|it| it.is_valid()).collect();
    if tweens.is_empty() || shift.origin.bind().diagnostics().has_told(TOPIC) {
        return Vec::new();
    }
    let probe = |in_physics| {
        let suspects = TweenSuspects::new(&shift.scene, shift.change.offset_m());
        let suspects = Rc::new(RefCell::new(suspects));
        let (early, origin, tweens) = (suspects.clone(), shift.origin.clone(), tweens.clone());
        let before = move || early.borrow_mut().look_before(ids::position_m);
        let after = move || {
            let dt_s = match in_physics {
                true => origin.get_physics_process_delta_time(),
                false => origin.get_process_delta_time(),
            };
            let found = (suspects.borrow_mut()).look_after(dt_s, ids::position_m, holds_camera);
            let origin = origin.bind();
            if let Some(node) = found {
                let path = ids::path(node);
                origin.warn_once(TOPIC, format!("a Tween takes \"{path}\" {BACK_AND_CURE}"));
            }
            !origin.diagnostics().has_told(TOPIC) && tweens.iter().any(|it| it.is_valid())
        };
        tween_probe::start(&shift.origin.clone().upcast(), in_physics, before, after)
    };
    [true, false].into_iter().filter_map(probe).collect()
}

fn holds_camera(id: InstanceId) -> bool {
    ids::node::<Node>(id).is_some_and(|node| {
        let camera = node.get_viewport().and_then(|it| it.get_camera_3d());
        camera.is_some_and(|it| it.instance_id() == id || node.is_ancestor_of(&it))
    })
}
