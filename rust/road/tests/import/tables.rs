//! CSV files.

use super::*;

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
        format!("x in m,y in m,height in m,width in m\n{rows}"),
        format!("x,y,height,width\n[m],m,-,(m)\n{rows}"),
        format!("x [m] y [m] z [m] w [m]\n{}", rows.replace(',', " ")),
        format!("x,y,height,width\n{}", rows.replace(',', " m,").replace('\n', "m\n")),
        format!("x,y,height,width,note\n{}", rows.replace('\n', ",\"turn 1,\nblind\"\n")),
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
fn a_unit_counts_in_a_name_in_a_row_of_its_own_and_in_a_cell() {
    for text in [
        "x_in,y (ft),banking (%)\n0,0,100\n100,100,0",
        "x,y,banking,time\nin,ft,%,s\n0,0,100,0\n100,100,0,1",
        "x,y,banking\n0 in,0 ft,45°\n100 in,100ft,0%",
    ] {
        let road = read(text);
        assert_positions(&road, &[[0.0; 3], [2.54, 0.0, -30.48]], 1e-9);
        assert!(
            (road.points[0].roll_rad - TAU / 8.0).abs() < 1e-12,
            "{text}"
        );
    }
    for text in [
        "Time,GPS Latitude,GPS Longitude\ns,deg,deg\n0,0,10\n1,0,10.001",
        "lat,lon\n0°,10°\n0°,10.001°",
        "X (°),Y (°)\n10,0\n10.001,0",
    ] {
        let end_m = [EAST_M_PER_DEGREE / 1000.0, 0.0, 0.0];
        assert_positions(&read(text), &[[0.0; 3], end_m], 0.001);
    }
}

#[test]
fn thousands_separators_are_read_where_they_can_be_nothing_else() {
    for rows in [
        "711,000.5;5,591,000\n711,010.5;5,591,002.25",
        "711.000,5;5.591.000\n711.010,5;5.591.002,25",
        "711\u{a0}000,5;5 591 000\n711\u{202f}010,5;5 591 002,25",
        "711'000.5;5'591'000\n711’010.5;5’591’002.25",
    ] {
        let road = read(&format!("x;y\n{rows}"));
        assert_positions(&road, &[[0.0; 3], [10.0, 0.0, -2.25]], 0.0);
    }
    assert_refused(
        "x;y\n711,000;5,591,000\n711,010;5,591,002",
        Some(2),
        "thousands",
    );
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
        ("x,y,w_%\n0,0,8\n10,5,8\n", [10.0, 0.0, -5.0], "w_%"),
        (
            "name,x,y\na,0,0\n#2,3,3\nc,10,5",
            [10.0, 0.0, -5.0],
            "\"#2\"",
        ),
        ("x,y,Breite\n0,0,8\n10,5,8\n", [10.0, 0.0, -5.0], "Breite"),
    ] {
        let road = read(text);
        assert_eq!(road.points[1].position_m, DVec3::from(end_m));
        assert!(road.assumptions[0].contains(part), "{road:?}");
    }
}

#[test]
fn empty_cells_are_filled_from_their_neighbours() {
    let road = read("x,y,height,width\n0,0,,4\n10,0,2,\n20,0,NaN,NA\n50,0,10,14\n");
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
        ("x,y\r0,0\r5,NaN\r", Some(3), "\"y\" is empty"),
        ("x,y\n0,0\n5,5°\n", Some(3), "5°"),
        (
            "x,y,note\n0,0,\n5,5,\"dip\n9,9,\n",
            Some(3),
            "a quote opens",
        ),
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
