//! Many vehicles' wheels in one store.

use std::ops::Range;

use assert_no_alloc::assert_no_alloc;
use backroads_skid::TyreContact;
use backroads_skid::marks::{FleetTracks, MarkLook, MarkStore, MarkStyle, MarkedCollider};
use glam::{DAffine3, DVec3};

use crate::{DT_S, locked, quads_of, rolling};

/// One vehicle on one collider, which rises by a metre in each tick if it is moving ground.
struct Drive {
    fleet: FleetTracks,
    store: MarkStore,
    collider: MarkedCollider,
    look_ups: usize,
}

impl Drive {
    fn on(moving_ground: Option<i64>, part: Option<i64>) -> Self {
        Self {
            fleet: FleetTracks::default(),
            store: MarkStore::new(1024),
            collider: MarkedCollider {
                moving_ground,
                part,
            },
            look_ups: 0,
        }
    }

    fn run(
        &mut self,
        ticks: Range<u32>,
        wheel_count: usize,
        contact_at: fn(f64, u32) -> TyreContact,
    ) {
        let (style, look) = (MarkStyle::default(), (0, MarkLook::default()));
        for tick in ticks {
            let lift = self
                .collider
                .moving_ground
                .map(|_| DAffine3::from_translation(DVec3::Y * f64::from(tick)));
            let contact = contact_at(30.0, tick).transformed(lift.unwrap_or_default());
            let store = &mut self.store;
            for wheel in self
                .fleet
                .wheels_of(1, wheel_count, &mut store.ring, &style)
            {
                let inspect = || {
                    self.look_ups += 1;
                    self.collider
                };
                let mark = wheel.mark(&contact, look, Some(7), store, inspect, |_| lift);
                wheel.lay(mark, DT_S, &mut store.ring, &style);
            }
        }
    }

    fn ended_marks(&self) -> usize {
        let quads = quads_of(&self.store.ring);
        quads
            .iter()
            .filter(|quad| quad.edges[1].alpha == 0.0)
            .count()
    }
}

#[test]
fn a_collider_is_looked_up_for_the_first_mark_and_again_once_its_part_has_gone() {
    let mut drive = Drive::on(None, Some(5));
    drive.run(0..10, 1, rolling);
    assert_eq!(drive.look_ups, 0);
    drive.run(10..11, 1, locked);
    assert_no_alloc(|| drive.run(11..20, 1, locked));
    assert_eq!((drive.look_ups, drive.store.parts.take_new()), (1, vec![5]));

    assert!(!drive.store.drop_lost_parts(|part| part == 6));
    assert_eq!(drive.store.ring.point_count(), 10);
    assert!(drive.store.drop_lost_parts(|part| part == 5));
    assert_eq!(drive.store.ring.point_count(), 0);
    drive.run(20..30, 1, locked);
    assert_eq!((drive.look_ups, drive.store.parts.take_new()), (2, vec![5]));
}

#[test]
fn marks_on_a_lift_lie_flat_in_its_frame_and_show_only_while_it_is_in_the_scene() {
    let mut drive = Drive::on(Some(7), None);
    drive.run(0..10, 1, locked);
    let raised = DAffine3::from_translation(DVec3::Y * 50.0);
    let bounds = drive.store.bounds(|_| Some(raised)).unwrap();
    assert!(bounds.size_m().y < 0.003 && (bounds.centre_m().y - 50.02).abs() < 1e-6);
    assert_eq!(drive.store.bounds(|_| None), None);
}

#[test]
fn marks_fade_out_when_a_wheel_is_lost_and_when_the_vehicle_is() {
    let mut drive = Drive::on(None, None);
    drive.run(0..10, 4, locked);
    (drive.fleet).retain(
        |vehicle| vehicle == 1,
        &mut drive.store.ring,
        &MarkStyle::default(),
    );
    assert_eq!(drive.ended_marks(), 0);
    drive.run(10..20, 3, locked);
    assert_eq!(drive.ended_marks(), 4);
    (drive.fleet).retain(|_| false, &mut drive.store.ring, &MarkStyle::default());
    assert_eq!(drive.ended_marks(), 7);
}
