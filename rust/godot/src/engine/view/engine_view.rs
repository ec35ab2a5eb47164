//! `EngineSimView`.

use backroads_engine::diagram::EngineMonitor;
use godot::classes::Control;
use godot::classes::notify::Node3DNotification;

use super::painter;
use crate::engine::player::EngineSimPlayer;
use crate::support::prelude::*;

class! {
    /// Shows an [EngineSimPlayer] at work: a moving cutaway, gauges, cylinder pressure and the sound.
    ///
    /// The cutaway plays the engine's latest cycle in slow motion. A hidden view costs nothing.
    pub struct EngineSimView: Control {
        link: NodeLink,
        monitor: EngineMonitor,
    }
    properties() {
        /// The engine to show.
        #[export]
        player: Option<Gd<EngineSimPlayer>> => link;
        /// The fastest that the cutaway's crank turns, in rpm. Much above 300 it strobes.
        #[export(range = (0.0, 600.0, 1.0, or_greater, suffix = "rpm"))]
        cutaway_rpm: f64 => monitor.settings.cutaway_rpm, in 0.0..;
        /// The cylinder whose pressure is plotted, counted from 0 and bank by bank.
        #[export(range = (0.0, 63.0))]
        plotted_cylinder: i64 => monitor.settings.plotted_cylinder, in 0.0..;
        /// Shows the pistons, rods, valves and flames.
        #[export_group(name = "Panels", prefix = "show_")]
        #[export]
        show_cutaway: bool => monitor.settings.shows_cutaway;
        /// Shows speed, torque, power and manifold pressure.
        #[export]
        show_gauges: bool => monitor.settings.shows_gauges;
        /// Shows one cylinder's pressure through a cycle.
        #[export]
        show_pressure: bool => monitor.settings.shows_pressure;
        /// Shows the last 85 ms of sound.
        #[export]
        show_waveform: bool => monitor.settings.shows_waveform;
    }
    hidden {
        unnamed_links: VarDictionary, get copied_links::paths, set copied_links::restore;
    }
    virtuals {
        fn get_minimum_size(&self) -> Vector2 {
            Vector2::new(320.0, 120.0)
        }
    }
}

impl Lifecycle for EngineSimView {
    const SCHEDULE: Schedule = schedule::FRAMES;

    fn warnings(&self) -> Vec<String> {
        let text = "There is no engine to show. Assign an EngineSimPlayer to `player`.";
        Vec::from_iter(self.get_player().is_none().then(|| text.into()))
    }

    fn on_frame(&mut self) {
        if !self.base().is_visible_in_tree() {
            return;
        }
        let (node, dt_s) = (self.get_player(), self.base().get_process_delta_time());
        let node = node.as_ref().map(Gd::bind);
        if self
            .monitor
            .follow(node.as_ref().map(|it| &it.player), dt_s)
        {
            self.base_mut().queue_redraw();
        }
    }

    fn on_notice(&mut self, what: Node3DNotification) {
        painter::paint(self, what, |canvas| self.monitor.draw(canvas));
    }
}

#[godot_api(secondary)]
impl EngineSimView {
    /// The plotted cylinder through its latest cycle. Each point is the cycle angle in degrees,
    /// from 0 to 720, and the absolute pressure in pascals.
    #[func]
    fn get_pressure_curve(&self) -> PackedVector2Array {
        (self.monitor.pressures_pa())
            .map(|(phase, pressure_pa)| Vector2::new(720.0 * phase as f32, pressure_pa as f32))
            .collect()
    }
}
