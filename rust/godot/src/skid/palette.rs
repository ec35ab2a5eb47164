//! Reads the looks that marks are drawn with, and notices their edits.

use backroads_base::SurfaceKind;
use backroads_skid::marks::{MarkLook, MarkRing, Palette, PaletteEntry};
use godot::classes::Material;

use super::look::SkidMarkRibbonLook;
use crate::support::changes::Dirty;
use crate::support::prelude::*;

/// A look's resource, and what draws it now.
type LookMaterial = (Gd<SkidMarkRibbonLook>, Gd<Material>);

#[derive(Default)]
pub struct LookPalette {
    /// The ribbon's own material.
    rubber: Option<Gd<Material>>,
    palette: Palette<LookMaterial>,
    built_in: [Option<Gd<SkidMarkRibbonLook>>; SurfaceKind::ALL.len()],
    edits: Dirty,
}

impl LookPalette {
    pub fn set_rubber(&mut self, rubber: Option<Gd<Material>>) {
        self.rubber = rubber;
        self.edits.mark(());
    }

    /// Holds the look for a surface: a user's `entry` if there is one, or else `kind`'s. Returns
    /// its id and its settings, unless the surface takes no marks.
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
        let id = resource.instance_id_unchecked().to_i64();
        match self.palette.get(id) {
            // Binding a resource would cost more than the rest of a point.
            Some(entry) if !self.edits.is_marked() => return Some((id, entry.look)),
            Some(_) => {}
            None => {
                (self.palette).insert(read(resource.clone(), self.rubber.as_ref(), &self.edits))
            }
        }
        Some((id, resource.bind().look))
    }

    pub fn material(&self, id: i64) -> Option<&Gd<Material>> {
        self.palette.get(id).map(|entry| &entry.material.1)
    }

    /// Picks up edits to the looks, and has the pages take any new material.
    pub fn refresh(&mut self, marks: &mut MarkRing) {
        self.palette.tidy(marks);
        if !self.edits.take().is_empty() {
            for entry in self.palette.entries_mut() {
                let fresh = read(entry.material.0.clone(), self.rubber.as_ref(), &self.edits);
                if std::mem::replace(entry, fresh).material != entry.material {
                    marks.restyle();
                }
            }
        }
    }
}

fn read(
    resource: Gd<SkidMarkRibbonLook>,
    rubber: Option<&Gd<Material>>,
    edits: &Dirty,
) -> PaletteEntry<LookMaterial> {
    let mut handle = resource.clone();
    let mut look = handle.bind_mut();
    look.revision().subscribe(edits, ());
    PaletteEntry {
        id: resource.instance_id().to_i64(),
        look: look.look,
        material: (resource, look.drawn_with(rubber)),
    }
}
