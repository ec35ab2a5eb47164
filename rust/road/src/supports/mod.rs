//! What stands between a road and the ground: walls under its edges, and a bridge's piers.
//!
//! Every length of road on the ground has walls, which are nearly always buried. They show as
//! retaining walls where a lower road's cutting takes the ground away, as abutments where an
//! embankment stops short of a bridge, and where coarse, far ground sags under the road.

mod mesher;

use backroads_base::Foundation;
use glam::{DVec3, Vec3Swizzles};

use crate::bed::CLEARANCE_M;
use crate::{Bearing, Bed, Station};

const PIER_SPACING_M: f64 = 32.0;
/// How far along its bridge a pier may move to clear a road below, in the order tried.
const PIER_SHIFTS_M: [f64; 9] = [0.0, 3.0, -3.0, 6.0, -6.0, 9.0, -9.0, 12.0, -12.0];
/// The room that walls and piers leave beside a road below.
const ROOM_M: f64 = 1.5;
/// A road this much lower is one that passes beneath.
const HEADROOM_M: f64 = 2.0;
/// Near a road that passes beneath, a wall is planned in lengths of this.
const PANEL_M: f64 = 2.0;

/// Where a bed's walls and piers stand. It is cheap to make and compare, unlike their mesh.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Supports {
    /// Each is an unbroken length of road with a wall all round.
    walls: Vec<Vec<SupportFooting>>,
    /// Each is an unbroken length of bridge.
    girders: Vec<Vec<Station>>,
    piers: Vec<SupportFooting>,
    /// How far they all go on below the ground.
    buried_m: f64,
    /// The first place where the ground is above a bridge's deck.
    pub buried_deck_m: Option<DVec3>,
}

/// A station, and the lowest ground under it.
#[derive(Clone, Copy, Debug, PartialEq)]
struct SupportFooting {
    station: Station,
    ground_m: f64,
}

impl Supports {
    /// Plans for a bed that is seen from up to `sight_m`, where the ground is drawn coarsely.
    pub fn plan(bed: &Bed, foundation: &dyn Foundation, sight_m: f64) -> Self {
        let mut supports = Self {
            buried_m: (0.025 * sight_m).clamp(10.0, 200.0),
            ..Self::default()
        };
        let last = bed.stations.len() - 1;
        let mut start = 0;
        for run in bed.stations[..last].chunk_by(|one, next| one.bearing == next.bearing) {
            let end = start + run.len();
            let stations = &bed.stations[start..=end];
            match run[0].bearing {
                Bearing::Ground if bed.is_slab => supports.plan_walls(stations, foundation),
                Bearing::Bridge => {
                    let runs_on = [
                        start == 0 && bed.meets_bridge[0],
                        end == last && bed.meets_bridge[1],
                    ];
                    supports.plan_bridge(stations, runs_on, foundation);
                    supports
                        .girders
                        .extend(bed.is_slab.then(|| stations.to_vec()));
                }
                _ => {}
            }
            start = end;
        }
        supports
    }

    fn plan_walls(&mut self, stations: &[Station], foundation: &dyn Foundation) {
        let mut walls = vec![vec![stations[0]]];
        for [from, to] in stations.array_windows() {
            let length_m = from.centre_m().distance(to.centre_m());
            let middle = from.toward(to, 0.5);
            let radius_m = (length_m + middle.across_m().length()) / 2.0 + ROOM_M;
            let is_near = foundation.has_road_below(beneath_m(middle.centre_m()), radius_m);
            let panels = if is_near {
                (length_m / PANEL_M).ceil().clamp(1.0, 64.0)
            } else {
                1.0
            };
            for panel in (1..=panels as usize).map(|panel| panel as f64) {
                let end = if panel == panels {
                    *to
                } else {
                    from.toward(to, panel / panels)
                };
                let middle = from.toward(to, (panel - 0.5) / panels);
                match walls.last_mut() {
                    Some(wall) if !(is_near && spans_road(&middle, ROOM_M, foundation)) => {
                        wall.push(end)
                    }
                    _ => walls.push(vec![end]),
                }
            }
        }
        let walls = walls.iter().filter(|wall| wall.len() > 1);
        self.walls
            .extend(walls.map(|wall| footings(wall, foundation)));
    }

    fn plan_bridge(
        &mut self,
        stations: &[Station],
        runs_on: [bool; 2],
        foundation: &dyn Foundation,
    ) {
        let decks_m: Vec<_> = stations.iter().flat_map(probes_m).collect();
        let mut grounds_m = decks_m.iter().zip(heights_m(&decks_m, foundation));
        let buried = grounds_m.find(|(deck_m, ground_m)| *ground_m > deck_m.y + 2.0 * CLEARANCE_M);
        self.buried_deck_m = self.buried_deck_m.or(buried.map(|(deck_m, _)| *deck_m));

        let steps_m = stations.array_windows();
        let steps_m = steps_m.map(|[from, to]| from.centre_m().distance(to.centre_m()));
        let distances_m = crate::path::ring::running_totals(steps_m);
        let length_m = distances_m[stations.len() - 1];
        let station_at = |distance_m: f64| {
            let (step, share) = crate::path::ring::locate(&distances_m, distance_m);
            stations[step].toward(&stations[step + 1], share)
        };
        // Where the bridge runs on, the next piece has the other half of the span.
        let [first, last] = runs_on.map(|runs_on| if runs_on { 0.5 } else { 1.0 });
        let count = (length_m / PIER_SPACING_M + 1.0 - first - last)
            .round()
            .clamp(0.0, 256.0);
        let span_m = length_m / (count - 1.0 + first + last);
        let piers = (0..count as usize).filter_map(|pier| {
            let places_m = PIER_SHIFTS_M.map(|shift_m| (first + pier as f64) * span_m + shift_m);
            let places_m = places_m
                .into_iter()
                .filter(|at_m| (0.0..length_m).contains(at_m));
            (places_m.map(station_at)).find(|pier| !spans_road(pier, 2.0 * ROOM_M, foundation))
        });
        let piers = footings(&piers.collect::<Vec<_>>(), foundation).into_iter();
        self.piers.extend(piers.filter(SupportFooting::is_exposed));
    }
}

impl SupportFooting {
    /// Whether there is air under the road.
    fn is_exposed(&self) -> bool {
        let [one_m, other_m] = self.station.underside_m;
        self.ground_m < one_m.y.min(other_m.y) - CLEARANCE_M
    }
}

fn beneath_m(point_m: DVec3) -> DVec3 {
    point_m - DVec3::Y * HEADROOM_M
}

fn probes_m(station: &Station) -> [DVec3; 3] {
    [station.ground_m[0], station.centre_m(), station.ground_m[1]]
}

/// Whether a lower road comes within `room_m` of any part of a cross-section.
fn spans_road(station: &Station, room_m: f64, foundation: &dyn Foundation) -> bool {
    let steps = (station.across_m().length() / PANEL_M)
        .ceil()
        .clamp(1.0, 64.0);
    (0..=steps as usize).any(|step| {
        let point_m = station.ground_m[0] + station.across_m() * (step as f64 / steps);
        foundation.has_road_below(beneath_m(point_m), room_m)
    })
}

fn heights_m(points_m: &[DVec3], foundation: &dyn Foundation) -> Vec<f64> {
    let places_m: Vec<_> = points_m.iter().map(|point_m| point_m.xz()).collect();
    let mut heights_m = vec![0.0; places_m.len()];
    foundation.sample(&places_m, &mut heights_m);
    heights_m
}

fn footings(stations: &[Station], foundation: &dyn Foundation) -> Vec<SupportFooting> {
    let edges_m: Vec<_> = stations.iter().flat_map(|it| it.ground_m).collect();
    let heights_m = heights_m(&edges_m, foundation);
    let footings = stations.iter().zip(heights_m.as_chunks().0);
    let footings = footings.map(|(&station, &[one_m, other_m])| SupportFooting {
        station,
        ground_m: one_m.min(other_m),
    });
    footings.collect()
}
