//! The tracks of an `Animation` that set a position, and their keys.

use backroads_origin::PositionProperty;
use glam::DVec3;
use godot::classes::Animation;
use godot::classes::animation::TrackType;
use godot::prelude::*;

use crate::compat::shift::meta;
use crate::convert::{IntoCore, IntoGodot};

/// Holds, for each moved track, its keys as they were made and how far they have moved. So keys
/// are exact after a trip to 4,900 km and back.
const MOVES: &str = "_backroads_origin_moves";

/// A track that sets a node's position, or one axis of it.
#[derive(Clone)]
pub struct PositionTrack {
    pub path: NodePath,
    pub property: PositionProperty,
    index: i32,
    kind: TrackType,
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
        let property = match (kind, path.get_subname_count()) {
            (TrackType::POSITION_3D, 0) => PositionProperty::default(),
            // A bone's.
            (TrackType::POSITION_3D, _) | (_, 0) => return None,
            _ => PositionProperty::parse(&path.get_concatenated_subnames().to_string())?,
        };
        Some(Self {
            path,
            property,
            index,
            kind,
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

    fn moved(&self, keys: &VarArray, by_m: DVec3) -> VarArray {
        let point = |point: Vector3| (point.into_core() + by_m).into_godot();
        let number = |key: &Variant| self.property.moved_m(key.try_to_relaxed().ok()?, by_m);
        let moved = |key: Variant| {
            if let Ok(position) = key.try_to::<Vector3>() {
                return point(position).to_variant();
            }
            match (key.try_to::<Transform3D>(), number(&key)) {
                (Ok(pose), _) => Transform3D::new(pose.basis, point(pose.origin)).to_variant(),
                // Such a key has only 32 bits.
                (_, Some(at_m)) if self.kind == TrackType::BEZIER => (at_m as f32).to_variant(),
                (_, Some(at_m)) => at_m.to_variant(),
                _ => key,
            }
        };
        keys.iter_shared().map(moved).collect()
    }

    /// Where its first key puts the node. An axis that it does not set is zero.
    pub fn first_position_m(&self, keys: &VarArray) -> Option<DVec3> {
        let key = keys.get(0)?;
        let point =
            (key.try_to::<Vector3>()).or_else(|_| key.try_to().map(|it: Transform3D| it.origin));
        let on_axis = || self.property.position_m(key.try_to_relaxed().ok()?);
        point.ok().map(IntoCore::into_core).or_else(on_axis)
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
        let moves = meta::<VarDictionary>(animation, MOVES).unwrap_or_default();
        let mut moves = moves.duplicate_shallow();
        let total_m = PackedFloat64Array::from(total_m.to_array());
        moves.set(&self.path, &varray![&made, &total_m]);
        animation.set_meta(MOVES, &moves.to_variant());
    }

    /// Its keys as they were made, and how far they have been moved in `animation`.
    pub fn last_move(&self, animation: &Gd<Animation>) -> Option<(VarArray, DVec3)> {
        let moves: VarDictionary = meta(animation, MOVES)?;
        let noted: VarArray = moves.get(&self.path)?.try_to().ok()?;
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
