//! The shapes, colours and layout that the pictures share. Places are in pixels, with y down.

use glam::{Vec2, Vec4};

/// Red, green, blue and opacity.
pub type Rgba = Vec4;

pub(super) const fn rgb(red: f32, green: f32, blue: f32) -> Rgba {
    Rgba::new(red, green, blue, 1.0)
}

const PANEL: Rgba = rgb(0.085, 0.095, 0.115);
pub(super) const GRID: Rgba = Rgba::new(1.0, 1.0, 1.0, 0.09);
pub(super) const TEXT: Rgba = rgb(0.93, 0.94, 0.96);
pub(super) const DIM_TEXT: Rgba = rgb(0.6, 0.63, 0.68);
pub(super) const AMBER: Rgba = rgb(1.0, 0.72, 0.24);
pub(super) const BLUE: Rgba = rgb(0.35, 0.68, 1.0);
pub(super) const RED: Rgba = rgb(0.96, 0.33, 0.26);

/// A font fails, in every frame, at a size far above this.
const LARGEST_TEXT_PX: f32 = 2000.0;

/// One thing to draw.
#[derive(Clone, Debug, PartialEq)]
pub enum DiagramShape {
    /// A filled quadrilateral, by its corners in order. It may be flat.
    Quad([Vec2; 4]),
    /// A filled circle.
    Disc {
        /// Its middle.
        centre: Vec2,
        /// Its radius.
        radius_px: f32,
    },
    /// A polyline.
    Line {
        /// Two at least.
        points: Vec<Vec2>,
        /// Its thickness.
        width_px: f32,
    },
    /// One line of text.
    Text {
        /// What it says.
        text: String,
        /// A point on its baseline.
        anchor: Vec2,
        /// Where `anchor` is: 0 at its left end, and 1 at its right.
        align: f32,
        /// The size of its font.
        size_px: f32,
    },
}

/// Collects a picture.
pub struct Canvas2d {
    /// What has been drawn, from back to front.
    pub shapes: Vec<(DiagramShape, Rgba)>,
    pub(super) area: PixelRect,
    /// The height of a line of text, by which gaps are measured too.
    pub(super) line_px: f32,
}

impl Canvas2d {
    /// An empty one, with ordinary text of `font_size_px`.
    pub fn new(size_px: Vec2, font_size_px: f32) -> Self {
        Self {
            shapes: Vec::new(),
            area: PixelRect {
                corner: Vec2::ZERO,
                size: size_px,
            },
            line_px: font_size_px,
        }
    }

    /// Fills `area` less a gap, and returns what lies inside its padding.
    pub(super) fn panel(&mut self, area: PixelRect) -> PixelRect {
        let filled = area.inset([0.15 * self.line_px; 4]);
        let corners = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)];
        self.quad(corners.map(|(x, y)| filled.point(x, y)), PANEL);
        area.inset([0.7 * self.line_px; 4])
    }

    /// Fills the whole canvas with a panel that says why it has no picture.
    pub(super) fn placeholder(&mut self, text: &str) {
        let centre = self.panel(self.area).point(0.5, 0.5);
        self.text(text, centre, 0.5, 1.0, DIM_TEXT);
    }

    /// Writes at the left of `area`, `lines` below its top.
    pub(super) fn caption(
        &mut self,
        text: &str,
        area: PixelRect,
        lines: f32,
        scale: f32,
        color: Rgba,
    ) {
        self.text(
            text,
            area.corner + lines * self.line_px * Vec2::Y,
            0.0,
            scale,
            color,
        );
    }

    /// `anchor` is level with the text's middle; `align` is 0 at its left end and 1 at its right.
    pub(super) fn text(&mut self, text: &str, anchor: Vec2, align: f32, scale: f32, color: Rgba) {
        let size_px = (scale * self.line_px).max(1.0);
        if size_px <= LARGEST_TEXT_PX {
            let shape = DiagramShape::Text {
                text: text.into(),
                anchor: anchor + 0.35 * size_px * Vec2::Y,
                align,
                size_px,
            };
            self.shapes.push((shape, color));
        }
    }

    pub(super) fn line(
        &mut self,
        points: impl IntoIterator<Item = Vec2>,
        width_px: f32,
        color: Rgba,
    ) {
        let points = Vec::from_iter(points);
        if points.len() > 1 {
            let shape = DiagramShape::Line { points, width_px };
            self.shapes.push((shape, color));
        }
    }

    pub(super) fn quad(&mut self, corners: [Vec2; 4], color: Rgba) {
        self.shapes.push((DiagramShape::Quad(corners), color));
    }

    pub(super) fn disc(&mut self, centre: Vec2, radius_px: f32, color: Rgba) {
        let shape = DiagramShape::Disc { centre, radius_px };
        self.shapes.push((shape, color));
    }
}

#[derive(Clone, Copy)]
pub(super) struct PixelRect {
    /// The upper left one.
    pub corner: Vec2,
    pub size: Vec2,
}

impl PixelRect {
    pub fn inset(self, [left, top, right, bottom]: [f32; 4]) -> Self {
        Self {
            corner: self.corner + Vec2::new(left, top),
            size: self.size - Vec2::new(left + right, top + bottom),
        }
    }

    pub fn without_top(self, height_px: f32) -> Self {
        self.inset([0.0, height_px, 0.0, 0.0])
    }

    /// The point at shares of its width and height, from its lower left corner.
    pub fn point(self, x_share: f64, y_share: f64) -> Vec2 {
        self.corner + self.size * Vec2::new(x_share as f32, 1.0 - y_share as f32)
    }
}

/// A round step of which at most `count` reach `value`.
pub(super) fn round_step(value: f64, count: f64) -> f64 {
    let least = value.max(1e-3) / count;
    let decade = 10_f64.powf(least.log10().floor());
    [1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0]
        .map(|step| step * decade)
        .into_iter()
        .find(|&step| step >= least)
        .unwrap_or(10.0 * decade)
}
