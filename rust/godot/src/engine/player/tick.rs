//! What an `EngineSimPlayer` reads from the scene for each tick of its engine, and tells it after.

use std::sync::{Arc, LazyLock};

use backroads_base::{
    BundledGearbox, CrankDemand, CrankOutput, DamagedSource, SavedSource, TorqueSource,
};
use backroads_engine::player::{Listener, PlayerEvent};
use backroads_engine::{EngineModel, LONGEST_CRANKING_S};
use godot::classes::notify::Node3DNotification;
use godot::classes::{AudioStreamPlayer3D, DisplayServer, Engine, Viewport};
use godot::init::is_editor_hint;

use super::EngineSimPlayer;
use crate::engine::CACHE;
use crate::support::prelude::*;

static IS_OFFLINE: LazyLock<bool> = LazyLock::new(|| {
    DisplayServer::singleton().get_name() == "headless"
        || !Engine::singleton().get_write_movie_path().is_empty()
});

impl Lifecycle for EngineSimPlayer {
    const SCHEDULE: Schedule = schedule::ENGINE;

    fn warnings(&self) -> Vec<String> {
        let error = self
            .definition
            .as_ref()
            .and_then(|it| it.bind().model_and_error().1);
        let error = error.map(|error| {
            format!("`definition` has an error, so the last good engine runs:\n{error}")
        });
        let is_unused = self.base().get_parent().is_some_and(|parent| {
            parent.is_class("RaycastVehicle") && parent.get("engine") != self.to_gd().to_variant()
        });
        let unused = "This engine does not drive its parent. Assign it to the vehicle's `engine`.";
        Vec::from_iter(error.into_iter().chain(is_unused.then(|| unused.into())))
    }

    fn on_enter(&mut self) {
        self.follow_definition();
        self.follow_playback();
        // Godot crashes if a 3D sound plays there.
        if tree::is_in_sub_thread(&self.to_gd().upcast()) {
            self.base_mut().stop();
        }
    }

    fn on_tick(&mut self) {
        self.follow_definition();
        self.follow_playback();
        let node = self.to_gd().upcast::<AudioStreamPlayer3D>();
        let dt_s = node.get_physics_process_delta_time();
        self.player.tick(dt_s, || nearest_listener(&node));
        self.tell_events();
    }

    /// The warnings depend on the parent's `engine`, which tells us nothing.
    fn on_notice(&mut self, what: Node3DNotification) {
        match what {
            _ if !is_editor_hint() => {}
            Node3DNotification::ENTER_TREE => self.base_mut().set_process(true),
            Node3DNotification::PROCESS => self.show_warnings("set-up", &self.warnings()),
            _ => {}
        }
    }
}

#[godot_dyn]
impl TorqueSource for EngineSimPlayer {
    fn tick(&mut self, demand: CrankDemand) -> CrankOutput {
        let frame = Engine::singleton().get_physics_frames();
        if self.driven_frame.replace(frame) == Some(frame) {
            let message = "it is the `engine` of two vehicles: give each its own";
            self.error_once("shared", message);
        }
        self.follow_definition();
        let node = self.to_gd().upcast();
        let output = self.player.drive(demand, || nearest_listener(&node));
        self.tell_events();
        output.expect("it has just been given a model")
    }

    fn gearbox(&self) -> Option<&BundledGearbox> {
        self.gearbox.as_ref().filter(|_| self.use_gearbox)
    }

    fn save(&mut self) -> Option<SavedSource> {
        self.follow_definition();
        self.player.save()
    }

    fn restore(&mut self, saved: &SavedSource) -> Result<(), DamagedSource> {
        self.follow_definition();
        self.player.restore(saved).map(|()| self.tell_events())
    }
}

impl EngineSimPlayer {
    /// The definition's engine; failing that the one that is running; failing that the default.
    pub(super) fn wanted_model(&self) -> Arc<EngineModel> {
        let defined = (self.definition.as_ref())
            .and_then(|it| it.bind().model().or_else(|| self.player.model().cloned()));
        defined.unwrap_or_else(|| CACHE.models.default_model())
    }

    pub(super) fn mark_edited(&mut self) {
        self.edits.mark(());
    }

    fn follow_definition(&mut self) {
        if self.edits.take().is_empty() {
            return;
        }
        self.gearbox = self.definition.as_ref().and_then(|definition| {
            let definition = definition.bind();
            definition.revision().subscribe(&self.edits, ());
            definition.gearbox()
        });
        self.player.settings.is_lockstep = match self.sync_mode {
            Self::SYNC_AUTO => *IS_OFFLINE,
            mode => mode == Self::SYNC_LOCKSTEP,
        };
        let model = self.wanted_model();
        self.player.set_model(model, self.combustion_seed as u64);
    }

    fn follow_playback(&mut self) {
        let generator = self.speaker.generator.clone().upcast();
        if self.base().get_stream().as_ref() != Some(&generator) {
            self.warn("it makes its own sound, so `stream` cannot be set: set `definition`");
            self.base_mut().set_stream(&generator);
            self.base_mut().play();
        }
        let mut node = self.to_gd().upcast();
        self.speaker.follow(&mut node, &self.player);
    }

    fn tell_events(&mut self) {
        while let Some(event) = self.player.next_event() {
            match event {
                PlayerEvent::Started => signal::emit_later(&self.base(), "started", &[]),
                PlayerEvent::Stopped => signal::emit_later(&self.base(), "stopped", &[]),
                PlayerEvent::FailedToStart => self.warn(format_args!(
                    "the engine did not start in {LONGEST_CRANKING_S} s of cranking: check its \
                    load, and the cams, ignition and fuel of its `definition`"
                )),
            }
        }
    }
}

/// The nearest of the listeners that hear `node`. Split screen has one in each viewport.
fn nearest_listener(node: &Gd<AudioStreamPlayer3D>) -> Option<Listener> {
    let position = node.is_inside_tree().then(|| node.get_global_position())?;
    let distance_m = |viewport: Gd<Viewport>| {
        let listener: Gd<Node3D> = match viewport.get_audio_listener_3d() {
            Some(listener) => listener.upcast(),
            None => viewport.get_camera_3d()?.upcast(),
        };
        Some(listener.get_global_position().distance_to(position))
    };
    let hearing = (tree::viewports(node).into_iter()).filter(|it| it.is_audio_listener_3d());
    let distance_m = hearing.filter_map(distance_m).reduce(f32::min)?;
    let range_m = Some(node.get_max_distance()).filter(|&range_m| range_m > 0.0);
    Some(Listener {
        distance_m: distance_m.into(),
        range_m: range_m.map_or(f64::INFINITY, f64::from),
    })
}
