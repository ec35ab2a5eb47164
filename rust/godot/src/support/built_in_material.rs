//! Default materials. Their shaders are compiled into the library, so they need no files in an
//! exported game.

use std::collections::BTreeMap;

use godot::classes::{Material, Shader, ShaderMaterial};
use godot::prelude::*;
use parking_lot::Mutex;

/// The one material with this shader code. It is freed with its last user.
pub fn shared(code: &'static str) -> Gd<Material> {
    static MADE: Mutex<BTreeMap<&str, InstanceId>> = Mutex::new(BTreeMap::new());
    let mut made = MADE.lock();
    let living = made.get(code).map(|&id| Gd::try_from_instance_id(id));
    if let Some(Ok(material)) = living {
        return material;
    }
    let material = unshared(code);
    made.insert(code, material.instance_id());
    material
}

/// A new material with this shader code, for an owner that sets its uniforms.
pub fn unshared(code: &str) -> Gd<Material> {
    let mut shader = Shader::new_gd();
    shader.set_code(code);
    let mut material = ShaderMaterial::new_gd();
    material.set_shader(&shader);
    material.upcast()
}
