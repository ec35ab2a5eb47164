//! Brings a road's model, meshes and colliders up to date with its edits.

use std::rc::Rc;

use backroads_road::{Algorithm, Road, WayPointOptions};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, Input, MeshInstance3D};
use godot::global::MouseButton;
use godot::prelude::*;

use super::custom::{Inputs, MAX_SUB_MESHES};
use super::earthworks::{Earthworks, Job};
use super::generator::RoadGenerator;
use super::layer::{Layer, is_setting_up};
use super::locked;
use super::look::{Palette, Style};
use super::piece::{self, Physics, SURFACE_METADATA};
use super::placement::Placement;
use super::properties::Outcome;
use super::roster::Roster;
use super::way_point::RoadGeneratorWayPoint;
use crate::compat::{free_guard, physics_thread};
use crate::origin;
use crate::support::{report, signal};

/// How long edits in the editor must pause before the collider follows them.
const EDITOR_PAUSE_S: f64 = 0.3;

/// The steps in which the user's code may run. See [`RoadGenerator::run_locked`].
const RUN_SCRIPT: i32 = 0x0B4C_0601;
const UPDATE_MESHES: i32 = 0x0B4C_0602;
const UPDATE_BODIES: i32 = 0x0B4C_0603;
const UPDATE_EARTHWORKS: i32 = 0x0B4C_0604;

/// What follows from a road's properties.
#[derive(Default)]
pub struct Built {
    /// Shared only while nodes are made, when a signal's handler may query it.
    pub model: Rc<Road>,
    pub roster: Roster,
    /// The part of an endless road that takes the place of the road's own path.
    pub excerpt: Option<Vec<backroads_road::WayPoint>>,
    /// Whether the excerpt's new earthworks and colliders wait for later ticks, to keep a frame's
    /// cost even.
    pub is_paced: bool,
    pub palette: Palette,
    pub placement: Placement,
    /// Whether `hold_collision` has just gone false, so that the collider need not wait.
    pub is_released: bool,
    pub meshes: Layer,
    bodies: Layer,
    pub earthworks: Earthworks,
    /// What the meshes were made with.
    draw_distance_m: f64,
    /// What the bodies were made with.
    physics: Option<Physics>,
    pub has_idle_way_points: bool,
    is_script_due: bool,
    script_inputs: Option<Inputs>,
    pub script_fault: Option<String>,
    pub warnings: Vec<String>,
    pause_left_s: f64,
    /// Whether the user's code may be running inside an update.
    is_busy: bool,
    is_refreshing: bool,
    is_signal_due: bool,
    /// Whether `generate` was called while the road's children were getting ready.
    builds_when_ready: bool,
}

#[godot_api(secondary)]
impl RoadGenerator {
    /// Builds the changes so far now, and not at the end of the frame. With none, it builds
    /// everything again. [member custom_script] always runs again. A road that is still entering
    /// the tree, as in a child's `_ready`, builds once it is ready.
    #[func]
    pub fn generate(&mut self) {
        if self.built.is_busy {
            return;
        }
        if is_setting_up(&self.base()) {
            self.built.builds_when_ready = true;
            return;
        }
        if self.built.script_inputs.take().is_some() {
            self.inbox.post_settings();
        }
        self.update_model_by_script();
        if self.built.meshes.is_current(&self.built.model) && self.is_collider_current() {
            self.built.meshes.outdate();
            self.built.bodies.outdate();
            self.built.earthworks.outdate();
        }
        self.update_nodes(true);
    }

    /// What is wrong with its set-up, each with its cure. The editor shows the same.
    #[func]
    pub fn get_setup_warnings(&self) -> PackedStringArray {
        self.built.warnings.iter().map(GString::from).collect()
    }
}

impl RoadGenerator {
    pub(super) fn notice(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                self.inbox.deliver_to(Some(self.base().instance_id()));
                origin::listen(&mut self.base_mut());
                physics_thread::wait_at_quit(&self.base());
                self.base_mut().set_notify_transform(true);
                self.follow_transform();
                self.tell_junctions(false);
                self.update_model_by_script();
                self.update_nodes(true);
            }
            Node3DNotification::READY if std::mem::take(&mut self.built.builds_when_ready) => {
                self.generate();
            }
            Node3DNotification::Unknown(RUN_SCRIPT) => self.run_script(),
            Node3DNotification::Unknown(UPDATE_MESHES) => self.update_meshes(),
            Node3DNotification::Unknown(UPDATE_BODIES) => self.update_bodies(),
            Node3DNotification::Unknown(UPDATE_EARTHWORKS) => self.update_earthworks(),
            Node3DNotification::Unknown(locked::RESUME) => locked::resume(self),
            Node3DNotification::EXIT_TREE => {
                self.inbox.deliver_to(None);
                self.built.earthworks.withdraw();
                self.leave_junctions();
            }
            Node3DNotification::CHILD_ORDER_CHANGED if !self.built.is_busy => {
                self.inbox.post_list();
            }
            Node3DNotification::TRANSFORM_CHANGED
            | Node3DNotification::Unknown(origin::NOTIFICATION_SHIFTED) => self.follow_transform(),
            Node3DNotification::INTERNAL_PROCESS => self.wait_for_pause(),
            _ => {}
        }
    }

    /// Queues a rebuild, or says why a value was refused.
    pub(super) fn note_setting(&mut self, outcome: Outcome) {
        match outcome {
            Ok(true) => self.inbox.post_settings(),
            Ok(false) => {}
            Err(error) => report::warning(&self.to_gd(), error),
        }
    }

    /// Builds a frame's edits.
    pub(super) fn refresh(&mut self) {
        if self.base().is_inside_tree() {
            // Set meanwhile, so that the build does not ask for one more refresh to announce it.
            self.built.is_refreshing = true;
            self.update_model_by_script();
            let is_released = std::mem::take(&mut self.built.is_released);
            let waits = Engine::singleton().is_editor_hint() || self.built.is_paced;
            self.update_nodes(is_released || !waits);
            self.built.is_refreshing = false;
        }
        self.announce();
    }

    fn announce(&mut self) {
        if !self.built.is_paced && std::mem::take(&mut self.built.is_signal_due) {
            signal::emit_later(&self.base(), "generated", &[]);
        }
    }

    /// Runs a step inside `Object.call`, during which Godot refuses a script's `free()` with an
    /// error. See [`locked`].
    fn run_locked(&mut self, step: i32) {
        free_guard::open(self).call("notification", vslice![step]);
    }

    /// The path and shape, with every edit so far. It runs no script, since the node that asks is
    /// borrowed.
    pub fn model(&mut self) -> &Road {
        self.update_model();
        &self.built.model
    }

    /// Also runs `custom_script`, if that is due.
    pub(super) fn update_model_by_script(&mut self) {
        self.update_model();
        if !self.built.is_busy && std::mem::take(&mut self.built.is_script_due) {
            self.run_locked(RUN_SCRIPT);
        }
    }

    pub(super) fn follow_transform(&mut self) {
        let road = self.base().clone();
        let built = &mut self.built;
        if built.placement.follow(&road) {
            built.meshes.follow(&built.placement);
            built.bodies.follow(&built.placement);
            built.earthworks.follow(&built.placement);
            if built.roster.has_outsiders {
                self.inbox.post_list();
            } else if !built.earthworks.is_idle() {
                self.inbox.wake();
            }
            self.tell_junctions(false);
        }
    }

    fn update_model(&mut self) {
        if self.built.is_busy {
            return;
        }
        let mail = self.inbox.take();
        if mail.has_settings || mail.has_list || !mail.moved.is_empty() {
            self.tell_junctions(true);
        }
        if mail.has_settings {
            self.read_settings();
            let gaps = self.junction_gaps();
            self.model_mut().set_gaps(gaps);
        }
        let road = self.base().clone();
        match self
            .built
            .roster
            .read(&road, &mail.moved)
            .filter(|_| !mail.has_list)
        {
            Some(moved) => {
                for (index, point) in moved {
                    self.model_mut().move_way_point(index, point);
                }
            }
            None => self.read_way_points(),
        }
    }

    fn model_mut(&mut self) -> &mut Road {
        Rc::get_mut(&mut self.built.model).expect("it is shared only while busy")
    }

    fn read_settings(&mut self) {
        let mut settings = self.store.chosen().shape.clone();
        if self.built.excerpt.is_some() {
            super::endless::suit_to_excerpt(&mut settings);
        }
        let mut materials = Vec::new();
        if settings.algorithm == Algorithm::CustomVertices {
            let groups = self.vertex_groups.iter_shared().take(MAX_SUB_MESHES);
            let read =
                groups.map(|group| group.map(|mut group| group.bind_mut().read(&self.inbox)));
            (settings.groups, materials) = read.map(Option::unwrap_or_default).unzip();
        }
        let is_scripted = settings.algorithm == Algorithm::CustomScript;
        self.model_mut()
            .set_settings(settings)
            .expect("the setters check");
        if is_scripted {
            materials = self.custom_materials.iter_shared().collect();
        }
        self.built.is_script_due = is_scripted;
        let style = Style::new(self.store.chosen(), materials);
        if style != self.built.palette.style {
            self.built.palette = Palette::new(style);
            self.built.earthworks.outdate();
            self.built.meshes.outdate();
        }
    }

    fn run_script(&mut self) {
        let inputs = Inputs::new(self.custom_script.clone(), &self.variables);
        if self.built.script_inputs.as_ref() == Some(&inputs) {
            return;
        }
        let result = self.while_busy(|_| inputs.run());
        self.built.script_inputs = Some(inputs);
        self.built.script_fault = result
            .map(|made| self.model_mut().set_sub_meshes(made))
            .err();
    }

    fn read_way_points(&mut self) {
        if let Some(points) = self.built.excerpt.clone() {
            (self.built.roster, self.built.has_idle_way_points) = Default::default();
            return self.model_mut().set_excerpt(points);
        }
        let road = self.base().clone();
        let candidates: Vec<_> = if self.auto_collect {
            self.way_point_children()
                .map(|child| child.to_variant())
                .collect()
        } else {
            // A typed list would panic on a way point that has been freed.
            self.way_points.to_godot().iter_shared().collect()
        };
        let (roster, points) = Roster::gather(&road, candidates.into_iter(), &self.inbox);
        self.built.roster = roster;
        // A script may well add its way points first, so only the editor says so.
        self.built.has_idle_way_points = points.is_empty()
            && Engine::singleton().is_editor_hint()
            && self.way_point_children().next().is_some();
        let options = WayPointOptions {
            use_curve: self.use_curve,
            is_closed: self.closed_path,
        };
        self.model_mut().set_way_points(points, options);
    }

    pub(super) fn way_point_children(
        &self,
    ) -> impl Iterator<Item = Gd<RoadGeneratorWayPoint>> + use<> {
        let children: Vec<_> = self.base().get_children().iter_shared().collect();
        children
            .into_iter()
            .filter_map(|child| child.try_cast().ok())
    }

    /// Runs `work`, which may call back into this node, but not start another update.
    fn while_busy<T>(&mut self, work: impl FnOnce(&mut Gd<Node3D>) -> T) -> T {
        self.built.is_busy = true;
        let result = work(&mut free_guard::open(self));
        self.built.is_busy = false;
        result
    }

    fn update_nodes(&mut self, may_build_collider: bool) {
        if self.built.is_busy {
            return;
        }
        let draw_distance_m = self.profile().sight_m;
        if std::mem::replace(&mut self.built.draw_distance_m, draw_distance_m) != draw_distance_m {
            self.built.meshes.outdate();
        }
        let mut has_built = !self.built.meshes.is_current(&self.built.model);
        if has_built {
            self.run_locked(UPDATE_MESHES);
            self.built.pause_left_s = EDITOR_PAUSE_S;
        }
        let is_collider_due = !self.is_collider_current() && !self.hold_collision;
        if is_collider_due && may_build_collider {
            self.run_locked(UPDATE_BODIES);
            has_built = true;
        }
        let is_ground_put_off = self.built.is_paced && !may_build_collider;
        if !is_ground_put_off {
            self.follow_ground();
        }
        self.base_mut()
            .set_process_internal(is_ground_put_off || is_collider_due && !may_build_collider);
        self.show_warnings();
        self.built.is_signal_due |= has_built;
        if !has_built || self.built.is_refreshing {
            return;
        }
        // The inbox limits a frame's rounds, should the signal's handler call `generate`.
        if self.base().is_inside_tree() {
            self.inbox.wake();
        } else if self.inbox.take_round() {
            self.announce();
        }
    }

    /// Cuts the terrain, and builds the walls and piers.
    pub(super) fn follow_ground(&mut self) {
        let has_work = self.get_terrain().is_some() || !self.built.earthworks.is_idle();
        if has_work && !self.built.is_busy {
            self.follow_transform();
            self.run_locked(UPDATE_EARTHWORKS);
        }
    }

    fn update_meshes(&mut self) {
        let (model, placement) = (self.built.model.clone(), self.built.placement);
        let mut meshes = std::mem::take(&mut self.built.meshes);
        let mut palette = std::mem::take(&mut self.built.palette);
        let draw_distance_m = self.built.draw_distance_m;
        self.while_busy(|road| {
            meshes.update(&model, road, &placement, &mut |piece, spares| {
                let mut instance = spares
                    .pop()
                    .map_or_else(MeshInstance3D::new_alloc, Gd::cast);
                instance.set_mesh(&piece::mesh(piece, &mut palette));
                piece::limit_range(&mut instance, draw_distance_m);
                vec![instance.upcast()]
            });
        });
        (self.built.meshes, self.built.palette) = (meshes, palette);
    }

    pub(super) fn physics(&self) -> Option<Physics> {
        let (road, values) = (self.base(), self.store.chosen());
        self.collision_enabled.then(|| Physics {
            layer: self.collision_layer as u32,
            mask: self.collision_mask as u32,
            surface: match road.has_meta(SURFACE_METADATA) {
                true => road.get_meta(SURFACE_METADATA),
                false => values.surface.to_variant(),
            },
            shoulder_surface: values.shoulder_surface.to_variant(),
        })
    }

    fn is_collider_current(&self) -> bool {
        self.physics() == self.built.physics
            && (!self.collision_enabled || self.built.bodies.is_current(&self.built.model))
    }

    fn update_bodies(&mut self) {
        let (model, placement) = (self.built.model.clone(), self.built.placement);
        let (physics, mut bodies) = (self.physics(), std::mem::take(&mut self.built.bodies));
        if physics != self.built.physics {
            bodies.outdate();
        }
        self.while_busy(|road| match &physics {
            Some(physics) => bodies.update(&model, road, &placement, &mut |piece, _| {
                physics.bodies(piece)
            }),
            None => bodies.clear(),
        });
        (self.built.bodies, self.built.physics) = (bodies, physics);
    }

    fn update_earthworks(&mut self) {
        let (model, placement) = (self.built.model.clone(), self.built.placement);
        let mut earthworks = std::mem::take(&mut self.built.earthworks);
        let mut palette = std::mem::take(&mut self.built.palette);
        let terrain = self.get_terrain().filter(|_| self.base().is_inside_tree());
        let job = terrain.map(|terrain| Job {
            model: model.as_ref(),
            terrain,
            profile: self.profile(),
            placement: &placement,
            palette: &mut palette,
            physics: (!self.hold_collision).then(|| self.physics()),
            wake: Box::new(self.inbox.waker()),
        });
        self.while_busy(|road| match job {
            Some(job) => earthworks.update(road, job),
            None => earthworks.clear(),
        });
        if !self.base().is_inside_tree() {
            earthworks.withdraw();
        }
        (self.built.earthworks, self.built.palette) = (earthworks, palette);
    }

    fn wait_for_pause(&mut self) {
        self.built.pause_left_s -= self
            .base()
            .get_process_delta_time()
            .min(EDITOR_PAUSE_S / 3.0);
        let is_dragging = Input::singleton().is_mouse_button_pressed(MouseButton::LEFT);
        if self.built.pause_left_s <= 0.0 && !is_dragging {
            self.built.is_paced = false;
            self.update_model_by_script();
            self.update_nodes(true);
        }
    }
}
