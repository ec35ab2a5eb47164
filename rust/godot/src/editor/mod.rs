//! The addon's one editor plugin. Godot starts a native plugin by itself, so there is nothing for
//! the user to enable.

mod dyno_inspector;
mod export;

use dyno_inspector::EngineSimInspector;
use export::BackroadsExporter;
use godot::classes::editor_plugin::AfterGuiInput;
use godot::classes::{
    Camera3D, EditorInterface, EditorPlugin, GDScript, IEditorPlugin, InputEvent,
};
use godot::prelude::*;

use crate::compat::first_import;
use crate::engine::loader;

const ROAD_TOOLS_PATH: &str = "res://addons/backroads/editor/road_tools.gd";

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct BackroadsEditorPlugin {
    #[init(val = BackroadsExporter::new_gd())]
    exporter: Gd<BackroadsExporter>,
    #[init(val = EngineSimInspector::new_gd())]
    dyno_inspector: Gd<EngineSimInspector>,
    road_tools: Option<Gd<Node>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for BackroadsEditorPlugin {
    fn enter_tree(&mut self) {
        let (exporter, inspector) = (self.exporter.clone(), self.dyno_inspector.clone());
        self.base_mut().add_export_plugin(&exporter);
        self.base_mut().add_inspector_plugin(&inspector);
        // The editor sends this after every scan, as when its window regains the focus. The
        // connection ends when the plugin is freed.
        if let Some(mut files) = EditorInterface::singleton().get_resource_filesystem() {
            let handler = self.base().callable("_on_sources_changed");
            if !files.is_connected("sources_changed", &handler) {
                files.connect("sources_changed", &handler);
            }
        }
    }

    fn exit_tree(&mut self) {
        let (exporter, inspector) = (self.exporter.clone(), self.dyno_inspector.clone());
        self.base_mut().remove_export_plugin(&exporter);
        self.base_mut().remove_inspector_plugin(&inspector);
    }

    fn ready(&mut self) {
        first_import::wait_for_help();
        let script = try_load::<GDScript>(ROAD_TOOLS_PATH).ok();
        let Some(mut script) = script.filter(|script| script.can_instantiate()) else {
            return godot_error!(
                "RoadGenerator: \"{ROAD_TOOLS_PATH}\" does not load: install the addon again"
            );
        };
        let tools: Gd<Node> = script.instantiate(&[]).to();
        self.base_mut().add_child(&tools);
        self.road_tools = Some(tools);
        self.base_mut().set_input_event_forwarding_always_enabled();
    }

    fn forward_3d_gui_input(
        &mut self,
        camera: Option<Gd<Camera3D>>,
        event: Option<Gd<InputEvent>>,
    ) -> i32 {
        let tools = self.road_tools.clone();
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

#[godot_api]
impl BackroadsEditorPlugin {
    #[func(gd_self)]
    fn _on_sources_changed(_this: Gd<Self>, _exist: bool) {
        loader::reload_all();
    }
}
