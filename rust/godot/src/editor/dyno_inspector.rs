//! Puts a dyno plot at the top of each `EngineSimDefinition` in the inspector.

use godot::classes::{EditorInspectorPlugin, IEditorInspectorPlugin};
use godot::prelude::*;

use crate::engine::{EngineSimDefinition, EngineSimDynoPlot};

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorInspectorPlugin)]
pub struct EngineSimInspector {
    base: Base<EditorInspectorPlugin>,
}

#[godot_api]
impl IEditorInspectorPlugin for EngineSimInspector {
    fn can_handle(&self, object: Option<Gd<Object>>) -> bool {
        object.is_some_and(|object| object.try_cast::<EngineSimDefinition>().is_ok())
    }

    fn parse_begin(&mut self, object: Option<Gd<Object>>) {
        let mut plot = EngineSimDynoPlot::new_alloc();
        let definition = object.and_then(|object| object.try_cast().ok());
        plot.bind_mut().set_definition(definition);
        self.base_mut().add_custom_control(&plot);
    }
}
