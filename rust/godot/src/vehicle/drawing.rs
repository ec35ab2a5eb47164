//! Moves the wheel nodes, and draws the forces.

use backroads_vehicle::{ChassisState, Vehicle};
use glam::DVec3;
use godot::classes::base_material_3d::{Flags, ShadingMode};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::mesh::PrimitiveType;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::{ImmediateMesh, MeshInstance3D, StandardMaterial3D};
use godot::prelude::*;

use super::RaycastVehicle;
use super::car::{Car, SharedCar};
use crate::compat::ptrcall::Ptrcall;
use crate::convert::IntoGodot;

#[derive(Default)]
pub struct Drawing {
    /// Whether the wheels are posed in every frame, and not in every tick.
    pub is_interpolated: bool,
    force_lines: Option<(Gd<MeshInstance3D>, Gd<ImmediateMesh>)>,
}

impl Car {
    /// Returns whether wheels with scripts are left to pose.
    pub fn draw_tick(&mut self, body: &ChassisState) -> bool {
        self.draw_forces(body);
        let is_interpolated = Ptrcall::new(&self.body).is_physics_interpolated_and_enabled();
        if is_interpolated && !self.drawing.is_interpolated && !self.rig.is_outdated() {
            // Godot blends rotations the short way round, and a fast wheel turns more than half a
            // turn in a tick. So the vehicle poses its wheels in every frame itself.
            self.drawing.is_interpolated = true;
            let off = PhysicsInterpolationMode::OFF.to_variant();
            for slot in &mut self.slots {
                slot.node.set_deferred("physics_interpolation_mode", &off);
            }
        }
        self.drawing.is_interpolated &= is_interpolated;
        !is_interpolated && self.pose_wheels(1.0)
    }

    /// Returns whether wheels with scripts are left to pose.
    fn pose_wheels(&mut self, fraction: f64) -> bool {
        let may_have_lost_wheels = self.rig.is_outdated();
        let mut is_any_left = false;
        for slot in &mut self.slots {
            if may_have_lost_wheels && !slot.is_child_of(&self.body) {
                continue;
            }
            self.rig.is_stale |= slot.pose(fraction);
            is_any_left |= slot.has_script;
        }
        is_any_left
    }

    pub fn send_wheels_to_rest(&mut self) {
        for slot in &mut self.slots {
            slot.due = slot.is_as_drawn().then_some(slot.rest);
        }
    }

    fn draw_forces(&mut self, body: &ChassisState) {
        let Some((_, mesh)) = &mut self.drawing.force_lines else {
            return;
        };
        mesh.clear_surfaces();
        mesh.surface_begin(PrimitiveType::LINES);
        trace_forces(&self.sim, body, |from_m, along_m, colour| {
            for point_m in [from_m, from_m + along_m] {
                mesh.surface_set_color(colour);
                mesh.surface_add_vertex(
                    (body.basis.transpose() * (point_m - body.origin_m)).into_godot(),
                );
            }
        });
        mesh.surface_end();
    }
}

impl SharedCar {
    pub fn draw_between_ticks(&self, fraction: f64) {
        let pose = |car: &mut Car| {
            let is_moving = car.is_in_fleet && car.asleep_s.is_none();
            is_moving
                && car.drawing.is_interpolated
                && car.body.can_process()
                && car.pose_wheels(fraction)
        };
        if self.write(pose) {
            self.move_due_wheels();
        }
    }

    /// A wheel's script may hear of each move, and then read the vehicle.
    pub fn move_due_wheels(&self) {
        let next_move = |car: &mut Car| {
            car.slots.iter_mut().find_map(|slot| {
                slot.drawn = slot.due.take().filter(|_| slot.node.is_instance_valid())?;
                Some((slot.node.clone(), slot.drawn))
            })
        };
        while let Some((mut node, drawn)) = self.write(next_move) {
            node.set_transform(drawn);
        }
    }
}

impl RaycastVehicle {
    /// Adds or removes the node that shows the forces.
    pub(super) fn follow_debug_draw(&mut self) {
        let lines = self.car.write(|car| car.drawing.force_lines.take());
        let lines = lines.filter(|(instance, _)| instance.is_instance_valid());
        let lines = match (lines, self.lines.is_enabled) {
            (Some((mut instance, _)), false) => return instance.queue_free(),
            (None, true) if self.base().is_node_ready() => {
                let (instance, mesh) = new_lines();
                self.base_mut()
                    .add_child_ex(&instance)
                    .internal(InternalMode::BACK)
                    .done();
                Some((instance, mesh))
            }
            (lines, _) => lines,
        };
        self.car.write(|car| car.drawing.force_lines = lines);
    }
}

fn new_lines() -> (Gd<MeshInstance3D>, Gd<ImmediateMesh>) {
    let mut material = StandardMaterial3D::new_gd();
    material.set_shading_mode(ShadingMode::UNSHADED);
    material.set_flag(Flags::ALBEDO_FROM_VERTEX_COLOR, true);
    material.set_flag(Flags::DISABLE_DEPTH_TEST, true);
    let mesh = ImmediateMesh::new_gd();
    let mut instance = MeshInstance3D::new_alloc();
    instance.set_mesh(&mesh);
    instance.set_material_override(&material);
    instance.set_cast_shadows_setting(ShadowCastingSetting::OFF);
    (instance, mesh)
}

/// Calls `line` with each line's start, extent and colour. An even share of the weight is a metre.
fn trace_forces(sim: &Vehicle, body: &ChassisState, mut line: impl FnMut(DVec3, DVec3, Color)) {
    let spec = sim.spec();
    let centre_m = body.to_scene_m(spec.mass.centre_m);
    for axis in [body.basis.x_axis, body.basis.y_axis, body.basis.z_axis] {
        line(centre_m - axis * 0.15, axis * 0.3, Color::YELLOW);
    }
    let m_per_n = sim.wheel_count() as f64 / (spec.mass.mass_kg * 9.8);
    for (index, probe) in sim.probes().iter().enumerate() {
        let (wheel, travel) = (sim.wheel(index), &spec.wheels[index].suspension);
        let lowest_m = probe.hub_m - probe.up * travel.droop_travel_m;
        line(
            lowest_m,
            probe.up * (travel.droop_travel_m + travel.bump_travel_m),
            Color::WHITE,
        );
        if wheel.is_grounded {
            let (from_m, left) = (
                wheel.contact_point_m,
                wheel.load_direction.cross(wheel.heading),
            );
            let load_colour = if wheel.peak_share > 1.0 {
                Color::ORANGE
            } else {
                Color::GREEN
            };
            line(
                from_m,
                wheel.load_direction * (wheel.load_n * m_per_n),
                load_colour,
            );
            line(
                from_m,
                wheel.heading * (wheel.tyre_force_n.x * m_per_n),
                Color::DODGER_BLUE,
            );
            line(from_m, left * (wheel.tyre_force_n.y * m_per_n), Color::RED);
        }
    }
}
