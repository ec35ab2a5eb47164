//! An `EngineSimDefinition`'s sound as `AudioStreamWAV`.

use std::sync::Arc;

use backroads_base::InvalidValue;
use backroads_base::units::RAD_S_PER_RPM;
use backroads_engine::EngineModel;
use backroads_engine::acoustics::GainCalibration;
use backroads_engine::acoustics::render::{RenderRequest, render, render_loop};
use godot::classes::AudioStreamWav;
use godot::prelude::*;

use super::definition::EngineSimDefinition;
use super::voicing;
use crate::support::{report, wav};

type Renderer =
    fn(&Arc<EngineModel>, &Arc<GainCalibration>, &RenderRequest) -> Result<Vec<f32>, InvalidValue>;

#[godot_api(secondary)]
impl EngineSimDefinition {
    /// The engine's sound at a steady speed, as 16-bit mono at 44.1 kHz and at most 120 s long.
    /// Save it with `save_to_wav()`. After an error it is empty.
    #[func]
    fn render_sound(&self, rpm: f64, throttle: f64, seconds: f64) -> Gd<AudioStreamWav> {
        let take = RenderRequest::steady(rpm * RAD_S_PER_RPM, throttle, seconds);
        wav::one_shot(&self.record(render, &take), take.mix_rate_hz)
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
        let take = RenderRequest {
            to_rad_s: to_rpm * RAD_S_PER_RPM,
            ..RenderRequest::steady(from_rpm * RAD_S_PER_RPM, throttle, seconds)
        };
        wav::one_shot(&self.record(render, &take), take.mix_rate_hz)
    }

    /// Like [method render_sound], but it loops without a click. Its length is rounded to whole
    /// engine cycles, and the sample at `loop_end` repeats the first.
    #[func]
    fn render_loop(&self, rpm: f64, throttle: f64, seconds: f64) -> Gd<AudioStreamWav> {
        let take = RenderRequest::steady(rpm * RAD_S_PER_RPM, throttle, seconds);
        wav::looping(&self.record(render_loop, &take), take.mix_rate_hz)
    }

    fn record(&self, renderer: Renderer, take: &RenderRequest) -> Vec<f32> {
        let samples = match self.model() {
            Some(model) => {
                renderer(&model, &voicing::of(&model), take).map_err(|error| error.to_string())
            }
            None => Err("it has no engine to render: see its `error`".to_owned()),
        };
        samples
            .inspect_err(|error| report::error(&self.to_gd(), error))
            .unwrap_or_default()
    }
}
