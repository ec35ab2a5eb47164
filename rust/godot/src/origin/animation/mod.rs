//! Animations that set the position of a node that a shift moves. Their keys move with the node.

mod libraries;
mod track;

use std::collections::HashMap;

use backroads_origin::{LocalMoves, Rechecks};
use godot::classes::object::ConnectFlags;
use godot::classes::{Animation, AnimationLibrary, AnimationMixer, AnimationTree};

use self::libraries::{Replacements, animation_of};
use self::track::PositionTrack;
use super::spaces;
use crate::origin::prelude::*;

const RESET: &str = "RESET";

/// The keys that one mixer must move, before any script has heard of a shift.
pub struct KeyMoves {
    mixer: Gd<AnimationMixer>,
    tracks: Vec<TrackMove>,
}

struct TrackMove {
    /// The names of its library and its animation.
    clip: (String, String),
    track: PositionTrack,
    keys: VarArray,
    by_m: DVec3,
    /// Its node, if that has left the tree without the mixer.
    orphan: Option<InstanceId>,
}

type NodeMoves = LocalMoves<InstanceId>;
/// The position tracks of each library, with the names of their animations.
type TrackCache = HashMap<InstanceId, Vec<(String, PositionTrack)>>;

impl KeyMoves {
    pub fn of(mixers: &[InstanceId], moves: &NodeMoves) -> Vec<Self> {
        // The characters of a crowd share their library, so it is read once.
        let mut cache = TrackCache::new();
        let of_mixer = |&id| Self::read(ids::node(id)?, moves, &mut cache);
        mixers.iter().filter_map(of_mixer).collect()
    }

    /// For a move that no script hears of.
    pub fn carry_now(mixers: &[InstanceId], moves: &NodeMoves) {
        for keys in Self::of(mixers, moves) {
            keys.carry(&mut Rechecks::default());
        }
    }

    fn read(mixer: Gd<AnimationMixer>, moves: &NodeMoves, cache: &mut TrackCache) -> Option<Self> {
        let tree = mixer.clone().try_cast::<AnimationTree>();
        if tree.is_ok_and(|tree| !tree.get_animation_player().is_empty()) {
            return None;
        }
        let root = mixer.get_node_or_null(&mixer.get_root_node())?;
        let mut tracks = Vec::new();
        for library_name in mixer.get_animation_library_list().iter_shared() {
            let library = mixer.get_animation_library(&library_name)?;
            let entry = cache.entry(library.instance_id());
            for (name, track) in entry.or_insert_with(|| tracks_in(&library)) {
                if let Some(by_m) = move_of_m(track, &root, moves)
                    && track.path != mixer.get_root_motion_track()
                {
                    tracks.push(TrackMove {
                        clip: (library_name.to_string(), name.clone()),
                        track: track.clone(),
                        keys: track.keys(),
                        by_m,
                        orphan: orphan_at(&root, &track.path, moves),
                    });
                }
            }
        }
        (!tracks.is_empty()).then_some(Self { mixer, tracks })
    }

    /// Moves them, but for the tracks that a script has changed meanwhile.
    pub fn carry(mut self, rechecks: &mut Rechecks) {
        self.tracks.retain(|it| {
            let in_use = || animation_of(&self.mixer, &it.clip.0, &it.clip.1);
            self.mixer.is_instance_valid()
                && in_use().as_ref() == Some(&it.track.animation)
                && it.track.keys() == it.keys
        });
        if self.tracks.is_empty() {
            return;
        }
        let mut replacements = Replacements::new();
        for moved in &self.tracks {
            let ((library, name), track) = (moved.clip.clone(), &moved.track);
            let copy = replacements.entry(library).or_default().entry(name);
            let copy = copy.or_insert_with(|| track.animation.duplicate_resource());
            let mut track = track.in_copy(copy);
            track.move_keys(moved.by_m);
            track.recheck(moved.by_m, rechecks);
        }
        self.move_rest_pose(&mut replacements);
        self.await_orphans();
        libraries::replace(&mut self.mixer, replacements);
    }

    /// With new libraries the mixer looks for its nodes again, and will not find these.
    fn await_orphans(&self) {
        let look_again = self.mixer.callable("clear_caches");
        let orphans = self.tracks.iter().filter_map(|it| it.orphan);
        for mut orphan in orphans.filter_map(ids::node::<Node>) {
            if !orphan.is_connected("tree_entered", &look_again) {
                orphan.connect_flags("tree_entered", &look_again, ConnectFlags::ONE_SHOT);
            }
        }
    }

    /// A blend whose weights do not add up to 1 is measured from the reset animation, or else from
    /// zero. That point must move too.
    fn move_rest_pose(&self, replacements: &mut Replacements) {
        let trees = libraries::trees_of(&self.mixer);
        if !(self.mixer.is_deterministic() || trees.iter().any(|tree| tree.is_deterministic())) {
            return;
        }
        let library = replacements.entry(String::new()).or_default();
        let reset = library.entry(RESET.into()).or_insert_with(|| {
            let own = animation_of(&self.mixer, "", RESET);
            own.map_or_else(Animation::new_gd, |own| own.duplicate_resource())
        });
        for moved in &self.tracks {
            if let Some(mut track) = moved.track.add_zero_to(reset, &moved.keys) {
                track.move_keys(moved.by_m);
            }
        }
    }
}

/// How far the node that a track sets from `root` moves, if that changes the track's keys.
fn move_of_m(track: &PositionTrack, root: &Gd<Node>, moves: &NodeMoves) -> Option<DVec3> {
    let path = Some(&track.path).filter(|path| path.get_name_count() > 0)?;
    let node = (root.get_node_or_null(path)).or_else(|| ids::node(orphan_at(root, path, moves)?));
    let node = node?.try_cast::<Node3D>().ok()?;
    let space = || spaces::space_of(&node, DAffine3::IDENTITY);
    let by_m = match track.property.is_global {
        true => moves.global_m(tree::carriers(node).map(|it| it.instance_id())),
        false => moves.local_m(node.instance_id(), space),
    };
    by_m.filter(|&by_m| track.property.felt_m(by_m) != DVec3::ZERO)
}

/// The node that `path` led to before it left the tree.
fn orphan_at(root: &Gd<Node>, path: &NodePath, moves: &NodeMoves) -> Option<InstanceId> {
    let names = path.get_concatenated_names().to_string();
    let (parent, name) = names.rsplit_once('/').unwrap_or((".", &names));
    moves.orphan(root.get_node_or_null(parent)?.instance_id(), name)
}

fn tracks_in(library: &Gd<AnimationLibrary>) -> Vec<(String, PositionTrack)> {
    let mut tracks = Vec::new();
    for name in library.get_animation_list().iter_shared() {
        let animation = library.get_animation(&name);
        let found = animation.iter().flat_map(PositionTrack::all_of);
        tracks.extend(found.map(|track| (name.to_string(), track)));
    }
    tracks
}
