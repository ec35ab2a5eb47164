//! The resource for a tyre.

use std::cell::RefCell;
use std::sync::Arc;

use backroads_vehicle::{GripCurve, GripShape, TyreSpec};
use glam::DVec2;
use godot::classes::Curve;

use super::{CurveEdits, SpecResource, sample};
use crate::support::prelude::*;

class! {
    /// The tyre of a `RaycastVehicleWheel`: how much it grips, and how it lets go.
    ///
    /// Its curve is drawn over normalised slip, which is slip × stiffness / friction. A tyre whose
    /// force grew in a straight line would peak at 1.
    pub struct RaycastVehicleTyre: Resource {
        spec: TyreSpec,
        shape: GripShape,
        curve_edits: CurveEdits,
        /// Shared by every wheel with this tyre, after the count of edits that it was made at.
        table: RefCell<Option<(u64, Arc<GripCurve>)>>,
    }
    properties() {
        /// Share of friction (Y) over normalised slip (X). It replaces [member peak_slip],
        /// [member sliding_grip] and the Magic Formula. Start it at zero with slope 1, and widen
        /// its domain to about 10: past its end it stays level.
        #[export]
        grip_curve: Option<Gd<Curve>>, then follow_curve;
        /// Peak driving and braking force per unit load on dry tarmac: 1 for a road tyre, 1.5 for a
        /// slick. Zero in both directions gives a hovercraft.
        #[export_group(name = "Grip")]
        #[export(range = (0.0, 3.0, 0.01, or_greater))]
        longitudinal_friction: f64 => spec.friction.x, in 0.0..=100.0;
        /// Peak sideways force per unit load. Keep it under half the track over the height of the
        /// centre of mass, or the vehicle rolls before it slides.
        #[export(range = (0.0, 3.0, 0.01, or_greater))]
        lateral_friction: f64 => spec.friction.y, in 0.0..=100.0;
        /// Force per unit load, per unit of slip ratio. Higher reaches full grip with less
        /// wheelspin.
        #[export(range = (0.0, 50.0, 0.1, or_greater))]
        longitudinal_stiffness: f64 => spec.stiffness.x, in 0.0..=200.0;
        /// Force per unit load, per radian of slip angle. Higher feels sharper. More at the rear
        /// than at the front makes a car stable at speed.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "/rad"))]
        lateral_stiffness: f64 => spec.stiffness.y, in 0.0..=200.0;
        /// The normalised slip of the greatest force. 1 lets go with no warning, and 3 gradually.
        #[export(range = (1.0, 6.0, 0.01))]
        peak_slip: f64 => shape.peak_slip, in 1.0..=8.0;
        /// The share of friction left in a full slide. Near 1, slides are easy to hold and to
        /// catch.
        #[export(range = (0.0, 1.0, 0.01))]
        sliding_grip: f64 => shape.sliding_share, in 0.0..=1.0;
        /// The share of friction and stiffness lost at twice the resting load. It is what lets
        /// anti-roll bars change the balance.
        #[export(range = (0.0, 0.3, 0.01))]
        load_sensitivity: f64 => spec.load_sensitivity, in 0.0..=0.3;
        /// Takes the curve from Pacejka's Magic Formula, in place of [member peak_slip] and
        /// [member sliding_grip].
        #[export_group(name = "Magic Formula", prefix = "magic_formula_")]
        #[export]
        magic_formula_enabled: bool => shape.is_magic_formula;
        /// The lengthwise shape factor C. Higher loses more grip in a slide.
        #[export(range = (1.0, 2.0, 0.0001))]
        magic_formula_longitudinal_c: f64 => shape.c.x, in 1.0..=2.0;
        /// The lengthwise curvature factor E. Higher moves the peak to more slip.
        #[export(range = (-3.0, 1.0, 0.0001))]
        magic_formula_longitudinal_e: f64 => shape.e.x, in -10.0..=1.0;
        /// The sideways shape factor C.
        #[export(range = (1.0, 2.0, 0.0001))]
        magic_formula_lateral_c: f64 => shape.c.y, in 1.0..=2.0;
        /// The sideways curvature factor E.
        #[export(range = (-3.0, 1.0, 0.0001))]
        magic_formula_lateral_e: f64 => shape.e.y, in -10.0..=1.0;
        /// The distance rolled while a driving or braking force builds up, in metres. Shorter
        /// answers the pedals sooner.
        #[export_group(name = "Carcass")]
        #[export(range = (0.02, 1.0, 0.01, suffix = "m"))]
        longitudinal_relaxation: f64 => spec.relaxation_m.x, in 0.02..=10.0;
        /// The distance rolled while a sideways force builds up, in metres. Shorter answers the
        /// steering sooner.
        #[export(range = (0.02, 1.0, 0.01, suffix = "m"))]
        lateral_relaxation: f64 => spec.relaxation_m.y, in 0.02..=10.0;
        /// Sideways force per unit load, per radian that the wheel leans. Raise it to make camber
        /// count for more.
        #[export(range = (0.0, 3.0, 0.01, suffix = "/rad"))]
        camber_stiffness: f64 => spec.camber_stiffness, in 0.0..=10.0;
        /// How far behind the contact's centre a small sideways force acts, in metres. It sets the
        /// aligning torque.
        #[export(range = (0.0, 0.1, 0.001, suffix = "m"))]
        pneumatic_trail: f64 => spec.pneumatic_trail_m, in 0.0..=1.0;
        /// Drag per unit load: 0.012 for a road tyre, 0.04 for a track.
        #[export(range = (0.0, 0.1, 0.001, or_greater))]
        rolling_resistance: f64 => spec.rolling_resistance, in 0.0..=10.0;
        /// Sliding warms and wears the tread. A tyre loses up to 20% of its grip when cold or
        /// overheated, and 30% when bald.
        #[export_group(name = "Heat and Wear")]
        #[export]
        heat_and_wear_enabled: bool => spec.has_heat_and_wear;
        /// The temperature of best grip. The air is at 20 °C.
        #[export(range = (20.0, 130.0, 1.0, suffix = "°C"))]
        best_temperature: f64 => spec.best_temperature_c, in -50.0..=300.0;
        /// How far it can slide under its resting load before it is bald, in metres. Lower it to
        /// fit a pit stop into a short race.
        #[export(range = (100.0, 100000.0, 1.0, or_greater, suffix = "m"))]
        sliding_life: f64 => spec.sliding_life_m, in 1.0..=1e12;
    }
}

impl RaycastVehicleTyre {
    fn follow_curve(&mut self) {
        self.curve_edits.follow(self.grip_curve.as_ref());
    }

    fn tabulate(&self) -> GripCurve {
        match (self.grip_curve.as_ref()).filter(|curve| curve.get_point_count() > 1) {
            Some(curve) => {
                GripCurve::from_fn(|slip| DVec2::splat(sample(self, "grip_curve", curve, slip)))
            }
            None => self.shape.curve(),
        }
    }
}

impl SpecResource for RaycastVehicleTyre {
    type Spec = TyreSpec;

    fn spec(&self) -> TyreSpec {
        let edit_count = self.revision().count() + self.curve_edits.revision.count();
        let mut table = self.table.borrow_mut();
        table.take_if(|(made_at, _)| *made_at != edit_count);
        let (_, curve) = table.get_or_insert_with(|| (edit_count, Arc::new(self.tabulate())));
        TyreSpec {
            curve: curve.clone(),
            ..self.spec.clone()
        }
    }

    fn curve_edits(&self) -> Option<&CurveEdits> {
        Some(&self.curve_edits)
    }
}
