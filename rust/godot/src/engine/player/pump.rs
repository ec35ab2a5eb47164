//! The one thread that keeps every engine's generator topped up, whatever the main thread does.
//!
//! It is not a pool job, because it must wake on time and spends its life asleep.

use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use godot::classes::AudioStreamGeneratorPlayback;
use godot::prelude::*;
use parking_lot::Mutex;

use super::worker::SharedRuntime;

const PERIOD: Duration = Duration::from_millis(2);
/// When an engine is swapped, the old one's last sample falls to zero over this many frames.
const RELEASE_FRAMES: usize = 256;

/// Sound flows for as long as this lives.
pub struct Connection {
    _alive: Arc<()>,
}

struct Outlet {
    runtime: SharedRuntime,
    playback: Gd<AudioStreamGeneratorPlayback>,
    capacity_frames: usize,
    last_sample: f32,
    alive: Weak<()>,
}

// SAFETY: a playback's reference count is atomic, and its queue is built for one writer on any
// thread. Once sent, the pump is that writer.
unsafe impl Send for Outlet {}

impl Outlet {
    /// Returns whether it is still connected.
    fn service(&mut self, frames: &mut Vec<Vector2>) -> bool {
        frames.clear();
        let is_connected = self.alive.strong_count() > 0;
        if is_connected {
            let mut runtime = self.runtime.lock();
            let free_frames = self.playback.get_frames_available() as usize;
            runtime.fill(
                self.capacity_frames.saturating_sub(free_frames),
                |samples| {
                    frames.extend(samples.iter().map(|&sample| Vector2::splat(sample)));
                },
            );
        } else {
            let release = |left: usize| {
                Vector2::splat(self.last_sample * left as f32 / RELEASE_FRAMES as f32)
            };
            frames.extend((0..RELEASE_FRAMES).rev().map(release));
        }
        if let Some(last) = frames.last() {
            self.last_sample = last.x;
            self.playback
                .push_buffer(&PackedVector2Array::from(frames.as_slice()));
        }
        is_connected
    }
}

struct Pump {
    outlets: Sender<Outlet>,
    thread: JoinHandle<()>,
}

static PUMP: Mutex<Option<Pump>> = Mutex::new(None);

/// Plays `runtime` through `playback`, whose queue holds `capacity_frames` when full.
pub fn connect(
    runtime: SharedRuntime,
    playback: Gd<AudioStreamGeneratorPlayback>,
    capacity_frames: usize,
) -> Connection {
    let alive = Arc::new(());
    let outlet = Outlet {
        runtime,
        playback,
        capacity_frames,
        last_sample: 0.0,
        alive: Arc::downgrade(&alive),
    };
    let mut pump = PUMP.lock();
    if pump.is_none() {
        let (outlets, arrivals) = mpsc::channel();
        match thread::Builder::new()
            .name("backroads-sound".into())
            .spawn(move || run(&arrivals))
        {
            Ok(thread) => *pump = Some(Pump { outlets, thread }),
            Err(error) => godot_error!("Backroads cannot start its sound thread: {error}"),
        }
    }
    if let Some(pump) = pump.as_ref() {
        let _ = pump.outlets.send(outlet);
    }
    Connection { _alive: alive }
}

fn run(arrivals: &Receiver<Outlet>) {
    let (mut outlets, mut frames) = (Vec::new(), Vec::new());
    loop {
        let arrival = if outlets.is_empty() {
            arrivals.recv().map_err(TryRecvError::from)
        } else {
            arrivals.try_recv()
        };
        match arrival {
            Ok(outlet) => outlets.push(outlet),
            Err(TryRecvError::Disconnected) => return,
            Err(TryRecvError::Empty) => {
                outlets.retain_mut(|outlet| outlet.service(&mut frames));
                thread::sleep(PERIOD);
            }
        }
    }
}

/// Joins the thread. Call it once the scene has gone.
pub fn shut_down() {
    let Some(Pump { outlets, thread }) = PUMP.lock().take() else {
        return;
    };
    drop(outlets);
    let _ = thread.join();
}
