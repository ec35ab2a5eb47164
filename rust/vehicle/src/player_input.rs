//! Shapes what a player's keys, sticks and triggers give into a vehicle's controls.

/// 0 to 1, from the travel of a stick or a trigger, of which the first `deadzone` does nothing.
pub fn past_deadzone(travel: f64, deadzone: f64) -> f64 {
    ((travel - deadzone) / (1.0 - deadzone)).clamp(0.0, 1.0)
}

/// −1 to 1, positive to the left. An `exponent` above 1 steers more finely near the centre.
pub fn shaped_steering(left: f64, right: f64, exponent: f64) -> f64 {
    let stick = left - right;
    stick.abs().powf(exponent).copysign(stick)
}

/// A control that acts once for each press.
#[derive(Clone, Copy, Debug, Default)]
pub struct ButtonEdge {
    was_down: bool,
}

impl ButtonEdge {
    /// Takes this tick's strength, from 0 to 1, and returns whether a press has begun.
    pub fn is_pressed(&mut self, strength: f64) -> bool {
        let is_down = strength > 0.5;
        !std::mem::replace(&mut self.was_down, is_down) && is_down
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trigger_starts_from_nothing_at_the_deadzone_and_still_reaches_one() {
        let strengths = [-1.0, 0.1, 0.2, 0.6, 1.0, 1.2].map(|travel| past_deadzone(travel, 0.2));
        for (strength, expected) in strengths.into_iter().zip([0.0, 0.0, 0.0, 0.5, 1.0, 1.0]) {
            assert!((strength - expected).abs() < 1e-12, "{strengths:?}");
        }
    }

    #[test]
    fn steering_is_finer_near_the_centre_and_the_same_both_ways() {
        assert_eq!(shaped_steering(0.5, 0.0, 2.0), 0.25);
        assert_eq!(shaped_steering(0.0, 0.5, 2.0), -0.25);
        assert_eq!(shaped_steering(1.0, 0.0, 2.0), 1.0);
        assert_eq!(shaped_steering(1.0, 1.0, 2.0), 0.0);
    }

    #[test]
    fn a_held_button_acts_once() {
        let mut button = ButtonEdge::default();
        let presses = [0.3, 1.0, 1.0, 0.0, 0.8].map(|strength| button.is_pressed(strength));
        assert_eq!(presses, [false, true, false, false, true]);
    }
}
