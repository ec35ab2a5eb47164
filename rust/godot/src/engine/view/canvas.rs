//! Drawing that the views share.

use godot::classes::Control;
use godot::global::HorizontalAlignment;
use godot::prelude::*;

pub const PANEL: Color = Color::from_rgb(0.085, 0.095, 0.115);
pub const GRID: Color = Color::from_rgba(1.0, 1.0, 1.0, 0.09);
pub const TEXT: Color = Color::from_rgb(0.93, 0.94, 0.96);
pub const DIM_TEXT: Color = Color::from_rgb(0.6, 0.63, 0.68);
pub const AMBER: Color = Color::from_rgb(1.0, 0.72, 0.24);
pub const BLUE: Color = Color::from_rgb(0.35, 0.68, 1.0);
pub const RED: Color = Color::from_rgb(0.96, 0.33, 0.26);

/// A font fails, in every frame, at a size far above this.
const LARGEST_TEXT_PX: f32 = 2000.0;

/// A control, while it is being drawn.
pub struct Canvas {
    pub control: Gd<Control>,
    /// The height of a line of text, which follows the theme and the editor's scale.
    pub line_px: f32,
}

impl Canvas {
    pub fn new(control: Gd<Control>) -> Self {
        Self {
            line_px: control.get_theme_default_font_size() as f32,
            control,
        }
    }

    /// Fills `area` less a gap, and returns what lies inside its padding.
    pub fn panel(&mut self, area: Rect2) -> Rect2 {
        self.control
            .draw_rect(area.grow(-0.15 * self.line_px), PANEL);
        area.grow(-0.7 * self.line_px)
    }

    /// `anchor` is level with the text's middle; `align` is 0 at its left end and 1 at its right.
    pub fn text(&mut self, text: &str, anchor: Vector2, align: f32, scale: f32, color: Color) {
        let Some(font) = self.control.get_theme_default_font() else {
            return;
        };
        let size_px = (scale * self.line_px).max(1.0);
        if size_px > LARGEST_TEXT_PX {
            return;
        }
        let width_px = font
            .get_string_size_ex(text)
            .font_size(size_px as i32)
            .done()
            .x;
        self.control
            .draw_string_ex(
                &font,
                anchor + Vector2::new(-align * width_px, 0.35 * size_px),
                text,
            )
            .alignment(HorizontalAlignment::LEFT)
            .font_size(size_px as i32)
            .modulate(color)
            .done();
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Vector2>, width_px: f32, color: Color) {
        let points: PackedVector2Array = points.into_iter().collect();
        if points.len() > 1 {
            self.control
                .draw_polyline_ex(&points, color)
                .width(width_px)
                .antialiased(true)
                .done();
        }
    }

    /// Unlike a polygon, this needs no triangulation, so a flattened one is no error.
    pub fn quad(&mut self, corners: [Vector2; 4], color: Color) {
        self.control
            .draw_primitive(&corners.into(), &[color].into(), &PackedVector2Array::new());
    }

    pub fn disc(&mut self, centre: Vector2, radius_px: f32, color: Color) {
        self.control
            .draw_circle_ex(centre, radius_px, color)
            .antialiased(true)
            .done();
    }
}

/// The point of `area` at shares of its width and height, from its lower left corner.
pub fn point_in(area: Rect2, x_share: f64, y_share: f64) -> Vector2 {
    area.position + area.size * Vector2::new(x_share as f32, 1.0 - y_share as f32)
}

/// A round step of which at most `count` reach `value`.
pub fn round_step(value: f64, count: f64) -> f64 {
    let least = value.max(1e-3) / count;
    let decade = 10_f64.powf(least.log10().floor());
    [1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0]
        .map(|step| step * decade)
        .into_iter()
        .find(|&step| step >= least)
        .unwrap_or(10.0 * decade)
}
