//! Gathers a frame's edits. Way points and resources post here with no borrow of the road, which
//! may be the one that is changing them.

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};

use godot::classes::Engine;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use parking_lot::{Mutex, MutexGuard};

use super::generator::RoadGenerator;
use super::junction::RoadGeneratorJunction;

/// Further refreshes wait for the next frame. A handler that answers each build with an edit would
/// otherwise keep the frame from ending.
const MAX_ROUNDS: u32 = 4;

/// What may have changed since the road last looked.
#[derive(Default)]
pub struct Mail {
    pub has_settings: bool,
    /// Which way points there are, or how they are joined.
    pub has_list: bool,
    pub moved: BTreeSet<InstanceId>,
}

#[derive(Default)]
struct Shared {
    mail: Mail,
    /// The road, while it is in the tree.
    road: Option<InstanceId>,
    is_call_queued: bool,
    frame: u64,
    /// The refreshes asked for in `frame`.
    rounds: u32,
}

impl Shared {
    fn take_round(&mut self) -> bool {
        let engine = Engine::singleton();
        let frame = engine.get_process_frames() + engine.get_physics_frames();
        if std::mem::replace(&mut self.frame, frame) != frame {
            self.rounds = 0;
        }
        self.rounds = self.rounds.saturating_add(1);
        self.rounds <= MAX_ROUNDS
    }
}

/// A road's own end, or a junction's.
#[derive(Clone, Default)]
pub struct Inbox(Arc<Mutex<Shared>>);

impl Inbox {
    /// Posts have `road` refreshed at the end of the frame.
    pub fn deliver_to(&self, road: Option<InstanceId>) {
        self.lock().road = road;
    }

    /// Asks for a refresh, with no change to report.
    pub fn wake(&self) {
        self.post(|_| {});
    }

    /// [`Inbox::wake`], for others to keep.
    pub fn waker(&self) -> impl Fn() + Send + Sync + use<> {
        let inbox = Self(self.0.clone());
        move || inbox.wake()
    }

    /// Whether this frame has room for another refresh, which it counts.
    pub fn take_round(&self) -> bool {
        self.lock().take_round()
    }

    pub fn post_settings(&self) {
        self.post(|mail| mail.has_settings = true);
    }

    pub fn post_list(&self) {
        self.post(|mail| mail.has_list = true);
    }

    pub fn post_moved(&self, way_point: InstanceId) {
        self.post(|mail| _ = mail.moved.insert(way_point));
    }

    pub fn take(&self) -> Mail {
        std::mem::take(&mut self.lock().mail)
    }

    fn post(&self, write: impl FnOnce(&mut Mail)) {
        let mut shared = self.lock();
        write(&mut shared.mail);
        let idle_road = shared.road.filter(|_| !shared.is_call_queued);
        let Some(Ok(road)) = idle_road.map(Gd::<Node>::try_from_instance_id) else {
            return;
        };
        shared.is_call_queued = true;
        let (inbox, target) = (self.clone(), road.clone());
        let refresh = move |_: &[&Variant]| {
            inbox.lock().is_call_queued = false;
            match_class! { target.clone(),
                mut road @ RoadGenerator => road.bind_mut().refresh(),
                mut junction @ RoadGeneratorJunction => junction.bind_mut().refresh(),
            }
        };
        // Unlike `run_deferred`, a linked callable is dropped if the node is freed first.
        let refresh = road.linked_callable("refresh", refresh);
        if shared.take_round() {
            refresh.call_deferred(&[]);
        } else {
            // gdext keeps an unbound closure for hot reload, and warns of it as the editor quits.
            let refresh = refresh.bind(vslice![true]);
            road.get_tree()
                .connect_flags("process_frame", &refresh, ConnectFlags::ONE_SHOT);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.0.lock()
    }
}

/// The roads that have used a way point or a resource.
#[derive(Default)]
pub struct Readers(Vec<Weak<Mutex<Shared>>>);

impl Readers {
    pub fn add(&mut self, inbox: &Inbox) {
        let new = Arc::downgrade(&inbox.0);
        self.0
            .retain(|old| old.strong_count() > 0 && !old.ptr_eq(&new));
        self.0.push(new);
    }

    pub fn inboxes(&self) -> impl Iterator<Item = Inbox> {
        self.0.iter().filter_map(Weak::upgrade).map(Inbox)
    }
}
