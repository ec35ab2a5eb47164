//! Lets a thread of ours fill an `AudioStreamGenerator`.

use godot::classes::AudioStreamGeneratorPlayback;
use godot::prelude::*;

/// The writing end of a playback's queue.
pub struct GeneratorQueue(pub Gd<AudioStreamGeneratorPlayback>);

// SAFETY: the playback is no node, and its reference count is atomic. Its queue, a `RingBuffer`,
// has neither a lock nor atomics, and Godot's audio thread reads it while anyone writes, the main
// thread too. So our thread adds no race that a script's `push_buffer()` lacks. That race cannot
// reach outside the buffer: the storage is sized once, the writer alone moves `write_pos` and the
// reader alone `read_pos`, and each indexes only by its own, wrapped to the size. The other's
// position gives no more than a count, so at worst a weakly ordered CPU plays a few stale samples.
// `AudioServer.lock()` would end the race, but on macOS a mix that finds it held plays silence.
unsafe impl Send for GeneratorQueue {}

impl GeneratorQueue {
    pub fn free_frames(&self) -> usize {
        self.0.get_frames_available() as usize
    }

    pub fn push(&mut self, frames: &[Vector2]) {
        self.0.push_buffer(&frames.into());
    }
}
