//! The lines painted on a junction. They match those that `road.gdshader` paints on a road.

use glam::{DVec2, DVec3, DVec4, FloatExt, Vec3Swizzles};

use super::planar::{self, GENTLE_TURN_RAD};
use super::{Arm, Junction, setback};
use crate::path::ring::running_totals;
use crate::surface::Vertex;
use crate::{MeshSurface, RoadPart, UvLayout};

const LINE_WIDTH_M: f64 = 0.15;
const STOP_LINE_WIDTH_M: f64 = 0.4;
const DASH_PERIOD_M: f64 = 9.0;
/// The period of the dashes across the mouth of a minor road.
const SHORT_PERIOD_M: f64 = 1.2;
/// Narrower lanes, and roads, have no lines.
const LEAST_LANE_M: f64 = 2.25;
const LEAST_EDGE_M: f64 = 0.65;
/// From the edge of the road that it guards to a stop line.
const STOP_SHORT_M: f64 = 1.2;

/// A ribbon is this much wider than its line on each side, for the shader to blur it into.
const MARGIN_M: f64 = 0.12;
const LIFT_M: f64 = 0.002;

/// The lines along a road.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lines {
    /// Bare.
    None,
    /// Edge lines, lane lines and a dashed centre line.
    DashedCentre,
    /// Edge lines, lane lines and a double centre line.
    SolidCentre,
    /// Edge lines and lane lines. Traffic heads along the road.
    OneWay,
}

/// A road's lanes and lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Markings {
    /// Both ways together. At least 1.
    pub lane_count: usize,
    /// What is painted.
    pub lines: Lines,
}

/// The side of the road on which traffic arrives at a stop line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopLines {
    /// There are none.
    None,
    /// The driver's right.
    Right,
    /// The driver's left.
    Left,
}

#[derive(Clone, Copy)]
struct LineStyle {
    width_m: f64,
    /// The bare strip down the middle of a double line.
    hollow_m: f64,
    /// The period of its dashes, or 0.
    period_m: f64,
    paint_kind: PaintKind,
}

#[derive(Clone, Copy, PartialEq)]
enum PaintKind {
    Edge,
    Centre,
    /// The dark path that tyres wear.
    Polish,
    /// The same, growing from nothing.
    GrowingPolish,
}

const SOLID: LineStyle = LineStyle {
    width_m: LINE_WIDTH_M,
    hollow_m: 0.0,
    period_m: 0.0,
    paint_kind: PaintKind::Edge,
};

const POLISH: LineStyle = LineStyle {
    width_m: 1.2,
    paint_kind: PaintKind::Polish,
    ..SOLID
};

struct Painter<'a> {
    junction: &'a Junction,
    surface: MeshSurface,
}

/// A ribbon's `layout_m` holds the distance from its middle, its line's width, its hollow's, and
/// its kind: 0 for an edge or lane line, 1 for a centre line, and 2 for the path that tyres wear.
/// U counts its dashes. V is the share of each that is painted, or how deeply a path is worn.
pub fn ribbons(junction: &Junction) -> MeshSurface {
    let mut painter = Painter {
        junction,
        surface: MeshSurface::new(RoadPart::Main),
    };
    let priority = junction.layout.priority();
    for arm in 0..junction.layout.arms.len() {
        painter.edge_line(arm);
        if !priority.is_some_and(|pair| pair.contains(&arm)) {
            painter.minor_lines(arm);
        }
    }
    if let Some(pair) = priority {
        painter.major_lines(pair);
    }
    painter.surface
}

/// How far inside the lanes' edge an arm's edge line runs, if it has one.
fn inset_m(arm: &Arm) -> Option<f64> {
    let has_verge = arm.profile.verge_m() > 0.0;
    let inset_m = if has_verge { 0.12 } else { 0.45 };
    let has_line = arm.mouth.scale / 2.0 - inset_m > LEAST_EDGE_M;
    (has_line && arm.markings.lines != Lines::None).then_some(inset_m)
}

/// The paths that tyres wear in an arm's lanes and then the lines between them,
/// each at a share of the width to the left, looking outward.
fn lane_lines(arm: &Arm) -> Vec<(f64, LineStyle)> {
    let Markings { lane_count, lines } = arm.markings;
    if lines == Lines::None || arm.mouth.scale / (lane_count as f64) < LEAST_LANE_M {
        return Vec::new();
    }
    let sign = if arm.is_outbound { 1.0 } else { -1.0 };
    let dividers = (1..lane_count).map(|divider| {
        let is_centre = lines != Lines::OneWay && divider == lane_count.div_ceil(2);
        let style = match is_centre && lines == Lines::SolidCentre {
            true => LineStyle {
                width_m: 2.4 * LINE_WIDTH_M,
                hollow_m: 0.8 * LINE_WIDTH_M,
                ..SOLID
            },
            false => LineStyle {
                period_m: DASH_PERIOD_M,
                ..SOLID
            },
        };
        let left = sign * (divider as f64 / lane_count as f64 - 0.5);
        let paint_kind = if is_centre {
            PaintKind::Centre
        } else {
            PaintKind::Edge
        };
        (
            left,
            LineStyle {
                paint_kind,
                ..style
            },
        )
    });
    let paths = (0..lane_count).flat_map(|lane| {
        [-0.8, 0.8].map(|wheel_m| {
            (
                (arm.lane_offset_m(lane) + wheel_m) / arm.mouth.scale,
                POLISH,
            )
        })
    });
    paths.chain(dividers).collect()
}

impl Painter<'_> {
    /// Round a corner, or half of it where only one of its roads has such a line.
    fn edge_line(&mut self, corner: usize) {
        let corner = &self.junction.corners[corner];
        let [from_m, to_m] = corner
            .arms
            .map(|arm| inset_m(&self.junction.layout.arms[arm]));
        let (Some(start_m), Some(end_m)) = (from_m.or(to_m), to_m.or(from_m)) else {
            return;
        };
        let rings = corner.rings.iter();
        let marked = rings.filter(|ring| [from_m, to_m][ring.progress.round() as usize].is_some());
        let line_m =
            marked.map(|ring| ring.place_m(-DVec2::X * start_m.lerp(end_m, ring.progress)));
        self.draw(&line_m.map(|at_m| at_m.xz()).collect::<Vec<_>>(), SOLID);
    }

    /// The lanes' lines run on, and short dashes take the edge lines past the other arms.
    fn major_lines(&mut self, arms: [usize; 2]) {
        let junction = self.junction;
        let [from, to] = arms.map(|arm| &junction.layout.arms[arm]);
        for (left, style) in lane_lines(to) {
            self.draw(&junction.line_across_m(arms, [left; 2]), style);
        }
        let (Some(from_m), Some(to_m)) = (inset_m(from), inset_m(to)) else {
            return;
        };
        let edges = [0.5 - from_m / from.mouth.scale, 0.5 - to_m / to.mouth.scale];
        let is_in_the_open = |&at_m: &DVec2| {
            let is_clear = |line_m| planar::distance_to_m(at_m, line_m) > from_m.max(to_m) + 0.3;
            let mut corners = junction.corners.iter();
            junction.deck.height_m(at_m).is_some() && corners.all(|corner| is_clear(&corner.line_m))
        };
        let style = LineStyle {
            period_m: SHORT_PERIOD_M,
            ..SOLID
        };
        for side in [-1.0, 1.0] {
            let line_m = junction.line_across_m(arms, edges.map(|edge| edge * side));
            for run_m in line_m.split(|at_m| !is_in_the_open(at_m)) {
                self.draw(run_m, style);
            }
        }
    }

    /// The lanes' lines run up to a stop line, with an unbroken centre line.
    fn minor_lines(&mut self, index: usize) {
        let layout = &self.junction.layout;
        let arm = &layout.arms[index];
        let stop_m = self.stop_station_m(index);
        let mut centre = 0.0;
        for (left, mut style) in lane_lines(arm) {
            if style.paint_kind == PaintKind::Polish {
                style.paint_kind = PaintKind::GrowingPolish;
            } else if style.paint_kind == PaintKind::Centre {
                (centre, style.period_m) = (left, 0.0);
            }
            let steps = ((arm.setback_m - stop_m) / layout.step_m()).ceil();
            let stations_m =
                (0..=steps as usize).map(|step| stop_m.lerp(arm.setback_m, step as f64 / steps));
            let line_m: Vec<_> = stations_m.map(|at_m| arm.ray_at(at_m, left).at_m).collect();
            self.draw(&line_m, style);
        }
        let Some(inset_m) = inset_m(arm) else {
            return;
        };
        // An arriving driver's right is the arm's left.
        let edge = 0.5 - inset_m / arm.mouth.scale;
        let is_shared = arm.markings.lane_count == 1;
        let lefts = match (layout.stop_lines, arm.markings.lines) {
            (StopLines::None, _) => return,
            (_, Lines::OneWay) if arm.is_outbound => return,
            (_, lines) if lines == Lines::OneWay || is_shared => [-edge, edge],
            (StopLines::Right, _) => [centre, edge],
            (StopLines::Left, _) => [-edge, centre],
        };
        let ends_m = lefts.map(|left| arm.ray_at(stop_m, left).at_m);
        let style = LineStyle {
            width_m: STOP_LINE_WIDTH_M,
            ..SOLID
        };
        self.draw(&planar::divided_m(&ends_m, layout.step_m() / 2.0), style);
    }

    /// Just short of where an arm's edges would meet its neighbours'.
    fn stop_station_m(&self, index: usize) -> f64 {
        let arms = &self.junction.layout.arms;
        let (arm, count) = (&arms[index], arms.len());
        let turns = [
            (setback::corner(arm, &arms[(index + 1) % count]), 0),
            (setback::corner(&arms[(index + count - 1) % count], arm), 1),
        ];
        let corners = turns
            .iter()
            .filter(|(turn, _)| turn.angle_rad() >= GENTLE_TURN_RAD);
        let stations_m = corners.map(|(turn, end)| arm.setback_m - turn.legs_m()[*end]);
        let clear_m = stations_m.fold(arm.mouth.scale / 2.0, f64::max);
        (clear_m + STOP_SHORT_M).min(arm.setback_m - STOP_LINE_WIDTH_M)
    }

    fn draw(&mut self, line_m: &[DVec2], style: LineStyle) {
        if line_m.len() < 2 {
            return;
        }
        let last = line_m.len() - 1;
        let distances_m = running_totals(line_m.windows(2).map(|pair| pair[0].distance(pair[1])));
        let (dashes, painted) = match style.period_m > 0.0 {
            true => ((distances_m[last] / style.period_m).round().max(1.0), 0.4),
            false => (0.0, 1.0),
        };
        let mut row_behind = None;
        for (index, &middle_m) in line_m.iter().enumerate() {
            let chord = |to: usize| (line_m[to] - line_m[to - 1]).normalize_or_zero();
            let heading =
                (chord(index.max(1)) + chord((index + 1).min(last))).normalize_or(DVec2::Y);
            let [right_m, left_m] = [-1.0, 1.0].map(|side| side * (style.width_m / 2.0 + MARGIN_M));
            let place_m = |left_m: f64| {
                let at_m = middle_m + planar::left_of(heading) * left_m;
                self.junction.lifted_m(at_m) + DVec3::Y * LIFT_M
            };
            let row = [right_m, 0.0, left_m].map(|left_m| (left_m, place_m(left_m)));
            let across = (row[2].1 - row[0].1).normalize();
            let ahead_m = self.junction.lifted_m(middle_m + heading * MARGIN_M) + DVec3::Y * LIFT_M;
            let normal = (ahead_m - row[1].1).cross(across).normalize();
            let first = self.surface.next_index();
            for (left_m, position_m) in row {
                let share = distances_m[index] / distances_m[last];
                let (kind, strength) = match style.paint_kind {
                    PaintKind::Edge => (0.0, painted),
                    PaintKind::Centre => (1.0, painted),
                    PaintKind::Polish => (2.0, 1.0),
                    PaintKind::GrowingPolish => (2.0, share),
                };
                let vertex = Vertex {
                    position_m,
                    normal: normal.as_vec3a(),
                    across: across.as_vec3a(),
                    uv: DVec2::new(dashes * share, strength),
                    layout_m: DVec4::new(left_m, style.width_m, style.hollow_m, kind).as_vec4(),
                };
                self.surface.push(vertex, &UvLayout::default());
            }
            if let Some(behind) = row_behind.replace(first) {
                self.surface.stitch(behind, first);
            }
        }
    }
}
