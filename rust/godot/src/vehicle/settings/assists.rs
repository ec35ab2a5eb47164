//! The resource for the driving aids.

use backroads_vehicle::AssistSpec;

use super::SpecResource;
use crate::support::changes;
use crate::support::prelude::*;

class! {
    /// The driving aids of a [RaycastVehicle]. The defaults suit on/off keys.
    ///
    /// Only air control and self-righting add force from nowhere. The others work the brakes, the
    /// throttle and the steering. The vehicle's `is_assist_active` tells when each acts.
    pub struct RaycastVehicleAssists: Resource {
        spec: AssistSpec,
    }
    properties() {
        /// Eases each brake to keep its wheel turning, so the car stops sooner and still steers. It
        /// leaves the handbrake and tracks alone.
        #[export_group(name = "Grip")]
        #[export]
        abs_enabled: bool => spec.abs;
        /// The slip that ABS holds, as a share of the tyre's peak. Above 1, hard braking leaves
        /// marks.
        #[export(range = (0.3, 3.0, 0.01))]
        abs_slip: f64 => spec.abs_slip, in 0.1..=10.0;
        /// Brakes a spinning wheel and eases the throttle. It leaves tracks alone.
        #[export]
        traction_control_enabled: bool => spec.traction_control;
        /// The wheelspin allowed, as a share of the tyre's peak. Raise it to 2 or more for power
        /// slides.
        #[export(range = (0.3, 6.0, 0.01))]
        traction_control_slip: f64 => spec.traction_slip, in 0.1..=50.0;
        /// Brakes one front wheel and eases the throttle when the tail slides. In a hard bend it
        /// also limits engine braking. It waits until a second after the handbrake.
        #[export]
        stability_control_enabled: bool => spec.stability_control;
        /// The rear slip angle that stability control allows on tarmac, in radians. It allows more
        /// on loose ground and less on ice, as the tyres do. Raise it to allow small slides.
        #[export(range = (1.0, 60.0, 0.1, radians_as_degrees))]
        stability_control_angle: f64 => spec.stability_angle_rad, in 0.0..=1.5;
        /// Limits how fast the steering moves. Turn it off for a steering wheel.
        #[export_group(name = "Steering")]
        #[export]
        steering_smoothing_enabled: bool => spec.steering_smoothing;
        /// Full locks per second, away from the centre. Lower it if keys feel twitchy.
        #[export(range = (0.5, 20.0, 0.1, suffix = "/s"))]
        steering_rate: f64 => spec.steer_rate_per_s, in 0.01..=1000.0;
        /// Full locks per second, back to the centre. Raise it if the car goes on turning after a
        /// key is let go.
        #[export(range = (0.5, 20.0, 0.1, suffix = "/s"))]
        steering_return_rate: f64 => spec.return_rate_per_s, in 0.01..=1000.0;
        /// Fits the lock to the speed, the surface and the downforce, so that a held key asks for
        /// about what the tyres can give.
        #[export]
        speed_sensitive_steering_enabled: bool => spec.speed_sensitive_steering;
        /// The share of the lock that is left at [member high_speed], for a tap of a key or up to
        /// half of a stick's travel. Full steering adds what more the tyres can use. Lower it if
        /// the car is nervous.
        #[export(range = (0.01, 1.0, 0.001))]
        high_speed_lock: f64 => spec.high_speed_lock, in 0.001..=1.0;
        /// The speed that [member high_speed_lock] is for, in m/s.
        #[export(range = (5.0, 100.0, 0.1, suffix = "m/s"))]
        high_speed: f64 => spec.high_speed_m_s, in 0.1..=1000.0;
        /// Turns the front wheels into a slide, as a real car's caster does.
        #[export]
        countersteer_enabled: bool => spec.countersteer;
        /// The share of the slide's angle that it steers by. Near 1 suits a drift car.
        #[export(range = (0.0, 1.5, 0.01))]
        countersteer_gain: f64 => spec.countersteer_gain, in 0.0..=3.0;
        /// Parks the vehicle below 1 m/s until the throttle is pressed, and stops it rolling back
        /// on a hill.
        #[export_group(name = "Pedals")]
        #[export]
        auto_hold_enabled: bool => spec.auto_hold;
        /// With an automatic gearbox, the brake held at a standstill drives backwards, and the
        /// throttle then brakes. The handbrake prevents it.
        #[export]
        brake_to_reverse_enabled: bool => spec.brake_to_reverse;
        /// The speed at which the throttle closes, in m/s. Zero is no limit.
        #[export(range = (0.0, 120.0, 0.1, or_greater, suffix = "m/s"))]
        forward_speed_limit: f64 => spec.forward_limit_m_s, in 0.0..=1000.0;
        /// The same in reverse, in m/s. With zero, reverse ends at the rev limit.
        #[export(range = (0.0, 30.0, 0.1, or_greater, suffix = "m/s"))]
        reverse_speed_limit: f64 => spec.reverse_limit_m_s, in 0.0..=1000.0;
        /// In the air, levels the vehicle, and yaws it with the steering.
        #[export_group(name = "Arcade")]
        #[export]
        air_control_enabled: bool => spec.air_control;
        /// The greatest angular acceleration of air control, in rad/s². Raise it for short jumps.
        #[export(range = (0.0, 20.0, 0.1, suffix = "rad/s²"))]
        air_control_strength: f64 => spec.air_control_rad_s2, in 0.0..=100.0;
        /// Rolls the vehicle back onto its wheels after a second on its side or roof.
        #[export]
        self_righting_enabled: bool => spec.self_righting;
    }
}

#[godot_api(secondary)]
impl RaycastVehicleAssists {
    /// Turns every assist off and lifts the speed limits, so that the controls act directly.
    #[func]
    fn disable_all(&mut self) {
        self.spec.disable_all();
        changes::announce(self);
    }
}

impl SpecResource for RaycastVehicleAssists {
    type Spec = AssistSpec;

    fn spec(&self) -> AssistSpec {
        self.spec.clone()
    }
}
