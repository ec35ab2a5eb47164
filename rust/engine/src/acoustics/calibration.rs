//! An engine's gains, found once by running it.
//!
//! Left alone, one engine is 40 dB louder flat out than at idle, which no game mix has room for,
//! and another hardly louder at all. So the gain is a fixed function of crank speed and throttle.
//! It never follows the sound itself, so nothing pumps.

use std::f64::consts::TAU;
use std::sync::Arc;

use super::dsp::{from_decibels, mean_square};
use super::layers::SoundLayers;
use super::{BLOCK_FRAMES, BLOCK_S};
use crate::{CrankLoad, Engine, EngineControls, EngineModel, Trace};

/// The RMS levels of exhaust, intake and mechanical sound at full throttle and redline.
const FULL_LOAD_DB: [f32; 3] = [-17.0, -27.0, -41.0];
/// How much quieter full throttle is at idle speed.
const SPEED_DROP_DB: f32 = 4.0;
/// The loudest that all of them are together at idle.
const IDLE_DB: f32 = -37.5;
/// The engine is measured at this many even steps from idle speed to just under redline.
const SPEED_COUNT: usize = 14;
/// Peaks and dips from the pipes' resonances are evened out by this share, up to a limit.
const EVENING_SHARE: f32 = 0.7;
const MOST_EVENING_DB: f32 = 9.0;
/// This far past its idle opening, the throttle plate has undone 63% of the cut made for idle.
const LOADED_OPENING: f32 = 0.06;

type GainCurve = [f32; SPEED_COUNT];

/// The gains of one engine, from [`EngineModel::calibration`].
#[derive(Clone, Debug)]
pub struct GainCalibration {
    speeds_rad_s: GainCurve,
    /// Exhaust, intake and mechanical.
    gains_db: [GainCurve; 3],
    idle_opening: f32,
    idle_cut_db: f32,
    /// For each group of exhausts, what makes it as loud with its response as without.
    pub(super) convolved_gains: Vec<f32>,
}

impl GainCalibration {
    /// Runs the engine at full throttle through its range, and at idle.
    pub(crate) fn measure(model: &Arc<EngineModel>) -> Self {
        let top_rad_s = 0.97
            * model
                .redline_rad_s()
                .min(model.spec().ignition.rev_limit_rad_s) as f32;
        let low_rad_s = (model.idle_rad_s() as f32).clamp(0.08 * top_rad_s, 0.6 * top_rad_s);
        let speeds_rad_s: GainCurve =
            std::array::from_fn(|step| low_rad_s + (top_rad_s - low_rad_s) * share_of(step));
        let mut rig = CalibrationRig::new(model);
        let mut levels_db = [GainCurve::default(); 3];
        let mut energy_ratios = vec![0.0; rig.layers.exhausts.len()];
        for step in (0..SPEED_COUNT).rev() {
            let energies = rig.at_full_throttle(speeds_rad_s[step].into());
            for (level_db, energy) in levels_db.iter_mut().zip(energies.layers) {
                level_db[step] = energy_db(energy);
            }
            for (ratio, (dry, convolved)) in energy_ratios.iter_mut().zip(energies.groups) {
                *ratio += convolved / dry.max(f32::MIN_POSITIVE) / SPEED_COUNT as f32;
            }
        }
        let gains_db = std::array::from_fn(|layer| {
            fit_gains_db(&speeds_rad_s, &levels_db[layer], FULL_LOAD_DB[layer])
        });
        let idling = CalibrationRig::new(model).at_idle();
        let calibrated =
            |(energy, gains_db): (&f32, &GainCurve)| energy * from_decibels(2.0 * gains_db[0]);
        let idle_db = energy_db(idling.layers.iter().zip(&gains_db).map(calibrated).sum());
        Self {
            speeds_rad_s,
            gains_db,
            idle_opening: idling.throttle_opening,
            idle_cut_db: (idle_db - IDLE_DB).max(0.0),
            convolved_gains: energy_ratios
                .iter()
                .map(|ratio| ratio.max(1e-6).sqrt().recip())
                .collect(),
        }
    }

    /// The gains of exhaust, intake and mechanical sound.
    pub(super) fn gains(&self, speed_rad_s: f32, throttle_opening: f32) -> [f32; 3] {
        let [low_rad_s, next_rad_s, ..] = self.speeds_rad_s;
        let steps = ((speed_rad_s - low_rad_s) / (next_rad_s - low_rad_s))
            .clamp(0.0, (SPEED_COUNT - 1) as f32);
        let step = (steps as usize).min(SPEED_COUNT - 2);
        let load = (throttle_opening - self.idle_opening).max(0.0) / LOADED_OPENING;
        let cut_db = self.idle_cut_db * libm::expf(-load);
        self.gains_db.each_ref().map(|gains_db| {
            from_decibels(
                gains_db[step] + (gains_db[step + 1] - gains_db[step]) * (steps - step as f32)
                    - cut_db,
            )
        })
    }
}

fn share_of(step: usize) -> f32 {
    step as f32 / (SPEED_COUNT - 1) as f32
}

/// A muted layer reads as faint, not as minus infinity, so that its gain stays finite.
fn energy_db(energy: f32) -> f32 {
    10.0 * libm::log10f(energy.max(1e-14))
}

/// Takes out the levels' trend with speed and most of their resonances, and puts in our own slope.
fn fit_gains_db(speeds_rad_s: &GainCurve, levels_db: &GainCurve, top_db: f32) -> GainCurve {
    let mean = |values: GainCurve| values.iter().sum::<f32>() / SPEED_COUNT as f32;
    let logs = speeds_rad_s.map(libm::logf);
    let offsets = logs.map(|log| log - mean(logs));
    let slope_db = mean(std::array::from_fn(|step| offsets[step] * levels_db[step]))
        / mean(offsets.map(|offset| offset * offset));
    std::array::from_fn(|step| {
        let trend_db = mean(*levels_db) + slope_db * offsets[step];
        let evening_db =
            (EVENING_SHARE * (trend_db - levels_db[step])).clamp(-MOST_EVENING_DB, MOST_EVENING_DB);
        top_db - SPEED_DROP_DB * (1.0 - share_of(step)) - trend_db + evening_db
    })
}

/// Mean squares.
struct Energies {
    layers: [f32; 3],
    /// Each group of exhausts, without and with its response.
    groups: Vec<(f32, f32)>,
    /// A plain mean.
    throttle_opening: f32,
}

struct CalibrationRig {
    engine: Engine,
    layers: SoundLayers,
    trace: Trace,
}

impl CalibrationRig {
    fn new(model: &Arc<EngineModel>) -> Self {
        Self {
            engine: Engine::new(Arc::clone(model), 0),
            layers: SoundLayers::new(model, 0),
            trace: Trace::new(model.cylinder_count(), BLOCK_FRAMES),
        }
    }

    fn at_full_throttle(&mut self, speed_rad_s: f64) -> Energies {
        let cycle_s = ((2.0 * TAU / speed_rad_s) as f32).min(0.3);
        let held = CrankLoad::held_at(speed_rad_s);
        // The first run only lets the gas and the pipes settle. From cold they take longer.
        let settling_s = if self.engine.speed_rad_s() == 0.0 {
            0.6
        } else {
            (1.5 * cycle_s).max(0.08)
        };
        self.run(1.0, held, settling_s);
        self.run(1.0, held, cycle_s * (0.06 / cycle_s).ceil())
    }

    /// From cold, since idle control and hot pipes take long to recover from full throttle.
    fn at_idle(&mut self) -> Energies {
        self.engine
            .set_speed_rad_s(self.engine.model().idle_rad_s());
        self.run(0.0, CrankLoad::NONE, 3.0);
        self.run(0.0, CrankLoad::NONE, 0.8)
    }

    fn run(&mut self, throttle: f64, load: CrankLoad, duration_s: f32) -> Energies {
        let controls = EngineControls {
            throttle,
            ..EngineControls::default()
        };
        let block_count = (duration_s / BLOCK_S).ceil();
        let mut energies = Energies {
            layers: [0.0; 3],
            groups: vec![(0.0, 0.0); self.layers.exhausts.len()],
            throttle_opening: 0.0,
        };
        for _ in 0..block_count as usize {
            self.engine
                .advance(BLOCK_FRAMES, &controls, load, Some(&mut self.trace));
            self.layers.render(&self.trace, true);
            energies.throttle_opening += self.trace.frame(0).crank.throttle_opening / block_count;
            let mut exhaust = [0.0; BLOCK_FRAMES];
            for (group, (dry, convolved)) in
                self.layers.exhausts.iter_mut().zip(&mut energies.groups)
            {
                *dry += mean_square(&group.sound);
                *convolved += mean_square(&group.convolved());
                exhaust
                    .iter_mut()
                    .zip(group.sound)
                    .for_each(|(sum, sample)| *sum += sample);
            }
            for (energy, sound) in energies.layers.iter_mut().zip([
                &exhaust,
                &self.layers.intake,
                &self.layers.mechanical,
            ]) {
                *energy += mean_square(sound) / block_count;
            }
        }
        energies
    }
}
