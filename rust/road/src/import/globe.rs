//! From longitude and latitude to metres.

use glam::{DVec2, DVec3};

use super::{RawPoint, ReadError};

/// The WGS 84 ellipsoid, which GPS uses.
const EQUATOR_RADIUS_M: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;
const MEAN_RADIUS_M: f64 = 6_371_008.8;

/// Maps the samples so that each keeps its distance and bearing from the first.
pub fn flatten(sections: &mut [Vec<RawPoint>]) {
    if let Some(first) = sections.iter().flatten().next() {
        let origin = first.plan;
        flatten_about(origin, sections.iter_mut().flatten());
    }
}

/// Going by way of points in space leaves no seam at the date line or the poles.
pub fn flatten_about<'a>(origin: DVec2, samples: impl IntoIterator<Item = &'a mut RawPoint>) {
    let (origin_m, up) = on_ellipsoid(origin);
    let (sine, cosine) = origin.x.to_radians().sin_cos();
    let east = DVec3::new(-sine, cosine, 0.0);
    let north = up.cross(east);
    for sample in samples {
        let chord_m = on_ellipsoid(sample.plan).0 - origin_m;
        let half_angle_rad = (chord_m.length() / (2.0 * MEAN_RADIUS_M)).min(1.0).asin();
        let bearing = DVec2::new(chord_m.dot(east), chord_m.dot(north)).normalize_or(DVec2::Y);
        sample.plan = bearing * 2.0 * MEAN_RADIUS_M * half_angle_rad;
    }
}

pub fn check(sample: &RawPoint) -> Result<(), ReadError> {
    for (name, value, limit) in [
        ("latitude", sample.plan.y, 90.0),
        ("longitude", sample.plan.x, 360.0),
    ] {
        if value.abs() > limit {
            let cause = format!("the {name} is {value:?}, but it must be within ±{limit}");
            return Err(ReadError::at(sample.offset, cause));
        }
    }
    Ok(())
}

/// A receiver with no fix logs 0° N, 0° E. That is a place only if the road is near it.
pub fn drop_missing_fixes(sections: &mut [Vec<RawPoint>]) {
    let mut places = sections.iter().flatten().map(|sample| sample.plan);
    if !places.any(|place| place != DVec2::ZERO && place.length() < 1.0) {
        for section in sections {
            section.retain(|sample| sample.plan != DVec2::ZERO);
        }
    }
}

/// A place's position from the Earth's centre, and its vertical.
fn on_ellipsoid(degrees: DVec2) -> (DVec3, DVec3) {
    let (sine, cosine) = degrees.y.to_radians().sin_cos();
    let up = (DVec2::from_angle(degrees.x.to_radians()) * cosine).extend(sine);
    let radius_m = EQUATOR_RADIUS_M / (1.0 - ECCENTRICITY_SQUARED * sine * sine).sqrt();
    let squash = DVec3::new(1.0, 1.0, 1.0 - ECCENTRICITY_SQUARED);
    (up * squash * radius_m, up)
}
