//! Finds a tween that takes a node back to where it was before a shift.
//!
//! Godot tells neither a tween's target nor its values. But it runs its timers just before its
//! tweens, and those in the order that they were made. So what moves between a timer of ours and a
//! tween that we made at the shift was moved by an older tween.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::Tween;
use godot::classes::tween::{TweenPauseMode, TweenProcessMode};
use godot::prelude::*;

use super::is_present;
use super::scene_scan::SceneScan;
use crate::support::report;

/// How many nodes are watched in each step after the first, in turns.
const NODES_PER_STEP: usize = 64;
/// A node under a moved parent is left only by a tween of its global position, which is rare.
const MAX_CARRIED_NODES: usize = 512;
/// A tween that was waiting at the shift makes no leap, but heads for the old place this fast.
const RUSH_SPEED_M_S: f32 = 150.0;
const RUSH_COSINE: f32 = 0.99;
/// A leap back is this near to the offset, as a share of it.
const LEAP_TOLERANCE: f32 = 0.1;

/// FollowUps until the tweens of the last shift have ended, or one has been reported.
#[derive(Default)]
pub struct TweenWatch {
    markers: Vec<Gd<Tween>>,
    has_warned: Rc<Cell<bool>>,
}

struct Suspects {
    origin: InstanceId,
    offset: Vector3,
    tweens: Vec<Gd<Tween>>,
    /// The nodes that the shift moved one by one come first.
    nodes: Vec<Gd<Node3D>>,
    mover_count: usize,
    has_warned: Rc<Cell<bool>>,
}

/// The tweens that step in physics ticks, or those that step in frames.
struct Steps {
    suspects: Rc<Suspects>,
    marker: InstanceId,
    in_physics: bool,
    count: usize,
    before: Vec<(usize, Vector3)>,
}

impl TweenWatch {
    /// Call before a script hears of the shift, since a tween that it starts then is right.
    pub fn start(&mut self, origin: &Gd<Node>, survey: &SceneScan, offset: Vector3) {
        self.stop();
        let tweens = origin.get_tree().get_processed_tweens();
        let tweens: Vec<_> = tweens.iter_shared().filter(|it| it.is_valid()).collect();
        if tweens.is_empty() || self.has_warned.get() {
            return;
        }
        let bodies = survey.collision_objects.iter().cloned().map(Gd::upcast);
        let others = survey.plain.iter().chain(&survey.trackers).cloned();
        let others = others.chain(bodies).take(MAX_CARRIED_NODES);
        let suspects = Rc::new(Suspects {
            origin: origin.instance_id(),
            offset,
            tweens,
            nodes: survey.movers.iter().cloned().chain(others).collect(),
            mover_count: survey.movers.len(),
            has_warned: self.has_warned.clone(),
        });
        self.markers = [true, false]
            .into_iter()
            .filter_map(|it| mark(origin, &suspects, it))
            .collect();
    }

    pub fn stop(&mut self) {
        self.markers.drain(..).for_each(|mut marker| marker.kill());
    }
}

fn mark(origin: &Gd<Node>, suspects: &Rc<Suspects>, in_physics: bool) -> Option<Gd<Tween>> {
    let mut marker = origin.clone().create_tween()?;
    marker.set_pause_mode(TweenPauseMode::PROCESS);
    if in_physics {
        marker.set_process_mode(TweenProcessMode::PHYSICS);
    }
    let steps = Rc::new(RefCell::new(Steps {
        suspects: suspects.clone(),
        marker: marker.instance_id(),
        in_physics,
        count: 0,
        before: Vec::new(),
    }));
    look_before_next_step(&steps, origin);
    let after = origin.linked_callable("after_tweens", move |_| {
        let origin = steps.borrow_mut().look_after();
        if let Some(origin) = origin {
            look_before_next_step(&steps, &origin);
        }
    });
    marker.tween_method(
        &after,
        &0.to_variant(),
        &1.to_variant(),
        f64::from(f32::MAX),
    );
    Some(marker)
}

fn look_before_next_step(steps: &Rc<RefCell<Steps>>, origin: &Gd<Node>) {
    let (in_physics, steps) = (steps.borrow().in_physics, Rc::downgrade(steps));
    let mut tree = origin.get_tree();
    let timer = (tree.create_timer_ex(0.0).process_in_physics(in_physics)).done();
    let before = origin.linked_callable("before_tweens", move |_| {
        if let Some(steps) = steps.upgrade() {
            steps.borrow_mut().look_before();
        }
    });
    if let Some(mut timer) = timer {
        timer.connect("timeout", &before);
    }
}

impl Steps {
    /// A running tween leaps back in its first step, so that one looks at every node.
    fn look_before(&mut self) {
        let Suspects {
            nodes, mover_count, ..
        } = &*self.suspects;
        let (first, length, total) = match self.count {
            0 => (0, nodes.len(), nodes.len()),
            count => (
                count * NODES_PER_STEP,
                NODES_PER_STEP.min(*mover_count),
                *mover_count,
            ),
        };
        let indices = (first..first + length).map(|index| index % total);
        let present = indices.filter(|&index| is_present(&nodes[index]));
        self.before = present
            .map(|index| (index, nodes[index].get_global_position()))
            .collect();
        self.count += 1;
    }

    /// Returns the origin if there is more to watch.
    fn look_after(&mut self) -> Option<Gd<Node>> {
        let suspects = &*self.suspects;
        let origin = Gd::<Node>::try_from_instance_id(suspects.origin).ok()?;
        let dt_s = if self.in_physics {
            origin.get_physics_process_delta_time()
        } else {
            origin.get_process_delta_time()
        };
        for (index, before) in std::mem::take(&mut self.before) {
            let node = &suspects.nodes[index];
            if !is_present(node) {
                continue;
            }
            let step = node.get_global_position() - before;
            let is_left = is_leap(step, suspects.offset)
                || (is_rush(step, suspects.offset, dt_s as f32) && !holds_camera(node));
            if is_left && !suspects.has_warned.replace(true) {
                warn(&origin, node);
            }
        }
        if !suspects.has_warned.get() && suspects.tweens.iter().any(|it| it.is_valid()) {
            return Some(origin);
        }
        Gd::<Tween>::try_from_instance_id(self.marker).ok()?.kill();
        None
    }
}

/// A tween may set one axis alone, and leaves the others where the shift put them.
fn is_leap(step: Vector3, offset: Vector3) -> bool {
    let axes = || step.to_array().into_iter().zip(offset.to_array());
    let is_back = |step: f32, offset: f32| (step - offset).abs() < LEAP_TOLERANCE * offset.abs();
    axes().any(|(step, offset)| is_back(step, offset))
        && axes().all(|(step, offset)| is_back(step, offset) || step == 0.0 || offset.abs() < 10.0)
}

fn is_rush(step: Vector3, offset: Vector3, dt_s: f32) -> bool {
    step.length() > RUSH_SPEED_M_S * dt_s
        && offset.length() > RUSH_SPEED_M_S
        && step.dot(offset) > RUSH_COSINE * step.length() * offset.length()
}

/// What caused the shift was going that way already, and may well be this fast.
fn holds_camera(node: &Gd<Node3D>) -> bool {
    let camera = node.get_viewport().and_then(|it| it.get_camera_3d());
    camera.is_some_and(|camera| node.is_ancestor_of(&camera) || camera.upcast::<Node3D>() == *node)
}

fn warn(origin: &Gd<Node>, node: &Gd<Node3D>) {
    let message = format!(
        "a Tween takes \"{}\" back to where it was before an origin shift, and a shift cannot \
         change a Tween. Tween the `position` of a child in its place, or kill the Tween on \
         `shifted` and start another",
        node.get_path()
    );
    report::warning(origin, message);
}
