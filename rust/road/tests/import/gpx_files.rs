//! GPX files, and degrees as metres.

use super::*;

#[test]
fn degrees_become_true_distances() {
    // Vincenty's line from Flinders Peak to Buninyong: 54,972.271 m, bearing 306° 52′ 05.37″.
    let road = read("lat,lon\n-37.951033417,144.424867889\n-37.652821139,143.926495528\n");
    let bearing_rad = (306.0 + 52.0 / 60.0 + 5.37 / 3600.0_f64).to_radians();
    let end_m = dvec3(bearing_rad.sin(), 0.0, -bearing_rad.cos()) * 54_972.271;
    assert_positions(&road, &[[0.0; 3], end_m.into()], 0.02);
}

#[test]
fn a_track_crosses_the_date_line_and_a_pole() {
    let points = |places: [(f64, f64); 3]| {
        let points = places.map(|(lat, lon)| format!("<rtept lat='{lat}' lon='{lon}'/>"));
        read(&gpx(&format!("<rte>{}</rte>", points.concat())))
    };
    let road = points([(0.0, 179.999), (0.0, 180.0), (0.0, -179.999)]);
    assert_positions(
        &road,
        &[[0.0; 3], [111.319, 0.0, 0.0], [222.639, 0.0, 0.0]],
        0.001,
    );
    let road = points([(89.999, 0.0), (90.0, 0.0), (89.999, 180.0)]);
    assert_positions(
        &road,
        &[[0.0; 3], [0.0, 0.0, -111.694], [0.0, 0.0, -223.388]],
        0.001,
    );
}

#[test]
fn each_kind_of_device_gives_the_same_road() {
    let old_logger = "<gpx version='1.0' xmlns='http://www.topografix.com/GPX/1/0'><name>A & B</name>
        <trk><trkseg><trkpt lat='0' lon='0'><ele>0</ele></trkpt>
        <trkpt lon='10' lat='0'><ele> 5 </ele><time>today</time><course>90</course></trkpt>
        <trkpt lat='0' lon='10.001'><ele>NaN</ele></trkpt>
        <trkpt lat='0' lon='10,002'><ele><![CDATA[7]]></ele></trkpt></trkseg><trkseg/></trk></gpx>\0\0";
    let watch = "\u{feff}\n<?xml version='1.0'?><!-- lap --><g:gpx xmlns:g='x'><g:wpt lat='3' lon='3'/>
        <g:rte><g:rtept lat='1' lon='1'/><g:rtept lat='2' lon='1'/></g:rte><g:trk><g:trkseg>
        <g:trkpt lat='0' lon='10'><g:ele>5</g:ele><g:extensions><x:ele>99</x:ele></g:extensions></g:trkpt>
        <g:trkpt lat='0' lon='10.001'><g:ele/></g:trkpt>
        <g:trkpt lat='0' lon='10.002'><g:ele>7</g:ele></g:trkpt></g:trkseg></g:trk></g:gpx>";
    let planner = gpx(
        "<rte><rtept lat='0' lon='10'><ele>5</ele><extensions><gpxx:RoutePointExtension>
        <gpxx:rpt lat='0' lon='10.001'/></gpxx:RoutePointExtension></extensions></rtept>
        <rtept lat='0' lon='10.002'><ele>7</ele></rtept></rte>",
    );
    for text in [old_logger, watch, &planner] {
        let expected_m = [[0.0, 5.0, 0.0], [111.319, 6.0, 0.0], [222.639, 7.0, 0.0]];
        assert_positions(&read(text), &expected_m, 0.001);
    }
}

#[test]
fn segments_and_tracks_stay_apart_and_lone_points_are_dropped() {
    let at = |east_m: f64| segment([[east_m, 0.0, 0.0], [east_m + 50.0, 0.0, 0.0]]);
    let lone = segment([[900.0, 0.0, 0.0]]);
    let (a, b, c) = (at(0.0), at(200.0), at(400.0));
    let road = read(&gpx(&format!("<trk>{a}{lone}{b}</trk><trk>{c}</trk>")));
    let starts = road.points.iter().map(|point| point.starts_section);
    assert_eq!(
        Vec::from_iter(starts),
        [false, false, true, false, true, false]
    );
}

#[test]
fn two_files_joined_into_one_are_both_read() {
    let file = |east_m: f64| {
        let places_m = [[east_m, 0.0, 0.0], [east_m + 50.0, 0.0, 0.0]];
        gpx(&format!("<trk>{}</trk>", segment(places_m)))
    };
    assert_eq!(read(&(file(0.0) + &file(200.0))).points.len(), 4);
}

#[test]
fn a_hairpin_and_a_road_driven_both_ways_are_not_taken_for_stops() {
    let hairpin = (0..=8).map(|step| (TAU * step as f64 / 16.0).sin_cos());
    let road = track(hairpin.map(|(sine, cosine)| [6.0 * sine, 6.0 - 6.0 * cosine, 0.0]));
    assert_eq!(road.points.len(), 9);
    let road = track((-40..=40).map(|step: i32| [200.0 - 5.0 * step.abs() as f64, 0.0, 0.0]));
    assert!(length_m(&road) > 375.0 && !road.is_closed);
}

#[test]
fn heights_in_whole_metres_become_an_even_slope() {
    let road = track((0..100).map(|step| [3.0 * step as f64, 0.0, (0.15 * step as f64).round()]));
    for pair in road.points.windows(2) {
        let step_m = pair[1].position_m - pair[0].position_m;
        assert!((step_m.y / step_m.x - 0.05).abs() < 0.02, "{pair:?}");
    }
}

#[test]
fn a_bad_gpx_file_names_its_line_and_cause() {
    let in_track = |points: &str| gpx(&format!("<trk><trkseg>\n{points}\n</trkseg></trk>"));
    for (text, line, part) in [
        (in_track("<trkpt lat='1'/>"), Some(4), "no `lon`"),
        (
            in_track("<trkpt lat='N' lon='1'/>"),
            Some(4),
            "`lat` is \"N\"",
        ),
        (
            in_track("<trkpt lat='1' lon='1'>\n<ele>high</ele></trkpt>"),
            Some(5),
            "high",
        ),
        (
            in_track("<trkpt lat='1' lon='1'/>\n<trkpt lat='91' lon='1'/>"),
            Some(5),
            "±90",
        ),
        (
            in_track("<trkpt lat='1' lon='1'/>\n<trkpt lat='-1' lon='-179'/>"),
            Some(5),
            "limit",
        ),
        (
            in_track("<trkpt lat='1' lon='1'>"),
            Some(5),
            "XML is broken",
        ),
        (
            in_track("<trkpt lat='1' lon='1'/><trkpt lat='1' lon='1'/>"),
            None,
            "two points",
        ),
        ("<gpx>\n<trk>\n".into(), Some(2), "cut short"),
        (
            gpx("<wpt lat='1' lon='1'/><wpt lat='2' lon='1'/>"),
            None,
            "join them",
        ),
        ("<?xml version='1.0'?>\n<kml/>".into(), Some(2), "\"kml\""),
    ] {
        assert_refused(&text, line, part);
    }
}
