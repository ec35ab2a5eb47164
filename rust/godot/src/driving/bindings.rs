//! The keys and gamepad controls that stand in for actions that a project does not have.

use backroads_vehicle::past_deadzone;
use godot::classes::{Input, InputMap};
use godot::global::{JoyAxis, JoyButton, Key};
use godot::prelude::*;

use GamepadControl::{Axis, Button};

enum GamepadControl {
    Button(JoyButton),
    /// An axis, and the direction along it that counts.
    Axis(JoyAxis, f64),
}

/// Keys go by their place on the keyboard, so WASD is ZQSD on a French one.
pub struct Binding(&'static [Key], GamepadControl);

pub const THROTTLE: Binding = Binding(&[Key::W, Key::UP], Axis(JoyAxis::TRIGGER_RIGHT, 1.0));
pub const BRAKE: Binding = Binding(&[Key::S, Key::DOWN], Axis(JoyAxis::TRIGGER_LEFT, 1.0));
pub const LEFT: Binding = Binding(&[Key::A, Key::LEFT], Axis(JoyAxis::LEFT_X, -1.0));
pub const RIGHT: Binding = Binding(&[Key::D, Key::RIGHT], Axis(JoyAxis::LEFT_X, 1.0));
pub const HANDBRAKE: Binding = Binding(&[Key::SPACE], Button(JoyButton::A));
pub const SHIFT_UP: Binding = Binding(&[Key::E], Button(JoyButton::RIGHT_SHOULDER));
pub const SHIFT_DOWN: Binding = Binding(&[Key::Q], Button(JoyButton::LEFT_SHOULDER));
pub const RESET: Binding = Binding(&[Key::R], Button(JoyButton::Y));

/// The devices that one player holds.
pub struct Devices {
    pub has_keyboard: bool,
    pub gamepads: Vec<i32>,
    pub deadzone: f64,
}

impl Devices {
    /// 0 to 1: from `action` where the project has it, and otherwise from `binding`.
    pub fn strength(&self, action: &StringName, binding: &Binding) -> f64 {
        let input = Input::singleton();
        if InputMap::singleton().has_action(action) {
            return input.get_action_strength(action).into();
        }
        let Binding(keys, pad) = binding;
        let is_held = |&key: &Key| input.is_physical_key_pressed(key);
        if self.has_keyboard && keys.iter().any(is_held) {
            return 1.0;
        }
        let strengths = self.gamepads.iter().map(|&gamepad| match *pad {
            Button(button) => f64::from(input.is_joy_button_pressed(gamepad, button)),
            Axis(axis, direction) => {
                let travel = f64::from(input.get_joy_axis(gamepad, axis)) * direction;
                past_deadzone(travel, self.deadzone)
            }
        });
        strengths.fold(0.0, f64::max)
    }
}
