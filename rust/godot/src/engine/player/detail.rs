//! Choosing a level of detail by distance.

use backroads_engine::runtime::DetailLevel;
use godot::classes::{AudioStreamPlayer3D, Viewport};
use godot::prelude::*;

use crate::support::tree;

/// An engine drops a level only this far beyond where it would rise again.
const HYSTERESIS: f64 = 1.1;

/// `distances_m` are where the reduced, distant and silent levels begin.
pub fn by_distance(
    player: &Gd<AudioStreamPlayer3D>,
    distances_m: [f64; 3],
    now: DetailLevel,
) -> DetailLevel {
    let Some(distance_m) = listener_distance_m(player) else {
        return DetailLevel::Full;
    };
    let [reduced_m, distant_m, mut silent_m] = distances_m;
    if player.get_max_distance() > 0.0 {
        silent_m = silent_m.min(player.get_max_distance().into());
    }
    [
        (DetailLevel::Silent, silent_m),
        (DetailLevel::Distant, distant_m),
        (DetailLevel::Reduced, reduced_m),
    ]
    .into_iter()
    .find(|&(level, from_m)| {
        distance_m
            > if level > now {
                HYSTERESIS * from_m
            } else {
                from_m
            }
    })
    .map_or(DetailLevel::Full, |(level, _)| level)
}

/// The nearest of the listeners that hear `player`. Split screen has one in each viewport.
fn listener_distance_m(player: &Gd<AudioStreamPlayer3D>) -> Option<f64> {
    if !player.is_inside_tree() {
        return None;
    }
    let distance_m = |viewport: &Gd<Viewport>| {
        let listener: Gd<Node3D> = match viewport.get_audio_listener_3d() {
            Some(listener) => listener.upcast(),
            None => viewport.get_camera_3d()?.upcast(),
        };
        Some(
            listener
                .get_global_position()
                .distance_to(player.get_global_position()),
        )
    };
    tree::viewports(player)
        .iter()
        .filter(|viewport| viewport.is_audio_listener_3d())
        .filter_map(distance_m)
        .reduce(f32::min)
        .map(f64::from)
}
