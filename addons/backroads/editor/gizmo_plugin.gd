@tool
extends EditorNode3DGizmoPlugin
## Makes gizmos that may outlive their node.
##
## The editor keeps the gizmo whose handle was last under the pointer. As a plugin ends, Godot calls
## the node of each of its gizmos, and crashes if that was freed. So a kept gizmo gets another node.


func _create_gizmo(node: Node3D) -> EditorNode3DGizmo:
	if not _has_gizmo(node):
		return null
	var gizmo: EditorNode3DGizmo = EditorNode3DGizmo.new()
	var stand_in: Node3D = EditorInterface.get_editor_viewport_3d().get_camera_3d()
	node.tree_exited.connect(gizmo.set_node_3d.bind(stand_in), CONNECT_ONE_SHOT)
	return gizmo


func _has_gizmo(_node: Node3D) -> bool:
	return false
