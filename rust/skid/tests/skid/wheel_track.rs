//! When a wheel marks.

use backroads_base::SurfaceKind::{self, *};
use backroads_skid::TyreContact;
use backroads_skid::marks::{
    MarkContact, MarkLook, MarkQuad, MarkRing, MarkStyle, PageKey, WheelTrack,
};

use crate::{DT_S, locked, quads_of, rolling};

/// `None` is a tick in the air.
fn drive(
    surface: SurfaceKind,
    ticks: impl IntoIterator<Item = Option<TyreContact>>,
) -> Vec<MarkQuad> {
    let (mut marks, mut tread, style) = (
        MarkRing::new(1024),
        WheelTrack::default(),
        MarkStyle::default(),
    );
    let (page_key, look) = (PageKey::default(), MarkLook::of(surface));
    for tick in ticks {
        match tick {
            Some(contact) => tread.touch(
                &MarkContact {
                    contact,
                    page_key,
                    part: 0,
                    look,
                },
                DT_S,
                &mut marks,
                &style,
            ),
            None => tread.miss(&mut marks),
        }
    }
    tread.end(&mut marks, &style);
    quads_of(&marks)
}

fn count_marks(quads: &[MarkQuad]) -> usize {
    quads.iter().filter(|it| it.edges[0].alpha == 0.0).count()
}

#[test]
fn only_sliding_past_the_peak_counts_and_more_so_with_speed_and_load() {
    let slide = |slip_over_peak, speed_m_s, load_share, was_sliding| {
        let contact = TyreContact {
            slip_over_peak,
            load_share,
            ..locked(speed_m_s, 0)
        };
        contact.slide(was_sliding)
    };
    assert_eq!(slide(0.95, 5.0, 1.0, true), None);
    assert_eq!(slide(5.0, 0.1, 1.0, true), None);
    assert_eq!(slide(1.05, 3.0, 1.0, false), None);
    let base = slide(1.05, 3.0, 1.0, true).unwrap();
    assert!(slide(2.0, 6.0, 1.0, true).unwrap() > base);
    assert!(slide(1.05, 3.0, 0.5, true).unwrap() < base);
}

#[test]
fn rolling_marks_soft_ground_only_and_sliding_smears_and_darkens_it() {
    let roll = || (0..10).map(|tick| Some(rolling(10.0, tick)));
    for surface in [Tarmac, Rock, Wood, Metal, Ice] {
        assert!(drive(surface, roll()).is_empty(), "{surface:?}");
    }
    for surface in [Dirt, Gravel, Grass, Sand, Snow] {
        let rolled = drive(surface, roll())[5].edges[0];
        let slid = drive(surface, (0..10).map(|tick| Some(locked(10.0, tick))))[5].edges[0];
        assert!(
            0.2 < rolled.alpha && rolled.alpha < slid.alpha,
            "{surface:?}"
        );
        assert_eq!((rolled.smear, slid.smear), (0.0, 1.0));
    }
}

#[test]
fn one_missed_tick_leaves_a_mark_whole_and_two_end_it_where_the_ground_did() {
    let with_gap = |gap: std::ops::Range<u32>| {
        let ticks = (0..20).map(|tick| (!gap.contains(&tick)).then(|| locked(60.0, tick)));
        drive(Tarmac, ticks)
    };
    assert_eq!(count_marks(&with_gap(10..11)), 1);
    let quads = with_gap(10..12);
    assert_eq!(count_marks(&quads), 2);
    let last = quads[9].edges[1];
    assert_eq!((last.center_m.z, last.alpha), (9.0, 0.0));
    assert_eq!(quads[10].edges[0].alpha, 0.0);
}

#[test]
fn a_teleport_of_two_metres_starts_a_new_mark() {
    let ticks = (0..20).map(|tick| Some(locked(12.0, tick + tick / 10 * 10)));
    assert_eq!(count_marks(&drive(Tarmac, ticks)), 2);
}

#[test]
fn a_tyre_that_spins_on_the_spot_leaves_one_patch_and_a_chirp_none() {
    let spinning = TyreContact {
        slip_velocity_m_s: 15.0,
        ..locked(0.0, 0)
    };
    assert!(drive(Tarmac, [Some(spinning); 5]).is_empty());
    let quads = drive(Tarmac, [Some(spinning); 300]);
    let ends_m = quads
        .iter()
        .map(|it| it.edges.map(|edge| edge.center_m.z as f32));
    assert!(ends_m.eq([[-0.3, 0.0], [0.0, 0.3]]));
}
