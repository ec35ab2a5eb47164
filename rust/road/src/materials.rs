//! Which material each part of a road takes: the user's own `M`, or else a built-in shader.

use crate::{Algorithm, AlgorithmValues, RoadPart};

const SHOULDER_COLOURS: [(&str, u32); 7] = [
    ("dirt", 0x6b553f),
    ("gravel", 0x8a8172),
    ("grass", 0x4f6b33),
    ("rock", 0x77736e),
    ("sand", 0xbfa878),
    ("snow", 0xe6ebf0),
    ("ice", 0xb4cfdc),
];

/// The user's materials and markings.
#[derive(Clone, PartialEq)]
pub struct Appearance<M> {
    pub(crate) main: Option<M>,
    pub(crate) sides: Option<M>,
    pub(crate) shoulder: Option<M>,
    pub(crate) kerb: Option<M>,
    pub(crate) guard_rail: Option<M>,
    pub(crate) lane_count: i64,
    pub(crate) markings: i64,
    pub(crate) marked_corners: u32,
    /// What tyres find on the shoulders, which also gives their colour.
    pub shoulder_surface: String,
}

impl<M> Default for Appearance<M> {
    fn default() -> Self {
        Self {
            main: None,
            sides: None,
            shoulder: None,
            kerb: None,
            guard_rail: None,
            lane_count: 2,
            markings: 1,
            marked_corners: 0b1111,
            shoulder_surface: "tarmac".into(),
        }
    }
}

/// One of the addon's shaders.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum BuiltInShader {
    Asphalt,
    Concrete,
    Steel,
    Wood,
}

/// The value of a shader's parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Uniform {
    Flag(bool),
    Integer(i64),
    Number(f64),
    Rgb(u32),
}

type Uniforms = Vec<(&'static str, Uniform)>;

/// All that decides a road's materials.
#[derive(Clone, PartialEq)]
pub struct RoadStyle<M> {
    algorithm: Algorithm,
    appearance: Appearance<M>,
    custom: Vec<Option<M>>,
    open_edges: u32,
    has_verge: bool,
}

impl<M> Default for RoadStyle<M> {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::default(),
            appearance: Appearance::default(),
            custom: Vec::new(),
            open_edges: 0,
            has_verge: false,
        }
    }
}

impl<M: Clone> RoadStyle<M> {
    /// `custom` are the materials of the vertex groups or sub-meshes.
    pub fn new(values: &AlgorithmValues<M>, custom: Vec<Option<M>>) -> Self {
        Self {
            algorithm: values.shape.algorithm,
            appearance: values.appearance.clone(),
            custom,
            open_edges: values.shape.open_edges,
            has_verge: values.shape.shoulder_width_m > 0.0 || values.shape.use_kerbs,
        }
    }

    /// The material that the user has given `part`, if any.
    pub fn own_material(&self, part: RoadPart) -> Option<M> {
        match part {
            RoadPart::Main => &self.appearance.main,
            RoadPart::Sides => &self.appearance.sides,
            RoadPart::Shoulder => &self.appearance.shoulder,
            RoadPart::Kerb => &self.appearance.kerb,
            RoadPart::GuardRail => &self.appearance.guard_rail,
            RoadPart::Custom(number) => self.custom.get(number)?,
        }
        .clone()
    }

    /// The shader for `part`, and the parameters that differ from its defaults. With none, every
    /// road can share one material.
    pub fn built_in(&self, part: RoadPart) -> (BuiltInShader, Uniforms) {
        use BuiltInShader::{Asphalt, Concrete, Steel, Wood};
        let concrete = |name, size_m| (Concrete, vec![(name, Uniform::Number(size_m))]);
        match (part, self.algorithm) {
            (RoadPart::Main, Algorithm::Road | Algorithm::Corner) => (Asphalt, self.lanes()),
            (RoadPart::Shoulder, _) => (Asphalt, self.shoulder()),
            (RoadPart::Kerb, _) => concrete("joint_spacing_m", 1.0),
            (RoadPart::GuardRail, _) | (_, Algorithm::Rail) => (Steel, Vec::new()),
            (_, Algorithm::WoodBoard) => (Wood, Vec::new()),
            (RoadPart::Main, Algorithm::Tube) => concrete("stripe_width_m", 0.2),
            _ => (Concrete, Vec::new()),
        }
    }

    fn lanes(&self) -> Uniforms {
        let (own, plain) = (&self.appearance, Appearance::<M>::default());
        let mut uniforms = Vec::new();
        if own.lane_count != plain.lane_count {
            uniforms.push(("lane_count", Uniform::Integer(own.lane_count)));
        }
        if own.markings != plain.markings {
            uniforms.push(("markings", Uniform::Integer(own.markings)));
        }
        if self.has_verge {
            uniforms.push(("edge_line_inset_m", Uniform::Number(0.12)));
        }
        if self.algorithm == Algorithm::Corner {
            uniforms.extend([
                ("is_corner", Uniform::Flag(true)),
                ("open_edges", Uniform::Integer(self.open_edges.into())),
                (
                    "marked_corners",
                    Uniform::Integer(own.marked_corners.into()),
                ),
            ]);
        }
        uniforms
    }

    fn shoulder(&self) -> Uniforms {
        let surface = &self.appearance.shoulder_surface;
        let known = SHOULDER_COLOURS.iter().find(|(name, _)| surface == name);
        let (rgb, coarseness) = known.map_or((0x4a4947, 1.0), |&(_, rgb)| (rgb, 3.0));
        vec![
            ("asphalt_color", Uniform::Rgb(rgb)),
            ("coarseness", Uniform::Number(coarseness)),
            ("markings", Uniform::Integer(0)),
        ]
    }
}
