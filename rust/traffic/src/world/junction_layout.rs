//! A junction as the caller describes it, and the gaps that it makes in its roads.

use std::sync::Arc;

use backroads_base::WorldPosition;

use super::{EntityId, Way};

/// How near a road's centre line must pass to a mouth that is said to be on it.
pub const MOUTH_WITHIN_M: f64 = 1.0;

/// Where a junction takes over from a road.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JunctionMouth {
    /// The road.
    pub road: EntityId,
    /// On its centre line.
    pub position_m: WorldPosition,
    /// Whether its distances grow away from the junction.
    pub is_outbound: bool,
    /// Whether the others give way to it.
    pub has_priority: bool,
}

/// Where roads meet.
#[derive(Clone, Debug, PartialEq)]
pub struct JunctionLayout {
    /// Which junction it is.
    pub id: EntityId,
    /// One for a road that ends here, and two for one that runs through.
    pub mouths: Vec<JunctionMouth>,
    /// Points on the surface from the middle of each mouth to that of each, row by row.
    pub lines_m: Vec<Vec<WorldPosition>>,
}

/// What is left of `way` outside the junctions.
pub fn cut_open(way: Arc<Way>, layouts: &[JunctionLayout]) -> Vec<Arc<Way>> {
    let mouths = layouts.iter().flat_map(|layout| &layout.mouths);
    let cuts = mouths
        .filter(|mouth| mouth.road == way.owner)
        .filter_map(|mouth| {
            let (distance_m, off_m) = way.nearest(mouth.position_m);
            (off_m < MOUTH_WITHIN_M).then_some((distance_m, mouth.is_outbound))
        });
    let mut cuts: Vec<_> = cuts.collect();
    cuts.sort_by(|a, b| a.0.total_cmp(&b.0));
    match cuts.first() {
        None => return vec![way],
        Some(&(distance_m, is_outbound)) if way.is_closed() => {
            cuts.push((distance_m + way.length_m(), is_outbound))
        }
        Some(_) => {
            cuts.insert(0, (0.0, true));
            cuts.push((way.length_m(), false));
        }
    }
    let outside = cuts.windows(2).filter(|pair| pair[0].1 && !pair[1].1);
    outside
        .filter_map(|pair| way.part(pair[0].0, pair[1].0))
        .map(Arc::new)
        .collect()
}
