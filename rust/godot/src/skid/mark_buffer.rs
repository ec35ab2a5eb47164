//! One budget of marks, and its drawing. A ribbon in a level has one to itself.

use std::cell::RefCell;
use std::rc::Rc;

use backroads_skid::marks::MarkStore;
use godot::classes::{Material, World3D};
use godot::prelude::*;

use super::page_meshes::{PageMeshes, PageWriter};
use super::palette::LookPalette;
use crate::convert::node_of;
use crate::support::node_link::NodeLink;
use crate::world;

pub type MarkBufferRef = Rc<RefCell<MarkBuffer>>;

/// The settings of a ribbon that hold for a whole buffer.
pub struct MarkBufferSettings {
    pub budget: usize,
    /// Zero for none.
    pub lifetime_s: f64,
    pub layers: u32,
    pub material: Option<Gd<Material>>,
}

impl Default for MarkBufferSettings {
    fn default() -> Self {
        Self {
            budget: 16_384,
            lifetime_s: 0.0,
            layers: 1,
            material: None,
        }
    }
}

pub struct MarkBuffer {
    pub store: MarkStore,
    pub looks: LookPalette,
    /// The node that keeps a shared buffer when its ribbons have gone.
    pub keeper: NodeLink,
    /// Present while it is in a running game's world.
    meshes: Option<PageMeshes>,
    layers: u32,
    is_visible: bool,
}

impl MarkBuffer {
    pub fn new(settings: &MarkBufferSettings) -> MarkBufferRef {
        let mut buffer = Self {
            store: MarkStore::new(settings.budget),
            looks: LookPalette::default(),
            keeper: NodeLink::default(),
            meshes: None,
            layers: settings.layers,
            is_visible: true,
        };
        buffer.apply(settings);
        Rc::new(RefCell::new(buffer))
    }

    /// Takes all but the budget.
    pub fn apply(&mut self, settings: &MarkBufferSettings) {
        let lifetime_s = Some(settings.lifetime_s).filter(|&lifetime_s| lifetime_s > 0.0);
        self.store.ring.set_lifetime(lifetime_s);
        self.looks.set_rubber(settings.material.clone());
        self.layers = settings.layers;
        self.restyle();
    }

    /// Runs one of the store's ways to change its budget, which says whether it did.
    pub fn change_budget(&mut self, change: impl FnOnce(&mut MarkStore) -> bool) {
        if change(&mut self.store) {
            self.show_in(self.world().cloned());
            self.draw();
        }
    }

    pub fn show_in(&mut self, world: Option<Gd<World3D>>) {
        self.store.ring.redraw();
        self.meshes = world.map(|world| PageMeshes::new(world, self.store.ring.page_quads()));
    }

    pub fn set_visible(&mut self, is_visible: bool) {
        if std::mem::replace(&mut self.is_visible, is_visible) != is_visible {
            self.restyle();
        }
    }

    /// Moves the pages to the origin of its world. No vertex changes.
    pub fn follow_origin(&mut self) {
        let origin_m = self.world().map(world::origin_of_m).unwrap_or_default();
        if std::mem::replace(&mut self.store.origin_m, origin_m) != origin_m {
            self.restyle();
        }
    }

    /// Removes the marks of the parts that have left its world.
    pub fn drop_lost_parts(&mut self) {
        let world = self.world().cloned();
        let world_of = |part| world::around(&*node_of::<Node>(part)?);
        if self.store.drop_lost_parts(|part| world_of(part) != world) {
            self.draw();
        }
    }

    /// Ages the marks by one frame, and draws them.
    pub fn advance(&mut self, dt_s: f64) {
        self.store.ring.advance(dt_s);
        self.draw();
    }

    pub fn clear(&mut self) {
        self.store.ring.clear();
        self.draw();
    }

    fn world(&self) -> Option<&Gd<World3D>> {
        self.meshes.as_ref().map(|meshes| &meshes.world)
    }

    fn restyle(&mut self) {
        self.store.ring.restyle();
        self.draw();
    }

    fn draw(&mut self) {
        if let Some(meshes) = &mut self.meshes {
            self.looks.refresh(&mut self.store.ring);
            self.store.ring.flush(&mut PageWriter {
                meshes,
                looks: &self.looks,
                origin_m: self.store.origin_m,
                layers: self.layers,
                is_visible: self.is_visible,
            });
        }
    }
}
