//! An engine described by a few figures. The rest is sized from them.

mod firing;
mod lazy_model;
mod sizing;

use backroads_base::units::RAD_S_PER_RPM;
use backroads_base::{InvalidValue, check};

pub use self::lazy_model::LazyModel;
use crate::spec::{BuiltInResponse, EngineSpec};

/// The most cylinders that a layout may have.
pub const MAX_LAYOUT_CYLINDERS: usize = 24;

/// How the cylinders are placed. In a V or a flat engine they are numbered from the front, with the
/// odd ones in one bank and the even ones in the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arrangement {
    /// One row. A single or a parallel twin is this too.
    Inline,
    /// Two rows at `bank_angle_degrees`.
    #[default]
    V,
    /// Two opposed rows: a boxer.
    Flat,
    /// A star on one master rod. It needs an odd number of cylinders.
    Radial,
}

/// The crankshaft of a V8. Other engines ignore it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CrankPlane {
    /// Each bank fires unevenly, and burbles.
    #[default]
    Cross,
    /// The banks fire in turn, and howl.
    Flat,
}

/// Which cylinders share a collector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Collectors {
    /// All of them.
    Single,
    /// Those of a bank. A radial counts as one bank.
    #[default]
    PerBank,
    /// None: each has its own pipe.
    PerCylinder,
}

/// What the inspector describes, in the units that it shows. An error names the field.
#[derive(Clone, Debug, PartialEq)]
pub struct EngineLayout {
    /// Shown to users.
    pub name: String,
    /// How the cylinders are placed.
    pub arrangement: Arrangement,
    /// From 1 to [`MAX_LAYOUT_CYLINDERS`]. A single is upright whatever its arrangement.
    pub cylinder_count: usize,
    /// Between the banks of a V, 10 to 180.
    pub bank_angle_degrees: f64,
    /// Chooses the usual firing order of a V8.
    pub crank_plane: CrankPlane,
    /// Makes the banks of a V share crank pins, so that it fires unevenly unless its angle suits
    /// its cylinders. A V-twin always shares its pin.
    pub shared_crank_pins: bool,
    /// Each cylinder's number once, from 1. Empty gives a usual order.
    pub firing_order: Vec<usize>,
    /// From each firing to the next, adding up to 720: `[270, 450]` is a cross-plane twin. Empty
    /// spaces them as the crank does. A radial cannot have any.
    pub firing_gaps_degrees: Vec<f64>,
    /// 30 to 200.
    pub bore_mm: f64,
    /// 30 to 200, and from 0.4 to 2 times the bore.
    pub stroke_mm: f64,
    /// 5 to 16.
    pub compression_ratio: f64,
    /// Crank angle for which a valve is more than a tenth open, 170 to 290. More moves the torque
    /// up the rev range and roughens the idle.
    pub cam_duration_degrees: f64,
    /// Cam angle between the exhaust's peak lift and the intake's, 100 to 125. Less overlaps more.
    pub lobe_separation_degrees: f64,
    /// Scales the ports, runners and throttle, 0.3 to 2. More keeps the torque up at high revs.
    pub breathing: f64,
    /// Which cylinders share a collector.
    pub collectors: Collectors,
    /// Length of the shortest primary, 0.1 to 2.
    pub header_length_m: f64,
    /// How much longer the longest primary of a collector is, 0 to 2. Unequal ones rumble.
    pub header_inequality_m: f64,
    /// From the collector to the open end, 0.2 to 6.
    pub exhaust_length_m: f64,
    /// The silencer and surroundings.
    pub silencer: BuiltInResponse,
    /// 2,000 to 20,000, and a mean piston speed of at most 30 m/s. The limiter is 3% above it.
    pub redline_rpm: f64,
    /// From 400 to 40% of the redline. With none, it is chosen to suit.
    pub idle_rpm: Option<f64>,
    /// Scales the flywheel that suits the engine, 0.3 to 10. Less revs faster and stalls sooner.
    pub flywheel_scale: f64,
}

impl Default for EngineLayout {
    /// A cross-plane V8 of five litres.
    fn default() -> Self {
        Self {
            name: "V8".into(),
            arrangement: Arrangement::V,
            cylinder_count: 8,
            bank_angle_degrees: 90.0,
            crank_plane: CrankPlane::Cross,
            shared_crank_pins: false,
            firing_order: Vec::new(),
            firing_gaps_degrees: Vec::new(),
            bore_mm: 94.0,
            stroke_mm: 90.0,
            compression_ratio: 11.0,
            cam_duration_degrees: 225.0,
            lobe_separation_degrees: 114.0,
            breathing: 1.0,
            collectors: Collectors::PerBank,
            header_length_m: 0.7,
            header_inequality_m: 0.0,
            exhaust_length_m: 2.5,
            silencer: BuiltInResponse::Sport,
            redline_rpm: 6500.0,
            idle_rpm: None,
            flywheel_scale: 1.0,
        }
    }
}

/// Why a layout is no engine.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LayoutError {
    /// A number out of range.
    #[error(transparent)]
    Value(#[from] InvalidValue),
    /// A firing order that skips or repeats a cylinder.
    #[error("`firing_order` must be empty, or name each cylinder from 1 to {0} once")]
    FiringOrder(usize),
    /// Gaps that do not make one cycle.
    #[error("`firing_gaps_degrees` must be empty, or {0} angles of 0 or more that add up to 720")]
    FiringGaps(usize),
    /// A radial with an order or gaps of its own.
    #[error("`{0}` must be empty for a radial, which fires every second cylinder round the star")]
    RadialFiring(&'static str),
}

impl EngineLayout {
    /// The whole engine, sized to suit these figures.
    pub fn to_spec(&self) -> Result<EngineSpec, LayoutError> {
        self.check_each_field()?;
        self.check_between_fields()?;
        Ok(sizing::spec(self, &firing::angles_rad(self)?))
    }

    /// Finds a figure that no value of the others could mend.
    pub fn check_each_field(&self) -> Result<(), InvalidValue> {
        let count = self.cylinder_count as f64;
        check::within("cylinder_count", count, 1.0..=MAX_LAYOUT_CYLINDERS as f64)?;
        for (name, value, range) in [
            ("bank_angle_degrees", self.bank_angle_degrees, 10.0..=180.0),
            ("bore_mm", self.bore_mm, 30.0..=200.0),
            ("stroke_mm", self.stroke_mm, 30.0..=200.0),
            ("compression_ratio", self.compression_ratio, 5.0..=16.0),
            (
                "cam_duration_degrees",
                self.cam_duration_degrees,
                170.0..=290.0,
            ),
            (
                "lobe_separation_degrees",
                self.lobe_separation_degrees,
                100.0..=125.0,
            ),
            ("breathing", self.breathing, 0.3..=2.0),
            ("header_length", self.header_length_m, 0.1..=2.0),
            ("header_inequality", self.header_inequality_m, 0.0..=2.0),
            ("exhaust_length", self.exhaust_length_m, 0.2..=6.0),
            ("redline_rpm", self.redline_rpm, 2000.0..=20_000.0),
            ("flywheel_scale", self.flywheel_scale, 0.3..=10.0),
        ] {
            check::within(name, value, range)?;
        }
        if let Some(idle_rpm) = self.idle_rpm {
            check::within("idle_rpm", idle_rpm, 400.0..=8000.0)?;
        }
        Ok(())
    }

    fn check_between_fields(&self) -> Result<(), InvalidValue> {
        let count = self.cylinder_count as f64;
        if self.arrangement == Arrangement::Radial {
            let is_odd = self.cylinder_count % 2 == 1;
            check::that("cylinder_count", count, is_odd, "odd for a radial")?;
        }
        let is_in_proportion = (0.4..=2.0).contains(&(self.stroke_mm / self.bore_mm));
        let expected = "between 0.4 and 2 times `bore_mm`";
        check::that("stroke_mm", self.stroke_mm, is_in_proportion, expected)?;
        const MAX_PISTON_M_S: f64 = 30.0;
        let most_rpm = (MAX_PISTON_M_S * 30_000.0 / self.stroke_mm).floor();
        let expected = format_args!("at most {most_rpm} with this `stroke_mm`");
        check::that(
            "redline_rpm",
            self.redline_rpm,
            self.redline_rpm <= most_rpm,
            expected,
        )?;
        if let Some(idle_rpm) = self.idle_rpm {
            check::within("idle_rpm", idle_rpm, 400.0..=0.4 * self.redline_rpm)?;
        }
        Ok(())
    }

    fn redline_rad_s(&self) -> f64 {
        self.redline_rpm * RAD_S_PER_RPM
    }

    fn bank_count(&self) -> usize {
        match self.arrangement {
            Arrangement::Inline => 1,
            Arrangement::V | Arrangement::Flat => self.cylinder_count.min(2),
            Arrangement::Radial => self.cylinder_count,
        }
    }

    /// Cylinder numbers count from 0 here.
    fn bank_of(&self, number: usize) -> usize {
        number % self.bank_count()
    }

    /// Anticlockwise from upright. The crank turns clockwise, so it reaches the banks in order.
    fn bank_angle_rad(&self, bank: usize) -> f64 {
        let side = 0.5 - bank as f64;
        let angle_deg = match self.arrangement {
            _ if self.bank_count() == 1 => 0.0,
            Arrangement::V => side * self.bank_angle_degrees,
            Arrangement::Flat => side * 180.0,
            _ => bank as f64 * -360.0 / self.cylinder_count as f64,
        };
        angle_deg.to_radians()
    }
}
