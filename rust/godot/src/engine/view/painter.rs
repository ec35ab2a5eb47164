//! Draws the engine crate's pictures on a control.

use backroads_engine::diagram::{Canvas2d, DiagramShape};
use glam::Vec2;
use godot::classes::notify::{ControlNotification, Node3DNotification};
use godot::classes::{Control, Font};
use godot::obj::WithBaseField;
use godot::prelude::*;

use crate::convert::IntoGodot;

/// If `what` asks `view` to draw itself, fills it with what `picture` lays out.
pub fn paint(
    view: &impl WithBaseField<Base = Control>,
    what: Node3DNotification,
    picture: impl FnOnce(&mut Canvas2d),
) {
    if i32::from(what) != i32::from(ControlNotification::DRAW) {
        return;
    }
    let mut control = view.base().clone();
    // The font's size follows the theme and the editor's scale.
    let font_size_px = control.get_theme_default_font_size() as f32;
    let mut canvas = Canvas2d::new(control.get_size().to_array().into(), font_size_px);
    picture(&mut canvas);
    let font = control.get_theme_default_font();
    for (shape, color) in canvas.shapes {
        let color = Color::from_rgba(color.x, color.y, color.z, color.w);
        draw(&mut control, font.as_ref(), shape, color);
    }
}

fn draw(control: &mut Gd<Control>, font: Option<&Gd<Font>>, shape: DiagramShape, color: Color) {
    let packed = |points: &[Vec2]| points.iter().map(|point| point.into_godot()).collect();
    match shape {
        // Unlike a polygon, this needs no triangulation, so a flattened one is no error.
        DiagramShape::Quad(corners) => {
            control.draw_primitive(&packed(&corners), &[color].into(), &packed(&[]));
        }
        DiagramShape::Disc { centre, radius_px } => {
            let disc = control.draw_circle_ex(centre.into_godot(), radius_px, color);
            disc.antialiased(true).done();
        }
        DiagramShape::Line { points, width_px } => {
            let points = packed(&points);
            let line = control.draw_polyline_ex(&points, color);
            line.width(width_px).antialiased(true).done();
        }
        DiagramShape::Text {
            text,
            anchor,
            align,
            size_px,
        } => {
            let Some(font) = font else { return };
            let size_px = size_px as i32;
            let width_px = font.get_string_size_ex(&text).font_size(size_px).done().x;
            let start = anchor - align * width_px * Vec2::X;
            let line = control.draw_string_ex(font, start.into_godot(), &text);
            line.font_size(size_px).modulate(color).done();
        }
    }
}
