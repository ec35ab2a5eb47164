//! Undoes a second move by a script that heard of a shift late.
//!
//! What a shift carries waits for the `shifted` handlers, and is left alone if they have moved it.
//! A deferred handler comes after that, and subtracts the offset from what is already right.

use std::cell::RefCell;
use std::rc::Rc;

use glam::DVec3;
use godot::classes::Engine;
use godot::prelude::*;

use crate::convert::IntoCore;

/// A handler that waits for the next tick or frame has run within this many of each.
const LATE_STEPS: u64 = 2;

#[derive(Clone, Default)]
pub struct Rechecks(Rc<RefCell<Pending>>);

#[derive(Default)]
struct Pending {
    checks: Vec<Rc<dyn Fn()>>,
    last_tick: u64,
    last_frame: u64,
}

impl Rechecks {
    pub fn add(&self, check: impl Fn() + 'static) {
        self.0.borrow_mut().checks.push(Rc::new(check));
    }

    /// Call once all are added. They first run after the calls that have been deferred so far.
    pub fn start(&self, origin: &Gd<Node>) {
        let (engine, mut pending) = (Engine::singleton(), self.0.borrow_mut());
        pending.last_tick = engine.get_physics_frames() + LATE_STEPS;
        pending.last_frame = engine.get_process_frames() + LATE_STEPS;
        if !pending.checks.is_empty() {
            let this = self.clone();
            (origin.linked_callable("recheck_shift", move |_| this.run())).call_deferred(&[]);
        }
    }

    pub fn run(&self) {
        let checks = self.0.borrow().checks.clone();
        checks.iter().for_each(|check| check());
        let (engine, mut pending) = (Engine::singleton(), self.0.borrow_mut());
        if !checks.is_empty()
            && engine.get_physics_frames() >= pending.last_tick
            && engine.get_process_frames() >= pending.last_frame
        {
            pending.checks.clear();
        }
    }

    /// Runs them for the last time.
    pub fn finish(&self) {
        self.run();
        self.0.borrow_mut().checks.clear();
    }
}

/// Whether `position` is `from` moved by `by_m`, as nearly as 32 bits can tell.
pub fn is_same_place(position: Vector3, from: Vector3, by_m: DVec3) -> bool {
    let (position_m, from_m) = (position.into_core(), from.into_core());
    let reach_m = position_m.abs().max(from_m.abs()).max_element();
    position_m.abs_diff_eq(
        from_m + by_m,
        0.001 + 4.0 * f64::from(f32::EPSILON) * reach_m,
    )
}
