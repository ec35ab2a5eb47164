//! The road from one gate to the next.

use glam::{DQuat, DVec2, DVec3, EulerRot, Vec3Swizzles};

use super::gates::Gate;
use super::local_land::{LocalLand, heading_rad};
use super::{EndlessSettings, fairing, vertical};
use crate::{SPANS_PER_STRETCH, WayPoint};

/// The curves between way points are a little steeper than the points show.
const GRADE_MARGIN: f64 = 0.97;
/// A bend of this radius has seven tenths of the largest bank.
const BANKED_RADIUS_M: f64 = 130.0;
/// The ground must be this far under a bridge's deck, for what lies between the places probed.
const DECK_ROOM_M: f64 = 1.0;

#[derive(Debug)]
pub struct EndlessLeg {
    pub index: i64,
    /// A whole number of stretches. The gate that follows the last is the next leg's first point.
    pub points: Vec<WayPoint>,
    /// Whether each stretch lies within the world.
    pub is_inside: Vec<bool>,
    /// How far each point is above the ground, or above the least height over water.
    pub fills_m: Vec<f64>,
}

impl EndlessLeg {
    /// Gives heights, banks and bridges to a line that runs from one gate to the other.
    pub fn new(
        settings: &EndlessSettings,
        land: &LocalLand,
        index: i64,
        gates: [Gate; 2],
        line_m: &[DVec2],
    ) -> Self {
        let spans = line_m.len() - 1;
        let steps_m = line_m.array_windows().map(|[from, to]| from.distance(*to));
        let step_m = steps_m.sum::<f64>() / spans as f64;

        let ground_m = land.heights_m(line_m, 0.0);
        let (floor_m, sea_level_m) = (land.floor_m(), land.water_m());
        let wishes_m: Vec<_> = ground_m.iter().map(|at_m| at_m.max(floor_m)).collect();
        let grade = GRADE_MARGIN * settings.max_grade;
        let heights_m = vertical::heights_m(&wishes_m, step_m, grade, gates);
        let banks_rad = banks_rad(line_m, settings.max_bank_degrees.to_radians());

        let highest_m = highest_ground_m(land, line_m, settings.deck_width_m);
        let crossings = (0..spans).map(|at| {
            let dip_m = banks_rad[at].abs() * settings.deck_width_m / 2.0;
            let deck_m = heights_m[at].min(heights_m[at + 1]) - dip_m;
            vertical::SpanGround {
                fill_m: (heights_m[at] - ground_m[at]).max(heights_m[at + 1] - ground_m[at + 1]),
                is_wet: ground_m[at].min(ground_m[at + 1]) < sea_level_m,
                has_room: highest_m[at] + DECK_ROOM_M < deck_m,
            }
        });
        let is_bridge = vertical::bridges(&Vec::from_iter(crossings), settings.bridge_height_m);

        let points = (0..spans).map(|at| {
            let station = match at {
                0 => gates[0],
                _ => Gate {
                    point_m: line_m[at],
                    height_m: heights_m[at],
                    heading_rad: heading_rad(line_m[at + 1] - line_m[at - 1]),
                    grade: (heights_m[at + 1] - heights_m[at - 1]) / (2.0 * step_m),
                },
            };
            let pitch_rad = -DVec2::new(1.0, station.grade).to_angle();
            WayPoint {
                position_m: DVec3::new(station.point_m.x, station.height_m, station.point_m.y),
                rotation: DQuat::from_euler(
                    EulerRot::YXZ,
                    station.heading_rad,
                    pitch_rad,
                    banks_rad[at],
                ),
                scale: 1.0,
                auto_heading: false,
                starts_section: false,
                is_bridge: is_bridge[at],
            }
        });
        let is_inside = land.bounds();
        let stretches = line_m
            .windows(SPANS_PER_STRETCH + 1)
            .step_by(SPANS_PER_STRETCH);
        Self {
            index,
            points: points.collect(),
            is_inside: (stretches.map(|line_m| line_m.iter().copied().all(&is_inside))).collect(),
            fills_m: Vec::from_iter((0..=spans).map(|at| heights_m[at] - wishes_m[at])),
        }
    }

    /// The point within the world for which `miss` is least, given its X and Z.
    pub fn best_point(&self, miss: impl Fn(DVec2) -> f64) -> Option<usize> {
        let inside = (0..self.points.len()).filter(|at| self.is_inside[at / SPANS_PER_STRETCH]);
        let misses = inside.map(|at| (miss(self.points[at].position_m.xz()), at));
        misses
            .min_by(|one, other| one.0.total_cmp(&other.0))
            .map(|(_, at)| at)
    }
}

/// The highest ground that is found under each span.
fn highest_ground_m(land: &LocalLand, line_m: &[DVec2], width_m: f64) -> Vec<f64> {
    const SHARES: [f64; 3] = [0.0, 0.5, 1.0];
    let probes_m = line_m.array_windows().flat_map(|[from_m, to_m]| {
        let across_m = (to_m - from_m).normalize().perp() * width_m;
        SHARES.map(|along| SHARES.map(|side| from_m.lerp(*to_m, along) + across_m * (side - 0.5)))
    });
    let ground_m = land.heights_m(&Vec::from_iter(probes_m.flatten()), 0.0);
    let spans = ground_m.chunks(SHARES.len() * SHARES.len());
    Vec::from_iter(spans.map(|span_m| span_m.iter().copied().fold(f64::MIN, f64::max)))
}

/// The roll at each point, which lifts the outside of a bend and fades out at the gates.
fn banks_rad(line_m: &[DVec2], most_rad: f64) -> Vec<f64> {
    const SIDE: usize = 2;
    let leans = fairing::curvatures_per_m(line_m).map(|curvature_per_m| {
        let tightness = curvature_per_m * BANKED_RADIUS_M;
        -tightness / (1.0 + tightness * tightness).sqrt()
    });
    let level = [0.0; SIDE + 1];
    let leans: Vec<_> = level.into_iter().chain(leans).chain(level).collect();
    let eased = vertical::running_mean(&leans, SIDE).into_iter().enumerate();
    let fade = |at: usize| (at.min(line_m.len() - 1 - at) as f64 / 4.0).min(1.0);
    eased.map(|(at, lean)| most_rad * lean * fade(at)).collect()
}
