//! The one thread that keeps every engine's generator topped up, whatever the main thread does.

use std::time::Duration;

use backroads_engine::player::SoundStream;
use backroads_jobs::PeriodicThread;
use godot::prelude::*;
use parking_lot::Mutex;

use crate::compat::generator_queue::GeneratorQueue;

const PERIOD: Duration = Duration::from_millis(2);

static THREAD: Mutex<Option<PeriodicThread>> = Mutex::new(None);

/// Plays `stream` until it closes, through a queue that holds `capacity_frames` when full.
pub fn play(mut stream: SoundStream, mut queue: GeneratorQueue, capacity_frames: usize) {
    let mut thread = THREAD.lock();
    if thread.is_none() {
        *thread = PeriodicThread::start("backroads-sound", PERIOD)
            .inspect_err(|error| godot_error!("Backroads cannot start its sound thread: {error}"))
            .ok();
    }
    let Some(thread) = thread.as_ref() else {
        return;
    };
    let mut frames = Vec::new();
    thread.add(move || {
        frames.clear();
        let is_open = stream.fill(
            || capacity_frames.saturating_sub(queue.free_frames()),
            |samples| frames.extend(samples.iter().copied().map(Vector2::splat)),
        );
        if !frames.is_empty() {
            queue.push(&frames);
        }
        is_open
    });
}

pub fn shut_down() {
    if let Some(thread) = THREAD.lock().take() {
        thread.shut_down();
    }
}
