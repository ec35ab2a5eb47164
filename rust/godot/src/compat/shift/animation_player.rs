//! Takes an `AnimationPlayer` through a change of its libraries. It points into them, so it must be
//! stopped first.

use godot::classes::AnimationPlayer;
use godot::classes::animation::TrackType;
use godot::prelude::*;

/// A player that starts exactly on a key calls that key's method, so it starts this much earlier.
const OFF_KEY_S: f64 = 1.37e-4;

/// What a player was doing.
pub struct SavedPlayback {
    player: Gd<AnimationPlayer>,
    name: StringName,
    time_s: f64,
    section_s: [f64; 2],
    has_section: bool,
    /// Beside the player's `speed_scale`. None while it is paused.
    speed: Option<f32>,
    queue: Variant,
}

impl SavedPlayback {
    pub fn stop(mut player: Gd<AnimationPlayer>) -> Option<Self> {
        // Only Godot 4.6 tells a paused player from a stopped one.
        let has_place = player.is_playing()
            || (player.has_method("is_animation_active")
                && player.call("is_animation_active", &[]).booleanize());
        let playback = has_place.then(|| Self::of(player.clone()));
        player.stop_ex().keep_state(true).done();
        playback
    }

    fn of(mut player: Gd<AnimationPlayer>) -> Self {
        let scale = player.get_speed_scale();
        player.set_speed_scale(1.0);
        let speed = player.is_playing().then(|| player.get_playing_speed());
        player.set_speed_scale(scale);
        Self {
            // By name, since these two have other types from Godot 4.6.
            name: StringName::from(&player.get("assigned_animation").to_string()),
            queue: player.call("get_queue", &[]),
            time_s: player.get_current_animation_position(),
            section_s: [
                player.get_section_start_time(),
                player.get_section_end_time(),
            ],
            has_section: player.has_section(),
            speed,
            player,
        }
    }

    pub fn resume(mut self) {
        // An inactive player ignores a seek.
        let is_active = self.player.is_active();
        self.player.set_active(true);
        match self.speed {
            Some(speed) => self.play(speed, is_active),
            None => self.player.seek(self.time_s),
        }
        if self.player.is_instance_valid() {
            self.player.set_active(is_active);
        }
    }

    fn play(&mut self, speed: f32, is_active: bool) {
        let [start_s, end_s] = self.section_s;
        let has_begun = self.time_s != if speed < 0.0 { end_s } else { start_s };
        let is_shown = is_active && self.player.is_inside_tree();
        let early_s = OFF_KEY_S.copysign(speed.into());
        let early_s = if is_shown && has_begun { early_s } else { 0.0 };
        self.player.seek(self.time_s - early_s);
        let [start_s, end_s] = (self.section_s).map(|it| if self.has_section { it } else { -1.0 });
        let arguments = vslice![self.name, start_s, end_s, 0.0, speed, speed < 0.0];
        self.player.call("play_section", arguments);
        self.player.clear_queue();
        for index in 0..self.queue.call("size", &[]).to::<i64>() {
            let next = self.queue.call("get", vslice![index]);
            self.player.call("queue", &[next]);
        }
        if is_shown && !has_begun {
            self.player.advance(0.0);
        } else if is_shown {
            // A whole seek starts its sounds again, but would also repeat the last method's call.
            let calls_methods = self.player.get_animation(&self.name).is_some_and(|it| {
                (0..it.get_track_count()).any(|track| it.track_get_type(track) == TrackType::METHOD)
            });
            let seek = self.player.seek_ex(self.time_s).update(true);
            seek.update_only(calls_methods).done();
        }
    }
}
