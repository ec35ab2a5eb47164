//! Changing tyres. A wheel node holds new heat and wear until its vehicle takes them up.

use godot::prelude::*;

use super::RaycastVehicle;
use super::car::Car;
use super::slot::Slot;

#[godot_api(secondary)]
impl RaycastVehicle {
    /// Gives every wheel a new tyre of the kind that it has, as at a pit stop. See
    /// [method RaycastVehicleWheel.change_tyre].
    #[func]
    fn change_tyres(&self) {
        for wheel in self.wheel_children() {
            wheel.bind().change_tyre();
        }
    }
}

impl Car {
    pub fn take_up_treads(&mut self) {
        for (index, slot) in self.slots.iter().enumerate() {
            self.sim
                .change_tread(index, slot.node.bind().take_tread_change());
        }
    }

    /// A wheel that comes off takes its tyre's heat and wear with it.
    pub fn hand_back_tread(&self, index: usize, slot: &Slot) {
        if slot.node.is_instance_valid() {
            let node = slot.node.bind();
            node.change_tread(node.take_tread_change().or(self.sim.tread(index)));
        }
    }
}
