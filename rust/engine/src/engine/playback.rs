//! The baked level of detail, and the fades to and from it.

use fearless_simd::{f32x8, prelude::*};

use super::Signals;
use super::crank::STEP_S;
use super::management::{EngineManagement, TICK_S};
use crate::baked::{BakedTables, CycleMeans, PULSE_ROW_COUNT, PulseMix};
use crate::codec::{LARGEST, StateCodec};
use crate::model::{CYCLE_RAD, EngineModel};
use crate::simd::{CylinderLanes, Spline};

/// A fade lasts one cycle, which leaves the crank's mean speed as it was, but within these times.
const FADE_S: [f64; 2] = [0.04, 0.25];
/// Restarted gas runs unheard for this long, until each cylinder has had a true charge.
const WARM_UP_CYCLES: f64 = 3.0;
const MAX_WARM_UP_S: f64 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum PlaybackPhase {
    /// The gas, with the tables fading out or gone.
    Gas,
    /// The tables, fading in over the gas.
    FadingIn,
    /// The tables alone. The gas stands still.
    Tables,
    /// The tables, while the gas catches up. Counts from 0 to 1.
    WarmingUp(f64),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct TablePlayback {
    pub source: PlaybackPhase,
    /// The tables' share of the output, 0 to 1.
    pub share: f64,
    pub reading: CycleMeans,
    pub mix: PulseMix,
    pub is_on_high_cams: bool,
    /// The row that the `PulseWindow`s are at, unless they are stale.
    pub row: Option<usize>,
    /// A one-number model of the manifold. It runs at every level, to be ready for a change.
    fullness: f64,
    /// The share of the cylinders whose last spark fired.
    firing: f64,
}

impl TablePlayback {
    pub fn new() -> Self {
        Self {
            source: PlaybackPhase::Gas,
            share: 0.0,
            reading: CycleMeans::default(),
            mix: PulseMix::default(),
            is_on_high_cams: false,
            row: None,
            fullness: 1.0,
            firing: 0.0,
        }
    }

    /// The mix is left out, since it is read again before it can change any torque.
    pub fn visit(&mut self, codec: &mut StateCodec) {
        let (kind, mut done) = match self.source {
            PlaybackPhase::Gas => (0, 0.0),
            PlaybackPhase::FadingIn => (1, 0.0),
            PlaybackPhase::Tables => (2, 0.0),
            PlaybackPhase::WarmingUp(done) => (3, done),
        };
        codec.number(&mut done, 0.0..=2.0);
        self.source = match codec.whole(kind, 3) {
            0 => PlaybackPhase::Gas,
            1 => PlaybackPhase::FadingIn,
            2 => PlaybackPhase::Tables,
            _ => PlaybackPhase::WarmingUp(done),
        };
        codec.number(&mut self.share, 0.0..=1.0);
        codec.single(&mut self.reading.piston_nm, -LARGEST..=LARGEST);
        codec.single(&mut self.reading.manifold_pa, 0.0..=1e7);
        codec.single(&mut self.reading.fuel_kg_s, -1e3..=1e3);
        codec.single(&mut self.reading.exhaust_k, 0.0..=1e5);
        codec.flag(&mut self.is_on_high_cams);
        codec.number(&mut self.fullness, 0.0..=2.0);
        codec.number(&mut self.firing, 0.0..=1.0);
        self.row = None;
    }

    /// Follows the throttle and the sparks, and reads the tables if they are heard.
    pub fn tick(
        &mut self,
        model: &EngineModel,
        management: &mut EngineManagement,
        speed_rad_s: f64,
    ) {
        let breathing = &model.breathing;
        self.fullness = breathing.fill(self.fullness, management.opening, speed_rad_s, TICK_S);

        // Tables have no compression to stop a creeping crank, which would start by itself.
        let (idle_rad_s, starter_rad_s) = (model.idle_rad_s(), model.spec().starter_speed_rad_s);
        let firing_rad_s = (0.6 * starter_rad_s.abs()).clamp(0.05 * idle_rad_s, 0.25 * idle_rad_s);
        let is_firing = management.is_firing() && speed_rad_s > firing_rad_s;
        let change = speed_rad_s.max(firing_rad_s) * TICK_S / CYCLE_RAD;
        self.firing = (self.firing + if is_firing { change } else { -change }).clamp(0.0, 1.0);

        let is_heard = self.source != PlaybackPhase::Gas || self.share > 0.0;
        let Some(tables) = model.baked.get().filter(|_| is_heard) else {
            return;
        };
        let load = breathing.load(self.fullness, speed_rad_s);
        let manifold_pa = f64::from(self.reading.manifold_pa);
        let vtec = model.spec().vtec();
        self.is_on_high_cams =
            vtec.is_some_and(|vtec| vtec.applies(speed_rad_s, manifold_pa, management.opening));
        self.reading = tables.reading(speed_rad_s, load, self.firing as f32, self.is_on_high_cams);
        self.mix = tables.pulse_mix(speed_rad_s, load, self.firing as f32);
        management.has_caught |= is_firing && self.reading.piston_nm > 0.0;
    }

    /// Moves between sources. Returns whether the gas must be restarted.
    pub fn steer(&mut self, wants_tables: bool, speed_rad_s: f64) -> bool {
        let was_still = self.source == PlaybackPhase::Tables;
        self.source = match self.source {
            _ if wants_tables && self.share == 1.0 => PlaybackPhase::Tables,
            _ if wants_tables => PlaybackPhase::FadingIn,
            PlaybackPhase::Tables => PlaybackPhase::WarmingUp(0.0),
            PlaybackPhase::WarmingUp(done) if done < 1.0 => {
                let per_s = (speed_rad_s / (WARM_UP_CYCLES * CYCLE_RAD)).max(1.0 / MAX_WARM_UP_S);
                PlaybackPhase::WarmingUp(done + per_s * TICK_S)
            }
            _ => PlaybackPhase::Gas,
        };
        was_still && !wants_tables
    }

    /// Moves a fade on by a step that covered `cycles`.
    #[inline(always)]
    pub fn fade(&mut self, cycles: f64) {
        let change = cycles.clamp(STEP_S / FADE_S[1], STEP_S / FADE_S[0]);
        match self.source {
            PlaybackPhase::FadingIn => self.share = (self.share + change).min(1.0),
            PlaybackPhase::Gas if self.share > 0.0 => self.share = (self.share - change).max(0.0),
            _ => {}
        }
    }

    /// A value of the gas, faded towards the tables' own.
    #[inline(always)]
    pub fn blend(&self, gas: f64, tables: f32) -> f64 {
        gas * (1.0 - self.share) + f64::from(tables) * self.share
    }

    /// Where the crank is in the pulses, and how many rows the windows lack.
    #[inline(always)]
    pub fn seek(&mut self, tables: &BakedTables, phase: f64, speed_rad_s: f64) -> PulseCursor {
        let position = phase * PULSE_ROW_COUNT as f64;
        let whole = position as i32;
        let row = whole as usize;
        let behind = |last: usize| {
            if row >= last {
                row - last
            } else {
                row + PULSE_ROW_COUNT - last
            }
        };
        PulseCursor {
            row,
            missing_rows: self.row.replace(row).map_or(4, behind).min(4),
            spline: Spline::value((position - f64::from(whole)) as f32),
            flow_scale: (speed_rad_s as f32 / tables.slowest_rad_s() as f32).min(1.0),
        }
    }
}

pub(super) struct PulseCursor {
    row: usize,
    missing_rows: usize,
    spline: Spline,
    flow_scale: f32,
}

/// The four rows of a block's pulses round the crank's phase. Each is mixed once, as it comes into
/// reach, so a change of mix is as smooth as the spline.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PulseWindow {
    rows: Signals<[CylinderLanes; 4]>,
}

impl PulseWindow {
    #[inline(always)]
    pub fn read<S: Simd>(
        &mut self,
        simd: S,
        (tables, mix): (&BakedTables, &PulseMix),
        block: usize,
        cursor: &PulseCursor,
    ) -> Signals<f32x8<S>> {
        for back in (0..cursor.missing_rows).rev() {
            let pulse = tables.pulse(simd, mix, block, cursor.row + PULSE_ROW_COUNT + 2 - back);
            for (rows, value) in self.rows.iter_mut().zip(pulse) {
                *rows = [rows[1], rows[2], rows[3], CylinderLanes(value.to_array())];
            }
        }
        let [exhaust, intake, pressure] = &self.rows;
        [
            cursor.spline.of(simd, exhaust) * cursor.flow_scale,
            cursor.spline.of(simd, intake) * cursor.flow_scale,
            cursor.spline.of(simd, pressure),
        ]
    }
}
