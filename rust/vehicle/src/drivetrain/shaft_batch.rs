//! Four shafts at a time, through the substeps of one tick.

use super::ShaftState;
use crate::simd::{F32x4, LaneAccess, only, splat, sum};

/// A brake that lets go on one side of a speed: ABS, and traction control.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SlipGovernors {
    pub target_rad_s: F32x4,
    /// It pushes towards the target with anything from nothing to this.
    pub limit_nm: F32x4,
}

/// What acts on the shafts in one substep.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ShaftLoads {
    pub torque_nm: F32x4,
    /// How fast the tyres' torque grows against a shaft's speed.
    pub drag_nm_s: F32x4,
    pub brake_nm: F32x4,
    pub governors: SlipGovernors,
}

/// A lane with no shaft has an inertia but no load, so it keeps its speed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ShaftBatch {
    pub(super) inertia_kg_m2: F32x4,
    pub(super) drive_share: F32x4,
    pub loads: ShaftLoads,
    pub speed_rad_s: F32x4,
    pub(super) brake_nm: F32x4,
    pub governor_nm: F32x4,
    /// Change of speed per unit torque in this substep.
    pub(super) gain: F32x4,
    per_gain: F32x4,
}

impl ShaftBatch {
    pub(super) fn load(&mut self, lane: usize, shaft: &ShaftState) {
        self.speed_rad_s.set_lane(lane, shaft.speed_rad_s);
        self.brake_nm.set_lane(lane, shaft.brake_nm);
        self.governor_nm.set_lane(lane, shaft.governor_nm);
    }

    pub(super) fn shaft(&self, lane: usize) -> ShaftState {
        ShaftState {
            speed_rad_s: self.speed_rad_s.lane(lane),
            brake_nm: self.brake_nm.lane(lane),
            governor_nm: self.governor_nm.lane(lane),
        }
    }

    /// Applies the loads and the last torques. Returns its part of the gain of the gearbox's output.
    #[inline(always)]
    pub(super) fn start(&mut self, output_nm: f64, loss: f64, per_dt_s: f64) -> f64 {
        let drive_nm = self.drive_share * splat(output_nm);
        self.per_gain = self.inertia_kg_m2 * splat(per_dt_s) + self.loads.drag_nm_s;
        self.gain = self.per_gain.recip();
        self.loads.brake_nm += splat(loss) * drive_nm.abs();
        // A turning shaft starts with its brake slipping, which usually saves a sweep.
        self.brake_nm = self.within_brakes(self.brake_nm - self.speed_rad_s * self.per_gain);
        self.governor_nm = self.within_governors(self.governor_nm);
        self.turn(self.loads.torque_nm + drive_nm + self.brake_nm + self.governor_nm);
        sum(self.drive_share * self.drive_share * self.gain)
    }

    #[inline(always)]
    pub(super) fn turn(&mut self, torque_nm: F32x4) {
        self.speed_rad_s += self.gain * torque_nm;
    }

    /// Solves the governors and the brakes. Returns how much they changed the speeds.
    #[inline(always)]
    pub(super) fn brake(&mut self) -> f64 {
        let before_rad_s = self.speed_rad_s;
        let short_rad_s = self.loads.governors.target_rad_s - self.speed_rad_s;
        let governor_nm = self.within_governors(self.governor_nm + short_rad_s * self.per_gain);
        self.turn(governor_nm - self.governor_nm);
        let stopping_nm = self.brake_nm - self.speed_rad_s * self.per_gain;
        let brake_nm = self.within_brakes(stopping_nm);
        self.turn(brake_nm - self.brake_nm);
        // Rounding would leave a locked wheel a trace of spin.
        self.speed_rad_s = only(brake_nm.cmpne(stopping_nm), self.speed_rad_s);
        (self.governor_nm, self.brake_nm) = (governor_nm, brake_nm);
        sum((self.speed_rad_s - before_rad_s).abs())
    }

    /// Gives the shafts back the torque that their tyres turned out unable to take.
    pub fn refund(&mut self, dt_s: f64) {
        let (before, torque_nm) = (*self, self.loads.torque_nm);
        self.gain = splat(dt_s) / self.inertia_kg_m2;
        self.per_gain = self.gain.recip();
        self.turn(torque_nm);
        self.brake();
        let is_due = torque_nm.cmpne(F32x4::ZERO);
        self.speed_rad_s = F32x4::select(is_due, self.speed_rad_s, before.speed_rad_s);
        self.brake_nm = F32x4::select(is_due, self.brake_nm, before.brake_nm);
        self.governor_nm = F32x4::select(is_due, self.governor_nm, before.governor_nm);
    }

    #[inline(always)]
    fn within_brakes(&self, torque_nm: F32x4) -> F32x4 {
        torque_nm.max(-self.loads.brake_nm).min(self.loads.brake_nm)
    }

    #[inline(always)]
    fn within_governors(&self, torque_nm: F32x4) -> F32x4 {
        let limit_nm = self.loads.governors.limit_nm;
        (torque_nm.max(limit_nm.min(F32x4::ZERO))).min(limit_nm.max(F32x4::ZERO))
    }
}
