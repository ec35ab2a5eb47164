//! The `FloatingOrigin` node: its members, and when it shifts.

use backroads_base::WorldPosition;
use backroads_origin::{
    DetachedNodes, OriginChange, PlayerChecks, PlayerProblem, ShiftRule, checked_position,
    stored_position, wrapped_origin_m,
};
use glam::DVec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{ProjectSettings, RenderingServer, World3D};
use godot::init::is_editor_hint;

use super::after_shift::FollowUps;
use super::detached::Detached;
use super::far_players::Players;
use super::scene_scan::ShiftedWorld;
use super::shift::{self, PreviousPoses, Shift};
use super::teleport::TeleportRequest;
use super::tree_watch::TreeWatch;
use super::{absent_origins, ids, reentry};
use crate::compat::copied_links;
use crate::convert::{IntoCore, IntoGodot};
use crate::support::node_link::NodeLink;
use crate::support::prelude::*;
use crate::support::tree::is_leaving;
use crate::world;

const ORIGIN_GROUP: &str = "_backroads_floating_origins";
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
        threshold: f64 = 2000.0, in 1.0..;
        /// The node to keep near zero. Empty means the viewport's current camera; a server needs one.
        #[export]
        target: Option<Gd<Node3D>> => link;
        /// Whether height shifts too. Switch it off if height fog or water needs Y to be the true height.
        #[export]
        shift_y: bool = true;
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
        let player = self
            .players()
            .and_then(|players| match players.problem(0.0) {
                Some((PlayerProblem::SplitScreen, text)) => Some(text),
                problem if players.target.is_some() => problem.map(|(_, text)| text),
                _ => Some("There is nothing to follow. Add a Camera3D, or set `target`.".into()),
            });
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
        } else if !is_leaving(&self.base()) {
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
            Ok(Self::TARGET_AUTO) => None,
            Ok(Self::TARGET_GOES) => Some(true),
            Ok(Self::TARGET_STAYS) => Some(false),
            _ => {
                return self.error(format!(
                    "`target_mode` is {target_mode}, but must be a TARGET_ constant"
                ));
            }
        };
        let (Some(to_m), Some(world)) = (self.checked_destination(x, y, z), self.world().cloned())
        else {
            return;
        };
        let Some(node) = node.filter(|node| node.is_inside_tree()) else {
            return self.error("the node to teleport is not in the scene tree");
        };
        self.with_user_code(|_| reentry::take_back_under(&node, &world));
        if let Some(node) = ids::in_tree(node.instance_id_unchecked()) {
            let (target, rule) = (self.followed_node(), self.rule());
            let request = TeleportRequest {
                node,
                to_m,
                target,
                target_goes,
            };
            self.shift(|shift| request.plan(shift, rule));
        }
    }
}

impl FloatingOrigin {
    /// What it keeps near zero.
    pub(super) fn followed_node(&self) -> Option<Gd<Node3D>> {
        let target = self.get_target().filter(|node| node.is_inside_tree());
        target.or_else(|| Some(self.base().get_viewport()?.get_camera_3d()?.upcast()))
    }

    fn world(&self) -> Option<&Gd<World3D>> {
        self.held.as_ref().map(|held| &held.place.world)
    }

    fn rule(&self) -> ShiftRule {
        ShiftRule {
            threshold_m: self.threshold,
            shifts_y: self.shift_y,
        }
    }

    fn save_origin(&self) -> PackedFloat64Array {
        let origin_m = Some(self.origin_m).filter(|&it| it != WorldPosition::ZERO);
        origin_m.iter().flat_map(DVec3::to_array).collect()
    }

    fn restore_origin(&mut self, numbers: PackedFloat64Array) {
        if let Some(origin_m) = stored_position(numbers.as_slice()).filter(|_| self.held.is_none())
        {
            self.origin_m = origin_m.round();
            absent_origins::note(self.base().instance_id());
        }
    }

    fn claim_world(&mut self) {
        if self.held.is_some() || is_leaving(&self.base()) {
            return;
        }
        // A saved level may come before the one that it replaces has been freed.
        if let Some(mut rival) = self.rival().filter(|it| is_leaving(it)) {
            self.with_user_code(|_| rival.bind_mut().on_exit());
        }
        let node = self.base().clone();
        if let Some(world) = world_of(&node).filter(|_| self.rival().is_none()) {
            let place = ShiftedWorld {
                world,
                origin: Some(node.instance_id()),
            };
            self.held = Some(HeldWorld {
                _tree_watch: TreeWatch::start(node.get_tree(), place.clone(), &self.detached),
                place,
                previous_poses: None,
            });
            self.publish(self.origin_m);
        }
    }

    fn publish(&mut self, origin_m: WorldPosition) {
        if let Some(world) = self.world().cloned() {
            feed_shaders(origin_m);
            self.with_user_code(|node| {
                world::publish_origin(&mut node.get_tree(), &world, origin_m)
            });
        }
    }

    /// Another that holds this world, or in the editor, comes before this one.
    fn rival(&self) -> Option<Gd<Self>> {
        let this = self.to_gd();
        let world = self.held.is_none().then(|| world_of(&this))??;
        origins_in(&this, &world).into_iter().find(|other| {
            *other != this
                && ((is_editor_hint() && this.is_greater_than(other))
                    || other.bind().held.is_some())
        })
    }

    fn players(&self) -> Option<Players> {
        Some(Players {
            world: world_of(&self.base())?,
            tree: self.base().get_tree(),
            target: self.followed_node(),
        })
    }

    fn check_players(&mut self) {
        if self.enabled && self.player_checks.is_due() {
            let found = self.players().and_then(|it| it.problem(self.threshold));
            let is_sure = self.player_checks.confirms(found.as_ref().map(|it| it.0));
            if let Some((problem, text)) = found.filter(|_| is_sure) {
                self.warn_once(problem, text);
            }
        }
    }

    fn follow_target(&mut self) {
        let target = self.followed_node().filter(|_| self.enabled);
        let target_m = target.map(|it| it.get_global_position().into_core());
        let to_m = target_m.and_then(|target_m| self.rule().follow(self.origin_m, target_m));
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
        let origin = self.to_gd();
        let Some(held) = &mut self.held else { return };
        let Some(mut follow_ups) = self.follow_ups.take() else {
            return;
        };
        held.previous_poses = None;
        let mut shift = Shift {
            origin,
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
    let origins = world::of(node).map(|world| origins_in(node, &world));
    if let Some(mut origin) = origins
        .into_iter()
        .flatten()
        .find(|it| it.bind().held.is_some())
    {
        let ([x, y, z], mode) = (to_m.to_array(), FloatingOrigin::TARGET_AUTO.into());
        (origin.bind_mut()).teleport(Some(node.clone()), x, y, z, mode);
    }
}

/// The world of any kind of node, while it is in the tree.
pub fn world_of(node: &Node) -> Option<Gd<World3D>> {
    node.get_viewport()?.find_world_3d()
}

/// Those of `world`, in the tree that `node` is in.
pub(super) fn origins_in(node: &Node, world: &Gd<World3D>) -> Vec<Gd<FloatingOrigin>> {
    let all = node.get_tree().get_nodes_in_group(ORIGIN_GROUP);
    let all = all
        .iter_shared()
        .filter(|it| world_of(it).as_ref() == Some(world));
    all.filter_map(|it| it.try_cast().ok()).collect()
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
