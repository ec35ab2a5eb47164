//! Tyres, suspension and drivetrain of a ray-cast vehicle.
//!
//! A physics engine owns the chassis. Each tick it calls [`Vehicle::plan`] with the driver's
//! controls, casts the rays of [`Vehicle::find_ground`], and calls [`Vehicle::advance`], which returns
//! the force and torque to apply. Forward is −Z, up is +Y, and everything is SI.
//!
//! A [`VehicleSimulation`] wraps those calls with what a game needs besides: sleep, puppets, events
//! and changes of settings.

mod bottoming;
mod camera;
mod chassis;
mod contact;
mod debris;
mod debug_lines;
mod driver;
mod drivetrain;
mod ground;
mod ground_search;
mod handling;
mod hub_path;
mod last_bits;
mod layout;
mod lost_wheels;
mod player_input;
mod prefetch;
mod puppet;
mod saved_state;
mod simd;
mod simulation;
mod slip;
mod state;
mod strut;
mod substeps;
mod suspension;
mod telemetry;
mod tyre;
mod vehicle;
mod warnings;
mod wheel;
mod wheel_batch;
mod wheel_spin;

pub use bottoming::HardLanding;
pub use camera::{ChaseCamera, ChaseSettings, ChaseTarget, ChaseTick, ChaseView};
pub use chassis::{ChassisState, MassProperties};
pub use debris::{DebrisFilter, DynamicBody, LIGHT_BODY_SHARE};
pub use debug_lines::DebugLine;
pub use driver::{ActiveAssists, AssistSpec, SteeringLock, VehicleControls};
pub use drivetrain::{
    Coupling, DifferentialKind, DifferentialSpec, DriveLayout, DrivetrainSpec, MotorKind,
    MotorSpec, SkidSteering,
};
pub use ground::{WheelGround, WheelProbe};
pub use ground_search::{CastRay, RayHit};
pub use layout::Footprint;
pub use lost_wheels::LostWheel;
pub use player_input::{ButtonEdge, past_deadzone, shaped_steering};
pub use prefetch::{prefetch, prefetch_all};
pub use saved_state::SavedState;
pub use simulation::{
    ChassisFault, EventQueue, ForceOverflow, Impact, PuppetState, RebuildOutcome, TickState,
    VehicleEvent, VehicleSettings, VehicleSimulation, is_sane_rate,
};
pub use slip::{SlipChange, SlipThresholds, SlipTimer};
pub use state::{StateError, VehicleState};
pub use suspension::SuspensionSpec;
pub use telemetry::WheelTelemetry;
pub use tyre::{GripCurve, GripShape, TreadChange, TyreSpec};
pub use vehicle::{ChassisSpec, Vehicle, VehicleSpec};
pub use warnings::SceneSetup;
pub use wheel::{WheelControls, WheelPose, WheelRole, WheelSpec};
