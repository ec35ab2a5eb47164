//! Marks as a renderer sees them, and effects as a player does.

mod budget;
mod effects;
mod fleet;
mod screen;
mod shape;
mod sound;
mod stock_wheel;
mod store;
mod wheel_track;

use assert_no_alloc::AllocDisabler;
use backroads_skid::TyreContact;
use backroads_skid::marks::{MarkPoint, MarkQuad, MarkRing, PageKey};
use glam::{DVec2, DVec3};

#[global_allocator]
static ALLOCATOR: AllocDisabler = AllocDisabler;

const DT_S: f64 = 1.0 / 60.0;

fn point(x_m: f64, z_m: f64) -> MarkPoint {
    MarkPoint {
        page_key: PageKey::default(),
        part: 0,
        position_m: DVec3::new(x_m, 0.0, z_m),
        normal: DVec3::Y,
        intensity: 0.8,
        smear: 0.0,
        width_m: 0.2,
    }
}

fn quads_of(marks: &MarkRing) -> Vec<MarkQuad> {
    marks.quads().map(|(_, quad)| quad).collect()
}

/// A tyre that has rolled along Z for some ticks, at its resting load.
fn rolling(speed_m_s: f64, tick: u32) -> TyreContact {
    TyreContact {
        position_m: DVec3::Z * speed_m_s * DT_S * f64::from(tick),
        normal: DVec3::Y,
        heading: DVec3::Z,
        width_m: 0.2,
        travel_m_s: DVec2::X * speed_m_s,
        slip_velocity_m_s: 0.0,
        slip_over_peak: 0.0,
        load_share: 1.0,
    }
}

fn locked(speed_m_s: f64, tick: u32) -> TyreContact {
    TyreContact {
        slip_velocity_m_s: -speed_m_s,
        slip_over_peak: 8.0,
        ..rolling(speed_m_s, tick)
    }
}
