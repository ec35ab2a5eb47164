//! `RaycastVehicleTyreEffects`.

use backroads_skid::DEFAULT_WIDTH_M;
use backroads_skid::effects::{EffectProfile, ParticlePool, TyreSound, VehicleEffects};
use godot::classes::notify::Node3DNotification;
use godot::classes::{AudioStream, Material, RigidBody3D};

use super::audio::{LoopPlayer, TyreAudio};
use super::multimesh::ParticleMultiMesh;
use super::profile::RaycastVehicleTyreEffectsProfile;
use crate::compat::collection::NamedObjects;
use crate::convert::IntoGodot;
use crate::skid::contacts::{self, WheelContact};
use crate::skid::tracked_vehicle::TrackedVehicles;
use crate::support::prelude::*;
use crate::world;

class! {
    /// Tyre smoke, dust, thrown stones and squeal for one vehicle, with no assets.
    ///
    /// Put it inside a [RaycastVehicle] or a [VehicleBody3D], or assign a [member vehicle]. Smoke
    /// and squeal follow sliding past the tyre's peak, and loose ground gives dust from speed
    /// alone. Particles stay where they were thrown, also through origin shifts.
    pub struct RaycastVehicleTyreEffects: Node3D {
        vehicles: TrackedVehicles,
        effects: VehicleEffects,
        audio: TyreAudio,
        #[init(val = 1)]
        layer_mask: u32,
        /// Present while the node is in a running game's world.
        multimesh: Option<ParticleMultiMesh>,
    }
    properties() {
        /// The [RaycastVehicle] or [VehicleBody3D] to follow. Empty follows the vehicle that this
        /// node is inside, if any.
        #[export]
        vehicle: Option<Gd<RigidBody3D>>,
            get |this| this.vehicles.assigned(), set |this, it| this.vehicles.assign(it);
        /// The wheels to follow, by their order in the vehicle from 0. Empty means all.
        #[export]
        wheel_indices: PackedInt32Array => vehicles.wheel_indices, in 0.0..;
        /// Profiles by surface name, such as `dirt`, in place of the built-in ones. An empty entry
        /// gives nothing there. A surface with a name of its own falls back on its type's profile.
        #[export]
        profiles: NamedObjects<RaycastVehicleTyreEffectsProfile>;
        /// Draws the particles in place of the built-in puffs. It should be a transparent
        /// billboard that keeps its scale and uses vertex colour.
        #[export]
        material: Option<Gd<Material>>, then apply_look;
        /// A looping sound in place of the built-in squeal.
        #[export]
        squeal_stream: Option<Gd<AudioStream>> => audio.squeal_stream, then apply_audio;
        /// A looping sound in place of the built-in rushing and crunching.
        #[export]
        scrub_stream: Option<Gd<AudioStream>> => audio.scrub_stream, then apply_audio;
        /// The audio bus that both sounds play on.
        #[export]
        bus: StringName => audio.bus, then apply_audio;
        /// The most particles at once. Near it, new ones thin out. Changing it clears them.
        #[export_group(name = "Particles")]
        #[export(range = (16.0, 4096.0, 1.0, or_greater))]
        max_particles: i64, in 1..=65_536,
            get |this| this.effects.particles.budget() as i64, set Self::resize;
        /// Scales the number of particles. With 0 there is only sound.
        #[export(range = (0.0, 4.0, 0.01))]
        amount_ratio: f64 => effects.amount, in 0.0..=16.0;
        /// The global velocity of the air in m/s. It carries smoke and dust.
        #[export(range = (-20.0, 20.0, 0.1, or_greater, or_less, suffix = "m/s"))]
        wind: Vector3 => effects.wind_m_s, in -1000.0..=1000.0;
        /// The render layers that the particles are in.
        #[export(flags_3d_render)]
        render_layers: i64 => layer_mask, then apply_look;
        /// The volume of both sounds. At −80 they are not played.
        #[export_group(name = "Sound")]
        #[export(range = (-80.0, 24.0, 0.1, suffix = "dB"))]
        volume_db: f64 => audio.volume_db, in -1000.0..=80.0;
        /// The distance in metres at which they have that volume. Raise it to hear them from
        /// further away.
        #[export(range = (0.1, 100.0, 0.1, or_greater, suffix = "m"))]
        unit_size: f64 => audio.unit_size_m, in 0.001..=1e6, then apply_audio;
    }
    readings {
        /// The number of live particles.
        particle_count: i64 = |this| this.effects.particles.count() as i64;
        /// The squeal's amplitude, 0 to 1, before [member volume_db]. Drive your own sound from it.
        squeal_level: f64 = |this| this.effects.sound().squeal;
        /// The squeal's pitch scale. It rises with the speed of the slide, and falls with load.
        squeal_pitch: f64 = |this| this.effects.sound().squeal_pitch;
        /// The amplitude of the rushing and crunching, 0 to 1, before [member volume_db].
        scrub_level: f64 = |this| this.effects.sound().scrub;
    }
    hidden {
        unnamed_links: VarDictionary, get copied_links::paths, set copied_links::restore;
    }
}

impl Lifecycle for RaycastVehicleTyreEffects {
    const SCHEDULE: Schedule = schedule::TYRE_TRACES;
    const FOLLOWS_ORIGIN: bool = true;

    fn warnings(&self) -> Vec<String> {
        let idle = "It has no tyres to follow. Assign `vehicle`, or put it inside a vehicle.";
        match self.vehicles.first(&self.base()) {
            Some(vehicle) => Vec::from_iter(self.vehicles.problem(&vehicle, &self.base())),
            None => vec![idle.into()],
        }
    }

    fn on_enter(&mut self) {
        if self.audio.players.is_none() {
            let players = self.with_user_code(|node| [(); 2].map(|()| LoopPlayer::new(node)));
            self.audio.players = Some(players);
        }
        self.effects.origin_m = world::origin_m(&self.base());
        self.apply_audio();
        self.start_drawing();
    }

    fn on_exit(&mut self) {
        self.multimesh = None;
        self.reset();
    }

    fn on_tick(&mut self) {
        for (vehicle, warning) in self.vehicles.find_freed() {
            self.warn_once(vehicle, warning);
        }
        let hints = self.vehicles.take_hints(DEFAULT_WIDTH_M);
        let vehicle = self.vehicles.first(&self.base());
        let contacts =
            self.with_user_code(|_| vehicle.as_ref().map(|it| contacts::read(it, hints)));
        let contacts = contacts.unwrap_or_default();
        let vehicle = vehicle.filter(|it| it.is_instance_valid() && it.is_inside_tree());
        if let Some(vehicle) = &vehicle
            && let Some(problem) = self.vehicles.wheel_problem(vehicle, contacts.len())
        {
            self.warn_once("wheel_indices", problem);
        }

        let dt_s = self.base().get_physics_process_delta_time();
        let wheels = contacts.iter().enumerate().map(|(index, contact)| {
            let contact = contact.filter(|_| self.vehicles.follows_wheel(index))?;
            Some((contact.tyre, profile_for(&contact, &self.profiles)?))
        });
        self.effects.step(wheels, dt_s);
        let sound = if dt_s > 0.0 {
            self.effects.sound()
        } else {
            TyreSound::default()
        };
        self.audio.play(sound, vehicle.as_ref());
        // With no particles, its frames cost nothing.
        let has_particles = self.effects.particles.count() > 0;
        if self.base().is_processing_internal() != has_particles {
            self.base_mut().set_process_internal(has_particles);
        }
    }

    fn on_frame(&mut self) {
        if self.effects.particles.count() > 0 {
            let dt_s = self.base().get_process_delta_time();
            self.effects.particles.advance(dt_s);
            self.draw();
        }
    }

    fn on_shift(&mut self) {
        self.vehicles.has_shifted = true;
        self.effects.origin_m = world::origin_m(&self.base());
        self.draw();
    }

    fn on_notice(&mut self, what: Node3DNotification) {
        match what {
            _ if self.multimesh.is_none() => {}
            Node3DNotification::ENTER_WORLD => self.on_enter(),
            Node3DNotification::VISIBILITY_CHANGED | Node3DNotification::DISABLED => {
                // Games put a car away for later like this: hidden, and disabled too.
                if !self.base().is_visible_in_tree() && tree::is_disabled(&self.base()) {
                    self.reset();
                }
                self.draw();
            }
            _ => {}
        }
    }
}

#[godot_api(secondary)]
impl RaycastVehicleTyreEffects {
    /// Removes every particle.
    #[func]
    fn clear(&mut self) {
        self.effects.particles.clear();
        self.draw();
    }

    /// The global position of each particle, oldest first. It works headless.
    #[func]
    fn get_particle_positions(&self) -> PackedVector3Array {
        self.effects
            .positions_m()
            .map(IntoGodot::into_godot)
            .collect()
    }
}

impl RaycastVehicleTyreEffects {
    fn reset(&mut self) {
        self.effects.reset();
        self.audio.stop();
    }

    fn resize(&mut self, budget: i64) {
        self.effects.particles = ParticlePool::new(budget as usize, 0);
        if self.multimesh.is_some() {
            self.start_drawing();
        }
    }

    fn start_drawing(&mut self) {
        let (world, budget) = (world::of(&self.base()), self.effects.particles.budget());
        self.multimesh = world.map(|world| ParticleMultiMesh::new(budget, &world));
        self.apply_look();
    }

    fn draw(&mut self) {
        let is_visible = self.multimesh.is_some() && self.base().is_visible_in_tree();
        if let Some(multimesh) = &mut self.multimesh {
            multimesh.draw(&self.effects, is_visible);
        }
    }

    fn apply_look(&mut self) {
        if let Some(multimesh) = &mut self.multimesh {
            multimesh.set_look(self.material.clone(), self.layer_mask);
        }
    }

    fn apply_audio(&mut self) {
        let world = world::of(&self.base());
        if let Some(world) = world {
            self.audio.apply(&world);
        }
    }
}

/// An empty entry gives nothing.
fn profile_for(
    contact: &WheelContact,
    profiles: &NamedObjects<RaycastVehicleTyreEffectsProfile>,
) -> Option<EffectProfile> {
    match contact.entry(profiles) {
        Some(entry) => Some(entry?.bind().profile),
        None => Some(EffectProfile::of(contact.label.surface.kind)),
    }
}
