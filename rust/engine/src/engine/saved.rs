//! What a saved state holds of an engine: all that decides its torque from here on.
//!
//! What only shapes the sound is left as it is, so that a restore makes no click of its own.

use super::Engine;
use super::crank::wrap;
use super::management::STEPS_PER_TICK;
use super::playback::Source;
use crate::model::{EngineModel, MAX_SPEED_RAD_S};
use crate::tape::{LARGEST, Tape};

/// Raise it when [`Engine::visit`] changes. Older states then count as another engine's.
const REVISION: u64 = 2;
/// Six digits survive any text format.
pub(crate) const LAST_FINGERPRINT: usize = 999_982;

impl EngineModel {
    /// Tells apart the models whose gas and sparks do not fit each other.
    pub(crate) fn fingerprint(&self) -> usize {
        let vessels = self.blocks.iter().flat_map(|block| {
            [
                &block.plenum,
                &block.runner,
                &block.chamber,
                &block.primary,
                &block.collector,
            ]
        });
        let sparks = self.sparks.iter();
        let sizes = (vessels.flat_map(|vessel| vessel.volume_m3.0))
            .chain(sparks.flat_map(|spark| [spark.phase as f32, spark.cylinder as f32]))
            .chain([self.displacement_m3() as f32]);
        let hash = sizes.fold(REVISION, |hash, size| {
            (hash * 65_599 + u64::from(size.to_bits())) % (LAST_FINGERPRINT as u64 + 1)
        });
        hash as usize
    }
}

impl Engine {
    /// Whether its torque comes from the baked tables, wholly or in part.
    pub fn uses_tables(&self) -> bool {
        self.shared.playback.source != Source::Gas || self.shared.playback.share > 0.0
    }

    pub(crate) fn visit(&mut self, tape: &mut Tape) {
        let (model, shared) = (&*self.model, &mut self.shared);
        tape.number(&mut shared.crank.phase, 0.0..=1.0);
        shared.crank.phase = wrap(shared.crank.phase);
        tape.number(&mut shared.crank.speed_rad_s, 0.0..=MAX_SPEED_RAD_S);
        shared.management.visit(tape);
        shared.distributor.visit(tape, model);
        shared.window.visit(tape);
        shared.playback.visit(tape);
        shared.steps_to_tick =
            tape.whole(shared.steps_to_tick as usize, STEPS_PER_TICK as usize) as u32;
        shared.gas_steps_ahead = tape.whole(shared.gas_steps_ahead as usize, 1) as u32;
        tape.signed(&mut shared.piston_nm, LARGEST);
        tape.signed(&mut shared.fuel_used_kg, LARGEST);
        tape.single(&mut shared.exhaust_k, 0.0..=1e5);
        shared.gas_opening = shared.management.opening;
        for (gas, block) in self.gas.iter_mut().zip(&model.blocks) {
            gas.visit(tape, block);
            gas.set_opening(model.spec(), block, shared.gas_opening);
        }
    }
}
