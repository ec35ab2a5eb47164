//! What a saved state holds of an engine: all that decides its torque from here on.
//!
//! What only shapes the sound is left as it is, so that a restore makes no click of its own.

use super::Engine;
use super::crank::wrap;
use super::management::STEPS_PER_TICK;
use crate::codec::{LARGEST, StateCodec};
use crate::model::{EngineModel, MAX_SPEED_RAD_S};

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
    pub(crate) fn visit(&mut self, codec: &mut StateCodec) {
        let (model, common) = (&*self.model, &mut self.common);
        codec.number(&mut common.crank.phase, 0.0..=1.0);
        common.crank.phase = wrap(common.crank.phase);
        codec.number(&mut common.crank.speed_rad_s, 0.0..=MAX_SPEED_RAD_S);
        common.management.visit(codec);
        common.distributor.visit(codec, model);
        common.window.visit(codec);
        common.playback.visit(codec);
        common.steps_to_tick =
            codec.whole(common.steps_to_tick as usize, STEPS_PER_TICK as usize) as u32;
        common.gas_steps_ahead = codec.whole(common.gas_steps_ahead as usize, 1) as u32;
        codec.signed(&mut common.piston_nm, LARGEST);
        codec.signed(&mut common.fuel_used_kg, LARGEST);
        codec.single(&mut common.exhaust_k, 0.0..=1e5);
        common.gas_opening = common.management.opening;
        for (gas, block) in self.gas.iter_mut().zip(&model.blocks) {
            gas.visit(codec, block);
            gas.set_opening(model.spec(), block, common.gas_opening);
        }
    }
}
