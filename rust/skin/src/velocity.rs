//! How fast a mesh is being carried along.

use glam::{DAffine3, DMat3, DMat4, DVec3};

/// A transform's change per second. Applied to a local point, it gives that point's velocity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TransformRate(DMat4);

impl Default for TransformRate {
    fn default() -> Self {
        Self(DMat4::ZERO)
    }
}

impl TransformRate {
    /// The rate in the world of a `local` transform, which changes at this rate within a rigid
    /// body that is at `body`. The body spins about `centre_m`, in the world.
    pub fn on_body(
        self,
        local: DAffine3,
        body: DAffine3,
        centre_m: DVec3,
        velocity_m_s: DVec3,
        spin_rad_s: DVec3,
    ) -> Self {
        let world = body * local;
        let turning = |axis: DVec3| spin_rad_s.cross(axis).extend(0.0);
        let DMat3 {
            x_axis,
            y_axis,
            z_axis,
        } = world.matrix3;
        let travel = turning(world.translation - centre_m) + velocity_m_s.extend(0.0);
        let carried = DMat4::from_cols(turning(x_axis), turning(y_axis), turning(z_axis), travel);
        Self(carried + DMat4::from(body) * self.0)
    }

    /// The velocity of a point in the moving transform's own space.
    pub fn velocity_m_s(self, local_m: DVec3) -> DVec3 {
        (self.0 * local_m.extend(1.0)).truncate()
    }

    /// The velocity of a point that moves with `transform`, given in the space outside it.
    pub fn velocity_at_m_s(self, transform: DAffine3, point_m: DVec3) -> DVec3 {
        let local_m = transform.inverse().transform_point3(point_m);
        // A mesh scaled to nothing has only its origin.
        self.velocity_m_s(if local_m.is_finite() {
            local_m
        } else {
            DVec3::ZERO
        })
    }

    /// A transform that puts each point its velocity times `dt_s` ahead of where `transform` does.
    pub fn advance(self, transform: DAffine3, dt_s: f64) -> DAffine3 {
        DAffine3::from_mat4(DMat4::from(transform) + self.0 * dt_s)
    }
}

/// The two loops in which a game moves things.
#[derive(Clone, Copy, Debug)]
pub enum UpdateLoop {
    /// A physics tick.
    Tick,
    /// A drawn frame.
    Frame,
}

/// Measures a transform's rate from its history.
///
/// What moves in ticks is divided by the tick's length, and what moves in frames by the frame's.
/// Dividing both by one of them gives a speed that flickers whenever the two rates differ.
#[derive(Default)]
pub struct VelocityEstimator {
    /// What is measured, and the body that it is measured in.
    subject: Option<(i64, Option<i64>)>,
    last: Option<DAffine3>,
    rates: [TransformRate; 2],
}

impl VelocityEstimator {
    /// Says what the transforms are of, and in which body's frame. A change of either starts it
    /// afresh, since the jump between the two is no motion. Both numbers are the caller's own.
    pub fn follow(&mut self, node: i64, body: Option<i64>) {
        let subject = Some((node, body));
        if self.subject != subject {
            *self = Self {
                subject,
                ..Self::default()
            };
        }
    }

    /// Call at the end of each tick and each frame. A jump faster than `teleport_speed_m_s` is not
    /// motion, and leaves the rate as it was.
    pub fn record(
        &mut self,
        update: UpdateLoop,
        now: DAffine3,
        dt_s: f64,
        teleport_speed_m_s: f64,
    ) {
        let Some(last) = self.last.replace(now) else {
            return;
        };
        let rate = (DMat4::from(now) - DMat4::from(last)) / dt_s;
        if rate.is_finite() && rate.w_axis.length() <= teleport_speed_m_s {
            self.rates[update as usize] = TransformRate(rate);
        }
    }

    /// The rate over the last tick and the last frame.
    pub fn rate(&self) -> TransformRate {
        TransformRate(self.rates[0].0 + self.rates[1].0)
    }
}
