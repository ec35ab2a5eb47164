//! Turns what has befallen a driver into its signals.

use backroads_traffic::DriverEvents;
use godot::prelude::*;

use super::driver::RaycastVehicleDriver;
use super::map::{self, Freshness};
use super::node_of;
use crate::road::RoadGenerator;
use crate::support::signal;
use crate::vehicle::RaycastVehicle;

impl RaycastVehicleDriver {
    pub(super) fn announce(&mut self, vehicle: &Gd<RaycastVehicle>, events: DriverEvents) {
        let plain = [
            (events.is_stuck, "stuck"),
            (events.has_recovered, "recovered"),
            (events.has_arrived, "end_reached"),
        ];
        for (_, name) in plain.into_iter().filter(|(has_happened, _)| *has_happened) {
            self.emit(name, &[]);
        }
        if events.has_changed_road {
            self.emit("road_changed", vslice![self.get_road()]);
        }
        if events.has_changed_lane {
            self.emit("lane_changed", vslice![self.get_lane()]);
        }
        if let Some(junction) = events.junction_ahead {
            let roads = map::with(vehicle, Freshness::Tick, |map| {
                let choices = self.driver.choices(&map.streets.network);
                choices
                    .filter_map(node_of::<RoadGenerator>)
                    .collect::<Array<_>>()
            });
            self.emit(
                "junction_approached",
                vslice![node_of::<Node3D>(junction), roads.unwrap_or_default()],
            );
        }
    }

    pub(super) fn emit(&self, name: &'static str, arguments: &[Variant]) {
        signal::emit_later(&self.base(), name, arguments);
    }
}
