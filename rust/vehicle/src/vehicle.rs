//! A whole vehicle: its settings, and what can be asked of it between ticks.

use glam::DVec3;

use crate::bottoming::HardLanding;
use crate::chassis::{ChassisState, MassProperties};
use crate::contact::WheelContact;
use crate::driver::{AssistSpec, TickPlan, VehicleControls};
use crate::drivetrain::{Driveline, DrivetrainSpec, MotorSpec, ShaftState, SkidSteering};
use crate::ground::WheelProbe;
use crate::layout::{Footprint, VehicleLayout};
use crate::lost_wheels::LostWheel;
use crate::simd::LANE_COUNT;
use crate::state::{StateError, VehicleState};
use crate::wheel::{WheelControls, WheelSpec, WheelState, axle_direction};
use crate::wheel_batch::WheelBatch;
use crate::wheel_spin::WheelPlanBatch;

/// How long a vehicle must be still before it may sleep.
const SLEEP_AFTER_S: f64 = 1.0;

/// The settings of steering, air and stepping.
#[derive(Clone, Debug, PartialEq)]
pub struct ChassisSpec {
    /// The steering lock.
    pub max_steer_rad: f64,
    /// 0 keeps the steered wheels parallel, and 1 aims them round one centre.
    pub ackermann: f64,
    /// Drag coefficient × frontal area.
    pub drag_area_m2: f64,
    /// Downforce coefficient × area, at the front axle.
    pub front_downforce_m2: f64,
    /// The same at the rear axle.
    pub rear_downforce_m2: f64,
    /// Density of the air.
    pub air_density_kg_m3: f64,
    /// The least number of substeps in a second.
    pub substep_rate_hz: f64,
}

impl Default for ChassisSpec {
    fn default() -> Self {
        Self {
            max_steer_rad: 35f64.to_radians(),
            ackermann: 0.7,
            drag_area_m2: 0.7,
            front_downforce_m2: 0.0,
            rear_downforce_m2: 0.0,
            air_density_kg_m3: 1.225,
            substep_rate_hz: 480.0,
        }
    }
}

/// Every setting of a vehicle.
#[derive(Clone, Debug, PartialEq)]
pub struct VehicleSpec {
    /// Mass and its distribution.
    pub mass: MassProperties,
    /// The gravity under which it stands as modelled.
    pub gravity_m_s2: f64,
    /// Steering, air and stepping.
    pub chassis: ChassisSpec,
    /// Any number of wheels.
    pub wheels: Vec<WheelSpec>,
    /// The wheels that it has lost, whose places still decide the others' roles.
    pub lost_wheels: Vec<LostWheel>,
    /// Its own motor.
    pub motor: MotorSpec,
    /// Everything between the crank and the wheels.
    pub drivetrain: DrivetrainSpec,
    /// The driver's assists.
    pub assists: AssistSpec,
}

impl VehicleSpec {
    /// A vehicle on these wheels, with everything else as it would be guessed.
    pub fn new(mass_kg: f64, wheels: Vec<WheelSpec>) -> Self {
        let footprint = Footprint::new(&wheels);
        Self {
            mass: MassProperties {
                mass_kg,
                centre_m: footprint.centre_of_mass_m(),
                inertia_kg_m2: footprint.inertia_kg_m2(mass_kg),
            },
            gravity_m_s2: 9.8,
            chassis: ChassisSpec::default(),
            wheels,
            lost_wheels: Vec::new(),
            motor: MotorSpec::default(),
            drivetrain: DrivetrainSpec::default(),
            assists: AssistSpec::default(),
        }
    }
}

/// A vehicle, without its chassis's position and velocity, which the physics engine keeps.
pub struct Vehicle {
    pub(crate) spec: VehicleSpec,
    pub(crate) layout: VehicleLayout,
    pub(crate) driveline: Driveline,
    pub(crate) state: VehicleState,
    pub(crate) wheel_controls: Vec<WheelControls>,
    // The rest lasts for one tick.
    pub(crate) plan: TickPlan,
    pub(crate) probes: Vec<WheelProbe>,
    pub(crate) contacts: Vec<WheelContact>,
    pub(crate) wheel_plans: Vec<WheelPlanBatch>,
    pub(crate) wheel_batches: Vec<WheelBatch>,
    pub(crate) hard_landing: Option<HardLanding>,
}

impl Vehicle {
    /// A vehicle at rest in first gear, with its motor idling.
    pub fn new(spec: VehicleSpec) -> Self {
        let layout = VehicleLayout::new(&spec);
        let driveline = Driveline::new(&spec.drivetrain, &spec.wheels, &layout);
        let count = spec.wheels.len();
        let batches = spec
            .wheels
            .chunks(LANE_COUNT)
            .zip(layout.corners.chunks(LANE_COUNT));
        let wheel_batches = batches
            .map(|(wheels, corners)| WheelBatch::new(wheels, corners))
            .collect();
        let mut state = VehicleState {
            wheels: vec![WheelState::default(); count],
            ..VehicleState::default()
        };
        let drivetrain = &mut state.drivetrain;
        drivetrain.shafts = vec![ShaftState::default(); driveline.shafts.len()];
        drivetrain.differentials_nm = vec![0.0; driveline.differential_count()];
        drivetrain.idle_rad_s = spec.motor.idle_rad_s();
        drivetrain.redline_rad_s = spec.motor.redline_rad_s();
        drivetrain.crank_rad_s = drivetrain.idle_rad_s;
        drivetrain.peak_nm = spec.motor.peak_torque_nm;
        Self {
            spec,
            layout,
            driveline,
            state,
            wheel_controls: vec![WheelControls::default(); count],
            plan: TickPlan::default(),
            probes: vec![WheelProbe::default(); count],
            contacts: vec![WheelContact::default(); count],
            wheel_plans: vec![WheelPlanBatch::default(); count.div_ceil(LANE_COUNT)],
            wheel_batches,
            hard_landing: None,
        }
    }

    /// Takes new settings while it drives. `former_index` gives each wheel's number before the
    /// change, or `None` for a new one.
    pub fn reconfigure(
        &mut self,
        spec: VehicleSpec,
        former_index: impl Fn(usize) -> Option<usize>,
    ) {
        let old = std::mem::replace(self, Self::new(spec));
        let rolling_m_s =
            old.driveline.driven_rad_s(&old.state.drivetrain) * old.driveline.radius_m;
        let fresh = std::mem::replace(&mut self.state, old.state);
        let old_wheels = std::mem::replace(&mut self.state.wheels, fresh.wheels);
        for (index, wheel) in self.state.wheels.iter_mut().enumerate() {
            match former_index(index).filter(|&former| former < old_wheels.len()) {
                Some(former) => {
                    *wheel = old_wheels[former];
                    self.contacts[index] = old.contacts[former];
                    self.wheel_controls[index] = old.wheel_controls[former];
                }
                None => wheel.spin_rad_s = rolling_m_s / self.spec.wheels[index].radius_m,
            }
        }
        let drivetrain = &mut self.state.drivetrain;
        drivetrain
            .shafts
            .resize(self.driveline.shafts.len(), ShaftState::default());
        drivetrain
            .differentials_nm
            .resize(self.driveline.differential_count(), 0.0);
        self.plan = old.plan;
        self.state.still_s = 0.0;
        self.keep_gear_in_range();
        self.turn_shafts_with_wheels();
    }

    fn keep_gear_in_range(&mut self) {
        let gear = &mut self.state.drivetrain.gearbox.gear;
        *gear = (*gear).clamp(-1, self.spec.drivetrain.top_gear());
    }

    pub(crate) fn turn_shafts_with_wheels(&mut self) {
        for (index, &shaft) in self.driveline.shaft_of.iter().enumerate() {
            let gearing = self.spec.wheels[index].radius_m / self.driveline.shafts[shaft].radius_m;
            self.state.drivetrain.shafts[shaft].speed_rad_s =
                self.state.wheels[index].spin_rad_s * gearing;
        }
    }

    /// Forgets the ground and every force, and rolls at `speed_m_s` in a gear that suits it.
    pub fn restart_at(&mut self, speed_m_s: f64) {
        for (index, wheel) in self.state.wheels.iter_mut().enumerate() {
            *wheel = WheelState {
                spin_rad_s: speed_m_s / self.spec.wheels[index].radius_m,
                travel_m_s: glam::DVec2::X * speed_m_s,
                angle_rad: wheel.angle_rad,
                tread: wheel.tread,
                // A wheel that starts on the ground carries its load from the first substep.
                load_n: self.layout.corners[index].strut.preload_n,
                compression_m: -self.spec.wheels[index].suspension.droop_travel_m,
                ..WheelState::default()
            };
        }
        self.contacts.fill(WheelContact::default());
        self.state.driver = Default::default();
        self.forget_forces();
        self.match_gear_to(speed_m_s);
        self.turn_shafts_with_wheels();
    }

    pub(crate) fn forget_forces(&mut self) {
        self.state.acceleration = Default::default();
        self.forget_external_forces();
        let drivetrain = &mut self.state.drivetrain;
        drivetrain.shafts.fill(ShaftState::default());
        drivetrain.differentials_nm.fill(0.0);
        drivetrain.clutch_nm = 0.0;
    }

    /// Call it when ticks were left out, as after a sleep.
    pub fn forget_external_forces(&mut self) {
        self.state.external = Default::default();
        self.state.still_s = 0.0;
    }

    /// Call it when the torque source changes, so that the clutch is sized for the new one.
    pub fn forget_source(&mut self) {
        self.state.drivetrain.peak_nm = self.spec.motor.peak_torque_nm;
        self.state.still_s = 0.0;
    }

    /// Its settings.
    pub fn spec(&self) -> &VehicleSpec {
        &self.spec
    }

    /// Its state, to save.
    pub fn state(&self) -> &VehicleState {
        &self.state
    }

    /// Goes back to a state saved by [`VehicleState::to_numbers`], with the controls of that moment.
    pub fn restore(
        &mut self,
        numbers: &[f64],
        controls: &VehicleControls,
    ) -> Result<(), StateError> {
        self.state.read_numbers(numbers)?;
        self.plan.controls = *controls;
        self.keep_gear_in_range();
        Ok(())
    }

    /// What a script adds to each wheel.
    pub fn wheel_controls_mut(&mut self) -> &mut [WheelControls] {
        self.state.still_s = 0.0;
        &mut self.wheel_controls
    }

    /// The mass that a wheel's spring is sized for.
    pub fn carried_kg(&self, wheel: usize) -> f64 {
        self.layout.corners[wheel].carried_kg
    }

    /// Whether the motor turns any wheel.
    pub fn has_driven_wheels(&self) -> bool {
        self.driveline
            .shafts
            .iter()
            .any(|shaft| shaft.drive_share > 0.0)
    }

    /// −1 is reverse, 0 is neutral and 1 is first.
    pub fn gear(&self) -> i32 {
        self.state.drivetrain.gearbox.gear
    }

    /// Starts a shift to the nearest gear that exists.
    pub fn shift_to(&mut self, gear: i32) {
        self.state
            .drivetrain
            .gearbox
            .shift_to(gear.clamp(-1, self.spec.drivetrain.top_gear()));
        self.state.still_s = 0.0;
    }

    /// Speed of the crank.
    pub fn crank_rad_s(&self) -> f64 {
        self.state.drivetrain.crank_rad_s
    }

    /// Sets the speed of the crank, without waking it.
    pub fn set_crank_rad_s(&mut self, speed_rad_s: f64) {
        self.state.drivetrain.crank_rad_s = speed_rad_s;
    }

    /// Makes it wait again before it may sleep.
    pub fn wake(&mut self) {
        self.state.still_s = 0.0;
    }

    /// Whether it has been parked for long enough to stop stepping it.
    pub fn may_sleep(&self) -> bool {
        self.state.still_s > SLEEP_AFTER_S
    }

    /// Whether nothing has been asked of it since it came to rest.
    pub fn may_stay_asleep(&self, controls: &VehicleControls) -> bool {
        self.may_sleep() && *controls == self.plan.controls
    }

    pub(crate) fn has_tracks(&self) -> bool {
        self.spec.drivetrain.skid_steering != SkidSteering::Off
    }

    pub(crate) fn aim_probes(&mut self, body: &ChassisState) {
        let up = body.up();
        for (index, probe) in self.probes.iter_mut().enumerate() {
            let (spec, wheel) = (&self.spec.wheels[index], &self.state.wheels[index]);
            let arm_m = body.basis * (spec.position_m - self.spec.mass.centre_m);
            let velocity_m_s = body.velocity.at_m_s(arm_m);
            *probe = WheelProbe {
                hub_m: body.to_scene_m(spec.position_m),
                up,
                axle: body.basis
                    * axle_direction(wheel.steer_rad, self.layout.corners[index].lean_rad),
                radius_m: spec.radius_m,
                travel_m: (velocity_m_s - wheel.ground_velocity_m_s) * self.plan.dt_s,
            };
        }
    }

    pub(crate) fn note_stillness(&mut self, body: &ChassisState) {
        const STILL_M_S: f64 = 0.004;
        let drivetrain = &self.state.drivetrain;
        let is_idling = drivetrain.crank_rad_s.abs() < 1e-6
            || (drivetrain.crank_rad_s - drivetrain.idle_rad_s).abs() < 0.3 * drivetrain.idle_rad_s;
        let is_still = body.velocity.linear.abs_diff_eq(DVec3::ZERO, STILL_M_S)
            && body.velocity.angular.abs_diff_eq(DVec3::ZERO, STILL_M_S)
            && self.plan.throttle == 0.0
            && self.plan.controls.steering == self.state.driver.steering
            && is_idling
            && !(self.spec.assists.self_righting
                && body.up().dot(body.gravity_m_s2) > -0.4 * body.gravity_m_s2.length())
            && self
                .state
                .wheels
                .iter()
                .all(|wheel| wheel.spin_rad_s.abs() < 0.02);
        self.state.still_s = if is_still {
            self.state.still_s + self.plan.dt_s
        } else {
            0.0
        };
    }
}
