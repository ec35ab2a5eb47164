//! The tracks of an `Animation` that set a position, and their keys.

use backroads_origin::{PositionProperty, Rechecks};
use godot::classes::Animation;
use godot::classes::animation::TrackType;

use crate::compat::shift::meta;
use crate::origin::prelude::*;

/// Holds, for each moved track, its keys as they were made and how far they have moved. So keys
/// are exact after a trip to 4,900 km and back.
const MOVES: &str = "_backroads_origin_moves";

/// A track that sets a node's position, or one axis of it.
#[derive(Clone)]
pub struct PositionTrack {
    pub animation: Gd<Animation>,
    pub path: NodePath,
    pub property: PositionProperty,
    index: i32,
    kind: TrackType,
}

impl PositionTrack {
    pub fn all_of(animation: &Gd<Animation>) -> impl Iterator<Item = Self> {
        (0..animation.get_track_count()).filter_map(|it| Self::at(animation, it))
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
            animation: animation.clone(),
            path,
            property,
            index,
            kind,
        })
    }

    /// The same track in another animation.
    pub fn in_copy(&self, animation: &Gd<Animation>) -> Self {
        let mut track = self.clone();
        track.animation = animation.clone();
        track
    }

    /// A Bezier key is given as its value, since its handles are relative to that.
    pub fn keys(&self) -> VarArray {
        let (animation, track) = (&self.animation, self.index);
        let is_there =
            track < animation.get_track_count() && animation.track_get_type(track) == self.kind;
        let count = is_there.then(|| animation.track_get_key_count(track));
        let key = |key| match self.kind {
            TrackType::BEZIER => (animation.bezier_track_get_key_value(track, key)).to_variant(),
            _ => animation.track_get_key_value(track, key),
        };
        (0..count.unwrap_or(0)).map(key).collect()
    }

    fn set_keys(&self, keys: &VarArray) {
        let (mut animation, track) = (self.animation.clone(), self.index);
        for (key, value) in (0..).zip(keys.iter_shared()) {
            match self.kind {
                TrackType::BEZIER => animation.bezier_track_set_key_value(track, key, value.to()),
                _ => animation.track_set_key_value(track, key, &value),
            }
        }
    }

    fn moved(&self, keys: &VarArray, by_m: DVec3) -> VarArray {
        let point = |point| shifted(point, by_m);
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
    fn first_position_m(&self, keys: &VarArray) -> Option<DVec3> {
        let key = keys.get(0)?;
        let pose = key.try_to::<Transform3D>();
        let point = pose.map(|it| it.origin).or_else(|_| key.try_to());
        let on_axis = || self.property.position_m(key.try_to_relaxed().ok()?);
        point.ok().map(IntoCore::into_core).or_else(on_axis)
    }

    /// Its animation must be a copy that nothing else uses.
    pub fn move_keys(&mut self, by_m: DVec3) {
        if self.animation.track_is_compressed(self.index) {
            self.decompress();
        }
        let keys = self.keys();
        let known = (self.last_move()).filter(|(made, by_m)| self.moved(made, *by_m) == keys);
        let (made, so_far_m) = known.unwrap_or((keys, DVec3::ZERO));
        let total_m = so_far_m + by_m;
        self.set_keys(&self.moved(&made, total_m));
        let moves = meta::<VarDictionary>(&self.animation, MOVES).unwrap_or_default();
        let mut moves = moves.duplicate_shallow();
        let total_m = PackedFloat64Array::from(total_m.to_array());
        moves.set(&self.path, &varray![&made, &total_m]);
        self.animation.set_meta(MOVES, &moves.to_variant());
    }

    /// Call once its keys have moved by `by_m`, so that a late handler does not move them again.
    pub fn recheck(self, by_m: DVec3, rechecks: &mut Rechecks) {
        let (track, keys, by_m) = (self.clone(), self.keys(), self.property.felt_m(by_m));
        let count = keys.len();
        let read = move || {
            let now = track.keys();
            track.first_position_m(&now).filter(|_| now.len() == count)
        };
        if let Some(right_m) = self.first_position_m(&keys) {
            rechecks.add(right_m, by_m, read, move || self.set_keys(&keys));
        }
    }

    /// Its keys as they were made, and how far they have been moved.
    pub fn last_move(&self) -> Option<(VarArray, DVec3)> {
        let moves: VarDictionary = meta(&self.animation, MOVES)?;
        let noted: VarArray = moves.get(&self.path)?.try_to().ok()?;
        let by_m: PackedFloat64Array = noted.get(1)?.try_to().ok()?;
        let by_m = DVec3::from_array(by_m.as_slice().try_into().ok()?);
        Some((noted.get(0)?.try_to().ok()?, by_m))
    }

    /// Godot lets nobody change a compressed track, so a plain one takes its place.
    fn decompress(&mut self) {
        let (animation, packed) = (&mut self.animation, self.index + 1);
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
        Self::at(reset, index)
    }
}
