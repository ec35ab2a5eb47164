//! Rail: a round bar at each offset.

use super::tube::arc;
use crate::section::{CrossSection, SectionPoint, StripKind};
use crate::{RoadPart, RoadSettings, ShapeWarning};

pub fn section(settings: &RoadSettings, warnings: &mut Vec<ShapeWarning>) -> CrossSection {
    let mut section = CrossSection::default();
    let sides = settings.rotation_segments as usize;
    if sides < 3 {
        warnings.push(ShapeWarning::TooFewSides);
        return section;
    }
    if settings.offsets_m.is_empty() {
        warnings.push(ShapeWarning::NoRails);
    }
    for &centre_m in &settings.offsets_m {
        let points = arc(settings.rotation_offset_degrees, 360.0, sides).map(|(outward, u)| {
            let point_m = centre_m + outward * settings.radius_m;
            SectionPoint::scaled(point_m, point_m, u)
        });
        let first = section.add(RoadPart::Main, StripKind::Loop, points).start;
        let fan = (first + 1..first + sides - 1).map(|corner| [first, corner, corner + 1]);
        section.cap.extend(fan);
    }
    section
}
