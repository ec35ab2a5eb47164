//! Listening to objects that the sampler does not own.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::prelude::*;

/// A connection to a signal, until it is dropped.
pub struct Hook {
    signal: Signal,
    callable: Callable,
}

impl Hook {
    pub fn new(signal: Signal, callable: Callable) -> Self {
        signal.connect(&callable);
        Self { signal, callable }
    }

    /// `handler` borrows no node, so the signal may come at any time.
    pub fn calling(signal: Signal, handler: impl Fn() + Send + Sync + 'static) -> Self {
        let callable = Callable::from_sync_fn("SkinnedMeshSampler", move |_| handler());
        // gdext keeps an unbound closure for hot reload, and warns of it as the editor quits.
        Self::new(signal, callable.bind(vslice![true]))
    }
}

impl Drop for Hook {
    fn drop(&mut self) {
        if self.signal.object().is_some() && self.signal.is_connected(&self.callable) {
            self.signal.disconnect(&self.callable);
        }
    }
}

/// Tells when a resource has been edited, or swapped for another.
pub struct Watch {
    resource: InstanceId,
    is_edited: Arc<AtomicBool>,
    _hook: Hook,
}

impl Watch {
    pub fn new(resource: &Gd<Resource>) -> Self {
        let is_edited = Arc::new(AtomicBool::new(false));
        let flag = is_edited.clone();
        let changed = Signal::from_object_signal(resource, "changed");
        Self {
            resource: resource.instance_id(),
            is_edited,
            _hook: Hook::calling(changed, move || flag.store(true, Ordering::Relaxed)),
        }
    }

    pub fn still_holds(&self, resource: InstanceId) -> bool {
        resource == self.resource && !self.is_edited.load(Ordering::Relaxed)
    }
}
