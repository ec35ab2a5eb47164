//! A road's settings and way points, and the path and shape that follow from them.

use std::sync::Arc;

use backroads_base::InvalidValue;
use glam::{DAffine3, DVec3};

use crate::algorithm::{corner, custom_script};
use crate::junction::{Gap, Gaps};
use crate::path::{SweepSize, WayPointPath};
use crate::sweep;
use crate::verge::Narrowing;
use crate::{
    Algorithm, Bearing, Bed, Course, MeshPiece, RoadMesh, RoadPath, RoadSettings, RoadShape,
    ShapeWarning, Stretch, SubMesh, WayPoint, WayPointOptions,
};

/// One road. What an edit leaves alone keeps its `Arc`.
#[derive(Debug)]
pub struct Road {
    settings: RoadSettings,
    sub_meshes: Vec<SubMesh>,
    shape: Arc<RoadShape>,
    shape_warnings: Vec<ShapeWarning>,
    /// The path where way points give none.
    own_path: RoadPath,
    way_point_path: WayPointPath,
    narrowing: Narrowing,
    gaps: Gaps,
}

impl Default for Road {
    fn default() -> Self {
        Self::new(RoadSettings::new(Algorithm::Road)).expect("the defaults are valid")
    }
}

impl Road {
    /// A road with no way points.
    pub fn new(settings: RoadSettings) -> Result<Self, InvalidValue> {
        settings.check()?;
        let mut shape_warnings = Vec::new();
        let shape = RoadShape::new(&settings, &[], &mut shape_warnings);
        let mut road = Self {
            own_path: own_path(&settings, &shape, &[]),
            way_point_path: WayPointPath::new(sweep_size(&settings, &shape)),
            shape: Arc::new(shape),
            shape_warnings,
            sub_meshes: Vec::new(),
            gaps: Gaps::default(),
            narrowing: Narrowing::default(),
            settings,
        };
        road.fit_to_path();
        Ok(road)
    }

    /// Takes new settings, or names the one that cannot be used and changes nothing.
    pub fn set_settings(&mut self, settings: RoadSettings) -> Result<(), InvalidValue> {
        if settings != self.settings {
            settings.check()?;
            self.settings = settings;
            self.reshape();
        }
        Ok(())
    }

    /// Takes the geometry of Custom Script.
    pub fn set_sub_meshes(&mut self, sub_meshes: Vec<SubMesh>) {
        self.sub_meshes = sub_meshes;
        self.reshape();
    }

    /// Takes a new list of way points. Stretches that come out as before are kept, so a road
    /// may grow at its end, and lose [`SPANS_PER_STRETCH`](crate::SPANS_PER_STRETCH) points at a
    /// time from its start, without being built again.
    pub fn set_way_points(&mut self, points: Vec<WayPoint>, options: WayPointOptions) {
        self.way_point_path.set_points(points, options);
        self.fit_to_path();
    }

    /// Takes the way points of a part of a longer, curved road. The first and the last only show
    /// how it runs on, so a stretch at an end has no cap, and is kept when the part grows past it.
    pub fn set_excerpt(&mut self, points: Vec<WayPoint>) {
        self.way_point_path.set_excerpt(points);
        self.fit_to_path();
    }

    /// Changes one of the way points last set, at a cost that does not depend on their number.
    pub fn move_way_point(&mut self, index: usize, point: WayPoint) {
        self.way_point_path.move_point(index, point);
        self.fit_to_path();
    }

    /// Says why some or all of `points` would not be built, with this many `segments`.
    pub fn check_way_points(
        &self,
        points: &[WayPoint],
        is_closed: bool,
        segments: i64,
    ) -> Result<(), ShapeWarning> {
        let sweep_size =
            sweep_size(&self.settings, &self.shape).ok_or(ShapeWarning::TooFewWayPoints)?;
        let segments = segments as usize;
        WayPointPath::check(
            SweepSize {
                segments,
                ..sweep_size
            },
            points,
            is_closed,
        )
    }

    /// Takes the lengths that junctions stand in for. The path stays whole.
    pub fn set_gaps(&mut self, gaps: Vec<Gap>) {
        if gaps != self.gaps.list {
            self.gaps.list = gaps;
            self.fit_to_path();
        }
    }

    /// The stretches to build: the path's, narrowed in tight bends, less the gaps. There may be none.
    pub fn built_stretches(&self) -> &[Arc<crate::Stretch>] {
        self.gaps.stretches(self.narrowing.stretches(self.path()))
    }

    /// The settings in use.
    pub fn settings(&self) -> &RoadSettings {
        &self.settings
    }

    /// Whether way points give the path.
    pub fn follows_way_points(&self) -> bool {
        self.way_point_path.path().is_some()
    }

    /// Whether it was given any way points, usable or not.
    pub fn has_way_points(&self) -> bool {
        !self.way_points().is_empty()
    }

    pub(crate) fn way_points(&self) -> &[WayPoint] {
        self.way_point_path.given().0
    }

    pub(crate) fn way_point_options(&self) -> WayPointOptions {
        self.way_point_path.given().1
    }

    /// The centre line.
    pub fn path(&self) -> &RoadPath {
        self.way_point_path.path().unwrap_or(&self.own_path)
    }

    /// What is built along it.
    pub fn shape(&self) -> &Arc<RoadShape> {
        &self.shape
    }

    /// The ground that each piece of one of its stretches needs, when its own space has the true
    /// `pose`. A pose that is flat or not finite needs none.
    pub fn beds(&self, stretch: &Stretch, pose: DAffine3) -> Vec<Bed> {
        if !pose.is_finite() || !pose.inverse().is_finite() {
            return Vec::new();
        }
        let algorithm = self.settings.algorithm;
        let is_slab = algorithm.is_slab() || algorithm == Algorithm::Corner;
        self.shape.beds(stretch, pose, is_slab)
    }

    /// The width of the lanes, or of a whole section that has none, `distance_m` along the path.
    pub fn width_at_m(&self, distance_m: f64) -> f64 {
        let ring = self.path().ring_at(distance_m);
        match self.shape.section() {
            Some(_) if self.settings.algorithm.is_slab() => ring.scale,
            Some(section) => {
                let across_m = section.points.iter().map(|point| point.in_ring_m(&ring).x);
                let extreme_m = |pick| across_m.clone().reduce(pick).unwrap_or_default();
                extreme_m(f64::max as fn(f64, f64) -> f64) - extreme_m(f64::min)
            }
            None => ring.scale,
        }
    }

    /// What is odd about the settings and way points. Building a stretch may find more.
    pub fn warnings(&self) -> Vec<ShapeWarning> {
        let uses_course = self.settings.algorithm.is_swept() && !self.follows_way_points();
        let of_course = is_course_too_large(&self.settings, &self.shape)
            .then_some(ShapeWarning::CourseTooLarge)
            .or(self.settings.course.warning())
            .filter(|_| uses_course);
        let others = self
            .shape_warnings
            .iter()
            .chain(self.way_point_path.warnings());
        of_course.into_iter().chain(others.copied()).collect()
    }

    /// Builds every stretch.
    pub fn build(&self) -> RoadMesh {
        let mut whole = RoadMesh {
            pieces: Vec::new(),
            warnings: self.warnings(),
        };
        for stretch in self.built_stretches() {
            let solid = self.shape.build(stretch);
            whole.pieces.extend(solid.pieces);
            for warning in solid.warnings {
                warning.add_to(&mut whole.warnings);
            }
        }
        whole
    }

    /// All that is drawn, as one piece in the road's own space.
    pub fn merged_mesh(&self) -> MeshPiece {
        let mut whole = MeshPiece::default();
        (self.build().pieces.iter()).for_each(|piece| whole.append(piece));
        whole
    }

    /// Where the ground should be, when its own space has `pose`. Each strip is an unbroken length
    /// of road on the ground, as points under its -X and +X edges by turns.
    pub fn corridor_m(&self, pose: DAffine3) -> Vec<Vec<DVec3>> {
        let mut strips_m: Vec<Vec<_>> = Vec::new();
        let stretches = self.path().stretches().iter();
        for bed in stretches.flat_map(|stretch| self.beds(stretch, pose)) {
            for [from, to] in (bed.steps()).filter(|[from, _]| from.bearing == Bearing::Ground) {
                match strips_m.last_mut() {
                    Some(strip_m) if strip_m.ends_with(&from.ground_m) => {
                        strip_m.extend(to.ground_m)
                    }
                    _ => strips_m.push([from.ground_m, to.ground_m].concat()),
                }
            }
        }
        strips_m
    }

    fn reshape(&mut self) {
        self.shape_warnings.clear();
        let shape = RoadShape::new(&self.settings, &self.sub_meshes, &mut self.shape_warnings);
        self.own_path = own_path(&self.settings, &shape, &self.sub_meshes);
        self.way_point_path
            .set_sweep_size(sweep_size(&self.settings, &shape));
        if shape != *self.shape {
            self.shape = Arc::new(shape);
        }
        self.fit_to_path();
    }

    fn fit_to_path(&mut self) {
        let path = self.way_point_path.path().unwrap_or(&self.own_path);
        let verge = self.shape.section().and_then(|section| section.verge);
        self.narrowing.update(path, verge);
        self.gaps.cut(path, self.narrowing.stretches(path));
    }
}

/// How far toward +X the middle of a lane lies, in widths of the road. Lane 0 is the rightmost.
pub fn lane_offset(lane: usize, lane_count: usize) -> f64 {
    (lane as f64 + 0.5) / lane_count as f64 - 0.5
}

fn own_path(settings: &RoadSettings, shape: &RoadShape, sub_meshes: &[SubMesh]) -> RoadPath {
    RoadPath::through(match settings.algorithm {
        Algorithm::Corner => corner::rings(settings),
        Algorithm::CustomScript => custom_script::rings(sub_meshes),
        _ if is_course_too_large(settings, shape) => Course::default().rings(settings.end_scales()),
        _ => settings.course.rings(settings.end_scales()),
    })
}

fn is_course_too_large(settings: &RoadSettings, shape: &RoadShape) -> bool {
    let course = &settings.course;
    let most_m = course.length_m + course.end_height_m.hypot(course.end_offset_m);
    sweep_size(settings, shape).is_some_and(|sweep_size| sweep_size.is_too_large(1, most_m))
}

fn sweep_size(settings: &RoadSettings, shape: &RoadShape) -> Option<SweepSize> {
    shape.section().map(|section| SweepSize {
        segments: settings.course.segments as usize,
        blends: section.blends(),
        vertices_per_ring: section.points.len(),
        vertices_per_m: sweep::vertices_per_m(section),
    })
}
