//! A node's life. Nodes work from notifications, because a user's `_ready` or `_process` would
//! replace ours, and every notification enters here.

use std::hash::Hash;

use godot::classes::notify::Node3DNotification;
use godot::init::{is_editor_hint, is_main_thread};
use godot::prelude::*;

use super::diagnostics::Class;
use super::process_driver::{self, Beat};
use super::schedule::Schedule;
use super::tree;
use crate::compat::free_guard;

/// Sent to the group [`ORIGIN_LISTENERS`] once a shift has moved the scene's nodes.
pub const NOTIFICATION_SHIFTED: i32 = 0x0B4C_0001;
pub const ORIGIN_LISTENERS: &str = "_backroads_origin_listeners";

/// Our nodes ask the physics server and add children, which such a group may not.
const IN_SUB_THREAD: &str = "It does nothing in a sub-thread process group. Move it \
    out, or set the group's `process_thread_group` to Inherit.";

/// What a node that `class!` declares does, and when.
pub trait Lifecycle: Class<Base: Inherits<Node>> + Inherits<Node> {
    /// Its row of [`super::schedule`]. The node may switch its internal processing off while idle.
    const SCHEDULE: Schedule = Schedule::PASSIVE;
    /// Without it the editor calls only `on_notice`. No node has ticks there.
    const RUNS_IN_EDITOR: bool = false;
    /// Whether it gets `on_shift`.
    const FOLLOWS_ORIGIN: bool = false;

    /// What is wrong with its set-up, each with its cure.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// Runs before a script reads those, for a node that must first catch up with its edits.
    fn update_warnings(_node: &mut Gd<Self>) {}

    fn on_enter(&mut self) {}

    fn on_exit(&mut self) {}

    fn on_tick(&mut self) {}

    fn on_frame(&mut self) {}

    /// An origin has moved, in any world, so compare this one's with the last that was seen.
    fn on_shift(&mut self) {}

    /// It is being freed, and that has not been put off.
    fn on_free(&mut self) {}

    /// Any notification for which none of the others was called.
    fn on_notice(&mut self, _what: Node3DNotification) {}

    /// Runs `work`, in which scripts may call this node back or free it: a signal, a new child, a
    /// user's function. Afterwards the node may be out of the tree.
    fn with_user_code<R>(&mut self, work: impl FnOnce(&mut Gd<Self::Base>) -> R) -> R {
        work(&mut free_guard::open(self))
    }

    /// Runs `work` while a debug Godot refuses to free this node: see [`free_guard::run_locked`].
    fn run_locked(&mut self, work: impl FnOnce(&mut Self) + 'static) {
        let mut this = self.to_gd();
        self.with_user_code(|node| {
            free_guard::run_locked(node.upcast_mut::<Node>(), move || {
                work(&mut this.bind_mut())
            });
        });
    }

    /// Has the editor ask for [`Lifecycle::warnings`] again. Each change of a property does so.
    fn refresh_warning_icon(&self) {
        if is_editor_hint() {
            let mut node = self.to_gd().upcast::<Node>();
            if node.is_inside_tree() {
                node.call_deferred("update_configuration_warnings", &[]);
            }
        }
    }

    /// For warnings that a game should hear of too. `entries` are all that now stand on `topic`.
    /// The editor's icon follows them, and a game logs each as it first appears.
    fn show_warnings(&self, topic: impl Hash, entries: &[String]) {
        let log = |entry: &String| _ = (!is_editor_hint()).then(|| self.warn(entry));
        if self.diagnostics().update(topic, entries, log) {
            self.refresh_warning_icon();
        }
    }

    /// The same for faults, which the editor logs too.
    fn show_errors(&self, topic: impl Hash, entries: &[String]) {
        if (self.diagnostics()).update(topic, entries, |entry| self.error(entry)) {
            self.refresh_warning_icon();
        }
    }
}

/// Passes a notification to the right method of `node`.
pub fn notify<T: Lifecycle>(node: &mut T, what: i32) {
    use Node3DNotification as N;
    let is_spared = free_guard::notice(node, what);
    let is_called_directly = !T::SCHEDULE.needs_driver;
    match N::from(what) {
        what if !T::RUNS_IN_EDITOR && is_editor_hint() => node.on_notice(what),
        N::INTERNAL_PHYSICS_PROCESS if is_called_directly => beat(node, Beat::Tick),
        N::INTERNAL_PROCESS if is_called_directly => beat(node, Beat::Frame),
        N::ENTER_TREE => enter(node),
        N::EXIT_TREE => node.on_exit(),
        N::PREDELETE if !is_spared => node.on_free(),
        N::Unknown(NOTIFICATION_SHIFTED) => node.on_shift(),
        what => node.on_notice(what),
    }
}

pub fn setup_warnings<T: Lifecycle>(node: &T) -> PackedStringArray {
    let mut warnings = node.warnings();
    if T::SCHEDULE != Schedule::PASSIVE && tree::is_in_sub_thread(&node.to_gd().upcast()) {
        warnings.push(IN_SUB_THREAD.into());
    }
    warnings.iter().map(GString::from).collect()
}

fn enter<T: Lifecycle>(node: &mut T) {
    let mut base = node.base_mut();
    let this: &mut Node = base.upcast_mut();
    T::SCHEDULE.set_priorities(this);
    if T::FOLLOWS_ORIGIN {
        this.add_to_group(ORIGIN_LISTENERS);
    }
    if T::SCHEDULE.needs_driver {
        process_driver::attach(this, T::SCHEDULE, |parent, kind| {
            if let Ok(mut node) = parent.try_cast::<T>() {
                beat(&mut *node.bind_mut(), kind);
            }
        });
    } else {
        T::SCHEDULE.start_processing(this);
    }
    drop(base);
    node.on_enter();
}

fn beat<T: Lifecycle>(node: &mut T, kind: Beat) {
    match kind {
        _ if !is_main_thread() => node.error_once(IN_SUB_THREAD, IN_SUB_THREAD),
        Beat::Tick => node.on_tick(),
        Beat::Frame => node.on_frame(),
    }
}
