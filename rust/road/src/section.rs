//! The cross-section that an algorithm sweeps.

use std::ops::Range;

use glam::DVec2;

use crate::verge::Verge;
use crate::{Ring, RoadPart};

/// A corner of a cross-section. Each pair holds its value at the road's start and at its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SectionPoint {
    pub fixed_m: [DVec2; 2],
    /// Multiplied by a ring's scale, and added.
    pub scaled: [DVec2; 2],
    /// The texture coordinate across the road.
    pub u: f64,
}

impl SectionPoint {
    /// A point that moves from `start` to `end` along the road, and grows with the scale.
    pub fn scaled(start: DVec2, end: DVec2, u: f64) -> Self {
        Self {
            fixed_m: [DVec2::ZERO; 2],
            scaled: [start, end],
            u,
        }
    }

    /// Its place in `ring`'s plane.
    #[inline]
    pub fn in_ring_m(&self, ring: &Ring) -> DVec2 {
        let blend = |[start, end]: [DVec2; 2]| start + (end - start) * ring.progress;
        blend(self.fixed_m) + blend(self.scaled) * ring.scale
    }
}

/// How a strip's faces are made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum StripKind {
    Plain,
    /// Its last point is its first, and shading runs on across the join.
    Loop,
    /// Split lengthwise where it twists, so that wheels meet no ridge.
    Deck,
}

/// A run of points that is shaded smoothly. One that runs toward +X faces +Y.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Strip {
    pub part: RoadPart,
    pub finish: StripKind,
    pub points: Range<usize>,
}

/// A guard rail's post, which hangs from a point of the section.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Post {
    pub point: usize,
    /// From that point to the middle of the post's top.
    pub offset_m: DVec2,
}

/// Outlines that run clockwise, with +X to the right and +Y up.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct CrossSection {
    pub points: Vec<SectionPoint>,
    pub strips: Vec<Strip>,
    /// Clockwise triangles that fill the outlines. At most one edge of each lies on a deck.
    pub cap: Vec<[usize; 3]>,
    pub posts: Vec<Post>,
    /// What a ring's insets apply to.
    pub verge: Option<Verge>,
    /// Whether its first and last rings must meet another mesh, and so are never pinched.
    pub keeps_ends: bool,
}

impl CrossSection {
    /// Adds a strip, and returns the numbers of its points.
    pub fn add(
        &mut self,
        part: RoadPart,
        finish: StripKind,
        points: impl IntoIterator<Item = SectionPoint>,
    ) -> Range<usize> {
        let start = self.points.len();
        self.points.extend(points);
        let points = start..self.points.len();
        self.strips.push(Strip {
            part,
            finish,
            points: points.clone(),
        });
        points
    }

    /// Adds a flat face between two points that it already has.
    pub fn join(&mut self, part: RoadPart, from: usize, to: usize) {
        let ends = [(from, 0.0), (to, 1.0)].map(|(index, u)| SectionPoint {
            u,
            ..self.points[index]
        });
        self.add(part, StripKind::Plain, ends);
    }

    /// Caps the band between two strips of as many points, which run opposite ways.
    pub fn cap_between(&mut self, upper: Range<usize>, lower: Range<usize>) {
        for step in 0..upper.len() - 1 {
            let (above, below) = (upper.start + step, lower.end - 1 - step);
            self.cap.push([above, above + 1, below]);
            self.cap.push([above + 1, below - 1, below]);
        }
    }

    /// Whether it differs between the road's start and its end.
    pub fn blends(&self) -> bool {
        let differs = |[start, end]: [DVec2; 2]| start != end;
        let mut points = self.points.iter();
        points.any(|point| differs(point.fixed_m) || differs(point.scaled))
    }
}
