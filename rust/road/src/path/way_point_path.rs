//! Lays a path through way points, and lays again only what an edit touches.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::span;
use crate::{Ring, RoadPath, ShapeWarning, Stretch, WayPoint};

/// The most spans in a stretch. Fewer make an edit cheaper, and the road dearer to draw.
pub const SPANS_PER_STRETCH: usize = 8;

const MAX_VERTICES: f64 = 16e6;
const MAX_LENGTH_M: f64 = 2e7;

/// How way points are joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WayPointOptions {
    /// Whether spans are Bézier curves, and not straight.
    pub use_curve: bool,
    /// Whether a span leads from the last point to the first.
    pub is_closed: bool,
}

/// What a route must know of the section that is swept along it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SweepSize {
    pub segments: usize,
    /// Whether the section needs each ring's progress, which changes when a point is added.
    pub blends: bool,
    pub vertices_per_ring: usize,
    /// What length alone adds: posts, and the rings that cut a long segment.
    pub vertices_per_m: f64,
}

impl SweepSize {
    /// Whether a road of this many spans and metres would exhaust memory.
    pub fn is_too_large(&self, spans: usize, length_m: f64) -> bool {
        // An empty section has no vertices, but its rings take room too.
        let in_rings = spans * self.segments * self.vertices_per_ring.max(8);
        in_rings as f64 + length_m * self.vertices_per_m > MAX_VERTICES || length_m > MAX_LENGTH_M
    }
}

/// All that decides a stretch.
#[derive(Debug, PartialEq)]
struct StretchInput {
    /// The rings at its way points.
    knots: Vec<Ring>,
    /// Those at the way point before and the one after.
    neighbours: [Option<Ring>; 2],
    segments: usize,
    use_curve: bool,
}

#[derive(Debug, Default)]
pub struct WayPointPath {
    /// Empty for an algorithm that takes no way points.
    sweep_size: Option<SweepSize>,
    options: WayPointOptions,
    given: Vec<WayPoint>,
    /// Whether the first and last spans only show how the road runs on, and are not laid.
    is_excerpt: bool,
    /// Those that can be used. Span `n` leads from point `n` to the next.
    points: Vec<WayPoint>,
    /// The spans of each stretch, and what it was laid from.
    plans: Vec<(Range<usize>, StretchInput)>,
    /// Along straight lines between the points.
    length_m: f64,
    path: Option<RoadPath>,
    warnings: Vec<ShapeWarning>,
}

impl WayPointPath {
    pub fn new(sweep_size: Option<SweepSize>) -> Self {
        Self {
            sweep_size,
            ..Self::default()
        }
    }

    /// Says why some or all of `points` would not be laid. It lays nothing.
    pub fn check(
        sweep_size: SweepSize,
        points: &[WayPoint],
        is_closed: bool,
    ) -> Result<(), ShapeWarning> {
        let mut route = Self::default();
        (route.given, route.options.is_closed) = (points.to_vec(), is_closed);
        route.find_spans(sweep_size)?;
        let is_loss = |warning: &ShapeWarning| matches!(warning, ShapeWarning::BadWayPoint(_));
        route.warnings.into_iter().find(is_loss).map_or(Ok(()), Err)
    }

    pub fn path(&self) -> Option<&RoadPath> {
        self.path.as_ref()
    }

    pub fn given(&self) -> (&[WayPoint], WayPointOptions) {
        (&self.given, self.options)
    }

    pub fn warnings(&self) -> &[ShapeWarning] {
        &self.warnings
    }

    pub fn set_sweep_size(&mut self, sweep_size: Option<SweepSize>) {
        if std::mem::replace(&mut self.sweep_size, sweep_size) != sweep_size {
            self.lay();
        }
    }

    pub fn set_points(&mut self, points: Vec<WayPoint>, options: WayPointOptions) {
        (self.given, self.options, self.is_excerpt) = (points, options, false);
        self.lay();
    }

    pub fn set_excerpt(&mut self, points: Vec<WayPoint>) {
        (self.options.use_curve, self.options.is_closed) = (true, false);
        (self.given, self.is_excerpt) = (points, true);
        self.lay();
    }

    pub fn move_point(&mut self, index: usize, point: WayPoint) {
        let old = std::mem::replace(&mut self.given[index], point);
        let count = self.given.len();
        let repeats = |step: usize| point.repeats(&self.given[(index + step) % count]);
        let keeps_spans = self.points.len() == count
            && point.is_usable()
            && point.starts_section == old.starts_section
            && !repeats(1)
            && !repeats(count - 1);
        let (Some(sweep_size), Some(_), true) = (self.sweep_size, &self.path, keeps_spans) else {
            return self.lay();
        };
        let chords_m =
            |route: &Self| route.chord_m(index) + route.chord_m((index + count - 1) % count);
        self.length_m -= chords_m(self);
        self.points[index] = point;
        self.length_m += chords_m(self);
        if sweep_size.is_too_large(count, self.length_m) {
            return self.lay();
        }

        // It turns its neighbours, which changes their spans, whose rings the next spans read.
        for span in (0..6).map(|step| (index + 3 * count + step - 3) % count) {
            let stretch = self.plans.partition_point(|(spans, _)| spans.end <= span);
            let Some((spans, laid)) = self.plans.get(stretch) else {
                continue;
            };
            let plan = self.plan(spans.clone(), sweep_size);
            if let (true, Some(path)) = (plan != *laid, &mut self.path) {
                path.replace(stretch, plan.stretch());
                self.plans[stretch].1 = plan;
            }
        }
    }

    fn lay(&mut self) {
        let old_stretches = self.path.take().into_iter().flat_map(|path| path.stretches);
        let old_plans = std::mem::take(&mut self.plans).into_iter();
        let old = old_plans.zip(old_stretches);
        let mut old: HashMap<_, _> = old
            .map(|((_, plan), laid)| (plan.key(), (plan, laid)))
            .collect();
        self.warnings.clear();
        let Some(sweep_size) = self.sweep_size.filter(|_| !self.given.is_empty()) else {
            return;
        };
        let spans = match self.find_spans(sweep_size) {
            Ok(spans) => spans,
            Err(warning) => return self.warnings.push(warning),
        };
        let runs = spans.chunk_by(|span, next| span + 1 == *next);
        let mut stretches = Vec::new();
        for spans in runs.flat_map(|run| run.chunks(SPANS_PER_STRETCH)) {
            let spans = spans[0]..spans[0] + spans.len();
            let plan = self.plan(spans.clone(), sweep_size);
            stretches.push(match old.remove(&plan.key()) {
                Some((old_plan, laid)) if old_plan == plan => laid,
                _ => Arc::new(plan.stretch()),
            });
            self.plans.push((spans, plan));
        }
        self.path = Some(RoadPath::new(stretches, self.options.is_closed));
    }

    /// The spans to lay, or why there are none.
    fn find_spans(&mut self, sweep_size: SweepSize) -> Result<Vec<usize>, ShapeWarning> {
        self.keep_usable_points();
        let skipped = usize::from(self.is_excerpt);
        let spans: Vec<_> = (skipped..self.points.len().saturating_sub(2 * skipped))
            .filter(|&span| self.after(span).is_some())
            .collect();
        self.length_m = spans.iter().map(|&span| self.chord_m(span)).sum();
        if spans.is_empty() {
            Err(ShapeWarning::TooFewWayPoints)
        } else if sweep_size.is_too_large(spans.len(), self.length_m) {
            Err(ShapeWarning::TooLarge)
        } else {
            Ok(spans)
        }
    }

    fn keep_usable_points(&mut self) {
        self.points.clear();
        let (mut is_after_gap, mut last_index) = (false, 0);
        for (index, point) in self.given.iter().enumerate() {
            is_after_gap |= point.starts_section;
            if !point.is_usable() {
                ShapeWarning::BadWayPoint(index).add_to(&mut self.warnings);
            } else if !is_after_gap && self.points.last().is_some_and(|last| last.repeats(point)) {
                ShapeWarning::RepeatedWayPoint(index).add_to(&mut self.warnings);
            } else {
                last_index = index;
                self.points.push(WayPoint {
                    starts_section: std::mem::take(&mut is_after_gap),
                    ..*point
                });
            }
        }
        while let [first, .., last] = self.points[..]
            && self.options.is_closed
            && last.repeats(&first)
        {
            ShapeWarning::RepeatedWayPoint(last_index).add_to(&mut self.warnings);
            self.points.pop();
        }
    }

    /// The point that a span from point `index` leads to.
    fn after(&self, index: usize) -> Option<usize> {
        match self.points.get(index + 1) {
            Some(next) => (!next.starts_section).then_some(index + 1),
            None => (self.options.is_closed && index > 0).then_some(0),
        }
    }

    fn before(&self, index: usize) -> Option<usize> {
        let previous = index.checked_sub(1).unwrap_or(self.points.len() - 1);
        self.after(previous).map(|_| previous)
    }

    fn chord_m(&self, span: usize) -> f64 {
        let start_m = self.points[span].position_m;
        self.after(span)
            .map_or(0.0, |next| start_m.distance(self.points[next].position_m))
    }

    fn knot(&self, index: usize, sweep_size: SweepSize) -> Ring {
        let point = &self.points[index];
        let neighbours = [self.before(index), self.after(index)];
        let neighbours_m = neighbours.map(|other| other.map(|other| self.points[other].position_m));
        let count = self.points.len() as f64;
        // A lap has its end values half way round, so that it meets its own start.
        let progress = match (sweep_size.blends, self.options.is_closed) {
            (false, _) => 0.0,
            (true, false) => index as f64 / (count - 1.0),
            (true, true) => 1.0 - (1.0 - 2.0 * index as f64 / count).abs(),
        };
        Ring {
            position_m: point.position_m,
            rotation: point.rotation_between(neighbours_m),
            scale: point.scale,
            progress,
            v: 0.0,
            is_bridge: point.is_bridge,
            insets: Default::default(),
        }
    }

    fn plan(&self, spans: Range<usize>, sweep_size: SweepSize) -> StretchInput {
        let count = self.points.len();
        let knots = (spans.start..=spans.end).map(|index| self.knot(index % count, sweep_size));
        let neighbours = [self.before(spans.start), self.after(spans.end % count)];
        StretchInput {
            knots: knots.collect(),
            neighbours: neighbours.map(|index| index.map(|index| self.knot(index, sweep_size))),
            segments: sweep_size.segments,
            use_curve: self.options.use_curve,
        }
    }
}

impl StretchInput {
    fn key(&self) -> [u64; 3] {
        self.knots[0].position_m.to_array().map(f64::to_bits)
    }

    fn rings(&self, knots: &[Ring]) -> Vec<Ring> {
        let mut rings = Vec::with_capacity((knots.len() - 1) * self.segments + 1);
        rings.push(knots[0]);
        for pair in knots.windows(2) {
            span::extend(
                &mut rings,
                [&pair[0], &pair[1]],
                self.segments,
                self.use_curve,
            );
        }
        rings
    }

    fn stretch(&self) -> Stretch {
        let (first, last) = (self.knots[0], self.knots[self.knots.len() - 1]);
        let before = self.neighbours[0].map(|knot| self.rings(&[knot, first])[self.segments - 1]);
        let after = self.neighbours[1].map(|knot| self.rings(&[last, knot])[1]);
        Stretch::new(self.rings(&self.knots), [before, after], true)
    }
}
