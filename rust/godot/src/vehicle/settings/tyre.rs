use std::cell::RefCell;
use std::sync::Arc;

use backroads_vehicle::{GripCurve, TyreSpec};
use glam::DVec2;
use godot::classes::Curve;
use godot::prelude::*;

use super::settings_resource;
use crate::vehicle::properties::{CurveLink, Revision, Watch, checked_class, sample};

/// What the grip curve is made from, when it is not drawn.
struct Shape {
    peak_slip: f64,
    sliding_share: f64,
    is_magic_formula: bool,
    c: DVec2,
    e: DVec2,
}

impl Default for Shape {
    fn default() -> Self {
        Self {
            peak_slip: TyreSpec::PEAK_SLIP,
            sliding_share: TyreSpec::SLIDING_SHARE,
            is_magic_formula: false,
            c: DVec2::new(1.65, 1.3),
            e: DVec2::new(0.45, 0.0),
        }
    }
}

checked_class! {
    /// The tyre of a `RaycastVehicleWheel`: how much it grips, and how it lets go.
    ///
    /// Its curve is drawn over normalised slip, which is slip × stiffness / friction. A tyre whose
    /// force grew in a straight line would peak at 1.
    pub struct RaycastVehicleTyre: Resource {
        /// Share of friction (Y) over normalised slip (X). It replaces [member peak_slip],
        /// [member sliding_grip] and the Magic Formula. Start it at zero with slope 1, and widen
        /// its domain to about 10: past its end it stays level.
        #[export]
        #[var(set)]
        grip_curve: Option<Gd<Curve>>,
        curve_link: Option<CurveLink>,
        spec: TyreSpec,
        shape: Shape,
        /// Shared by every wheel with this tyre.
        table: RefCell<Option<(Watch, Arc<GripCurve>)>>,
        revision: Revision,
    }
    settings {
        /// Peak driving and braking force per unit load on dry tarmac: 1 for a road tyre, 1.5 for a
        /// slick. Zero in both directions gives a hovercraft.
        #[export_group(name = "Grip")]
        #[export(range = (0.0, 3.0, 0.01, or_greater))]
        longitudinal_friction: f64 => spec.friction.x in 0.0..=100.0;
        /// Peak sideways force per unit load. Keep it under half the track over the height of the
        /// centre of mass, or the vehicle rolls before it slides.
        #[export(range = (0.0, 3.0, 0.01, or_greater))]
        lateral_friction: f64 => spec.friction.y in 0.0..=100.0;
        /// Force per unit load, per unit of slip ratio. Higher reaches full grip with less
        /// wheelspin.
        #[export(range = (0.0, 50.0, 0.1, or_greater))]
        longitudinal_stiffness: f64 => spec.stiffness.x in 0.0..=200.0;
        /// Force per unit load, per radian of slip angle. Higher feels sharper. More at the rear
        /// than at the front makes a car stable at speed.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "/rad"))]
        lateral_stiffness: f64 => spec.stiffness.y in 0.0..=200.0;
        /// The normalised slip of the greatest force. 1 lets go with no warning, and 3 gradually.
        #[export(range = (1.0, 6.0, 0.01))]
        peak_slip: f64 => shape.peak_slip in 1.0..=8.0;
        /// The share of friction left in a full slide. Near 1, slides are easy to hold and to
        /// catch.
        #[export(range = (0.0, 1.0, 0.01))]
        sliding_grip: f64 => shape.sliding_share in 0.0..=1.0;
        /// The share of friction and stiffness lost at twice the resting load. It is what lets
        /// anti-roll bars change the balance.
        #[export(range = (0.0, 0.3, 0.01))]
        load_sensitivity: f64 => spec.load_sensitivity in 0.0..=0.3;
        /// Takes the curve from Pacejka's Magic Formula, in place of [member peak_slip] and
        /// [member sliding_grip].
        #[export_group(name = "Magic Formula", prefix = "magic_formula_")]
        #[export]
        magic_formula_enabled: bool => shape.is_magic_formula;
        /// The lengthwise shape factor C. Higher loses more grip in a slide.
        #[export(range = (1.0, 2.0, 0.0001))]
        magic_formula_longitudinal_c: f64 => shape.c.x in 1.0..=2.0;
        /// The lengthwise curvature factor E. Higher moves the peak to more slip.
        #[export(range = (-3.0, 1.0, 0.0001))]
        magic_formula_longitudinal_e: f64 => shape.e.x in -10.0..=1.0;
        /// The sideways shape factor C.
        #[export(range = (1.0, 2.0, 0.0001))]
        magic_formula_lateral_c: f64 => shape.c.y in 1.0..=2.0;
        /// The sideways curvature factor E.
        #[export(range = (-3.0, 1.0, 0.0001))]
        magic_formula_lateral_e: f64 => shape.e.y in -10.0..=1.0;
        /// The distance rolled while a driving or braking force builds up, in metres. Shorter
        /// answers the pedals sooner.
        #[export_group(name = "Carcass")]
        #[export(range = (0.02, 1.0, 0.01, suffix = "m"))]
        longitudinal_relaxation: f64 => spec.relaxation_m.x in 0.02..=10.0;
        /// The distance rolled while a sideways force builds up, in metres. Shorter answers the
        /// steering sooner.
        #[export(range = (0.02, 1.0, 0.01, suffix = "m"))]
        lateral_relaxation: f64 => spec.relaxation_m.y in 0.02..=10.0;
        /// Sideways force per unit load, per radian that the wheel leans. Raise it to make camber
        /// count for more.
        #[export(range = (0.0, 3.0, 0.01, suffix = "/rad"))]
        camber_stiffness: f64 => spec.camber_stiffness in 0.0..=10.0;
        /// How far behind the contact's centre a small sideways force acts, in metres. It sets the
        /// aligning torque.
        #[export(range = (0.0, 0.1, 0.001, suffix = "m"))]
        pneumatic_trail: f64 => spec.pneumatic_trail_m in 0.0..=1.0;
        /// Drag per unit load: 0.012 for a road tyre, 0.04 for a track.
        #[export(range = (0.0, 0.1, 0.001, or_greater))]
        rolling_resistance: f64 => spec.rolling_resistance in 0.0..=10.0;
        /// Sliding warms and wears the tread. A tyre loses up to 20% of its grip when cold or
        /// overheated, and 30% when bald.
        #[export_group(name = "Heat and Wear")]
        #[export]
        heat_and_wear_enabled: bool => spec.has_heat_and_wear;
        /// The temperature of best grip. The air is at 20 °C.
        #[export(range = (20.0, 130.0, 1.0, suffix = "°C"))]
        best_temperature: f64 => spec.best_temperature_c in -50.0..=300.0;
        /// How far it can slide under its resting load before it is bald, in metres. Lower it to
        /// fit a pit stop into a short race.
        #[export(range = (100.0, 100000.0, 1.0, or_greater, suffix = "m"))]
        sliding_life: f64 => spec.sliding_life_m in 1.0..=1e12;
    }
    members {
        #[func]
        fn set_grip_curve(&mut self, curve: Option<Gd<Curve>>) {
            self.curve_link = curve
                .clone()
                .map(|curve| CurveLink::new(curve, &self.revision));
            self.grip_curve = curve;
            self.spec_changed();
        }
    }
}

impl RaycastVehicleTyre {
    fn shape_changed(&mut self) {
        self.spec_changed();
    }

    fn table(&self) -> Arc<GripCurve> {
        let mut table = self.table.borrow_mut();
        table.take_if(|(watch, _)| watch.has_changed());
        let (_, curve) =
            table.get_or_insert_with(|| (self.revision.watch(), Arc::new(self.tabulate())));
        curve.clone()
    }

    fn tabulate(&self) -> GripCurve {
        match self
            .grip_curve
            .as_ref()
            .filter(|curve| curve.get_point_count() > 1)
        {
            Some(curve) => GripCurve::from_fn(|slip| DVec2::splat(sample(curve, slip))),
            None if self.shape.is_magic_formula => {
                GripCurve::from_magic_formula(self.shape.c, self.shape.e)
            }
            None => GripCurve::from_peak(self.shape.peak_slip, self.shape.sliding_share),
        }
    }
}

settings_resource!(RaycastVehicleTyre, TyreSpec, |this| TyreSpec {
    curve: this.table(),
    ..this.spec.clone()
});
