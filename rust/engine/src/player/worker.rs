//! Runs one engine's ticks on the pool, a tick behind the game.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use backroads_jobs::Priority;
use parking_lot::{Condvar, Mutex};

use crate::EngineModel;
use crate::baked::BackgroundBake;
use crate::runtime::{EngineRuntime, EngineStatus, EngineTick};

/// Shared by the pool, which ticks it, and the sound thread, which draws its sound.
pub type SharedRuntime = Arc<Mutex<EngineRuntime>>;

#[derive(Default)]
struct Mailbox {
    queued: Option<EngineTick>,
    is_running: bool,
    status: EngineStatus,
}

struct WorkerLink {
    runtime: SharedRuntime,
    mailbox: Mutex<Mailbox>,
    finished: Condvar,
}

impl WorkerLink {
    /// Runs whatever is queued, unless another thread is doing so.
    fn work(&self) {
        let mut mailbox = self.mailbox.lock();
        while !mailbox.is_running
            && let Some(tick) = mailbox.queued.take()
        {
            mailbox.is_running = true;
            drop(mailbox);
            // A panic must not leave a lockstep game waiting for ever.
            let status = catch_unwind(AssertUnwindSafe(|| self.runtime.lock().tick(&tick)));
            mailbox = self.mailbox.lock();
            mailbox.status = status.unwrap_or_default();
            mailbox.is_running = false;
            self.finished.notify_all();
        }
    }
}

pub struct TickWorker {
    pub model: Arc<EngineModel>,
    pub seed: u64,
    pub bake: Arc<BackgroundBake>,
    link: Arc<WorkerLink>,
}

impl TickWorker {
    /// `status` is the answer until its first tick is done.
    pub fn new(model: Arc<EngineModel>, seed: u64, status: EngineStatus) -> Self {
        let runtime = Arc::new(Mutex::new(EngineRuntime::new(Arc::clone(&model), seed)));
        Self {
            bake: BackgroundBake::of(&model),
            model,
            seed,
            link: Arc::new(WorkerLink {
                runtime,
                mailbox: Mutex::new(Mailbox {
                    status,
                    ..Mailbox::default()
                }),
                finished: Condvar::new(),
            }),
        }
    }

    pub fn runtime(&self) -> &SharedRuntime {
        &self.link.runtime
    }

    /// Queues a tick. One that is still waiting is merged into it, so no time is lost.
    pub fn send(&self, mut tick: EngineTick) {
        let mut mailbox = self.link.mailbox.lock();
        let waiting = mailbox.queued.take();
        if let Some(waiting) = &waiting {
            tick.dt_s += waiting.dt_s;
            tick.spin_to_rad_s = tick.spin_to_rad_s.or(waiting.spin_to_rad_s);
        }
        mailbox.queued = Some(tick);
        drop(mailbox);
        if waiting.is_none() {
            let link = Arc::clone(&self.link);
            backroads_jobs::spawn(Priority::Urgent, move || link.work());
        }
    }

    /// The latest result, and whether it is that of the last tick sent.
    pub fn poll(&self) -> (EngineStatus, bool) {
        let mailbox = self.link.mailbox.lock();
        (
            mailbox.status,
            mailbox.queued.is_none() && !mailbox.is_running,
        )
    }

    /// Replaces the result of the last tick sent, which must be done.
    pub fn answer_with(&self, status: EngineStatus) {
        self.link.mailbox.lock().status = status;
    }

    /// The result of the last tick sent. If no worker has begun it, this thread does.
    pub fn wait(&self) -> EngineStatus {
        self.link.work();
        let is_busy = |mailbox: &mut Mailbox| mailbox.is_running || mailbox.queued.is_some();
        let mut mailbox = self.link.mailbox.lock();
        self.link.finished.wait_while(&mut mailbox, is_busy);
        mailbox.status
    }
}
