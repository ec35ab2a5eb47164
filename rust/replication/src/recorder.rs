//! The sending end.

use crate::{Claims, Cockpit, Motion, Snapshot};

/// A body that lands this far from where its velocities would take it was put there.
const JUMP_M: f64 = 0.75;
const JUMP_RAD: f64 = 0.5;

/// Stamps a vehicle's moments, and notices its teleports, however they were made.
#[derive(Clone, Copy, Debug)]
pub struct Recorder {
    latest: Snapshot,
}

impl Recorder {
    /// `stream` must differ from that of the last peer to simulate the vehicle.
    pub fn new(stream: u16, motion: Motion, cockpit: Cockpit) -> Self {
        Self {
            latest: Snapshot {
                stream,
                jumps: 0,
                time_s: 0.0,
                motion,
                cockpit,
                claims: Claims::default(),
            },
        }
    }

    /// Takes the vehicle as it is `dt_s` after the last time.
    pub fn record(&mut self, motion: Motion, cockpit: Cockpit, dt_s: f64) {
        let Snapshot {
            motion: last,
            jumps,
            time_s,
            ..
        } = self.latest;
        let spin_rad_s = last.spin_rad_s.length().max(motion.spin_rad_s.length());
        let has_jumped = last.leaps_to(&motion, dt_s, JUMP_M)
            || last.rotation.angle_between(motion.rotation) > JUMP_RAD + spin_rad_s * dt_s;
        self.latest = Snapshot {
            jumps: jumps.wrapping_add(has_jumped.into()),
            time_s: time_s + dt_s,
            motion,
            cockpit,
            ..self.latest
        };
    }

    /// Gives the latest moment, and those after it, the vehicle's claims.
    pub fn claim(&mut self, claims: Claims) {
        self.latest.claims = claims;
    }

    /// What to send.
    pub fn latest(&self) -> &Snapshot {
        &self.latest
    }
}
