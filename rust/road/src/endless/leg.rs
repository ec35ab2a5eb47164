//! The road from one gate to the next.

use glam::{DQuat, DVec2, DVec3, EulerRot, FloatExt, Vec3Swizzles};

use super::country::{Country, direction, heading_rad};
use super::gates::Gate;
use super::lattice::{End, FORBIDDEN, Grid, Lattice, Taste};
use super::meander::{self, Dice, Purpose};
use super::{Settings, fairing, profile};
use crate::{SPANS_PER_STRETCH, WayPoint};

/// The curves between way points are a little tighter and steeper than the points show.
const RADIUS_MARGIN: f64 = 1.03;
const GRADE_MARGIN: f64 = 0.97;
/// Away from its gates, a leg keeps this far inside its strip.
const CLEARANCE_M: f64 = 25.0;
/// A bend of this radius has seven tenths of the largest bank.
const BANKED_RADIUS_M: f64 = 130.0;

/// Up to 79° from the line between the gates, which makes a hairpin of two turns.
const HAIRPIN_SHIFTS: [isize; 23] = [
    -20, -16, -13, -10, -8, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20,
];

/// Up to 45°, for a second try.
const TAME_SHIFTS: [isize; 9] = [-4, -3, -2, -1, 0, 1, 2, 3, 4];
/// Over this many rows, the wished heading turns from a gate's to the leg's own.
const GATE_ROWS: f64 = 6.0;

#[derive(Debug)]
pub struct Leg {
    pub index: i64,
    /// A whole number of stretches. The gate that follows the last is the next leg's first point.
    pub points: Vec<WayPoint>,
    /// Whether each stretch lies within the world.
    pub is_inside: Vec<bool>,
}

impl Leg {
    pub fn new(settings: &Settings, country: &Country, index: i64, gates: [Gate; 2]) -> Self {
        let attempt = |shifts| winding_line_m(settings, country, index, gates, shifts);
        let line_m = attempt(&HAIRPIN_SHIFTS[..]).or_else(|| attempt(&TAME_SHIFTS));
        let line_m = line_m.unwrap_or_else(|| plain_line_m(gates));
        let spans = line_m.len() - 1;
        let steps_m = line_m.array_windows().map(|[from, to]| from.distance(*to));
        let step_m = steps_m.sum::<f64>() / spans as f64;

        let ground_m = country.heights_m(&line_m, 0.0);
        let (floor_m, sea_level_m) = (country.floor_m(), country.sea_level_m());
        let wishes_m: Vec<_> = ground_m.iter().map(|at_m| at_m.max(floor_m)).collect();
        let grade = GRADE_MARGIN * settings.max_grade;
        let heights_m = profile::heights_m(&wishes_m, step_m, grade, gates);
        let fills_m: Vec<_> = (heights_m
            .iter()
            .zip(&ground_m)
            .map(|(top, foot)| top - foot))
        .collect();
        let is_wet: Vec<_> = ground_m.iter().map(|&at_m| at_m < sea_level_m).collect();
        let is_bridge = profile::bridges(&fills_m, &is_wet, settings.bridge_height_m);
        let banks_rad = banks_rad(&line_m, settings.max_bank_degrees.to_radians());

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
        let is_inside = country.bounds();
        let stretches = line_m
            .windows(SPANS_PER_STRETCH + 1)
            .step_by(SPANS_PER_STRETCH);
        Self {
            index,
            points: points.collect(),
            is_inside: (stretches.map(|line_m| line_m.iter().copied().all(&is_inside))).collect(),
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

/// The line that suits the land and the seed, if it can be made to keep the limits.
fn winding_line_m(
    settings: &Settings,
    country: &Country,
    index: i64,
    gates: [Gate; 2],
    shifts: &[isize],
) -> Option<Vec<DVec2>> {
    let chord_m = gates[1].point_m - gates[0].point_m;
    let steps = (chord_m.length() / (0.016 * settings.strip_m())).round();
    let row_m = chord_m.length() / steps;
    let grid = Grid {
        start_m: gates[0].point_m,
        heading_rad: heading_rad(chord_m),
        row_m,
        column_m: row_m / 4.0,
        rows: steps as usize + 1,
        side_columns: 64,
    };
    let ends = gates.map(|gate| End {
        aside_m: 0.0,
        heading_rad: gate.heading_rad - grid.heading_rad,
        height_m: gate.height_m,
    });
    let min_radius_m = RADIUS_MARGIN * settings.min_radius_m;
    let dice = Dice::new(settings.seed, Purpose::Leg, index);
    let mut wished_rad = meander::headings_rad(dice, settings.twistiness, grid.rows - 1);
    for end in ends.iter().rev() {
        wished_rad.reverse();
        for (row, wish_rad) in wished_rad.iter_mut().enumerate() {
            let share = ((row as f64 - 1.0) / GATE_ROWS).clamp(0.0, 1.0);
            *wish_rad = end.heading_rad.lerp(*wish_rad, share);
        }
    }
    let taste = Taste {
        shifts,
        grade: 0.9 * settings.max_grade,
        // The gentlest turn of the lattice must stay open. Fairing widens it.
        min_radius_m: min_radius_m.min(4.0 * row_m),
        dear_radius_m: (1.3 * min_radius_m).max(70.0.lerp(20.0, settings.twistiness)),
        dear_depth_m: 3.5,
        dear_slope: 0.35,
        wished_rad: &wished_rad,
    };
    let toll = |point_m| {
        if is_clear(point_m, gates, 1.6) {
            0.0
        } else {
            FORBIDDEN
        }
    };
    let rough_m = Lattice::survey(country, grid, taste, toll).cheapest_line_m(Some(ends));
    let line_m = fairing::fair_line_m(&rough_m, gates, min_radius_m)?;
    let is_in_strip = line_m.iter().all(|&point_m| is_clear(point_m, gates, 1.0));
    (is_in_strip && keeps_apart(&line_m)).then_some(line_m)
}

/// Whether the arms of every hairpin have room between them.
fn keeps_apart(line_m: &[DVec2]) -> bool {
    let (room_m, neighbours) = (1.5 * CLEARANCE_M, 6);
    line_m.iter().enumerate().all(|(at, one_m)| {
        let mut later_m = line_m.iter().skip(at + neighbours);
        later_m.all(|other_m| one_m.distance_squared(*other_m) > room_m * room_m)
    })
}

/// Whether a point is inside the strip by `margin` times the room that the next legs need.
fn is_clear(point_m: DVec2, gates: [Gate; 2], margin: f64) -> bool {
    gates.iter().zip([1.0, -1.0]).all(|(gate, inward)| {
        let offset_m = point_m - gate.point_m;
        offset_m.y * inward + 0.01 >= margin * (0.2 * offset_m.length()).min(CLEARANCE_M)
    })
}

/// X as a cubic in Z, which ignores the land and always keeps the limits.
fn plain_line_m([from, to]: [Gate; 2]) -> Vec<DVec2> {
    const STEPS: u32 = 1024;
    let chord_m = to.point_m - from.point_m;
    let [leaving_m, arriving_m] = [from, to].map(|gate| {
        let forward = direction(gate.heading_rad);
        forward * (chord_m.y / forward.y) - chord_m
    });
    let points_m = (0..=STEPS).map(|step| {
        let t = f64::from(step) / f64::from(STEPS);
        from.point_m + chord_m * t + (leaving_m * (1.0 - t) - arriving_m * t) * t * (1.0 - t)
    });
    fairing::evenly(&Vec::from_iter(points_m))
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
    let eased = profile::running_mean(&leans, SIDE).into_iter().enumerate();
    let fade = |at: usize| (at.min(line_m.len() - 1 - at) as f64 / 4.0).min(1.0);
    eased.map(|(at, lean)| most_rad * lean * fade(at)).collect()
}
