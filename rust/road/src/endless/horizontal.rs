//! A leg's course, seen from above.

use glam::{DVec2, FloatExt};

use super::gates::Gate;
use super::lattice::{FORBIDDEN, LatticeEnd, LatticeGrid, LatticeWeights, SearchLattice};
use super::local_land::{LocalLand, direction, heading_rad};
use super::meander::{self, RandomStream, SeededRandom};
use super::{EndlessSettings, fairing};

/// The curves between way points are a little tighter than the points show.
const RADIUS_MARGIN: f64 = 1.03;
/// Away from its gates, a leg keeps this far inside its strip.
pub const CLEARANCE_M: f64 = 25.0;

/// Up to 79° from the line between the gates, which makes a hairpin of two turns.
const HAIRPIN_SHIFTS: [isize; 23] = [
    -20, -16, -13, -10, -8, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20,
];

/// Up to 45°, for a second try.
const TAME_SHIFTS: [isize; 9] = [-4, -3, -2, -1, 0, 1, 2, 3, 4];
/// Over this many rows, the preferred heading turns from a gate's to the leg's own.
const GATE_ROWS: f64 = 6.0;

/// Points at even steps from one gate to the other, on any land.
pub fn line_m(
    settings: &EndlessSettings,
    land: &LocalLand,
    index: i64,
    gates: [Gate; 2],
) -> Vec<DVec2> {
    let attempt = |shifts| winding_line_m(settings, land, index, gates, shifts);
    let line_m = attempt(&HAIRPIN_SHIFTS[..]).or_else(|| attempt(&TAME_SHIFTS));
    line_m.unwrap_or_else(|| plain_line_m(gates))
}

/// The line that suits the land and the seed, if it can be made to keep the limits.
fn winding_line_m(
    settings: &EndlessSettings,
    land: &LocalLand,
    index: i64,
    gates: [Gate; 2],
    shifts: &[isize],
) -> Option<Vec<DVec2>> {
    let chord_m = gates[1].point_m - gates[0].point_m;
    let steps = (chord_m.length() / (0.016 * settings.strip_m())).round();
    let row_m = chord_m.length() / steps;
    let grid = LatticeGrid {
        start_m: gates[0].point_m,
        heading_rad: heading_rad(chord_m),
        row_m,
        column_m: row_m / 4.0,
        rows: steps as usize + 1,
        side_columns: 64,
    };
    let ends = gates.map(|gate| LatticeEnd {
        aside_m: 0.0,
        heading_rad: gate.heading_rad - grid.heading_rad,
        height_m: gate.height_m,
    });
    let min_radius_m = RADIUS_MARGIN * settings.min_radius_m;
    let random = SeededRandom::new(settings.seed, RandomStream::Leg, index);
    let mut preferred_rad = meander::headings_rad(random, settings.twistiness, grid.rows - 1);
    for end in ends.iter().rev() {
        preferred_rad.reverse();
        for (row, wish_rad) in preferred_rad.iter_mut().enumerate() {
            let share = ((row as f64 - 1.0) / GATE_ROWS).clamp(0.0, 1.0);
            *wish_rad = end.heading_rad.lerp(*wish_rad, share);
        }
    }
    let weights = LatticeWeights {
        shifts,
        grade: 0.9 * settings.max_grade,
        // The gentlest turn of the lattice must stay open. Fairing widens it.
        min_radius_m: min_radius_m.min(4.0 * row_m),
        costly_radius_m: (1.3 * min_radius_m).max(70.0.lerp(20.0, settings.twistiness)),
        costly_depth_m: 3.5,
        costly_slope: 0.35,
        preferred_rad: &preferred_rad,
    };
    let penalty = |point_m| {
        if is_clear(point_m, gates, 1.6) {
            0.0
        } else {
            FORBIDDEN
        }
    };
    let rough_m = SearchLattice::survey(land, grid, weights, penalty).cheapest_line_m(Some(ends));
    sound_line_m(&rough_m, settings, gates)
}

/// A fair line near `rough_m` that keeps the radius, the strip and clear of itself, if there is one.
pub fn sound_line_m(
    rough_m: &[DVec2],
    settings: &EndlessSettings,
    gates: [Gate; 2],
) -> Option<Vec<DVec2>> {
    let line_m = fairing::fair_line_m(rough_m, gates, RADIUS_MARGIN * settings.min_radius_m)?;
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
