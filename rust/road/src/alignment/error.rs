//! Why a search finds no route.

use std::fmt;

use backroads_base::InvalidValue;
use glam::DVec2;

/// One of a route's two ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WhichEnd {
    /// Where it comes from.
    Start,
    /// Where it goes.
    Goal,
}

impl fmt::Display for WhichEnd {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Start => "the start",
            Self::Goal => "the goal",
        })
    }
}

/// Why there is no route.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RouteError {
    /// A limit or a coordinate cannot be used.
    #[error(transparent)]
    Invalid(#[from] InvalidValue),
    /// An end is past the world's edge.
    #[error("{0} is outside the world")]
    OutsideWorld(WhichEnd),
    /// An end is not in the region given.
    #[error("{0} is outside the region that the route must keep to")]
    OutsideRegion(WhichEnd),
    /// The ground at an end is below the sea.
    #[error("{0} is in water")]
    InWater(WhichEnd),
    /// An end's height needs more cut or fill than is allowed, or lies below the sea.
    #[error("{0} is {1:.1} m from the ground, which is more cut or fill than is allowed there")]
    OffGround(WhichEnd, f64),
    /// The ends are this near, and must be that far apart.
    #[error("the ends are {0:.1} m apart, but must be at least {1:.1} m apart")]
    TooNear(f64, f64),
    /// The ends are further apart than [`MAX_DISTANCE_M`](super::MAX_DISTANCE_M).
    #[error("the ends are {:.0} km apart, but may be {:.0} km apart at most", .0 / 1e3, super::MAX_DISTANCE_M / 1e3)]
    TooFar(f64),
    /// No land joins the ends, in the area searched.
    #[error("water lies between the ends, with no way round nearby: allow a longer bridge")]
    CutOff,
    /// The search ran out of ways, or of its allowance of work.
    #[error(
        "no route was found past x = {:.0}, z = {:.0}: allow a steeper grade, a smaller radius, \
         more cut and fill or a longer bridge, or move an end",
        near_m.x, near_m.y
    )]
    NoRoute {
        /// True X and Z of where it got stuck.
        near_m: DVec2,
    },
}
