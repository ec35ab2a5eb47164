//! Keeps a node for each chunk that the streamer has built.

use backroads_base::WorldPosition;
use backroads_terrain::{
    ChunkChange, ChunkEvent, ChunkKey, ChunkLayout, ChunkShape, ChunkStreamer, ChunkStreams,
    StreamingFrame,
};
use glam::DVec3;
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
    layout: ChunkLayout,
    has_skirts: bool,
    /// The triangles that all chunks of that layout share.
    indices: Indices,
}

impl ChunkNodes {
    pub fn new(layout: ChunkLayout) -> Self {
        Self {
            pieces: Pieces::default(),
            materials: TerrainMaterials::new(),
            layout,
            has_skirts: true,
            indices: indices(&layout, true),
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

    /// Runs one frame of `streamer`. Adding children runs scripts.
    pub fn stream(
        &mut self,
        terrain: &mut Gd<Node3D>,
        streamer: &mut ChunkStreamer,
        frame: &StreamingFrame,
    ) {
        if (self.layout, self.has_skirts) != (frame.snapshot.layout, frame.has_skirts) {
            (self.layout, self.has_skirts) = (frame.snapshot.layout, frame.has_skirts);
            self.indices = indices(&self.layout, self.has_skirts);
        }
        streamer.update(frame, |event| match event {
            ChunkEvent::Built(key, streams) => self.add(terrain, key, &streams),
            ChunkEvent::Changed(key, ChunkChange::Show(morph)) => self.draw(key, Some(morph)),
            ChunkEvent::Changed(key, ChunkChange::Hide) => self.draw(key, None),
            ChunkEvent::Changed(key, ChunkChange::Remove) => {
                (self.pieces.remove(&key).into_iter()).for_each(|old| remove(terrain, old));
            }
            ChunkEvent::Cleared => {
                (std::mem::take(&mut *self.pieces).into_values())
                    .for_each(|old| remove(terrain, old));
            }
        });
    }

    fn add(&mut self, terrain: &mut Gd<Node3D>, key: ChunkKey, streams: &ChunkStreams) {
        let (mut node, mut mesh) = ChunkMesh::with_node(&self.layout, key, streams, &self.indices);
        // A rebuilt chunk is a new node, so that scripts scatter on the new ground.
        if let Some(old) = self.pieces.remove(&key) {
            mesh.draw(&mut node, old.1.morph);
            remove(terrain, old);
        }
        mesh.set_materials(&mut node, &self.materials);
        let (argument, centre_m) = (node.to_variant(), self.layout.centre_m(key));
        let centre_m = DVec3::new(centre_m.x, 0.0, centre_m.y);
        self.pieces.insert(terrain, key, node, centre_m, mesh);
        signal::emit_later(terrain, "chunk_added", &[argument]);
    }

    fn draw(&mut self, key: ChunkKey, morph: Option<f64>) {
        if let Some((piece, mesh)) = self.pieces.get_mut(&key)
            && let Some(node) = piece.node()
        {
            mesh.draw(node, morph);
        }
    }
}

fn indices(layout: &ChunkLayout, has_skirts: bool) -> Indices {
    let indices = ChunkShape::indices(layout, has_skirts);
    Indices::new(&indices, ChunkShape::vertex_count(layout))
}

/// It stays in the tree until the frame ends, so that the signal's handlers find its children there.
fn remove(terrain: &Gd<Node3D>, (mut piece, mut mesh): (Generated<MeshInstance3D>, ChunkMesh)) {
    if let Some(node) = piece.node() {
        signal::emit_later(terrain, "chunk_removed", vslice![*node]);
        mesh.draw(node, None);
        node.queue_free();
    }
}
