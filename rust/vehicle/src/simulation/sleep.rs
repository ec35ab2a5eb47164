//! When a parked vehicle stops being stepped, and what wakes it.

use backroads_base::{CrankDemand, CrankOutput, SurfaceProperties};

use super::{SimulationMode, VehicleEvent, VehicleSimulation};
use crate::WheelGround;

/// How often a sleeping vehicle makes sure that its ground is still there.
const GROUND_CHECK_S: f64 = 0.5;
/// Ground that is further than this from where it was has moved.
const SAME_HEIGHT_M: f64 = 0.003;
/// A slower crank has stopped.
const STOPPED_RAD_S: f64 = 1.0;

impl VehicleSimulation {
    /// Whether it is left out of ticks.
    pub fn is_asleep(&self) -> bool {
        matches!(self.mode, SimulationMode::Asleep(_))
    }

    /// Whether it is parked, so that it may sleep if its ground is still.
    pub fn may_sleep(&self) -> bool {
        self.vehicle.may_sleep() && !self.events.slip().is_active()
    }

    /// Leaves it out of ticks from now on.
    pub fn fall_asleep(&mut self) {
        self.mode = SimulationMode::Asleep(0.0);
        self.events.push(VehicleEvent::FellAsleep);
    }

    /// Returns whether it was asleep.
    pub fn wake(&mut self) -> bool {
        let was_asleep = self.is_asleep();
        if was_asleep {
            self.mode = SimulationMode::Driving;
            self.vehicle.forget_external_forces();
        }
        was_asleep
    }

    /// Lets a tick pass for a sleeper. Returns false if something has been asked of it.
    pub fn sleep_through(&mut self, dt_s: f64) -> bool {
        if let SimulationMode::Asleep(unchecked_s) = &mut self.mode {
            let passed_s = *unchecked_s + dt_s;
            *unchecked_s = if passed_s < GROUND_CHECK_S {
                passed_s
            } else {
                0.0
            };
        }
        self.vehicle.may_stay_asleep(&self.controls)
    }

    /// Whether a sleeper must look at its ground in this tick. A physics engine wakes a body whose
    /// support goes, but it does not know of the wheels.
    pub fn is_ground_check_due(&self) -> bool {
        matches!(self.mode, SimulationMode::Asleep(0.0))
    }

    /// Whether a sleeper's wheel still stands on `ground`, with this surface if that is known.
    pub fn is_same_ground(
        &self,
        index: usize,
        ground: &WheelGround,
        surface: Option<SurfaceProperties>,
    ) -> bool {
        let wheel = self.vehicle.wheel(index);
        let height_m = self.vehicle.probes[index].compression_m(ground.point_m, ground.normal);
        height_m.is_some_and(|height_m| (height_m - wheel.compression_m).abs() < SAME_HEIGHT_M)
            && surface.is_none_or(|surface| Some(surface) == wheel.surface)
    }

    /// What to ask of a sleeper's source, if anything. An engine may start, idle or be switched off
    /// meanwhile. Any other source is asked while it is stopped, or its starter would turn a crank
    /// that the vehicle believes still.
    pub fn idle_demand(&self, is_engine: bool, dt_s: f64) -> Option<CrankDemand> {
        let speed_rad_s = self.vehicle.crank_rad_s().max(0.0);
        (is_engine || speed_rad_s < STOPPED_RAD_S).then_some(CrankDemand {
            throttle: 0.0,
            speed_rad_s,
            dt_s,
        })
    }

    /// Lets an engine's answer to [`Self::idle_demand`] turn the crank.
    pub fn idle_crank(&mut self, demand: CrankDemand, output: &CrankOutput) {
        let gain_rad_s =
            output.torque_at_nm(demand.speed_rad_s) / output.inertia_kg_m2 * demand.dt_s;
        (self.vehicle).set_crank_rad_s((demand.speed_rad_s + gain_rad_s).max(0.0));
    }
}
