//! A junction's cutting or embankment, and the walls under its edges.

use std::sync::Arc;

use backroads_road::junction::Junction;
use backroads_road::{Bed, RoadShape, Stretch};
use glam::{DAffine3, DVec3};
use godot::prelude::*;

use super::tile::{self, Dressing};
use crate::convert::IntoGodot;
use crate::origin;
use crate::road::earthworks::{Bedded, Earthworks, Job};
use crate::road::inbox::Inbox;
use crate::road::layer;
use crate::road::look::Palette;
use crate::road::placement::Placement;

impl Bedded for Junction {
    fn shape(&self) -> Option<&Arc<RoadShape>> {
        None
    }

    fn stretches(&self) -> &[Arc<Stretch>] {
        self.edges()
    }

    fn beds(&self, edge: &Stretch, true_pose: DAffine3) -> Vec<Bed> {
        self.beds(edge, true_pose)
    }
}

#[derive(Default)]
pub struct Footing {
    pub earthworks: Earthworks,
    /// Stands at the junction's anchor, and carries the walls.
    holder: Option<Gd<Node3D>>,
    anchor_m: DVec3,
}

impl Footing {
    /// Cuts the terrain of the first of its roads that has one, with that road's slopes.
    pub fn update(
        &mut self,
        node: &mut Gd<Node3D>,
        junction: Option<&Junction>,
        dressing: &Dressing,
        inbox: &Inbox,
    ) {
        let grounded = junction.and_then(|junction| {
            let mut finishes =
                (junction.layout.arms.iter()).map(|arm| &dressing.finishes[arm.road]);
            finishes.find_map(|finish| {
                let terrain = Gd::try_from_instance_id(finish.terrain?).ok()?;
                Some((junction, finish, terrain))
            })
        });
        let Some((junction, finish, terrain)) = grounded else {
            return self.earthworks.clear();
        };
        let living = self.holder.take().filter(Gd::is_instance_valid);
        let mut holder = living.unwrap_or_else(|| {
            let mut holder = Node3D::new_alloc();
            tile::place_by_hand(&mut holder);
            layer::attach(&holder, node);
            holder
        });
        let origin_m = origin::position_m(node);
        (self.holder, self.anchor_m) = (Some(holder.clone()), junction.layout.anchor_m);
        self.follow(origin_m);
        let job = Job {
            model: junction,
            terrain,
            profile: finish.profile,
            placement: &Placement::at(self.anchor_m, origin_m),
            palette: &mut Palette::new(finish.style.clone()),
            physics: Some(finish.physics.clone()),
            wake: Box::new(inbox.waker()),
        };
        self.earthworks.update(&mut holder, job);
    }

    pub fn follow(&mut self, origin_m: DVec3) {
        if let Some(holder) = self.holder.as_mut().filter(|it| it.is_instance_valid()) {
            holder.set_position((self.anchor_m - origin_m).into_godot());
        }
    }
}
