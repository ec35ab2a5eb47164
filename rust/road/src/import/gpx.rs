//! Tracks and routes in GPX 1.0 and 1.1.
//!
//! Devices stray from the schema, with elements of their own and times in any form. So this reads
//! the few elements that a road needs, and passes over the rest.

use glam::DVec2;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::{MAX_POINTS, RawLine, RawPoint, ReadError, numbers, quoted};

const MAX_DEPTH: usize = 64;

/// An open element, by what it means where it stands.
#[derive(Clone, Copy, PartialEq)]
enum GpxElement {
    Root,
    Track,
    Segment,
    Route,
    TrackPoint,
    RoutePoint,
    /// Within a route's point, where Garmin lists the road that leads to the next one.
    RouteDetail,
    TrackElevation,
    TrackTime,
    RouteElevation,
    Other,
}

#[derive(Default)]
struct GpxContents {
    segments: Vec<Vec<RawPoint>>,
    routes: Vec<Vec<RawPoint>>,
    point_count: usize,
    has_loose_points: bool,
}

pub fn read(text: &str) -> Result<RawLine, ReadError> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let mut contents = GpxContents::default();
    let mut open: Vec<GpxElement> = Vec::new();
    loop {
        let offset = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|error| {
            let error: String = error.to_string().chars().take(200).collect();
            let cause = format!("the XML is broken: {}", error.escape_debug());
            ReadError::at(reader.error_position() as usize, cause)
        })?;
        let parent = open.last().copied();
        match event {
            Event::Start(_) if open.len() == MAX_DEPTH => {
                let cause = format!("elements nest more than {MAX_DEPTH} deep, which is the limit");
                return Err(ReadError::at(offset, cause));
            }
            Event::Start(tag) => open.push(contents.open(parent, &tag, offset)?),
            // Some devices pad the file after its root, and some add a second root.
            Event::End(_) if parent == Some(GpxElement::Root) && !has_root(&text[offset..]) => {
                return contents.into_survey();
            }
            Event::End(_) => drop(open.pop()),
            Event::Text(text) => contents.text(parent, &text.xml10_content(), offset)?,
            Event::CData(text) => contents.text(parent, &text.xml10_content(), offset)?,
            Event::Eof => {
                let cause = "the file ends before `</gpx>`: it was cut short";
                return Err(ReadError::at(offset, cause));
            }
            _ => {}
        }
    }
}

impl GpxContents {
    fn open(
        &mut self,
        parent: Option<GpxElement>,
        tag: &BytesStart,
        offset: usize,
    ) -> Result<GpxElement, ReadError> {
        use GpxElement::*;
        let name = tag.local_name().into_inner();
        let Some(parent) = parent else {
            let cause = format!(
                "it starts with the element {}, so it is not GPX",
                quoted(name)
            );
            return (name == "gpx")
                .then_some(Root)
                .ok_or(ReadError::at(offset, cause));
        };
        Ok(match (parent, name) {
            (Root, "trk") => {
                start_section(&mut self.segments);
                Track
            }
            (Track, "trkseg") => {
                start_section(&mut self.segments);
                Segment
            }
            (Root, "rte") => {
                start_section(&mut self.routes);
                Route
            }
            (Root, "wpt") => {
                self.has_loose_points = true;
                Other
            }
            (Track | Segment, "trkpt") => self.add_point(TrackPoint, tag, offset)?,
            (Route, "rtept") => self.add_point(RoutePoint, tag, offset)?,
            (RouteDetail, "rpt") => self.add_point(RouteDetail, tag, offset)?,
            (TrackPoint, "ele") => TrackElevation,
            (TrackPoint, "time") => TrackTime,
            (RoutePoint, "ele") => RouteElevation,
            (RoutePoint | RouteDetail, _) => RouteDetail,
            _ => Other,
        })
    }

    fn add_point(
        &mut self,
        kind: GpxElement,
        tag: &BytesStart,
        offset: usize,
    ) -> Result<GpxElement, ReadError> {
        self.point_count += 1;
        if self.point_count > MAX_POINTS {
            return Err(ReadError::too_many_points());
        }
        let degrees = |name: &str| match tag.try_get_attribute(name) {
            Ok(Some(attribute)) => number(name, &attribute.value, offset),
            Ok(None) => Err(ReadError::at(offset, format!("the point has no `{name}`"))),
            Err(error) => Err(ReadError::at(offset, format!("the XML is broken: {error}"))),
        };
        let sample = RawPoint {
            plan: DVec2::new(degrees("lon")?, degrees("lat")?),
            offset,
            ..RawPoint::default()
        };
        let sections = match kind {
            GpxElement::TrackPoint => &mut self.segments,
            _ => &mut self.routes,
        };
        if let Some(section) = sections.last_mut() {
            section.push(sample);
        }
        Ok(kind)
    }

    fn text(
        &mut self,
        parent: Option<GpxElement>,
        text: &str,
        offset: usize,
    ) -> Result<(), ReadError> {
        let sections = match parent {
            Some(GpxElement::TrackElevation | GpxElement::TrackTime) => &mut self.segments,
            Some(GpxElement::RouteElevation) => &mut self.routes,
            _ => return Ok(()),
        };
        let Some(sample) = sections.last_mut().and_then(|section| section.last_mut()) else {
            return Ok(());
        };
        // Phones write NaN while they have no height.
        let is_missing = text.trim().is_empty() || text.trim().eq_ignore_ascii_case("nan");
        if parent == Some(GpxElement::TrackTime) {
            sample.time_s = time_of_day_s(text);
        } else if !is_missing {
            sample.height_m = Some(number("ele", text, offset)?);
        }
        Ok(())
    }

    /// A file with both holds the same journey twice, and the track has more detail.
    fn into_survey(self) -> Result<RawLine, ReadError> {
        let has_line =
            |sections: &Vec<Vec<RawPoint>>| sections.iter().any(|points| points.len() > 1);
        let Some(sections) = [self.segments, self.routes].into_iter().find(has_line) else {
            let mut cause = "it has no track or route of two points or more".to_owned();
            if self.has_loose_points {
                cause += ". Its `wpt` places have no order: join them into a route";
            }
            return Err(ReadError::of_whole(cause));
        };
        Ok(RawLine {
            sections,
            is_in_degrees: true,
            is_edges: false,
            assumptions: Vec::new(),
        })
    }
}

fn has_root(text: &str) -> bool {
    text.contains("<gpx ") || text.contains("<gpx>")
}

/// From a time such as `2020-01-01T10:00:02.5Z`. Only the time between two fixes matters.
fn time_of_day_s(text: &str) -> Option<f64> {
    let (_, time) = text.trim().split_once(['T', ' '])?;
    let mut fields = time.split([':', 'Z', '+', '-']).map(numbers::parse);
    Some(3600.0 * fields.next()?? + 60.0 * fields.next()?? + fields.next()??)
}

fn start_section(sections: &mut Vec<Vec<RawPoint>>) {
    if !sections.last().is_some_and(Vec::is_empty) {
        sections.push(Vec::new());
    }
}

fn number(name: &str, text: &str, offset: usize) -> Result<f64, ReadError> {
    let cause = || format!("`{name}` is {}, which is not a number", quoted(text));
    numbers::parse(text).ok_or_else(|| ReadError::at(offset, cause()))
}
