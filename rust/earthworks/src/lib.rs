//! Where a road meets a terrain: the corridors that it cuts, and the walls and piers that stand on
//! the cut ground, kept in step with its stretches.

use std::sync::Arc;

use backroads_base::Foundation;
use backroads_road::{Bearing, Bed, MeshPiece, Roadway, StretchMap, Supports};
use backroads_terrain::Region;
use backroads_terrain::earthworks::{Corridor, Pad, SlopeProfile};
use glam::DAffine3;

/// An origin shift may change a road's true position by this much, in rounding.
const DRIFT_M: f64 = 1e-4;
/// A piece's size is rounded up to this, so that an edit leaves the rest of its corridor the same.
const SIGHT_STEP_M: f64 = 256.0;

/// All that decides the corridors, but for the roadway.
struct CorridorInputs {
    profile: SlopeProfile,
    true_pose: DAffine3,
}

impl PartialEq for CorridorInputs {
    fn eq(&self, other: &Self) -> bool {
        self.profile == other.profile
            && self.true_pose.matrix3 == other.true_pose.matrix3
            && (self.true_pose.translation).abs_diff_eq(other.true_pose.translation, DRIFT_M)
    }
}

/// The earthworks under one piece of road.
struct BedEarthworks<N> {
    bed: Bed,
    corridor: Arc<Corridor>,
    supports: Option<Supports>,
    nodes: N,
}

impl<N: Default> BedEarthworks<N> {
    fn new(bed: Bed, profile: SlopeProfile) -> Self {
        let pads = bed.steps().filter_map(|[from, to]| {
            Pad::under(from.ground_m, to.ground_m, from.bearing == Bearing::Bridge)
        });
        // A piece is drawn whole while any of it is within the draw distance.
        let sight_m = profile.sight_m + (bed.size_m.max(0.0) / SIGHT_STEP_M).ceil() * SIGHT_STEP_M;
        let corridor = Corridor::new(pads.collect(), SlopeProfile { sight_m, ..profile });
        Self {
            corridor: Arc::new(corridor.expect("the profile is valid")),
            bed,
            supports: None,
            nodes: N::default(),
        }
    }
}

/// The earthworks of one road or junction. `N` is what the caller makes of one piece's supports.
#[derive(Default)]
pub struct RoadEarthworks<N>(StretchMap<CorridorInputs, Vec<BedEarthworks<N>>>);

impl<N: Default> RoadEarthworks<N> {
    /// Follows `roadway`, whose own space has `true_pose`. The `profile` must be valid, and its sight
    /// is the draw distance. If the corridors have changed, it returns the nodes of those that went.
    pub fn lay_out(
        &mut self,
        roadway: &dyn Roadway,
        true_pose: DAffine3,
        profile: SlopeProfile,
    ) -> Option<Vec<N>> {
        let inputs = CorridorInputs { profile, true_pose };
        if self.0.is_current(roadway, &inputs) {
            return None;
        }
        let dropped = self.0.diff(roadway, inputs);
        self.0.fill(|stretch, inputs| {
            let beds = roadway.beds(stretch, inputs.true_pose).into_iter();
            beds.map(|bed| BedEarthworks::new(bed, profile)).collect()
        });
        Some(nodes_of(dropped))
    }

    /// What the terrain must cut. Each that an edit has left alone keeps its `Arc`.
    pub fn corridors(&self) -> Vec<Arc<Corridor>> {
        let pieces = self.0.values().flatten();
        pieces.map(|piece| piece.corridor.clone()).collect()
    }

    /// Plans the supports of new pieces, and of those on ground that has `changed`. Where they come
    /// out anew, `rebuild` gets the mesh to draw and the one to collide, in the roadway's space.
    /// `cut_ground` is called once at most, before any `rebuild`.
    pub fn update_supports<F: Foundation>(
        &mut self,
        changed: &[Region],
        mut cut_ground: impl FnMut() -> F,
        mut rebuild: impl FnMut(&mut N, [MeshPiece; 2]),
    ) {
        let Some(true_pose) = self.0.inputs().map(|inputs| inputs.true_pose) else {
            return;
        };
        let mut ground = None;
        for piece in self.0.values_mut().flatten() {
            let is_under = |region: &Region| region.overlaps(piece.corridor.footprint());
            if piece.supports.is_some() && !changed.iter().any(is_under) {
                continue;
            }
            let ground = ground.get_or_insert_with(&mut cut_ground);
            let supports = Supports::plan(&piece.bed, ground, piece.corridor.profile().sight_m);
            if piece.supports.as_ref() != Some(&supports) {
                rebuild(&mut piece.nodes, supports.build(true_pose));
                piece.supports = Some(supports);
            }
        }
    }

    /// Those of every piece.
    pub fn nodes_mut(&mut self) -> impl Iterator<Item = &mut N> {
        self.0.values_mut().flatten().map(|piece| &mut piece.nodes)
    }

    /// Whether nothing is laid out.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Has the next [`Self::lay_out`] make everything again.
    pub fn outdate(&mut self) {
        self.0.outdate();
    }

    /// Returns every piece's nodes, and keeps nothing.
    pub fn clear(&mut self) -> Vec<N> {
        nodes_of(self.0.clear())
    }

    /// What is wrong, with its cure.
    pub fn warning(&self) -> Option<String> {
        let mut pieces = self.0.values().flatten();
        let at_m = pieces.find_map(|piece| piece.supports.as_ref()?.buried_deck_m)?;
        Some(format!(
            "The ground is above a bridge's deck at x = {:.0}, z = {:.0}. Raise its way points, or \
             clear `bridge` so that the road cuts through.",
            at_m.x, at_m.z
        ))
    }
}

fn nodes_of<N>(stretches: Vec<Vec<BedEarthworks<N>>>) -> Vec<N> {
    let pieces = stretches.into_iter().flatten();
    pieces.map(|piece| piece.nodes).collect()
}
