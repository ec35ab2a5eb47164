//! Centre lines from files and curves.

use std::f64::consts::TAU;
use std::fmt::Write;

use backroads_road::import::{self, CentreLine, CurvePoint, MAX_FILE_BYTES, MAX_POINTS};
use glam::{DVec3, dvec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const CLEAN: &str = "x,y,height,width\n0,0,1.5,8\n10.5,0,2,8.25\n20,-5.25,2.5,9\n";
/// On the equator of WGS 84, a degree is 111,319.49 m east and 110,574.28 m north.
const EAST_M_PER_DEGREE: f64 = 111_319.49;
const NORTH_M_PER_DEGREE: f64 = 110_574.28;

#[track_caller]
fn read(text: &str) -> CentreLine {
    import::from_file(text.as_bytes()).unwrap()
}

#[track_caller]
fn assert_refused(text: &str, line: Option<usize>, part: &str) {
    let error = import::from_file(text.as_bytes()).unwrap_err();
    assert!(error.cause.contains(part) && error.line == line, "{error}");
}

#[track_caller]
fn assert_positions(road: &CentreLine, expected_m: &[[f64; 3]], tolerance_m: f64) {
    assert_eq!(road.points.len(), expected_m.len(), "{road:?}");
    for (point, &expected_m) in road.points.iter().zip(expected_m) {
        let miss_m = point.position_m.distance(expected_m.into());
        assert!(miss_m <= tolerance_m, "{point:?} is not at {expected_m:?}");
    }
}

fn length_m(road: &CentreLine) -> f64 {
    let ends = road.points.iter().skip(1);
    let ends = ends.chain(road.points.first().filter(|_| road.is_closed));
    let spans = road.points.iter().zip(ends);
    spans
        .map(|(a, b)| a.position_m.distance(b.position_m))
        .sum()
}

fn gpx(body: &str) -> String {
    format!("<?xml version=\"1.0\"?>\n<gpx version=\"1.1\">\n{body}\n</gpx>\n")
}

/// A segment near 0° N, 10° E, from metres east, north and up. A NaN height is left out.
fn segment(places_m: impl IntoIterator<Item = [f64; 3]>) -> String {
    let mut text = "<trkseg>".to_owned();
    for [east_m, north_m, height_m] in places_m {
        let (lat, lon) = (
            north_m / NORTH_M_PER_DEGREE,
            10.0 + east_m / EAST_M_PER_DEGREE,
        );
        let ele = if height_m.is_nan() {
            String::new()
        } else {
            format!("<ele>{height_m}</ele>")
        };
        writeln!(text, "<trkpt lat=\"{lat}\" lon=\"{lon}\">{ele}</trkpt>").unwrap();
    }
    text + "</trkseg>"
}

fn track(places_m: impl IntoIterator<Item = [f64; 3]>) -> CentreLine {
    read(&gpx(&format!("<trk>{}</trk>", segment(places_m))))
}

/// Points on a circle of 100 m through the origin, `per_lap` to a lap.
fn circle(per_lap: f64, count: usize) -> impl Iterator<Item = [f64; 3]> {
    (0..count).map(move |index| {
        let (sine, cosine) = (TAU * index as f64 / per_lap).sin_cos();
        [100.0 * sine, 100.0 - 100.0 * cosine, 0.0]
    })
}

fn table(places_m: impl Iterator<Item = [f64; 3]>) -> String {
    let rows = places_m.map(|[x, y, z]| format!("{x:.4},{y:.4},{z:.4}\n"));
    "x,y,height\n".to_owned() + &rows.collect::<String>()
}

#[test]
fn a_table_runs_east_along_x_and_north_along_minus_z() {
    let road = read(CLEAN);
    let expected_m = [[0.0, 1.5, 0.0], [10.5, 2.0, 0.0], [20.0, 2.5, 5.25]];
    assert_positions(&road, &expected_m, 0.0);
    let widths_m: Vec<_> = road.points.iter().map(|point| point.width_m).collect();
    assert_eq!(widths_m, [Some(8.0), Some(8.25), Some(9.0)]);
    assert!(!road.is_closed && road.assumptions.is_empty());
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let semicolons = CLEAN.replace(',', ";");
    let rows = CLEAN.split_once('\n').unwrap().1;
    for text in [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n,,,,,\n\n"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        format!("# {}", CLEAN.replace(',', "   ")),
        CLEAN.replace(',', "\t").replace('.', ","),
        CLEAN.replace('-', "−"),
        CLEAN.to_uppercase(),
        semicolons.replace('.', ","),
        format!("sep=;\nMy circuit, 2024;;;\n;;;\n{semicolons}"),
        format!("Lap,2024,7004\n{CLEAN}# the end\n"),
        format!("Pos X (m),posY,Elevation [m],Track Width\n{rows}"),
        CLEAN.replace('\n', ",name\n") + "30.5,-5.25,6,25.25,Total",
        format!("# x_m,y_m,z_m,w_m\n{rows}"),
        "n,width,note,north,alt,east\n1,8,\"a, b\",0,1.5,0\n2,\"8,25\",,0,2,\"10,5\"\n3,9,c,\"-5,25\",\"2,5\",20"
            .replace("1.5", "\"1,5\""),
        "x,height,z,width\n0,1.5,0,8\n10.5,2,0,8.25\n20,2.5,5.25,9".into(),
    ] {
        assert_eq!(read(&text), read(CLEAN), "{text}");
    }
    let utf16 = format!("\u{feff}{CLEAN}");
    let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(import::from_file(&utf16), Ok(read(CLEAN)));
}

#[test]
fn a_header_gives_units() {
    let road = read("x_km,y (ft),height_cm,banking_deg\n0,0,0,0\n1,100,250,90\n");
    assert_positions(&road, &[[0.0; 3], [1000.0, 2.5, -30.48]], 1e-9);
    assert_eq!(road.points[1].roll_rad, TAU / 4.0);
    assert_eq!(read("x,y,bank_rad\n0,0,0.2\n9,0,0").points[0].roll_rad, 0.2);
}

#[test]
fn unequal_sides_leave_each_edge_where_the_file_puts_it() {
    // Heading east, the left is north: edges 6 m north and 2 m south.
    let road = read("x,y,w_tr_right_m,w_tr_left_m\n0,0,2,6\n10,0,2,6\n");
    assert_positions(&road, &[[0.0, 0.0, -2.0], [10.0, 0.0, -2.0]], 1e-12);
    assert_eq!(road.points[0].width_m, Some(8.0));
}

#[test]
fn what_a_table_leaves_open_is_reported() {
    assert!(read("A title\n0,0\n10,5\n").assumptions.is_empty());
    for (text, end_m, part) in [
        ("0,0,1\n10,5,2\n", [10.0, 2.0, -5.0], "`x,y,z`"),
        ("0;0;4;4\n10;5;4;4\n", [10.0, 0.0, -5.0], "width_right"),
        (
            "x,y,z\n0,0,0\n10,1,30\n",
            [10.0, 1.0, 30.0],
            "`y` varies less",
        ),
        ("x,y,width\n0,0,\n10,5,\n", [10.0, 0.0, -5.0], "is empty"),
        ("x,y,Breite\n0,0,8\n10,5,8\n", [10.0, 0.0, -5.0], "Breite"),
    ] {
        let road = read(text);
        assert_eq!(road.points[1].position_m, DVec3::from(end_m));
        assert!(road.assumptions[0].contains(part), "{road:?}");
    }
}

#[test]
fn empty_cells_are_filled_from_their_neighbours() {
    let road = read("x,y,height,width\n0,0,,4\n10,0,2,\n20,0,,\n50,0,10,14\n");
    let filled = road
        .points
        .iter()
        .map(|point| (point.position_m.y, point.width_m.unwrap()));
    assert_eq!(
        Vec::from_iter(filled),
        [(2.0, 4.0), (2.0, 6.0), (4.0, 8.0), (10.0, 14.0)]
    );
}

#[test]
fn grid_coordinates_start_at_the_origin_and_keep_their_millimetres() {
    let road = read("easting,northing\n711000.001,5591000.002\n711010.004,5591000.003\n");
    assert_positions(&road, &[[0.0; 3], [10.003, 0.0, -0.001]], 1e-8);
}

#[test]
fn a_bad_table_names_its_line_and_cause() {
    for (text, line, part) in [
        ("", None, "no points"),
        ("x,y\n", None, "two points"),
        ("x,y\n1,1\n1,1\n", None, "two points"),
        ("PK\u{3}\u{4}\0", None, "not text"),
        (
            "x,y\r\n\r\n0,0\r\n\r\n5,abc\r\n",
            Some(5),
            "\"abc\" in the column \"y\"",
        ),
        ("x,y\r0,0\r5,NaN\r", Some(3), "NaN"),
        ("x,y\n0,0\n#N/A,4\n9,9", Some(3), "#N/A"),
        ("x,y\n0,0\n5,\n", Some(3), "\"y\" is empty"),
        ("x,y,width\n0,0,8\n5,5\n", Some(3), "2 cell(s)"),
        ("x,y\n0,0\n5,5,7,25\n", Some(3), "4 cell(s)"),
        ("x,y,width\n0,0,8\n5,5,-8\n", Some(3), "from 1 mm"),
        ("x,y,left,right\n0,0,0,0\n5,5,1,1\n", Some(2), "add up"),
        ("x,y,left\n0,0,1\n5,5,1\n", Some(1), "one side"),
        ("x,y,east\n0,0,1\n5,5,1\n", Some(1), "mean the same"),
        ("Title\nRechts,Hoch\n0,0\n5,5\n", Some(2), "Rechts"),
        ("1,0,0\n2,50,5\n3,90,9\n", Some(1), "3 columns"),
        ("x;y\n0,5;0\n1.005;0\n", Some(3), "decimal mark"),
        ("x;y\n998;0\n1.005;0\n", Some(3), "thousands"),
        ("x,y\n998,0\n\"1,005\",0\n", Some(3), "thousands"),
        ("X,Y\n5.97,50.43\n5.98,50.44\n", Some(2), "`lon` and `lat`"),
        ("lat,lon\n50,5\n95,5\n", Some(3), "latitude is 95"),
        ("x,y\n0,0\n3e6,0\n", Some(3), "3000 km"),
        ("x,y\n0,0\n1e300,0\n", Some(3), "must be within"),
    ] {
        assert_refused(text, line, part);
    }
}

#[test]
fn a_lap_closes_and_other_shapes_do_not() {
    for count in [60, 61] {
        let road = read(&table(circle(60.0, count)));
        assert!(road.is_closed && road.points.len() == 60);
    }
    assert!(read("0,0\n50,0\n50,50\n0,0").is_closed);
    assert!(!read(&table(circle(60.0, 57))).is_closed);
    assert!(!read("0,0\n50,0\n50,50\n0,50").is_closed);
    let ramp = circle(60.0, 61)
        .enumerate()
        .map(|(index, [x, y, _])| [x, y, index as f64]);
    assert!(!read(&table(ramp)).is_closed);
    let there_and_back = (-10..=10).map(|step: i32| [100.0 - 10.0 * step.abs() as f64, 0.0, 0.0]);
    assert!(!read(&table(there_and_back)).is_closed);
}

#[test]
fn a_recorded_lap_closes_though_it_stops_short_or_runs_on() {
    for count in [118, 121, 124] {
        let road = track(circle(120.0, count));
        assert!(road.is_closed, "{count} fixes");
        assert!((length_m(&road) - TAU * 100.0).abs() < 0.3, "{count} fixes");
    }
    assert!(!track(circle(120.0, 110)).is_closed);
}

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

#[test]
fn input_past_a_limit_is_refused() {
    assert_refused(
        &" ".repeat(MAX_FILE_BYTES as usize + 1),
        None,
        "limit is 64000000",
    );
    assert_refused(&"1,2\n".repeat(MAX_POINTS + 1), None, "250000 points");
    let points = "<rtept lat='1' lon='1'/>".repeat(MAX_POINTS + 1);
    assert_refused(&gpx(&format!("<rte>{points}</rte>")), None, "250000 points");
    assert_refused(&gpx(&"<a>".repeat(100_000)), Some(3), "64 deep");
    assert_refused(
        &format!("x,y\n{}", "1,".repeat(40_000)),
        Some(2),
        "65536 bytes",
    );
}

#[test]
fn a_curve_is_followed_and_its_tilt_becomes_banking() {
    // The usual cubic for a quarter circle, which is within 0.03% of it.
    let handle_m = 0.552_284_75 * 50.0;
    let start = CurvePoint {
        out_m: DVec3::Z * handle_m,
        ..CurvePoint::default()
    };
    let end = CurvePoint {
        position_m: dvec3(50.0, 0.0, 50.0),
        in_m: DVec3::NEG_X * handle_m,
        tilt_rad: 0.4,
        ..CurvePoint::default()
    };
    let road = import::from_curve(&[start, end], false).unwrap();
    assert!((length_m(&road) - TAU * 50.0 / 4.0).abs() < 0.1);
    for point in &road.points {
        assert!((point.position_m.distance(DVec3::X * 50.0) - 50.0).abs() < 0.015);
    }
    assert_eq!(road.points[road.points.len() / 2].roll_rad, 0.2);
    assert!(!road.is_closed && import::from_curve(&[start, end], true).unwrap().is_closed);

    let broken = CurvePoint {
        in_m: DVec3::NAN,
        ..end
    };
    for (curve, part) in [
        (&[][..], "two points"),
        (&[start; 2][..1], "two points"),
        (&[start, broken], "point 1"),
    ] {
        assert!(
            import::from_curve(curve, false)
                .unwrap_err()
                .cause
                .contains(part)
        );
    }
}

#[test]
fn segments_suit_the_bends_unless_a_curve_would_pinch() {
    // 22.5° a span, on a radius of 100 m.
    let road = read(&table(circle(16.0, 16)));
    assert_eq!(import::smooth_segments(&road.survey(7.0)), 5);
    assert_eq!(import::smooth_segments(&road.survey(180.0)), 1);
}

#[test]
#[ignore = "needs BACKROADS_REFERENCE_DATA"]
fn spa_is_a_clockwise_lap_of_seven_kilometres() {
    let folder = std::env::var("BACKROADS_REFERENCE_DATA").unwrap();
    let road = read(&std::fs::read_to_string(folder + "/roads/Spa.csv").unwrap());
    assert!(road.is_closed && road.assumptions.is_empty());
    assert_eq!(road.points.len(), 1401);
    assert!(
        (length_m(&road) - 7000.0).abs() < 7.0,
        "{}",
        length_m(&road)
    );
    let widths_m = || road.points.iter().map(|point| point.width_m.unwrap());
    assert!((widths_m().fold(f64::MAX, f64::min) - 7.870).abs() < 1e-9);
    assert!((widths_m().fold(0.0, f64::max) - 16.424).abs() < 1e-9);
    let swept = road
        .points
        .windows(2)
        .map(|pair| pair[0].position_m.cross(pair[1].position_m).y);
    assert!(swept.sum::<f64>() < 0.0);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_stop_leaves_no_knot(
        step_m in 2.5..15.0,
        strays_m in prop::collection::vec((-2.5..2.5, -2.5..2.5), 5..60),
    ) {
        let drive = |from: i32| (from..from + 12).map(move |step| [step as f64 * step_m, 0.0, 0.0]);
        let stop = strays_m.iter().map(|&(east_m, north_m)| [east_m, north_m, 0.0]);
        let road = track(drive(-12).chain(stop).chain(drive(1)));
        let steps_m: Vec<_> = road.points.windows(2).map(|pair| pair[1].position_m - pair[0].position_m).collect();
        for pair in steps_m.windows(2) {
            prop_assert!(pair[0].angle_between(pair[1]) < 110f64.to_radians(), "{pair:?}");
        }
        prop_assert!(length_m(&road) < 24.0 * step_m + 12.0);
    }

    #[test]
    fn a_damaged_file_gives_a_sound_road_or_a_short_message(
        is_gpx: bool,
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, 0..20usize), 1..5),
    ) {
        const PIECES: [&[u8]; 20] = [
            b"", b",", b";", b"\"", b"\n", b"\r", b"\t", b" ", b"-", b".", b"e308", b"e-320", b"9999999",
            b"<", b">", b"/", b"&", b"#", b"\xff", b"\xe2\x88\x92",
        ];
        let text = if is_gpx {
            gpx(&format!("<trk>{}</trk>", segment(circle(10.0, 10))))
        } else {
            CLEAN.to_owned()
        };
        let mut bytes = text.into_bytes();
        for (place, removed, piece) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..(start + removed).min(bytes.len()), PIECES[piece].iter().copied());
        }
        match import::from_file(&bytes) {
            Ok(road) => {
                prop_assert!(road.points.len() > 1 && length_m(&road).is_finite());
                let is_sound = |width_m: f64| (0.001..=2000.0).contains(&width_m);
                prop_assert!(road.points.iter().all(|point| point.width_m.is_none_or(is_sound)));
            }
            Err(error) => prop_assert!(error.cause.len() < 500 && !error.cause.contains('\n')),
        }
    }
}
