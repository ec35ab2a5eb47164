//! Draws a vehicle's travel and forces.

use backroads_vehicle::{ChassisState, DebugLine, Vehicle};
use godot::classes::base_material_3d::{Flags, ShadingMode};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::mesh::PrimitiveType;
use godot::classes::node::InternalMode;
use godot::classes::{ImmediateMesh, MeshInstance3D, StandardMaterial3D};
use godot::prelude::*;

use crate::convert::IntoGodot;

pub struct DebugDraw {
    pub instance: Gd<MeshInstance3D>,
    mesh: Gd<ImmediateMesh>,
}

impl DebugDraw {
    pub fn new(parent: &mut Node) -> Self {
        let mut material = StandardMaterial3D::new_gd();
        material.set_shading_mode(ShadingMode::UNSHADED);
        material.set_flag(Flags::ALBEDO_FROM_VERTEX_COLOR, true);
        material.set_flag(Flags::DISABLE_DEPTH_TEST, true);
        let (mut instance, mesh) = (MeshInstance3D::new_alloc(), ImmediateMesh::new_gd());
        instance.set_mesh(&mesh);
        instance.set_material_override(&material);
        instance.set_cast_shadows_setting(ShadowCastingSetting::OFF);
        (parent.add_child_ex(&instance).internal(InternalMode::BACK)).done();
        Self { instance, mesh }
    }

    pub fn draw(&mut self, vehicle: &Vehicle, chassis: &ChassisState) {
        self.mesh.clear_surfaces();
        self.mesh.surface_begin(PrimitiveType::LINES);
        vehicle.trace(chassis, |kind, from_m, along_m| {
            for point_m in [from_m, from_m + along_m] {
                let local_m = chassis.basis.transpose() * (point_m - chassis.origin_m);
                self.mesh.surface_set_color(colour(kind));
                self.mesh.surface_add_vertex(local_m.into_godot());
            }
        });
        self.mesh.surface_end();
    }
}

fn colour(kind: DebugLine) -> Color {
    match kind {
        DebugLine::CentreOfMass => Color::YELLOW,
        DebugLine::Travel => Color::WHITE,
        DebugLine::GrippingLoad => Color::GREEN,
        DebugLine::SlidingLoad => Color::ORANGE,
        DebugLine::LongitudinalForce => Color::DODGER_BLUE,
        DebugLine::LateralForce => Color::RED,
    }
}
