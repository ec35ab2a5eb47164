//! The sending end: stamps each moment of a vehicle.

use backroads_base::RigidMotion;

use crate::interpolation::is_teleport;
use crate::{CockpitState, CrashReports, VehicleSnapshot};

/// A body that lands this far from where its velocities would take it was put there.
const JUMP_M: f64 = 0.75;
const JUMP_RAD: f64 = 0.5;

/// Stamps a vehicle's moments, and notices its teleports, however they were made.
#[derive(Clone, Copy, Debug)]
pub struct SnapshotRecorder {
    latest: VehicleSnapshot,
}

impl SnapshotRecorder {
    /// `stream` must differ from that of the last peer to simulate the vehicle.
    pub fn new(stream: u16, motion: RigidMotion, cockpit: CockpitState) -> Self {
        Self {
            latest: VehicleSnapshot {
                stream,
                jumps: 0,
                time_s: 0.0,
                motion,
                cockpit,
                reports: CrashReports::default(),
            },
        }
    }

    /// Takes the vehicle as it is `dt_s` after the last time.
    pub fn record(&mut self, motion: RigidMotion, cockpit: CockpitState, dt_s: f64) {
        let VehicleSnapshot {
            motion: last,
            jumps,
            time_s,
            ..
        } = self.latest;
        let spin_rad_s = last.spin_rad_s.length().max(motion.spin_rad_s.length());
        let has_jumped = is_teleport(&last, &motion, dt_s, JUMP_M)
            || last.rotation.angle_between(motion.rotation) > JUMP_RAD + spin_rad_s * dt_s;
        self.latest = VehicleSnapshot {
            jumps: jumps.wrapping_add(has_jumped.into()),
            time_s: time_s + dt_s,
            motion,
            cockpit,
            ..self.latest
        };
    }

    /// Gives the latest moment, and those after it, the vehicle's reports.
    pub fn set_reports(&mut self, reports: CrashReports) {
        self.latest.reports = reports;
    }

    /// What to send.
    pub fn latest(&self) -> &VehicleSnapshot {
        &self.latest
    }
}
