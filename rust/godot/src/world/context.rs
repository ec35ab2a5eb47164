//! The state that a feature's nodes share within one world. A feature's slot is found by its type,
//! so this file imports no feature. It is for the main thread alone.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use godot::classes::World3D;
use godot::prelude::*;

use crate::compat::callable;

type Context = HashMap<TypeId, Rc<dyn Any>>;

thread_local! {
    static CONTEXTS: RefCell<HashMap<InstanceId, Context>> = RefCell::default();
}

/// The one `T` of `world`, made on first use. It goes when the world is freed, so it must hold no
/// reference to that. Hold no borrow of it while a script runs.
pub fn slot<T: Default + 'static>(world: &Gd<World3D>) -> Rc<RefCell<T>> {
    let slot = CONTEXTS.with_borrow_mut(|contexts| {
        let context = contexts.entry(world.instance_id()).or_insert_with(|| {
            drop_with(world);
            Context::new()
        });
        let slot = context.entry(TypeId::of::<T>());
        slot.or_insert_with(|| Rc::new(RefCell::<T>::default()))
            .clone()
    });
    slot.downcast().expect("a slot is found by its type")
}

/// Drops what is left while Godot's servers still run.
pub fn shut_down() {
    drop(CONTEXTS.take());
}

/// Godot tells nobody that a resource is freed, but it drops the resource's connections.
fn drop_with(world: &Gd<World3D>) {
    struct Owner(InstanceId);

    impl Drop for Owner {
        fn drop(&mut self) {
            // Outside the borrow, since a slot may ask for another as it goes.
            drop(CONTEXTS.with_borrow_mut(|contexts| contexts.remove(&self.0)));
        }
    }

    let owner = Owner(world.instance_id());
    let holder = Callable::from_sync_fn("hold_context", move |_| {
        let _held = &owner;
    });
    Signal::from_object_signal(world, "changed").connect(&callable::for_signal(&holder));
}
