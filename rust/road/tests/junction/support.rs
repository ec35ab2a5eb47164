//! Roads to join, and measures of what is built of them.

use backroads_road::junction::{
    Junction, JunctionError, JunctionLayout, JunctionRoad, JunctionSettings, Lines, Markings,
};
use backroads_road::{
    Algorithm, MeshPiece, Road, RoadPart, RoadSettings, SurveyPoint, WayPoint, WayPointOptions,
};
use glam::{DAffine3, DMat2, DVec2, DVec3, Vec3Swizzles};

/// A road's cross-section.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    pub width_m: f64,
    pub roll_rad: f64,
    pub crown_m: f64,
    pub shoulder_m: f64,
    pub has_kerbs: bool,
}

pub const PLAIN: Kind = Kind {
    width_m: 8.0,
    roll_rad: 0.0,
    crown_m: 0.0,
    shoulder_m: 0.0,
    has_kerbs: false,
};

pub fn way_points(places_m: &[DVec3], kind: Kind, is_closed: bool) -> Vec<WayPoint> {
    let survey = places_m.iter().map(|&position_m| SurveyPoint {
        position_m,
        width_m: kind.width_m,
        roll_rad: kind.roll_rad,
        starts_section: false,
        is_bridge: false,
    });
    WayPoint::from_survey(&survey.collect::<Vec<_>>(), is_closed)
}

pub fn lay(places_m: &[DVec3], kind: Kind, is_closed: bool) -> Road {
    let mut settings = RoadSettings::new(Algorithm::Road);
    settings.course.segments = 16;
    (settings.concave_m, settings.end_concave_m) = (-kind.crown_m, -kind.crown_m);
    (settings.shoulder_width_m, settings.use_kerbs) = (kind.shoulder_m, kind.has_kerbs);
    let mut road = Road::new(settings).unwrap();
    let options = WayPointOptions {
        use_curve: true,
        is_closed,
    };
    road.set_way_points(way_points(places_m, kind, is_closed), options);
    road
}

pub fn road(places_m: &[[f64; 3]], kind: Kind) -> Road {
    let places_m: Vec<_> = places_m.iter().copied().map(DVec3::from).collect();
    lay(&places_m, kind, false)
}

/// A level road from `from_m` to 100 m out from zero.
pub fn spoke(bearing_degrees: f64, from_m: f64, kind: Kind) -> Road {
    let (x, z) = bearing_degrees.to_radians().sin_cos();
    road(
        &[from_m, 100.0].map(|out_m| [x * out_m, 0.0, z * out_m]),
        kind,
    )
}

pub fn layout(roads: &[Road], hint_m: DVec3) -> Result<JunctionLayout, JunctionError> {
    let markings = Markings {
        lane_count: 2,
        lines: Lines::DashedCentre,
    };
    let member = |road| JunctionRoad::new(road, DAffine3::IDENTITY, markings);
    let members: Vec<_> = roads.iter().map(member).collect();
    JunctionLayout::new(&members, hint_m, &JunctionSettings::default())
}

/// A junction and its roads, with the triangles of each that face up, in the junction's space.
pub struct Scene {
    pub junction: Junction,
    pub tops: Vec<[DVec3; 3]>,
    pub road_tops: Vec<[DVec3; 3]>,
}

pub fn join(roads: &mut [Road], hint_m: DVec3) -> Result<Scene, JunctionError> {
    let junction = layout(roads, hint_m)?.build()?;
    let mut road_tops = Vec::new();
    for (number, road) in roads.iter_mut().enumerate() {
        let arms = junction.layout.arms.iter().filter(|arm| arm.road == number);
        road.set_gaps(arms.map(|arm| arm.gap).collect());
        for piece in road.build().pieces {
            road_tops.extend(tops(&piece, piece.anchor_m - junction.layout.anchor_m));
        }
    }
    let pieces = pieces(&junction);
    let own = pieces.iter().flat_map(|piece| tops(piece, DVec3::ZERO));
    Ok(Scene {
        tops: own.collect(),
        junction,
        road_tops,
    })
}

pub fn pieces(junction: &Junction) -> Vec<MeshPiece> {
    let verges = junction.verges().into_iter().map(|(_, piece)| piece);
    verges.chain([junction.lanes()]).collect()
}

fn tops(piece: &MeshPiece, offset_m: DVec3) -> impl Iterator<Item = [DVec3; 3]> {
    let surfaces = piece.surfaces.iter();
    surfaces
        .filter(|surface| surface.part != RoadPart::Sides)
        .flat_map(|surface| surface.mesh.triangles())
        .map(move |corners_m| corners_m.map(|at_m| at_m.as_dvec3() + offset_m))
        .filter(|[a, b, c]| (c - a).cross(b - a).y > 0.0)
}

pub fn height_m(triangles: &[[DVec3; 3]], at_m: DVec2) -> Option<f64> {
    let heights_m = triangles.iter().filter_map(|&[a, b, c]| {
        let shares = DMat2::from_cols((b - a).xz(), (c - a).xz()).inverse() * (at_m - a.xz());
        let is_inside = shares.min_element() >= -1e-9 && shares.element_sum() <= 1.0 + 1e-9;
        is_inside.then_some(a.y + shares.x * (b.y - a.y) + shares.y * (c.y - a.y))
    });
    heights_m.reduce(f64::max)
}

impl Scene {
    /// Infinite over a hole.
    pub fn ground_m(&self, at_m: DVec2) -> f64 {
        let heights_m = [&self.tops, &self.road_tops].map(|tops| height_m(tops, at_m));
        let highest_m = heights_m.into_iter().flatten().reduce(f64::max);
        highest_m.unwrap_or(f64::INFINITY)
    }

    /// The greatest rise between 0.5 mm before a join and 0.5 mm after, verges included.
    pub fn worst_step_m(&self) -> f64 {
        let mut worst_m: f64 = 0.0;
        for arm in &self.junction.layout.arms {
            let out_m = arm.mouth.forward().xz() * 0.0005;
            for column in -20..=20 {
                let left_m = (arm.half_width_m() - 0.05) * f64::from(column) / 20.0;
                // The join leans with its ring, so it is found at the height of the surface.
                let mut up_m = 0.0;
                for reach in [100.0, 10.0, 2.0] {
                    let at_m = arm.mouth.place_m(DVec2::new(left_m, up_m));
                    let ground_m = height_m(&self.road_tops, at_m.xz() + reach * out_m);
                    up_m += ground_m.map_or(0.0, |ground_m| ground_m - at_m.y);
                }
                let at_m = arm.mouth.place_m(DVec2::new(left_m, up_m)).xz();
                let road_m = height_m(&self.road_tops, at_m + out_m).unwrap_or(f64::INFINITY);
                let own_m = height_m(&self.tops, at_m - out_m).unwrap_or(f64::NEG_INFINITY);
                worst_m = worst_m.max((road_m - own_m).abs());
            }
        }
        worst_m
    }
}
