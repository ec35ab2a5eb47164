//! What a shift leaves running, for some ticks or until the next.

use std::rc::Rc;

use backroads_origin::Rechecks;
use godot::classes::Tween;

use super::navigation::LateMapWatch;
use super::prelude::*;
use crate::compat::shift::doppler::HeldSounds;
use crate::compat::shift::particles::ParticleMover;
use crate::compat::shift::step_count;

#[derive(Default)]
pub struct FollowUps {
    pub sounds: HeldSounds,
    pub particles: ParticleMover,
    pub maps: LateMapWatch,
    pub tween_probes: Vec<Gd<Tween>>,
    rechecks: Option<Rc<Rechecks>>,
}

impl FollowUps {
    /// They first run after the calls that have been deferred so far.
    pub fn start_rechecks(&mut self, rechecks: Rechecks) {
        let rechecks = Rc::downgrade(self.rechecks.insert(Rc::new(rechecks)));
        let run = move |_: &[&Variant]| _ = rechecks.upgrade().inspect(|it| it.run());
        Callable::from_fn("recheck_shift", run).call_deferred(&[]);
    }

    /// Call first in each physics tick.
    pub fn catch_up(&mut self) {
        self.rechecks.take_if(|rechecks| {
            rechecks.run();
            rechecks.is_over(step_count())
        });
        self.maps.stop_when_due();
    }

    /// Call before the next shift. Sounds may be held through it.
    pub fn stop_watching(&mut self) {
        self.rechecks.take().inspect(|rechecks| rechecks.run());
        self.maps.disconnect();
        self.tween_probes.drain(..).for_each(|mut it| it.kill());
    }

    /// Call when no more ticks will come.
    pub fn stop(&mut self) {
        self.sounds.release();
        self.stop_watching();
    }
}
