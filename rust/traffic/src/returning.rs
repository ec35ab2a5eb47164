//! Finds where to put a car back on a road.

use backroads_base::RigidMotion;

use crate::{BodyOutline, DriverSettings, EntityId, Obstacle, RoadGraph, SpawnPoint, TrafficWorld};

/// A car is let down from this high, so that no wheel starts under the surface.
const DROP_M: f64 = 0.02;

/// Why a car cannot be put on a road.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReturnError {
    /// It is nowhere.
    #[error("its position is not a number")]
    NotFinite,
    /// The road that was asked for, or any road, is missing.
    #[error("there is no road that it can drive on in its world")]
    NoRoad,
    /// Other cars fill its lane.
    #[error("its lane has no free place within 300 m")]
    NoRoom,
}

impl SpawnPoint {
    /// The nearest point for a body on `road`, or on any. One with a `driver` keeps that driver's
    /// side of the road, and on the driver's own road its direction and lane too.
    pub fn for_return(
        network: &RoadGraph,
        road: Option<EntityId>,
        motion: &RigidMotion,
        keeps_left: bool,
        driver: Option<&DriverSettings>,
    ) -> Result<Self, ReturnError> {
        if !motion.position_m.is_finite() {
            return Err(ReturnError::NotFinite);
        }
        let keeps_left = driver.map_or(keeps_left, |driver| driver.lane.keeps_left);
        let mut point =
            Self::nearest(network, road, motion, keeps_left).ok_or(ReturnError::NoRoad)?;
        if let Some(driver) = driver.filter(|driver| driver.road == Some(point.road)) {
            (point.place.is_reversed, point.lane) = (driver.is_reversed, driver.lane);
        }
        Ok(point)
    }
}

impl TrafficWorld {
    /// Takes the nearest free place to `point` in its lane, for a body at rest. `is_clear` tells
    /// whether it would touch no scenery. With `is_ahead_first`, it goes back only if it must.
    pub fn take_place_near(
        &mut self,
        point: SpawnPoint,
        (id, outline): (EntityId, &BodyOutline),
        is_ahead_first: bool,
        is_clear: impl FnMut(&RigidMotion) -> bool,
    ) -> Result<RigidMotion, ReturnError> {
        let free = || {
            let points = point.neighbours(&self.network, outline, is_ahead_first);
            let free = points.filter(|point| point.is_free(self, id, outline, 0.0));
            free.map(|point| point.motion(&self.network, outline, 0.0))
        };
        // A body that is wider than the room between two guard rails touches them everywhere.
        let found = free().find(is_clear).or_else(|| free().next());
        let mut motion = found.ok_or(ReturnError::NoRoom)?;
        motion.position_m += motion.up() * DROP_M;
        self.obstacles.put(Obstacle::new(id, outline, &motion));
        Ok(motion)
    }
}
