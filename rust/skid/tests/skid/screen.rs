//! Stand-ins for a renderer.

use std::collections::BTreeMap;

use backroads_base::Bounds;
use backroads_skid::marks::{MarkRing, MeshPage, PageKey, PageRenderer, VertexStream};
use glam::DVec3;

/// Counts what it is sent.
#[derive(Default)]
pub struct Meter {
    pub bytes: usize,
    pub writes: usize,
    pub opens: usize,
}

impl PageRenderer for Meter {
    fn open(&mut self, _: usize, _: &MeshPage) {
        self.opens += 1;
    }
    fn follow_ground(&mut self, _: usize, _: &MeshPage) -> bool {
        true
    }
    fn close(&mut self, _: usize) {}
    fn bound(&mut self, _: usize, _: Bounds) {}
    fn write(&mut self, _: usize, _: VertexStream, _: usize, bytes: &[u8]) {
        self.bytes += bytes.len();
        self.writes += 1;
    }
}

struct Mesh {
    content: Option<(PageKey, DVec3)>,
    bounds: Bounds,
    buffers: [Vec<u8>; 3],
}

/// Keeps what it is sent, as a graphics card would.
pub struct Screen {
    pub lost_ground: Option<i64>,
    page_quads: usize,
    meshes: BTreeMap<usize, Mesh>,
}

/// A quad as the screen shows it.
pub struct Drawn {
    pub page_key: PageKey,
    pub corners_m: [DVec3; 4],
    pub alphas: [f32; 2],
    pub is_in_bounds: bool,
}

impl Screen {
    pub fn new(marks: &MarkRing) -> Self {
        Self {
            lost_ground: None,
            page_quads: marks.page_quads(),
            meshes: BTreeMap::new(),
        }
    }

    pub fn drawn(&self) -> Vec<Drawn> {
        let mut drawn = Vec::new();
        for mesh in self.meshes.values() {
            let Some((page_key, anchor_m)) = mesh.content else {
                continue;
            };
            let [positions, _, attributes] = &mesh.buffers;
            for (corners, colors) in positions.chunks(48).zip(attributes.chunks(80)) {
                let floats = corners.as_chunks().0;
                let float = |index: usize| f64::from(f32::from_le_bytes(floats[index]));
                let offsets_m =
                    [0, 3, 6, 9].map(|x| DVec3::new(float(x), float(x + 1), float(x + 2)));
                if offsets_m != [DVec3::ZERO; 4] {
                    drawn.push(Drawn {
                        page_key,
                        corners_m: offsets_m.map(|offset_m| anchor_m + offset_m),
                        alphas: [3, 43].map(|alpha| f32::from(colors[alpha]) / 255.0),
                        is_in_bounds: offsets_m.iter().all(|&at_m| {
                            at_m.clamp(mesh.bounds.min_m, mesh.bounds.max_m)
                                .distance(at_m)
                                < 1e-4
                        }),
                    });
                }
            }
        }
        drawn
    }
}

impl PageRenderer for Screen {
    fn open(&mut self, index: usize, page: &MeshPage) {
        let mesh = self.meshes.entry(index).or_insert_with(|| Mesh {
            content: None,
            bounds: Bounds::EMPTY,
            buffers: [48, 32, 80].map(|size| vec![0; size * self.page_quads]),
        });
        mesh.content = Some((page.key, page.anchor_m));
    }

    fn follow_ground(&mut self, index: usize, page: &MeshPage) -> bool {
        assert!(page.key.ground.is_some() && self.meshes[&index].content.is_some());
        page.key.ground != self.lost_ground
    }

    fn close(&mut self, index: usize) {
        self.meshes.entry(index).and_modify(|it| it.content = None);
    }

    fn bound(&mut self, index: usize, bounds: Bounds) {
        self.meshes.get_mut(&index).unwrap().bounds = bounds;
    }

    fn write(&mut self, index: usize, buffer: VertexStream, first_quad: usize, bytes: &[u8]) {
        let stored = &mut self.meshes.get_mut(&index).unwrap().buffers[buffer as usize];
        stored[first_quad * buffer.quad_bytes()..][..bytes.len()].copy_from_slice(bytes);
    }
}
