//! Gives a mixer copies of its libraries, without disturbing what it plays.

use std::collections::BTreeMap;

use godot::classes::object::ConnectFlags;
use godot::classes::{Animation, AnimationLibrary, AnimationMixer, AnimationPlayer, AnimationTree};

use super::track::PositionTrack;
use crate::compat::shift::animation_player::SavedPlayback;
use crate::compat::shift::meta;
use crate::origin::prelude::*;

/// On a copy, the instance id of the user's library.
const SOURCE: &str = "_backroads_origin_source";

/// Animations by the names of their libraries, and then by their own.
pub type Replacements = BTreeMap<String, BTreeMap<String, Gd<Animation>>>;

/// Other mixers may share a library, and so may a scene that was packed since the last shift. So
/// none is ever changed, not even an earlier copy.
pub fn replace(mixer: &mut Gd<AnimationMixer>, replacements: Replacements) {
    let was_blocked = mixer.is_blocking_signals();
    mixer.set_block_signals(true);
    let player = mixer.clone().try_cast::<AnimationPlayer>().ok();
    let playback = player.and_then(SavedPlayback::stop);
    for (name, animations) in replacements {
        let mut copy = AnimationLibrary::new_gd();
        if let Some(old) = library_of(mixer, &name) {
            for kept in old.get_animation_list().iter_shared() {
                copy.add_animation(&kept, old.get_animation(&kept).as_ref());
            }
            let source = meta(&old, SOURCE).unwrap_or_else(|| follow(&old, mixer, &name));
            copy.set_meta(SOURCE, &source.to_variant());
            mixer.remove_animation_library(&name);
        }
        for (name, animation) in animations {
            copy.add_animation(&name, &animation);
        }
        mixer.add_animation_library(&name, &copy);
    }
    playback.into_iter().for_each(SavedPlayback::resume);
    mixer.set_block_signals(was_blocked);
    for mut tree in trees_of(mixer) {
        let path = tree.get_animation_player();
        tree.set_animation_player(&path);
    }
}

pub fn animation_of(mixer: &AnimationMixer, library: &str, name: &str) -> Option<Gd<Animation>> {
    animation_in(&library_of(mixer, library)?, name)
}

fn animation_in(library: &Gd<AnimationLibrary>, name: &str) -> Option<Gd<Animation>> {
    (library.has_animation(name)).then(|| library.get_animation(name))?
}

fn library_of(mixer: &AnimationMixer, name: &str) -> Option<Gd<AnimationLibrary>> {
    (mixer.has_animation_library(name)).then(|| mixer.get_animation_library(name))?
}

/// The trees that take their animations from `mixer`. Each listens for its changes.
pub fn trees_of(mixer: &Gd<AnimationMixer>) -> Vec<Gd<AnimationTree>> {
    let connections = mixer.get_signal_connection_list("animation_list_changed");
    let listeners = connections.iter_shared();
    listeners
        .filter_map(|it| it.at("callable").to::<Callable>().object()?.try_cast().ok())
        .collect()
}

/// A script may hold the user's library or one of its animations, and change that later.
fn follow(source: &Gd<AnimationLibrary>, mixer: &Gd<AnimationMixer>, name: &str) -> i64 {
    // An animation changes a key at a time, and a new one may be played at once.
    for (signal, flags) in [
        ("animation_added", ConnectFlags::REFERENCE_COUNTED),
        ("animation_changed", ConnectFlags::DEFERRED),
    ] {
        let (held, mut this, name) = (source.clone(), mixer.clone(), name.to_owned());
        let on_change = mixer.linked_callable("follow_animation", move |arguments| {
            if let Some(changed) = arguments.first() {
                copy_again(&held, &mut this, [&name, &changed.to_string()]);
            }
        });
        source.clone().connect_flags(signal, &on_change, flags);
    }
    source.instance_id().to_i64()
}

/// A track that a script has changed is in the scene as it is now. The others move as before.
fn copy_again(source: &Gd<AnimationLibrary>, mixer: &mut Gd<AnimationMixer>, names: [&str; 2]) {
    let ([library_name, name], id) = (names, source.instance_id().to_i64());
    let library = library_of(mixer, library_name).filter(|it| meta(it, SOURCE) == Some(id));
    let Some(library) = library else { return };
    let old = animation_in(&library, name);
    let Some(original) = animation_in(source, name).filter(|it| Some(it) != old.as_ref()) else {
        return;
    };
    let mut new = original.clone();
    for track in PositionTrack::all_of(&original) {
        if let Some((made, by_m)) = old.as_ref().and_then(|old| track.in_copy(old).last_move())
            && made == track.keys()
        {
            if new == original {
                new = original.duplicate_resource();
            }
            track.in_copy(&new).move_keys(by_m);
        }
    }
    let animations = [(name.to_owned(), new)].into();
    replace(mixer, [(library_name.to_owned(), animations)].into());
}
