use backroads_base::{WorldPosition, check};
use glam::DVec3;
use godot::classes::notify::NodeNotification;
use godot::classes::{Engine, ProjectSettings, RenderingServer, World3D};
use godot::prelude::*;

use super::detached::Detached;
use super::far_players::{PlayerWatch, Players};
use super::registry::{self, POSITION_LIMIT_M};
use super::scene_scan::SceneScan;
use super::shift::{self, PreviousPoses, Shift, ShiftMemory};
use super::teleport::{Departure, Teleport};
use super::tree_watch::TreeWatch;
use super::{absent_origins, is_present, origin_metadata, reentry};
use crate::compat::{copied_links, free_guard};
use crate::convert::{IntoCore, IntoGodot};
use crate::support::tree::is_leaving;
use crate::support::{report, signal, thread_group};

/// Before everything else in the tick.
const PHYSICS_PRIORITY: i32 = -2_000_000;
pub(super) const ORIGIN_GROUP: &str = "_backroads_floating_origins";
/// A shader's world position plus the wrapped origin is the true position, less a multiple of this.
const SHADER_PERIOD_M: f64 = 8192.0;

/// Keeps the camera near the scene's zero, where 32-bit positions are exact, by moving the world.
///
/// Add one anywhere in the scene. When its target is [member threshold] from zero, every 3D node
/// of its world moves back by that much, at the start of a physics tick, and nothing shows it.
///
/// A plain [Node3D] that only groups others stays put while its children move: the scene's root,
/// one above this node, one with no transform and no script, or any node in the group
/// [code]backroads_origin_container[/code]. Nodes in the group [code]backroads_origin_fixed[/code]
/// do not move at all.
///
/// Navigation targets, position animations, nodes that have left the tree and scenes packed after a
/// shift keep their true positions too. If a script or a [Tween] keeps global positions, connect it
/// to [signal shifted].
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct FloatingOrigin {
    /// Whether it shifts by itself.
    #[export]
    #[init(val = true)]
    enabled: bool,
    /// How far the target may go from zero, in metres. Positions step by 0.12 mm up to 2,048 m, and
    /// by twice as much at each doubling of that.
    #[export(range = (1.0, 10000.0, 1.0, or_greater, suffix = "m"))]
    #[var(set = set_threshold)]
    #[init(val = 2000.0)]
    threshold: f64,
    /// The node to keep near zero. Empty means the viewport's current camera; a server needs one.
    #[export]
    #[var(get = get_target)]
    target: Option<Gd<Node3D>>,
    /// The paths of linked nodes that have no name of their own, which `duplicate()` needs.
    #[var(get = get_unnamed_links, set = set_unnamed_links, usage_flags = [STORAGE, INTERNAL])]
    _unnamed_links: PhantomVar<VarDictionary>,
    /// Whether height shifts too. Switch it off if height fog or water needs Y to be the true height.
    #[export]
    #[init(val = true)]
    shift_y: bool,
    /// Whether a body, camera rig or teleported node that is over 8,192 m from a parent that shifts
    /// is made [member Node3D.top_level], which keeps it exact. Its [member Node3D.position] is then
    /// global, and it follows no parent. While this is off, such a node gets a warning instead.
    #[export]
    auto_top_level: bool,

    /// The true X of the scene's zero.
    #[var(no_set)]
    origin_x: f64,
    /// The true Y of the scene's zero.
    #[var(no_set)]
    origin_y: f64,
    /// The true Z of the scene's zero.
    #[var(no_set)]
    origin_z: f64,
    /// Keeps the origin in a scene that is packed after a shift.
    #[var(get = get_saved_origin, set = set_saved_origin, usage_flags = [STORAGE, INTERNAL])]
    _saved_origin: PhantomVar<PackedFloat64Array>,

    /// The world whose origin this node holds.
    world: Option<Gd<World3D>>,
    memory: ShiftMemory,
    /// Recorded when a shift is due in the next tick.
    previous_poses: Option<PreviousPoses>,
    detached: Detached,
    tree_watch: Option<TreeWatch>,
    player_watch: PlayerWatch,
    is_shifting: bool,
    has_warned: bool,
    base: Base<Node>,
}

#[godot_api]
impl INode for FloatingOrigin {
    fn on_notification(&mut self, what: NodeNotification) {
        if thread_group::refuses(self, what) {
            return;
        }
        free_guard::notice(self, what);
        match what {
            NodeNotification::ENTER_TREE => self.enter(),
            NodeNotification::EXIT_TREE => self.exit(),
            NodeNotification::INTERNAL_PHYSICS_PROCESS => {
                self.memory.watches.catch_up();
                self.follow_target();
                self.watch_players();
                self.memory.sounds.release_when_due();
            }
            NodeNotification::PAUSED => self.memory.sounds.release(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        thread_group::warned(self, self.get_setup_warnings())
    }
}

#[godot_api]
impl FloatingOrigin {
    /// In a [method teleport], the target goes if its [code]vehicle[/code] does. With none, it goes
    /// if the rigid or character body nearest to it does, and is within 500 m.
    #[constant]
    const TARGET_AUTO: i32 = 0;
    /// In a [method teleport], the target goes along.
    #[constant]
    const TARGET_GOES: i32 = 1;
    /// In a [method teleport], the target stays.
    #[constant]
    const TARGET_STAYS: i32 = 2;

    /// Every node has moved by minus [param offset], which is in whole metres. Subtract it from
    /// any global position that you keep.
    #[signal]
    fn shifted(offset: Vector3);

    /// Sets [member threshold], which must be 1 m or more.
    #[func]
    fn set_threshold(&mut self, threshold: f64) {
        match check::that("threshold", threshold, threshold >= 1.0, "1 m or more") {
            Ok(threshold) => self.threshold = threshold,
            Err(error) => report::error(&self.to_gd(), error),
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

    /// Returns [member target], or null once that has been freed.
    #[func]
    fn get_target(&self) -> Option<Gd<Node3D>> {
        self.target
            .as_ref()
            .filter(|node| node.is_instance_valid())
            .cloned()
    }

    /// The true X, Y and Z of a global position in the scene. A [Vector3] could not hold them.
    #[func]
    fn to_true(&self, global_point: Vector3) -> PackedFloat64Array {
        PackedArray::from((self.origin_m() + global_point.into_core()).to_array())
    }

    /// The global position in the scene of a true position.
    #[func]
    fn to_scene(&self, x: f64, y: f64, z: f64) -> Vector3 {
        (DVec3::new(x, y, z) - self.origin_m()).into_godot()
    }

    /// Moves the scene's zero to a true position now, rounded to whole metres. Every node keeps its
    /// true position. Call it from [code]_physics_process[/code], or rigid bodies lose a tick.
    #[func]
    fn shift_to(&mut self, x: f64, y: f64, z: f64) {
        if let Some(position_m) = self.checked_destination(x, y, z) {
            self.shift(position_m.round(), None, PreviousPoses::new());
        }
    }

    /// Puts [param node] at a true position, exactly, with all that is under it or jointed to it.
    /// It keeps its velocity, and all else keeps its true position.
    ///
    /// [param target_mode] says whether a target that is apart from these, such as a chase camera,
    /// comes along with its pivots and spring arms: see [constant TARGET_AUTO]. One that is, or
    /// rides on, another body never does. The scene's zero goes where the target does.
    #[func]
    fn teleport(
        &mut self,
        node: Option<Gd<Node3D>>,
        x: f64,
        y: f64,
        z: f64,
        #[opt(default = 0)] target_mode: i64,
    ) {
        let goes = match i32::try_from(target_mode) {
            Ok(Self::TARGET_AUTO) => None,
            Ok(Self::TARGET_GOES) => Some(true),
            Ok(Self::TARGET_STAYS) => Some(false),
            _ => {
                let problem =
                    format!("`target_mode` is {target_mode}, but must be a TARGET_ constant");
                return report::error(&self.to_gd(), problem);
            }
        };
        let Some(position_m) = self.checked_destination(x, y, z) else {
            return;
        };
        let Some(node) = node.filter(|node| node.is_inside_tree()) else {
            return report::error(
                &self.to_gd(),
                "the node to teleport is not in the scene tree",
            );
        };
        let reentry = free_guard::open(self);
        reentry::take_back_under(&node);
        drop(reentry);
        let Some(world) = self.world.as_ref().filter(|_| is_present(&node)) else {
            return;
        };
        let target = self.followed_node();
        let scene = Departure {
            survey: &SceneScan::of(&self.to_gd().upcast(), world),
            placements: &self.memory.placements,
            origin_m: self.origin_m(),
        };
        let mut teleport = Teleport::plan(&node, position_m, &scene);
        if let Some(target) = &target
            && goes.unwrap_or_else(|| teleport.is_watched_by(target, &scene))
        {
            teleport.take_rig(target, &scene);
        }
        let mut origin_m = self.origin_m();
        if target.as_ref().is_none_or(|target| teleport.takes(target)) {
            origin_m += self.shifted_axes(position_m - origin_m).round();
        }
        self.shift(origin_m, Some(teleport), PreviousPoses::new());
    }

    /// What is wrong with its set-up, each with its cure. The editor shows the same.
    #[func]
    fn get_setup_warnings(&self) -> PackedStringArray {
        let mut warnings = PackedStringArray::new();
        if self.rival().is_some() {
            warnings.push(
                "Another FloatingOrigin moves this world, so this one does nothing. Remove one.",
            );
        }
        let Some(players) = self.players() else {
            return warnings;
        };
        if let Some(problem) = players.split_screen_problem(0.0) {
            warnings.push(&problem);
        } else if players.target.is_none() {
            warnings.push("There is nothing to follow. Add a Camera3D, or set `target`.");
        } else if let Some(problem) = players.far_player_problem() {
            warnings.push(&problem);
        }
        warnings
    }

    #[func(rename = _get_saved_origin)]
    fn get_saved_origin(&self) -> PackedFloat64Array {
        let origin_m = Some(self.origin_m()).filter(|&it| it != WorldPosition::ZERO);
        origin_m.iter().flat_map(DVec3::to_array).collect()
    }

    #[func(rename = _set_saved_origin)]
    fn set_saved_origin(&mut self, numbers: PackedFloat64Array) {
        if let Some(origin_m) =
            origin_metadata::position_from(&numbers).filter(|_| self.world.is_none())
        {
            [self.origin_x, self.origin_y, self.origin_z] = origin_m.round().to_array();
            absent_origins::note_absent(self.base().instance_id());
        }
    }
}

/// Has the `FloatingOrigin` of `node`'s world, if there is one, put it at a true position.
pub fn teleport(node: &Gd<Node3D>, to_m: WorldPosition) {
    let origins = node.get_tree().get_nodes_in_group(ORIGIN_GROUP);
    let mut origins = (origins.iter_shared()).filter_map(|it| it.try_cast::<FloatingOrigin>().ok());
    if let Some(mut origin) = origins.find(|it| it.bind().world == node.get_world_3d()) {
        let (mut origin, [x, y, z]) = (origin.bind_mut(), to_m.to_array());
        origin.teleport(
            Some(node.clone()),
            x,
            y,
            z,
            FloatingOrigin::TARGET_AUTO.into(),
        );
    }
}

impl FloatingOrigin {
    pub(super) fn origin_m(&self) -> WorldPosition {
        DVec3::new(self.origin_x, self.origin_y, self.origin_z)
    }

    fn enter(&mut self) {
        self.base_mut().add_to_group(ORIGIN_GROUP);
        if Engine::singleton().is_editor_hint() {
            return;
        }
        self.base_mut().set_physics_process_internal(true);
        if self.base().get_physics_process_priority() == 0 {
            self.base_mut()
                .set_physics_process_priority(PHYSICS_PRIORITY);
        }
        self.claim_world();
    }

    fn claim_world(&mut self) {
        if self.world.is_some() || is_leaving(&self.base()) {
            return;
        }
        // A saved level may come before the one that it replaces has been freed.
        if let Some(mut rival) = self
            .rival()
            .filter(|it| is_leaving(it.upcast_ref::<Node>()))
        {
            let _reentry = free_guard::open(self);
            rival.bind_mut().exit();
        }
        if self.base().is_inside_tree() && self.rival().is_none() {
            self.world = world_of(&self.base());
            let (this, world) = (self.to_gd().upcast(), self.world.as_ref());
            self.tree_watch = world.map(|world| TreeWatch::start(&this, world, &self.detached));
            self.publish(self.origin_m());
        }
    }

    /// The root's world outlives a change of scene, and the next scene starts from zero.
    fn exit(&mut self) {
        absent_origins::note_absent(self.base().instance_id());
        self.publish(WorldPosition::ZERO);
        self.world = None;
        self.memory.sounds.release();
        self.memory.watches.stop();
        if let Some(watch) = self.tree_watch.take() {
            watch.stop(&mut self.base().get_tree());
        }
        self.previous_poses = None;
    }

    fn publish(&mut self, origin_m: WorldPosition) {
        if let Some(world) = self.world.clone() {
            feed_shaders(origin_m);
            let node = self.base_mut();
            registry::publish(&mut node.get_tree(), &world, origin_m);
        }
    }

    /// Another that holds this world, or in the editor, comes before this one.
    fn rival(&self) -> Option<Gd<Self>> {
        if self.world.is_some() || !self.base().is_inside_tree() {
            return None;
        }
        let (world, this) = (world_of(&self.base()), self.to_gd());
        let origins = self.base().get_tree().get_nodes_in_group(ORIGIN_GROUP);
        let others = origins
            .iter_shared()
            .filter_map(|node| node.try_cast::<Self>().ok());
        others.filter(|other| *other != this).find(|other| {
            let is_earlier = Engine::singleton().is_editor_hint() && this.is_greater_than(other);
            (is_earlier || other.bind().world.is_some()) && world_of(other) == world
        })
    }

    fn followed_node(&self) -> Option<Gd<Node3D>> {
        let target = self.get_target().filter(|node| node.is_inside_tree());
        target.or_else(|| Some(self.base().get_viewport()?.get_camera_3d()?.upcast()))
    }

    fn players(&self) -> Option<Players> {
        let world = self
            .base()
            .is_inside_tree()
            .then(|| world_of(&self.base()))??;
        Some(Players {
            tree: self.base().get_tree(),
            world,
            target: self.followed_node(),
            threshold_m: self.threshold,
        })
    }

    fn watch_players(&mut self) {
        if self.enabled
            && self.world.is_some()
            && self.player_watch.is_due()
            && let Some(players) = self.players()
            && let Some(problem) = self.player_watch.new_problem(&players)
        {
            report::warning(&self.to_gd(), problem);
        }
    }

    fn shifted_axes(&self, offset_m: DVec3) -> DVec3 {
        offset_m.with_y(if self.shift_y { offset_m.y } else { 0.0 })
    }

    fn follow_target(&mut self) {
        self.claim_world();
        let previous_poses = self.previous_poses.take();
        let Some(world) = self.world.clone() else {
            if !is_leaving(&self.base()) && !std::mem::replace(&mut self.has_warned, true) {
                report::warning(
                    &self.to_gd(),
                    "another FloatingOrigin moves this world, so this one does nothing",
                );
            }
            return;
        };
        let Some(target) = self.followed_node().filter(|_| self.enabled) else {
            return;
        };
        let offset_m = self.shifted_axes(target.get_global_position().into_core());
        // A position that is not a number fails this too.
        if !(self.threshold..POSITION_LIMIT_M).contains(&offset_m.length()) {
            return;
        }
        let is_interpolated = self.base().get_tree().is_physics_interpolation_enabled();
        if is_interpolated && previous_poses.is_none() {
            self.previous_poses = Some(shift::record_poses(&self.to_gd().upcast(), &world));
            return;
        }
        let origin_m = self.origin_m() + offset_m.round();
        self.shift(origin_m, None, previous_poses.unwrap_or_default());
    }

    fn checked_destination(&self, x_m: f64, y_m: f64, z_m: f64) -> Option<WorldPosition> {
        let range = -POSITION_LIMIT_M..=POSITION_LIMIT_M;
        let mut axes = [("x", x_m), ("y", y_m), ("z", z_m)].into_iter();
        let problem = match axes.find_map(|(name, at_m)| check::within(name, at_m, range.clone()).err()) {
            Some(error) => error.to_string(),
            None if self.world.is_none() => "it can shift only in a running game, in the scene tree, as its world's one FloatingOrigin".into(),
            None if self.is_shifting => "it cannot shift again from within a shift: defer the call".into(),
            None => return Some(DVec3::new(x_m, y_m, z_m)),
        };
        report::error(&self.to_gd(), problem);
        None
    }

    fn shift(
        &mut self,
        to_m: WorldPosition,
        teleport: Option<Teleport>,
        previous_poses: PreviousPoses,
    ) {
        let Some(world) = self.world.clone() else {
            return;
        };
        let from_m = self.origin_m();
        [self.origin_x, self.origin_y, self.origin_z] = to_m.to_array();
        self.previous_poses = None;
        feed_shaders(to_m);
        let shift = Shift {
            from_m,
            to_m,
            previous_poses,
            target: self.followed_node(),
            teleport,
            auto_top_level: self.auto_top_level,
            detached: self.detached.clone(),
        };
        let detached = self.detached.clone();
        let mut memory = std::mem::take(&mut self.memory);
        self.is_shifting = true;
        // The guard lets listeners and handlers call back.
        let node = free_guard::open(self);
        if let Some(aftermath) = shift.run(&node.clone(), &world, &mut memory) {
            signal::emit(&node, "shifted", vslice![(to_m - from_m).into_godot()]);
            aftermath.carry(&node, &detached, &memory.watches);
        }
        drop(node);
        self.is_shifting = false;
        self.memory = memory;
        // A handler may have taken this node out of the tree.
        if self.world.is_none() {
            self.memory.sounds.release();
            self.memory.watches.stop();
        }
    }
}

/// The world of any kind of node, while it is in the tree.
pub fn world_of(node: &Node) -> Option<Gd<World3D>> {
    node.get_viewport()?.find_world_3d()
}

/// Sets the global shader uniforms that the project has declared.
fn feed_shaders(origin_m: WorldPosition) {
    let wrapped_m = origin_m.rem_euclid(DVec3::splat(SHADER_PERIOD_M));
    for (name, value_m) in [
        ("backroads_origin", origin_m),
        ("backroads_origin_wrapped", wrapped_m),
    ] {
        if ProjectSettings::singleton().has_setting(&format!("shader_globals/{name}")) {
            let value = value_m.into_godot().to_variant();
            RenderingServer::singleton().global_shader_parameter_set(name, &value);
        }
    }
}
