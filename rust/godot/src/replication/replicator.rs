//! The node that keeps one vehicle the same on every peer.

use backroads_replication::{
    DecodeError, PlaybackFrame, PlaybackTiming, SnapshotPlayback, SnapshotRecorder, VehicleSnapshot,
};
use glam::DVec3;
use godot::classes::multiplayer_peer::ConnectionStatus;
use godot::classes::notify::NodeNotification;
use godot::classes::{
    Engine, IMultiplayerSynchronizer, MultiplayerSynchronizer, SceneReplicationConfig, Time,
};
use godot::prelude::*;

use super::vehicle;
use crate::compat::free_guard;
use crate::convert::IntoCore;
use crate::origin;
use crate::support::{process_driver, report, signal, thread_group};
use crate::vehicle::RaycastVehicle;
use crate::vehicle::properties::checked_class;

/// After scripts and drivers have set the controls, and before the vehicles step.
const PRIORITY: i32 = 90;
pub const SERVER: i32 = 1;

#[derive(Default)]
pub enum Role {
    /// It has yet to look at its authority.
    #[default]
    Undecided,
    Sending(SnapshotRecorder),
    Following {
        playback: Box<SnapshotPlayback>,
        /// The newest state, just as it came.
        bytes: PackedByteArray,
        shown: Option<PlaybackFrame>,
    },
}

/// With itself as its root it takes no part in a spawn, whose peers must agree on its authority.
fn rooted(mut node: Gd<MultiplayerSynchronizer>) -> Role {
    node.set_root_path(".");
    Role::Undecided
}

checked_class! {
    /// Keeps a [RaycastVehicle] the same on every peer, wherever their origins are.
    ///
    /// Make it a child of the vehicle, with the same name on every peer, and call
    /// [method Node.set_multiplayer_authority] on the vehicle. The authority simulates it. On the
    /// other peers it is a [member RaycastVehicle.puppet] that moves smoothly, a little late. This
    /// is a [MultiplayerSynchronizer] that already carries [member state].
    pub struct RaycastVehicleReplicator: MultiplayerSynchronizer, with role: Role = rooted {
        /// The vehicle in 78 bytes: its 64-bit true position, rotation, velocities, controls, gear,
        /// revs and a time stamp. For 2 s after a crash with another peer's vehicle it has 32 more for
        /// each, up to 206. Away from the authority, setting it is how a state arrives, and
        /// getting it gives the newest that has, unchanged. A damaged one is refused.
        #[var(get, set)]
        state: PhantomVar<PackedByteArray>,

        timing: PlaybackTiming,
        /// Each kind is reported once, since a bad peer sends sixty a second.
        refusals: Vec<DecodeError>,
        /// Whether `hand_over` has moved its authority, of which a peer that joins must be told.
        pub(super) is_handed_over: bool,
    }
    settings {
        /// How far behind the arriving states the vehicle is shown, in seconds. Keep it over
        /// [member MultiplayerSynchronizer.replication_interval] plus the network's jitter. For
        /// close racing lower it, even to 0, and more of the motion is guessed.
        #[export(range = (0.0, 1.0, 0.005, suffix = "s"))]
        interpolation_delay: f64 => timing.delay_s in 0.0..=1.0;
        /// How long the vehicle runs on when states stop coming, in seconds. Then it halts and
        /// waits. Raise it on a network that loses states in bursts.
        #[export(range = (0.0, 2.0, 0.01, suffix = "s"))]
        max_extrapolation: f64 => timing.max_extrapolation_s in 0.0..=2.0;
    }
    members {
        /// This peer has begun to simulate the vehicle, or to follow another's. It comes in the
        /// first physics tick too. Point a camera from here.
        #[signal]
        fn simulating_changed(is_simulating: bool);

        #[func]
        pub fn get_state(&self) -> PackedByteArray {
            match &self.role {
                Role::Sending(recorder) => recorder.latest().to_bytes()[..].into(),
                Role::Following { bytes, .. } if !bytes.is_empty() => bytes.clone(),
                // Godot may ask a new authority before its first tick.
                _ => self.first_state().unwrap_or_default(),
            }
        }

        #[func]
        pub fn set_state(&mut self, state: PackedByteArray) {
            let snapshot = match VehicleSnapshot::from_bytes(state.as_slice()) {
                Ok(snapshot) => snapshot,
                Err(refusal) => return self.refuse(refusal),
            };
            self.take_role();
            if let Role::Following { playback, bytes, .. } = &mut self.role
                && playback.receive(snapshot)
            {
                *bytes = state;
            }
        }
    }
}

impl process_driver::Paced for RaycastVehicleReplicator {
    fn on_tick(&mut self) {
        self.tick();
    }
}

#[godot_api]
impl IMultiplayerSynchronizer for RaycastVehicleReplicator {
    fn on_notification(&mut self, what: NodeNotification) {
        free_guard::notice(self, what);
        match what {
            NodeNotification::ENTER_TREE if !Engine::singleton().is_editor_hint() => self.enter(),
            NodeNotification::EXIT_TREE => self.leave(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        thread_group::warned(self, self.get_setup_warnings())
    }
}

#[godot_api(secondary)]
impl RaycastVehicleReplicator {
    /// Whether this peer simulates the vehicle.
    #[func]
    pub fn is_simulating(&mut self) -> bool {
        self.take_role();
        matches!(self.role, Role::Sending(_))
    }

    /// The vehicle's true position as this peer shows it: x, y and z in 64 bits. It is exact
    /// however far the vehicle is from this peer's origin, where the node's own position is not.
    #[func]
    pub fn get_true_position(&self) -> PackedFloat64Array {
        let position_m = match (&self.role, self.vehicle()) {
            (
                Role::Following {
                    shown: Some(frame), ..
                },
                node,
            ) => frame.motion.position_m + node.map_or(DVec3::ZERO, |it| it.bind().sway().shift_m),
            (_, Some(node)) => origin::position_m(&node) + node.get_global_position().into_core(),
            (_, None) => DVec3::ZERO,
        };
        position_m.to_array().into()
    }

    /// The moment that this peer shows, in the seconds that the authority has simulated.
    #[func]
    pub fn get_shown_time(&self) -> f64 {
        match &self.role {
            Role::Undecided => 0.0,
            Role::Sending(recorder) => recorder.latest().time_s,
            Role::Following { shown, .. } => shown.map_or(0.0, |frame| frame.time_s),
        }
    }

    /// Seconds since a new state arrived: 0 on the authority, and [constant @GDScript.INF] before
    /// the first. Hide the vehicle, or show that its player is lagging, while it is large.
    #[func]
    pub fn get_state_age(&self) -> f64 {
        match &self.role {
            Role::Sending(_) => 0.0,
            Role::Following { playback, .. } if playback.newest().is_some() => playback.silence_s(),
            _ => f64::INFINITY,
        }
    }

    /// What is wrong with its set-up, each with its cure. The editor shows the same.
    #[func]
    pub fn get_setup_warnings(&self) -> PackedStringArray {
        let parent = self.base().get_parent();
        let problem = match parent.map(Gd::try_cast::<RaycastVehicle>) {
            Some(Ok(_)) => None,
            _ => Some("There is nothing to replicate. Make this a child of a RaycastVehicle."),
        };
        problem.into_iter().map(GString::from).collect()
    }
}

impl RaycastVehicleReplicator {
    fn timing_changed(&mut self) {}

    pub(super) fn vehicle(&self) -> Option<Gd<RaycastVehicle>> {
        let parent = self.base().get_parent()?.try_cast::<RaycastVehicle>().ok();
        parent.filter(|vehicle| vehicle.is_inside_tree())
    }

    /// This peer's number, unless it has lost its connection. It is 1 with no network.
    pub(super) fn own_peer(&self) -> Option<i32> {
        let peer = self.base().get_multiplayer()?.get_multiplayer_peer();
        peer.map_or(Some(SERVER), |peer| {
            let is_alive = peer.get_connection_status() != ConnectionStatus::DISCONNECTED;
            is_alive.then(|| peer.get_unique_id())
        })
    }

    fn enter(&mut self) {
        for warning in self.get_setup_warnings().as_slice() {
            report::warning(&self.to_gd(), warning);
        }
        self.listen_for_handovers();
        self.base_mut().set_physics_process_priority(PRIORITY);
        process_driver::start(self);
        let mut node = self.base_mut();
        let Some(root) = node.get_node_or_null(&node.get_root_path()) else {
            return;
        };
        let path = NodePath::from(&format!("{}:state", root.get_path_to(&*node)));
        // A copy, since the user's own may be shared with synchronizers that have no state.
        let config = node.get_replication_config();
        let mut config =
            config.map_or_else(SceneReplicationConfig::new_gd, |it| it.duplicate_resource());
        if !config.has_property(&path) {
            config.add_property(&path);
            config.property_set_spawn(&path, false);
            node.set_replication_config(&config);
        }
    }

    fn leave(&mut self) {
        let role = std::mem::take(&mut self.role);
        let parent = self.base().get_parent();
        if let Some(Ok(mut vehicle)) = parent.map(Gd::try_cast::<RaycastVehicle>) {
            vehicle.bind().unlink();
            if let Role::Following { .. } = role {
                vehicle.bind_mut().set_puppet(false);
            }
        }
    }

    /// Catches up with its authority.
    pub(super) fn take_role(&mut self) {
        let is_live = self.base().is_inside_tree() && !Engine::singleton().is_editor_hint();
        let Some(mut node) = self.vehicle().filter(|_| is_live) else {
            return;
        };
        let authority = self.base().get_multiplayer_authority();
        let is_sending = match (self.own_peer(), &self.role) {
            (Some(peer), _) => peer == authority,
            (None, Role::Undecided) => authority == SERVER,
            (None, _) => return,
        };
        let role = match (&self.role, is_sending) {
            (Role::Sending(_), true) | (Role::Following { .. }, false) => return,
            (_, true) => {
                let Some((motion, cockpit)) = vehicle::read(&node) else {
                    return;
                };
                Role::Sending(SnapshotRecorder::new(self.new_stream(), motion, cockpit))
            }
            (Role::Sending(recorder), false) => Role::Following {
                playback: SnapshotPlayback::after(*recorder.latest()).into(),
                bytes: recorder.latest().to_bytes()[..].into(),
                shown: None,
            },
            (Role::Undecided, false) => Role::Following {
                playback: Box::default(),
                bytes: PackedByteArray::new(),
                shown: None,
            },
        };
        let was_following = matches!(
            std::mem::replace(&mut self.role, role),
            Role::Following { .. }
        );
        let this = free_guard::open(self);
        signal::emit_later(&this, "simulating_changed", vslice![is_sending]);
        if !is_sending {
            node.bind_mut().become_remote();
        } else if was_following {
            node.bind_mut().set_puppet(false);
        }
    }

    fn first_state(&self) -> Option<PackedByteArray> {
        let (motion, cockpit) = vehicle::read(&self.vehicle()?)?;
        let is_authority = self.own_peer() == Some(self.base().get_multiplayer_authority());
        is_authority.then(|| {
            SnapshotRecorder::new(0, motion, cockpit)
                .latest()
                .to_bytes()[..]
                .into()
        })
    }

    fn new_stream(&self) -> u16 {
        match &self.role {
            Role::Following { playback, .. } => {
                playback.newest().map(|it| it.stream.wrapping_add(1))
            }
            _ => None,
        }
        .unwrap_or_else(|| Time::singleton().get_ticks_usec() as u16)
    }

    fn tick(&mut self) {
        self.take_role();
        let Some(mut node) = self.vehicle() else {
            return;
        };
        let dt_s = self.base().get_physics_process_delta_time();
        match &mut self.role {
            Role::Undecided => {}
            Role::Sending(recorder) => {
                if let Some((motion, cockpit)) = vehicle::read(&node) {
                    recorder.record(motion, cockpit, dt_s);
                    recorder.set_reports(node.bind().claim_as(recorder.latest().stream));
                }
            }
            Role::Following {
                playback, shown, ..
            } => {
                *shown = playback.advance(dt_s, &self.timing);
                let frame = *shown;
                // Moving it may run a script that asks this node something.
                let _reentrant = free_guard::open(self);
                node.bind_mut().become_remote();
                if let Some(frame) = frame {
                    vehicle::show(&mut node, &frame);
                }
            }
        }
    }

    fn refuse(&mut self, refusal: DecodeError) {
        let is_alike = |known: &DecodeError| match (known, refusal) {
            (DecodeError::Size(_), DecodeError::Size(_))
            | (DecodeError::Version(_), DecodeError::Version(_)) => true,
            _ => *known == refusal,
        };
        if !self.refusals.iter().any(is_alike) {
            self.refusals.push(refusal);
            report::error(&self.to_gd(), format_args!("`state` is refused: {refusal}"));
        }
    }
}
