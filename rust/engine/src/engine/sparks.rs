//! Fires each plug once a cycle, between steps as exactly as on one.

use backroads_base::random;

use std::f64::consts::PI;

use crate::codec::StateCodec;
use crate::gas::{GasBlock, SparkEvent};
use crate::model::EngineModel;
use crate::simd::locate;

#[derive(Clone, Copy, Debug)]
pub(super) struct Distributor {
    /// Index into the model's sparks.
    next: usize,
    /// Cycles from the crank's phase to that spark, before advance.
    distance: f64,
    /// With none, every burn is an average one.
    pub random_state: Option<u64>,
}

/// One step of the gas, as the plugs see it.
pub(super) struct CrankSweep {
    pub cycles: f64,
    pub advance: f64,
    pub dt_s: f32,
    pub mean_speed_rad_s: f64,
    pub is_firing: bool,
}

impl Distributor {
    pub fn new(model: &EngineModel, seed: u64, phase: f64) -> Self {
        let mut distributor = Self {
            next: 0,
            distance: f64::INFINITY,
            random_state: Some(seed),
        };
        distributor.point_at(model, phase);
        distributor
    }

    /// Turns to the first spark after `phase`.
    pub fn point_at(&mut self, model: &EngineModel, phase: f64) {
        let sparks = &model.sparks;
        if !sparks.is_empty() {
            self.next = sparks.partition_point(|spark| spark.phase < phase) % sparks.len();
            self.distance = (sparks[self.next].phase - phase).rem_euclid(1.0);
        }
    }

    pub fn visit(&mut self, codec: &mut StateCodec, model: &EngineModel) {
        if let Some(last) = model.sparks.len().checked_sub(1) {
            self.next = codec.whole(self.next, last);
            codec.signed(&mut self.distance, 2.0);
        }
        codec.bits(self.random_state.get_or_insert_default());
    }

    /// Follows the crank.
    #[inline(always)]
    pub fn turn(&mut self, cycles: f64) {
        self.distance -= cycles;
    }

    /// Whether a spark lies within the next `cycles`.
    #[inline(always)]
    pub fn is_due(&self, cycles: f64, advance: f64) -> bool {
        self.distance - advance <= cycles && cycles > 0.0
    }

    /// Fires the plugs within a step, and returns whether any lit its mixture.
    #[inline(never)]
    pub fn fire(&mut self, model: &EngineModel, gas: &mut [GasBlock], sweep: &CrankSweep) -> bool {
        let mut has_caught = false;
        while self.distance - sweep.advance <= sweep.cycles {
            let spark = model.sparks[self.next];
            if sweep.is_firing {
                let (block, lane) = locate(spark.cylinder);
                let stroke_m = model.stroke_m(spark.cylinder);
                let delay = ((self.distance - sweep.advance) / sweep.cycles).max(0.0);
                let ignition = SparkEvent {
                    mean_piston_speed_m_s: stroke_m * sweep.mean_speed_rad_s / PI,
                    variation: self.random_state.as_mut().map_or(0.5, random::uniform),
                    delay_s: delay as f32 * sweep.dt_s,
                };
                has_caught |=
                    gas[block].ignite(model.spec(), &model.blocks[block], lane, &ignition);
            }
            self.next = (self.next + 1) % model.sparks.len();
            self.distance +=
                model.sparks[self.next].phase - spark.phase + f64::from(self.next == 0);
        }
        has_caught
    }
}
