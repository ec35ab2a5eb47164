//! What a driver, or a script, can ask of a junction and of the roads that lead into it.

use backroads_base::check;
use backroads_road::junction::Arm;
use glam::{DAffine3, DVec3};
use godot::prelude::*;

use super::{RoadGeneratorJunction, ties};
use crate::convert::IntoGodot;
use crate::origin;
use crate::road::RoadGenerator;
use crate::support::report;

/// A road's way into a junction.
#[derive(Clone)]
pub struct Approach {
    pub junction: Gd<RoadGeneratorJunction>,
    pub arm: usize,
    /// From the place asked about to the arm's mouth, along the road.
    pub ahead_m: f64,
}

#[godot_api(secondary)]
impl RoadGeneratorJunction {
    /// How many ways lead out of it, or 0 while it cannot be built. A road that ends here gives
    /// one, and one that runs through gives two. They are numbered clockwise from above, and arm 0
    /// is on the major road.
    #[func]
    pub fn get_arm_count(&mut self) -> i64 {
        self.update_model();
        self.arms().len() as i64
    }

    /// The road that an arm is part of.
    #[func]
    pub fn get_arm_road(&mut self, arm: i64) -> Option<Gd<RoadGenerator>> {
        let arm = self.checked("arm", arm)?;
        self.arm_road(arm)
    }

    /// How many metres along that road the arm's mouth lies: where the junction takes over.
    #[func]
    pub fn get_arm_distance(&mut self, arm: i64) -> f64 {
        let arm = self.checked("arm", arm);
        arm.map_or(0.0, |arm| self.arms()[arm].distance_m)
    }

    /// Whether a driver who leaves by an arm heads toward its road's start.
    #[func]
    pub fn is_arm_reversed(&mut self, arm: i64) -> bool {
        let arm = self.checked("arm", arm);
        arm.is_some_and(|arm| !self.arms()[arm].is_outbound)
    }

    /// Whether an arm is on the major road, whose lines run on across the junction. Traffic from
    /// the others gives way.
    #[func]
    pub fn has_arm_priority(&mut self, arm: i64) -> bool {
        let arm = self.checked("arm", arm);
        arm.is_some_and(|arm| self.has_priority(arm))
    }

    /// The middle of an arm's mouth in the scene's space, with +Z leading out of the junction. So
    /// a vehicle that is given this pose faces into it.
    #[func]
    pub fn get_arm_global_pose(&mut self, arm: i64) -> Transform3D {
        let pose = (self.checked("arm", arm)).map(|arm| self.arms()[arm].mouth.pose());
        let scene_pose = |pose| DAffine3::from_translation(self.scene_anchor_m()) * pose;
        pose.map(scene_pose).unwrap_or_default().into_godot()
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
            let lanes = self.arms()[arm].markings.lane_count;
            let lane = self.below(names[1], lane, lanes)?;
            Some((arm, self.arms()[arm].lane_offset_m(lane)))
        };
        let ends = read(["from_arm", "from_lane"], from_arm, from_lane)
            .and_then(|from| Some((from, read(["to_arm", "to_lane"], to_arm, to_lane)?)));
        let origin_m = origin::position_m(&self.base());
        ends.iter()
            .flat_map(|(from, to)| self.crossing_m([from.0, to.0], [from.1, to.1]))
            .map(|at_m| (at_m - origin_m).into_godot())
            .collect()
    }

    /// The edge of its lanes in the scene's space, clockwise from above.
    #[func]
    pub fn get_outline(&mut self) -> PackedVector3Array {
        self.update_model();
        let anchor_m = self.scene_anchor_m();
        let junction = self.built.junction.iter();
        let points_m = junction.flat_map(|junction| junction.outline_m());
        points_m
            .map(|at_m| (anchor_m + at_m).into_godot())
            .collect()
    }
}

/// These give the junction as last built, and borrow no road.
impl RoadGeneratorJunction {
    /// Clockwise from above. Empty while it cannot be built.
    pub fn arms(&self) -> &[Arm] {
        let junction = self.built.junction.as_ref();
        junction.map_or(&[], |junction| &junction.layout.arms)
    }

    pub fn arm_road(&self, arm: usize) -> Option<Gd<RoadGenerator>> {
        Gd::try_from_instance_id(self.built.roads[self.arms().get(arm)?.road]).ok()
    }

    /// Whether traffic from the other arms gives way to this one's.
    pub fn has_priority(&self, arm: usize) -> bool {
        let pair = (self.built.junction.as_ref()).and_then(|junction| junction.layout.priority());
        pair.is_some_and(|pair| pair.contains(&arm))
    }

    /// True positions on its surface, in by the first of `arms` and out by the second. `lefts_m`
    /// are the driver's distances to the left of each road's middle. Empty for an unknown arm.
    pub fn crossing_m(&self, arms: [usize; 2], lefts_m: [f64; 2]) -> Vec<DVec3> {
        let has_arms = arms[0].max(arms[1]) < self.arms().len();
        let Some(junction) = self.built.junction.as_ref().filter(|_| has_arms) else {
            return Vec::new();
        };
        let points_m = junction.crossing_m(arms, lefts_m).into_iter();
        points_m
            .map(|at_m| junction.layout.anchor_m + at_m)
            .collect()
    }

    fn scene_anchor_m(&self) -> DVec3 {
        let junction = self.built.junction.as_ref();
        junction.map_or(DVec3::ZERO, |junction| junction.layout.anchor_m)
            - origin::position_m(&self.base())
    }

    /// An arm's number, or a warning.
    fn checked(&mut self, name: &'static str, arm: i64) -> Option<usize> {
        self.update_model();
        self.below(name, arm, self.arms().len())
    }

    fn below(&self, name: &'static str, number: i64, count: usize) -> Option<usize> {
        let holds = (0..count as i64).contains(&number);
        let expected = format_args!("0 or more, and less than {count}");
        check::that(name, number as f64, holds, expected)
            .inspect_err(|error| report::warning(&self.to_gd(), error))
            .ok()
            .map(|number| number as usize)
    }
}

#[godot_api(secondary)]
impl RoadGenerator {
    /// The next junction for a driver at `distance` metres along this road, who heads toward its
    /// start if `reverse`. It gives `junction`, the `arm` that leads in, and the metres `ahead` to
    /// that arm's mouth. With no junction ahead, it is empty.
    #[func(gd_self)]
    pub fn get_next_junction(
        mut this: Gd<Self>,
        distance: f64,
        #[opt(default = false)] reverse: bool,
    ) -> VarDictionary {
        let mut answer = VarDictionary::new();
        if let Err(error) = check::finite("distance", distance) {
            report::warning(&this, error);
            return answer;
        }
        if let Some(approach) = this.bind_mut().next_junction(distance, reverse) {
            answer.set("junction", &approach.junction.to_variant());
            answer.set("arm", approach.arm as i64);
            answer.set("ahead", approach.ahead_m);
        }
        answer
    }
}

impl RoadGenerator {
    /// The first mouth that leads into a junction, from `distance_m` on. It borrows no junction.
    pub fn next_junction(&mut self, distance_m: f64, is_reverse: bool) -> Option<Approach> {
        let openings = ties::openings(self.base().instance_id());
        let path = self.model().path();
        let facing = (openings.iter()).filter(|all| (all.gap.length_m < 0.0) == is_reverse);
        let approaches = facing.filter_map(|opening| {
            let along_m = path.nearest(opening.gap.from_m).distance_m - distance_m;
            let mut ahead_m = along_m * opening.gap.length_m.signum();
            if path.is_closed() {
                ahead_m = ahead_m.rem_euclid(path.length_m());
            }
            Some(Approach {
                junction: Gd::try_from_instance_id(opening.junction).ok()?,
                arm: opening.arm,
                ahead_m: (ahead_m >= 0.0).then_some(ahead_m)?,
            })
        });
        approaches.min_by(|one, other| one.ahead_m.total_cmp(&other.ahead_m))
    }
}
