//! The node that gives a player's keys and gamepads to a vehicle.

use backroads_vehicle::{ButtonEdge, shaped_steering};
use godot::classes::Input;

use super::bindings::{self, Devices};
use crate::convert;
use crate::support::prelude::*;
use crate::vehicle::RaycastVehicle;

const NO_VEHICLE: &str =
    "There is nothing to drive. Assign `vehicle`, or make this a vehicle's child.";
const HAS_RIVAL: &str =
    "A RaycastVehicleDriver works the same controls. Turn off its `enabled`, or this node's.";
const ALL_GAMEPADS: i64 = -1;

class! {
    /// Drives a [RaycastVehicle] from the keyboard and gamepads.
    ///
    /// Make it a child of the vehicle, or assign [member vehicle]. It needs no input map: each control
    /// uses its action where the project has one, and built-in keys and buttons where it does not.
    /// The vehicle's own steering assist smooths on/off keys.
    pub struct RaycastVehicleInput: Node {
        link: NodeLink,
        /// The vehicle whose controls it holds.
        driven: NodeLink,
        /// Shift up, shift down and reset.
        buttons: [ButtonEdge; 3],
    }
    properties() {
        /// What it drives. Empty drives its parent.
        #[export]
        vehicle: Option<Gd<RaycastVehicle>> => link, then let_go;
        /// Turned off, it lets go of the controls once and then leaves them to your scripts.
        #[export]
        enabled: bool = true, then let_go;
        /// Whether the built-in keys drive. Turn it off for a second player on a gamepad.
        #[export_group(name = "Built-in Controls")]
        #[export]
        use_keyboard: bool = true;
        /// The gamepad whose built-in controls drive: its device number, -1 for all, or -2 for none.
        #[export(range = (-2.0, 15.0, 1.0))]
        gamepad: i64 = -1, in -2.0..;
        /// The share of a stick's or trigger's travel that does nothing. Raise it if the vehicle
        /// wanders. An action has its own.
        #[export(range = (0.0, 0.9, 0.01))]
        deadzone: f64 = 0.12, in 0.0..=0.9;
        /// Above 1, a stick steers more finely near its centre, on actions too. Use 1 for a wheel.
        #[export(range = (1.0, 3.0, 0.05))]
        steering_exponent: f64 = 1.5, in 0.1..=10.0;
        /// The action for the throttle. Without it: W, Up, or the right trigger.
        #[export_group(name = "Actions")]
        #[export]
        throttle_action: StringName = StringName::from("vehicle_throttle");
        /// The action for the brake. Without it: S, Down, or the left trigger.
        #[export]
        brake_action: StringName = StringName::from("vehicle_brake");
        /// The action that steers left. Without it: A, Left, or the left stick.
        #[export]
        steer_left_action: StringName = StringName::from("vehicle_steer_left");
        /// The action that steers right. Without it: D, Right, or the left stick.
        #[export]
        steer_right_action: StringName = StringName::from("vehicle_steer_right");
        /// The action for the handbrake. Without it: Space, or the bottom face button.
        #[export]
        handbrake_action: StringName = StringName::from("vehicle_handbrake");
        /// The action that shifts up. Without it: E, or the right shoulder button.
        #[export]
        shift_up_action: StringName = StringName::from("vehicle_shift_up");
        /// The action that shifts down. Without it: Q, or the left shoulder button.
        #[export]
        shift_down_action: StringName = StringName::from("vehicle_shift_down");
        /// The action that sets the vehicle upright. Without it: R, or the top face button.
        #[export]
        reset_action: StringName = StringName::from("vehicle_reset");
    }
    hidden {
        unnamed_links: VarDictionary, get copied_links::paths, set copied_links::restore;
    }
}

impl Lifecycle for RaycastVehicleInput {
    const SCHEDULE: Schedule = schedule::PLAYER_INPUT;

    fn warnings(&self) -> Vec<String> {
        let Some(vehicle) = self.target() else {
            return vec![NO_VEHICLE.into()];
        };
        let is_driving = |node: Gd<Node>| {
            node.is_class("RaycastVehicleDriver") && node.get("enabled").booleanize()
        };
        let has_rival = self.enabled && vehicle.get_children().iter_shared().any(is_driving);
        Vec::from_iter(has_rival.then(|| HAS_RIVAL.into()))
    }

    fn on_exit(&mut self) {
        self.let_go();
    }

    fn on_tick(&mut self) {
        // A puppet's controls are those of whatever moves it, such as another peer's player.
        let vehicle = self.enabled.then(|| self.target()).flatten();
        let Some(mut vehicle) = vehicle.filter(|it| !it.bind().get_puppet()) else {
            return;
        };
        let devices = self.devices();
        let left = devices.strength(&self.steer_left_action, &bindings::LEFT);
        let right = devices.strength(&self.steer_right_action, &bindings::RIGHT);
        let controls = [
            devices.strength(&self.throttle_action, &bindings::THROTTLE),
            devices.strength(&self.brake_action, &bindings::BRAKE),
            devices.strength(&self.handbrake_action, &bindings::HANDBRAKE),
            shaped_steering(left, right, self.steering_exponent),
        ];
        let [up, down, reset] = &mut self.buttons;
        let presses = [
            up.is_pressed(devices.strength(&self.shift_up_action, &bindings::SHIFT_UP)),
            down.is_pressed(devices.strength(&self.shift_down_action, &bindings::SHIFT_DOWN)),
            reset.is_pressed(devices.strength(&self.reset_action, &bindings::RESET)),
        ];
        self.driven = NodeLink::to(Some(vehicle.clone()));
        self.with_user_code(|_| {
            set_controls(&mut vehicle, controls);
            let methods = ["request_shift_up", "request_shift_down", "reset_upright"];
            for (method, is_pressed) in methods.into_iter().zip(presses) {
                if is_pressed && vehicle.is_instance_valid() {
                    vehicle.call(method, &[]);
                }
            }
        });
    }
}

impl RaycastVehicleInput {
    fn target(&self) -> Option<Gd<RaycastVehicle>> {
        self.link.or_parent_of(&self.base())
    }

    fn devices(&self) -> Devices {
        let gamepads = match self.gamepad {
            // Touch controls and scripts send events as device 0, connected or not.
            ALL_GAMEPADS => {
                let connected = Input::singleton().get_connected_joypads();
                connected
                    .iter_shared()
                    .map(|id| id as i32)
                    .chain([0])
                    .collect()
            }
            device @ 0.. => vec![convert::narrowed(device)],
            _ => Vec::new(),
        };
        Devices {
            has_keyboard: self.use_keyboard,
            gamepads,
            deadzone: self.deadzone,
        }
    }

    fn let_go(&mut self) {
        if let Some(mut vehicle) = std::mem::take(&mut self.driven).get() {
            set_controls(&mut vehicle, [0.0; 4]);
        }
    }
}

fn set_controls(vehicle: &mut Gd<RaycastVehicle>, values: [f64; 4]) {
    let names = ["throttle", "brake", "handbrake", "steering"];
    for (name, value) in names.into_iter().zip(values) {
        vehicle.set(name, &value.to_variant());
    }
}
