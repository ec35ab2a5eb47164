//! Shared budgets, scripts' tracks, looks and mesh arrays.

use backroads_skid::marks::*;
use glam::DVec3;

/// Lays points half a metre apart along Z, and returns how often it looked for the part under them.
fn lay(store: &mut MarkStore, count: u32, look_id: i64) -> usize {
    let (mut track, mut look_ups) = (ScriptTrack::<()>::default(), 0);
    for step in 0..count {
        let position_m = DVec3::Z * 0.5 * f64::from(step);
        let point = ScriptPoint::new(position_m, DVec3::Y * 9.0, 0.8).unwrap();
        let look = (look_id, MarkLook::default());
        track.add_point(point, look, None, store, &MarkStyle::default(), || {
            look_ups += 1;
            Some(3)
        });
    }
    look_ups
}

#[test]
fn the_largest_request_is_the_budget_and_no_ribbon_lowers_it_by_coming_or_going() {
    let mut store = MarkStore::new(100);
    assert!(store.is_idle());
    assert_eq!([store.admit(1, 500), store.admit(2, 200)], [true, false]);
    store.withdraw(1);
    assert!(!store.admit(3, 300));
    assert_eq!(store.ring.budget(), 500);
    assert!(store.request_budget(2, 50));
    assert_eq!(store.ring.budget(), 300);
    lay(&mut store, 2, 0);
    [2, 3].into_iter().for_each(|ribbon| store.withdraw(ribbon));
    assert!(!store.has_ribbons() && !store.is_idle());
    store.ring.clear();
    assert!(store.is_idle());
}

#[test]
fn a_scripts_marks_keep_their_true_place_through_a_shift() {
    let mut store = MarkStore::new(100);
    store.origin_m = DVec3::X * 5e6;
    lay(&mut store, 3, 0);
    store.origin_m.x += 10.0;
    let (MarkMesh { mesh, alphas, .. }, bounds) = (store.mesh(|_| None), store.bounds(|_| None));
    assert_eq!(
        (mesh.positions_m.len(), mesh.indices.len(), alphas[11]),
        (12, 18, 0.8)
    );
    for position_m in &mesh.positions_m {
        assert!(((position_m.x + 10.0).abs() - 0.1).abs() < 1e-5 && position_m.y == 0.02);
        assert!(bounds.unwrap().holds(position_m.as_dvec3()));
    }
    for triangle in mesh.indices.chunks(3) {
        let [a, b, c] = [0, 1, 2].map(|corner| mesh.positions_m[triangle[corner] as usize]);
        assert!((c - a).cross(b - a).y > 0.0, "clockwise from above");
    }
}

#[test]
fn the_part_under_a_script_is_looked_for_every_few_metres_and_watched_once() {
    let mut store = MarkStore::new(100);
    assert_eq!(lay(&mut store, 20, 0), 4);
    assert_eq!(
        [store.parts.take_new(), store.parts.take_new()],
        [vec![3], vec![]]
    );
}

#[test]
fn a_bad_argument_is_named() {
    let name = |position_m, normal, intensity| {
        ScriptPoint::new(position_m, normal, intensity)
            .unwrap_err()
            .name
    };
    assert_eq!(name(DVec3::INFINITY, DVec3::Y, 1.0), "position");
    assert_eq!(name(DVec3::ZERO, DVec3::ZERO, 1.0), "normal");
    assert_eq!(name(DVec3::ZERO, DVec3::NAN, 1.0), "normal");
    assert_eq!(name(DVec3::ZERO, DVec3::Y, f64::NAN), "intensity");
    let mut tracks = ScriptTracks::<()>::default();
    assert_eq!(
        [-1, 0, 1023, 1024].map(|track| tracks.get(track).is_ok()),
        [false, true, true, false]
    );
}

#[test]
fn a_crowded_palette_keeps_only_the_looks_that_marks_use() {
    let (mut store, mut palette) = (MarkStore::new(100), Palette::default());
    lay(&mut store, 3, 0);
    for id in 0..1000 {
        let look = MarkLook::default();
        palette.insert(PaletteEntry {
            id,
            look,
            material: (),
        });
        palette.tidy(&store.ring);
        assert!(palette.get(0).is_some() && palette.entries_mut().len() < 30);
        assert!(
            id > 20 || palette.get(id).is_some(),
            "a few may wait for their first mark"
        );
    }
}
