//! Conversions between the core crates' types and Godot's. gdext has its own copy of glam, so
//! they go by field.

use backroads_base::{Bounds, MeshData};
use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3};
use godot::classes::mesh::ArrayType;
use godot::obj::IndexEnum;
use godot::prelude::*;

/// A core value that has a counterpart in Godot. 64-bit values are rounded to 32.
pub trait IntoGodot {
    type Godot;
    fn into_godot(self) -> Self::Godot;
}

/// A Godot value that has a 64-bit counterpart in the core crates.
pub trait IntoCore {
    type Core;
    fn into_core(self) -> Self::Core;
}

impl IntoGodot for Vec2 {
    type Godot = Vector2;
    fn into_godot(self) -> Vector2 {
        Vector2::new(self.x, self.y)
    }
}

impl IntoGodot for Vec3 {
    type Godot = Vector3;
    fn into_godot(self) -> Vector3 {
        Vector3::new(self.x, self.y, self.z)
    }
}

impl IntoGodot for DVec3 {
    type Godot = Vector3;
    fn into_godot(self) -> Vector3 {
        self.as_vec3().into_godot()
    }
}

impl IntoGodot for DMat3 {
    type Godot = Basis;
    fn into_godot(self) -> Basis {
        let Self {
            x_axis,
            y_axis,
            z_axis,
        } = self;
        Basis::from_cols(
            x_axis.into_godot(),
            y_axis.into_godot(),
            z_axis.into_godot(),
        )
    }
}

impl IntoGodot for DAffine3 {
    type Godot = Transform3D;
    fn into_godot(self) -> Transform3D {
        Transform3D::new(self.matrix3.into_godot(), self.translation.into_godot())
    }
}

impl IntoGodot for Bounds {
    type Godot = Aabb;
    fn into_godot(self) -> Aabb {
        Aabb::new(self.min_m.into_godot(), self.size_m().into_godot())
    }
}

/// The arrays that `ArrayMesh.add_surface_from_arrays` takes.
impl IntoGodot for &MeshData {
    type Godot = VarArray;
    fn into_godot(self) -> VarArray {
        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
        let mut set = |kind: ArrayType, array: Variant| arrays.set(kind.to_index(), &array);
        set(ArrayType::VERTEX, packed(&self.positions_m).to_variant());
        set(ArrayType::NORMAL, packed(&self.normals).to_variant());
        set(ArrayType::TEX_UV, packed(&self.uvs).to_variant());
        let indices: Vec<i32> = self.indices.iter().map(|&index| index as i32).collect();
        set(
            ArrayType::INDEX,
            PackedInt32Array::from(indices.as_slice()).to_variant(),
        );
        arrays
    }
}

/// A packed array of `values`, filled in one pass.
pub fn packed<T>(values: &[T]) -> PackedArray<T::Godot>
where
    T: IntoGodot + Copy,
    T::Godot: godot::meta::PackedElement,
{
    let mut array = PackedArray::new();
    array.resize(values.len());
    for (slot, value) in array.as_mut_slice().iter_mut().zip(values) {
        *slot = value.into_godot();
    }
    array
}

/// The pose without its scale, if it has directions. gdext's `orthonormalized` panics on a small one.
pub fn unscaled(transform: Transform3D) -> Option<DAffine3> {
    let transform = Some(transform.into_core()).filter(DAffine3::is_finite)?;
    let up = transform.matrix3.y_axis.try_normalize()?;
    let right = up.cross(transform.matrix3.z_axis).try_normalize()?;
    let basis = DMat3::from_cols(right, up, right.cross(up));
    Some(DAffine3::from_mat3_translation(
        basis,
        transform.translation,
    ))
}

/// For a core type that checks a 32-bit number. Scripts' have 64, and gdext refuses a call whose
/// argument does not fit, so every whole number in the script API is an `i64`.
pub fn narrowed(number: i64) -> i32 {
    number.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

impl IntoCore for Vector3 {
    type Core = DVec3;
    fn into_core(self) -> DVec3 {
        Vec3::new(self.x, self.y, self.z).as_dvec3()
    }
}

impl IntoCore for Basis {
    type Core = DMat3;
    fn into_core(self) -> DMat3 {
        let [x, y, z] = self.to_cols();
        DMat3::from_cols(x.into_core(), y.into_core(), z.into_core())
    }
}

impl IntoCore for Transform3D {
    type Core = DAffine3;
    fn into_core(self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.basis.into_core(), self.origin.into_core())
    }
}

/// The number that a core crate knows an object by.
pub fn id_of<T: GodotClass>(object: &Gd<T>) -> i64 {
    object.instance_id_unchecked().to_i64()
}

/// The node with that number, unless it has been freed.
pub fn node_of<T: GodotClass>(id: i64) -> Option<Gd<T>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(id)?).ok()
}
