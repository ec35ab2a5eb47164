//! What a driver, or a script, can ask of a junction.

use backroads_base::check;
use backroads_road::junction::JunctionModel;

use super::RoadGeneratorJunction;
use crate::convert::IntoGodot;
use crate::road::RoadGenerator;
use crate::support::prelude::*;
use crate::world;

#[godot_api(secondary)]
impl RoadGeneratorJunction {
    /// How many ways lead out of it, or 0 while it cannot be built. A road that ends here gives
    /// one, and one that runs through gives two. They are numbered clockwise from above, and arm 0
    /// is on the major road.
    #[func]
    pub fn get_arm_count(&mut self) -> i64 {
        self.update_model();
        self.model.arms().len() as i64
    }

    /// The road that an arm is part of.
    #[func]
    pub fn get_arm_road(&mut self, arm: i64) -> Option<Gd<RoadGenerator>> {
        let arm = self.checked("arm", arm)?;
        Gd::try_from_instance_id(self.model.arm_road(arm)?).ok()
    }

    /// How many metres along that road the arm's mouth lies: where the junction takes over.
    #[func]
    pub fn get_arm_distance(&mut self, arm: i64) -> f64 {
        let arm = self.checked("arm", arm);
        arm.map_or(0.0, |arm| self.model.arms()[arm].distance_m)
    }

    /// Whether a driver who leaves by an arm heads toward its road's start.
    #[func]
    pub fn is_arm_reversed(&mut self, arm: i64) -> bool {
        let arm = self.checked("arm", arm);
        arm.is_some_and(|arm| !self.model.arms()[arm].is_outbound)
    }

    /// Whether an arm is on the major road, whose lines run on across the junction. Traffic from
    /// the others gives way.
    #[func]
    pub fn has_arm_priority(&mut self, arm: i64) -> bool {
        let arm = self.checked("arm", arm);
        arm.is_some_and(|arm| self.model.has_priority(arm))
    }

    /// The middle of an arm's mouth in the scene's space, with +Z leading out of the junction. So
    /// a vehicle that is given this pose faces into it.
    #[func]
    pub fn get_arm_global_pose(&mut self, arm: i64) -> Transform3D {
        let (arm, origin_m) = (self.checked("arm", arm), world::origin_m(&self.base()));
        let pose = arm.and_then(|arm| self.model.arm_pose(arm, origin_m));
        pose.unwrap_or_default().into_godot()
    }

    /// Points on its surface, in the scene's space and about a metre apart, from the mouth of one
    /// arm to that of another. Lanes count from the driver's right, across the whole road. In and
    /// out by one arm is a U-turn.
    #[func]
    pub fn get_crossing(
        &mut self,
        from_arm: i64,
        to_arm: i64,
        #[opt(default = 0)] from_lane: i64,
        #[opt(default = 0)] to_lane: i64,
    ) -> PackedVector3Array {
        let mut read = |names: [&'static str; 2], arm: i64, lane: i64| {
            let arm = self.checked(names[0], arm)?;
            let lanes = self.model.arms()[arm].markings.lane_count;
            let lane = self.below(names[1], lane, lanes)?;
            Some((arm, self.model.arms()[arm].lane_offset_m(lane)))
        };
        let ends = read(["from_arm", "from_lane"], from_arm, from_lane)
            .and_then(|from| Some((from, read(["to_arm", "to_lane"], to_arm, to_lane)?)));
        let origin_m = world::origin_m(&self.base());
        ends.iter()
            .flat_map(|(from, to)| self.model.crossing_m([from.0, to.0], [from.1, to.1]))
            .map(|at_m| (at_m - origin_m).into_godot())
            .collect()
    }

    /// The edge of its lanes in the scene's space, clockwise from above.
    #[func]
    pub fn get_outline(&mut self) -> PackedVector3Array {
        self.update_model();
        let (points_m, origin_m) = (self.model.outline_m(), world::origin_m(&self.base()));
        (points_m.map(|at_m| (at_m - origin_m).into_godot())).collect()
    }
}

impl RoadGeneratorJunction {
    /// The junction as last built. It borrows no road.
    pub fn model(&self) -> &JunctionModel<InstanceId> {
        &self.model
    }

    /// An arm's number, or an error.
    fn checked(&mut self, name: &'static str, arm: i64) -> Option<usize> {
        self.update_model();
        self.below(name, arm, self.model.arms().len())
    }

    fn below(&self, name: &'static str, number: i64, count: usize) -> Option<usize> {
        let holds = (0..count as i64).contains(&number);
        let expected = format_args!("0 or more, and less than {count}");
        let checked = self.accept(check::that(name, number as f64, holds, expected));
        checked.map(|number| number as usize)
    }
}
