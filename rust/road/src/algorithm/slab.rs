//! Road and Wood Board: bands side by side over a flat underside.

use glam::DVec2;

use crate::section::{CrossSection, Post, SectionPoint, StripKind};
use crate::settings::MIN_SIZE_M;
use crate::verge::Verge;
use crate::{Algorithm, RoadPart, RoadSettings, ShapeWarning};

/// The strips that a hollow top has.
pub const CONCAVE_COLUMNS: usize = 8;

/// From the foot of a kerb to the top of its face, and to its outer edge.
pub const KERB_M: [DVec2; 2] = [DVec2::new(0.04, 0.12), DVec2::new(0.3, 0.12)];

/// The face of a W beam, from bottom to top, as a distance inward from the edge and a height.
pub const BEAM_M: [(f64, f64); 5] = [
    (0.0, 0.44),
    (0.09, 0.52),
    (0.03, 0.595),
    (0.09, 0.67),
    (0.0, 0.75),
];

/// How far a guard rail dives to end in the ground.
pub const RAIL_DIVE_M: f64 = 0.8;

/// From the beam's lower edge, outward and up, to the middle of a post's top.
const POST_OFFSET_M: DVec2 = DVec2::new(0.05, 0.28);

pub fn section(settings: &RoadSettings, warnings: &mut Vec<ShapeWarning>) -> CrossSection {
    let plain = RoadSettings::new(Algorithm::Road);
    let extras = if settings.algorithm == Algorithm::Road {
        settings
    } else {
        &plain
    };
    let concaves_m = [extras.concave_m, extras.end_concave_m];
    if concaves_m[0].max(concaves_m[1]) >= settings.thickness_m {
        warnings.push(ShapeWarning::HollowedThrough);
    }

    let verge = verge(extras);
    let mut bands = vec![(RoadPart::Main, top(concaves_m))];
    for side in [-1.0, 1.0] {
        let placed = verge
            .iter()
            .map(|(part, ends_m)| (*part, beside(side, ends_m)));
        bands.extend(placed);
    }
    let mut section = CrossSection::default();
    let strips: Vec<_> = bands
        .into_iter()
        .map(|(part, points)| {
            let floor: Vec<_> = points
                .iter()
                .rev()
                .map(|point| below(point, settings))
                .collect();
            // Both are decks, so that they twist together and never cross.
            let upper = section.add(part, StripKind::Deck, points);
            let lower = section.add(RoadPart::Sides, StripKind::Deck, floor);
            section.cap_between(upper.clone(), lower.clone());
            (upper, lower)
        })
        .collect();
    let (least, greatest) = (&strips[verge.len()], &strips[2 * verge.len()]);
    section.join(RoadPart::Sides, greatest.0.end - 1, greatest.1.start);
    section.join(RoadPart::Sides, least.1.end - 1, least.0.start);

    let edge_m = verge.last().map_or(0.0, |(_, ends_m)| ends_m[1].x);
    section.verge = (edge_m > 0.0 || extras.use_guard_rails).then(|| Verge {
        width_m: edge_m,
        kerb_m: KERB_M[1].x * f64::from(extras.use_kerbs),
        has_rail: extras.use_guard_rails,
        thickness_m: settings.thickness_m,
    });
    if extras.use_guard_rails {
        add_guard_rail(&mut section, -1.0, edge_m);
        add_guard_rail(&mut section, 1.0, edge_m);
    }
    section
}

fn top(concaves_m: [f64; 2]) -> Vec<SectionPoint> {
    let columns = if concaves_m == [0.0; 2] {
        1
    } else {
        CONCAVE_COLUMNS
    };
    let points = (0..=columns).map(|column| {
        let u = column as f64 / columns as f64;
        let side = 2.0 * u - 1.0;
        SectionPoint {
            fixed_m: concaves_m.map(|concave_m| DVec2::Y * concave_m * (side * side - 1.0)),
            scaled: [DVec2::X * side / 2.0; 2],
            u,
        }
    });
    points.collect()
}

/// The bands outside the lanes, from the lanes' edge outward.
fn verge(settings: &RoadSettings) -> Vec<(RoadPart, [DVec2; 2])> {
    let mut bands = Vec::new();
    let mut foot_m = DVec2::ZERO;
    if settings.shoulder_width_m >= MIN_SIZE_M {
        foot_m.x = settings.shoulder_width_m;
        bands.push((RoadPart::Shoulder, [DVec2::ZERO, foot_m]));
    }
    if settings.use_kerbs {
        let [lip_m, edge_m] = KERB_M.map(|corner_m| foot_m + corner_m);
        bands.extend([
            (RoadPart::Kerb, [foot_m, lip_m]),
            (RoadPart::Kerb, [lip_m, edge_m]),
        ]);
    }
    bands
}

/// Points that keep their place beside one edge of the lanes. U grows in the order given, which
/// is the strip's on the +X side.
fn beside(side: f64, offsets_m: &[DVec2]) -> Vec<SectionPoint> {
    let points = offsets_m
        .iter()
        .enumerate()
        .map(|(index, offset_m)| SectionPoint {
            fixed_m: [DVec2::new(offset_m.x * side, offset_m.y); 2],
            scaled: [DVec2::X * side / 2.0; 2],
            u: index as f64 / (offsets_m.len() - 1) as f64,
        });
    if side > 0.0 {
        points.collect()
    } else {
        points.rev().collect()
    }
}

fn below(point: &SectionPoint, settings: &RoadSettings) -> SectionPoint {
    SectionPoint {
        fixed_m: point.fixed_m.map(|at_m| at_m.with_y(-settings.thickness_m)),
        u: 1.0 - point.u,
        ..*point
    }
}

pub fn add_guard_rail(section: &mut CrossSection, side: f64, edge_m: f64) {
    let face_m = BEAM_M.map(|(inward_m, height_m)| DVec2::new(edge_m - inward_m, height_m));
    let face = section.add(RoadPart::GuardRail, StripKind::Plain, beside(side, &face_m));
    section.join(RoadPart::GuardRail, face.end - 1, face.start);
    let fan = [[0, 1, 2], [2, 3, 4], [2, 4, 0]];
    section
        .cap
        .extend(fan.map(|corners| corners.map(|corner| face.start + corner)));
    section.posts.push(Post {
        point: if side > 0.0 { face.start } else { face.end - 1 },
        offset_m: POST_OFFSET_M * DVec2::new(side, 1.0),
    });
}
