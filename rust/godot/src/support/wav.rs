//! Mono samples as a 16-bit `AudioStreamWAV`.

use godot::classes::AudioStreamWav;
use godot::classes::audio_stream_wav::{Format, LoopMode};
use godot::prelude::*;

pub fn one_shot(samples: &[f32], rate_hz: u32) -> Gd<AudioStreamWav> {
    let to_bytes = |sample: &f32| ((sample * f32::from(i16::MAX)).round() as i16).to_le_bytes();
    let bytes: Vec<u8> = samples.iter().flat_map(to_bytes).collect();
    let mut wav = AudioStreamWav::new_gd();
    wav.set_format(Format::FORMAT_16_BITS);
    wav.set_mix_rate(rate_hz as i32);
    wav.set_data(&PackedByteArray::from(bytes));
    wav
}

/// Godot plays the sample at `loop_end` in place of the first, so that one is there twice.
pub fn looping(samples: &[f32], rate_hz: u32) -> Gd<AudioStreamWav> {
    let Some(&first) = samples.first() else {
        return one_shot(samples, rate_hz);
    };
    let mut wav = one_shot(&[samples, &[first]].concat(), rate_hz);
    wav.set_loop_mode(LoopMode::FORWARD);
    wav.set_loop_end(samples.len() as i32);
    wav
}
