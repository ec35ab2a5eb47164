//! A running engine as numbers: its [`PlayerState`], its model's fingerprint, and the rest.

use backroads_base::DamagedSource;

use super::{DetailLevel, EngineRuntime, EngineStatus};
use crate::codec::{LARGEST, StateCodec};
use crate::engine::LAST_FINGERPRINT;

const LEVELS: [DetailLevel; 4] = [
    DetailLevel::Full,
    DetailLevel::Reduced,
    DetailLevel::Distant,
    DetailLevel::Silent,
];

/// What the owner of an [`EngineRuntime`] keeps between ticks. It means the same for any engine.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PlayerState {
    /// The pedal.
    pub throttle: f64,
    /// Whether the starter is held.
    pub starter: bool,
    /// Whether the game has been told that it runs.
    pub is_running: bool,
    /// Time left in which it counts as running, though it has not fired.
    pub catching_s: f64,
    /// The level of the last tick.
    pub level: DetailLevel,
    /// The result that the game sees.
    pub shown: EngineStatus,
    /// The result that the game gets in its next tick. Until it is saved, the worker has it.
    pub next: EngineStatus,
    /// Fuel used by the engines that this one replaced.
    pub earlier_fuel_m3: f64,
    /// A speed that the next tick jumps to.
    pub spin_to_rad_s: Option<f64>,
    /// The speed that a drivetrain last gave it.
    pub driven_rad_s: Option<f64>,
    /// How far a bake of its own would have got.
    pub bake_step_count: f64,
}

/// How much of a saved state fitted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RestoreOutcome {
    /// The engine goes on bit for bit.
    Whole(PlayerState),
    /// Another engine saved it, so this one is as it was.
    PlayerOnly(PlayerState),
}

impl EngineStatus {
    fn visit(&mut self, codec: &mut StateCodec) {
        codec.signed(&mut self.torque_nm, LARGEST);
        codec.number(&mut self.speed_rad_s, 0.0..=LARGEST);
        codec.flag(&mut self.is_running);
        codec.number(&mut self.manifold_pressure_pa, 0.0..=LARGEST);
        codec.signed(&mut self.fuel_used_m3, LARGEST);
    }
}

impl PlayerState {
    fn visit(&mut self, codec: &mut StateCodec) {
        codec.number(&mut self.throttle, 0.0..=1.0);
        codec.flag(&mut self.starter);
        codec.flag(&mut self.is_running);
        codec.number(&mut self.catching_s, 0.0..=1.0);
        self.level = LEVELS[codec.whole(self.level as usize, LEVELS.len() - 1)];
        self.shown.visit(codec);
        self.next.visit(codec);
        codec.signed(&mut self.earlier_fuel_m3, LARGEST);
        codec.optional(&mut self.spin_to_rad_s, 0.0..=LARGEST);
        codec.optional(&mut self.driven_rad_s, 0.0..=LARGEST);
        codec.number(&mut self.bake_step_count, 0.0..=LARGEST);
    }
}

impl EngineRuntime {
    /// Its state and its owner's, as of the last tick.
    pub fn save(&self, mut player: PlayerState) -> Vec<f64> {
        let mut numbers = Vec::new();
        let codec = &mut StateCodec::Writing(&mut numbers);
        player.visit(codec);
        codec.whole(self.engine.model().fingerprint(), LAST_FINGERPRINT);
        codec.signed(&mut { self.owed_steps }, 0.5);
        self.engine.clone().visit(codec);
        numbers
    }

    /// Goes back to what [`Self::save`] gave. On an error nothing changes.
    pub fn restore(&mut self, numbers: &[f64]) -> Result<RestoreOutcome, DamagedSource> {
        let codec = &mut StateCodec::CycleMeans(numbers.iter());
        let mut player = PlayerState::default();
        player.visit(codec);
        let fingerprint = codec.whole(0, LAST_FINGERPRINT);
        if !codec.is_damaged() && fingerprint != self.engine.model().fingerprint() {
            return Ok(RestoreOutcome::PlayerOnly(player));
        }
        let (mut engine, mut owed_steps) = (self.engine.clone(), 0.0);
        codec.signed(&mut owed_steps, 0.5);
        engine.visit(codec);
        if !codec.is_read_whole() {
            return Err(DamagedSource);
        }
        (self.engine, self.owed_steps, self.status) = (engine, owed_steps, player.next);
        Ok(RestoreOutcome::Whole(player))
    }
}
