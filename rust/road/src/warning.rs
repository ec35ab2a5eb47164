//! What is odd about a road's shape, each with its cure.

/// A shape that is probably not what its author wanted. Numbers count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ShapeWarning {
    /// Pitch together with a turn or a climb.
    #[error(
        "`bend_degrees.x` together with `bend_degrees.y` or `end_height` gives odd shapes. \
         To climb through a turn, use `end_height` alone."
    )]
    MixedBend,
    /// The section reached past the centre of a bend, and was squeezed.
    #[error(
        "A bend is too tight for the road's width or thickness, so its inner edge is pinched. \
         Raise `length`, lower `bend_degrees`, or move the way points apart."
    )]
    Pinched,
    /// A segment runs backwards through one of its rings.
    #[error(
        "The road doubles back within one segment. Raise `segments`, or lower `bend_degrees`, \
         `end_offset` or `end_height`. Turn each way point's +Z along the road, or turn on its \
         `auto_heading`."
    )]
    DoublesBack,
    /// The hollow of the top reaches the bottom.
    #[error(
        "`concave` or `end_concave` cuts through the road's underside. Make `thickness` greater \
         than both."
    )]
    HollowedThrough,
    /// A ring has no area.
    #[error(
        "`rotation_segments` is too low, so nothing is built. A full ring needs 3 or more, and \
         each side of a slice must span less than 180°."
    )]
    TooFewSides,
    /// A Tube's two angles are the same.
    #[error("`slice` starts and ends at one angle, so nothing is built. (0, 180) is a half-pipe.")]
    EmptySlice,
    /// A Tube's wall reaches its axis.
    #[error("The wall fills the tube. Make `thickness` less than `radius` and `end_radius`.")]
    WallTooThick,
    /// Rail with no rails.
    #[error("`offsets` is empty, so nothing is built. Add the centre of each rail.")]
    NoRails,
    /// Custom Vertices with no groups.
    #[error("`vertex_groups` is empty, so nothing is built. Add a RoadGeneratorVertexGroup.")]
    NoGroups,
    /// A group has no edge.
    #[error("Vertex group {0} is left out. Give it two or more `vertices` in different places.")]
    EmptyGroup(usize),
    /// A group's lists differ in length.
    #[error("Vertex group {0} needs one of `uvs` for each of its `vertices`, or none at all.")]
    UvCount(usize),
    /// A group's outline has a gap.
    #[error(
        "The first and last vertices of vertex group {0} do not connect, which leaves a gap. \
         End it where it, or another group, starts."
    )]
    OpenGroup(usize),
    /// A face has no width in its texture.
    #[error(
        "Vertex {vertex} of vertex group {group} shares its UV with the one before, which smears \
         the texture. Give each its own."
    )]
    SharedUv {
        /// The group's number.
        group: usize,
        /// The later of the two vertices.
        vertex: usize,
    },
    /// Way points give no span.
    #[error(
        "A road needs two or more way points in a row, so `length` and `bend_degrees` shape this \
         one. Add a way point."
    )]
    TooFewWayPoints,
    /// A span has no length.
    #[error(
        "Way point {0} is in the same place as its neighbour, and is left out. Move or delete it."
    )]
    RepeatedWayPoint(usize),
    /// A way point's numbers cannot be used.
    #[error(
        "Way point {0} is left out. Give it a finite position within 20,000 km and a rotation, \
         and a `scale.x` of 0.001 or more."
    )]
    BadWayPoint(usize),
    /// An entry of the list of way points names none.
    #[error("Entry {0} of `way_points` is empty or was freed. Fill or remove it.")]
    MissingWayPoint(usize),
    /// It has way points that it does not follow.
    #[error("Its way points are not in use. Turn on `auto_collect`, or list them.")]
    UnusedWayPoints,
    /// There are more groups than a mesh has surfaces.
    #[error("Only the first {0} of `vertex_groups` are built. Join some.")]
    TooManyGroups(usize),
    /// The mesh would exhaust memory.
    #[error(
        "The way points are not used, since the road would have over 16 million vertices or \
         20,000 km. Lower `segments` or `rotation_segments`, or divide it among several roads."
    )]
    TooLarge,
    /// The same, for a road with no way points.
    #[error(
        "Only a stub is built, since the road would have over 16 million vertices. Lower `length`, \
         `segments` or `rotation_segments`, or divide it among several roads."
    )]
    CourseTooLarge,
}

impl ShapeWarning {
    /// Adds it to `list`, unless that has one of its kind.
    pub fn add_to(self, list: &mut Vec<Self>) {
        let kind = std::mem::discriminant(&self);
        if list
            .iter()
            .all(|other| std::mem::discriminant(other) != kind)
        {
            list.push(self);
        }
    }
}
