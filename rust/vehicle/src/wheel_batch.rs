//! Up to four wheels on their ground, through the substeps of one tick.
//!
//! Forces are explicit in the chassis's velocity, which is predicted from its last acceleration.
//! Each is then corrected for its own change, as if every wheel changed alike: one warm-started
//! Jacobi sweep of an implicit step. That is exact when steady, and stable however stiff.

use backroads_base::Spatial;
use glam::{BVec4A, DVec3};

use crate::chassis::InverseMass;
use crate::contact::WheelContact;
use crate::layout::WheelLayout;
use crate::simd::{
    F32x4, LANE_COUNT, LaneAccess, Vec2x4, Vec3x4, only, splat, sqrt, velocities_at,
};
use crate::strut::StrutBatch;
use crate::tyre::{TyreBatch, TyreResponse};
use crate::wheel::{WheelSpec, WheelState};

/// The chassis during one substep.
pub(crate) struct Substep {
    pub dt_s: f64,
    pub velocity: Spatial,
    /// The velocity expected at its end.
    pub predicted: Spatial,
    /// Rotation from the pose at which the contacts were found, to its end.
    pub turn_rad: DVec3,
}

/// What every contact of a tick shares.
pub(crate) struct ChassisStep {
    pub velocity: Spatial,
    pub inverse_mass: InverseMass,
    pub grounded_count: f64,
    pub tick_s: f64,
    pub substep_s: f64,
    pub substep_count: usize,
}

/// A number along the ground, forwards and to the left, and one along its normal.
#[derive(Clone, Copy, Default)]
struct ContactComponents {
    along: Vec2x4,
    normal: F32x4,
}

/// A lane with no wheel has no ground either, so it adds nothing.
#[derive(Clone, Default)]
pub(crate) struct WheelBatch {
    // Fixed by the settings.
    pub struts: StrutBatch,
    tyres: TyreBatch,
    scrub: Vec2x4,
    /// The slip angle that pushes as hard as a radian of lean.
    camber_slip: F32x4,
    /// The wheel across each one's axle, counted over the whole vehicle.
    pub partners: [usize; LANE_COUNT],

    // Fixed for a tick.
    arm_m: Vec3x4,
    forward: Vec3x4,
    left: Vec3x4,
    normal: Vec3x4,
    axle: Vec3x4,
    facing: F32x4,
    /// Compression per metre along the normal.
    leverage: F32x4,
    camber_slip_rad: F32x4,
    mobility_per_kg: ContactComponents,
    tick_damping_n_s_per_m: F32x4,
    ground_per_kg: F32x4,
    last_mean_n: ContactComponents,

    // Changed by each substep.
    ground_m_s: ContactComponents,
    /// The compression at which each wheel touches.
    pub touch_m: F32x4,
    rate_m_s: F32x4,
    is_touching: BVec4A,
    has_touched: BVec4A,
    pub compression_m: F32x4,
    pub load_n: F32x4,
    stop_load_n: F32x4,
    pub travel_m_s: Vec2x4,
    pub tread_m_s: F32x4,
    pub response: TyreResponse,
    force_n: Vec2x4,
    deflection_m: Vec2x4,
    slip_m_s: Vec2x4,
    yaw_rad: F32x4,
    impulse_n_s: ContactComponents,
}

impl WheelBatch {
    pub fn new(wheels: &[WheelSpec], corners: &[WheelLayout]) -> Self {
        let mut batch = Self::default();
        for (lane, (wheel, corner)) in wheels.iter().zip(corners).enumerate() {
            batch.struts.fit(lane, &corner.strut, wheel.radius_m);
            batch.tyres.fit(lane, &wheel.tyre, corner.per_rated_load_n);
            batch.scrub.set_lane(lane, corner.scrub);
            batch.camber_slip.set_lane(
                lane,
                wheel.tyre.camber_stiffness / wheel.tyre.stiffness.y.max(1.0),
            );
            batch.partners[lane] = corner.partner;
        }
        batch
    }

    /// Takes one wheel's state and contact. `arm_m` runs from the centre of mass to the contact.
    #[inline(always)]
    pub fn load_wheel(
        &mut self,
        lane: usize,
        wheel: &WheelState,
        contact: &WheelContact,
        arm_m: DVec3,
        axle: DVec3,
    ) {
        self.tyres.stand_on(lane, &contact.patch);
        self.arm_m.set_lane(lane, arm_m);
        self.forward.set_lane(lane, contact.forward);
        self.normal.set_lane(lane, contact.normal);
        self.axle.set_lane(lane, axle);
        self.facing.set_lane(lane, contact.facing);
        self.touch_m.set_lane(lane, contact.cast_m);
        self.ground_per_kg.set_lane(lane, contact.ground_per_kg);
        let ground_m_s = contact.ground_velocity_m_s;
        self.ground_m_s
            .along
            .x
            .set_lane(lane, ground_m_s.dot(contact.forward));
        self.ground_m_s
            .along
            .y
            .set_lane(lane, ground_m_s.dot(contact.normal.cross(contact.forward)));
        self.ground_m_s
            .normal
            .set_lane(lane, ground_m_s.dot(contact.normal));
        self.last_mean_n.along.set_lane(lane, wheel.mean_force_n);
        self.last_mean_n.normal.set_lane(lane, wheel.mean_load_n);
        self.compression_m.set_lane(lane, wheel.compression_m);
        self.load_n.set_lane(lane, wheel.load_n);
        self.stop_load_n.set_lane(lane, wheel.stop_load_n);
        self.force_n.set_lane(lane, wheel.force_n);
        self.travel_m_s.set_lane(lane, wheel.travel_m_s);
        self.deflection_m.set_lane(lane, wheel.deflection_m);
        self.slip_m_s.set_lane(lane, wheel.slip_m_s);
    }

    /// Starts a tick, once every wheel is loaded.
    pub fn begin(&mut self, chassis: &ChassisStep) {
        self.left = self.normal.cross(&self.forward);
        self.leverage = only(self.facing.cmpgt(F32x4::ZERO), self.facing.recip());
        self.camber_slip_rad = -self.axle.dot(&self.normal) * self.camber_slip;
        let per_kg = |direction: &Vec3x4| {
            let own = chassis
                .inverse_mass
                .along_per_kg(&self.arm_m.cross(direction));
            own * splat(chassis.grounded_count) + self.ground_per_kg
        };
        self.mobility_per_kg = ContactComponents {
            along: Vec2x4 {
                x: per_kg(&self.forward),
                y: per_kg(&self.left),
            },
            normal: per_kg(&self.normal),
        };
        self.tick_damping_n_s_per_m = self
            .struts
            .tick_damping_n_s_per_m(self.mobility_per_kg.normal, chassis.tick_s);
        // The first substep's own move then brings it to that substep's middle.
        let rewind_s = 0.5 * (chassis.tick_s + chassis.substep_s);
        self.touch_m -=
            self.closing_m_s(&velocities_at(&chassis.velocity, &self.arm_m)) * splat(rewind_s);
        self.has_touched = BVec4A::FALSE;
        self.impulse_n_s = ContactComponents::default();
    }

    /// Starts the tick again with one wheel loaded anew, which first touches at `touch_m`.
    pub fn restart(&mut self, lane: usize, touch_m: f64, chassis: &ChassisStep) {
        let others_m = self.touch_m;
        self.begin(chassis);
        self.touch_m = others_m;
        self.touch_m.set_lane(lane, touch_m);
    }

    /// The rate of compression of a wheel that stays on the ground.
    fn closing_m_s(&self, velocity_m_s: &Vec3x4) -> F32x4 {
        (self.ground_m_s.normal - self.normal.dot(velocity_m_s)) * self.leverage
    }

    /// Moves the wheels to the middle of the substep: onto the ground, or to where they hang.
    #[inline(always)]
    pub fn follow_ground(&mut self, partner_m: F32x4, step: &Substep) {
        let hanging_m = self
            .struts
            .hanging_m(self.compression_m, partner_m, step.dt_s);
        self.rate_m_s = self.closing_m_s(&velocities_at(&step.velocity, &self.arm_m));
        self.touch_m += self.rate_m_s * splat(step.dt_s);
        self.is_touching = self.facing.cmpgt(F32x4::ZERO) & self.touch_m.cmpge(hanging_m);
        self.has_touched |= self.is_touching;
        self.compression_m = F32x4::select(self.is_touching, self.touch_m, hanging_m);
    }

    /// Finds the loads, and leaves in `response` each tyre's force as a line in its tread's speed.
    #[inline(always)]
    pub fn press_and_grip(&mut self, partner_m: F32x4, step: &Substep) {
        let velocity_m_s = velocities_at(&step.predicted, &self.arm_m);
        self.press(partner_m, &velocity_m_s, splat(step.dt_s));
        self.grip(&velocity_m_s, step);
    }

    #[inline(always)]
    fn press(&mut self, partner_m: F32x4, velocity_m_s: &Vec3x4, dt_s: F32x4) {
        let rate_m_s = 0.5 * (self.rate_m_s + self.closing_m_s(velocity_m_s));
        let strut = self.struts.force(self.compression_m, partner_m, rate_m_s);
        let give_m_s_per_n = dt_s * self.mobility_per_kg.normal * self.leverage * self.leverage;
        // Only a spring too stiff for the substep gets the damping of an implicit step.
        let spring_n_s_per_m = strut.rate_n_per_m * dt_s;
        let too_stiff = (spring_n_s_per_m * give_m_s_per_n).min(F32x4::ONE);
        let implicit_n_s_per_m = 2.0 * spring_n_s_per_m * too_stiff + self.tick_damping_n_s_per_m;
        let explicit_n = (strut.force_n + implicit_n_s_per_m * rate_m_s) * self.leverage
            - self.scrub.dot(self.force_n);
        let stiffness =
            (strut.damping_n_s_per_m + implicit_n_s_per_m + spring_n_s_per_m) * give_m_s_per_n;
        let last_n = self.load_n - self.stop_load_n;
        let mut load_n = (explicit_n + stiffness * last_n) / (1.0 + stiffness);
        load_n = only(self.is_touching, load_n.max(F32x4::ZERO));
        load_n = load_n.min(self.struts.max_force_n);
        self.stop_load_n = F32x4::ZERO;
        let is_on_stop = self.is_touching & self.struts.is_on_stop(self.compression_m);
        if is_on_stop.any() {
            let (sprung_n, struts) = (load_n * self.facing, &self.struts);
            let stopped_n =
                struts.stopped_force_n(sprung_n, self.compression_m, self.rate_m_s, give_m_s_per_n);
            let stopped_n = (stopped_n * self.leverage).min(struts.max_force_n);
            self.stop_load_n = only(is_on_stop, stopped_n - load_n);
            load_n += self.stop_load_n;
        }
        self.deflection_m = self.deflection_m * self.tyres.unwinding(self.load_n, load_n);
        self.load_n = load_n;
    }

    #[inline(always)]
    fn grip(&mut self, velocity_m_s: &Vec3x4, step: &Substep) {
        // The wheel yaws with the chassis, while its directions stay as they were found.
        self.yaw_rad = Vec3x4::splat(step.turn_rad).dot(&self.normal);
        let in_scene_m_s = Vec2x4 {
            x: self.forward.dot(velocity_m_s),
            y: self.left.dot(velocity_m_s),
        };
        let travel_m_s = (in_scene_m_s - self.ground_m_s.along).turned(-self.yaw_rad);
        self.travel_m_s.x = F32x4::select(self.is_touching, travel_m_s.x, self.travel_m_s.x);
        self.travel_m_s.y = F32x4::select(self.is_touching, travel_m_s.y, self.travel_m_s.y);
        let speed_m_s = travel_m_s.x.abs();
        let rolling_m_s = Vec2x4 {
            x: self.tread_m_s,
            y: self.camber_slip_rad * speed_m_s,
        };
        let slip_m_s = rolling_m_s - travel_m_s - self.scrub * (self.rate_m_s * self.facing);

        // The wheel will keep up with the chassis, so the last slip is the better guess.
        let was_gripping = self.force_n.dot(self.force_n).cmpgt(F32x4::ZERO);
        let guess_m_s = Vec2x4 {
            x: F32x4::select(was_gripping, self.slip_m_s.x, slip_m_s.x),
            ..slip_m_s
        };
        let mut response = self.tyres.respond(
            self.deflection_m,
            guess_m_s,
            speed_m_s,
            self.load_n,
            step.dt_s,
        );

        let stiffness = response.slope_n_s_per_m * self.mobility_per_kg.along * splat(step.dt_s);
        let softening = (stiffness + F32x4::ONE).map(F32x4::recip);
        response.force_n.x += response.slope_n_s_per_m.x * (slip_m_s.x - guess_m_s.x);
        response.force_n = (response.force_n + stiffness * self.force_n) * softening;
        response.slope_n_s_per_m = response.slope_n_s_per_m * softening;
        self.slip_m_s = slip_m_s;
        self.response = response;
    }

    /// Settles the tyres' forces, now that the treads have gained `gained_m_s`. Returns the
    /// lengthwise force that each shaft was charged for but that friction cannot give.
    #[inline(always)]
    pub fn settle(&mut self, gained_m_s: F32x4, dt_s: f64) -> F32x4 {
        let response = &self.response;
        let mut wanted_n = response.force_n;
        wanted_n.x += response.slope_n_s_per_m.x * gained_m_s;
        let usage = wanted_n * response.per_limit_n;
        self.force_n = wanted_n * sqrt(usage.dot(usage).max(F32x4::ONE)).recip();
        self.slip_m_s.x += gained_m_s;
        let deflection_m = (self.deflection_m + self.slip_m_s * splat(dt_s)) * response.kept;
        self.deflection_m = deflection_m.map(|part| only(self.is_touching, part));
        wanted_n.x - self.force_n.x
    }

    /// The force and torque on the chassis, with `reaction_nm` about each axle. The ground gives
    /// way under the opposite force.
    #[inline(always)]
    pub fn push(&mut self, reaction_nm: F32x4, dt_s: f64) -> Spatial {
        let (along_n, dt_s) = (self.force_n.turned(self.yaw_rad), splat(dt_s));
        self.impulse_n_s.along = self.impulse_n_s.along + along_n * dt_s;
        self.impulse_n_s.normal += self.load_n * dt_s;
        // Whatever held the ground against the last tick's force is taken to go on doing so.
        let give_m_s_per_n = self.ground_per_kg * dt_s;
        self.ground_m_s.along =
            self.ground_m_s.along - (along_n - self.last_mean_n.along) * give_m_s_per_n;
        self.ground_m_s.normal -= (self.load_n - self.last_mean_n.normal) * give_m_s_per_n;
        let force_n = self.forward * along_n.x + self.left * along_n.y + self.normal * self.load_n;
        Spatial {
            linear: force_n.total(),
            angular: (self.arm_m.cross(&force_n) + self.axle * reaction_nm).total(),
        }
    }

    /// Whether a wheel may be on its stop by the end of the next tick.
    pub fn is_near_stop(&self, tick_s: f64) -> bool {
        let next_m = self.touch_m + self.rate_m_s.max(F32x4::ZERO) * splat(tick_s);
        (self.facing.cmpgt(F32x4::ZERO) & self.struts.is_on_stop(next_m)).any()
    }

    /// Adds a blow to one wheel's load, and returns as much of it as that wheel may carry.
    pub fn strike(&mut self, lane: usize, impulse_n_s: f64, tick_s: f64) -> f64 {
        let given_n_s = self.impulse_n_s.normal.lane(lane);
        let room_n_s = (self.struts.max_force_n.lane(lane) * tick_s - given_n_s).max(0.0);
        let impulse_n_s = impulse_n_s.min(room_n_s);
        (self.impulse_n_s.normal).set_lane(lane, given_n_s + impulse_n_s);
        self.has_touched.set(lane, true);
        impulse_n_s
    }

    /// Hands one wheel's state back at the end of a tick.
    #[inline(always)]
    pub fn store_wheel(
        &self,
        lane: usize,
        wheel: &mut WheelState,
        contact: &mut WheelContact,
        tick_s: f64,
    ) {
        contact.is_touching = self.is_touching.test(lane);
        contact.has_touched = self.has_touched.test(lane);
        wheel.is_grounded = contact.has_touched;
        wheel.compression_m = self.compression_m.lane(lane);
        wheel.load_n = self.load_n.lane(lane);
        wheel.stop_load_n = self.stop_load_n.lane(lane);
        wheel.force_n = self.force_n.lane(lane);
        wheel.travel_m_s = self.travel_m_s.lane(lane);
        wheel.deflection_m = self.deflection_m.lane(lane);
        wheel.slip_m_s = self.slip_m_s.lane(lane);
        wheel.mean_force_n = self.impulse_n_s.along.lane(lane) / tick_s;
        wheel.mean_load_n = self.impulse_n_s.normal.lane(lane) / tick_s;
        wheel.peak_share =
            only(self.is_touching, self.response.slip / self.tyres.peak_slip).lane(lane);
        wheel.friction = contact.patch.friction.y;
    }
}
