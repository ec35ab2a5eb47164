//! The rings between two way points.

use glam::{DQuat, DVec3, FloatExt};

use super::ring::{locate, running_totals};
use crate::Ring;

const LENGTH_STEPS: usize = 16;

/// Adds the rings after `from`, up to `to`, at even distances.
pub fn extend(rings: &mut Vec<Ring>, [from, to]: [&Ring; 2], segments: usize, use_curve: bool) {
    if segments > 1 {
        let curve = use_curve.then(|| Cubic::new(from, to));
        let first = rings.len();
        let share = |index: usize| index as f64 / segments as f64;
        let whole_turn = DQuat::from_rotation_arc(from.forward(), to.forward());

        // Carry the frame along without twist, and then spread the roll that is left.
        let mut carried = from.rotation;
        let mut carry = |heading: DVec3| {
            carried = (DQuat::from_rotation_arc(carried * DVec3::Z, heading) * carried).normalize();
            carried
        };
        for share in (1..segments).map(share) {
            let (position_m, heading) = match &curve {
                Some(curve) => curve.at_share(share),
                None => (
                    from.position_m.lerp(to.position_m, share),
                    DQuat::IDENTITY.slerp(whole_turn, share).normalize() * from.forward(),
                ),
            };
            rings.push(Ring {
                position_m,
                rotation: carry(heading),
                scale: from.scale.lerp(to.scale, share),
                progress: from.progress.lerp(to.progress, share),
                v: 0.0,
                is_bridge: from.is_bridge,
                insets: Default::default(),
            });
        }
        let left = carry(to.forward()).inverse() * to.rotation * DVec3::X;
        let roll_rad = left.y.atan2(left.x);
        for (index, ring) in rings[first..].iter_mut().enumerate() {
            ring.rotation *= DQuat::from_rotation_z(roll_rad * share(index + 1));
        }
    }
    rings.push(*to);
}

/// A Bézier curve, as the coefficients of its powers of t.
struct Cubic {
    powers_m: [DVec3; 4],
    /// The length up to each of [`LENGTH_STEPS`] even steps of t.
    lengths_m: Vec<f64>,
}

impl Cubic {
    fn new(from: &Ring, to: &Ring) -> Self {
        let chord_m = to.position_m - from.position_m;
        // A handle of chord / (3 cos²(θ/4)) makes a circle's arc of any angle θ.
        let half_turn_cosine = (from.forward() + to.forward()).length() / 2.0;
        let speed_m = chord_m.length() * 2.0 / (1.0 + half_turn_cosine);
        let (leaving_m, arriving_m) = (from.forward() * speed_m, to.forward() * speed_m);
        let mut cubic = Self {
            powers_m: [
                from.position_m,
                leaving_m,
                3.0 * chord_m - 2.0 * leaving_m - arriving_m,
                leaving_m + arriving_m - 2.0 * chord_m,
            ],
            lengths_m: Vec::new(),
        };
        let steps_m = (0..LENGTH_STEPS).map(|step| cubic.length_m(t_of(step), t_of(step + 1)));
        cubic.lengths_m = running_totals(steps_m);
        cubic
    }

    /// The position and heading after `share` of its length.
    fn at_share(&self, share: f64) -> (DVec3, DVec3) {
        let wanted_m = share * self.lengths_m[LENGTH_STEPS];
        let (step, passed) = locate(&self.lengths_m, wanted_m);
        let (start, end) = (t_of(step), t_of(step + 1));
        let guess = start.lerp(end, passed);
        let excess_m = self.lengths_m[step] + self.length_m(start, guess) - wanted_m;
        let t = (guess - excess_m / self.velocity_m(guess).length().max(1e-9)).clamp(start, end);
        let [constant, linear, square, cube] = self.powers_m;
        let heading = self.velocity_m(t).normalize_or(linear.normalize());
        (constant + (linear + (square + cube * t) * t) * t, heading)
    }

    fn velocity_m(&self, t: f64) -> DVec3 {
        let [_, linear, square, cube] = self.powers_m;
        linear + (2.0 * square + 3.0 * cube * t) * t
    }

    /// By two-point Gauss-Legendre quadrature.
    fn length_m(&self, start: f64, end: f64) -> f64 {
        let (middle, half) = (start.midpoint(end), (end - start) / 2.0);
        let speed_m = |side: f64| self.velocity_m(middle + side * half / 3f64.sqrt()).length();
        half * (speed_m(-1.0) + speed_m(1.0))
    }
}

fn t_of(step: usize) -> f64 {
    step as f64 / LENGTH_STEPS as f64
}
