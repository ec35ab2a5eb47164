//! What a definition measures on a dyno: its torque, and its sound as an `AudioStreamWAV`.

use std::sync::Arc;

use backroads_base::units::RAD_S_PER_RPM;
use backroads_base::{InvalidValue, check};
use backroads_engine::acoustics::render::{RenderRequest, render, render_loop};
use backroads_engine::{EngineModel, MAX_SPEED_RAD_S, dyno};
use godot::classes::AudioStreamWav;

use super::EngineSimDefinition;
use crate::support::prelude::*;
use crate::support::wav;

type Renderer = fn(&Arc<EngineModel>, &RenderRequest) -> Result<Vec<f32>, InvalidValue>;

#[godot_api(secondary)]
impl EngineSimDefinition {
    /// The steady torque at the crank, in N·m, with the engine held at [param rpm] and the pedal at
    /// [param throttle], from 0 to 1. It is negative where the engine brakes, and zero with no
    /// engine. This simulates about a second of running, so keep the result.
    #[func]
    fn measure_torque(&self, rpm: f64, throttle: f64) -> f64 {
        let top_rpm = (MAX_SPEED_RAD_S / RAD_S_PER_RPM).floor();
        let checked = check::within("rpm", rpm, 0.0..=top_rpm)
            .and(check::within("throttle", throttle, 0.0..=1.0))
            .map_err(|error| format!("measure_torque: {error}"));
        let model = self.accept(checked).and_then(|_| self.model());
        model.map_or(0.0, |it| {
            dyno::measure_torque_nm(&it, rpm * RAD_S_PER_RPM, throttle)
        })
    }

    /// The engine's sound at a steady speed, as 16-bit mono at 44.1 kHz and at most 120 s long.
    /// Save it with `save_to_wav()`. After an error it is empty.
    #[func]
    fn render_sound(&self, rpm: f64, throttle: f64, seconds: f64) -> Gd<AudioStreamWav> {
        let request = RenderRequest::steady(rpm * RAD_S_PER_RPM, throttle, seconds);
        wav::one_shot(&self.record(render, &request), request.mix_rate_hz)
    }

    /// Like [method render_sound], while the speed moves evenly from one value to the other.
    #[func]
    fn render_sweep(
        &self,
        from_rpm: f64,
        to_rpm: f64,
        throttle: f64,
        seconds: f64,
    ) -> Gd<AudioStreamWav> {
        let request = RenderRequest {
            to_rad_s: to_rpm * RAD_S_PER_RPM,
            ..RenderRequest::steady(from_rpm * RAD_S_PER_RPM, throttle, seconds)
        };
        wav::one_shot(&self.record(render, &request), request.mix_rate_hz)
    }

    /// Like [method render_sound], but it loops without a click. Its length is rounded to whole
    /// engine cycles, and the sample at `loop_end` repeats the first.
    #[func]
    fn render_loop(&self, rpm: f64, throttle: f64, seconds: f64) -> Gd<AudioStreamWav> {
        let request = RenderRequest::steady(rpm * RAD_S_PER_RPM, throttle, seconds);
        wav::looping(&self.record(render_loop, &request), request.mix_rate_hz)
    }

    fn record(&self, renderer: Renderer, request: &RenderRequest) -> Vec<f32> {
        let message = "it has no engine to render: see its `error`";
        let model = self.accept(self.model().ok_or(message));
        let samples = model.and_then(|model| self.accept(renderer(&model, request)));
        samples.unwrap_or_default()
    }
}
