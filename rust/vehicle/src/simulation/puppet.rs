//! The life of a puppet: becoming one, its ticks and replays, and driving on afterwards.

use backroads_base::{CrankDemand, CrankOutput, Spatial};
use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::{SimulationMode, VehicleSimulation};
use crate::{ChassisState, SavedState, StateError, WheelGround};

/// A vehicle that is moved from outside, and not simulated.
#[derive(Clone, Copy, Debug, Default)]
pub struct PuppetState {
    /// As it was last given.
    pub velocity: Spatial,
    /// Whether it shows another peer's vehicle.
    pub is_remote: bool,
    given: GivenForTick,
}

/// What a puppet has been told for the coming tick, and so need not guess.
#[derive(Clone, Copy, Debug, Default)]
struct GivenForTick {
    pose: bool,
    crank: bool,
    whole_state: bool,
}

impl VehicleSimulation {
    /// Nothing while it is simulated.
    pub fn puppet(&self) -> Option<&PuppetState> {
        match &self.mode {
            SimulationMode::Puppet(puppet) => Some(puppet),
            _ => None,
        }
    }

    /// The same, to change.
    pub fn puppet_mut(&mut self) -> Option<&mut PuppetState> {
        match &mut self.mode {
            SimulationMode::Puppet(puppet) => Some(puppet),
            _ => None,
        }
    }

    /// Stops simulating it. It must be awake.
    pub fn become_puppet(&mut self, velocity: Spatial) {
        self.end_slips();
        self.tick = None;
        self.mode = SimulationMode::Puppet(PuppetState::default());
        self.move_puppet(
            Some(velocity)
                .filter(Spatial::is_finite)
                .unwrap_or_default(),
        );
    }

    /// A puppet has been given its pose for this tick, and this velocity.
    pub fn move_puppet(&mut self, velocity: Spatial) {
        if let Some(puppet) = self.puppet_mut() {
            (puppet.velocity, puppet.given.pose) = (velocity, true);
        }
    }

    /// Spins the crank at once. A puppet keeps that speed through its next tick.
    pub fn set_crank_rad_s(&mut self, speed_rad_s: f64) {
        self.vehicle.set_crank_rad_s(speed_rad_s);
        self.vehicle.wake();
        if let Some(puppet) = self.puppet_mut() {
            puppet.given.crank = true;
        }
    }

    /// Simulates a puppet again. Returns the pose and the velocity that it drives on with.
    pub fn release_puppet(&mut self, mut pose: DAffine3, dt_s: f64) -> Option<(DAffine3, Spatial)> {
        let PuppetState {
            velocity, given, ..
        } = *self.puppet()?;
        if !given.pose {
            // A simulated body would have been moved by the last step.
            let turn = DMat3::from_quat(DQuat::from_scaled_axis(velocity.angular * dt_s));
            pose.translation += velocity.linear * dt_s;
            pose.matrix3 = turn * pose.matrix3;
        }
        self.mode = SimulationMode::Released;
        Some((pose, velocity))
    }

    /// The ground of a wheel that found none. Terrain makes a released puppet's colliders only in
    /// the next tick.
    pub fn assumed_ground(&self, index: usize) -> Option<WheelGround> {
        let is_released = matches!(self.mode, SimulationMode::Released);
        let probe = self.vehicle.probes.get(index).filter(|_| is_released)?;
        let point_m = probe.hub_m - probe.up * probe.radius_m;
        Some(WheelGround::new(point_m, probe.up))
    }

    /// Begins a puppet's tick, and returns what to ask of a torque source.
    pub fn follow(&mut self, chassis: &ChassisState, pose: DAffine3, dt_s: f64) -> CrankDemand {
        self.note_sound_tick(pose);
        let take = |puppet: &mut PuppetState| std::mem::take(&mut puppet.given.whole_state);
        if self.puppet_mut().is_some_and(take) {
            self.vehicle.follow_recording(chassis, &self.controls, dt_s)
        } else {
            self.vehicle.follow(chassis, &self.controls, dt_s)
        }
    }

    /// Ends that tick. Returns false if it has stopped being a puppet meanwhile.
    pub fn end_following(&mut self, source: Option<&CrankOutput>, dt_s: f64) -> bool {
        let Some(puppet) = self.puppet_mut() else {
            return false;
        };
        puppet.given.pose = false;
        if !std::mem::take(&mut puppet.given.crank) {
            self.vehicle.follow_with_crank(source);
        }
        self.record_tick(dt_s);
        true
    }

    /// Goes back to `saved`, which a puppet then shows for a tick. Returns whether it must be
    /// rebuilt, since it has now lost other wheels.
    pub fn restore(&mut self, saved: &SavedState) -> Result<bool, StateError> {
        if let Some(puppet) = self.puppet_mut() {
            (puppet.given.whole_state, puppet.given.crank) = (true, true);
        }
        let has_other_losses = saved.restore(&mut self.vehicle)?;
        if has_other_losses {
            self.give_lost_wheels(self.vehicle.spec.lost_wheels.clone());
        }
        Ok(has_other_losses)
    }

    /// Whether `saved` is about a tick from a puppet that is at `from_m`, as in a replay.
    pub fn is_next_frame(&self, saved: &SavedState, from_m: DVec3, dt_s: f64) -> bool {
        const SLACK_M: f64 = 0.05;
        const FASTEST: f64 = 1e3;
        let Spatial { linear, angular } = saved.velocity;
        let step_m = linear * dt_s;
        self.puppet().is_some()
            && linear.length().max(angular.length()) < FASTEST
            && (from_m + step_m).distance(saved.pose.translation) < SLACK_M + 0.5 * step_m.length()
    }
}
