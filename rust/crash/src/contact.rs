//! What one penetration asks of the two bodies' velocities.

use backroads_base::Spatial;
use glam::DVec3;

use crate::CrashBody;

/// How deep a blow ends its step, so that the physics engine finds and reports the contact too.
pub const LANDING_M: f64 = 0.008;
/// The gap at which a lasting contact is held where the physics engine must not find it.
pub const SKIN_M: f64 = 0.03;
/// How fast such a contact is eased out to that gap.
const EASING_M_S: f64 = 0.3;
/// A hull that is within this of its gap is already there.
const NEAR_M: f64 = 0.005;
/// The most friction of a hull on a wall or on another hull: about that of steel on concrete.
const WALL_FRICTION: f64 = 0.4;
/// The sine of the least slope that stops a vehicle and is no ramp: of scenery, of another vehicle,
/// and of the underside of a heavier one.
const WALL: f64 = 0.866;
const NOSE: f64 = 0.5;
const WEDGE: f64 = 0.08;

/// A place where two shapes overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Penetration {
    /// The place, in the scene.
    pub point_m: DVec3,
    /// The way out for the first shape.
    pub normal: DVec3,
    /// How far that is. It is negative for shapes that are only near.
    pub depth_m: f64,
}

impl Penetration {
    /// If it is a blow from the side: the same, but level, and the normal of the plane it is in.
    ///
    /// A real body crumples. A rigid one would be thrown by a sloping nose.
    pub fn levelled(self, bodies: [&CrashBody; 2]) -> Option<(Self, DVec3)> {
        let (up, least) = match bodies.map(|body| body.up) {
            [Some(one), Some(other)] => {
                let up = (one + other).try_normalize()?;
                let lower = usize::from(self.normal.dot(up) > 0.0);
                let is_wedged = bodies[lower].mass_kg < bodies[1 - lower].mass_kg;
                (up, if is_wedged { WEDGE } else { NOSE })
            }
            [one, other] => (one.or(other)?, WALL),
        };
        let level = self.normal.reject_from_normalized(up);
        let steepness = level.length();
        let penetration = Self {
            normal: level / steepness,
            depth_m: self.depth_m / steepness,
            ..self
        };
        (steepness > least).then_some((penetration, up))
    }
}

/// How two bodies of a [`ContactSolver`](crate::Crash) meet.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ContactPair {
    /// Their numbers.
    pub bodies: [usize; 2],
    /// Whether the contact can move each.
    pub moves: [bool; 2],
    /// Whether each can be moved only in the plane that it drives in.
    pub stays_level: [bool; 2],
    /// Whether the second was moved along its own path to find the overlap, as the first always is.
    pub is_other_swept: bool,
    /// Whether a lasting contact from the side is held [`SKIN_M`] apart.
    pub holds_off: bool,
    /// The coefficient of friction.
    pub friction: f64,
    /// The coefficient of restitution.
    pub bounce: f64,
}

/// A limit on how fast two bodies may close at one place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpeculativeContact {
    /// Who meets, and how.
    pub pair: ContactPair,
    /// The place, in the scene.
    pub point_m: DVec3,
    /// It points toward the first body.
    pub normal: DVec3,
    /// From each body's centre of mass to where the impulse acts.
    pub arms_m: [DVec3; 2],
    /// The normal of the plane that it acts in, if it is from the side.
    pub up: Option<DVec3>,
    /// How far apart they are at the start of the step.
    pub gap_m: f64,
    /// How fast they closed.
    pub speed_m_s: f64,
    /// All that the first body has taken here. The second has taken the opposite.
    pub impulse_n_s: DVec3,
    /// The slowest that they may part. It is negative where they may close.
    pub(crate) least_m_s: f64,
}

impl SpeculativeContact {
    /// Nothing for a penetration that is too shallow to matter.
    pub(crate) fn new(
        mut pair: ContactPair,
        bodies: [&CrashBody; 2],
        penetration: Penetration,
        time_s: f64,
        dt_s: f64,
    ) -> Option<Self> {
        let other_s = if pair.is_other_swept { time_s } else { 0.0 };
        let mut arms_m = [
            penetration.point_m - bodies[0].centre_after_m(time_s),
            penetration.point_m - bodies[1].centre_after_m(other_s),
        ];
        let levelled = penetration.levelled(bodies);
        let up = levelled.map(|(_, up)| up);
        let Penetration {
            normal, depth_m, ..
        } = levelled.map_or(penetration, |(penetration, _)| penetration);
        if let Some(up) = up {
            // Crumpling also spreads a blow over the body's height, so that no corner tips it.
            for (arm_m, _) in (arms_m.iter_mut().zip(bodies)).filter(|(_, it)| it.up.is_some()) {
                *arm_m = arm_m.reject_from_normalized(up);
            }
            pair.friction = pair.friction.min(WALL_FRICTION);
        } else {
            pair.moves = [0, 1].map(|side| pair.moves[side] && !pair.stays_level[side]);
            pair.holds_off = false;
        }
        let along_m_s = |side: usize| bodies[side].velocity.at_m_s(arms_m[side]).dot(normal);
        let gap_m = along_m_s(1) * other_s - along_m_s(0) * time_s - depth_m;
        let least_m_s = if pair.holds_off && gap_m < SKIN_M + NEAR_M {
            // Between two vehicles it would add to their speeds, so one is moved aside instead.
            let easing_m_s = if pair.moves[1] { 0.0 } else { EASING_M_S };
            ((SKIN_M - gap_m) / dt_s).min(easing_m_s)
        } else if depth_m > LANDING_M {
            (-(gap_m + LANDING_M) / dt_s).min(0.0)
        } else {
            return None;
        };
        Some(Self {
            pair,
            point_m: penetration.point_m,
            normal,
            arms_m,
            up,
            gap_m,
            speed_m_s: 0.0,
            impulse_n_s: DVec3::ZERO,
            least_m_s,
        })
    }

    /// Whether the bodies meet only during the step, which leaves part of the blow for the next.
    pub fn is_arriving(&self) -> bool {
        self.gap_m > SKIN_M + NEAR_M
    }

    /// Makes the bodies part at `speed_m_s` or more.
    pub fn rebound(&mut self, speed_m_s: f64) {
        if speed_m_s > 0.0 && !self.is_arriving() {
            self.least_m_s = self.least_m_s.max(speed_m_s);
        }
    }

    /// The first body's velocity here, less the second's.
    pub fn relative_m_s(&self, velocities: [Spatial; 2]) -> DVec3 {
        velocities[0].at_m_s(self.arms_m[0]) - velocities[1].at_m_s(self.arms_m[1])
    }
}
