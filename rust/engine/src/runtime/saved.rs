//! A running engine as a list of numbers: its [`Panel`], its model's fingerprint, and the rest.

use backroads_base::DamagedSource;

use super::{Level, Runtime, Status};
use crate::engine::LAST_FINGERPRINT;
use crate::tape::{LARGEST, Tape};

const LEVELS: [Level; 4] = [Level::Full, Level::Reduced, Level::Distant, Level::Silent];

/// What the owner of a [`Runtime`] keeps between ticks. It means the same for any engine.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Panel {
    /// The pedal.
    pub throttle: f64,
    /// Whether the starter is held.
    pub starter: bool,
    /// Whether the game has been told that it runs.
    pub is_running: bool,
    /// Time left in which it counts as running, though it has not fired.
    pub catching_s: f64,
    /// The level of the last tick.
    pub level: Level,
    /// The result that the game sees.
    pub shown: Status,
    /// The result that the game gets in its next tick.
    pub next: Status,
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
pub enum Restored {
    /// The engine goes on bit for bit.
    Whole(Panel),
    /// Another engine saved it, so this one is as it was.
    PanelOnly(Panel),
}

impl Status {
    fn visit(&mut self, tape: &mut Tape) {
        tape.signed(&mut self.torque_nm, LARGEST);
        tape.number(&mut self.speed_rad_s, 0.0..=LARGEST);
        tape.flag(&mut self.is_running);
        tape.number(&mut self.manifold_pressure_pa, 0.0..=LARGEST);
        tape.signed(&mut self.fuel_used_m3, LARGEST);
    }
}

impl Panel {
    fn visit(&mut self, tape: &mut Tape) {
        tape.number(&mut self.throttle, 0.0..=1.0);
        tape.flag(&mut self.starter);
        tape.flag(&mut self.is_running);
        tape.number(&mut self.catching_s, 0.0..=1.0);
        self.level = LEVELS[tape.whole(self.level as usize, LEVELS.len() - 1)];
        self.shown.visit(tape);
        self.next.visit(tape);
        tape.signed(&mut self.earlier_fuel_m3, LARGEST);
        tape.optional(&mut self.spin_to_rad_s, 0.0..=LARGEST);
        tape.optional(&mut self.driven_rad_s, 0.0..=LARGEST);
        tape.number(&mut self.bake_step_count, 0.0..=LARGEST);
    }
}

impl Runtime {
    /// Its state and its owner's, as of the last tick.
    pub fn save(&self, mut panel: Panel) -> Vec<f64> {
        let mut numbers = Vec::new();
        let tape = &mut Tape::Writing(&mut numbers);
        panel.visit(tape);
        tape.whole(self.engine.model().fingerprint(), LAST_FINGERPRINT);
        tape.signed(&mut { self.owed_steps }, 0.5);
        self.engine.clone().visit(tape);
        numbers
    }

    /// Goes back to what [`Self::save`] gave. On an error nothing changes.
    pub fn restore(&mut self, numbers: &[f64]) -> Result<Restored, DamagedSource> {
        let tape = &mut Tape::Reading(numbers.iter());
        let mut panel = Panel::default();
        panel.visit(tape);
        let fingerprint = tape.whole(0, LAST_FINGERPRINT);
        if !tape.is_damaged() && fingerprint != self.engine.model().fingerprint() {
            return Ok(Restored::PanelOnly(panel));
        }
        let (mut engine, mut owed_steps) = (self.engine.clone(), 0.0);
        tape.signed(&mut owed_steps, 0.5);
        engine.visit(tape);
        if !tape.is_read_whole() {
            return Err(DamagedSource);
        }
        (self.engine, self.owed_steps, self.status) = (engine, owed_steps, panel.next);
        Ok(Restored::Whole(panel))
    }
}
