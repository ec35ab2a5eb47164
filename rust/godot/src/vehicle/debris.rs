//! Takes back what wedged debris has done to a hull in Godot's last step.

use backroads_base::Spatial;
use godot::prelude::*;

use super::car::Car;
use crate::convert::IntoGodot;
use crate::surface::Collider;

impl Car {
    /// Returns the velocity to go on with. The body must have contacts.
    pub fn crush_debris(&mut self, velocity: Spatial) -> Option<Spatial> {
        // The node has the step's own result, without the impulses that scripts have given since.
        let body = self.read_body();
        let stepped = body.velocity;
        let state = self.rig.physics.as_mut()?;
        let touched = (0..state.get_contact_count()).map(|index| {
            // A script may have freed it since.
            let id = InstanceId::try_from_i64(state.get_contact_collider_id(index) as i64)?;
            let object = Gd::try_from_instance_id(id).ok()?;
            super::ground::dynamic_body(&Collider::find(state.get_contact_collider(index), || {
                Some(object)
            }))
        });
        let velocity = velocity + (self.sim.crush_debris(stepped, body.up(), touched)? - stepped);
        state.set_linear_velocity(velocity.linear.into_godot());
        state.set_angular_velocity(velocity.angular.into_godot());
        Some(velocity)
    }
}
