//! A game with no threads: ticks, the pump and an audio device, on one modelled clock.

use std::collections::VecDeque;
use std::ops::Range;

use backroads_base::units::RAD_S_PER_RPM;
use backroads_engine::EngineControls;
use backroads_engine::acoustics::LayerMix;
use backroads_engine::runtime::{
    CrankMode, DetailLevel, EngineRuntime, EngineStatus, EngineTick, EngineVoice,
};

use crate::engines::TestEngine;

const CLOCK_STEP_S: f64 = 0.000_25;
/// The pump sleeps for 2 ms, and waking takes a little longer.
const PUMP_PERIOD_S: f64 = 0.002_5;
/// How long after the main thread sends a tick the worker has finished it.
const WORKER_DELAY_S: f64 = 0.001;
/// Godot runs no more ticks than this to catch up, and drops the rest.
const MOST_TICKS_PER_FRAME: f64 = 8.0;

pub struct Game {
    pub runtime: EngineRuntime,
    /// What the script has set. The next tick takes it.
    pub input: EngineTick,
    pub status: EngineStatus,
    pub rate_hz: u32,
    pub tick_rate_hz: f64,
    pub time_scale: f64,
    pub burst_frames: usize,
    /// The device's true rate over its nominal one.
    pub device_speed: f64,
    pub main_thread_stall_s: Range<f64>,
    pub pump_stall_s: Range<f64>,
    pub time_s: f64,
    /// Everything that the device has taken.
    pub heard: Vec<f32>,
    /// When it took each burst.
    pub burst_times_s: Vec<f64>,
    pub under_run_count: usize,
    queue: VecDeque<f32>,
    in_flight: VecDeque<(f64, EngineTick)>,
    next_tick_s: f64,
    next_pump_s: f64,
    next_burst_s: f64,
}

impl Game {
    pub fn new(engine: &TestEngine, rpm: f64, throttle: f64, rate_hz: u32) -> Self {
        let mut runtime = EngineRuntime::new(engine.model.clone(), 7);
        runtime.set_voice(Box::new(EngineVoice::new(
            &engine.model,
            engine.model.calibration(),
            7,
            rate_hz,
        )));
        Self {
            runtime,
            input: EngineTick {
                dt_s: 0.0,
                controls: EngineControls {
                    throttle,
                    ..EngineControls::default()
                },
                auto_start: true,
                progressive_pedal: false,
                crank: CrankMode::Driven {
                    speed_rad_s: rpm * RAD_S_PER_RPM,
                },
                spin_to_rad_s: None,
                level: DetailLevel::Full,
                allows_tables: true,
                mix: LayerMix::default(),
            },
            status: EngineStatus::default(),
            rate_hz,
            tick_rate_hz: 60.0,
            time_scale: 1.0,
            burst_frames: 512,
            device_speed: 1.0,
            main_thread_stall_s: 0.0..0.0,
            pump_stall_s: 0.0..0.0,
            time_s: 0.0,
            heard: Vec::new(),
            burst_times_s: Vec::new(),
            under_run_count: 0,
            queue: VecDeque::new(),
            in_flight: VecDeque::new(),
            next_tick_s: 0.0,
            next_pump_s: 0.0,
            next_burst_s: 0.005,
        }
    }

    /// Runs on, and returns what was heard meanwhile.
    pub fn run(&mut self, duration_s: f64) -> &[f32] {
        let start = self.heard.len();
        for _ in 0..(duration_s / CLOCK_STEP_S).round() as usize {
            self.time_s += CLOCK_STEP_S;
            self.run_main_thread();
            while let Some((_, tick)) = self
                .in_flight
                .pop_front_if(|(done_s, _)| *done_s <= self.time_s)
            {
                self.status = self.runtime.tick(&tick);
            }
            if self.time_s >= self.next_pump_s && !self.pump_stall_s.contains(&self.time_s) {
                self.next_pump_s = self.time_s + PUMP_PERIOD_S;
                self.runtime
                    .fill(self.queue.len(), |samples| self.queue.extend(samples));
            }
            if self.time_s >= self.next_burst_s {
                self.next_burst_s +=
                    self.burst_frames as f64 / (f64::from(self.rate_hz) * self.device_speed);
                self.under_run_count += usize::from(self.queue.len() < self.burst_frames);
                self.heard
                    .extend((0..self.burst_frames).map(|_| self.queue.pop_front().unwrap_or(0.0)));
                self.burst_times_s.push(self.time_s);
            }
        }
        &self.heard[start..]
    }

    pub fn is_on_fallback(&self) -> bool {
        self.runtime.voice().unwrap().is_on_fallback()
    }

    fn run_main_thread(&mut self) {
        if self.main_thread_stall_s.contains(&self.time_s) {
            return;
        }
        let period_s = self.tick_rate_hz.recip();
        self.next_tick_s = self
            .next_tick_s
            .max(self.time_s - MOST_TICKS_PER_FRAME * period_s);
        while self.next_tick_s <= self.time_s {
            self.next_tick_s += period_s;
            let tick = EngineTick {
                dt_s: period_s * self.time_scale,
                ..self.input
            };
            self.in_flight
                .push_back((self.time_s + WORKER_DELAY_S, tick));
        }
    }
}
