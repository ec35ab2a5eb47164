//! A driver's settings, state, commands and events.

use crate::{DriverInputs, EntityId, Lane, RigidMotion};

/// What a driver is asked to do. It changes the first three itself as it goes from road to road.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DriverSettings {
    /// The road to follow.
    pub road: Option<EntityId>,
    /// Whether to go from its end toward its start.
    pub is_reversed: bool,
    /// The lane to keep to.
    pub lane: Lane,
    /// The most speed.
    pub max_speed_m_s: f64,
    /// The share of the tyres' grip to use.
    pub grip_use: f64,
    /// The time to stay behind the car ahead.
    pub headway_s: f64,
    /// The chance of turning off a road that runs on through a junction.
    pub turn_chance: f64,
    /// How long to struggle before asking to be put back. Zero never asks.
    pub reset_delay_s: f64,
}

impl Default for DriverSettings {
    fn default() -> Self {
        Self {
            road: None,
            is_reversed: false,
            lane: Lane::default(),
            max_speed_m_s: 22.0,
            grip_use: 0.4,
            headway_s: 1.5,
            turn_chance: 0.0,
            reset_delay_s: 25.0,
        }
    }
}

/// Why a driver has stopped its car.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DriverFault {
    /// Its road is not set, or is not in the network.
    NoRoad,
    /// The road has only this many lanes.
    NoLane(usize),
}

/// What a driver is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DriverState {
    /// It has a [`DriverFault`], or has not started.
    #[default]
    Idle,
    /// It follows its lane.
    Driving,
    /// It stands behind a car, at a junction, or because its most speed is zero.
    Waiting,
    /// It stands at the end of the road.
    Arrived,
    /// It backs away from where it stuck.
    Reversing,
    /// It turns round.
    Turning,
    /// It is overturned, or far from its road.
    Stranded,
}

/// What to do with the car in this tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DriverCommand {
    /// Work its controls.
    Controls(DriverInputs),
    /// Move a puppet here. The inputs are for its wheels, its lamps and its engine's sound.
    Kinematic(RigidMotion, DriverInputs),
}

/// What has happened since it was last taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DriverEvents {
    /// A spell of trouble has begun.
    pub is_stuck: bool,
    /// It has driven out of one.
    pub has_recovered: bool,
    /// It has struggled for long enough.
    pub wants_reset: bool,
    /// It has stopped at the road's end.
    pub has_arrived: bool,
    /// It has gone on to another road, which its [`DriverSettings`] now name.
    pub has_changed_road: bool,
    /// It has settled in a new lane.
    pub has_changed_lane: bool,
    /// It has chosen a way across this junction, which [`Driver::choose`] can still change.
    pub junction_ahead: Option<EntityId>,
}
