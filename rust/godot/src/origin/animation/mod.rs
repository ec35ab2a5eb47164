//! Animations that set the position of a node that a shift moves. Their keys move with the node.

mod libraries;
mod playback;
mod track;

use std::collections::HashMap;

use glam::DVec3;
use godot::classes::object::ConnectFlags;
use godot::classes::{Animation, AnimationLibrary, AnimationMixer, AnimationTree};
use godot::prelude::*;

use self::libraries::Replacements;
use self::track::PositionTrack;
use super::local_moves::LocalMoves;
use super::rechecks::{Rechecks, is_same_place};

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
    orphan: Option<Gd<Node>>,
}

type LibraryTracks = Vec<(String, Gd<Animation>, Vec<PositionTrack>)>;

impl KeyMoves {
    pub fn of(mixers: &[Gd<AnimationMixer>], moves: &LocalMoves) -> Vec<Self> {
        // The characters of a crowd share their library, so it is read once.
        let mut libraries = HashMap::new();
        let mixers = mixers.iter().filter(|mixer| mixer.is_instance_valid());
        mixers
            .filter_map(|mixer| Self::of_mixer(mixer, moves, &mut libraries))
            .collect()
    }

    fn of_mixer(
        mixer: &Gd<AnimationMixer>,
        moves: &LocalMoves,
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
                let tracks = tracks.iter().filter_map(|track| {
                    let by_m = moves.of_path_m(&root, &track.path, track.is_global)?;
                    let is_moved = track.feels(by_m) && track.path != mixer.get_root_motion_track();
                    is_moved.then(|| TrackMove {
                        track: track.clone(),
                        keys: track.keys(animation),
                        by_m,
                        orphan: moves.orphan_at(&root, &track.path),
                    })
                });
                let tracks: Vec<_> = tracks.collect();
                clips.extend((!tracks.is_empty()).then(|| ClipMove {
                    library: library_name.to_string(),
                    name: name.clone(),
                    animation: animation.clone(),
                    tracks,
                }));
            }
        }
        let mixer = mixer.clone();
        (!clips.is_empty()).then_some(Self { mixer, clips })
    }

    /// Moves them, but for the tracks that a script has changed meanwhile.
    pub fn carry(mut self, rechecks: &Rechecks) {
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
        let orphans = tracks.filter_map(|it| it.orphan.as_ref());
        for mut orphan in orphans.filter(|it| it.is_instance_valid()).cloned() {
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
    fn apply(&self, copy: &mut Gd<Animation>, rechecks: &Rechecks) {
        self.track.move_keys(copy, self.by_m);
        let (track, copy) = (self.track.clone(), copy.clone());
        let (keys, by_m) = (track.keys(&copy), track.felt_m(self.by_m));
        rechecks.add(move || {
            let now = track.keys(&copy);
            if let (Some(first), Some(right)) =
                (track.first_position(&now), track.first_position(&keys))
                && now.len() == keys.len()
                && is_same_place(first, right, by_m)
            {
                track.set_keys(&mut copy.clone(), &keys);
            }
        });
    }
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

fn animation_of(mixer: &Gd<AnimationMixer>, library: &str, name: &str) -> Option<Gd<Animation>> {
    let library = libraries::library_of(mixer, library)?;
    (library.has_animation(name)).then(|| library.get_animation(name))?
}
