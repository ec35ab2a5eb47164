//! The tracks of an `Animation` that set a position, and their keys.

use glam::DVec3;
use godot::classes::Animation;
use godot::classes::animation::TrackType;
use godot::prelude::*;

use crate::convert::{IntoCore, IntoGodot};

/// Holds, for each moved track, its keys as they were made and how far they have moved. So keys
/// are exact after a trip to 4,900 km and back.
const MOVES: &str = "_backroads_origin_moves";

/// A track that sets a node's position, or one axis of it.
#[derive(Clone)]
pub struct PositionTrack {
    pub index: i32,
    pub path: NodePath,
    pub is_global: bool,
    kind: TrackType,
    axis: Option<usize>,
}

impl PositionTrack {
    pub fn all_of(animation: &Gd<Animation>) -> Vec<Self> {
        let indices = 0..animation.get_track_count();
        indices.filter_map(|it| Self::at(animation, it)).collect()
    }

    fn at(animation: &Gd<Animation>, index: i32) -> Option<Self> {
        let kind = animation.track_get_type(index);
        if ![TrackType::POSITION_3D, TrackType::VALUE, TrackType::BEZIER].contains(&kind) {
            return None;
        }
        let path = animation.track_get_path(index);
        let (is_global, axis) = match (kind, path.get_subname_count()) {
            (TrackType::POSITION_3D, 0) => (false, None),
            // A bone's.
            (TrackType::POSITION_3D, _) | (_, 0) => return None,
            _ => parse(&path.get_concatenated_subnames().to_string())?,
        };
        Some(Self {
            index,
            path,
            is_global,
            kind,
            axis,
        })
    }

    /// A Bezier key is given as its value, since its handles are relative to that.
    pub fn keys(&self, animation: &Gd<Animation>) -> VarArray {
        let is_there = self.index < animation.get_track_count()
            && animation.track_get_type(self.index) == self.kind;
        let count = is_there.then(|| animation.track_get_key_count(self.index));
        let key = |key| match self.kind {
            TrackType::BEZIER => {
                (animation.bezier_track_get_key_value(self.index, key)).to_variant()
            }
            _ => animation.track_get_key_value(self.index, key),
        };
        (0..count.unwrap_or(0)).map(key).collect()
    }

    pub fn set_keys(&self, animation: &mut Gd<Animation>, keys: &VarArray) {
        for (key, value) in (0..).zip(keys.iter_shared()) {
            match self.kind {
                TrackType::BEZIER => {
                    animation.bezier_track_set_key_value(self.index, key, value.to());
                }
                _ => animation.track_set_key_value(self.index, key, &value),
            }
        }
    }

    /// Whether a move changes its keys.
    pub fn feels(&self, by_m: DVec3) -> bool {
        self.axis.map_or(by_m.length(), |axis| by_m[axis]) != 0.0
    }

    pub fn moved(&self, keys: &VarArray, by_m: DVec3) -> VarArray {
        let moved = |key: Variant| {
            let point = |point: Vector3| (point.into_core() + by_m).into_godot();
            if let Ok(position) = key.try_to::<Vector3>() {
                point(position).to_variant()
            } else if let Ok(pose) = key.try_to::<Transform3D>() {
                Transform3D::new(pose.basis, point(pose.origin)).to_variant()
            } else if let (Some(axis), Ok(value_m)) = (self.axis, key.try_to_relaxed::<f64>()) {
                let value_m = value_m + by_m[axis];
                let is_short = self.kind == TrackType::BEZIER;
                (if is_short {
                    f64::from(value_m as f32)
                } else {
                    value_m
                })
                .to_variant()
            } else {
                key
            }
        };
        keys.iter_shared().map(moved).collect()
    }

    /// Where its first key puts the node. An axis that it does not set is zero.
    pub fn first_position(&self, keys: &VarArray) -> Option<Vector3> {
        let key = keys.get(0)?;
        let Some(axis) = self.axis else {
            let pose = || key.try_to::<Transform3D>().ok().map(|pose| pose.origin);
            return key.try_to().ok().or_else(pose);
        };
        Some((DVec3::AXES[axis] * key.try_to_relaxed::<f64>().ok()?).into_godot())
    }

    /// The part of a move that it feels.
    pub fn felt_m(&self, by_m: DVec3) -> DVec3 {
        self.axis.map_or(by_m, |axis| by_m * DVec3::AXES[axis])
    }

    /// Moves the keys of `animation`, which must be a copy that nothing else uses.
    pub fn move_keys(&self, animation: &mut Gd<Animation>, by_m: DVec3) {
        if animation.track_is_compressed(self.index) {
            self.decompress(animation);
        }
        let keys = self.keys(animation);
        let known =
            (self.last_move(animation)).filter(|(made, by_m)| self.moved(made, *by_m) == keys);
        let (made, so_far_m) = known.unwrap_or((keys, DVec3::ZERO));
        let total_m = so_far_m + by_m;
        self.set_keys(animation, &self.moved(&made, total_m));
        let mut moves = moves_of(animation).duplicate_shallow();
        let total_m = PackedFloat64Array::from(total_m.to_array());
        moves.set(&self.path, &varray![&made, &total_m]);
        animation.set_meta(MOVES, &moves.to_variant());
    }

    /// Its keys as they were made, and how far they have been moved in `animation`.
    pub fn last_move(&self, animation: &Gd<Animation>) -> Option<(VarArray, DVec3)> {
        let noted: VarArray = moves_of(animation).get(&self.path)?.try_to().ok()?;
        let by_m: PackedFloat64Array = noted.get(1)?.try_to().ok()?;
        let by_m = DVec3::from_array(by_m.as_slice().try_into().ok()?);
        Some((noted.get(0)?.try_to().ok()?, by_m))
    }

    /// Godot lets nobody change a compressed track, so a plain one takes its place.
    fn decompress(&self, animation: &mut Gd<Animation>) {
        let packed = self.index + 1;
        (animation.add_track_ex(self.kind).at_position(self.index)).done();
        animation.track_set_path(self.index, &self.path);
        let is_enabled = animation.track_is_enabled(packed);
        animation.track_set_enabled(self.index, is_enabled);
        for key in 0..animation.track_get_key_count(packed) {
            let time_s = animation.track_get_key_time(packed, key);
            let position = animation.track_get_key_value(packed, key);
            animation.track_insert_key(self.index, time_s, &position);
        }
        // Removing it is refused too.
        animation.track_set_enabled(packed, false);
        animation.track_set_path(packed, &NodePath::default());
        let count = animation.get_track_count();
        animation.track_move_to(packed, count);
    }

    /// Gives `reset` this track at zero, which is what a blend starts from when it has none.
    pub fn add_zero_to(&self, reset: &mut Gd<Animation>, keys: &VarArray) -> Option<Self> {
        if reset.find_track(&self.path, self.kind) >= 0 {
            return None;
        }
        let zero = match keys.get(0)?.get_type() {
            VariantType::VECTOR3 => Vector3::ZERO.to_variant(),
            VariantType::TRANSFORM3D => Transform3D::IDENTITY.to_variant(),
            _ => 0.0.to_variant(),
        };
        let index = reset.add_track(self.kind);
        reset.track_set_path(index, &self.path);
        match self.kind {
            TrackType::BEZIER => reset.bezier_track_insert_key(index, 0.0, 0.0),
            _ => reset.track_insert_key(index, 0.0, &zero),
        };
        Some(Self {
            index,
            ..self.clone()
        })
    }
}

/// Whether a property is a global position, and its axis. None if it is no position.
fn parse(property: &str) -> Option<(bool, Option<usize>)> {
    let local = property.strip_prefix("global_");
    let mut names = local.unwrap_or(property).split(':');
    let is_position = match names.next()? {
        "transform" => names.next().is_none_or(|name| name == "origin"),
        name => name == "position",
    };
    let axis = match names.next() {
        Some(name) => Some(["x", "y", "z"].iter().position(|&axis| axis == name)?),
        None => None,
    };
    is_position.then_some((local.is_some(), axis))
}

fn moves_of(animation: &Gd<Animation>) -> VarDictionary {
    let moves = animation.has_meta(MOVES).then(|| animation.get_meta(MOVES));
    moves.and_then(|it| it.try_to().ok()).unwrap_or_default()
}
