//! Tube: a pipe, or a slice of one.

use glam::DVec2;

use crate::section::{CrossSection, SectionPoint, StripKind};
use crate::{RoadPart, RoadSettings, ShapeWarning};

/// The bore that a wall as thick as the radius leaves, as a share of the radius.
const LEAST_BORE: f64 = 0.01;

const LEAST_SLICE_DEGREES: f64 = 0.01;

pub fn section(settings: &RoadSettings, warnings: &mut Vec<ShapeWarning>) -> CrossSection {
    let mut section = CrossSection::default();
    let sides = settings.rotation_segments as usize;
    let start_degrees = settings.slice_degrees.min_element();
    let span_degrees = (settings.slice_degrees.max_element() - start_degrees).min(360.0);
    if span_degrees < LEAST_SLICE_DEGREES {
        warnings.push(ShapeWarning::EmptySlice);
        return section;
    }
    if span_degrees / sides as f64 >= 180.0 {
        warnings.push(ShapeWarning::TooFewSides);
        return section;
    }
    if settings.thickness_m >= settings.radius_m.min(settings.end_radius_m) {
        warnings.push(ShapeWarning::WallTooThick);
    }

    let outer_m = [settings.radius_m, settings.end_radius_m];
    let inner_m = outer_m.map(|outer_m| (outer_m - settings.thickness_m).max(outer_m * LEAST_BORE));
    let is_whole = span_degrees == 360.0;
    let finish = if is_whole {
        StripKind::Loop
    } else {
        StripKind::Plain
    };
    let directions = || arc(start_degrees, span_degrees, sides);
    let point = |[start_m, end_m]: [f64; 2], outward: DVec2, u| {
        SectionPoint::scaled(outward * start_m, outward * end_m, u)
    };
    let outside = directions().map(|(outward, u)| point(outer_m, outward, u));
    let inside = directions()
        .rev()
        .map(|(outward, u)| point(inner_m, outward, 1.0 - u));
    let outside = section.add(RoadPart::Main, finish, outside);
    let inside = section.add(RoadPart::Main, finish, inside);
    if !is_whole {
        section.join(RoadPart::Sides, outside.end - 1, inside.start);
        section.join(RoadPart::Sides, inside.end - 1, outside.start);
    }
    section.cap_between(outside, inside);
    section
}

/// The direction of each corner, from +X through -Y, with its U. A whole ring ends exactly where
/// it starts.
pub fn arc(
    start_degrees: f64,
    span_degrees: f64,
    sides: usize,
) -> impl DoubleEndedIterator<Item = (DVec2, f64)> {
    (0..=sides).map(move |corner| {
        let u = corner as f64 / sides as f64;
        let angle_degrees = start_degrees + (span_degrees * u) % 360.0;
        (DVec2::from_angle(-angle_degrees.to_radians()), u)
    })
}
