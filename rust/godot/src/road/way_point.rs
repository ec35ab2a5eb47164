use backroads_base::check;
use backroads_road::WayPoint;
use glam::{DAffine3, DMat3, DVec3};
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use super::inbox::{Inbox, Readers};
use crate::convert::{IntoCore, IntoGodot};
use crate::support::report;
use crate::support::tree::ancestors;

/// A point that a [RoadGenerator] passes through.
///
/// The road leaves along its +Z, with its +Y up, so turning it about Z banks the road. Its
/// `scale.x` is the width in metres of a Road or Wood Board, and multiplies any other section.
/// Make it a child of the road and turn on [member RoadGenerator.auto_collect], or list it in
/// [member RoadGenerator.way_points].
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct RoadGeneratorWayPoint {
    /// Takes the heading from the way points on each side. The rotation still gives the bank, and
    /// must turn the road over by itself in a loop.
    #[export]
    #[var(set)]
    auto_heading: bool,
    /// Leaves a gap between the way point before and this one. The first way point ignores it.
    #[export]
    #[var(set)]
    starts_section: bool,
    /// Makes the span that leaves this way point a bridge. It leaves the ground of
    /// [member RoadGenerator.terrain] as it is, and stands on piers.
    #[export]
    #[var(set)]
    bridge: bool,
    /// [member Node3D.position] as three 64-bit numbers, for a point far from its road's origin:
    /// at 1,000 km a [Vector3] has steps of 6 cm. Setting either one moves the way point.
    #[var(get, set)]
    precise_position: PhantomVar<PackedFloat64Array>,

    /// Each coordinate holds for as long as it rounds to the node's own.
    precise_m: DVec3,
    readers: Readers,
    /// Whether a road that is not its parent uses it, so that its ancestors move it too.
    is_carried: bool,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for RoadGeneratorWayPoint {
    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification::{
            ENTER_TREE, LOCAL_TRANSFORM_CHANGED, PREDELETE, TRANSFORM_CHANGED,
        };
        match what {
            LOCAL_TRANSFORM_CHANGED => self.post(),
            TRANSFORM_CHANGED | ENTER_TREE if self.is_carried => self.post(),
            Node3DNotification::PARENTED | PREDELETE => {
                self.readers.inboxes().for_each(|inbox| inbox.post_list());
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_setup_warnings()
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.property_name == "precise_position"
            && self.local_pose().translation != self.base().get_position().into_core()
        {
            property.usage = PropertyUsageFlags::STORAGE;
        }
    }
}

#[godot_api]
impl RoadGeneratorWayPoint {
    /// What is wrong with its set-up, each with its cure. The editor shows the same.
    #[func]
    fn get_setup_warnings(&self) -> PackedStringArray {
        // A road warns of unused way points below it.
        let is_used = self.readers.inboxes().next().is_some()
            || ancestors(&self.base()).any(|node| node.is_class("RoadGenerator"));
        let warning = "No road passes through it. Make it a child of a RoadGenerator, or add it to one's `way_points`.";
        (!is_used).then(|| warning.into()).into_iter().collect()
    }

    #[func]
    fn set_auto_heading(&mut self, value: bool) {
        self.auto_heading = value;
        self.post();
    }

    #[func]
    fn set_starts_section(&mut self, value: bool) {
        self.starts_section = value;
        self.post();
    }

    #[func]
    fn set_bridge(&mut self, value: bool) {
        self.bridge = value;
        self.post();
    }

    #[func]
    fn get_precise_position(&self) -> PackedFloat64Array {
        self.local_pose().translation.to_array().into()
    }

    #[func]
    fn set_precise_position(&mut self, value: PackedFloat64Array) {
        let count = value.len();
        if let Err(error) = check::that("precise_position.size()", count as f64, count == 3, 3) {
            return report::warning(&self.to_gd(), error);
        }
        let precise_m = DVec3::from_slice(value.as_slice());
        let position: Vector3 = precise_m.into_godot();
        if let Err(error) = check::finite("precise_position", position.length().into()) {
            return report::warning(&self.to_gd(), error);
        }
        self.precise_m = precise_m;
        self.base_mut().set_position(position);
    }
}

impl RoadGeneratorWayPoint {
    /// A node that stands for `point`.
    pub fn from_point(point: &WayPoint) -> Gd<Self> {
        let mut node = Self::new_alloc();
        node.set_transform(point.pose().into_godot());
        let mut fields = node.bind_mut();
        (fields.auto_heading, fields.starts_section) = (point.auto_heading, point.starts_section);
        fields.bridge = point.is_bridge;
        fields.precise_m = point.position_m;
        drop(fields);
        node
    }

    /// The way point in a road's space, given its parent's pose there.
    pub fn point(&self, parent_pose: DAffine3) -> WayPoint {
        WayPoint {
            auto_heading: self.auto_heading,
            starts_section: self.starts_section,
            is_bridge: self.bridge,
            ..WayPoint::from_pose(parent_pose * self.local_pose())
        }
    }

    /// Takes the position and rotation of `point`, given its parent's pose in the road's space.
    pub fn move_to(&mut self, parent_pose: DAffine3, point: &WayPoint) {
        let old = self.point(parent_pose);
        let turn = DMat3::from_quat(point.rotation * old.rotation.inverse());
        let into_parent = parent_pose.matrix3.inverse();
        let mut pose = self.local_pose();
        pose.matrix3 = into_parent * turn * parent_pose.matrix3 * pose.matrix3;
        pose.translation += into_parent * (point.position_m - old.position_m);
        self.precise_m = pose.translation;
        self.base_mut().set_transform(pose.into_godot());
    }

    /// Has its changes posted to `inbox` from now on.
    pub fn report_to(&mut self, inbox: &Inbox, is_carried: bool) {
        self.readers.add(inbox);
        self.is_carried |= is_carried;
        self.base_mut().set_notify_local_transform(true);
        if is_carried {
            self.base_mut().set_notify_transform(true);
            self.rearm();
            self.base_mut()
                .call_deferred("update_configuration_warnings", &[]);
        }
    }

    /// Godot tells a node that it was carried only if its global transform has been read since.
    fn rearm(&self) {
        if self.is_carried && self.base().is_inside_tree() {
            self.base().get_global_transform();
        }
    }

    fn local_pose(&self) -> DAffine3 {
        let mut pose = self.base().get_transform().into_core();
        let holds = self.precise_m.as_vec3().cmpeq(pose.translation.as_vec3());
        pose.translation = DVec3::select(holds, self.precise_m, pose.translation);
        pose
    }

    fn post(&self) {
        self.rearm();
        let id = self.base().instance_id();
        self.readers
            .inboxes()
            .for_each(|inbox| inbox.post_moved(id));
    }
}
