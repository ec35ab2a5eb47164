//! Why a junction cannot be built.

/// Why a junction cannot be built. Numbers count the roads given, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JunctionError {
    /// The place to look near is not finite.
    Nowhere,
    /// Only this many arms lead away from it.
    TooFewArms(usize),
    /// More than [`MAX_ARMS`](super::MAX_ARMS) do.
    TooManyArms,
    /// This road does not come within reach of where the others meet.
    OutOfReach(usize),
    /// This road is neither a Road nor a Wood Board.
    NoSlab(usize),
    /// This road is scaled or mirrored, or its pose is not finite.
    Distorted(usize),
    /// This road slopes or banks by over 45°.
    Steep(usize),
    /// This road ends before it is clear of the others.
    TooShort(usize),
    /// Arms of these roads do not part.
    Overlap(usize, usize),
    /// Its outline crosses itself.
    Tangled,
}

impl JunctionError {
    /// What is wrong and its cure, given a way to name a road.
    pub fn describe(self, name: impl Fn(usize) -> String) -> String {
        match self {
            Self::Nowhere => "Its position is not finite. Put it where its roads meet.".into(),
            Self::TooFewArms(count) => format!(
                "It needs three or more arms, and has {count}. Move it to where roads meet, raise \
                 `reach`, or list them in `roads`. A road that runs through gives two arms."
            ),
            Self::TooManyArms => format!(
                "It has over {} arms. Lower `reach`, or list fewer in `roads`.",
                super::MAX_ARMS
            ),
            Self::OutOfReach(road) => format!(
                "{} does not meet the other roads. Bring it to them at their height, raise \
                 `reach`, or take it out of `roads`.",
                name(road)
            ),
            Self::NoSlab(road) => format!(
                "{} cannot be joined. Set its `algorithm` to Road or Wood Board, or take it out \
                 of `roads`.",
                name(road)
            ),
            Self::Distorted(road) => format!(
                "{} cannot be joined. Give it a finite transform with a scale of 1.",
                name(road)
            ),
            Self::Steep(road) => format!(
                "{} slopes or banks by over 45° here. Level its way points.",
                name(road)
            ),
            Self::TooShort(road) => format!(
                "{} ends before it is clear of the other roads. Make it longer, or end it on \
                 them.",
                name(road)
            ),
            Self::Overlap(one, other) => format!(
                "The arms of {} and {} overlap. Turn them to leave 15° or more apart.",
                name(one),
                name(other)
            ),
            Self::Tangled => "Its arms overlap. Aim them at one point, and keep them from \
                              bending into each other near it."
                .into(),
        }
    }
}
