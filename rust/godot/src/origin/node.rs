//! The `FloatingOrigin` node: its members, and when it shifts.

use backroads_origin::{
    DetachedNodes, OriginChange, PlayerChecks, PlayerProblem, ShiftRule, checked_position,
    stored_position, wrapped_origin_m,
};
use godot::classes::notify::Node3DNotification;
use godot::classes::{ProjectSettings, RenderingServer};
use godot::init::is_editor_hint;

use super::detached::Detached;
use super::follow_ups::FollowUps;
use super::prelude::*;
use super::scene_scan::ShiftedWorld;
use super::shift::{self, PreviousPoses, Shift};
use super::tree_watch::TreeWatch;
use super::{absent_origins, far_players, reentry, teleport_plan};

const ORIGIN_GROUP: &str = "_backroads_floating_origins";
const NO_TARGET: &str = "There is nothing to follow. Add a Camera3D, or set `target`.";
const NO_NODE: &str = "the node to teleport is not in the scene tree";
const NO_WORLD: &str =
    "it can shift only in a running game, in the scene tree, as its world's one FloatingOrigin";

/// What it has while it is the one origin of a world.
struct HeldWorld {
    place: ShiftedWorld,
    /// Recorded when a shift is due in the next tick.
    previous_poses: Option<PreviousPoses>,
    _tree_watch: TreeWatch,
}

class! {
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
    pub struct FloatingOrigin: Node {
        pub(super) origin_m: WorldPosition,
        rule: ShiftRule,
        link: NodeLink,
        held: Option<HeldWorld>,
        /// A shift has them while it runs.
        #[init(val = Some(FollowUps::default()))]
        follow_ups: Option<FollowUps>,
        #[init(val = Detached::new(DetachedNodes::new(InstanceId::lookup_validity).into()))]
        detached: Detached,
        player_checks: PlayerChecks,
    }
    properties() {
        /// Whether it shifts by itself.
        #[export]
        enabled: bool = true;
        /// How far the target may go from zero, in metres. Positions step by 0.12 mm up to 2,048 m, and
        /// by twice as much at each doubling of that.
        #[export(range = (1.0, 10000.0, 1.0, or_greater, suffix = "m"))]
        threshold: f64 => rule.threshold_m, in 1.0..;
        /// The node to keep near zero. Empty means the viewport's current camera; a server needs one.
        #[export]
        target: Option<Gd<Node3D>> => link;
        /// Whether height shifts too. Switch it off if height fog or water needs Y to be the true height.
        #[export]
        shift_y: bool => rule.shifts_y;
        /// Whether a body, camera rig or teleported node that is over 8,192 m from a parent that shifts
        /// is made [member Node3D.top_level], which keeps it exact. Its [member Node3D.position] is then
        /// global, and it follows no parent. While this is off, such a node gets a warning instead.
        #[export]
        auto_top_level: bool = false;
    }
    readings {
        /// The true X of the scene's zero.
        origin_x: f64 = |this| this.origin_m.x;
        /// The true Y of the scene's zero.
        origin_y: f64 = |this| this.origin_m.y;
        /// The true Z of the scene's zero.
        origin_z: f64 = |this| this.origin_m.z;
    }
    hidden {
        unnamed_links: VarDictionary, get copied_links::paths, set copied_links::restore;
        saved_origin: PackedFloat64Array, get Self::save_origin, set Self::restore_origin;
    }
    members {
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
    }
}

impl Lifecycle for FloatingOrigin {
    const SCHEDULE: Schedule = schedule::ORIGIN;
    const RUNS_IN_EDITOR: bool = true;

    fn warnings(&self) -> Vec<String> {
        let text = "Another FloatingOrigin moves this world, so this one does nothing. Remove one.";
        let rival = self.rival().map(|_| text.into());
        let (node, target) = (self.base(), self.followed_node());
        let player = match far_players::problem(&node, target.clone(), 0.0) {
            Some(problem @ PlayerProblem::SplitScreen(_)) => Some(problem.to_string()),
            _ if target.is_none() && node.is_inside_tree() => Some(NO_TARGET.into()),
            problem => problem.map(|it| it.to_string()),
        };
        rival.into_iter().chain(player).collect()
    }

    fn on_enter(&mut self) {
        self.base_mut().add_to_group(ORIGIN_GROUP);
        if !is_editor_hint() {
            self.claim_world();
        }
    }

    /// The root's world outlives a change of scene, and the next scene starts from zero.
    fn on_exit(&mut self) {
        absent_origins::note(self.base().instance_id());
        self.publish(WorldPosition::ZERO);
        self.held = None;
        self.follow_ups.iter_mut().for_each(FollowUps::stop);
    }

    fn on_tick(&mut self) {
        self.follow_ups.iter_mut().for_each(FollowUps::catch_up);
        self.claim_world();
        if self.held.is_some() {
            self.follow_target();
            self.check_players();
        } else if !tree::is_leaving(&self.base()) {
            let text = "another FloatingOrigin moves this world, so this one does nothing";
            self.warn_once(text, text);
        }
        (self.follow_ups.iter_mut()).for_each(|it| it.sounds.release_when_due());
    }

    fn on_notice(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::PAUSED {
            (self.follow_ups.iter_mut()).for_each(|it| it.sounds.release());
        }
    }
}

#[godot_api(secondary)]
impl FloatingOrigin {
    /// The true X, Y and Z of a global position in the scene. A [Vector3] could not hold them.
    #[func]
    fn to_true(&self, global_point: Vector3) -> PackedFloat64Array {
        PackedArray::from((self.origin_m + global_point.into_core()).to_array())
    }

    /// The global position in the scene of a true position.
    #[func]
    fn to_scene(&self, x: f64, y: f64, z: f64) -> Vector3 {
        (DVec3::new(x, y, z) - self.origin_m).into_godot()
    }

    /// Moves the scene's zero to a true position now, rounded to whole metres. Every node keeps its
    /// true position. Call it from [code]_physics_process[/code], or rigid bodies lose a tick.
    #[func]
    fn shift_to(&mut self, x: f64, y: f64, z: f64) {
        if let Some(to_m) = self.checked_destination(x, y, z) {
            self.shift(|shift| shift.change.to_m = to_m.round());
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
        let target_goes = match i32::try_from(target_mode) {
            Ok(Self::TARGET_AUTO) => Ok(None),
            Ok(Self::TARGET_GOES) => Ok(Some(true)),
            Ok(Self::TARGET_STAYS) => Ok(Some(false)),
            _ => Err(format!(
                "`target_mode` is {target_mode}, but must be a TARGET_ constant"
            )),
        };
        let node = node.filter(|node| node.is_inside_tree());
        if let Some(target_goes) = self.accept(target_goes)
            && let Some(to_m) = self.checked_destination(x, y, z)
            && let Some(node) = self.accept(node.ok_or(NO_NODE))
        {
            self.with_user_code(|_| reentry::take_back_under(&node));
            if let Some(node) = ids::in_tree(node.instance_id_unchecked()) {
                self.shift(|shift| teleport_plan::make(shift, &node, to_m, target_goes));
            }
        }
    }
}

impl FloatingOrigin {
    /// What it keeps near zero.
    fn followed_node(&self) -> Option<Gd<Node3D>> {
        let target = self.get_target().filter(|node| node.is_inside_tree());
        target.or_else(|| Some(self.base().get_viewport()?.get_camera_3d()?.upcast()))
    }

    fn save_origin(&self) -> PackedFloat64Array {
        let origin_m = Some(self.origin_m).filter(|&it| it != WorldPosition::ZERO);
        origin_m.iter().flat_map(DVec3::to_array).collect()
    }

    fn restore_origin(&mut self, numbers: PackedFloat64Array) {
        if let (Some(origin_m), None) = (stored_position(numbers.as_slice()), &self.held) {
            self.origin_m = origin_m.round();
            absent_origins::note(self.base().instance_id());
        }
    }

    fn claim_world(&mut self) {
        if self.held.is_some() || tree::is_leaving(&self.base()) {
            return;
        }
        // A saved level may come before the one that it replaces has been freed.
        if let Some(mut rival) = self.rival().filter(|it| tree::is_leaving(it)) {
            self.with_user_code(|_| rival.bind_mut().on_exit());
        }
        let node = self.base().clone();
        if let Some(world) = world::around(&node).filter(|_| self.rival().is_none()) {
            let origin = Some(node.instance_id());
            let place = ShiftedWorld { world, origin };
            self.held = Some(HeldWorld {
                _tree_watch: TreeWatch::start(node.get_tree(), place.clone(), &self.detached),
                place,
                previous_poses: None,
            });
            self.publish(self.origin_m);
        }
    }

    fn publish(&mut self, origin_m: WorldPosition) {
        if let Some(world) = self.held.as_ref().map(|it| it.place.world.clone()) {
            feed_shaders(origin_m);
            self.with_user_code(|it| world::publish_origin(&mut it.get_tree(), &world, origin_m));
        }
    }

    /// Another that holds this world, or in the editor, comes before this one.
    fn rival(&self) -> Option<Gd<Self>> {
        let this = self.to_gd();
        let is_earlier = |other: &Gd<Self>| is_editor_hint() && this.is_greater_than(other);
        let mut origins = self.held.is_none().then(|| origins_of(&this))?.into_iter();
        origins.find(|it| *it != this && (is_earlier(it) || it.bind().held.is_some()))
    }

    fn check_players(&mut self) {
        if self.enabled && self.player_checks.is_due() {
            let (target, threshold_m) = (self.followed_node(), self.rule.threshold_m);
            let found = far_players::problem(&self.base(), target, threshold_m);
            if let Some(problem) = self.player_checks.confirm(found) {
                self.warn_once(std::mem::discriminant(&problem), problem);
            }
        }
    }

    fn follow_target(&mut self) {
        let target = self.followed_node().filter(|_| self.enabled);
        let target_m = target.map(|it| it.get_global_position().into_core());
        let to_m = target_m.and_then(|target_m| self.rule.follow(self.origin_m, target_m));
        let poses = self.held.as_mut().and_then(|it| it.previous_poses.take());
        let Some(to_m) = to_m else { return };
        if poses.is_some() || !self.base().get_tree().is_physics_interpolation_enabled() {
            self.shift(|shift| {
                shift.change.to_m = to_m;
                shift.previous_poses = poses.unwrap_or_default();
            });
        } else if let Some(held) = &mut self.held {
            held.previous_poses = Some(shift::record_poses(&held.place.scan()));
        }
    }

    fn checked_destination(&self, x_m: f64, y_m: f64, z_m: f64) -> Option<WorldPosition> {
        let position_m = self.accept(checked_position(x_m, y_m, z_m))?;
        self.accept(match (&self.held, &self.follow_ups) {
            (None, _) => Err(NO_WORLD),
            (_, None) => Err("it cannot shift again from within a shift: defer the call"),
            _ => Ok(position_m),
        })
    }

    /// Runs the shift that `plan` makes out of one that moves nothing.
    fn shift(&mut self, plan: impl FnOnce(&mut Shift)) {
        let (origin, target) = (self.to_gd(), self.followed_node());
        let Some(held) = &mut self.held else { return };
        let mut follow_ups = self.follow_ups.take().unwrap_or_default();
        held.previous_poses = None;
        let mut shift = Shift {
            origin,
            target,
            rule: self.rule,
            place: held.place.clone(),
            detached: self.detached.clone(),
            scene: held.place.scan(),
            change: OriginChange::none(self.origin_m),
            teleport: Default::default(),
            previous_poses: PreviousPoses::new(),
        };
        plan(&mut shift);
        self.origin_m = shift.change.to_m;
        feed_shaders(self.origin_m);
        self.with_user_code(|_| shift.run(&mut follow_ups));
        // A handler may have taken this node out of the tree.
        if self.held.is_none() {
            follow_ups.stop();
        }
        self.follow_ups = Some(follow_ups);
    }
}

/// Has the `FloatingOrigin` of `node`'s world, if there is one, put it at a true position.
pub fn teleport(node: &Gd<Node3D>, to_m: WorldPosition) {
    let mut origins = origins_of(node).into_iter();
    if let Some(mut origin) = origins.find(|it| it.bind().held.is_some()) {
        let ([x, y, z], mode) = (to_m.to_array(), FloatingOrigin::TARGET_AUTO.into());
        (origin.bind_mut()).teleport(Some(node.clone()), x, y, z, mode);
    }
}

/// Those that are in the same world as `node`.
pub(super) fn origins_of(node: &Node) -> Vec<Gd<FloatingOrigin>> {
    let Some(world) = world::around(node) else {
        return Vec::new();
    };
    (node
        .get_tree()
        .get_nodes_in_group(ORIGIN_GROUP)
        .iter_shared())
    .filter(|it| world::around(it).as_ref() == Some(&world))
    .filter_map(|it| it.try_cast().ok())
    .collect()
}

/// Sets the global shader uniforms that the project has declared.
fn feed_shaders(origin_m: WorldPosition) {
    for (name, value_m) in [
        ("backroads_origin", origin_m),
        ("backroads_origin_wrapped", wrapped_origin_m(origin_m)),
    ] {
        if ProjectSettings::singleton().has_setting(&format!("shader_globals/{name}")) {
            let value = value_m.into_godot().to_variant();
            RenderingServer::singleton().global_shader_parameter_set(name, &value);
        }
    }
}
