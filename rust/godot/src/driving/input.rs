use backroads_base::{InvalidValue, check};
use godot::classes::notify::NodeNotification;
use godot::classes::{Engine, Input};
use godot::prelude::*;

use super::bindings::{self, Devices};
use crate::compat::{copied_links, free_guard};
use crate::convert;
use crate::support::node_link::NodeLink;
use crate::support::{report, thread_group};
use crate::vehicle::RaycastVehicle;

const NO_VEHICLE: &str =
    "There is nothing to drive. Assign `vehicle`, or make this a vehicle's child.";
const HAS_RIVAL: &str =
    "A RaycastVehicleDriver works the same controls. Turn off its `enabled`, or this node's.";
/// Before the vehicle's step, so that a key acts in the tick that it is read.
const EARLY_PRIORITY: i32 = -100;
const ALL_GAMEPADS: i64 = -1;

/// Drives a [RaycastVehicle] from the keyboard and gamepads.
///
/// Make it a child of the vehicle, or assign [member vehicle]. It needs no input map: each control
/// uses its action where the project has one, and built-in keys and buttons where it does not.
/// The vehicle's own steering assist smooths on/off keys.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct RaycastVehicleInput {
    /// What it drives. Empty drives its parent.
    #[export]
    #[var(get, set)]
    vehicle: PhantomVar<Option<Gd<RaycastVehicle>>>,
    /// The paths of linked nodes that have no name of their own, which `duplicate()` needs.
    #[var(get = get_unnamed_links, set = set_unnamed_links, usage_flags = [STORAGE, INTERNAL])]
    _unnamed_links: PhantomVar<VarDictionary>,
    /// Turned off, it lets go of the controls once and then leaves them to your scripts.
    #[export]
    #[var(set)]
    #[init(val = true)]
    enabled: bool,
    /// Whether the built-in keys drive. Turn it off for a second player on a gamepad.
    #[export_group(name = "Built-in Controls")]
    #[export]
    #[init(val = true)]
    use_keyboard: bool,
    /// The gamepad whose built-in controls drive: its device number, -1 for all, or -2 for none.
    #[export(range = (-2.0, 15.0, 1.0))]
    #[init(val = -1)]
    gamepad: i64,
    /// The share of a stick's or trigger's travel that does nothing. Raise it if the vehicle
    /// wanders. An action has its own.
    #[export(range = (0.0, 0.9, 0.01))]
    #[var(set)]
    #[init(val = 0.12)]
    deadzone: f64,
    /// Above 1, a stick steers more finely near its centre, on actions too. Use 1 for a wheel.
    #[export(range = (1.0, 3.0, 0.05))]
    #[var(set)]
    #[init(val = 1.5)]
    steering_exponent: f64,
    /// The action for the throttle. Without it: W, Up, or the right trigger.
    #[export_group(name = "Actions")]
    #[export]
    #[init(val = StringName::from("vehicle_throttle"))]
    throttle_action: StringName,
    /// The action for the brake. Without it: S, Down, or the left trigger.
    #[export]
    #[init(val = StringName::from("vehicle_brake"))]
    brake_action: StringName,
    /// The action that steers left. Without it: A, Left, or the left stick.
    #[export]
    #[init(val = StringName::from("vehicle_steer_left"))]
    steer_left_action: StringName,
    /// The action that steers right. Without it: D, Right, or the left stick.
    #[export]
    #[init(val = StringName::from("vehicle_steer_right"))]
    steer_right_action: StringName,
    /// The action for the handbrake. Without it: Space, or the bottom face button.
    #[export]
    #[init(val = StringName::from("vehicle_handbrake"))]
    handbrake_action: StringName,
    /// The action that shifts up. Without it: E, or the right shoulder button.
    #[export]
    #[init(val = StringName::from("vehicle_shift_up"))]
    shift_up_action: StringName,
    /// The action that shifts down. Without it: Q, or the left shoulder button.
    #[export]
    #[init(val = StringName::from("vehicle_shift_down"))]
    shift_down_action: StringName,
    /// The action that sets the vehicle upright. Without it: R, or the top face button.
    #[export]
    #[init(val = StringName::from("vehicle_reset"))]
    reset_action: StringName,

    link: NodeLink,
    /// The vehicle whose controls it holds.
    driven: NodeLink,
    /// Shift up, shift down and reset, in the last tick.
    were_pressed: [bool; 3],
    base: Base<Node>,
}

#[godot_api]
impl INode for RaycastVehicleInput {
    fn on_notification(&mut self, what: NodeNotification) {
        if thread_group::refuses(self, what) {
            return;
        }
        free_guard::notice(self, what);
        match what {
            _ if Engine::singleton().is_editor_hint() => {}
            NodeNotification::ENTER_TREE => {
                self.base_mut().set_physics_process_priority(EARLY_PRIORITY);
                self.base_mut().set_physics_process_internal(true);
            }
            NodeNotification::EXIT_TREE => self.let_go(),
            NodeNotification::INTERNAL_PHYSICS_PROCESS if self.enabled => self.drive(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        thread_group::warned(self, self.get_setup_warnings())
    }
}

#[godot_api]
impl RaycastVehicleInput {
    /// What is wrong with its set-up, each with its cure. The editor shows the same.
    #[func]
    fn get_setup_warnings(&self) -> PackedStringArray {
        let Some(vehicle) = self.target() else {
            return [NO_VEHICLE.into()].into();
        };
        let is_driving = |node: Gd<Node>| {
            node.is_class("RaycastVehicleDriver") && node.get("enabled").booleanize()
        };
        let has_rival = self.enabled && vehicle.get_children().iter_shared().any(is_driving);
        has_rival.then(|| HAS_RIVAL.into()).into_iter().collect()
    }

    /// Returns [member vehicle].
    #[func]
    fn get_vehicle(&self) -> Option<Gd<RaycastVehicle>> {
        self.link.get()
    }

    /// Sets [member vehicle].
    #[func]
    fn set_vehicle(&mut self, vehicle: Option<Gd<RaycastVehicle>>) {
        self.let_go();
        self.link = NodeLink::to(vehicle);
        self.base_mut().update_configuration_warnings();
    }

    #[func(rename = _get_unnamed_links)]
    fn get_unnamed_links(&self) -> VarDictionary {
        copied_links::paths(self)
    }

    #[func(rename = _set_unnamed_links)]
    fn set_unnamed_links(&mut self, paths: VarDictionary) {
        copied_links::restore(self, &paths);
    }

    /// Sets [member enabled].
    #[func]
    fn set_enabled(&mut self, enabled: bool) {
        self.enabled = enabled;
        self.base_mut().update_configuration_warnings();
        if !enabled {
            self.let_go();
        }
    }

    /// Sets [member deadzone].
    #[func]
    fn set_deadzone(&mut self, value: f64) {
        self.deadzone = self.checked(check::within("deadzone", value, 0.0..=0.9), self.deadzone);
    }

    /// Sets [member steering_exponent].
    #[func]
    fn set_steering_exponent(&mut self, value: f64) {
        self.steering_exponent = self.checked(
            check::within("steering_exponent", value, 0.1..=10.0),
            self.steering_exponent,
        );
    }
}

impl RaycastVehicleInput {
    fn checked(&self, value: Result<f64, InvalidValue>, last_good: f64) -> f64 {
        value
            .inspect_err(|error| report::error(&self.to_gd(), error))
            .unwrap_or(last_good)
    }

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

    fn drive(&mut self) {
        // A puppet's controls are those of whatever moves it, such as another peer's player.
        let Some(mut vehicle) = self.target().filter(|it| !it.bind().get_puppet()) else {
            return;
        };
        let devices = self.devices();
        let stick = devices.strength(&self.steer_left_action, &bindings::LEFT)
            - devices.strength(&self.steer_right_action, &bindings::RIGHT);
        let controls = [
            devices.strength(&self.throttle_action, &bindings::THROTTLE),
            devices.strength(&self.brake_action, &bindings::BRAKE),
            devices.strength(&self.handbrake_action, &bindings::HANDBRAKE),
            stick.abs().powf(self.steering_exponent).copysign(stick),
        ];
        let are_pressed = [
            devices.strength(&self.shift_up_action, &bindings::SHIFT_UP),
            devices.strength(&self.shift_down_action, &bindings::SHIFT_DOWN),
            devices.strength(&self.reset_action, &bindings::RESET),
        ]
        .map(|strength| strength > 0.5);
        let were_pressed = std::mem::replace(&mut self.were_pressed, are_pressed);
        self.driven = NodeLink::to(Some(vehicle.clone()));

        // The vehicle may signal a handler that calls back into this node.
        let _reentrant = free_guard::open(self);
        set_controls(&mut vehicle, controls);
        for (index, method) in ["request_shift_up", "request_shift_down", "reset_upright"]
            .iter()
            .enumerate()
        {
            if are_pressed[index] && !were_pressed[index] && vehicle.is_instance_valid() {
                vehicle.call(*method, &[]);
            }
        }
    }

    fn let_go(&mut self) {
        if let Some(mut vehicle) = std::mem::take(&mut self.driven).get() {
            set_controls(&mut vehicle, [0.0; 4]);
        }
    }
}

fn set_controls(vehicle: &mut Gd<RaycastVehicle>, values: [f64; 4]) {
    for (name, value) in ["throttle", "brake", "handbrake", "steering"]
        .iter()
        .zip(values)
    {
        vehicle.set(*name, &value.to_variant());
    }
}
