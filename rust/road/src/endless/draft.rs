//! A leg while it is being planned.
//!
//! The lattice gives every leg a line. Where that needs heavy earthworks, the router looks for a
//! longer one with hairpins, and the better of the two is kept.

use std::sync::Arc;

use glam::{DVec2, Vec3Swizzles};

use super::EndlessSettings;
use super::gates::Gate;
use super::horizontal::{self, CLEARANCE_M};
use super::leg::EndlessLeg;
use super::local_land::{LocalLand, direction};
use crate::alignment::{DesignLimits, FoundRoute, RouteEnd, RouteRequest, RouteSearch};

/// A leg with a deeper cut or a higher fill is worth a search.
const HEAVY_CUT_M: f64 = 14.0;
const HEAVY_FILL_M: f64 = 22.0;
/// The search starts this far from each gate, where it is clear of the next strip.
const LEAD_M: f64 = 100.0;
/// How far to the side of the gates it may go.
const DETOUR_M: f64 = 2500.0;
const SLICES_PER_TURN: u32 = 12;
/// A search is given up after this many, so that a jump never waits long.
const MAX_TURNS: u32 = 45;
/// For each search in turn: how much deeper than the best line it may go, and how it weighs
/// earthwork. One often succeeds where the other fails.
const ATTEMPTS: [(f64, f64); 2] = [(5.0, 1.0), (12.0, 2.0)];

pub struct LegDraft {
    gates: [Gate; 2],
    best: Arc<EndlessLeg>,
    search: Option<RouteSearch>,
    attempts: usize,
    turns: u32,
}

impl LegDraft {
    pub fn new(settings: &EndlessSettings, land: &LocalLand, index: i64, gates: [Gate; 2]) -> Self {
        let line_m = horizontal::line_m(settings, land, index, gates);
        let mut draft = Self {
            gates,
            best: EndlessLeg::new(settings, land, index, gates, &line_m).into(),
            search: None,
            attempts: 0,
            turns: 0,
        };
        draft.start_search(settings, land);
        draft
    }

    /// Works for a few milliseconds, and gives the leg once it is finished.
    pub fn revise(
        &mut self,
        settings: &EndlessSettings,
        land: &LocalLand,
    ) -> Option<Arc<EndlessLeg>> {
        if let Some(search) = &mut self.search {
            self.turns += 1;
            let outcome = (0..SLICES_PER_TURN).find_map(|_| search.advance());
            if let Some(Ok(found)) = &outcome {
                self.consider(found, settings, land);
            }
            if outcome.is_some() || self.turns == MAX_TURNS {
                self.start_search(settings, land);
            }
        }
        self.search.is_none().then(|| self.best.clone())
    }

    /// Starts the next search, if there is one and the leg is worth it.
    fn start_search(&mut self, settings: &EndlessSettings, land: &LocalLand) {
        let fills_m = self.best.fills_m.iter();
        let [cut_m, fill_m] =
            [-1.0, 1.0].map(|side| fills_m.clone().map(|at_m| side * at_m).fold(0.0, f64::max));
        let is_heavy = cut_m > HEAVY_CUT_M || fill_m > HEAVY_FILL_M;
        let attempt = ATTEMPTS.get(self.attempts).filter(|_| is_heavy);
        self.search = attempt.map(|&(spare_m, weight)| {
            let depths_m = [cut_m + spare_m, fill_m + 2.0 * spare_m];
            let request = request(settings, self.gates, depths_m, weight);
            RouteSearch::new(land.clone(), request, Arc::default())
        });
        (self.attempts, self.turns) = (self.attempts + 1, 0);
    }

    fn consider(&mut self, found: &FoundRoute, settings: &EndlessSettings, land: &LocalLand) {
        let mut rough_m = vec![self.gates[0].point_m];
        rough_m.extend(found.points.iter().map(|point| point.position_m.xz()));
        rough_m.push(self.gates[1].point_m);
        if let Some(line_m) = horizontal::sound_line_m(&rough_m, settings, self.gates) {
            let leg = EndlessLeg::new(settings, land, self.best.index, self.gates, &line_m);
            if earthwork_m2(&leg) < earthwork_m2(&self.best) {
                self.best = leg.into();
            }
        }
    }
}

/// A measure that minds depth more than length, and a cutting more than a viaduct.
fn earthwork_m2(leg: &EndlessLeg) -> f64 {
    let depth_m = |fill_m: &f64| if *fill_m > 0.0 { fill_m / 2.0 } else { -fill_m };
    leg.fills_m
        .iter()
        .map(depth_m)
        .map(|depth_m| depth_m * depth_m)
        .sum()
}

/// A route within the strip, and within a cut and a fill.
fn request(
    settings: &EndlessSettings,
    gates: [Gate; 2],
    [cut_m, fill_m]: [f64; 2],
    earthwork_weight: f64,
) -> RouteRequest {
    let [from, to] = [(gates[0], LEAD_M), (gates[1], -LEAD_M)].map(|(gate, lead_m)| RouteEnd {
        position_m: gate.point_m + direction(gate.heading_rad) * lead_m,
        height_m: Some(gate.height_m + gate.grade * lead_m),
        heading: Some(direction(gate.heading_rad)),
        grade: Some(gate.grade),
    });
    // Fairing and the leg's own heights come after, and need some room.
    let limits = DesignLimits {
        max_grade: 0.94 * settings.max_grade,
        min_radius_m: 1.1 * settings.min_radius_m,
        max_cut_m: cut_m.min(500.0),
        earthwork_weight,
        max_fill_m: fill_m.min(500.0),
        max_bridge_m: settings.strip_m().min(10_000.0),

        widening: 0.0,
        verge_m: 0.8 * CLEARANCE_M,
        ..DesignLimits::default()
    };
    let inset_m = DVec2::new(-DETOUR_M, 1.3 * CLEARANCE_M);
    let least_m = gates[0].point_m.min(gates[1].point_m) + inset_m;
    let most_m = gates[0].point_m.max(gates[1].point_m) - inset_m;
    RouteRequest {
        region_m: vec![
            least_m,
            least_m.with_x(most_m.x),
            most_m,
            most_m.with_x(least_m.x),
        ],
        ..RouteRequest::new(from, to, limits)
    }
}
