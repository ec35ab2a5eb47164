//! Starts the road tools, which are scripts. Godot starts a native plugin by itself, so there is
//! nothing for the user to enable.

use godot::classes::editor_plugin::AfterGuiInput;
use godot::classes::{Camera3D, EditorPlugin, GDScript, IEditorPlugin, InputEvent};
use godot::prelude::*;

const TOOLS_PATH: &str = "res://addons/backroads/editor/road_tools.gd";

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct RoadGeneratorEditorPlugin {
    tools: Option<Gd<Node>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for RoadGeneratorEditorPlugin {
    fn ready(&mut self) {
        let script = try_load::<GDScript>(TOOLS_PATH).ok();
        let Some(mut script) = script.filter(|script| script.can_instantiate()) else {
            godot_error!("RoadGenerator: \"{TOOLS_PATH}\" does not load: install the addon again");
            return;
        };
        let tools: Gd<Node> = script.instantiate(&[]).to();
        self.base_mut().add_child(&tools);
        self.tools = Some(tools);
        self.base_mut().set_input_event_forwarding_always_enabled();
    }

    fn forward_3d_gui_input(
        &mut self,
        camera: Option<Gd<Camera3D>>,
        event: Option<Gd<InputEvent>>,
    ) -> i32 {
        let tools = self.tools.clone();
        // An edit makes the editor call its plugins, this one among them.
        let _reentrant = self.base_mut();
        let is_used = tools.is_some_and(|mut tools| {
            (tools.call("take_viewport_input", vslice![camera, event])).booleanize()
        });
        if is_used {
            AfterGuiInput::STOP.ord()
        } else {
            AfterGuiInput::PASS.ord()
        }
    }
}
