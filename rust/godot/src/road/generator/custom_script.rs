//! Runs the user's script for the Custom Script algorithm.

use backroads_road::SubMesh;
use glam::{Vec2, Vec3};
use godot::classes::Script;
use godot::meta::PackedElement;
use godot::prelude::*;

use super::RoadGenerator;
use crate::compat::free_guard;

/// As many surfaces as Godot's meshes hold.
pub const MAX_SUB_MESHES: usize = 256;
/// How deep scripts may build roads that run scripts. Godot's own guard would come too late.
const MAX_NESTING: usize = 8;

/// How a road stands with its script.
#[derive(Default)]
pub struct ScriptState {
    /// Whether its inputs may have changed.
    pub is_due: bool,
    pub last_call: Option<ScriptCall>,
    /// What was wrong with the last run.
    pub fault: Option<String>,
}

/// A script, and what it is run with.
#[derive(PartialEq)]
pub struct ScriptCall {
    script: Option<Gd<Script>>,
    /// A copy, which shows an edit to the original.
    variables: VarDictionary,
}

impl ScriptCall {
    pub fn new(script: Option<Gd<Script>>, variables: &VarDictionary) -> Self {
        let variables = variables.duplicate_deep();
        Self { script, variables }
    }

    /// The script's sub-meshes, or a sentence that says what is wrong with it.
    pub fn run(&self) -> Result<Vec<SubMesh>, String> {
        if free_guard::held_count::<RoadGenerator>() > MAX_NESTING {
            return Err(format!(
                "`custom_script` builds scripted roads over {MAX_NESTING} deep. End the recursion."
            ));
        }
        sub_meshes(&self.call()?)
    }

    fn call(&self) -> Result<Variant, &'static str> {
        let empty = "`custom_script` is empty. Give it a script with `func generate(vars)`.";
        let mut script = self.script.clone().ok_or(empty)?;
        if godot::init::is_editor_hint() && !script.is_tool() {
            return Err("`custom_script` cannot run in the editor. Start it with `@tool`.");
        }
        let instance = script
            .can_instantiate()
            .then(|| script.try_call("new", &[]).ok());
        let Some(Ok(mut instance)) = instance.flatten().map(|made| made.try_to::<Gd<Object>>())
        else {
            return Err("`custom_script` has errors, or an `_init` that takes arguments.");
        };
        let is_counted = instance.is_class("RefCounted");
        let variables = self.variables.duplicate_deep().to_variant();
        let result = instance
            .has_method("generate")
            .then(|| instance.try_call("generate", &[variables]));
        if !is_counted && instance.is_instance_valid() {
            instance.free();
        }
        let missing = "`custom_script` needs `func generate(vars: Dictionary) -> Array`.";
        result.and_then(Result::ok).ok_or(missing)
    }
}

fn sub_meshes(result: &Variant) -> Result<Vec<SubMesh>, String> {
    let Some(entries) = entries(result) else {
        let kind = result.get_type().godot_type_name();
        return Err(format!(
            "`custom_script` must return an Array of sub-meshes, not {kind}."
        ));
    };
    // A typed function that stops at an error returns this too.
    if entries.is_empty() {
        return Err(
            "`custom_script` stopped at an error, or gave no sub-meshes. To build \
                 nothing, return `[[[], [], [], []]]`."
                .into(),
        );
    }
    if entries.len() > MAX_SUB_MESHES {
        let count = entries.len();
        return Err(format!(
            "`custom_script` gave {count} sub-meshes, and the limit is {MAX_SUB_MESHES}."
        ));
    }
    let sub_meshes = entries.iter().enumerate().map(|(number, entry)| {
        sub_mesh(entry)
            .map_err(|cause| format!("Sub-mesh {number} of `custom_script` is bad: {cause}."))
    });
    sub_meshes.collect()
}

fn sub_mesh(entry: &Variant) -> Result<SubMesh, String> {
    let Some([vertices, uvs, normals, triangles]) =
        entries(entry).and_then(|four| <[_; 4]>::try_from(four).ok())
    else {
        return Err("it must be [vertices, uvs, normals, triangles]".into());
    };
    let vector = |value: Vector3| Vec3::new(value.x, value.y, value.z);
    let positions_m = list(&vertices, vector).ok_or("its vertices must be a list of Vector3")?;
    let uvs = list(&uvs, |uv: Vector2| Vec2::new(uv.x, uv.y))
        .ok_or("its uvs must be a list of Vector2")?;
    let normals = list(&normals, vector).ok_or("its normals must be a list of Vector3")?;
    let indices =
        list::<i32, _>(&triangles, i64::from).or_else(|| list(&triangles, |index: i64| index));
    let indices = indices.ok_or("its triangles must be a list of int")?;
    SubMesh::new(positions_m, uvs, normals, &indices).map_err(|error| error.to_string())
}

fn entries(array: &Variant) -> Option<Vec<Variant>> {
    Some(array.try_to::<AnyArray>().ok()?.iter_shared().collect())
}

/// The elements of a packed array of `T` or of an `Array`. `null` has none.
fn list<T: PackedElement + FromGodot + Copy, U>(
    value: &Variant,
    convert: impl Fn(T) -> U,
) -> Option<Vec<U>> {
    if value.is_nil() {
        return Some(Vec::new());
    }
    // Godot would pack anything, with zero in place of whatever has the wrong type.
    let Some(entries) = entries(value) else {
        if value.get_type() != PackedArray::<T>::new().to_variant().get_type() {
            return None;
        }
        let packed = value.try_to::<PackedArray<T>>().ok()?;
        return Some(packed.as_slice().iter().copied().map(convert).collect());
    };
    entries
        .iter()
        .map(|entry| entry.try_to().ok().map(&convert))
        .collect()
}
