//! A surface as the bytes that a GPU reads.

use backroads_base::streams;

use crate::MeshSurface;

impl MeshSurface {
    /// The bytes of a vertex in [`Self::write_vertices`].
    pub const VERTEX_BYTES: usize = 20;
    /// The bytes of a vertex in [`Self::write_attributes`].
    pub const ATTRIBUTE_BYTES: usize = 24;

    /// Every position, and then every normal with its tangent.
    pub fn write_vertices(&self, bytes: &mut [u8]) {
        let frames = streams::write_positions(&self.mesh.positions_m, bytes);
        streams::write_frames(&self.mesh.normals, &self.tangents, frames);
    }

    /// Each vertex's texture coordinates with its layout.
    pub fn write_attributes(&self, bytes: &mut [u8]) {
        let slots = bytes.as_chunks_mut::<{ Self::ATTRIBUTE_BYTES }>().0;
        for (slot, (uv, layout_m)) in slots
            .iter_mut()
            .zip(self.mesh.uvs.iter().zip(&self.layout_m))
        {
            streams::write_floats(&uv.to_array(), &mut slot[..8]);
            streams::write_floats(&layout_m.to_array(), &mut slot[8..]);
        }
    }
}
