//! What the tyres can give, as the assists have lately felt it.
//!
//! It comes from the wheels' loads and surfaces, so downforce, banking and gravity all count.

use glam::FloatExt;

use crate::state::numbers;
use crate::vehicle::Vehicle;

/// Long enough that a bump does not move the steering.
const AVERAGING_S: f64 = 0.25;

/// The front wheels, or all the others.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct AxleGrip {
    /// The cornering at which they slide.
    pub limit_m_s2: f64,
    /// The slip angle at which they grip best.
    pub peak_rad: f64,
}

numbers!(AxleGrip: limit_m_s2, peak_rad);

impl AxleGrip {
    /// The slip angle that this much cornering takes, on a curve that is a parabola up to its peak.
    pub fn slip_rad(&self, cornering_m_s2: f64) -> f64 {
        self.peak_rad * (1.0 - (1.0 - cornering_m_s2 / self.limit_m_s2).max(0.0).sqrt())
    }
}

/// All zero until both ends have gripped.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct GripEstimate {
    pub front: AxleGrip,
    pub rear: AxleGrip,
}

numbers!(GripEstimate: front, rear);

impl GripEstimate {
    /// The cornering at which the first end slides.
    pub fn limit_m_s2(&self) -> f64 {
        self.front.limit_m_s2.min(self.rear.limit_m_s2)
    }

    pub fn is_known(&self) -> bool {
        self.limit_m_s2() > 0.0 && self.front.peak_rad.min(self.rear.peak_rad) > 0.0
    }
}

impl Vehicle {
    /// Call it at the end of a tick. While either end is in the air, nothing changes.
    pub(crate) fn estimate_grip(&mut self) {
        let (mut limits_n, mut peaks_n_rad) = ([0.0; 2], [0.0; 2]);
        for (index, corner) in self.layout.corners.iter().enumerate() {
            let (patch, tyre) = (&self.contacts[index].patch, &self.spec.wheels[index].tyre);
            if patch.slip_scale.y > 0.0 {
                let load_n = self.state.wheels[index].mean_load_n;
                let limit_n = patch.force_limit_n(tyre, load_n, corner.per_rated_load_n).y;
                let end = usize::from(!corner.is_front);
                limits_n[end] += limit_n;
                peaks_n_rad[end] += limit_n * tyre.curve.peak_slip() / patch.slip_scale.y;
            }
        }
        if limits_n[0].min(limits_n[1]) <= 0.0 {
            return;
        }
        let grip = &mut self.state.driver.grip;
        let share = if grip.is_known() {
            self.plan.dt_s / (AVERAGING_S + self.plan.dt_s)
        } else {
            1.0
        };
        for (end, axle) in [&mut grip.front, &mut grip.rear].into_iter().enumerate() {
            let limit_m_s2 = limits_n[end] / self.layout.bicycle.carried_kg[end];
            axle.limit_m_s2 = axle.limit_m_s2.lerp(limit_m_s2, share);
            axle.peak_rad = axle.peak_rad.lerp(peaks_n_rad[end] / limits_n[end], share);
        }
    }
}
