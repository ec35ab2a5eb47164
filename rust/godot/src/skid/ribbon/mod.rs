//! The ribbon node: its settings, and its life in the tree.

mod following;
mod scripted;

use std::cell::Ref;

use backroads_skid::marks::{MAX_BUDGET, MIN_BUDGET, MarkStyle};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, Material, RigidBody3D};
use godot::prelude::*;
use parking_lot::Mutex;

use self::following::Fleet;
use self::scripted::ScriptTracks;
use super::look::SkidMarkRibbonLook;
use super::mark_buffer::{DEFAULT_BUDGET, MarkBuffer, MarkBufferRef, MarkBufferSettings};
use super::settings::Count;
use super::tracked_vehicle::{self, TrackedVehicle, WheelFilter};
use super::{LATE_PRIORITY, shared_buffer};
use crate::compat::collection::NamedObjects;
use crate::compat::{copied_links, free_guard};
use crate::origin;
use crate::support::thread_group;
use crate::vehicle::properties::checked_class;

type Looks = Dictionary<StringName, Option<Gd<SkidMarkRibbonLook>>>;

checked_class! {
    /// Tyre marks that stay in the level, in a fixed budget.
    ///
    /// Assign a [member vehicle], put the ribbon inside one, or call [method add_point] from a
    /// script. Marks lie on the ground whatever this node's transform is, and keep their place
    /// through origin shifts. All ribbons inside cars share one budget, and their marks last as
    /// long as the part of the level that they lie on.
    pub struct SkidMarkRibbon: Node3D {
        /// The [RaycastVehicle] or [VehicleBody3D] whose tyres leave marks. Empty follows the
        /// vehicle that this node is inside, if any.
        #[export]
        #[var(get, set)]
        vehicle: PhantomVar<Option<Gd<RigidBody3D>>>,
        /// The paths of linked nodes that have no name of their own, which `duplicate()` needs.
        #[var(get = get_unnamed_links, set = set_unnamed_links, usage_flags = [STORAGE, INTERNAL])]
        _unnamed_links: PhantomVar<VarDictionary>,
        /// Every vehicle in this group leaves marks too, and may come and go.
        #[export]
        #[var(set)]
        vehicle_group: StringName,
        /// The wheels that leave marks, by their order in the vehicle from 0. Empty means all.
        #[export]
        #[var(get, set)]
        wheel_indices: PhantomVar<PackedInt32Array>,
        /// Looks by surface name, such as `dirt`, in place of the built-in ones. An empty entry
        /// leaves no marks there. A surface with a name of its own falls back on its type's look.
        #[export]
        #[var(set)]
        looks: NamedObjects<SkidMarkRibbonLook>,
        /// Draws rubber marks in place of the built-in tread. It should be transparent and use
        /// vertex alpha, which holds the intensity and the fade. U runs from 0 to 1 across.
        #[export]
        #[var(get, set)]
        material: PhantomVar<Option<Gd<Material>>>,

        #[init(val = Count(DEFAULT_BUDGET))]
        budget: Count,
        common: MarkBufferSettings,
        style: MarkStyle,
        #[init(val = 0.2)]
        width_m: f64,
        #[init(val = MarkBuffer::new(DEFAULT_BUDGET, &MarkBufferSettings::default()))]
        board: MarkBufferRef,
        /// Whether it rides in a car, and so shares its board.
        is_carried: bool,
        fleet: Fleet,
        /// Whether it is in a running game's tree.
        is_running: bool,
        /// Locked apart from the node, whose shared borrow is half the cost of an exclusive one.
        tracks: Mutex<ScriptTracks>,
    }
    settings {
        /// The budget that all vehicles and tracks share. Near it, the oldest marks fade and are
        /// reused. A tyre adds up to one point a physics tick.
        #[export(range = (16.0, 100_000.0, 1.0, or_greater))]
        max_points: i64 => budget in MIN_BUDGET as f64..=MAX_BUDGET as f64;
        /// How many seconds a mark lasts, fading over the last 40%. With 0 it stays until it is
        /// reused.
        #[export(range = (0.0, 600.0, 0.1, or_greater, suffix = "s"))]
        lifetime: f64 => common.lifetime_s in 0.0..=1e9;
        /// The render layers that the marks are in.
        #[export(flags_3d_render)]
        render_layers: i64 => common.layers;
        /// The tyre's width for [method add_point] and a [VehicleBody3D], in metres. A
        /// [RaycastVehicle] has its own.
        #[export_group(name = "Shape")]
        #[export(range = (0.01, 1.0, 0.01, or_greater, suffix = "m"))]
        width: f64 => width_m in 0.001..=100.0;
        /// Height above the ground, in metres. Raise it if the ground's mesh lies above its
        /// collider.
        #[export(range = (0.0, 0.2, 0.001, or_greater, suffix = "m"))]
        normal_offset: f64 => style.normal_offset_m in 0.0..=100.0;
        /// The least distance in metres from a track's last point to its next. A nearer one is
        /// skipped. Raise it to make the budget last.
        #[export(range = (0.01, 2.0, 0.01, or_greater, suffix = "m"))]
        min_distance: f64 => style.min_distance_m in 0.001..=100.0;
        /// The greatest distance in metres from a track's last point to its next. A further one
        /// starts a new mark, as after a teleport.
        #[export(range = (1.0, 100.0, 0.1, or_greater, suffix = "m"))]
        max_distance: f64 => style.max_distance_m in 0.001..=1e6;
        /// How many metres a mark runs on past its first and last points, fading to nothing.
        #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "m"))]
        fade_length: f64 => style.fade_length_m in 0.0..=100.0;
        /// The length of mark that one repeat of a texture or pattern covers, in metres.
        #[export(range = (0.01, 10.0, 0.01, or_greater, suffix = "m"))]
        texture_length: f64 => style.texture_length_m in 0.001..=1e6;
    }
    members {
        #[func]
        fn get_vehicle(&self) -> Option<Gd<RigidBody3D>> {
            self.fleet.assigned.as_ref()?.get()
        }

        #[func]
        fn set_vehicle(&mut self, vehicle: Option<Gd<RigidBody3D>>) {
            let subject = vehicle.map(|vehicle| TrackedVehicle::new(&vehicle, &self.node()));
            if !matches!(subject, Some(None)) {
                self.fleet.assigned = subject.flatten();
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
        fn set_vehicle_group(&mut self, group: StringName) {
            self.vehicle_group = group;
            self.base_mut().update_configuration_warnings();
        }

        #[func]
        fn get_wheel_indices(&self) -> PackedInt32Array {
            self.fleet.wheels.indices.clone()
        }

        #[func]
        fn set_wheel_indices(&mut self, indices: PackedInt32Array) {
            self.fleet.wheels = WheelFilter::new(indices);
            self.base_mut().update_configuration_warnings();
        }

        #[func]
        fn get_material(&self) -> Option<Gd<Material>> {
            self.common.material.clone()
        }

        #[func]
        fn set_looks(&mut self, looks: NamedObjects<SkidMarkRibbonLook>) {
            if let Some(looks) = looks.checked(&self.to_gd(), "looks") {
                self.looks = looks;
            }
        }

        #[func]
        fn set_material(&mut self, material: Option<Gd<Material>>) {
            self.common.material = material;
            self.common_changed();
        }
    }
}

#[godot_api]
impl INode3D for SkidMarkRibbon {
    fn on_notification(&mut self, what: Node3DNotification) {
        if thread_group::refuses(self, what) {
            return;
        }
        free_guard::notice(self, what);
        match what {
            Node3DNotification::ENTER_TREE if !Engine::singleton().is_editor_hint() => self.start(),
            Node3DNotification::EXIT_TREE => self.stop(),
            Node3DNotification::ENTER_WORLD if self.is_running => {
                self.stop();
                self.start();
            }
            Node3DNotification::DISABLED => self.end_vehicle_marks(),
            Node3DNotification::VISIBILITY_CHANGED => self.follow_visibility(),
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => {
                self.follow_vehicles();
                self.appoint_keeper();
            }
            Node3DNotification::INTERNAL_PROCESS if !self.is_carried => {
                let dt_s = self.base().get_process_delta_time();
                self.board.borrow_mut().advance(dt_s);
            }
            Node3DNotification::Unknown(origin::NOTIFICATION_SHIFTED) => {
                self.fleet.has_shifted = true;
                self.board.borrow_mut().follow_origin();
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        thread_group::warned(self, self.get_setup_warnings())
    }
}

#[godot_api(secondary)]
impl SkidMarkRibbon {
    /// Removes every mark.
    #[func]
    fn clear(&mut self) {
        self.board.borrow_mut().clear();
    }

    /// The number of live points on all tracks. It never passes [member max_points]. A mark's first
    /// point counts once it has a second.
    #[func]
    fn get_point_count(&self) -> i64 {
        self.current_board().marks.point_count() as i64
    }

    /// A global box that holds every mark. It visits them all.
    #[func]
    fn get_bounds(&self) -> Aabb {
        self.current_board().bounds()
    }

    /// A copy of the marks for `ArrayMesh.add_surface_from_arrays`: global vertices, four to a
    /// quad and oldest first, faded as they are drawn. It works headless.
    #[func]
    fn get_mesh_arrays(&self) -> VarArray {
        self.current_board().mesh_arrays()
    }

    /// What is wrong with its set-up, each with its cure. The editor shows the same.
    #[func]
    fn get_setup_warnings(&self) -> PackedStringArray {
        let vehicles = self.get_vehicles();
        let has_source = !vehicles.is_empty()
            || !self.vehicle_group.is_empty()
            || self.base().get_script().is_some()
            || self.get_point_count() > 0;
        let idle = "Nothing lays marks. Assign `vehicle`, or call `add_point` from a script.";
        let wheels = &self.fleet.wheels;
        let problem_of =
            |it| tracked_vehicle::world_problem(&it, &self.base()).or(wheels.problem(&it));
        let problem = vehicles.iter_shared().find_map(problem_of);
        let warnings = problem
            .into_iter()
            .chain((!has_source).then(|| idle.into()));
        warnings.map(|warning| GString::from(&warning)).collect()
    }
}

impl SkidMarkRibbon {
    fn node(&self) -> Gd<Node> {
        self.to_gd().upcast()
    }

    fn id(&self) -> InstanceId {
        self.base().instance_id()
    }

    /// The keeper sees only at the end of the frame that a part has gone.
    fn current_board(&self) -> Ref<'_, MarkBuffer> {
        self.board.borrow_mut().drop_lost_parts();
        self.board.borrow()
    }

    fn start(&mut self) {
        self.is_running = true;
        let mut node = self.base_mut();
        origin::listen(&mut node);
        node.set_physics_process_internal(true);
        node.set_process_priority(LATE_PRIORITY);
        node.set_physics_process_priority(LATE_PRIORITY);
        let (world, carrier) = (node.get_world_3d(), shared_buffer::carrier_of(&node));
        // A shared board is drawn by its keeper.
        node.set_process_internal(carrier.is_none());
        drop(node);
        match world {
            Some(world) if carrier.is_some() => {
                let board = shared_buffer::join(world, self.budget.0, &self.common);
                board.borrow_mut().admit(self.id(), self.budget.0);
                self.use_board(board, true);
            }
            world => self.board.borrow_mut().show_in(world),
        }
        self.board.borrow_mut().follow_origin();
        self.follow_visibility();
    }

    fn stop(&mut self) {
        self.is_running = false;
        self.end_vehicle_marks();
        if self.is_carried {
            self.end_script_marks();
            self.board.borrow_mut().withdraw(self.id());
            self.use_board(MarkBuffer::new(self.budget.0, &self.common), false);
        } else {
            self.board.borrow_mut().show_in(None);
        }
    }

    fn use_board(&mut self, board: MarkBufferRef, is_carried: bool) {
        self.tracks.get_mut().forget_tips();
        (self.board, self.is_carried) = (board, is_carried);
    }

    /// Shared marks belong to the level, so no one car hides them.
    fn follow_visibility(&mut self) {
        if !self.is_carried && self.base().is_inside_tree() {
            let is_visible = self.base().is_visible_in_tree();
            self.board.borrow_mut().set_visible(is_visible);
        }
    }

    fn appoint_keeper(&mut self) {
        if !(self.is_carried && shared_buffer::is_wanted(&self.board.borrow())) {
            return;
        }
        let board = self.board.clone();
        // Scripts may hear of the new node.
        let node = free_guard::open(self);
        if node.is_inside_tree() {
            shared_buffer::appoint(&board, &node.get_tree());
        }
    }

    fn budget_changed(&mut self) {
        self.board.borrow_mut().ask_for(self.id(), self.budget.0);
    }

    fn common_changed(&mut self) {
        self.board.borrow_mut().apply(&self.common);
    }

    fn style_changed(&mut self) {}

    fn width_m_changed(&mut self) {}
}
