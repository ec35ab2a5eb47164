//! Custom Vertices: the user's own outlines.

use backroads_base::{InvalidValue, check};
use glam::DVec2;

use crate::section::{CrossSection, SectionPoint, StripKind};
use crate::settings::MAX_SIZE_M;
use crate::{RoadPart, ShapeWarning};

const MAX_VERTICES: f64 = 1024.0;

/// Vertices closer than this are in one place.
const WELD_M: f64 = 1e-5;

/// An outline with a material of its own. An edge that runs toward +X faces +Y.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VertexGroup {
    /// Its corners, in order.
    pub vertices_m: Vec<DVec2>,
    /// U at each corner. With none, U runs from 0 to 1 by distance.
    pub uvs: Vec<f64>,
    /// Whether shading runs on round its corners. One that is given twice stays sharp.
    pub is_smooth: bool,
}

impl VertexGroup {
    /// Names the first setting that cannot be used.
    pub fn check(&self) -> Result<(), InvalidValue> {
        check::within(
            "vertices.size()",
            self.vertices_m.len() as f64,
            0.0..=MAX_VERTICES,
        )?;
        let coordinates = self.vertices_m.iter().flat_map(DVec2::to_array);
        let uvs = self.uvs.iter().map(|&u| ("uvs", u));
        for (name, value) in coordinates.map(|at_m| ("vertices", at_m)).chain(uvs) {
            check::within(name, value, -MAX_SIZE_M..=MAX_SIZE_M)?;
        }
        Ok(())
    }

    fn uvs_by_distance(&self) -> Vec<f64> {
        let mut distances_m = vec![0.0];
        for (index, edge) in self.vertices_m.windows(2).enumerate() {
            distances_m.push(distances_m[index] + edge[0].distance(edge[1]));
        }
        let girth_m = distances_m[distances_m.len() - 1];
        distances_m.iter().map(|at_m| at_m / girth_m).collect()
    }
}

pub fn section(groups: &[VertexGroup], warnings: &mut Vec<ShapeWarning>) -> CrossSection {
    let mut section = CrossSection::default();
    if groups.is_empty() {
        warnings.push(ShapeWarning::NoGroups);
    }
    let starts_m = groups.iter().filter_map(|group| group.vertices_m.first());
    for (number, group) in groups.iter().enumerate() {
        let vertices_m = &group.vertices_m;
        let is_edge = |to: usize| vertices_m[to - 1].distance(vertices_m[to]) > WELD_M;
        let edges: Vec<_> = (1..vertices_m.len()).filter(|&to| is_edge(to)).collect();
        if edges.is_empty() {
            ShapeWarning::EmptyGroup(number).add_to(warnings);
            continue;
        }
        let is_end = |start_m: &DVec2| start_m.distance(vertices_m[vertices_m.len() - 1]) <= WELD_M;
        if !starts_m.clone().any(is_end) {
            ShapeWarning::OpenGroup(number).add_to(warnings);
        }
        let has_uvs = group.uvs.len() == vertices_m.len();
        if !has_uvs && !group.uvs.is_empty() {
            ShapeWarning::UvCount(number).add_to(warnings);
        }
        let uvs = if has_uvs {
            group.uvs.clone()
        } else {
            group.uvs_by_distance()
        };
        if let Some(&vertex) = edges.iter().find(|&&to| uvs[to - 1] == uvs[to]) {
            let group = number;
            ShapeWarning::SharedUv { group, vertex }.add_to(warnings);
        }

        for run in edges.chunk_by(|edge, next| group.is_smooth && edge + 1 == *next) {
            let is_loop = run.len() == vertices_m.len() - 1 && is_end(&vertices_m[0]);
            let points = (run[0] - 1..=run[run.len() - 1]).map(|index| {
                SectionPoint::scaled(vertices_m[index], vertices_m[index], uvs[index])
            });
            let finish = if is_loop {
                StripKind::Loop
            } else {
                StripKind::Plain
            };
            section.add(RoadPart::Custom(number), finish, points);
        }
    }
    section
}
