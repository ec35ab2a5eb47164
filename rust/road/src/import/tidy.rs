//! From a file's samples to way points.

use glam::{DVec2, DVec3};

use super::{CentreLine, CentrePoint, MAX_REACH_M, Outliers, RawLine, RawPoint, ReadError};
use super::{edges, globe, heights, recording};

/// Points closer than this are one point.
pub const REPEAT_M: f64 = 0.01;
/// A road that starts farther out than this is in a map grid's coordinates, and is moved to 0.
const GRID_M: f64 = 50_000.0;
/// How far from its start a recorded lap may end.
const RECORDED_GAP_M: f64 = 25.0;
/// Fewer points than this make a lap only if the first is repeated.
const LAP_POINTS: usize = 8;

pub fn tidy(survey: RawLine) -> Result<CentreLine, ReadError> {
    let RawLine {
        mut sections,
        is_in_degrees,
        is_edges,
        assumptions,
    } = survey;
    let is_recorded = is_in_degrees && !is_edges;
    let mut outliers = Outliers::default();
    if is_in_degrees {
        sections.iter().flatten().try_for_each(globe::check)?;
        if is_recorded {
            outliers.fixes = recording::drop_bad_fixes(&mut sections);
        }
        globe::flatten(&mut sections);
    } else {
        check_is_in_metres(&sections[0])?;
    }
    if is_edges {
        sections.chunks_mut(1).for_each(fill_gaps);
        sections = vec![edges::centre_line([&sections[0], &sections[1]])?];
    }
    if is_recorded {
        outliers.heights = heights::forget_blanks(&mut sections);
        for section in &mut sections {
            *section = recording::without_stops(&recording::thinned(section));
            outliers.heights += heights::remove_jumps(section);
        }
    } else {
        move_from_grid(&mut sections[0]);
    }
    fill_gaps(&mut sections);
    check_reach(&sections)?;
    for section in &mut sections {
        section.dedup_by(|next, kept| distance_m(next, kept) < REPEAT_M);
    }
    sections.retain(|section| section.len() > 1);
    let is_closed = match &mut sections[..] {
        [] => {
            return Err(ReadError::of_whole(
                "a road needs two points in different places",
            ));
        }
        [lap] => close(lap, is_recorded),
        _ => false,
    };
    let mut points = Vec::new();
    for section in &mut sections {
        if is_recorded {
            recording::smooth_heights(section, is_closed);
            outliers.steep_heights += heights::limit_grade(section, is_closed);
        }
        let follows_gap = !points.is_empty();
        points.extend((0..section.len()).map(|index| CentrePoint {
            starts_section: follows_gap && index == 0,
            ..way_point(section, index, is_closed)
        }));
    }
    Ok(CentreLine {
        points,
        is_closed,
        assumptions,
        outliers,
    })
}

fn position_m(sample: &RawPoint) -> DVec3 {
    DVec3::new(
        sample.plan.x,
        sample.height_m.unwrap_or(0.0),
        -sample.plan.y,
    )
}

fn distance_m(from: &RawPoint, to: &RawPoint) -> f64 {
    position_m(from).distance(position_m(to))
}

/// Gives each missing value that of the line between the known ones on either side.
fn fill_gaps(sections: &mut [Vec<RawPoint>]) {
    let mut samples: Vec<&mut RawPoint> = sections.iter_mut().flatten().collect();
    let mut along_m = vec![0.0; samples.len()];
    for index in 1..samples.len() {
        along_m[index] = along_m[index - 1] + samples[index].plan.distance(samples[index - 1].plan);
    }
    let fields: [fn(&mut RawPoint) -> &mut Option<f64>; 4] = [
        |sample| &mut sample.height_m,
        |sample| &mut sample.left_m,
        |sample| &mut sample.right_m,
        |sample| &mut sample.roll_rad,
    ];
    for field in fields {
        let known: Vec<(f64, f64)> = (samples.iter_mut().zip(&along_m))
            .filter_map(|(sample, &at_m)| Some((at_m, (*field(sample))?)))
            .collect();
        let Some(last) = known.len().checked_sub(1) else {
            continue;
        };
        for (sample, &at_m) in samples.iter_mut().zip(&along_m) {
            field(sample).get_or_insert_with(|| {
                let next = known.partition_point(|&(known_m, _)| known_m < at_m);
                let (from_m, from) = known[next.saturating_sub(1)];
                let (to_m, to) = known[next.min(last)];
                from + (to - from) * ((at_m - from_m) / (to_m - from_m).max(1e-9)).clamp(0.0, 1.0)
            });
        }
    }
}

/// Map programs export longitude and latitude under the names X and Y.
fn check_is_in_metres(samples: &[RawPoint]) -> Result<(), ReadError> {
    let plan_steps = samples
        .windows(2)
        .map(|pair| pair[0].plan.distance(pair[1].plan));
    let length: f64 = plan_steps.sum();
    let is_tiny = length < 1.0 || length < REPEAT_M * samples.len() as f64;
    let fits_globe = |sample: &RawPoint| sample.plan.abs().max_element() <= 180.0;
    if length > 0.0 && is_tiny && samples.iter().all(fits_globe) {
        let cause = format!(
            "the road would be only {length:.3} m long: if these are degrees, name the columns \
            `lon` and `lat` in a header"
        );
        return Err(ReadError::at(samples[0].offset, cause));
    }
    Ok(())
}

fn move_from_grid(samples: &mut [RawPoint]) {
    let start_m = samples.first().map_or(DVec2::ZERO, |first| first.plan);
    if start_m.length() > GRID_M {
        for sample in samples {
            sample.plan -= start_m;
        }
    }
}

fn check_reach(sections: &[Vec<RawPoint>]) -> Result<(), ReadError> {
    let mut first = None;
    for sample in sections.iter().flatten() {
        let start = *first.get_or_insert(sample);
        let reach_m = distance_m(start, sample).max(position_m(sample).y.abs());
        if reach_m > MAX_REACH_M {
            let (reach_km, limit_km) = (reach_m / 1000.0, MAX_REACH_M / 1000.0);
            let cause = format!(
                "the point is {reach_km:.0} km from the start, and the limit is {limit_km} km"
            );
            return Err(ReadError::at(sample.offset, cause));
        }
    }
    Ok(())
}

/// Whether the samples make a lap. If so, drops those that repeat or overrun its start.
fn close(samples: &mut Vec<RawPoint>, is_recorded: bool) -> bool {
    let first = samples[0];
    let mut last = samples.len() - 1;
    let (repeat_m, slack_m) = if is_recorded {
        (recording::SPACING_M, RECORDED_GAP_M)
    } else {
        (REPEAT_M, 0.0)
    };
    // A road that comes back the way it went is no lap.
    let heading = |from: &RawPoint, to: &RawPoint| (to.plan - from.plan).normalize_or_zero();
    let outward = heading(&first, &samples[1]);
    let is_retraced = heading(&samples[last - 1], &samples[last]).dot(outward) < -0.95;
    if last >= 3 && distance_m(&first, &samples[last]) < repeat_m && !is_retraced {
        samples.pop();
        return true;
    }
    let overruns = |sample: &RawPoint| {
        distance_m(&first, sample) < slack_m && (sample.plan - first.plan).dot(outward) > -repeat_m
    };
    while last > 0 && overruns(&samples[last]) {
        last -= 1;
    }
    if last + 1 < LAP_POINTS {
        return false;
    }
    let (before, end) = (&samples[last - 1], &samples[last]);
    let step_m = distance_m(&first, &samples[1]).max(distance_m(before, end));
    let across = heading(end, &first);
    let runs_on = across.dot(outward).min(across.dot(heading(before, end))) > 0.3;
    let is_lap = runs_on && distance_m(end, &first) <= (1.5 * step_m).max(slack_m);
    if is_lap {
        samples.truncate(last + 1);
    }
    is_lap
}

/// The point midway between a sample's two edges.
fn way_point(samples: &[RawPoint], index: usize, is_closed: bool) -> CentrePoint {
    let (sample, count) = (&samples[index], samples.len());
    let (before, after) = if is_closed {
        ((index + count - 1) % count, (index + 1) % count)
    } else {
        (index.saturating_sub(1), (index + 1).min(count - 1))
    };
    let forward = (position_m(&samples[after]) - position_m(&samples[before])).normalize_or_zero();
    let level_left = DVec3::Y.cross(forward).normalize_or_zero();
    let roll_rad = sample.roll_rad.unwrap_or(0.0);
    let left = level_left * roll_rad.cos() + forward.cross(level_left) * roll_rad.sin();
    let sides_m = sample.left_m.zip(sample.right_m);
    let shift_m = sides_m.map_or(0.0, |(left_m, right_m)| (left_m - right_m) / 2.0);
    CentrePoint {
        position_m: position_m(sample) + left * shift_m,
        width_m: sides_m.map(|(left_m, right_m)| left_m + right_m),
        roll_rad,
        starts_section: false,
    }
}
