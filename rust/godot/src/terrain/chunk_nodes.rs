//! Keeps a node for each chunk that the streamer has built.

use backroads_base::WorldPosition;
use backroads_terrain::{ChunkChange, ChunkEvent, ChunkKey, ChunkLayout};
use godot::classes::MeshInstance3D;
use godot::prelude::*;

use super::chunk::{ChunkMesh, QuadTreeTerrainChunk};
use super::materials::{MaterialSettings, TerrainMaterials};
use crate::compat::saved_surface::Indices;
use crate::support::generated::{Generated, Pieces};
use crate::support::signal;

pub struct ChunkNodes {
    pieces: Pieces<ChunkKey, MeshInstance3D, ChunkMesh>,
    materials: TerrainMaterials,
    /// The triangles that all chunks share.
    indices: Option<Indices>,
}

impl ChunkNodes {
    pub fn new() -> Self {
        Self {
            pieces: Pieces::default(),
            materials: TerrainMaterials::new(),
            indices: None,
        }
    }

    pub fn nodes(&mut self) -> impl Iterator<Item = Gd<QuadTreeTerrainChunk>> {
        self.pieces.living().map(|(node, _)| node.clone().cast())
    }

    pub fn follow_origin(&mut self, origin_m: WorldPosition) {
        if self.pieces.follow_origin(origin_m) {
            self.materials.set_uniforms(origin_m);
        }
    }

    pub fn set_materials(&mut self, settings: MaterialSettings, origin_m: WorldPosition) {
        if self.materials.set(settings) {
            self.materials.set_uniforms(origin_m);
            for (node, mesh) in self.pieces.living() {
                mesh.set_materials(node, &self.materials);
            }
        }
    }

    /// Adding children runs scripts.
    pub fn apply(&mut self, terrain: &mut Gd<Node3D>, layout: &ChunkLayout, event: ChunkEvent) {
        match event {
            ChunkEvent::Triangles(indices, count) => {
                self.indices = Some(Indices::new(&indices, count))
            }
            ChunkEvent::Built(key, streams) => {
                let indices = self.indices.as_ref().expect("the triangles come first");
                let (mut node, mut mesh) = ChunkMesh::with_node(layout, key, &streams, indices);
                // A rebuilt chunk is a new node, so that scripts scatter on the new ground.
                if let Some(old) = self.pieces.remove(&key) {
                    mesh.draw(&mut node, old.1.morph);
                    remove(terrain, old);
                }
                mesh.set_materials(&mut node, &self.materials);
                let (argument, centre_m) = (node.to_variant(), layout.centre_m(key));
                let centre_m = WorldPosition::new(centre_m.x, 0.0, centre_m.y);
                self.pieces.insert(terrain, key, node, centre_m, mesh);
                signal::emit_later(terrain, "chunk_added", &[argument]);
            }
            ChunkEvent::Changed(key, ChunkChange::Show(morph)) => self.draw(key, Some(morph)),
            ChunkEvent::Changed(key, ChunkChange::Hide) => self.draw(key, None),
            ChunkEvent::Changed(key, ChunkChange::Remove) => {
                (self.pieces.remove(&key).into_iter()).for_each(|old| remove(terrain, old));
            }
            ChunkEvent::Cleared => {
                let pieces = std::mem::take(&mut *self.pieces);
                pieces.into_values().for_each(|old| remove(terrain, old));
            }
        }
    }

    fn draw(&mut self, key: ChunkKey, morph: Option<f64>) {
        if let Some((piece, mesh)) = self.pieces.get_mut(&key)
            && let Some(node) = piece.node()
        {
            mesh.draw(node, morph);
        }
    }
}

/// It stays in the tree until the frame ends, so that the signal's handlers find its children there.
fn remove(terrain: &Gd<Node3D>, (mut piece, mut mesh): (Generated<MeshInstance3D>, ChunkMesh)) {
    if let Some(node) = piece.node() {
        signal::emit_later(terrain, "chunk_removed", vslice![*node]);
        mesh.draw(node, None);
        node.queue_free();
    }
}
