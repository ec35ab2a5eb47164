//! Tyres, suspension and drivetrain of a ray-cast vehicle.
//!
//! A physics engine owns the chassis. Each tick it calls [`Vehicle::plan`] with the driver's
//! controls, casts the rays of [`Vehicle::find_ground`], and calls [`Vehicle::advance`], which returns
//! the force and torque to apply. Forward is −Z, up is +Y, and everything is SI.

mod body;
mod bottoming;
mod contact;
mod debris;
mod driver;
mod drivetrain;
mod envelope;
mod ground;
mod ground_search;
mod lanes;
mod last_bits;
mod layout;
mod lost;
mod prefetch;
mod puppet;
mod quad;
mod saved;
mod slip;
mod spin;
mod state;
mod step;
mod strut;
mod surface;
mod suspension;
mod telemetry;
mod tyre;
mod vehicle;
mod wheel;

pub use body::{Body, MassProperties, Spatial};
pub use bottoming::HardLanding;
pub use debris::{DebrisFilter, LIGHT_BODY_SHARE, LooseBody};
pub use driver::{ActiveAssists, AssistSpec, Controls, SteeringLock};
pub use drivetrain::{
    Coupling, DifferentialKind, DifferentialSpec, DriveLayout, DrivetrainSpec, MotorKind,
    MotorSpec, SkidSteering,
};
pub use ground::{Ground, Probe};
pub use ground_search::{CastRay, RayHit};
pub use layout::Footprint;
pub use lost::LostWheel;
pub use prefetch::{prefetch, prefetch_all};
pub use saved::SavedState;
pub use slip::{SlipChange, SlipThresholds, SlipTimer};
pub use state::{State, StateError};
pub use surface::{Surface, SurfaceKind};
pub use suspension::SuspensionSpec;
pub use telemetry::WheelTelemetry;
pub use tyre::{GripCurve, TreadChange, TyreSpec};
pub use vehicle::{ChassisSpec, Vehicle, VehicleSpec};
pub use wheel::{Role, WheelControls, WheelPose, WheelSpec};
