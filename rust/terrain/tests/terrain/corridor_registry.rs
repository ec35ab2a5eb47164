//! Roads that publish corridors, and hear of the ground round them.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use backroads_base::Land;
use backroads_terrain::earthworks::{
    Corridor, CorridorHandle, CorridorRegistry, Pad, SlopeProfile,
};
use glam::{DVec2, DVec3};

use crate::plain_with;

/// Registers 10 m of road, 5 m up at `x_m`. Returns its count of wakes too.
fn add_road(registry: &CorridorRegistry, x_m: f64) -> (CorridorHandle, impl Fn() -> usize + use<>) {
    let wakes = Arc::new(AtomicUsize::new(0));
    let counter = wakes.clone();
    let handle = registry.register(move || _ = counter.fetch_add(1, Ordering::Relaxed));
    let ends_m = |z_m| [-4.0, 4.0].map(|side_m| DVec3::new(x_m + side_m, 5.0, z_m));
    let pad = Pad::under(ends_m(-5.0), ends_m(5.0), false).unwrap();
    let corridor = Corridor::new(vec![pad], SlopeProfile::default()).unwrap();
    handle.publish(vec![Arc::new(corridor)]);
    (handle, move || wakes.load(Ordering::Relaxed))
}

#[test]
fn a_road_fills_the_ground_until_its_handle_is_dropped_but_not_the_uncut_terrain() {
    let (registry, mut snapshot) = (CorridorRegistry::default(), plain_with(&[]));
    let bare = snapshot.uncut();
    let (road, _) = add_road(&registry, 0.0);
    assert!(registry.earthworks() == registry.earthworks());
    snapshot.ground.set_earthworks(registry.earthworks());
    assert_eq!(snapshot.ground.height_m(DVec2::ZERO), 5.0);
    assert_eq!(snapshot.uncut().height_m(DVec2::ZERO), 0.0);
    assert_eq!(snapshot.uncut(), bare);
    drop(road);
    snapshot.ground.set_earthworks(registry.earthworks());
    assert_eq!(snapshot.ground.height_m(DVec2::ZERO), 0.0);
}

#[test]
fn an_edit_wakes_only_the_roads_near_it_and_unread_changes_do_not_pile_up() {
    let mut registry = CorridorRegistry::default();
    let [(near, near_wakes), (far, far_wakes)] = [0.0, 5e3].map(|x_m| add_road(&registry, x_m));
    for height_m in 1..=50 {
        let ground = plain_with(&[DVec3::Y * f64::from(height_m)]).ground;
        registry.announce(&ground);
        registry.announce(&ground);
    }
    assert_eq!([near_wakes(), far_wakes()], [50, 0]);
    assert!((1..=3).contains(&near.take_changes().len()));
    assert!(near.take_changes().is_empty() && far.take_changes().is_empty());

    drop(registry);
    assert_eq!([near_wakes(), far_wakes()], [51, 1]);
    far.publish(Vec::new());
}
