//! Walks the scene and decides what a shift does to each node.

use std::collections::HashMap;

use godot::classes::{
    CharacterBody3D, CollisionObject3D, CsgShape3D, GridMap, Joint3D, MeshInstance3D, RigidBody3D,
    SoftBody3D, Viewport, World3D,
};
use godot::prelude::*;

/// Nodes in this group stay where they are, with everything under them.
const FIXED_GROUP: &str = "backroads_origin_fixed";
/// Nodes in this group stay where they are, while their children move one by one.
pub const CONTAINER_GROUP: &str = "backroads_origin_container";
/// Nodes in this group are moved by a listener, from a 64-bit position.
pub const SELF_PLACED_GROUP: &str = "_backroads_origin_self_placed";

/// A shift does no more than move a node that is none of these.
const SPECIAL_CLASSES: [&str; 10] = [
    "AudioListener3D",
    "AudioStreamPlayer3D",
    "Camera3D",
    "CollisionObject3D",
    "CPUParticles3D",
    "CSGShape3D",
    "GPUParticles3D",
    "GridMap",
    "Joint3D",
    "SoftBody3D",
];

/// What a shift must touch.
#[derive(Default)]
pub struct Survey {
    /// Nodes to move, with all that they carry.
    pub movers: Vec<Gd<Node3D>>,
    /// Fixed nodes that a mover carries, and so must be put back.
    pub carried_but_fixed: Vec<Gd<Node3D>>,
    /// Bodies and areas that end up moved, parents first.
    pub collision_objects: Vec<Gd<CollisionObject3D>>,
    /// Other moved nodes that keep bodies of their own.
    pub collider_owners: Vec<Gd<Node3D>>,
    pub joints: Vec<Gd<Joint3D>>,
    pub soft_bodies: Vec<Gd<SoftBody3D>>,
    /// Cameras, listeners, sounds and particles that end up moved.
    pub trackers: Vec<Gd<Node3D>>,
    /// Every other node that ends up moved.
    pub plain: Vec<Gd<Node3D>>,
}

struct Walk<'a> {
    origin: &'a Gd<Node>,
    world: &'a Gd<World3D>,
    groups: [StringName; 3],
    /// Each cast is a call into Godot, so a class is asked once whether it is special.
    special_classes: HashMap<GString, bool>,
    survey: Survey,
}

#[derive(Clone, Copy, Default)]
struct Above {
    /// The parent is a 3D node that ends up moved.
    is_moved: bool,
    is_fixed: bool,
    is_in_world: bool,
}

impl Survey {
    /// Surveys every node in `world`, for the `FloatingOrigin` that is `origin`.
    pub fn of(origin: &Gd<Node>, world: &Gd<World3D>) -> Self {
        let mut walk = Walk {
            origin,
            world,
            groups: [FIXED_GROUP, CONTAINER_GROUP, SELF_PLACED_GROUP].map(StringName::from),
            special_classes: HashMap::new(),
            survey: Self::default(),
        };
        let mut to_visit = Vec::new();
        to_visit.extend(
            origin
                .get_tree()
                .get_root()
                .map(|root| (root.upcast(), Above::default())),
        );
        while let Some((node, above)) = to_visit.pop() {
            if walk.is_bare_mesh(&node) {
                continue;
            }
            let above = walk.visit(&node, above);
            if node.get_child_count_ex().include_internal(true).done() > 0 {
                let children = node.get_children_ex().include_internal(true).done();
                to_visit.extend(children.iter_shared().map(|child| (child, above)));
            }
        }
        walk.survey
    }

    /// Leaves out the nodes that `is_kept` refuses.
    pub fn retain(&mut self, is_kept: impl Fn(&Gd<Node3D>) -> bool) {
        self.movers.retain(&is_kept);
        self.carried_but_fixed.retain(&is_kept);
        self.collider_owners.retain(&is_kept);
        self.trackers.retain(&is_kept);
        self.plain.retain(&is_kept);
        (self.collision_objects).retain(|node| is_kept(&node.clone().upcast()));
        self.joints.retain(|node| is_kept(&node.clone().upcast()));
        (self.soft_bodies).retain(|node| is_kept(&node.clone().upcast()));
    }
}

impl Walk<'_> {
    /// Most nodes are chunks and pieces of road with nothing on them, which need no shifting.
    fn is_bare_mesh(&self, node: &Gd<Node>) -> bool {
        node.is_in_group(&self.groups[2])
            && node.get_child_count() == 0
            && node.clone().try_cast::<MeshInstance3D>().is_ok()
    }

    /// Returns what the node's children have above them.
    fn visit(&mut self, node: &Gd<Node>, above: Above) -> Above {
        let [fixed, _, self_placed] = &self.groups;
        let mut here = Above {
            is_moved: false,
            is_fixed: above.is_fixed || node.is_in_group(fixed),
            ..above
        };
        let spatial = match_class! { node.clone(),
            spatial @ Node3D => spatial,
            viewport @ Viewport => {
                here.is_in_world = viewport.find_world_3d().as_ref() == Some(self.world);
                return here;
            },
            _ => return here,
        };
        if !here.is_in_world {
            return here;
        }
        let is_carried = above.is_moved && !spatial.is_set_as_top_level();
        let is_special = *(self.special_classes.entry(node.get_class()))
            .or_insert_with(|| SPECIAL_CLASSES.iter().any(|&class| node.is_class(class)));
        if node.is_in_group(self_placed) {
            (here.is_moved, here.is_fixed) = (true, false);
        } else if here.is_fixed {
            self.survey
                .carried_but_fixed
                .extend(is_carried.then(|| spatial.clone()));
        } else if is_special && let Ok(body) = spatial.clone().try_cast::<SoftBody3D>() {
            self.survey.soft_bodies.push(body);
        } else if is_carried {
            here.is_moved = true;
        } else if !self.is_container(&spatial) {
            here.is_moved = true;
            self.survey.movers.push(spatial.clone());
        }
        if here.is_moved && is_special {
            self.note_special(spatial);
        } else if here.is_moved {
            self.survey.plain.push(spatial);
        }
        here
    }

    fn note_special(&mut self, node: Gd<Node3D>) {
        let survey = &mut self.survey;
        match_class! { node.clone(),
            object @ CollisionObject3D => survey.collision_objects.push(object),
            joint @ Joint3D => survey.joints.push(joint),
            _ @ CsgShape3D => survey.collider_owners.push(node),
            _ @ GridMap => survey.collider_owners.push(node),
            _ => survey.trackers.push(node),
        }
    }

    /// Moving a node that only groups others would leave their own positions to grow without
    /// limit, and lose the precision that a shift is for.
    fn is_container(&self, node: &Gd<Node3D>) -> bool {
        if node.is_in_group(&self.groups[1]) {
            return true;
        }
        if node.get_class() != "Node3D" {
            return false;
        }
        let is_scene = node.get_tree().get_current_scene() == Some(node.clone().upcast());
        if is_scene || node.is_ancestor_of(self.origin) {
            return true;
        }
        let has_script = node.get_script().is_some();
        let holds = |child: Gd<Node>| {
            match_class! { child,
                _ @ RigidBody3D => true,
                _ @ CharacterBody3D => true,
                _ @ Node3D => !has_script,
                _ => false,
            }
        };
        node.get_transform() == Transform3D::IDENTITY
            && node.get_children().iter_shared().any(holds)
    }
}
