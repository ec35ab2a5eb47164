//! The looks that marks are drawn with.

use std::collections::HashSet;

use backroads_base::SurfaceKind;
use backroads_skid::marks::{MarkLook, MarkRing};
use godot::classes::Material;
use godot::prelude::*;

use super::look::{self, SkidMarkRibbonLook};

/// Looks that no mark uses are let go once there are more than this.
const TIDY_COUNT: usize = 24;

struct Paint {
    key: i64,
    resource: Gd<SkidMarkRibbonLook>,
    look: MarkLook,
    material: Gd<Material>,
}

#[derive(Default)]
pub struct Palette {
    /// The ribbon's own material.
    rubber: Option<Gd<Material>>,
    paints: Vec<Paint>,
    built_in: [Option<Gd<SkidMarkRibbonLook>>; SurfaceKind::ALL.len()],
    /// The count of edits that the paints are up to date with.
    seen_edits: Option<u64>,
}

impl Palette {
    pub fn set_rubber(&mut self, rubber: Option<Gd<Material>>) {
        (self.rubber, self.seen_edits) = (rubber, None);
    }

    /// Holds the look for a surface: a user's `entry` if there is one, or else `kind`'s. Returns
    /// what a sheet calls it, and its settings, unless the surface takes no marks.
    pub fn choose(
        &mut self,
        entry: Option<Option<Gd<SkidMarkRibbonLook>>>,
        kind: Option<SurfaceKind>,
    ) -> Option<(i64, MarkLook)> {
        let resource = match &entry {
            Some(entry) => entry.as_ref()?,
            None => {
                let kind = kind?;
                self.built_in[kind as usize].get_or_insert_with(|| SkidMarkRibbonLook::of(kind))
            }
        };
        let key = resource.instance_id_unchecked().to_i64();
        let is_current = self.seen_edits == Some(look::edit_count());
        let look = match self.paints.iter().find(|paint| paint.key == key) {
            Some(paint) if is_current => paint.look,
            Some(_) => resource.bind().look,
            None => {
                let paint = Paint::new(resource.clone(), self.rubber.as_ref());
                let look = paint.look;
                self.paints.push(paint);
                look
            }
        };
        Some((key, look))
    }

    pub fn material(&self, key: i64) -> Option<&Gd<Material>> {
        let paint = self.paints.iter().find(|paint| paint.key == key);
        paint.map(|paint| &paint.material)
    }

    /// Picks up edits to the looks. Returns whether any has another material now.
    pub fn refresh(&mut self, marks: &MarkRing) -> bool {
        if self.paints.len() > TIDY_COUNT {
            let in_use: HashSet<_> = marks.keys().map(|page_key| page_key.look).collect();
            self.paints.retain(|paint| in_use.contains(&paint.key));
        }
        let edits = look::edit_count();
        if self.seen_edits.replace(edits) == Some(edits) {
            return false;
        }
        let mut has_changed = false;
        for paint in &mut self.paints {
            let fresh = Paint::new(paint.resource.clone(), self.rubber.as_ref());
            has_changed |= fresh.material != paint.material;
            *paint = fresh;
        }
        has_changed
    }
}

impl Paint {
    fn new(mut resource: Gd<SkidMarkRibbonLook>, rubber: Option<&Gd<Material>>) -> Self {
        let material = resource.bind_mut().drawn_with(rubber);
        let look = resource.bind().look;
        Self {
            key: resource.instance_id().to_i64(),
            resource,
            look,
            material,
        }
    }
}
