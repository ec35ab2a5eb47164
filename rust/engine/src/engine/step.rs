//! The loop over steps. It is inlined whole into a function for each instruction set.

use fearless_simd::Simd;

use super::crank::{CYCLES_PER_STEP, STEP_S, wrap};
use super::playback::PlaybackPhase;
use super::sparks::CrankSweep;
use super::{CrankLoad, Engine, EngineControls, PhysicsDetail, signals};
use crate::gas::{self, StepInput};
use crate::{CrankFrame, Trace, TraceFrameMut};

/// Above this speed two steps cover over 2.5°, too much for one step of the gas.
const MAX_REDUCED_RAD_S: f64 = 524.0;
/// The share of the way that the trace's slow values move in a step.
const EASING: f32 = 0.01;

impl Engine {
    /// Returns the mean torque and speed.
    #[inline(always)]
    pub(super) fn run<S: Simd>(
        &mut self,
        simd: S,
        step_count: usize,
        controls: &EngineControls,
        load: CrankLoad,
        mut trace: Option<&mut Trace>,
    ) -> (f64, f64) {
        let per_step = 1.0 / step_count as f64;
        let (mut total_nm, mut total_rad_s) = (0.0, 0.0);
        for steps_left in (0..step_count).rev() {
            if let CrankLoad::Held {
                from_rad_s,
                to_rad_s,
            } = load
            {
                let short_rad_s = (to_rad_s - from_rad_s) * (steps_left as i64 as f64 * per_step);
                self.common.crank.speed_rad_s = to_rad_s - short_rad_s;
            }
            if self.common.steps_to_tick == 0 {
                self.tick(controls, load);
            }
            self.common.steps_to_tick -= 1;
            total_rad_s += self.common.crank.speed_rad_s;
            if self.common.playback.source == PlaybackPhase::Tables {
                total_nm += self.turn_crank_by_tables(controls, load);
                let frame = self.begin_frame(controls, trace.as_deref_mut());
                self.record_tables(simd, frame);
            } else {
                self.move_gas(simd);
                total_nm += self.turn_crank(controls, load);
                let frame = self.begin_frame(controls, trace.as_deref_mut());
                self.record_gas(simd, frame);
            }
        }
        (total_nm * per_step, total_rad_s * per_step)
    }

    #[inline(always)]
    fn move_gas<S: Simd>(&mut self, simd: S) {
        let common = &mut self.common;
        let speed_rad_s = common.crank.speed_rad_s;
        if common.gas_steps_ahead > 0 {
            common.gas_steps_ahead -= 1;
            return;
        }
        let is_reduced = common.detail != PhysicsDetail::Full && speed_rad_s < MAX_REDUCED_RAD_S;
        common.gas_steps_ahead = u32::from(is_reduced);
        let steps = f64::from(common.gas_steps_ahead + 1);
        let cycles = speed_rad_s * CYCLES_PER_STEP * steps;
        let motion = StepInput {
            middle_phase: wrap(common.crank.phase + 0.5 * cycles),
            end_phase: wrap(common.crank.phase + cycles),
            speed_rad_s: speed_rad_s as f32,
            opening: common.management.opening as f32,
            high_cams: common
                .management
                .overridden
                .and_then(|forced| forced.high_cams),
            dt_s: (STEP_S * steps) as f32,
        };
        let advance = common.management.spark_advance;
        if common.distributor.is_due(cycles, advance) {
            let sweep = CrankSweep {
                cycles,
                advance,
                dt_s: motion.dt_s,
                mean_speed_rad_s: common.window.speed_rad_s(),
                is_firing: common.management.is_firing(),
            };
            common.management.has_caught |=
                common.distributor.fire(&self.model, &mut self.gas, &sweep);
        }
        common.piston_nm = f64::from(gas::step(simd, &self.model, &mut self.gas, &motion));
    }

    /// Returns the step's torque.
    #[inline(always)]
    fn turn_crank(&mut self, controls: &EngineControls, load: CrankLoad) -> f64 {
        let (model, common) = (&*self.model, &mut self.common);
        let (crank, playback) = (&mut common.crank, &mut common.playback);
        let from_phase = crank.phase;
        let cycles = crank.turn();
        playback.fade(cycles);
        common.distributor.turn(cycles);
        common
            .window
            .add(cycles, common.piston_nm, crank.speed_rad_s);
        let piston_nm = playback.blend(common.piston_nm, playback.reading.piston_nm);
        let starter = controls.starter.then_some(&common.management.starter);
        let torque_nm = crank.output_nm(model, piston_nm, starter);
        if let CrankLoad::Free {
            load_torque_nm,
            extra_inertia_kg_m2,
        } = load
        {
            let inertias_kg_m2 = [from_phase, crank.phase].map(|phase| {
                let mean_kg_m2 = model.inertia_kg_m2() as f32;
                playback.blend(model.inertia_at_kg_m2(phase), mean_kg_m2) + extra_inertia_kg_m2
            });
            crank.trade_energy(inertias_kg_m2);
            crank.accelerate(torque_nm - load_torque_nm, inertias_kg_m2[1]);
        }
        torque_nm
    }

    /// Returns the step's torque.
    #[inline(always)]
    fn turn_crank_by_tables(&mut self, controls: &EngineControls, load: CrankLoad) -> f64 {
        let (model, common) = (&*self.model, &mut self.common);
        let crank = &mut common.crank;
        let piston_nm = f64::from(common.playback.reading.piston_nm);
        common
            .window
            .add(crank.turn(), piston_nm, crank.speed_rad_s);
        let starter = controls.starter.then_some(&common.management.starter);
        let torque_nm = crank.output_nm(model, piston_nm, starter);
        if let CrankLoad::Free {
            load_torque_nm,
            extra_inertia_kg_m2,
        } = load
        {
            crank.accelerate(
                torque_nm - load_torque_nm,
                model.inertia_kg_m2() + extra_inertia_kg_m2,
            );
        }
        torque_nm
    }

    /// Filters run with no trace too, so that one can be given at any time.
    #[inline(always)]
    fn begin_frame<'a>(
        &mut self,
        controls: &EngineControls,
        trace: Option<&'a mut Trace>,
    ) -> Option<TraceFrameMut<'a>> {
        let common = &mut self.common;
        let management = &common.management;
        // The floor keeps a shut throttle's value clear of subnormal numbers.
        let opening = (management.opening as f32).max(1e-9);
        common.traced_opening += (opening - common.traced_opening) * EASING;
        common.traced_exhaust_k += (common.exhaust_k - common.traced_exhaust_k) * EASING;
        let frame = trace?.push();
        *frame.crank = CrankFrame {
            cycle_phase: common.crank.phase as f32,
            speed_rad_s: common.crank.speed_rad_s as f32,
            throttle_opening: common.traced_opening,
            exhaust_temperature_k: common.traced_exhaust_k,
            is_cranking: controls.starter,
            is_overrunning: management.is_coasting || management.is_limiting,
        };
        Some(frame)
    }

    #[inline(always)]
    fn record_gas<S: Simd>(&mut self, simd: S, mut frame: Option<TraceFrameMut>) {
        let (crank, playback) = (&self.common.crank, &mut self.common.playback);
        let mut fade = None;
        if playback.share > 0.0
            && frame.is_some()
            && let Some(tables) = self.model.baked.get()
        {
            fade = Some((
                tables,
                playback.seek(tables, crank.phase, crank.speed_rad_s),
            ));
        } else {
            playback.row = None;
        }
        for (index, (block_signal, gas)) in self.block_signals.iter_mut().zip(&self.gas).enumerate()
        {
            let mut signals = block_signal.smoother.step(simd, gas);
            if let Some((tables, cursor)) = &fade {
                let pulses = block_signal
                    .pulses
                    .read(simd, (tables, &playback.mix), index, cursor);
                // An S-curve, since the sound follows the flows' slope.
                let share = playback.share as f32;
                let share = share * share * (3.0 - 2.0 * share);
                for (signal, pulse) in signals.iter_mut().zip(pulses) {
                    *signal += (pulse - *signal) * share;
                }
            }
            if let Some(frame) = &mut frame {
                signals::write(frame, index, &signals);
            }
        }
    }

    #[inline(always)]
    fn record_tables<S: Simd>(&mut self, simd: S, frame: Option<TraceFrameMut>) {
        let (crank, playback) = (&self.common.crank, &mut self.common.playback);
        let (Some(mut frame), Some(tables)) = (frame, self.model.baked.get()) else {
            playback.row = None;
            return;
        };
        let cursor = playback.seek(tables, crank.phase, crank.speed_rad_s);
        for (index, block_signal) in self.block_signals.iter_mut().enumerate() {
            let pulses = block_signal
                .pulses
                .read(simd, (tables, &playback.mix), index, &cursor);
            signals::write(&mut frame, index, &pulses);
        }
    }
}
