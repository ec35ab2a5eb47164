//! The engine sliced across its crank: one slice for each cylinder of a bank.

use glam::{DVec2, Vec2};

use super::canvas::{AMBER, BLUE, Canvas2d, DIM_TEXT, PixelRect, RED, Rgba, rgb};
use crate::spec::Journal;
use crate::{CylinderView, EngineSpec};

const BLOCK: Rgba = rgb(0.25, 0.27, 0.31);
const CRANKCASE: Rgba = rgb(0.14, 0.15, 0.18);
const IRON: Rgba = rgb(0.42, 0.45, 0.5);
const STEEL: Rgba = rgb(0.62, 0.65, 0.7);
const ALLOY: Rgba = rgb(0.84, 0.86, 0.89);
const COLD_GAS: Rgba = rgb(0.1, 0.2, 0.36);
const HOT_GAS: Rgba = rgb(0.95, 0.36, 0.1);
const FLAME: Rgba = rgb(1.0, 0.95, 0.62);
/// How far a head reaches past the deck, and a wall past the bore, in bores.
const HEAD_BORES: f64 = 0.75;
const WALL_BORES: f64 = 0.09;
/// The radius of a crankcase.
const CRANKCASE_THROWS: f64 = 1.6;

pub fn draw(canvas: &mut Canvas2d, area: PixelRect, spec: &EngineSpec, cylinders: &[CylinderView]) {
    let place_in_bank = |index: usize| {
        spec.cylinders[..index]
            .iter()
            .filter(|other| other.bank == spec.cylinders[index].bank)
            .count()
    };
    let slice_count = (0..cylinders.len()).map(place_in_bank).max().unwrap_or(0) + 1;
    let (low_m, high_m) = bounds_m(spec);
    let cell_px = |columns: usize| {
        area.size / Vec2::new(columns as f32, slice_count.div_ceil(columns) as f32)
    };
    let px_per_m = |columns| 0.94 * (cell_px(columns).as_dvec2() / (high_m - low_m)).min_element();
    let columns = (1..=slice_count)
        .max_by(|&a, &b| px_per_m(a).total_cmp(&px_per_m(b)))
        .unwrap_or(1);
    for slice in 0..slice_count {
        let cell = Vec2::new((slice % columns) as f32, (slice / columns) as f32) + 0.5;
        let mut painter = SlicePainter {
            canvas,
            spec,
            centre_m: low_m.midpoint(high_m),
            centre_px: area.corner + cell * cell_px(columns),
            px_per_m: px_per_m(columns),
        };
        let members = (cylinders.iter().enumerate()).filter(|it| place_in_bank(it.0) == slice);
        for (index, cylinder) in members.clone() {
            painter.barrel(index, cylinder);
        }
        for crankshaft in &spec.crankshafts {
            let radius_m = CRANKCASE_THROWS * crankshaft.throw_m;
            painter.disc(crankshaft.position_m.into(), radius_m, CRANKCASE);
        }
        for (index, cylinder) in members.clone() {
            painter.crank(index, cylinder);
        }
        for (index, cylinder) in members {
            painter.piston(index, cylinder);
        }
    }
}

fn bounds_m(spec: &EngineSpec) -> (DVec2, DVec2) {
    let heads = (0..spec.banks.len()).flat_map(|bank| {
        let bore = BoreFrame::of(spec, bank);
        let top_m = bore.deck_m + HEAD_BORES * bore.size_m;
        [-1.0, 1.0].map(|side| bore.point_m(side * (0.5 + WALL_BORES), top_m))
    });
    let cases = spec.crankshafts.iter().flat_map(|crank| {
        let radius_m = CRANKCASE_THROWS * crank.throw_m;
        [-radius_m, radius_m].map(|reach_m| DVec2::from(crank.position_m) + reach_m)
    });
    heads
        .chain(cases)
        .fold((DVec2::MAX, DVec2::MIN), |(low, high), point| {
            (low.min(point), high.max(point))
        })
}

/// A bank's own frame: bores across, with the intake side negative, and metres up its axis.
struct BoreFrame {
    origin_m: DVec2,
    axis: DVec2,
    across_m: DVec2,
    size_m: f64,
    deck_m: f64,
}

impl BoreFrame {
    fn of(spec: &EngineSpec, bank: usize) -> Self {
        let bank = &spec.banks[bank];
        let axis = DVec2::from_angle(bank.angle_rad).perp();
        let side = if bank.head.flip_display { 1.0 } else { -1.0 };
        Self {
            origin_m: bank.position_m.into(),
            axis,
            across_m: side * bank.bore_m * axis.perp(),
            size_m: bank.bore_m,
            deck_m: bank.deck_height_m,
        }
    }

    fn point_m(&self, across_bores: f64, up_m: f64) -> DVec2 {
        self.origin_m + across_bores * self.across_m + up_m * self.axis
    }
}

/// Draws one slice, in the engine's metres with y up.
struct SlicePainter<'a> {
    canvas: &'a mut Canvas2d,
    spec: &'a EngineSpec,
    centre_m: DVec2,
    centre_px: Vec2,
    px_per_m: f64,
}

impl SlicePainter<'_> {
    fn point(&self, position_m: DVec2) -> Vec2 {
        let offset_px = (position_m - self.centre_m) * self.px_per_m;
        self.centre_px + Vec2::new(offset_px.x as f32, -offset_px.y as f32)
    }

    fn disc(&mut self, centre_m: DVec2, radius_m: f64, color: Rgba) {
        let radius_px = (radius_m * self.px_per_m) as f32;
        self.canvas.disc(self.point(centre_m), radius_px, color);
    }

    fn bar(&mut self, ends_m: [DVec2; 2], width_m: f64, color: Rgba) {
        let ends = ends_m.map(|end_m| self.point(end_m));
        let width_px = (width_m * self.px_per_m) as f32;
        self.canvas.line(ends, width_px, color);
    }

    /// Fills the rectangle between two places across the bore and two heights up it.
    fn fill(&mut self, bore: &BoreFrame, across: [f64; 2], up_m: [f64; 2], color: Rgba) {
        let corner = |(x, y): (usize, usize)| self.point(bore.point_m(across[x], up_m[y]));
        let corners = [(0, 0), (1, 0), (1, 1), (0, 1)].map(corner);
        self.canvas.quad(corners, color);
    }

    /// A cylinder's bore, and how far up it the piston's crown is.
    fn bore_and_crown_m(&self, index: usize, cylinder: &CylinderView) -> (BoreFrame, f64) {
        let part = &self.spec.cylinders[index];
        let bore = BoreFrame::of(self.spec, part.bank);
        let pin_m = (DVec2::from(cylinder.wrist_pin_m) - bore.origin_m).dot(bore.axis);
        (bore, pin_m + part.piston.pin_to_crown_m)
    }

    fn barrel(&mut self, index: usize, cylinder: &CylinderView) {
        let (ref bore, crown_m) = self.bore_and_crown_m(index, cylinder);
        let roof_m = bore.deck_m + 0.16 * bore.size_m;
        let top_m = bore.deck_m + (HEAD_BORES - 0.2) * bore.size_m;
        let skirt_m = bore.deck_m - 2.0 * self.spec.crankshafts[0].throw_m - 0.55 * bore.size_m;
        let (crown_m, outside) = (crown_m.min(roof_m), 0.5 + WALL_BORES);
        self.fill(bore, [-outside, outside], [skirt_m, top_m], BLOCK);
        self.fill(bore, [-0.5, 0.5], [skirt_m, crown_m], CRANKCASE);

        let heat = ((cylinder.temperature_k - 500.0) / 1_900.0).clamp(0.0, 1.0);
        let gas = COLD_GAS.lerp(HOT_GAS, heat as f32);
        self.fill(bore, [-0.5, 0.5], [crown_m, roof_m], gas);
        let reach = cylinder.flame_progress.sqrt();
        let front_m = roof_m - reach * (roof_m - crown_m);
        self.fill(bore, [-0.5 * reach, 0.5 * reach], [front_m, roof_m], FLAME);
        let plug = if reach > 0.0 { AMBER } else { DIM_TEXT };
        let plug_top_m = top_m + 0.06 * bore.size_m;
        self.fill(bore, [-0.03, 0.03], [roof_m, plug_top_m], plug);

        for (side, lift_m, color) in [
            (-1.0, cylinder.intake_lift_m, BLUE),
            (1.0, cylinder.exhaust_lift_m, RED),
        ] {
            let opening = (lift_m / (0.06 * bore.size_m)).clamp(0.0, 1.0);
            let port = CRANKCASE.lerp(color, 0.15 + 0.7 * opening as f32);
            // The port's throat and duct, then the valve's stem and head.
            for (across, up_bores, drop_m, color) in [
                ([0.11, 0.41], [0.0, 0.2], 0.0, port),
                ([0.11, outside], [0.1, 0.28], 0.0, port),
                ([0.24, 0.28], [0.0, 0.56], lift_m, ALLOY),
                ([0.09, 0.43], [-0.02, 0.025], lift_m, ALLOY),
            ] {
                let up_m = up_bores.map(|bores| roof_m + bores * bore.size_m - drop_m);
                self.fill(bore, across.map(|bores| bores * side), up_m, color);
            }
        }
    }

    fn crank(&mut self, index: usize, cylinder: &CylinderView) {
        let Journal::Crank { crankshaft, .. } = self.spec.cylinders[index].journal else {
            return;
        };
        let crankshaft = &self.spec.crankshafts[crankshaft];
        let (centre_m, throw_m) = (DVec2::from(crankshaft.position_m), crankshaft.throw_m);
        let pin_m = DVec2::from(cylinder.crank_pin_m);
        self.disc(centre_m.lerp(pin_m, -0.5), 0.95 * throw_m, IRON);
        self.bar([centre_m, pin_m], 1.04 * throw_m, IRON);
        self.disc(centre_m, 0.3 * throw_m, BLOCK);
    }

    fn piston(&mut self, index: usize, cylinder: &CylinderView) {
        let (ref bore, crown_m) = self.bore_and_crown_m(index, cylinder);
        let [big_end_m, small_end_m] =
            [cylinder.crank_pin_m, cylinder.wrist_pin_m].map(DVec2::from);
        let throw_m = self.spec.crankshafts[0].throw_m;
        self.bar([big_end_m, small_end_m], 0.15 * bore.size_m, STEEL);
        self.disc(big_end_m, 0.52 * throw_m, STEEL);
        self.disc(big_end_m, 0.3 * throw_m, BLOCK);
        let height_m = self.spec.cylinders[index].piston.pin_to_crown_m + 0.22 * bore.size_m;
        self.fill(bore, [-0.49, 0.49], [crown_m - height_m, crown_m], ALLOY);
        for depth_bores in [0.05, 0.11] {
            let ring_m = [depth_bores + 0.02, depth_bores].map(|it| crown_m - it * bore.size_m);
            self.fill(bore, [-0.49, 0.49], ring_m, IRON);
        }
        self.disc(small_end_m, 0.09 * bore.size_m, IRON);
    }
}
