//! A point that a road passes through.

use backroads_base::{InvalidValue, check};
use backroads_road::WayPoint;
use glam::{DAffine3, DVec3};
use godot::classes::notify::Node3DNotification;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use super::RoadChange;
use crate::convert::{IntoCore, IntoGodot};
use crate::support::changes::Dirty;
use crate::support::prelude::*;

class! {
    /// A point that a [RoadGenerator] passes through.
    ///
    /// The road leaves along its +Z, with its +Y up, so turning it about Z banks the road. Its
    /// `scale.x` is the width in metres of a Road or Wood Board, and multiplies any other section.
    /// Make it a child of the road and turn on [member RoadGenerator.auto_collect], or list it in
    /// [member RoadGenerator.way_points].
    pub struct RoadGeneratorWayPoint: Node3D {
        /// Each coordinate holds for as long as it rounds to the node's own.
        precise_m: DVec3,
        /// The roads that use it and are not its parent. For them, its ancestors move it too.
        outside_roads: Vec<InstanceId>,
    }
    properties(then: tell_roads) {
        /// Takes the heading from the way points on each side. The rotation still gives the bank, and
        /// must turn the road over by itself in a loop.
        #[export]
        auto_heading: bool;
        /// Leaves a gap between the way point before and this one. The first way point ignores it.
        #[export]
        starts_section: bool;
        /// Makes the span that leaves this way point a bridge. It leaves the ground of
        /// [member RoadGenerator.terrain] as it is, and stands on piers.
        #[export]
        bridge: bool;
        /// [member Node3D.position] as three 64-bit numbers, for a point far from its road's origin:
        /// at 1,000 km a [Vector3] has steps of 6 cm. Setting either one moves the way point.
        precise_position: PackedFloat64Array, in -1e19..=1e19,
            get |it| it.local_pose().translation.to_array().into(), set Self::move_precisely;
    }
    virtuals {
        fn on_validate_property(&self, property: &mut PropertyInfo) {
            if property.property_name == "precise_position"
                && self.local_pose().translation != self.base().get_position().into_core()
            {
                property.usage = PropertyUsageFlags::STORAGE;
            }
        }
    }
}

impl Lifecycle for RoadGeneratorWayPoint {
    const RUNS_IN_EDITOR: bool = true;

    fn warnings(&self) -> Vec<String> {
        // A road warns of unused way points below it.
        let is_used = self.outside_roads.iter().any(|id| id.lookup_validity())
            || tree::ancestors(&self.base()).any(|node| node.is_class("RoadGenerator"));
        let text = "No road passes through it. Make it a child of a RoadGenerator, or add it to \
                    one's `way_points`.";
        Vec::from_iter((!is_used).then(|| text.into()))
    }

    fn on_enter(&mut self) {
        self.on_notice(Node3DNotification::TRANSFORM_CHANGED);
    }

    fn on_free(&mut self) {
        self.revision().bump();
    }

    fn on_notice(&mut self, what: Node3DNotification) {
        use Node3DNotification::{LOCAL_TRANSFORM_CHANGED, PARENTED, TRANSFORM_CHANGED};
        match what {
            LOCAL_TRANSFORM_CHANGED | PARENTED => self.tell_roads(),
            TRANSFORM_CHANGED if !self.outside_roads.is_empty() => self.tell_roads(),
            _ => {}
        }
    }
}

impl RoadGeneratorWayPoint {
    /// A node that stands for `point`.
    pub fn from_point(point: &WayPoint) -> Gd<Self> {
        let mut node = Self::new_alloc();
        node.set_transform(point.pose().into_godot());
        let mut fields = node.bind_mut();
        (fields.auto_heading, fields.starts_section) = (point.auto_heading, point.starts_section);
        (fields.bridge, fields.precise_m) = (point.is_bridge, point.position_m);
        drop(fields);
        node
    }

    /// The way point in the space of `road`, given its parent's pose there unless that is the road.
    /// Its next change marks `changes`.
    pub fn read(
        &mut self,
        road: InstanceId,
        parent_pose: Option<DAffine3>,
        changes: &Dirty<RoadChange>,
    ) -> WayPoint {
        let key = RoadChange::Node(self.base().instance_id());
        self.revision().subscribe(changes, key);
        if parent_pose.is_some() {
            self.outside_roads
                .retain(|&id| id != road && id.lookup_validity());
            self.outside_roads.push(road);
            self.base_mut().set_notify_transform(true);
            self.rearm();
            self.refresh_warning_icon();
        }
        self.point(parent_pose.unwrap_or_default())
    }

    /// Takes the position and rotation of `point`, given its parent's pose in the road's space.
    pub fn move_to(&mut self, parent_pose: DAffine3, point: &WayPoint) {
        let pose = (self.point(parent_pose)).moved_pose(point, self.local_pose(), parent_pose);
        self.precise_m = pose.translation;
        self.base_mut().set_transform(pose.into_godot());
    }

    fn point(&self, parent_pose: DAffine3) -> WayPoint {
        WayPoint {
            auto_heading: self.auto_heading,
            starts_section: self.starts_section,
            is_bridge: self.bridge,
            ..WayPoint::from_pose(parent_pose * self.local_pose())
        }
    }

    fn move_precisely(&mut self, value: PackedFloat64Array) -> Result<(), InvalidValue> {
        let count = value.len();
        check::that("precise_position.size()", count as f64, count == 3, 3)?;
        self.precise_m = DVec3::from_slice(value.as_slice());
        let position = self.precise_m.into_godot();
        self.base_mut().set_position(position);
        Ok(())
    }

    fn local_pose(&self) -> DAffine3 {
        let mut pose = self.base().get_transform().into_core();
        let holds = self.precise_m.as_vec3().cmpeq(pose.translation.as_vec3());
        pose.translation = DVec3::select(holds, self.precise_m, pose.translation);
        pose
    }

    /// Godot tells a node that it was carried only if its global transform has been read since.
    fn rearm(&self) {
        if !self.outside_roads.is_empty() && self.base().is_inside_tree() {
            self.base().get_global_transform();
        }
    }

    fn tell_roads(&self) {
        self.rearm();
        self.revision().bump();
    }
}
