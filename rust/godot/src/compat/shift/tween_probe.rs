//! Calls just before and just after the older tweens step.
//!
//! Godot tells neither a tween's target nor its values. But it runs its timers just before its
//! tweens, and those in the order that they were made. So what moves between a timer of ours and a
//! tween of ours was moved by an older tween.

use godot::classes::Tween;
use godot::classes::tween::{TweenPauseMode, TweenProcessMode};
use godot::prelude::*;

/// Watches the tweens that step in physics ticks, or those that step in frames, until `after`
/// returns false or the tween that this returns is killed.
pub fn start(
    owner: &Gd<Node>,
    in_physics: bool,
    before: impl Fn() + 'static,
    after: impl Fn() -> bool + 'static,
) -> Option<Gd<Tween>> {
    let mut probe = owner.clone().create_tween()?;
    probe.set_pause_mode(TweenPauseMode::PROCESS);
    if in_physics {
        probe.set_process_mode(TweenProcessMode::PHYSICS);
    }
    let (tree, id) = (owner.get_tree(), probe.instance_id());
    let before = owner.linked_callable("before_tweens", move |_| before());
    let await_next_step = move || {
        let mut tree = tree.clone();
        let timer = tree.create_timer_ex(0.0).process_in_physics(in_physics);
        if let Some(mut timer) = timer.done() {
            timer.connect("timeout", &before);
        }
    };
    await_next_step();
    let after = owner.linked_callable("after_tweens", move |_| {
        if after() {
            await_next_step();
        } else if let Ok(mut probe) = Gd::<Tween>::try_from_instance_id(id) {
            probe.kill();
        }
    });
    probe.tween_method(&after, &0.to_variant(), &1.to_variant(), f32::MAX.into());
    Some(probe)
}
