//! The quick functions that act on the scene round a road, or save its mesh.

use godot::classes::{ResourceSaver, RigidBody3D};
use godot::global::Error;

use super::RoadGenerator;
use super::way_point_list::WayPointList;
use crate::convert::{IntoCore, IntoGodot};
use crate::road::junction::{self, RoadGeneratorJunction};
use crate::road::output;
use crate::support::prelude::*;

/// Traffic implements this. It reads roads, and so cannot be imported here.
pub trait VehiclePlacement: GodotClass {
    fn place_on(road: &Gd<Self>, body: Gd<RigidBody3D>, keeps_left: bool) -> bool;
}

#[godot_api(secondary)]
impl RoadGenerator {
    /// Adds a copy of this road as its next sibling, placed and turned to continue it. The copy
    /// starts at this one's end width, concave, radius and V. A road with no parent, or the root
    /// of the edited scene, can have no sibling, and gives `null`.
    #[func(gd_self, rename = clone)]
    pub fn add_clone(mut this: Gd<Self>) -> Option<Gd<Self>> {
        let parent = (this.get_parent()).filter(|_| !tree::is_edited_root(&this));
        let parent = match parent {
            None => Err("a clone is a sibling, so put the road under another node first"),
            Some(mut parent) => (tree::takes_children(&mut parent).then_some(parent))
                .ok_or("call `clone` from its parent's `_ready`, or later"),
        };
        let mut parent = this.bind().accept(parent)?;
        let mut copy = this.duplicate_node();
        copy.bind_mut().continue_from(&mut this.bind_mut());
        parent.add_child_ex(&copy).force_readable_name(true).done();
        parent.move_child(&copy, this.get_index() + 1);
        if let Some(owner) = this.get_owner() {
            adopt(copy.clone().upcast(), &owner);
        }
        Some(copy)
    }

    /// Adds a [RoadGeneratorJunction] as a child wherever this road crosses or meets others, or
    /// itself, and returns the new ones. Where there is a junction already, that takes in this
    /// road. Each lists its roads, widest first, so it stays with them as they are edited.
    #[func(gd_self)]
    pub fn create_junctions(mut this: Gd<Self>) -> Array<Gd<RoadGeneratorJunction>> {
        if this.is_inside_tree() && tree::takes_children(&mut this) {
            return junction::create_along(this);
        }
        let problem = "call `create_junctions` once the road is in the scene and ready";
        this.bind().error(problem);
        Array::new()
    }

    /// Stands [param vehicle] on this road, upright and at rest, in the nearest free place of the
    /// lane that suits its heading. It may be a [RaycastVehicle], a [VehicleBody3D], or any other
    /// rigid body that faces -Z. Returns false, with a warning, if there is no room. See also
    /// [method RaycastVehicleDriver.return_to_road].
    #[func(gd_self)]
    fn place_vehicle(
        this: Gd<Self>,
        vehicle: Option<Gd<RigidBody3D>>,
        #[opt(default = false)] drive_on_left: bool,
    ) -> bool {
        if vehicle.is_none() {
            this.bind().warn("`place_vehicle` needs a vehicle");
        }
        vehicle.is_some_and(|vehicle| Self::place_on(&this, vehicle, drive_on_left))
    }

    /// Saves what is drawn as one [ArrayMesh] in this node's space, with a surface for each
    /// material. [param path] ends in `.res`, `.tres` or `.mesh`.
    #[func]
    pub fn save_mesh(&mut self, path: GString) -> Error {
        self.update_model_by_script();
        let whole = self.model().merged_mesh();
        if whole.surfaces.is_empty() {
            self.error("there is no mesh to save; see its warnings");
            return Error::ERR_UNCONFIGURED;
        }
        let mesh = output::mesh(&whole, &self.materials);
        // The editor answers a save, and may look at this node meanwhile.
        let outcome =
            self.with_user_code(|_| ResourceSaver::singleton().save_ex(&mesh).path(&path).done());
        if outcome == Error::ERR_FILE_UNRECOGNIZED {
            self.error(format!("\"{path}\" must end in .res, .tres or .mesh"));
        }
        outcome
    }
}

impl RoadGenerator {
    /// Makes this copy of `original` start where and as that ends.
    fn continue_from(&mut self, original: &mut Self) {
        let [start, end] = original.model().path().ends();
        let continued = self.properties.continue_from_end(end.v);
        self.accept(continued);
        // Godot's copy would share the original's variables.
        self.set_variables(original.variables.duplicate_deep().into());
        let pose =
            original.base().get_transform().into_core() * end.pose() * start.pose().inverse();
        self.base_mut().set_transform(pose.into_godot());
        // The original's junctions join the original.
        let junctions = tree::children_of::<RoadGeneratorJunction>(&self.base());
        self.with_user_code(|_| junctions.into_iter().for_each(Gd::free));

        if !original.model().follows_way_points() {
            return;
        }
        if original.way_point_list.has_outsiders {
            let nodes = original.way_point_list.nodes().map(Some);
            let (_, points) = WayPointList::gather(&original.base(), nodes, &original.changes);
            self.set_way_points(Default::default());
            self.remove_way_points();
            self.add_way_points(&points);
        } else if !self.auto_collect {
            // It leaves out the entries that are empty.
            let listed = self.get_active_way_points();
            self.set_way_points(listed.iter_shared().map(Some).collect());
        }
        if let Some(mut first) = self.get_active_way_points().front() {
            let scale = first.get_scale();
            first.set_scale(Vector3::new(end.scale as f32, scale.y, scale.z));
        }
    }
}

/// Gives `owner` to each node of a copy, but for those that an instanced scene brought.
fn adopt(mut node: Gd<Node>, owner: &Gd<Node>) {
    if node
        .get_owner()
        .is_none_or(|old| old.get_scene_file_path().is_empty())
    {
        node.set_owner(owner);
    }
    for child in node.get_children().iter_shared() {
        adopt(child, owner);
    }
}
