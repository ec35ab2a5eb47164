//! A road's side of being laid by an endless node.

use backroads_road::{RoadSettings, WayPoint, endless};
use godot::prelude::*;

use crate::road::RoadGenerator;
use crate::road::layer::is_setting_up;

/// Stands in for the default width, on which no car fits.
const TWO_LANES_M: f64 = 7.0;

/// What a tick builds of a new piece that is still far from the target.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Meshes,
    Cutting,
    /// Those of its neighbours, once the terrain has told of the cut.
    Walls,
    /// The colliders, and whatever else is left.
    Rest,
}

impl Stage {
    pub fn next(self) -> Option<Self> {
        match self {
            Self::Meshes => Some(Self::Cutting),
            Self::Cutting => Some(Self::Walls),
            Self::Walls => Some(Self::Rest),
            Self::Rest => None,
        }
    }
}

/// A road with no ends has no end values, and its way points are spaced for a set number of segments.
pub fn suit_to_excerpt(settings: &mut RoadSettings) {
    settings.course.segments = endless::SEGMENTS;
    settings.end_concave_m = settings.concave_m;
    settings.end_radius_m = settings.radius_m;
}

impl RoadGenerator {
    /// Has the road follow `points` in place of its own path, or with `None`, its own again.
    pub(super) fn set_excerpt(&mut self, points: Option<Vec<WayPoint>>) {
        if self.built.excerpt.is_some() != points.is_some() {
            self.inbox.post_settings();
        }
        (self.built.excerpt, self.built.is_paced) = (points, false);
        self.inbox.post_list();
    }

    /// Builds the excerpt before the physics step, and not at the end of the frame.
    pub(super) fn build_excerpt(&mut self, stage: Stage) {
        self.built.is_paced = stage != Stage::Rest;
        match stage {
            _ if is_setting_up(&self.base()) => {}
            Stage::Meshes | Stage::Rest => self.refresh(),
            Stage::Cutting | Stage::Walls => self.follow_ground(),
        }
    }

    /// An excerpt's width, with its shoulders and kerbs.
    pub(super) fn excerpt_deck_width_m(&self) -> f64 {
        self.excerpt_scale() + 2.0 * self.store.chosen().shape.shoulder_width_m + 1.0
    }

    /// The scale of an excerpt's way points.
    pub(super) fn excerpt_scale(&self) -> f64 {
        match self.store.chosen().shape.width_m {
            _ if !self.store.algorithm.is_slab() => 1.0,
            1.0 => TWO_LANES_M,
            width_m => width_m,
        }
    }
}
