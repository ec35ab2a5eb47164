//! Animations that set the position of a node that a shift moves. Their keys move with the node.

mod libraries;
mod track;

use std::collections::HashMap;
use std::iter::successors;

use backroads_origin::{LocalMoves, Rechecks};
use glam::{DAffine3, DVec3};
use godot::classes::object::ConnectFlags;
use godot::classes::{Animation, AnimationLibrary, AnimationMixer, AnimationTree};
use godot::prelude::*;

use self::libraries::{Replacements, animation_of};
use self::track::PositionTrack;
use super::{ids, spaces};

const RESET: &str = "RESET";

/// The keys that one mixer must move, before any script has heard of a shift.
pub struct KeyMoves {
    mixer: Gd<AnimationMixer>,
    clips: Vec<ClipMove>,
}

struct ClipMove {
    library: String,
    name: String,
    animation: Gd<Animation>,
    tracks: Vec<TrackMove>,
}

struct TrackMove {
    track: PositionTrack,
    keys: VarArray,
    by_m: DVec3,
    /// Its node, if that has left the tree without the mixer.
    orphan: Option<InstanceId>,
}

type NodeMoves = LocalMoves<InstanceId>;
type LibraryTracks = Vec<(String, Gd<Animation>, Vec<PositionTrack>)>;

impl KeyMoves {
    pub fn of(mixers: &[InstanceId], moves: &NodeMoves) -> Vec<Self> {
        // The characters of a crowd share their library, so it is read once.
        let mut libraries = HashMap::new();
        let of_mixer = |&id| Self::of_mixer(ids::node(id)?, moves, &mut libraries);
        mixers.iter().filter_map(of_mixer).collect()
    }

    /// For a move that no script hears of.
    pub fn carry_now(mixers: &[InstanceId], moves: &NodeMoves) {
        for keys in Self::of(mixers, moves) {
            keys.carry(&mut Rechecks::default());
        }
    }

    fn of_mixer(
        mixer: Gd<AnimationMixer>,
        moves: &NodeMoves,
        libraries: &mut HashMap<InstanceId, LibraryTracks>,
    ) -> Option<Self> {
        let tree = mixer.clone().try_cast::<AnimationTree>();
        if tree.is_ok_and(|tree| !tree.get_animation_player().is_empty()) {
            return None;
        }
        let root = mixer.get_node_or_null(&mixer.get_root_node())?;
        let mut clips = Vec::new();
        for library_name in mixer.get_animation_library_list().iter_shared() {
            let library = mixer.get_animation_library(&library_name)?;
            let tracks = libraries.entry(library.instance_id());
            for (name, animation, tracks) in &*tracks.or_insert_with(|| read(&library)) {
                let tracks: Vec<_> = (tracks.iter())
                    .filter_map(|track| TrackMove::of(track, animation, &root, moves))
                    .filter(|it| it.track.path != mixer.get_root_motion_track())
                    .collect();
                clips.extend((!tracks.is_empty()).then(|| ClipMove {
                    library: library_name.to_string(),
                    name: name.clone(),
                    animation: animation.clone(),
                    tracks,
                }));
            }
        }
        (!clips.is_empty()).then_some(Self { mixer, clips })
    }

    /// Moves them, but for the tracks that a script has changed meanwhile.
    pub fn carry(mut self, rechecks: &mut Rechecks) {
        if !self.mixer.is_instance_valid() {
            return;
        }
        let mut replacements = Replacements::new();
        for clip in &mut self.clips {
            let is_in_use = animation_of(&self.mixer, &clip.library, &clip.name)
                .is_some_and(|animation| animation == clip.animation);
            let animation = &clip.animation;
            (clip.tracks).retain(|it| is_in_use && it.track.keys(animation) == it.keys);
            if !clip.tracks.is_empty() {
                let mut copy = animation.duplicate_resource();
                (clip.tracks.iter()).for_each(|it| it.apply(&mut copy, rechecks));
                let library = replacements.entry(clip.library.clone()).or_default();
                library.insert(clip.name.clone(), copy);
            }
        }
        if !replacements.is_empty() {
            self.move_rest_pose(&mut replacements);
            self.await_orphans();
            libraries::replace(&mut self.mixer, replacements);
        }
    }

    /// With new libraries the mixer looks for its nodes again, and will not find these.
    fn await_orphans(&self) {
        let look_again = self.mixer.callable("clear_caches");
        let tracks = self.clips.iter().flat_map(|clip| &clip.tracks);
        for mut orphan in tracks.filter_map(|it| ids::node::<Node>(it.orphan?)) {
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
        for moved in self.clips.iter().flat_map(|clip| &clip.tracks) {
            if let Some(track) = moved.track.add_zero_to(reset, &moved.keys) {
                track.move_keys(reset, moved.by_m);
            }
        }
    }
}

impl TrackMove {
    /// None unless `moves` changes the position that the track sets, from `root`.
    fn of(
        track: &PositionTrack,
        animation: &Gd<Animation>,
        root: &Gd<Node>,
        moves: &NodeMoves,
    ) -> Option<Self> {
        let path = Some(&track.path).filter(|path| path.get_name_count() > 0)?;
        let orphan = || orphan_at(root, path, moves);
        let node = root
            .get_node_or_null(path)
            .or_else(|| ids::node(orphan()?))?;
        let node = node.try_cast::<Node3D>().ok()?;
        let by_m = if track.property.is_global {
            moves.global_m(successors(Some(node), spaces::carrier_of).map(|it| it.instance_id()))
        } else {
            moves.local_m(node.instance_id(), || {
                spaces::space_of(&node, DAffine3::IDENTITY)
            })
        }?;
        (track.property.felt_m(by_m) != DVec3::ZERO).then(|| Self {
            track: track.clone(),
            keys: track.keys(animation),
            by_m,
            orphan: orphan(),
        })
    }

    fn apply(&self, copy: &mut Gd<Animation>, rechecks: &mut Rechecks) {
        self.track.move_keys(copy, self.by_m);
        let (track, keys) = (self.track.clone(), self.track.keys(copy));
        let Some(right_m) = track.first_position_m(&keys) else {
            return;
        };
        let (count, animation) = (keys.len(), copy.clone());
        let read = move || {
            let now = track.keys(&animation);
            track.first_position_m(&now).filter(|_| now.len() == count)
        };
        let (track, animation) = (self.track.clone(), copy.clone());
        let restore = move || track.set_keys(&mut animation.clone(), &keys);
        rechecks.add(
            right_m,
            self.track.property.felt_m(self.by_m),
            read,
            restore,
        );
    }
}

/// The node that `path` led to before it left the tree.
fn orphan_at(root: &Gd<Node>, path: &NodePath, moves: &NodeMoves) -> Option<InstanceId> {
    let names = path.get_concatenated_names().to_string();
    let (parent, name) = names.rsplit_once('/').unwrap_or((".", &names));
    moves.orphan(root.get_node_or_null(parent)?.instance_id(), name)
}

fn read(library: &Gd<AnimationLibrary>) -> LibraryTracks {
    let names = library.get_animation_list();
    let animations = names.iter_shared().filter_map(|name| {
        let animation = library.get_animation(&name)?;
        let tracks = PositionTrack::all_of(&animation);
        (!tracks.is_empty()).then(|| (name.to_string(), animation, tracks))
    });
    animations.collect()
}
