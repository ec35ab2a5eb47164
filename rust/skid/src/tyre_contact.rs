//! One tyre's contact with the ground, and how hard it slides.

use glam::{DAffine3, DVec2, DVec3};

/// Below this, a tyre that is past its peak is only creeping, as when parking.
const MIN_SPEED_M_S: f64 = 0.5;
/// From this speed of sliding, a tyre at its resting load slides its hardest.
const FULL_SPEED_M_S: f64 = 8.0;
/// A slide starts this far past the peak and ends at the peak, so that it does not flicker.
const START_SLIP_OVER_PEAK: f64 = 1.15;
const FAINTEST: f64 = 0.25;
/// A contact further than this from where its speed leads has been teleported.
const TELEPORT_M: f64 = 1.0;

/// A tyre on the ground, in one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TyreContact {
    /// The middle of the contact.
    pub position_m: DVec3,
    /// The ground's unit normal.
    pub normal: DVec3,
    /// The way that the wheel points, along the ground.
    pub heading: DVec3,
    /// Width of the tread.
    pub width_m: f64,
    /// Velocity over the ground, forwards and to the left.
    pub travel_m_s: DVec2,
    /// Tread speed less road speed: positive in wheelspin.
    pub slip_velocity_m_s: f64,
    /// Combined slip, as a multiple of the slip at which the tyre grips best.
    pub slip_over_peak: f64,
    /// Load, as a multiple of the wheel's load at rest.
    pub load_share: f64,
}

impl TyreContact {
    /// The same contact, seen through a rigid transform.
    pub fn transformed(self, transform: DAffine3) -> Self {
        Self {
            position_m: transform.transform_point3(self.position_m),
            normal: transform.transform_vector3(self.normal),
            heading: transform.transform_vector3(self.heading),
            ..self
        }
    }

    /// How hard it slides, up to 1, if it is past its peak.
    pub fn slide(&self, was_sliding: bool) -> Option<f64> {
        let threshold = if was_sliding {
            1.0
        } else {
            START_SLIP_OVER_PEAK
        };
        let speed_m_s = self.sliding_speed_m_s();
        let slides = self.slip_over_peak > threshold && speed_m_s > MIN_SPEED_M_S;
        (slides && self.load_share > 0.0).then(|| {
            let speed_share = (speed_m_s - MIN_SPEED_M_S) / (FULL_SPEED_M_S - MIN_SPEED_M_S);
            let at_rest_load = FAINTEST + (1.0 - FAINTEST) * speed_share.min(1.0);
            (at_rest_load * self.load_factor()).min(1.0)
        })
    }

    /// How load scales what it leaves.
    pub(crate) fn load_factor(&self) -> f64 {
        self.load_share.max(0.0).sqrt()
    }

    pub(crate) fn sliding_speed_m_s(&self) -> f64 {
        self.travel_m_s.with_x(self.slip_velocity_m_s).length()
    }

    /// The hub's velocity over the ground.
    pub(crate) fn velocity_m_s(&self) -> DVec3 {
        self.heading * self.travel_m_s.x + self.left() * self.travel_m_s.y
    }

    /// The tread's velocity over the ground.
    pub(crate) fn tread_velocity_m_s(&self) -> DVec3 {
        self.left() * self.travel_m_s.y - self.heading * self.slip_velocity_m_s
    }

    /// Whether it could have driven here from `earlier_m`, in two ticks at most.
    pub(crate) fn follows(&self, earlier_m: DVec3, dt_s: f64) -> bool {
        let reach_m = 2.0 * self.travel_m_s.length() * dt_s + TELEPORT_M;
        self.position_m.distance(earlier_m) < reach_m
    }

    fn left(&self) -> DVec3 {
        self.normal.cross(self.heading)
    }
}
