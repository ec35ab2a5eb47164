//! `RaycastVehicleTyreEffects`.

use backroads_base::WorldPosition;
use backroads_skid::effects::{EffectProfile, ParticlePool, SoundMixer, WheelEmitter};
use godot::classes::notify::Node3DNotification;
use godot::classes::{AudioStream, Engine, Material, RigidBody3D};
use godot::prelude::*;

use super::loop_player::{self, LoopPlayer, SoundSettings};
use super::multimesh::ParticleMultiMesh;
use super::profile::RaycastVehicleTyreEffectsProfile;
use crate::compat::collection::NamedObjects;
use crate::compat::{copied_links, free_guard};
use crate::convert::{IntoCore, IntoGodot};
use crate::origin;
use crate::skid::LATE_PRIORITY;
use crate::skid::contacts::{StockHints, WheelContacts};
use crate::skid::settings::Count;
use crate::skid::tracked_vehicle::{self, TrackedVehicle, WheelFilter};
use crate::support::{thread_group, tree};
use crate::vehicle::properties::checked_class;

const DEFAULT_BUDGET: usize = 512;
const STOCK_TYRE_WIDTH_M: f64 = 0.2;

checked_class! {
    /// Tyre smoke, dust, thrown stones and squeal for one vehicle, with no assets.
    ///
    /// Put it inside a [RaycastVehicle] or a [VehicleBody3D], or assign a [member vehicle]. Smoke
    /// and squeal follow sliding past the tyre's peak, and loose ground gives dust from speed
    /// alone. Particles stay where they were thrown, also through origin shifts.
    pub struct RaycastVehicleTyreEffects: Node3D {
        /// The [RaycastVehicle] or [VehicleBody3D] to follow. Empty follows the vehicle that this
        /// node is inside, if any.
        #[export]
        #[var(get, set)]
        vehicle: PhantomVar<Option<Gd<RigidBody3D>>>,
        /// The paths of linked nodes that have no name of their own, which `duplicate()` needs.
        #[var(get = get_unnamed_links, set = set_unnamed_links, usage_flags = [STORAGE, INTERNAL])]
        _unnamed_links: PhantomVar<VarDictionary>,
        /// The wheels to follow, by their order in the vehicle from 0. Empty means all.
        #[export]
        #[var(get, set)]
        wheel_indices: PhantomVar<PackedInt32Array>,
        /// Profiles by surface name, such as `dirt`, in place of the built-in ones. An empty entry
        /// gives nothing there. A surface with a name of its own falls back on its type's profile.
        #[export]
        #[var(set)]
        profiles: NamedObjects<RaycastVehicleTyreEffectsProfile>,
        /// Draws the particles in place of the built-in puffs. It should be a transparent
        /// billboard that keeps its scale and uses vertex colour.
        #[export]
        #[var(set)]
        material: Option<Gd<Material>>,
        /// A looping sound in place of the built-in squeal.
        #[export]
        #[var(set)]
        squeal_stream: Option<Gd<AudioStream>>,
        /// A looping sound in place of the built-in rushing and crunching.
        #[export]
        #[var(set)]
        scrub_stream: Option<Gd<AudioStream>>,
        /// The audio bus that both sounds play on.
        #[export]
        #[var(get, set)]
        bus: PhantomVar<StringName>,

        #[init(val = Count(DEFAULT_BUDGET))]
        budget: Count,
        #[init(val = 1.0)]
        density: f64,
        wind_m_s: Vector3,
        #[init(val = 1)]
        layer_mask: u32,
        hearing: SoundSettings,

        subject: Option<TrackedVehicle>,
        wheels: WheelFilter,
        emitters: Vec<WheelEmitter>,
        #[init(val = ParticlePool::new(DEFAULT_BUDGET, 0))]
        cloud: ParticlePool,
        mix: SoundMixer,
        /// Present while the node is in a running game's world.
        sprites: Option<ParticleMultiMesh>,
        /// The squeal's and the scrub's, from its first entry into a running game.
        speakers: Option<[LoopPlayer; 2]>,
        origin_m: WorldPosition,
        has_shifted: bool,
    }
    settings {
        /// The most particles at once. Near it, new ones thin out. Changing it clears them.
        #[export_group(name = "Particles")]
        #[export(range = (16.0, 4096.0, 1.0, or_greater))]
        max_particles: i64 => budget in 1.0..=65_536.0;
        /// Scales the number of particles. With 0 there is only sound.
        #[export(range = (0.0, 4.0, 0.01))]
        amount_ratio: f64 => density in 0.0..=16.0;
        /// The global velocity of the air in m/s. It carries smoke and dust.
        #[export(range = (-20.0, 20.0, 0.1, or_greater, or_less, suffix = "m/s"))]
        wind: Vector3 => wind_m_s in 0.0..=1000.0;
        /// The render layers that the particles are in.
        #[export(flags_3d_render)]
        render_layers: i64 => layer_mask;
        /// The volume of both sounds. At −80 they are not played.
        #[export_group(name = "Sound")]
        #[export(range = (-80.0, 24.0, 0.1, suffix = "dB"))]
        volume_db: f64 => hearing.volume_db in -1000.0..=80.0;
        /// The distance in metres at which they have that volume. Raise it to hear them from
        /// further away.
        #[export(range = (0.1, 100.0, 0.1, or_greater, suffix = "m"))]
        unit_size: f64 => hearing.unit_size_m in 0.001..=1e6;
    }
    readings {
        /// The number of live particles.
        particle_count: i64 = |this| this.cloud.count() as i64;
        /// The squeal's amplitude, 0 to 1, before [member volume_db]. Drive your own sound from it.
        squeal_level: f64 = |this| this.mix.sound().squeal;
        /// The squeal's pitch scale. It rises with the speed of the slide, and falls with load.
        squeal_pitch: f64 = |this| this.mix.sound().squeal_pitch;
        /// The amplitude of the rushing and crunching, 0 to 1, before [member volume_db].
        scrub_level: f64 = |this| this.mix.sound().scrub;
    }
    members {
        #[func]
        fn get_vehicle(&self) -> Option<Gd<RigidBody3D>> {
            self.subject.as_ref()?.get()
        }

        #[func]
        fn set_vehicle(&mut self, vehicle: Option<Gd<RigidBody3D>>) {
            let subject = vehicle.map(|vehicle| TrackedVehicle::new(&vehicle, &self.to_gd().upcast()));
            if !matches!(subject, Some(None)) {
                self.subject = subject.flatten();
                self.base_mut().update_configuration_warnings();
            }
        }

        #[func(rename = _get_unnamed_links)]
        fn get_unnamed_links(&self) -> VarDictionary {
            copied_links::paths(self)
        }

        #[func(rename = _set_unnamed_links)]
        fn set_unnamed_links(&mut self, paths: VarDictionary) {
            copied_links::restore(self, &paths);
        }

        #[func]
        fn get_wheel_indices(&self) -> PackedInt32Array {
            self.wheels.indices.clone()
        }

        #[func]
        fn set_wheel_indices(&mut self, indices: PackedInt32Array) {
            self.wheels = WheelFilter::new(indices);
            self.base_mut().update_configuration_warnings();
        }

        #[func]
        fn set_profiles(&mut self, profiles: NamedObjects<RaycastVehicleTyreEffectsProfile>) {
            if let Some(profiles) = profiles.checked(&self.to_gd(), "profiles") {
                self.profiles = profiles;
            }
        }

        #[func]
        fn set_material(&mut self, material: Option<Gd<Material>>) {
            self.material = material;
            self.dress();
        }

        #[func]
        fn set_squeal_stream(&mut self, stream: Option<Gd<AudioStream>>) {
            self.squeal_stream = stream;
            self.hearing_changed();
        }

        #[func]
        fn set_scrub_stream(&mut self, stream: Option<Gd<AudioStream>>) {
            self.scrub_stream = stream;
            self.hearing_changed();
        }

        #[func]
        fn get_bus(&self) -> StringName {
            self.hearing.bus.clone()
        }

        #[func]
        fn set_bus(&mut self, bus: StringName) {
            self.hearing.bus = bus;
            self.hearing_changed();
        }
    }
}

#[godot_api]
impl INode3D for RaycastVehicleTyreEffects {
    fn on_notification(&mut self, what: Node3DNotification) {
        if thread_group::refuses(self, what) {
            return;
        }
        free_guard::notice(self, what);
        match what {
            Node3DNotification::ENTER_TREE if !Engine::singleton().is_editor_hint() => self.start(),
            Node3DNotification::ENTER_WORLD if self.sprites.is_some() => self.start(),
            Node3DNotification::EXIT_TREE => {
                self.sprites = None;
                self.forget();
            }
            Node3DNotification::VISIBILITY_CHANGED | Node3DNotification::DISABLED => {
                if self.is_pooled() {
                    self.forget();
                }
                self.draw();
            }
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => self.tick(),
            Node3DNotification::INTERNAL_PROCESS if self.cloud.count() > 0 => {
                self.cloud.advance(self.base().get_process_delta_time());
                self.draw();
            }
            Node3DNotification::Unknown(origin::NOTIFICATION_SHIFTED) => {
                (self.origin_m, self.has_shifted) = (origin::position_m(&self.base()), true);
                self.draw();
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        thread_group::warned(self, self.get_setup_warnings())
    }
}

#[godot_api(secondary)]
impl RaycastVehicleTyreEffects {
    /// Removes every particle.
    #[func]
    fn clear(&mut self) {
        self.cloud.clear();
        self.draw();
    }

    /// The global position of each particle, oldest first. It works headless.
    #[func]
    fn get_particle_positions(&self) -> PackedVector3Array {
        let sprites = self.cloud.sprites(self.wind_m_s.into_core());
        (sprites.map(|sprite| (sprite.position_m - self.origin_m).into_godot())).collect()
    }

    /// What is wrong with its set-up, each with its cure. The editor shows the same.
    #[func]
    fn get_setup_warnings(&self) -> PackedStringArray {
        let idle = "It has no tyres to follow. Assign `vehicle`, or put it inside a vehicle.";
        let problem =
            |it| tracked_vehicle::world_problem(&it, &self.base()).or(self.wheels.problem(&it));
        let warning = self.followed().map_or(Some(idle.into()), problem);
        warning.iter().map(GString::from).collect()
    }
}

impl RaycastVehicleTyreEffects {
    fn followed(&self) -> Option<Gd<RigidBody3D>> {
        match &self.subject {
            Some(subject) => subject.get(),
            None => tracked_vehicle::vehicle_above(&self.base()),
        }
    }

    /// Whether it is put away for later, as games do with cars: hidden, and disabled too.
    fn is_pooled(&self) -> bool {
        let node = self.base();
        self.sprites.is_some() && !node.is_visible_in_tree() && tree::is_disabled(&node)
    }

    fn forget(&mut self) {
        self.mix = SoundMixer::default();
        self.cloud.clear();
        self.emitters.clear();
        self.speakers
            .iter_mut()
            .flatten()
            .for_each(LoopPlayer::stop);
    }

    fn start(&mut self) {
        let needs_speakers = self.speakers.is_none();
        let mut node = self.base_mut();
        origin::listen(&mut node);
        node.set_physics_process_internal(true);
        node.set_process_priority(LATE_PRIORITY);
        node.set_physics_process_priority(LATE_PRIORITY);
        let speakers = needs_speakers.then(|| [(); 2].map(|()| LoopPlayer::new(&mut node)));
        drop(node);
        self.speakers = self.speakers.take().or(speakers);
        self.origin_m = origin::position_m(&self.base());
        self.hearing_changed();
        self.start_drawing();
    }

    fn start_drawing(&mut self) {
        let world = self.base().get_world_3d();
        self.sprites = world.map(|world| ParticleMultiMesh::new(self.cloud.budget(), &world));
        self.dress();
    }

    fn tick(&mut self) {
        let node = self.to_gd().upcast();
        self.subject.as_mut().map(|subject| subject.find(&node));
        let hints = StockHints {
            width_m: STOCK_TYRE_WIDTH_M,
            has_shifted: std::mem::take(&mut self.has_shifted),
        };
        let vehicle = self.followed();
        let reentry = free_guard::open(self);
        let tyres = vehicle
            .as_ref()
            .map(|vehicle| WheelContacts::read(vehicle, hints));
        drop(reentry);

        let (tyres, dt_s) = (
            tyres.unwrap_or_default(),
            self.base().get_physics_process_delta_time(),
        );
        let vehicle = vehicle.filter(|it| it.is_instance_valid() && it.is_inside_tree());
        if let Some(vehicle) = &vehicle {
            self.wheels.check(vehicle, tyres.contacts.len(), &node);
        }
        self.emit(&tyres, dt_s);
        self.sound(vehicle.as_ref(), dt_s > 0.0);
        // With no particles, its frames cost nothing.
        let has_particles = self.cloud.count() > 0;
        if self.base().is_processing_internal() != has_particles {
            self.base_mut().set_process_internal(has_particles);
        }
    }

    fn emit(&mut self, tyres: &WheelContacts, dt_s: f64) {
        self.emitters
            .resize(tyres.contacts.len(), WheelEmitter::default());
        for (index, emitter) in self.emitters.iter_mut().enumerate() {
            let contact = tyres.contacts[index].filter(|_| self.wheels.has(index));
            let footing = contact.and_then(|contact| {
                let profile = match contact.entry(&self.profiles) {
                    Some(entry) => entry?.bind().profile,
                    None => EffectProfile::of(contact.surface.kind.name()),
                };
                Some((contact.touch, profile))
            });
            self.mix.add(match footing {
                Some((mut touch, profile)) => {
                    touch.position_m += self.origin_m;
                    emitter.touch(&touch, &profile, self.density, dt_s, &mut self.cloud)
                }
                None => emitter.miss(),
            });
        }
        self.mix.finish(dt_s);
    }

    fn sound(&mut self, vehicle: Option<&Gd<RigidBody3D>>, does_time_pass: bool) {
        let (noise, is_on) = (
            self.mix.sound(),
            does_time_pass && self.hearing.volume_db > -80.0,
        );
        let sounds = [
            (noise.squeal, noise.squeal_pitch),
            (noise.scrub, noise.scrub_pitch),
        ];
        for (speaker, (level, pitch)) in self.speakers.iter_mut().flatten().zip(sounds) {
            speaker.play(if is_on { level } else { 0.0 }, pitch, vehicle);
        }
    }

    fn draw(&mut self) {
        let is_visible = self.sprites.is_some() && self.base().is_visible_in_tree();
        if let Some(sprites) = &mut self.sprites {
            let all = self.cloud.sprites(self.wind_m_s.into_core());
            sprites.draw(all.take_while(|_| is_visible), self.origin_m);
        }
    }

    fn dress(&mut self) {
        if let Some(sprites) = &mut self.sprites {
            sprites.dress(self.material.clone(), self.layer_mask);
        }
    }

    fn budget_changed(&mut self) {
        self.cloud = ParticlePool::new(self.budget.0, 0);
        if self.sprites.is_some() {
            self.start_drawing();
        }
    }

    fn hearing_changed(&mut self) {
        let sounds = [
            (&self.squeal_stream, &loop_player::SQUEAL),
            (&self.scrub_stream, &loop_player::SCRUB),
        ];
        for (speaker, (own, built_in)) in self.speakers.iter_mut().flatten().zip(sounds) {
            let stream = own.clone().unwrap_or_else(|| built_in.stream());
            speaker.tune(&stream, &self.hearing);
        }
    }

    fn layer_mask_changed(&mut self) {
        self.dress();
    }

    fn density_changed(&mut self) {}

    fn wind_m_s_changed(&mut self) {}
}
