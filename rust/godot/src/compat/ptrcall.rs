//! Raw pointer calls, for the calls into Godot that every vehicle makes in every tick.
//!
//! gdext looks an object up, under two locks, for each call and again for each `Deref`. Here one
//! look-up serves a run of calls. It uses gdext's private API, so gdext's version is pinned.

use std::marker::PhantomData;
use std::sync::LazyLock;

use godot::classes::{PhysicsDirectBodyState3D, RayCast3D, RigidBody3D};
use godot::prelude::*;
use godot::sys;

/// An object that was alive a moment ago. Keep it only across work that runs no script.
pub struct Ptrcall<T> {
    object: sys::GDExtensionObjectPtr,
    class: PhantomData<T>,
}

impl<T: GodotClass> Ptrcall<T> {
    pub fn new(handle: &Gd<T>) -> Self {
        Self::try_new(handle).expect("the object has been freed")
    }

    pub fn try_new(handle: &Gd<T>) -> Option<Self> {
        let id = handle.instance_id_unchecked().to_i64() as u64;
        // SAFETY: Godot takes any id, and gives null for an object that has been freed.
        let object = unsafe { sys::interface_fn!(object_get_instance_from_id)(id) };
        (!object.is_null()).then_some(Self {
            object,
            class: PhantomData,
        })
    }
}

struct MethodBind(sys::GDExtensionMethodBindPtr);

// SAFETY: Godot never changes or frees a method of its own classes while an extension is loaded.
unsafe impl Send for MethodBind {}
// SAFETY: as above.
unsafe impl Sync for MethodBind {}

impl MethodBind {
    /// `hash` is that of the signature in Godot's `extension_api.json`, which later versions keep.
    fn find(class: &str, name: &str, hash: i64) -> Self {
        let (class_name, method_name) = (StringName::from(class), StringName::from(name));
        let find = sys::interface_fn!(classdb_get_method_bind);
        // SAFETY: both names outlive the call.
        let method = unsafe { find(class_name.string_sys(), method_name.string_sys(), hash) };
        assert!(!method.is_null(), "Godot has no {class}.{name}");
        Self(method)
    }
}

/// Each type must be laid out as Godot's pointer calls pass it: `f64` for a float, `u64` for a RID.
macro_rules! ptrcall_methods {
    ($($class:ident {$(
        $name:ident($($argument:ident: $kind:ty)?) -> $result:ty = $hash:literal;
    )+})+) => {$(
        impl<T: Inherits<$class>> Ptrcall<T> {$(
            #[inline]
            pub fn $name(&self $(, $argument: $kind)?) -> $result {
                static METHOD: LazyLock<MethodBind> =
                    LazyLock::new(|| MethodBind::find(stringify!($class), stringify!($name), $hash));
                let arguments = [$((&raw const $argument).cast())?];
                let mut result = <$result>::default();
                let call = sys::interface_fn!(object_method_bind_ptrcall);
                // SAFETY: the object lives and is of this class, and the hash fixes the signature.
                unsafe { call(METHOD.0, self.object, arguments.as_ptr(), (&raw mut result).cast()) };
                result
            }
        )+}
    )+};
}

ptrcall_methods! {
    Node {
        can_process() -> bool = 36873697;
        is_physics_interpolated_and_enabled() -> bool = 36873697;
    }
    Node3D {
        get_transform() -> Transform3D = 3229777777;
        get_global_transform() -> Transform3D = 3229777777;
        set_transform(transform: Transform3D) -> () = 2952846383;
    }
    RayCast3D {
        force_raycast_update() -> () = 3218959716;
        get_collider_rid() -> u64 = 2944877500;
        get_collision_point() -> Vector3 = 3360562783;
        get_collision_normal() -> Vector3 = 3360562783;
    }
    RigidBody3D {
        get_mass() -> f64 = 1740695150;
        get_gravity_scale() -> f64 = 1740695150;
        get_inertia() -> Vector3 = 3360562783;
        get_center_of_mass() -> Vector3 = 3360562783;
        is_freeze_enabled() -> bool = 36873697;
    }
    PhysicsDirectBodyState3D {
        get_linear_velocity() -> Vector3 = 3360562783;
        get_angular_velocity() -> Vector3 = 3360562783;
        get_contact_count() -> i64 = 3905245786;
        get_total_gravity() -> Vector3 = 3360562783;
        apply_central_force(force: Vector3) -> () = 2007698547;
        apply_torque(torque: Vector3) -> () = 3460891852;
    }
}
