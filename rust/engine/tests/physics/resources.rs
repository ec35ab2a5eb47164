//! Memory: how much, and when.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;

use assert_no_alloc::{AllocDisabler, assert_no_alloc};

use crate::rig::*;

thread_local! {
    static HELD_BYTES: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: both calls are passed on unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD_BYTES.set(HELD_BYTES.get() + layout.size() as isize);
        // SAFETY: the caller's promises are the same.
        unsafe { AllocDisabler.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD_BYTES.set(HELD_BYTES.get() - layout.size() as isize);
        // SAFETY: the caller's promises are the same.
        unsafe { AllocDisabler.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn steps_copies_readouts_and_changes_of_detail_do_not_allocate() {
    fn is_send(_: &impl Send) {}
    let mut engine = engine(&V8, PhysicsDetail::Full);
    let mut copy = engine.clone();
    let mut trace = Trace::new(8, 1000);
    is_send(&engine);
    assert_no_alloc(|| {
        let controls = EngineControls {
            starter: true,
            ..pedal(0.5)
        };
        for detail in DETAILS.into_iter().chain(DETAILS) {
            engine.set_detail(detail);
            engine.advance(12_000, &controls, CrankLoad::NONE, Some(&mut trace));
            copy.clone_from(&engine);
            assert!(copy.cylinder(7).pressure_pa > 0.0 && copy.manifold_pressure_pa() > 0.0);
        }
    });
    assert!(copy.is_running());
}

#[test]
fn a_baked_v12_takes_under_two_megabytes() {
    let spec = layout(Arrangement::V, 12).to_spec().unwrap();
    let before = HELD_BYTES.get();
    let model = model(&spec);
    let model_bytes = HELD_BYTES.get() - before;
    let _engine = engine(&model, PhysicsDetail::Full);
    let state_bytes = HELD_BYTES.get() - before - model_bytes + size_of::<Engine>() as isize;
    model.bake();
    let total_bytes = HELD_BYTES.get() - before;
    println!("model {model_bytes}, state {state_bytes}, in all once baked {total_bytes} bytes");
    assert!(state_bytes < 16_000 && total_bytes < 2_000_000);
}
