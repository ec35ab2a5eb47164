//! Reads a junction for the drivers' road graph.

use backroads_traffic::{JunctionLayout, JunctionMouth};
use godot::prelude::*;

use crate::convert::id_of;
use crate::road::RoadGeneratorJunction;

/// Nothing while one of its roads is missing.
pub fn layout_of(node: &Gd<RoadGeneratorJunction>) -> Option<JunctionLayout> {
    let fields = node.bind();
    let junction = fields.model();
    let count = junction.arms().len();
    let lines_m: Vec<_> = (0..count * count)
        .map(|line| junction.crossing_m([line / count, line % count], [0.0; 2]))
        .collect();
    let mouths = (0..count).map(|arm| {
        Some(JunctionMouth {
            road: (junction.arm_road(arm).filter(|id| id.lookup_validity()))?.to_i64(),
            position_m: *lines_m[arm * count + (arm + 1) % count].first()?,
            is_outbound: junction.arms()[arm].is_outbound,
            has_priority: junction.has_priority(arm),
        })
    });
    Some(JunctionLayout {
        id: id_of(node),
        mouths: mouths.collect::<Option<_>>()?,
        lines_m,
    })
}
