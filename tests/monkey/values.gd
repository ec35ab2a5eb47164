@tool
extends RefCounted
## Plain and extreme values for a property or an argument, by its type.

const Catalogue := preload("catalogue.gd")

const FLOATS := [
	NAN,
	INF,
	-INF,
	0.0,
	-1.0,
	1e-300,
	1e-30,
	1e-6,
	0.01,
	100.0,
	1e4,
	1e6,
	1e9,
	1e30,
	1e300,
	-1e6,
	-1e30,
	-1e300
]
const INTS := [0, -1, 1, 2, 3, 100, 1000, 65536, 1 << 31, -(1 << 31) - 1, ~(1 << 63), 1 << 63]
## For each part of a vector, which has 32 bits.
const PARTS := [NAN, INF, 0.0, -1.0, 1e-30, 1e4, 1e9, 3e38, -3e38]
const WORDS := ["", "ice", "no such name", "\u202e%s\n{0}[b]"]
const LONG_LIST := 300
const FILES := ["missing.mr", "empty.mr", "hills.r16", "line.csv", "new.res", "none/new.res", "."]

## Every path that is given out lies in here, since a method may write to it.
var folder := "user://monkey/files"
## Where links come from.
var objects := []


func _init() -> void:
	DirAccess.make_dir_recursive_absolute(folder)
	FileAccess.open(folder.path_join("empty.mr"), FileAccess.WRITE)
	FileAccess.open(folder.path_join("line.csv"), FileAccess.WRITE).store_string(
		"x,y,z\n0,0,0\n0,1,40\n20,2,80\n"
	)
	var hills := FileAccess.open(folder.path_join("hills.r16"), FileAccess.WRITE)
	for sample in 81:
		hills.store_16(sample * 9)


## What a script might well give.
func plain(info: Dictionary) -> Variant:
	var plain_values := {
		TYPE_FLOAT: 0.5,
		TYPE_VECTOR2: Vector2.ONE,
		TYPE_VECTOR3: Vector3(1, 2, 3),
		TYPE_TRANSFORM3D: Transform3D(Basis(), Vector3.UP),
		TYPE_STRING_NAME: &"ice",
		TYPE_STRING: folder.path_join("new.res"),
	}
	if info.type == TYPE_OBJECT:
		return _objects(info.class_name).back()
	return plain_values.get(info.type, type_convert(null, info.type))


## [param present] is the property's value now, or null.
func extremes(info: Dictionary, present: Variant = null) -> Array:
	var values := []
	match info.type:
		TYPE_BOOL:
			values = [false, true]
		TYPE_INT:
			values = _range_ends(info).map(roundi) + INTS
		TYPE_FLOAT:
			values = _range_ends(info) + FLOATS
		TYPE_STRING:
			values = [""] + FILES.map(folder.path_join)
			values += WORDS if info.name.ends_with("name") else []
		TYPE_STRING_NAME:
			values = WORDS.map(func(word): return StringName(word))
		TYPE_NODE_PATH:
			values = [^"", ^".", ^"..", ^"NoSuchNode"]
		TYPE_OBJECT:
			values = _objects(info.class_name)
		TYPE_ARRAY:
			values = _arrays(present if present is Array else [])
		TYPE_DICTIONARY:
			values = _dictionaries(present if present is Dictionary else {})
		_ when info.type >= TYPE_PACKED_BYTE_ARRAY:
			values = _packed_arrays(info.type, present)
		_:
			values = _vectors(info.type)
	return values


## The ends of the inspector's slider, or every choice of its menu.
func _range_ends(info: Dictionary) -> Array:
	var parts: PackedStringArray = info.hint_string.split(",")
	if info.hint == PROPERTY_HINT_ENUM:
		return range(parts.size())
	return [parts[0].to_float(), parts[1].to_float()] if info.hint == PROPERTY_HINT_RANGE else []


func _vectors(type: int) -> Array:
	var values := []
	for part: float in PARTS:
		match type:
			TYPE_VECTOR2:
				values += [Vector2(part, part), Vector2(1, part)]
			TYPE_VECTOR2I:
				values.append(Vector2i.ONE * int(clampf(part, -2e9, 2e9)))
			TYPE_VECTOR3:
				values += [Vector3(part, part, part), Vector3(0, part, 0)]
			TYPE_COLOR:
				values.append(Color(part, part, part, part))
			TYPE_TRANSFORM3D:
				values.append(Transform3D(Basis(), Vector3(part, part, part)))
				values.append(Transform3D(Basis.from_scale(Vector3(1, part, 1)), Vector3.UP))
	return values


func _packed_arrays(type: int, present: Variant) -> Array:
	var items: Array = (
		{
			TYPE_PACKED_BYTE_ARRAY: [0, 127, 255],
			TYPE_PACKED_INT32_ARRAY: [0, -1, 1, 1000, (1 << 31) - 1, -(1 << 31)],
			TYPE_PACKED_INT64_ARRAY: INTS,
			TYPE_PACKED_FLOAT32_ARRAY: PARTS,
			TYPE_PACKED_FLOAT64_ARRAY: PARTS + [1e300, 1.0],
			TYPE_PACKED_VECTOR2_ARRAY: _vectors(TYPE_VECTOR2),
			TYPE_PACKED_VECTOR3_ARRAY: _vectors(TYPE_VECTOR3),
		}
		. get(type, [])
	)
	var lists := [[], items]
	var good: Array = Array(present) if typeof(present) == type else []
	for index in items.size():
		lists.append([items[index], items[index], items[index]])
		# One bad entry among good ones gets past a check of the length or the header.
		if not good.is_empty():
			lists.append(good.duplicate())
			lists[-1][(index * 7 + 3) % good.size()] = items[index]
	if not items.is_empty():
		lists.append(range(LONG_LIST).map(func(_index): return items[-1]))
	return lists.map(func(list): return type_convert(list, type))


## Null, a new one that is in no scene, and the first and last that the scene has.
func _objects(types: String) -> Array:
	var type := types.get_slice(",", 0)
	var living := Catalogue.of_class(objects, type)
	# Settings that were their own layer would be a cycle of references, which Godot never frees.
	if type == "Resource":
		living = living.filter(func(it): return it is not QuadTreeTerrainSettings)
	var values := [null]
	if type == "Material":
		values += [ShaderMaterial.new(), StandardMaterial3D.new()]
	elif type == "AudioStream":
		values.append(AudioStreamWAV.new())
	elif ClassDB.is_parent_class(type, "RefCounted") and ClassDB.can_instantiate(type):
		values.append(ClassDB.instantiate(type))
	if type in ["Curve", "Curve3D"]:
		values += [NAN, 3e38, 0.0].map(_curve.bind(type))
	return values + living.slice(0, 1) + living.slice(1).slice(-1)


func _curve(part: float, type: String) -> Resource:
	var curve: Resource = ClassDB.instantiate(type)
	for index in 3:
		if curve is Curve:
			curve.add_point(Vector2(index / 2.0, 0.5), part, part)
		else:
			curve.add_point(Vector3.ONE * part * index)
	return curve


func _arrays(present: Array) -> Array:
	var items := _items(present.get_typed_builtin(), present.get_typed_class_name())
	var living := present.filter(func(it): return is_instance_valid(it))
	var lists := [[], items, items + items + living]
	lists += items.map(func(item): return [item])
	return lists.map(
		func(list):
			return Array(list, present.get_typed_builtin(), present.get_typed_class_name(), null)
	)


func _dictionaries(present: Dictionary) -> Array:
	var values := []
	for item in _items(present.get_typed_value_builtin(), present.get_typed_value_class_name()):
		values.append(present.duplicate())
		for key: StringName in [&"", &"tarmac", &"grass", &"files"]:
			values[-1][key] = item
	values.append(present.duplicate())
	values[-1].clear()
	return values


func _items(type: int, type_name: String) -> Array:
	if type == TYPE_OBJECT:
		return _objects(type_name)
	return [null, NAN, [[]]] if type == TYPE_NIL else _vectors(type)
