//! `SkidMarkRibbon`: its settings, and its life in the tree.

mod following;
mod scripted;

use std::cell::Ref;

use backroads_skid::marks::{
    FleetTracks, MAX_BUDGET, MIN_BUDGET, MarkStore, MarkStyle, ScriptTracks,
};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Material, RigidBody3D};
use parking_lot::Mutex;

use self::scripted::TrackSurface;
use super::look::SkidMarkRibbonLook;
use super::mark_buffer::{MarkBuffer, MarkBufferRef, MarkBufferSettings};
use super::tracked_vehicle::TrackedVehicles;
use super::{level_parts, moving_ground, page_meshes, shared_buffer};
use crate::compat::collection::NamedObjects;
use crate::convert::IntoGodot;
use crate::support::prelude::*;

/// Whose buffer a ribbon lays its marks in.
#[derive(Clone, Copy, Default, PartialEq)]
enum BufferUse {
    /// Its own, which is not drawn: it is not in a running game's tree.
    #[default]
    Offscreen,
    Own,
    /// Its world's, since it rides in a car.
    Shared,
}

class! {
    /// Tyre marks that stay in the level, in a fixed budget.
    ///
    /// Assign a [member vehicle], put the ribbon inside one, or call [method add_point] from a
    /// script. Marks lie on the ground whatever this node's transform is, and keep their place
    /// through origin shifts. All ribbons inside cars share one budget, and their marks last as
    /// long as the part of the level that they lie on.
    pub struct SkidMarkRibbon: Node3D {
        settings: MarkBufferSettings,
        style: MarkStyle,
        #[init(val = MarkBuffer::new(&MarkBufferSettings::default()))]
        buffer: MarkBufferRef,
        buffer_use: BufferUse,
        vehicles: TrackedVehicles,
        wheel_tracks: FleetTracks,
        /// Locked apart from the node, whose shared borrow is half the cost of an exclusive one.
        script_tracks: Mutex<ScriptTracks<TrackSurface>>,
    }
    properties() {
        /// The [RaycastVehicle] or [VehicleBody3D] whose tyres leave marks. Empty follows the
        /// vehicle that this node is inside, if any.
        #[export]
        vehicle: Option<Gd<RigidBody3D>>,
            get |this| this.vehicles.assigned(), set |this, it| this.vehicles.assign(it);
        /// Every vehicle in this group leaves marks too, and may come and go.
        #[export]
        vehicle_group: StringName => vehicles.group;
        /// The wheels that leave marks, by their order in the vehicle from 0. Empty means all.
        #[export]
        wheel_indices: PackedInt32Array => vehicles.wheel_indices, in 0.0..;
        /// Looks by surface name, such as `dirt`, in place of the built-in ones. An empty entry
        /// leaves no marks there. A surface with a name of its own falls back on its type's look.
        #[export]
        looks: NamedObjects<SkidMarkRibbonLook>;
        /// Draws rubber marks in place of the built-in tread. It should be transparent and use
        /// vertex alpha, which holds the intensity and the fade. U runs from 0 to 1 across.
        #[export]
        material: Option<Gd<Material>> => settings.material,
            set |this, it| this.settings.material = it, then apply_settings;
        /// The budget that all vehicles and tracks share. Near it, the oldest marks fade and are
        /// reused. A tyre adds up to one point a physics tick.
        #[export(range = (16.0, 100_000.0, 1.0, or_greater))]
        max_points: i64 => settings.budget, in MIN_BUDGET as i64..=MAX_BUDGET as i64,
            set Self::request_budget;
        /// How many seconds a mark lasts, fading over the last 40%. With 0 it stays until it is
        /// reused.
        #[export(range = (0.0, 600.0, 0.1, or_greater, suffix = "s"))]
        lifetime: f64 => settings.lifetime_s, in 0.0..=1e9,
            set |this, it| this.settings.lifetime_s = it, then apply_settings;
        /// The render layers that the marks are in.
        #[export(flags_3d_render)]
        render_layers: i64 => settings.layers,
            set |this, it| this.settings.layers = it as u32, then apply_settings;
        /// The tyre's width for [method add_point] and a [VehicleBody3D], in metres. A
        /// [RaycastVehicle] has its own.
        #[export_group(name = "Shape")]
        #[export(range = (0.01, 1.0, 0.01, or_greater, suffix = "m"))]
        width: f64 => style.default_width_m, in 0.001..=100.0;
        /// Height above the ground, in metres. Raise it if the ground's mesh lies above its
        /// collider.
        #[export(range = (0.0, 0.2, 0.001, or_greater, suffix = "m"))]
        normal_offset: f64 => style.normal_offset_m, in 0.0..=100.0;
        /// The least distance in metres from a track's last point to its next. A nearer one is
        /// skipped. Raise it to make the budget last.
        #[export(range = (0.01, 2.0, 0.01, or_greater, suffix = "m"))]
        min_distance: f64 => style.min_distance_m, in 0.001..=100.0;
        /// The greatest distance in metres from a track's last point to its next. A further one
        /// starts a new mark, as after a teleport.
        #[export(range = (1.0, 100.0, 0.1, or_greater, suffix = "m"))]
        max_distance: f64 => style.max_distance_m, in 0.001..=1e6;
        /// How many metres a mark runs on past its first and last points, fading to nothing.
        #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "m"))]
        fade_length: f64 => style.fade_length_m, in 0.0..=100.0;
        /// The length of mark that one repeat of a texture or pattern covers, in metres.
        #[export(range = (0.01, 10.0, 0.01, or_greater, suffix = "m"))]
        texture_length: f64 => style.texture_length_m, in 0.001..=1e6;
    }
    hidden {
        unnamed_links: VarDictionary, get copied_links::paths, set copied_links::restore;
    }
}

impl Lifecycle for SkidMarkRibbon {
    const SCHEDULE: Schedule = schedule::TYRE_TRACES;
    const FOLLOWS_ORIGIN: bool = true;

    fn warnings(&self) -> Vec<String> {
        let node = self.base();
        let vehicles = self.vehicles.all(&node);
        let has_source = !vehicles.is_empty()
            || !self.vehicles.group.is_empty()
            || node.get_script().is_some()
            || self.get_point_count() > 0;
        if !has_source {
            let idle = "Nothing lays marks. Assign `vehicle`, or call `add_point` from a script.";
            return vec![idle.into()];
        }
        Vec::from_iter((vehicles.iter()).find_map(|it| self.vehicles.problem(it, &node)))
    }

    fn on_enter(&mut self) {
        let world = self.base().get_world_3d();
        let is_carried = level_parts::carrier_of(&self.base()).is_some();
        // A shared buffer is drawn by its keeper.
        self.base_mut().set_process_internal(!is_carried);
        match world {
            Some(world) if is_carried => {
                let buffer = shared_buffer::join(world, &self.settings);
                (buffer.borrow_mut()).change_budget(|it| it.admit(self.id(), self.settings.budget));
                self.switch_to(buffer, BufferUse::Shared);
            }
            world => {
                self.buffer.borrow_mut().show_in(world);
                self.buffer_use = BufferUse::Own;
            }
        }
        self.buffer.borrow_mut().follow_origin();
        self.follow_visibility();
    }

    fn on_exit(&mut self) {
        self.end_wheel_marks();
        if self.buffer_use == BufferUse::Shared {
            self.buffer.borrow_mut().store.withdraw(self.id());
            self.switch_to(MarkBuffer::new(&self.settings), BufferUse::Offscreen);
        } else {
            self.buffer.borrow_mut().show_in(None);
            self.buffer_use = BufferUse::Offscreen;
        }
    }

    fn on_tick(&mut self) {
        self.follow_vehicles();
        if self.buffer_use == BufferUse::Shared
            && shared_buffer::needs_keeper(&self.buffer.borrow())
        {
            let buffer = self.buffer.clone();
            self.with_user_code(|node| shared_buffer::add_keeper(buffer, node));
        }
    }

    fn on_frame(&mut self) {
        if self.buffer_use != BufferUse::Shared {
            let dt_s = self.base().get_process_delta_time();
            self.buffer.borrow_mut().advance(dt_s);
        }
    }

    fn on_shift(&mut self) {
        self.vehicles.has_shifted = true;
        self.buffer.borrow_mut().follow_origin();
    }

    fn on_notice(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_WORLD if self.buffer_use != BufferUse::Offscreen => {
                self.on_exit();
                self.on_enter();
            }
            Node3DNotification::DISABLED => self.end_wheel_marks(),
            Node3DNotification::VISIBILITY_CHANGED => self.follow_visibility(),
            _ => {}
        }
    }
}

#[godot_api(secondary)]
impl SkidMarkRibbon {
    /// Removes every mark.
    #[func]
    fn clear(&mut self) {
        self.buffer.borrow_mut().clear();
    }

    /// The number of live points on all tracks. It never passes [member max_points]. A mark's first
    /// point counts once it has a second.
    #[func]
    fn get_point_count(&self) -> i64 {
        self.current_marks().ring.point_count() as i64
    }

    /// A global box that holds every mark. It visits them all.
    #[func]
    fn get_bounds(&self) -> Aabb {
        let bounds = self.current_marks().bounds(moving_ground::pose);
        bounds.map(IntoGodot::into_godot).unwrap_or_default()
    }

    /// A copy of the marks for `ArrayMesh.add_surface_from_arrays`: global vertices, four to a
    /// quad and oldest first, faded as they are drawn. It works headless.
    #[func]
    fn get_mesh_arrays(&self) -> VarArray {
        page_meshes::mesh_arrays(&self.current_marks().mesh(moving_ground::pose))
    }
}

impl SkidMarkRibbon {
    fn id(&self) -> i64 {
        self.base().instance_id().to_i64()
    }

    /// The keeper sees only at the end of the frame that a part has gone.
    fn current_marks(&self) -> Ref<'_, MarkStore> {
        self.buffer.borrow_mut().drop_lost_parts();
        Ref::map(self.buffer.borrow(), |buffer| &buffer.store)
    }

    fn switch_to(&mut self, buffer: MarkBufferRef, buffer_use: BufferUse) {
        let old = std::mem::replace(&mut self.buffer, buffer);
        (self.script_tracks.get_mut()).end_all(&mut old.borrow_mut().store.ring, &self.style);
        self.buffer_use = buffer_use;
    }

    /// Shared marks belong to the level, so no one car hides them.
    fn follow_visibility(&mut self) {
        if self.buffer_use == BufferUse::Own {
            let is_visible = self.base().is_visible_in_tree();
            self.buffer.borrow_mut().set_visible(is_visible);
        }
    }

    fn request_budget(&mut self, budget: i64) {
        self.settings.budget = budget as usize;
        let request = |store: &mut MarkStore| store.request_budget(self.id(), self.settings.budget);
        self.buffer.borrow_mut().change_budget(request);
    }

    /// It runs for an unchanged value too, since another ribbon may have changed a shared buffer.
    fn apply_settings(&mut self) {
        self.buffer.borrow_mut().apply(&self.settings);
    }
}
