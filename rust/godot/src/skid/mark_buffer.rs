//! One budget of marks, and its drawing. A ribbon in a level has one to itself.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use backroads_base::{MeshData, WorldPosition};
use backroads_skid::marks::{BoundingBox, MarkEdge, MarkRing};
use glam::{DAffine3, Vec2};
use godot::classes::mesh::ArrayType;
use godot::classes::{Material, World3D};
use godot::obj::IndexEnum;
use godot::prelude::*;

use super::level_parts::Parts;
use super::moving_ground;
use super::page_meshes::{self, PageMeshes, View};
use super::palette::Palette;
use crate::origin;
use crate::support::node_link::NodeLink;

pub const DEFAULT_BUDGET: usize = 16_384;

pub type MarkBufferRef = Rc<RefCell<MarkBuffer>>;

/// The settings of a ribbon that hold for a whole board.
#[derive(Clone)]
pub struct MarkBufferSettings {
    /// Zero for none.
    pub lifetime_s: f64,
    pub layers: u32,
    pub material: Option<Gd<Material>>,
}

impl Default for MarkBufferSettings {
    fn default() -> Self {
        Self {
            lifetime_s: 0.0,
            layers: 1,
            material: None,
        }
    }
}

pub struct MarkBuffer {
    pub marks: MarkRing,
    /// Present while it is in a running game's world.
    drawing: Option<PageMeshes>,
    pub palette: Palette,
    /// The node that keeps a shared board when its ribbons have gone.
    pub keeper: NodeLink,
    /// What a shared board's marks go with.
    pub parts: Parts,
    /// The budget that each of its ribbons asks for.
    budgets: BTreeMap<InstanceId, usize>,
    view: View,
}

impl MarkBuffer {
    pub fn new(budget: usize, settings: &MarkBufferSettings) -> MarkBufferRef {
        let mut board = Self {
            marks: MarkRing::new(budget),
            drawing: None,
            palette: Palette::default(),
            keeper: NodeLink::default(),
            parts: Parts::default(),
            budgets: BTreeMap::new(),
            view: View {
                origin_m: WorldPosition::ZERO,
                layers: 1,
                is_visible: true,
            },
        };
        board.apply(settings);
        Rc::new(RefCell::new(board))
    }

    pub fn origin_m(&self) -> WorldPosition {
        self.view.origin_m
    }

    pub fn world(&self) -> Option<&Gd<World3D>> {
        self.drawing.as_ref().map(|drawing| &drawing.world)
    }

    /// Takes the largest budget that any of its ribbons asks for.
    pub fn ask_for(&mut self, ribbon: InstanceId, budget: usize) {
        self.budgets.insert(ribbon, budget);
        self.set_budget(self.budgets.values().copied().fold(budget, usize::max));
    }

    /// Like [`Self::ask_for`], but a newcomer never lowers the budget.
    pub fn admit(&mut self, ribbon: InstanceId, budget: usize) {
        self.budgets.insert(ribbon, budget);
        self.set_budget(budget.max(self.marks.budget()));
    }

    fn set_budget(&mut self, budget: usize) {
        if budget != self.marks.budget() {
            self.marks.resize(budget);
            self.show_in(self.world().cloned());
            self.draw();
        }
    }

    /// The budget stays as it is, so that a car that leaves takes no marks along.
    pub fn withdraw(&mut self, ribbon: InstanceId) {
        self.budgets.remove(&ribbon);
    }

    pub fn has_ribbons(&self) -> bool {
        !self.budgets.is_empty()
    }

    pub fn apply(&mut self, settings: &MarkBufferSettings) {
        let lifetime_s = Some(settings.lifetime_s).filter(|&lifetime_s| lifetime_s > 0.0);
        self.marks.set_lifetime(lifetime_s);
        self.palette.set_rubber(settings.material.clone());
        self.view.layers = settings.layers;
        self.redraw();
    }

    pub fn show_in(&mut self, world: Option<Gd<World3D>>) {
        self.drawing = world.map(|world| PageMeshes::new(world, &mut self.marks));
    }

    pub fn set_visible(&mut self, is_visible: bool) {
        if std::mem::replace(&mut self.view.is_visible, is_visible) != is_visible {
            self.redraw();
        }
    }

    /// Removes the marks of the parts that have left its world.
    pub fn drop_lost_parts(&mut self) {
        let world = self.world().cloned();
        let lost = self.parts.take_lost(world.as_ref());
        if !lost.is_empty() {
            self.marks.remove_parts(|part| lost.contains(&part));
            self.draw();
        }
    }

    /// Moves the pages to the origin of its world. No vertex changes.
    pub fn follow_origin(&mut self) {
        let origin_m = self.world().map(origin::origin_of_m).unwrap_or_default();
        if std::mem::replace(&mut self.view.origin_m, origin_m) != origin_m {
            self.redraw();
        }
    }

    /// Ages the marks by one frame, and draws them.
    pub fn advance(&mut self, dt_s: f64) {
        self.marks.advance(dt_s);
        self.draw();
    }

    pub fn clear(&mut self) {
        self.marks.clear();
        self.draw();
    }

    /// A box in the scene that holds every mark, with a millimetre to spare for rounding.
    pub fn bounds(&self) -> Aabb {
        let mut bounds = BoundingBox::EMPTY;
        for end_m in self.edges().flat_map(|edge| edge.ends_m()) {
            bounds.include(end_m, 0.001);
        }
        if bounds == BoundingBox::EMPTY {
            return Aabb::default();
        }
        page_meshes::aabb(bounds)
    }

    /// The marks as they lie in the scene now.
    pub fn mesh_arrays(&self) -> VarArray {
        let (mut mesh, mut colors) = (MeshData::default(), Vec::new());
        let (mut tangents, mut smears) = (PackedFloat32Array::new(), PackedVector2Array::new());
        for edge in self.edges() {
            for (u, end_m) in [0.0, 1.0].into_iter().zip(edge.ends_m()) {
                mesh.positions_m.push(end_m.as_vec3());
                mesh.normals.push(edge.normal);
                mesh.uvs.push(Vec2::new(u, edge.v));
                colors.push(Color::WHITE.with_alpha(edge.alpha));
                tangents.extend(edge.half_span_m.normalize_or_zero().extend(1.0).to_array());
                smears.push(Vector2::new(edge.smear, 0.0));
            }
        }
        let mut arrays = page_meshes::quad_arrays(mesh, &colors);
        arrays.set(ArrayType::TANGENT.to_index(), &tangents.to_variant());
        arrays.set(ArrayType::TEX_UV2.to_index(), &smears.to_variant());
        arrays
    }

    /// Both edges of each quad, in the scene.
    fn edges(&self) -> impl Iterator<Item = MarkEdge> {
        let placed = self.marks.quads().filter_map(|(page_key, quad)| {
            let frame = match page_key.ground {
                None => DAffine3::from_translation(-self.view.origin_m),
                Some(ground) => moving_ground::pose(&moving_ground::node_of(ground)?)?,
            };
            let turn = frame.matrix3.as_mat3();
            Some(quad.edges.map(|edge| MarkEdge {
                center_m: frame.transform_point3(edge.center_m),
                half_span_m: turn * edge.half_span_m,
                normal: turn * edge.normal,
                ..edge
            }))
        });
        placed.flatten()
    }

    fn redraw(&mut self) {
        self.drawing.iter_mut().for_each(PageMeshes::refresh);
        self.draw();
    }

    fn draw(&mut self) {
        if let Some(drawing) = &mut self.drawing {
            if self.palette.refresh(&self.marks) {
                drawing.refresh();
            }
            drawing.update(&mut self.marks, &self.palette, self.view);
        }
    }
}
