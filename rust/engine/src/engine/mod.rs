//! A running engine.

mod controls;
mod crank;
mod idle;
mod management;
mod playback;
mod readout;
mod saved;
mod signals;
mod slow_step;
mod sparks;
mod starter;
mod step;
mod window;

use std::sync::Arc;

use fearless_simd::{Level, dispatch};

use controls::bounded;
pub use controls::{AdvanceResult, CrankLoad, EngineControls};
use crank::CrankState;
use management::EngineManagement;
pub(crate) use management::ManagementOverride;
use playback::{PulseWindow, TablePlayback};
pub use readout::CylinderView;
pub(crate) use saved::LAST_FINGERPRINT;
pub(crate) use signals::Signals;
use signals::Smoother;
use sparks::Distributor;
pub use starter::LONGEST_CRANKING_S;
use window::FiringWindow;

use crate::Trace;
use crate::air::AMBIENT_K;
use crate::gas::{GasBlock, InitialFill};
use crate::model::{EngineModel, MAX_SPEED_RAD_S};

/// How much of an engine is simulated. All levels share one crank and fill the same trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PhysicsDetail {
    /// The gas moves at every step.
    #[default]
    Full,
    /// The gas moves at every second step, up to 5,000 rpm.
    Reduced,
    /// Torque and pulses come from tables. Until the model is baked, this is `Reduced`.
    Baked,
}

/// What changes for eight cylinders, apart from their gas.
#[derive(Clone, Copy, Debug, Default)]
struct BlockSignals {
    smoother: Smoother,
    pulses: PulseWindow,
}

/// What changes and is not per cylinder.
#[derive(Clone, Copy, Debug)]
struct CommonState {
    simd: Level,
    detail: PhysicsDetail,
    crank: CrankState,
    management: EngineManagement,
    distributor: Distributor,
    window: FiringWindow,
    playback: TablePlayback,
    steps_to_tick: u32,
    /// Steps for which the gas has already been moved.
    gas_steps_ahead: u32,
    piston_nm: f64,
    /// What the gas blocks' throttles are set to.
    gas_opening: f64,
    fuel_used_kg: f64,
    exhaust_k: f32,
    /// The throttle's opening and `exhaust_k`, eased from tick to tick for the trace.
    traced_opening: f32,
    traced_exhaust_k: f32,
}

/// The state of one engine. It never allocates after `new`, not even in `clone_from` another
/// engine with as many cylinders.
#[derive(Debug)]
pub struct Engine {
    model: Arc<EngineModel>,
    gas: Vec<GasBlock>,
    block_signals: Vec<BlockSignals>,
    common: CommonState,
}

impl Clone for Engine {
    fn clone(&self) -> Self {
        Self {
            model: Arc::clone(&self.model),
            gas: self.gas.clone(),
            block_signals: self.block_signals.clone(),
            common: self.common,
        }
    }

    fn clone_from(&mut self, source: &Self) {
        self.model.clone_from(&source.model);
        self.gas.clone_from(&source.gas);
        self.block_signals.clone_from(&source.block_signals);
        self.common = source.common;
    }
}

impl Engine {
    /// A cold engine at rest. The seed decides how its combustion varies from cycle to cycle.
    pub fn new(model: Arc<EngineModel>, seed: u64) -> Self {
        let crank = CrankState::new(&model);
        let filled = |block| GasBlock::new(block, crank.phase, &InitialFill::default());
        let gas: Vec<_> = model.blocks.iter().map(filled).collect();
        let block_signal = |block| BlockSignals {
            smoother: Smoother::new(block),
            pulses: PulseWindow::default(),
        };
        Self {
            block_signals: gas.iter().map(block_signal).collect(),
            gas,
            common: CommonState {
                simd: Level::new(),
                detail: PhysicsDetail::Full,
                crank,
                management: EngineManagement::new(&model),
                distributor: Distributor::new(&model, seed, crank.phase),
                window: FiringWindow::new(model.firing_interval),
                playback: TablePlayback::new(),
                steps_to_tick: 0,
                gas_steps_ahead: 0,
                piston_nm: 0.0,
                gas_opening: f64::NAN,
                fuel_used_kg: 0.0,
                exhaust_k: AMBIENT_K,
                traced_opening: 0.0,
                traced_exhaust_k: AMBIENT_K,
            },
            model,
        }
    }

    /// Runs `step_count` steps at [`STEP_RATE_HZ`](crate::STEP_RATE_HZ), adding a frame to the
    /// trace for each. The trace must have been made for this many cylinders.
    ///
    /// With constant inputs, how the steps are split between calls changes nothing. Numbers out of
    /// range are clamped, and NaN counts as zero.
    pub fn advance(
        &mut self,
        step_count: usize,
        controls: &EngineControls,
        load: CrankLoad,
        trace: Option<&mut Trace>,
    ) -> AdvanceResult {
        let load = load.bounded();
        let means =
            dispatch!(self.common.simd, simd => self.run(simd, step_count, controls, load, trace));
        let CommonState {
            crank,
            window,
            playback,
            management,
            ..
        } = &self.common;
        let piston_nm = playback.blend(window.torque_nm(), playback.reading.piston_nm);
        let starter = controls.starter.then_some(&management.starter);
        let smooth_torque_nm = crank.output_nm(&self.model, piston_nm, starter);
        let (mean_torque_nm, mean_speed_rad_s) = match step_count {
            0 => (smooth_torque_nm, crank.speed_rad_s),
            _ => means,
        };
        AdvanceResult {
            mean_torque_nm,
            mean_speed_rad_s,
            smooth_torque_nm,
        }
    }

    /// Throws the crank to a speed, as if it had been turning at it.
    pub fn set_speed_rad_s(&mut self, speed_rad_s: f64) {
        let speed_rad_s = bounded(speed_rad_s, 0.0, MAX_SPEED_RAD_S);
        self.common.crank.speed_rad_s = speed_rad_s;
        self.common.window.set_speed_rad_s(speed_rad_s);
    }

    /// Makes every burn an average one.
    pub(crate) fn burn_evenly(&mut self) {
        self.common.distributor.random_state = None;
    }

    pub(crate) fn set_override(&mut self, forced: ManagementOverride) {
        self.common.management.overridden = Some(forced);
    }

    pub(crate) fn settle_governor(&mut self, throttle: f64) {
        let speed_rad_s = self.speed_rad_s();
        self.common
            .management
            .settle_governor(&self.model, throttle, speed_rad_s);
    }

    /// Moves to another level of detail, with no jump in torque or in the trace.
    pub fn set_detail(&mut self, detail: PhysicsDetail) {
        self.common.detail = detail;
    }

    /// Uses this instruction set in place of the best that the CPU has. All give the same bits.
    pub fn set_simd_level(&mut self, level: Level) {
        self.common.simd = level;
    }
}
