//! A vehicle in a game: its solver, and all that is kept about it that needs no physics engine.

mod events;
mod puppet;
mod rebuild;
mod sleep;

use backroads_base::{CrankDemand, CrankOutput, Spatial};
use glam::{DAffine3, DVec3};

pub use self::events::{EventQueue, Impact, VehicleEvent};
pub use self::puppet::PuppetState;
use self::rebuild::Refit;
pub use self::rebuild::{RebuildOutcome, VehicleSettings};
use crate::{
    ChassisState, SlipThresholds, SlipTimer, Vehicle, VehicleControls, VehicleSpec, WheelGround,
    WheelPose, prefetch_all,
};

/// What the stages of a tick hand on.
#[derive(Clone, Copy, Debug)]
pub struct TickState {
    /// Its length.
    pub dt_s: f64,
    /// The chassis at its start.
    pub chassis: ChassisState,
    /// Whether the hull touched anything in the last step.
    pub has_contacts: bool,
    /// The torque that replaces the vehicle's own motor.
    pub source: Option<CrankOutput>,
    /// The force and the torque on the chassis, once the substeps have run.
    pub push: Option<Spatial>,
}

/// Why a tick cannot be simulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChassisFault {
    /// Its pose, velocity or gravity is NaN, or far too large.
    OutOfRange,
    /// A scale of zero has left it no directions.
    Flat,
}

/// A tick's forces did not fit in 32 bits, so the solver has been reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ForceOverflow;

#[derive(Clone, Copy, Debug, PartialEq)]
enum LifeStage {
    Unbuilt,
    /// It has had no tick yet, and its wheels are set rolling at this speed.
    Placed(f64),
    Running,
}

#[derive(Clone, Copy, Debug)]
enum SimulationMode {
    Driving,
    /// It has just stopped being a puppet, so its ground may have no colliders yet.
    Released,
    /// With the time since it last looked at its ground.
    Asleep(f64),
    Puppet(PuppetState),
}

#[derive(Clone, Copy, Debug, Default)]
struct WheelHistory {
    /// What the caller knows the wheel by.
    id: u64,
    /// Those of the last two ticks, the earlier one first.
    poses: [WheelPose; 2],
    slip: SlipTimer,
}

/// It is plain data, so it can be sent to a worker for [`Self::solve`].
pub struct VehicleSimulation {
    /// The solver.
    pub vehicle: Vehicle,
    /// What the driver does.
    pub controls: VehicleControls,
    /// The slips at which events fire.
    pub thresholds: SlipThresholds,
    /// What each wheel stands on in this tick.
    pub grounds: Vec<Option<WheelGround>>,
    /// The tick under way. Whatever makes it obsolete, such as a teleport, drops it.
    pub tick: Option<TickState>,
    /// The pose that the last tick began with, or that it was put in since.
    pub last_pose: Option<DAffine3>,
    /// Whether it has had no sound tick since it was last stopped for being out of range.
    pub is_recovering: bool,
    /// What has happened, and is yet to be told.
    pub events: EventQueue,
    stage: LifeStage,
    mode: SimulationMode,
    wheels: Vec<WheelHistory>,
    refit: Refit,
}

/// Whether a velocity or an acceleration is one that a physics engine can step without overflowing.
pub fn is_sane_rate(rate: DVec3) -> bool {
    rate.length_squared() < 1e14
}

impl VehicleSimulation {
    /// One with no wheels. [`Self::rebuild`] gives it its settings.
    pub fn new(mass_kg: f64) -> Self {
        Self {
            vehicle: Vehicle::new(VehicleSpec::new(mass_kg, Vec::new())),
            controls: VehicleControls::default(),
            thresholds: SlipThresholds::default(),
            grounds: Vec::new(),
            tick: None,
            last_pose: None,
            is_recovering: false,
            events: EventQueue::default(),
            stage: LifeStage::Unbuilt,
            mode: SimulationMode::Driving,
            wheels: Vec::new(),
            refit: Refit::default(),
        }
    }

    /// Whether it has had a tick, as a puppet or not.
    pub fn has_ticked(&self) -> bool {
        self.stage == LifeStage::Running
    }

    /// Starts to fetch what a tick's first stage reads.
    pub fn prefetch(&self) {
        self.vehicle.prefetch_for_plan();
        prefetch_all(&self.wheels);
        prefetch_all(&self.grounds);
    }

    /// Starts to fetch what [`Self::end_tick`] reads.
    pub fn prefetch_for_end(&self) {
        self.vehicle.prefetch_for_finish();
    }

    /// Takes the chassis for a tick, before [`Self::plan`]. `pose` may have a scale.
    pub fn accept(&mut self, chassis: &ChassisState, pose: DAffine3) -> Result<(), ChassisFault> {
        let Spatial { linear, angular } = chassis.velocity;
        let rates = [linear, angular, chassis.gravity_m_s2];
        if !(pose.is_finite() && rates.into_iter().all(is_sane_rate)) {
            return Err(ChassisFault::OutOfRange);
        }
        if !chassis.basis.is_finite() {
            return Err(ChassisFault::Flat);
        }
        // A velocity that it was given before its first tick sets its wheels rolling.
        if let LifeStage::Placed(rolling_m_s) = self.stage {
            let speed_m_s = linear.dot(chassis.forward());
            if (speed_m_s - rolling_m_s).abs() > 0.01 {
                self.vehicle.restart_at(speed_m_s);
            }
        }
        self.note_sound_tick(pose);
        Ok(())
    }

    fn note_sound_tick(&mut self, pose: DAffine3) {
        (self.last_pose, self.is_recovering) = (Some(pose), false);
        self.stage = LifeStage::Running;
    }

    /// Begins a tick, and returns what to ask of a torque source.
    pub fn plan(&mut self, chassis: ChassisState, has_contacts: bool, dt_s: f64) -> CrankDemand {
        self.tick = Some(TickState {
            dt_s,
            chassis,
            has_contacts,
            source: None,
            push: None,
        });
        self.vehicle.plan(&chassis, &self.controls, dt_s)
    }

    /// Runs the tick's substeps, unless there is no tick or they have run.
    pub fn solve(&mut self) {
        if let Some(tick) = self.tick.as_mut().filter(|tick| tick.push.is_none()) {
            self.vehicle.prefetch_for_advance();
            let source = tick.source.as_ref();
            tick.push = Some(self.vehicle.advance(&tick.chassis, &self.grounds, source));
        }
    }

    /// Ends a tick that was solved, and queues its events. Returns its chassis and the push on it.
    pub fn end_tick(&mut self) -> Result<Option<(ChassisState, Spatial)>, ForceOverflow> {
        let Some((tick, push)) = self.tick.take().and_then(|tick| Some((tick, tick.push?))) else {
            return Ok(None);
        };
        if !(push.linear.as_vec3().is_finite() && push.angular.as_vec3().is_finite()) {
            self.vehicle = Vehicle::new(self.vehicle.spec.clone());
            self.events.take_gear_as_known(self.vehicle.gear());
            return Err(ForceOverflow);
        }
        self.mode = SimulationMode::Driving;
        for (index, wheel) in self.wheels.iter_mut().enumerate() {
            let telemetry = self.vehicle.wheel(index);
            let change = wheel.slip.watch(&telemetry, &self.thresholds, tick.dt_s);
            self.events.push_wheel_slip(index, wheel.id, change);
        }
        self.record_tick(tick.dt_s);
        Ok(Some((tick.chassis, push)))
    }

    fn record_tick(&mut self, dt_s: f64) {
        let (mut is_slipping, mut is_skidding) = (false, false);
        for (index, wheel) in self.wheels.iter_mut().enumerate() {
            wheel.poses = [wheel.poses[1], self.vehicle.wheel_pose(index)];
            is_slipping |= wheel.slip.is_slipping;
            is_skidding |= wheel.slip.is_skidding;
        }
        self.events.update_slip(is_slipping, is_skidding, dt_s);
        self.events.update_gear(self.vehicle.gear());
    }

    /// Gives every slip that has started its stop.
    pub fn end_slips(&mut self) {
        for (index, wheel) in self.wheels.iter_mut().enumerate() {
            let change = wheel.slip.update(false, false, 0.0);
            self.events.push_wheel_slip(index, wheel.id, change);
        }
        self.events.update_slip(false, false, 0.0);
    }

    /// Whether a wheel slips or skids.
    pub fn is_wheel_slipping(&self, index: usize) -> bool {
        self.wheels[index].slip.is_active()
    }

    /// How to draw a wheel, `fraction` of the way through the last tick.
    #[inline]
    pub fn wheel_pose(&self, index: usize, fraction: f64) -> WheelPose {
        let [earlier, later] = &self.wheels[index].poses;
        later.since(earlier, fraction)
    }

    /// Keeps the wheels as they are drawn, for a tick of no length.
    pub fn hold_wheel_poses(&mut self) {
        for wheel in &mut self.wheels {
            wheel.poses[1].turned_rad = 0.0;
            wheel.poses[0] = wheel.poses[1];
        }
    }

    /// A wheel's last contact, carried along the ground as far as the chassis, now at `pose`, has
    /// moved since.
    pub fn contact_point_m(&self, index: usize, pose: DAffine3) -> DVec3 {
        let wheel = self.vehicle.wheel(index);
        let Some(last_pose) = self.last_pose.filter(|_| wheel.is_grounded) else {
            return wheel.contact_point_m;
        };
        let motion = pose * last_pose.inverse();
        let moved_m = motion.transform_point3(wheel.contact_point_m) - wheel.contact_point_m;
        wheel.contact_point_m + moved_m.reject_from_normalized(wheel.contact_normal)
    }

    /// The chassis has been put at `pose`, with this velocity.
    pub fn place(&mut self, pose: DAffine3, velocity: Spatial) {
        self.move_puppet(velocity);
        if let SimulationMode::Released = self.mode {
            self.mode = SimulationMode::Driving;
        }
        if let LifeStage::Placed(speed_m_s) = &mut self.stage {
            *speed_m_s = -velocity.linear.dot(pose.matrix3.z_axis);
        }
        (self.tick, self.last_pose) = (None, Some(pose));
    }

    /// Moves what it remembers with the scene, after an origin shift.
    pub fn shift(&mut self, offset_m: DVec3) {
        self.vehicle.shift_contacts(offset_m);
        if let Some(pose) = &mut self.last_pose {
            // In 32 bits, as the chassis itself was moved.
            pose.translation = (pose.translation.as_vec3() + offset_m.as_vec3()).as_dvec3();
        }
    }
}
