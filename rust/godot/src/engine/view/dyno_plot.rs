//! `EngineSimDynoPlot`.

use backroads_base::units::RAD_S_PER_RPM;
use backroads_engine::diagram::{DynoPlot, DynoProgress};
use godot::classes::Control;
use godot::classes::notify::Node3DNotification;

use super::painter;
use crate::engine::EngineSimDefinition;
use crate::support::changes::Dirty;
use crate::support::prelude::*;

class! {
    /// Plots an engine's torque and power at full throttle, as the inspector does.
    ///
    /// It measures in the background, and again whenever the definition changes.
    pub struct EngineSimDynoPlot: Control {
        plot: DynoPlot,
        edits: Dirty,
    }
    properties() {
        /// The engine to measure.
        #[export]
        definition: Option<Gd<EngineSimDefinition>>, then mark_edited;
        /// Readings of your own, drawn over the curves. Each is a speed in rpm and a torque in N·m.
        readings: PackedVector2Array, then redraw;
    }
    members {
        /// The whole curve has been measured.
        #[signal]
        fn measured();
    }
    virtuals {
        fn get_minimum_size(&self) -> Vector2 {
            Vector2::new(12.0, 13.0) * self.base().get_theme_default_font_size() as f32
        }
    }
}

impl Lifecycle for EngineSimDynoPlot {
    const SCHEDULE: Schedule = schedule::FRAMES;
    const RUNS_IN_EDITOR: bool = true;

    fn warnings(&self) -> Vec<String> {
        match &self.definition {
            None => vec!["There is no engine to plot. Assign `definition`.".into()],
            Some(definition) if definition.bind().model().is_none() => {
                vec!["`definition` has no engine that runs. Mend what its `error` says.".into()]
            }
            Some(_) => Vec::new(),
        }
    }

    fn on_frame(&mut self) {
        if !self.edits.take().is_empty() {
            let model = self.definition.as_ref().and_then(|definition| {
                let definition = definition.bind();
                definition.revision().subscribe(&self.edits, ());
                definition.model()
            });
            self.plot.set_model(model);
            self.refresh_warning_icon();
            self.redraw();
        }
        match self.plot.poll() {
            DynoProgress::Unchanged => {}
            DynoProgress::Extended => self.redraw(),
            DynoProgress::Finished => signal::emit_later(&self.base(), "measured", &[]),
        }
    }

    fn on_notice(&mut self, what: Node3DNotification) {
        let readings = (self.readings.as_slice().iter()).map(|it| it.to_array().into());
        painter::paint(self, what, |canvas| self.plot.draw(canvas, readings));
    }
}

#[godot_api(secondary)]
impl EngineSimDynoPlot {
    /// What has been measured so far. Each point is a speed in rpm and a torque in N·m.
    #[func]
    fn get_torque_curve(&self) -> PackedVector2Array {
        (self.plot.points().iter())
            .map(|it| Vector2::new((it.speed_rad_s / RAD_S_PER_RPM) as f32, it.torque_nm as f32))
            .collect()
    }
}

impl EngineSimDynoPlot {
    fn mark_edited(&mut self) {
        self.edits.mark(());
    }

    fn redraw(&mut self) {
        self.base_mut().queue_redraw();
    }
}
