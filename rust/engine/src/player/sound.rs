//! Gives a player's engine its voice, and hands its sound to whoever fills the device's queue.

use std::sync::{Arc, Weak};

use backroads_jobs::Task;

use super::{EnginePlayer, SharedRuntime};
use crate::acoustics::MIX_RATES_HZ;
use crate::runtime::{DEEPEST_QUEUE_S, EngineVoice};

/// When a stream ends, its last sample falls to zero over this many frames.
const RELEASE_FRAMES: usize = 256;

/// Builds a voice in the background for each engine that a player runs.
pub struct VoiceLoader {
    mix_rate_hz: u32,
    /// The engine that has our voice. After a swap it is the old one, until the new one's is built.
    voiced: Option<SharedRuntime>,
    /// One at a time, however quickly the engine is edited.
    task: Task<(SharedRuntime, Box<EngineVoice>)>,
}

impl VoiceLoader {
    /// Its voices have the device's own rate where they can, so that they need no more resampling.
    pub fn new(device_rate_hz: u32) -> Self {
        Self {
            mix_rate_hz: device_rate_hz.clamp(*MIX_RATES_HZ.start(), *MIX_RATES_HZ.end()),
            voiced: None,
            task: Task::default(),
        }
    }

    /// The rate of its streams.
    pub fn mix_rate_hz(&self) -> u32 {
        self.mix_rate_hz
    }

    /// The room that the device's queue needs. It is one less than a power of two, as a ring's is.
    pub fn queue_capacity_frames(&self) -> usize {
        ((1.1 * DEEPEST_QUEUE_S * f64::from(self.mix_rate_hz)) as usize).next_power_of_two() - 1
    }

    /// Call it in each tick while `player` is heard. Returns whether another engine has just got
    /// the voice, which then needs a new stream.
    pub fn follow(&mut self, player: &EnginePlayer) -> bool {
        let Some(worker) = &player.worker else {
            return false;
        };
        let is_wanted = |runtime: &SharedRuntime| Arc::ptr_eq(runtime, worker.runtime());
        if let Some((runtime, mut voice)) = self.task.poll().filter(|built| is_wanted(&built.0)) {
            if let Some(old) = self.voiced.replace(Arc::clone(&runtime))
                && let Some(old_voice) = old.lock().voice()
            {
                voice.inherit_pace(old_voice);
            }
            runtime.lock().set_voice(voice);
            return true;
        }
        if self.task.is_idle() && !self.voiced.as_ref().is_some_and(is_wanted) {
            let (model, runtime) = (Arc::clone(&worker.model), Arc::clone(worker.runtime()));
            let (seed, mix_rate_hz) = (worker.seed, self.mix_rate_hz);
            self.task = Task::spawn(move || {
                let voice = EngineVoice::new(&model, model.calibration(), seed, mix_rate_hz);
                (runtime, Box::new(voice))
            });
        }
        false
    }

    /// The sound of the engine that has the voice, if one has.
    pub fn open_stream(&self) -> Option<(SoundStream, StreamHandle)> {
        let (runtime, open) = (self.voiced.clone()?, Arc::new(()));
        let stream = SoundStream {
            runtime,
            last_sample: 0.0,
            handle: Arc::downgrade(&open),
        };
        Some((stream, StreamHandle { _open: open }))
    }
}

/// Keeps a [`SoundStream`] open for as long as it lives.
pub struct StreamHandle {
    _open: Arc<()>,
}

/// An engine's sound, for a thread that follows the device's clock.
pub struct SoundStream {
    runtime: SharedRuntime,
    last_sample: f32,
    handle: Weak<()>,
}

impl SoundStream {
    /// Tops up the device's queue through `push`. Once the stream is closed, it gives a short
    /// release and returns false.
    ///
    /// This may wait for a tick to end, so it asks for the queue's depth only afterwards.
    pub fn fill(
        &mut self,
        queued_frames: impl FnOnce() -> usize,
        mut push: impl FnMut(&[f32]),
    ) -> bool {
        if self.handle.strong_count() == 0 {
            let step = self.last_sample / RELEASE_FRAMES as f32;
            let release: [f32; RELEASE_FRAMES] =
                std::array::from_fn(|frame| step * (RELEASE_FRAMES - 1 - frame) as f32);
            push(&release);
            return false;
        }
        let mut runtime = self.runtime.lock();
        runtime.fill(queued_frames(), |samples| {
            self.last_sample = samples.last().copied().unwrap_or(self.last_sample);
            push(samples);
        });
        true
    }
}
