//! Walks the scene and decides what a shift does to each node.

use std::collections::HashMap;

use godot::classes::{
    AnimationMixer, CharacterBody3D, CollisionObject3D, CsgShape3D, GridMap, Joint3D,
    MeshInstance3D, RigidBody3D, SoftBody3D, Viewport, World3D,
};
use godot::prelude::*;

pub use crate::support::generated::SELF_PLACED_GROUP;
use crate::support::tree::ancestors;

/// Nodes in this group stay where they are, with everything under them.
const FIXED_GROUP: &str = "backroads_origin_fixed";
/// Nodes in this group stay where they are, while their children move one by one.
pub const CONTAINER_GROUP: &str = "backroads_origin_container";

/// These join the container group only as they enter the tree.
const CONTAINER_CLASSES: [&str; 2] = ["QuadTreeTerrain", "RaycastVehicleTraffic"];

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
pub struct SceneScan {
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
    pub containers: Vec<Gd<Node3D>>,
    /// What a script may pack as a level: the nodes that no parent carries, and that hold others or
    /// are made to.
    pub levels: Vec<Gd<Node>>,
    /// Those of other worlds too, since a track may lead to this one.
    pub mixers: Vec<Gd<AnimationMixer>>,
    /// Navigation agents, and the regions that end up moved.
    pub agents: Vec<Gd<Node>>,
    pub regions: Vec<Gd<Node3D>>,
}

struct Scanner<'a> {
    origin: Option<&'a Gd<Node>>,
    world: &'a Gd<World3D>,
    groups: [StringName; 3],
    /// Each cast is a call into Godot, so a class is asked once what it is.
    kinds: HashMap<GString, NodeKind>,
    survey: SceneScan,
}

#[derive(Clone, Copy, PartialEq)]
enum NodeKind {
    Plain,
    Special,
    Region,
    Viewport,
    Mixer,
    Agent,
    Folder,
}

#[derive(Clone, Copy, Default)]
struct Above {
    /// The parent is a 3D node that ends up moved.
    is_moved: bool,
    is_fixed: bool,
    is_in_world: bool,
}

impl SceneScan {
    /// Surveys every node in `world`, for the `FloatingOrigin` that is `origin`.
    pub fn of(origin: &Gd<Node>, world: &Gd<World3D>) -> Self {
        let root = origin.get_tree().get_root().map(Gd::upcast);
        let mut walk = Scanner::new(Some(origin), world);
        root.map(|root| walk.descend(root, Above::default()))
            .unwrap_or_default()
    }

    /// Whether a shift would change the `position` of a node that is in the tree.
    pub fn moves_alone(origin: Option<&Gd<Node>>, world: &Gd<World3D>, node: &Gd<Node3D>) -> bool {
        let mut walk = Scanner::new(origin, world);
        walk.climb(&node.clone().upcast());
        walk.survey.movers.last() == Some(node)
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

/// Whether a node is of a class that does nothing but hold others.
pub fn is_folder(node: &Gd<Node>) -> bool {
    let class = node.get_class();
    class == "Node3D" || class == "Node"
}

/// Surveys branches that are not in the tree, or are just entering it.
pub struct Branches<'a> {
    walk: Scanner<'a>,
    parents: HashMap<InstanceId, Above>,
}

impl<'a> Branches<'a> {
    pub fn new(origin: Option<&'a Gd<Node>>, world: &'a Gd<World3D>) -> Self {
        Self {
            walk: Scanner::new(origin, world),
            parents: HashMap::new(),
        }
    }

    /// Surveys `root` as if it were under `parent`. With none, its position is a global one.
    pub fn survey(&mut self, root: &Gd<Node>, parent: Option<&Gd<Node>>) -> SceneScan {
        let above = parent.map_or(Above::WORLD, |parent| {
            let known = self.parents.entry(parent.instance_id());
            *known.or_insert_with(|| self.walk.climb(parent))
        });
        self.walk.descend(root.clone(), above)
    }
}

impl Above {
    const WORLD: Self = Self {
        is_moved: false,
        is_fixed: false,
        is_in_world: true,
    };
}

impl NodeKind {
    fn of(node: &Gd<Node>) -> Self {
        let kinds = [
            ("Viewport", Self::Viewport),
            ("AnimationMixer", Self::Mixer),
            ("NavigationAgent3D", Self::Agent),
            ("NavigationRegion3D", Self::Region),
        ];
        let special = SPECIAL_CLASSES.map(|class| (class, Self::Special));
        let mut kinds = kinds.into_iter().chain(special);
        match kinds.find(|&(class, _)| node.is_class(class)) {
            Some((_, kind)) => kind,
            None if is_folder(node) => Self::Folder,
            None => Self::Plain,
        }
    }
}

impl<'a> Scanner<'a> {
    fn new(origin: Option<&'a Gd<Node>>, world: &'a Gd<World3D>) -> Self {
        Self {
            origin,
            world,
            groups: [FIXED_GROUP, CONTAINER_GROUP, SELF_PLACED_GROUP].map(StringName::from),
            kinds: HashMap::new(),
            survey: SceneScan::default(),
        }
    }

    fn descend(&mut self, root: Gd<Node>, above: Above) -> SceneScan {
        self.survey = SceneScan::default();
        let mut to_visit = vec![(root, above)];
        while let Some((node, above)) = to_visit.pop() {
            if self.is_bare_mesh(&node) {
                continue;
            }
            let above = self.visit(&node, above);
            if node.get_child_count_ex().include_internal(true).done() > 0 {
                let children = node.get_children_ex().include_internal(true).done();
                to_visit.extend(children.iter_shared().map(|child| (child, above)));
            }
        }
        std::mem::take(&mut self.survey)
    }

    /// Visits a node's ancestors and then the node. Returns what its children have above them.
    fn climb(&mut self, node: &Gd<Node>) -> Above {
        let lineage: Vec<_> = std::iter::once(node.clone())
            .chain(ancestors(node))
            .collect();
        (lineage.iter().rev()).fold(Above::WORLD, |above, node| self.visit(node, above))
    }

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
        let kind = *(self.kinds.entry(node.get_class())).or_insert_with(|| NodeKind::of(node));
        let Ok(spatial) = node.clone().try_cast::<Node3D>() else {
            return self.visit_other(node, kind, here);
        };
        if !here.is_in_world {
            return here;
        }
        let is_carried = above.is_moved && !spatial.is_set_as_top_level();
        let is_special = kind == NodeKind::Special;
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
        } else if self.is_container(&spatial) {
            self.survey.containers.push(spatial.clone());
            self.survey.levels.push(node.clone());
        } else {
            let is_level = kind == NodeKind::Folder || node.get_child_count() > 0;
            self.survey.levels.extend(is_level.then(|| node.clone()));
            here.is_moved = true;
            self.survey.movers.push(spatial.clone());
        }
        if here.is_moved && is_special {
            self.note_special(spatial);
        } else if here.is_moved {
            (self.survey.regions).extend((kind == NodeKind::Region).then(|| spatial.clone()));
            self.survey.plain.push(spatial);
        }
        here
    }

    fn visit_other(&mut self, node: &Gd<Node>, kind: NodeKind, mut here: Above) -> Above {
        let is_shifted = here.is_in_world && !here.is_fixed;
        match kind {
            NodeKind::Viewport => {
                let world = node.clone().cast::<Viewport>().find_world_3d();
                here.is_in_world = world.as_ref() == Some(self.world);
            }
            NodeKind::Mixer => self.survey.mixers.push(node.clone().cast()),
            NodeKind::Agent if is_shifted => self.survey.agents.push(node.clone()),
            NodeKind::Folder if is_shifted => self.survey.levels.push(node.clone()),
            _ => {}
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
        let (class, is_inside) = (node.get_class(), node.is_inside_tree());
        if class != "Node3D" {
            return !is_inside && CONTAINER_CLASSES.iter().any(|&it| class == it);
        }
        let is_scene =
            is_inside && node.get_tree().get_current_scene() == Some(node.clone().upcast());
        if is_scene
            || self
                .origin
                .is_some_and(|origin| node.is_ancestor_of(origin))
        {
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
        let mut children = (0..node.get_child_count()).filter_map(|index| node.get_child(index));
        node.get_transform() == Transform3D::IDENTITY && children.any(holds)
    }
}
