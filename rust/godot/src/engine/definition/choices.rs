//! The order of each of a layout's choices, which is that of its constants.

use backroads_engine::layout::{Arrangement, Collectors, CrankPlane};
use backroads_engine::spec::BuiltInResponse;

use crate::support::properties::Choice;

impl Choice for Arrangement {
    const OPTIONS: &[Self] = &[Self::Inline, Self::V, Self::Flat, Self::Radial];
}

impl Choice for CrankPlane {
    const OPTIONS: &[Self] = &[Self::Cross, Self::Flat];
}

impl Choice for Collectors {
    const OPTIONS: &[Self] = &[Self::Single, Self::PerBank, Self::PerCylinder];
}

impl Choice for BuiltInResponse {
    const OPTIONS: &[Self] = &[
        Self::Sport,
        Self::Mild,
        Self::MildReverberant,
        Self::Open,
        Self::Sharp,
    ];
}
