//! Godot lets go of a stopped playback only when it next mixes, and otherwise reports a leak.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use godot::classes::AudioServer;
use godot::prelude::*;

/// Several turns of the slowest audio driver, the dummy one.
const LONGEST_WAIT: Duration = Duration::from_millis(500);

static HAS_PLAYED: AtomicBool = AtomicBool::new(false);

/// Call when a node of ours has a playback, even a silent one.
pub fn note_playback() {
    HAS_PLAYED.store(true, Ordering::Relaxed);
}

/// Call once the scene has gone.
pub fn wait() {
    if !HAS_PLAYED.load(Ordering::Relaxed) {
        return;
    }
    let (server, start) = (AudioServer::singleton(), Instant::now());
    while server.get_time_since_last_mix() >= start.elapsed().as_secs_f64()
        && start.elapsed() < LONGEST_WAIT
    {
        thread::sleep(Duration::from_millis(2));
    }
}
