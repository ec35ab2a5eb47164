//! Notices edits. What can be edited has a [`Revision`], and what reads it has a [`Dirty`] set.
//!
//! A reader subscribes as it reads, and is marked at the next change. Marking borrows no node, so
//! the reader may be the one that makes the change.

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use godot::classes::Engine;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use parking_lot::Mutex;

use super::diagnostics::Class;
use crate::compat::callable;

/// Further refreshes wait for the next frame. A handler that answers each refresh with an edit
/// would otherwise keep the frame from ending.
const MAX_ROUNDS: u32 = 4;

/// What a reader tells its sources apart by.
pub trait Key: Ord + Clone + Send + Sync + 'static {}

impl<K: Ord + Clone + Send + Sync + 'static> Key for K {}

/// Counts the changes to one object, and tells those who have read it.
#[derive(Default)]
pub struct Revision {
    count: AtomicU64,
    /// By the reader's address.
    readers: Mutex<HashMap<usize, Subscription>>,
}

struct Subscription {
    reader: Weak<dyn Send + Sync>,
    mark: Box<dyn FnOnce() + Send>,
}

impl Revision {
    pub fn count(&self) -> u64 {
        self.count.load(Ordering::Acquire)
    }

    /// Has the next change mark `key` in `reader`, in place of any earlier key.
    pub fn subscribe<K: Key>(&self, reader: &Dirty<K>, key: K) {
        let mut readers = self.readers.lock();
        if readers.len() == readers.capacity() {
            readers.retain(|_, it| it.reader.strong_count() > 0);
            // Room to spare keeps these sweeps rare.
            let living = readers.len();
            readers.reserve(living);
        }
        let address = Arc::as_ptr(&reader.0).addr();
        let mark = Box::new(reader.marker(key));
        let reader = Arc::downgrade(&reader.0) as _;
        readers.insert(address, Subscription { reader, mark });
    }

    pub fn bump(&self) {
        self.count.fetch_add(1, Ordering::Release);
        let readers = std::mem::take(&mut *self.readers.lock());
        readers.into_values().for_each(|it| (it.mark)());
    }
}

/// Tells of a change to a resource: our readers first, so that a script's handler finds them marked.
pub fn announce<T: Class<Base = Resource>>(resource: &mut T) {
    resource.revision().bump();
    resource.base_mut().emit_changed();
}

/// What has changed since a reader last looked. Its clones are the same set.
pub struct Dirty<K = ()>(Arc<DirtySet<K>>);

struct DirtySet<K> {
    is_marked: AtomicBool,
    keys: Mutex<BTreeSet<K>>,
    delivery: Mutex<Delivery>,
}

type Refresh = Arc<dyn Fn(Gd<Node>) + Send + Sync>;

#[derive(Default)]
struct Delivery {
    target: Option<(InstanceId, Refresh)>,
    is_queued: bool,
    frame: u64,
    /// The refreshes asked for in `frame`.
    rounds: u32,
}

impl<K: Key> Dirty<K> {
    /// One that starts with `key` marked, for a reader that has read nothing yet.
    pub fn marked(key: K) -> Self {
        let dirty = Self::default();
        dirty.mark(key);
        dirty
    }

    /// It takes no lock, so a hot path may ask.
    pub fn is_marked(&self) -> bool {
        self.0.is_marked.load(Ordering::Acquire)
    }

    pub fn mark(&self, key: K) {
        self.0.keys.lock().insert(key);
        self.0.is_marked.store(true, Ordering::Release);
        self.wake();
    }

    /// Take them before reading the sources, so that no later edit is lost.
    pub fn take(&self) -> BTreeSet<K> {
        if !self.is_marked() {
            return BTreeSet::new();
        }
        self.0.is_marked.store(false, Ordering::Release);
        std::mem::take(&mut self.0.keys.lock())
    }

    /// [`Dirty::mark`], for others to keep. It does not keep the set alive.
    pub fn marker(&self, key: K) -> impl Fn() + Send + Sync + use<K> {
        let set = Arc::downgrade(&self.0);
        move || {
            if let Some(set) = set.upgrade() {
                Self(set).mark(key.clone());
            }
        }
    }

    /// Marks `key` at each edit of one of Godot's own resources, such as a curve or a mesh.
    pub fn watch<T: Inherits<Resource>>(&self, resource: &Gd<T>, key: K) -> Connection {
        let mark = self.marker(key);
        Connection::new(resource, "changed", move |_| mark())
    }

    /// Has each mark call `refresh` by the end of the frame, until [`Dirty::stop_delivery`].
    pub fn deliver_to<T: Class + Inherits<Node>>(&self, node: &T, refresh: fn(&mut T)) {
        let refresh = move |node: Gd<Node>| refresh(&mut node.cast::<T>().bind_mut());
        self.0.delivery.lock().target = Some((node.to_gd().instance_id(), Arc::new(refresh)));
    }

    /// Call it as the node leaves the tree.
    pub fn stop_delivery(&self) {
        self.0.delivery.lock().target = None;
    }

    /// Whether this frame has room for another refresh, which it counts.
    pub fn take_round(&self) -> bool {
        let engine = Engine::singleton();
        let frame = engine.get_process_frames() + engine.get_physics_frames();
        let mut delivery = self.0.delivery.lock();
        if std::mem::replace(&mut delivery.frame, frame) != frame {
            delivery.rounds = 0;
        }
        delivery.rounds = delivery.rounds.saturating_add(1);
        delivery.rounds <= MAX_ROUNDS
    }

    /// Asks for a refresh, with no change to report.
    pub fn wake(&self) {
        let mut delivery = self.0.delivery.lock();
        let Some((id, refresh)) = delivery.target.clone().filter(|_| !delivery.is_queued) else {
            return;
        };
        let Ok(node) = Gd::<Node>::try_from_instance_id(id) else {
            return;
        };
        delivery.is_queued = true;
        drop(delivery);
        let (set, target) = (self.0.clone(), node.clone());
        // Unlike `run_deferred`, a linked callable is dropped if the node is freed first.
        let call = node.linked_callable("refresh", move |_| {
            set.delivery.lock().is_queued = false;
            refresh(target.clone());
        });
        if self.take_round() {
            call.call_deferred(&[]);
        } else {
            let (call, once) = (callable::for_signal(&call), ConnectFlags::ONE_SHOT);
            node.get_tree().connect_flags("process_frame", &call, once);
        }
    }
}

impl<K> Clone for Dirty<K> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K> Default for Dirty<K> {
    fn default() -> Self {
        Self(Arc::new(DirtySet {
            is_marked: AtomicBool::new(false),
            keys: Mutex::default(),
            delivery: Mutex::default(),
        }))
    }
}

/// A connection to a signal, until it is dropped.
pub struct Connection {
    signal: Signal,
    callable: Callable,
}

impl Connection {
    /// `handler` gets the signal's arguments, on whichever thread emits it.
    pub fn new<T: GodotClass>(
        emitter: &Gd<T>,
        signal: &'static str,
        handler: impl Fn(&[&Variant]) + Send + Sync + 'static,
    ) -> Self {
        let callable = Callable::from_sync_fn(signal, move |arguments| {
            handler(callable::own_arguments(arguments));
        });
        Self::to(emitter, signal, callable::for_signal(&callable))
    }

    pub fn to<T: GodotClass>(emitter: &Gd<T>, signal: &str, callable: Callable) -> Self {
        let signal = Signal::from_object_signal(emitter, signal);
        signal.connect(&callable);
        Self { signal, callable }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if self.signal.object().is_some() && self.signal.is_connected(&self.callable) {
            self.signal.disconnect(&self.callable);
        }
    }
}
