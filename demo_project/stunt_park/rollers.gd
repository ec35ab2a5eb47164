@tool
extends RefCounted
## A Custom Script: a road that rises and falls in waves. It runs again when a variable changes.

const ROWS_PER_WAVE: int = 24
## The walls reach this far below the troughs.
const FOOTING_M: float = 0.3


## Returns two sub-meshes, which take the road's first and second custom material.
func generate(vars: Dictionary) -> Array:
	var length_m: float = vars.get("length", 48.0)
	var half_m: float = vars.get("width", 9.0) / 2.0
	var height_m: float = vars.get("height", 0.5)
	var waves: int = vars.get("waves", 3)

	var left_m: PackedVector3Array = []
	var right_m: PackedVector3Array = []
	for row: int in waves * ROWS_PER_WAVE + 1:
		var rise_m: float = height_m * (1.0 - cos(TAU * row / ROWS_PER_WAVE)) / 2.0
		var along_m: float = length_m * row / (waves * ROWS_PER_WAVE)
		left_m.append(Vector3(half_m, rise_m, along_m))
		right_m.append(Vector3(-half_m, rise_m, along_m))

	var top: Array = _new_sub_mesh()
	_add_strip(top, right_m, left_m)
	var walls: Array = _new_sub_mesh()
	_add_strip(walls, _foot_of(right_m), right_m)
	_add_strip(walls, left_m, _foot_of(left_m))
	return [top, walls]


## Vertices, UVs, normals and triangles. The road computes normals that are left empty.
func _new_sub_mesh() -> Array:
	return [[], [], [], []]


## Joins two edges. The strip faces up when the second lies toward +X.
func _add_strip(sub_mesh: Array, from_m: PackedVector3Array, to_m: PackedVector3Array) -> void:
	for row: int in from_m.size():
		var first: int = sub_mesh[0].size()
		sub_mesh[0].append_array([from_m[row], to_m[row]])
		sub_mesh[1].append_array([Vector2(0.0, from_m[row].z), Vector2(1.0, to_m[row].z)])
		if row > 0:
			sub_mesh[3].append_array([first - 2, first - 1, first, first - 1, first + 1, first])


func _foot_of(edge_m: PackedVector3Array) -> PackedVector3Array:
	var foot_m: PackedVector3Array = []
	for point_m: Vector3 in edge_m:
		foot_m.append(Vector3(point_m.x, -FOOTING_M, point_m.z))
	return foot_m
