//! The looks that marks are drawn with.

use std::collections::HashSet;

use backroads_skid::marks::Marks;
use backroads_vehicle::SurfaceKind;
use godot::classes::Material;
use godot::prelude::*;

use super::look::SkidMarkRibbonLook;

/// Looks that no mark uses are let go once there are more than this.
const TIDY_COUNT: usize = 24;

struct Paint {
    key: i64,
    look: Gd<SkidMarkRibbonLook>,
    material: Gd<Material>,
}

#[derive(Default)]
pub struct Palette {
    /// The ribbon's own material.
    pub rubber: Option<Gd<Material>>,
    paints: Vec<Paint>,
    built_in: [Option<Gd<SkidMarkRibbonLook>>; SurfaceKind::ALL.len()],
}

impl Palette {
    pub fn built_in(&mut self, surface: SurfaceKind) -> Gd<SkidMarkRibbonLook> {
        let look = &mut self.built_in[surface as usize];
        (look.get_or_insert_with(|| SkidMarkRibbonLook::of(surface))).clone()
    }

    /// Keeps a look for the marks that will use it, and returns what a sheet calls it.
    pub fn hold(&mut self, mut look: Gd<SkidMarkRibbonLook>) -> i64 {
        let key = look.instance_id().to_i64();
        if self.material(key).is_none() {
            let material = look.bind_mut().drawn_with(self.rubber.as_ref());
            self.paints.push(Paint {
                key,
                look,
                material,
            });
        }
        key
    }

    pub fn material(&self, key: i64) -> Option<&Gd<Material>> {
        let paint = self.paints.iter().find(|paint| paint.key == key);
        paint.map(|paint| &paint.material)
    }

    /// Picks up edits to the looks. Returns whether any has another material now.
    pub fn refresh(&mut self, marks: &Marks) -> bool {
        if self.paints.len() > TIDY_COUNT {
            let in_use: HashSet<_> = marks.sheets().map(|sheet| sheet.look).collect();
            self.paints.retain(|paint| in_use.contains(&paint.key));
        }
        let mut has_changed = false;
        for paint in &mut self.paints {
            let material = paint.look.bind_mut().drawn_with(self.rubber.as_ref());
            has_changed |= material != paint.material;
            paint.material = material;
        }
        has_changed
    }
}
