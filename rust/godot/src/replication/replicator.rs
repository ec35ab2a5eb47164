//! The node that keeps one vehicle the same on every peer.

use backroads_replication::{PeerId, Replica, SERVER, SnapshotRecorder};
use glam::DVec3;
use godot::classes::multiplayer_peer::ConnectionStatus;
use godot::classes::{MultiplayerSynchronizer, SceneReplicationConfig, Time};

use super::vehicle;
use crate::convert::IntoCore;
use crate::support::prelude::*;
use crate::vehicle::RaycastVehicle;
use crate::world;

/// With itself as its root it takes no part in a spawn, whose peers must agree on its authority.
fn rooted(mut node: Gd<MultiplayerSynchronizer>) -> Replica {
    node.set_root_path(".");
    Replica::default()
}

class! {
    /// Keeps a [RaycastVehicle] the same on every peer, wherever their origins are.
    ///
    /// Make it a child of the vehicle, with the same name on every peer, and call
    /// [method Node.set_multiplayer_authority] on the vehicle. The authority simulates it. On the
    /// other peers it is a [member RaycastVehicle.puppet] that moves smoothly, a little late. This
    /// is a [MultiplayerSynchronizer] that already carries [member state].
    pub struct RaycastVehicleReplicator: MultiplayerSynchronizer, with replica: Replica = rooted {
        /// Whether `hand_over` has moved its authority, of which a peer that joins must be told.
        pub(super) is_handed_over: bool,
    }
    properties() {
        /// The vehicle in 78 bytes: its 64-bit true position, rotation, velocities, controls, gear,
        /// revs and a time stamp. For 2 s after a crash with another peer's vehicle it has 32 more for
        /// each, up to 206. Away from the authority, setting it is how a state arrives, and
        /// getting it gives the newest that has, unchanged. A damaged one is refused.
        state: PackedByteArray, get Self::newest_state, set Self::receive_state;
        /// How far behind the arriving states the vehicle is shown, in seconds. Keep it over
        /// [member MultiplayerSynchronizer.replication_interval] plus the network's jitter. For
        /// close racing lower it, even to 0, and more of the motion is guessed.
        #[export(range = (0.0, 1.0, 0.005, suffix = "s"))]
        interpolation_delay: f64 => replica.timing.delay_s, in 0.0..=1.0;
        /// How long the vehicle runs on when states stop coming, in seconds. Then it halts and
        /// waits. Raise it on a network that loses states in bursts.
        #[export(range = (0.0, 2.0, 0.01, suffix = "s"))]
        max_extrapolation: f64 => replica.timing.max_extrapolation_s, in 0.0..=2.0;
    }
    members {
        /// This peer has begun to simulate the vehicle, or to follow another's. It comes in the
        /// first physics tick too. Point a camera from here.
        #[signal]
        fn simulating_changed(is_simulating: bool);
    }
}

impl Lifecycle for RaycastVehicleReplicator {
    const SCHEDULE: Schedule = schedule::REPLICATOR;

    fn warnings(&self) -> Vec<String> {
        let text = "There is nothing to replicate. Make this a child of a RaycastVehicle.";
        Vec::from_iter(self.parent_vehicle().is_none().then(|| text.into()))
    }

    fn on_enter(&mut self) {
        self.show_warnings("parent", &self.warnings());
        self.listen_for_handovers();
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

    fn on_exit(&mut self) {
        let was_following = self.replica.is_following();
        self.replica.reset();
        if let Some(mut vehicle) = self.parent_vehicle() {
            vehicle.bind().with_crashes(|it| it.unlink());
            if was_following {
                vehicle.bind_mut().set_puppet(false);
            }
        }
    }

    fn on_tick(&mut self) {
        self.update_role();
        let Some(mut node) = self.vehicle() else {
            return;
        };
        let dt_s = self.base().get_physics_process_delta_time();
        if self.replica.is_following() {
            let frame = self.replica.advance(dt_s);
            // Moving it may run a script that asks this node something.
            self.with_user_code(|_| {
                node.bind_mut().become_remote();
                if let Some(frame) = frame {
                    vehicle::show(&mut node, &frame);
                }
            });
        } else if let Some(state) = vehicle::read(&node) {
            (self.replica).record(state, dt_s, |stream| {
                node.bind().with_crashes(|it| it.link_as_local(stream))
            });
        }
    }
}

#[godot_api(secondary)]
impl RaycastVehicleReplicator {
    /// Whether this peer simulates the vehicle.
    #[func]
    pub fn is_simulating(&mut self) -> bool {
        self.update_role();
        self.replica.is_sending()
    }

    /// The vehicle's true position as this peer shows it: x, y and z in 64 bits. It is exact
    /// however far the vehicle is from this peer's origin, where the node's own position is not.
    #[func]
    pub fn get_true_position(&self) -> PackedFloat64Array {
        let position_m = match (self.replica.shown(), self.vehicle()) {
            (Some(frame), Some(node)) => {
                frame.motion.position_m
                    + node
                        .bind()
                        .with_crashes(|it| it.prediction_offset())
                        .shift_m
            }
            (Some(frame), None) => frame.motion.position_m,
            (None, Some(node)) => world::origin_m(&node) + node.get_global_position().into_core(),
            (None, None) => DVec3::ZERO,
        };
        position_m.to_array().into()
    }

    /// The moment that this peer shows, in the seconds that the authority has simulated.
    #[func]
    pub fn get_shown_time(&self) -> f64 {
        self.replica.shown_time_s()
    }

    /// Seconds since a new state arrived: 0 on the authority, and [constant @GDScript.INF] before
    /// the first. Hide the vehicle, or show that its player is lagging, while it is large.
    #[func]
    pub fn get_state_age(&self) -> f64 {
        self.replica.state_age_s()
    }
}

impl RaycastVehicleReplicator {
    pub(super) fn vehicle(&self) -> Option<Gd<RaycastVehicle>> {
        self.parent_vehicle().filter(|it| it.is_inside_tree())
    }

    /// This peer's number, unless it has lost its connection. It is 1 with no network.
    pub(super) fn own_peer(&self) -> Option<PeerId> {
        let peer = self.base().get_multiplayer()?.get_multiplayer_peer();
        peer.map_or(Some(SERVER), |peer| {
            let is_alive = peer.get_connection_status() != ConnectionStatus::DISCONNECTED;
            is_alive.then(|| peer.get_unique_id())
        })
    }

    fn parent_vehicle(&self) -> Option<Gd<RaycastVehicle>> {
        self.base().get_parent()?.try_cast().ok()
    }

    /// Catches up with its authority.
    fn update_role(&mut self) {
        let is_live = self.base().is_inside_tree() && !godot::init::is_editor_hint();
        let Some(mut node) = self.vehicle().filter(|_| is_live) else {
            return;
        };
        let (own, authority) = (self.own_peer(), self.base().get_multiplayer_authority());
        let was_following = self.replica.is_following();
        let any_stream = || Time::singleton().get_ticks_usec() as u16;
        if !(self.replica).update_role(own, authority, || vehicle::read(&node), any_stream) {
            return;
        }
        let is_sending = self.replica.is_sending();
        self.with_user_code(|this| {
            signal::emit_later(this, "simulating_changed", vslice![is_sending]);
            if !is_sending {
                node.bind_mut().become_remote();
            } else if was_following {
                node.bind_mut().set_puppet(false);
            }
        });
    }

    fn newest_state(&self) -> PackedByteArray {
        // Godot may ask a new authority before its first tick.
        let bytes = self.replica.state().or_else(|| {
            let (motion, cockpit) = vehicle::read(&self.vehicle()?)?;
            let is_authority = self.own_peer() == Some(self.base().get_multiplayer_authority());
            is_authority.then(|| {
                SnapshotRecorder::new(0, motion, cockpit)
                    .latest()
                    .to_bytes()
            })
        });
        bytes.map(|bytes| bytes[..].into()).unwrap_or_default()
    }

    fn receive_state(&mut self, state: PackedByteArray) {
        self.update_role();
        if let Err(error) = self.replica.receive(state.as_slice()) {
            // Each kind is told once, since a bad peer sends sixty a second among its good ones.
            self.error_once(error.kind(), format_args!("`state` is refused: {error}"));
        }
    }
}
