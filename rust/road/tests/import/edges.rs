//! Roads that are given as their two edges.

use super::*;

const ROWS: &str = "0,5,0,0,-5,0\n20,5,8,20,-5,8\n40,6,16,40,-6,16\n";

#[test]
fn two_edges_give_a_centre_line_and_widths_however_they_are_named() {
    let table = |header: &str| format!("{header}\n{ROWS}");
    for text in [
        table("left_bound_x,left_bound_y,left_bound_z,right_bound_x,right_bound_y,right_bound_z"),
        table("x_left_m,y_left_m,z_left_m,x_right_m,y_right_m,z_right_m"),
        table("Left X (m),Left Y (m),Left Height (m),Right X (m),Right Y (m),Right Height (m)"),
        table("leftEdgeX,leftEdgeY,leftEdgeZ,rightEdgeX,rightEdgeY,rightEdgeZ"),
        table("# inner_x,inner_y,inner_z,outer_x,outer_y,outer_z"),
        table("xl,yl,zl,xr,yr,zr"),
        table("RX,RY,RZ,LX,LY,LZ"),
        table("Left edge,,,Right edge,,\nx,y,z,x,y,z").replace(',', ";"),
        "x,y,z,x_l,y_l,x_r,y_r\n0,0,0,0,5,0,-5\n20,0,8,20,5,20,-5\n40,0,16,40,6,40,-6".into(),
        "side,x,y,z\nleft,0,5,0\nleft,20,5,8\nleft,40,6,16\nRight,0,-5,0\nRight,20,-5,8\nRight,40,-6,16".into(),
        "x,y,z,edge\n0,5,0,L\n0,0,0,centre\n0,-5,0,R\n20,5,8,L\n20,-5,8,R\n40,6,16,L\n40,-6,16,R".into(),
    ] {
        let road = read(&text);
        assert_positions(&road, &[[0.0; 3], [20.0, 8.0, 0.0], [40.0, 16.0, 0.0]], 1e-9);
        let widths_m = road.points.iter().map(|point| point.width_m.unwrap());
        assert_eq!(Vec::from_iter(widths_m), [10.0, 10.0, 12.0], "{text}");
        assert!(road.assumptions.is_empty(), "{text}: {:?}", road.assumptions);
    }
}

#[test]
fn the_higher_edge_gives_the_banking_whichever_it_is_called() {
    for header in ["lx,ly,lz,rx,ry,rz", "rx,ry,rz,lx,ly,lz"] {
        // Heading east, north is on the left.
        let road = read(&format!("{header}\n0,4,6,0,-4,0\n50,4,6,50,-4,0"));
        assert_positions(&road, &[[0.0, 3.0, 0.0], [50.0, 3.0, 0.0]], 1e-9);
        let point = road.points[1];
        assert!((point.roll_rad.tan() - 0.75).abs() < 1e-9 && point.width_m == Some(10.0));
    }
}

#[test]
fn edges_may_be_in_degrees_or_in_godots_axes() {
    let north = 5.0 / NORTH_M_PER_DEGREE;
    let road = read(&format!(
        "left_lat,left_lon,right_lat,right_lon\n{north},10,-{north},10\n{north},10.001,-{north},10.001"
    ));
    assert!((length_m(&road) - 111.319).abs() < 0.01);
    assert!((road.points[0].width_m.unwrap() - 10.0).abs() < 0.01);
    let road = read("lx,ly,lz,rx,ry,rz\n4,0,0,-4,0,0\n4,3,60,-4,3,60");
    assert_positions(&road, &[[0.0; 3], [0.0, 3.0, 60.0]], 1e-9);
}

#[test]
fn edges_that_were_traced_apart_are_paired_by_where_they_lie() {
    // A ring 10 m wide. The second edge has its own number of points, start and direction.
    for (count, start_rad, way) in [
        (120, 0.0, 1.0),
        (120, 1.0, 1.0),
        (120, 0.0, -1.0),
        (77, 2.0, -1.0),
        (300, 4.0, 1.0),
    ] {
        let mut text = "left_x,left_y,right_x,right_y\n".to_owned();
        for row in 0..count.max(120) {
            let cells = |count: i32, radius_m: f64, start_rad: f64, way: f64| {
                let (y, x) = (start_rad + way * TAU * f64::from(row) / f64::from(count)).sin_cos();
                match row < count {
                    true => format!("{:.4},{:.4}", radius_m * x, radius_m * y),
                    false => ",".into(),
                }
            };
            writeln!(
                text,
                "{},{}",
                cells(120, 95.0, 0.0, 1.0),
                cells(count, 105.0, start_rad, way)
            )
            .unwrap();
        }
        let road = read(&text);
        assert!(
            road.is_closed && (length_m(&road) - TAU * 100.0).abs() < 1.0,
            "{count}"
        );
        for point in &road.points {
            assert!((point.position_m.length() - 100.0).abs() < 0.1, "{point:?}");
            assert!((point.width_m.unwrap() - 10.0).abs() < 0.1, "{point:?}");
        }
    }
}

#[test]
fn a_centre_line_with_widths_is_used_before_edges() {
    let road = read("x,y,width,lx,ly,rx,ry\n0,0,7,0,5,0,-9\n20,0,7,20,5,20,-9");
    assert_positions(&road, &[[0.0; 3], [20.0, 0.0, 0.0]], 0.0);
}

#[test]
fn bad_edges_name_their_line_and_cause() {
    for (text, line, part) in [
        ("left_x,left_y\n0,0\n9,9", Some(1), "only one edge"),
        ("lx,ly,rx,ry\n0,5,0,-5\n9,5,9,5", Some(3), "0.000 m apart"),
        ("lx,ly,rx,ry\n0,5,0,-5\n9,5,9,", Some(3), "is empty"),
        ("lx,ly,rx,ry\n0,5,0,-5\n9,5,,", None, "two points"),
        (
            "side,x,y\nleft,0,5\npit,0,0",
            Some(3),
            "\"pit\" names no edge",
        ),
    ] {
        assert_refused(text, line, part);
    }
}
