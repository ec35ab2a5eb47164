//! Where the road crosses from one strip into the next.
//!
//! Every sixteenth gate is an anchor, which stands where the land round it is easiest to pass
//! through. The gates of a stage, from one anchor to the next, stand on a coarse line that finds
//! the way round mountains and water.

use glam::DVec2;

use super::EndlessSettings;
use super::lattice::{LatticeEnd, LatticeGrid, LatticeWeights, SearchLattice};
use super::local_land::{LocalLand, direction, heading_rad};
use super::meander::{self, RandomStream, SeededRandom};
use super::vertical::{self, LEVEL_RUN_M};

pub const LEGS_PER_STAGE: i64 = 16;

const ROWS_PER_LEG: usize = 4;
const FOOTING_ROUNDS: usize = 3;
/// The share of the largest grade that joins two gates. The rest is for the leg's own use.
const GRADE_SHARE: f64 = 0.82;
/// The share that the road may have at a gate.
const GATE_GRADE_SHARE: f64 = 0.7;

/// A place that the road passes through, with no bend and no bank.
#[derive(Clone, Copy, Debug)]
pub struct Gate {
    pub point_m: DVec2,
    pub height_m: f64,
    pub heading_rad: f64,
    pub grade: f64,
}

/// The anchor that starts stage `index`. Its height is one that the grade can join to each of
/// `parents`, which are other anchors and can be joined to each other.
pub fn anchor(settings: &EndlessSettings, land: &LocalLand, index: i64, parents: &[Gate]) -> Gate {
    const SIDE_ROWS: usize = 32;
    let strip_m = settings.strip_m();
    let (row_m, z_m) = (strip_m / 4.0, (index * LEGS_PER_STAGE) as f64 * strip_m);
    let grid = LatticeGrid {
        start_m: DVec2::new(0.0, z_m - SIDE_ROWS as f64 * row_m),
        heading_rad: 0.0,
        row_m,
        column_m: row_m,
        rows: 2 * SIDE_ROWS + 1,
        side_columns: 24,
    };
    // The first stays by the road's own zero, unless that is a very bad place.
    let mut random = SeededRandom::new(settings.seed, RandomStream::Anchor, index);
    let (liked_x_m, pull_per_m) = match index {
        0 => (0.0, 60.0 / strip_m),
        _ => (
            random.between(-4.0, 4.0) * settings.twistiness * strip_m,
            3.0 / strip_m,
        ),
    };
    let penalty = |point_m: DVec2| match (point_m.y - z_m).abs() < row_m / 2.0 {
        true => ((point_m.x - liked_x_m).abs() * pull_per_m) as f32,
        false => 0.0,
    };
    let weights = coarse_taste(settings, &[-2, -1, 0, 1, 2], &[0.0; 2 * SIDE_ROWS]);
    let line_m = SearchLattice::survey(land, grid, weights, penalty).cheapest_line_m(None);
    let (point_m, mut height_m) = footing(land, DVec2::new(line_m[SIDE_ROWS].x, z_m), None);
    for parent in parents {
        let rise_m = GRADE_SHARE * settings.max_grade * (parent.point_m.y - z_m).abs();
        height_m = height_m.clamp(parent.height_m - rise_m, parent.height_m + rise_m);
    }
    gate(settings, land, point_m, height_m, 0.0)
}

/// The gates of stage `index`, both anchors included.
pub fn stage(
    settings: &EndlessSettings,
    land: &LocalLand,
    index: i64,
    anchors: [Gate; 2],
) -> Vec<Gate> {
    const LEGS: usize = LEGS_PER_STAGE as usize;
    let strip_m = settings.strip_m();
    let grid = LatticeGrid {
        start_m: DVec2::new(0.0, anchors[0].point_m.y),
        heading_rad: 0.0,
        row_m: strip_m / ROWS_PER_LEG as f64,
        column_m: strip_m / (2 * ROWS_PER_LEG) as f64,
        rows: LEGS * ROWS_PER_LEG + 1,
        side_columns: 72,
    };
    let random = SeededRandom::new(settings.seed, RandomStream::Stage, index);
    let preferred_rad = meander::headings_rad(random, settings.twistiness / 3.0, grid.rows);
    let weights = coarse_taste(settings, &[-4, -3, -2, -1, 0, 1, 2, 3, 4], &preferred_rad);
    let ends = anchors.map(|anchor| LatticeEnd {
        aside_m: anchor.point_m.x,
        heading_rad: anchor.heading_rad,
        height_m: anchor.height_m,
    });
    let line_m = SearchLattice::survey(land, grid, weights, |_| 0.0).cheapest_line_m(Some(ends));

    // A gate that the grade holds off the ground looks again, for ground at the height that it got.
    let (mut points_m, mut chords_m, mut heights_m) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..FOOTING_ROUNDS {
        let footings = (0..=LEGS).map(|leg| match leg % LEGS {
            0 => (anchors[leg / LEGS].point_m, anchors[leg / LEGS].height_m),
            _ => footing(
                land,
                line_m[leg * ROWS_PER_LEG],
                heights_m.get(leg).copied(),
            ),
        });
        let wishes_m: Vec<_>;
        (points_m, wishes_m) = footings.unzip();
        chords_m = Vec::from_iter(points_m.array_windows().map(|[from, to]| to - from));
        let rise_m = |chord_m: &DVec2| GRADE_SHARE * settings.max_grade * chord_m.length();
        heights_m = vertical::within_rises(&wishes_m, &Vec::from_iter(chords_m.iter().map(rise_m)));
    }
    let inner = (1..LEGS).map(|leg| {
        let heading_rad = heading_rad(chords_m[leg - 1]).midpoint(heading_rad(chords_m[leg]));
        gate(settings, land, points_m[leg], heights_m[leg], heading_rad)
    });
    [anchors[0]]
        .into_iter()
        .chain(inner)
        .chain([anchors[1]])
        .collect()
}

fn coarse_taste<'a>(
    settings: &EndlessSettings,
    shifts: &'a [isize],
    preferred_rad: &'a [f64],
) -> LatticeWeights<'a> {
    LatticeWeights {
        shifts,
        grade: GRADE_SHARE * settings.max_grade,
        min_radius_m: 0.2 * settings.strip_m(),
        costly_radius_m: 0.15 * settings.strip_m(),
        costly_depth_m: 12.0,
        costly_slope: 0.14,
        preferred_rad,
    }
}

/// The most level dry place on a gate's line near `point_m` and near `liked_m` in height, and the
/// height for a road there.
fn footing(land: &LocalLand, point_m: DVec2, liked_m: Option<f64>) -> (DVec2, f64) {
    const PLACES: i32 = 14;
    const STEP_M: f64 = 25.0;
    let around = [DVec2::ZERO, DVec2::X, DVec2::NEG_X, DVec2::Y, DVec2::NEG_Y];
    let places_m = (-PLACES..=PLACES).map(|place| point_m + DVec2::X * f64::from(place) * STEP_M);
    let probes_m =
        (places_m.clone()).flat_map(|at_m| around.map(|side| at_m + side * 2.0 * STEP_M));
    let ground_m = land.heights_m(&Vec::from_iter(probes_m), STEP_M);
    let floor_m = land.floor_m();
    let footings = places_m.zip(ground_m.chunks(around.len()));
    let footings = footings.map(|(place_m, probes_m)| {
        let height_m = probes_m[0].max(floor_m);
        let unevenness_m: f64 = probes_m.iter().map(|at_m| (at_m - height_m).abs()).sum();
        let astray_m = liked_m.map_or(0.0, |liked_m| (height_m - liked_m).abs());
        let cost = unevenness_m + 3.0 * astray_m + 0.05 * place_m.distance(point_m);
        (cost, (place_m, height_m))
    });
    let best = footings.min_by(|one, other| one.0.total_cmp(&other.0));
    best.expect("there are places").1
}

/// A gate that slopes as the ground does, so far as the legs on each side can afford it.
fn gate(
    settings: &EndlessSettings,
    land: &LocalLand,
    point_m: DVec2,
    height_m: f64,
    heading_rad: f64,
) -> Gate {
    let reach_m = direction(heading_rad) * LEVEL_RUN_M;
    let ground_m = land.heights_m(&[point_m - reach_m, point_m + reach_m], LEVEL_RUN_M / 2.0);
    let floor_m = land.floor_m();
    let slope = (ground_m[1].max(floor_m) - ground_m[0].max(floor_m)) / (2.0 * LEVEL_RUN_M);
    let most =
        (GATE_GRADE_SHARE * settings.max_grade).min((height_m - floor_m).max(0.0) / LEVEL_RUN_M);
    Gate {
        point_m,
        height_m,
        heading_rad,
        grade: slope.clamp(-most, most),
    }
}
