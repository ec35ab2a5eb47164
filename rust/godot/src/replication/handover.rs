//! Moves a vehicle's authority on every peer at once.
//!
//! The peer that has it gives it up first and then tells the rest, so that none hears from two.

use godot::classes::multiplayer_api::RpcMode;
use godot::classes::multiplayer_peer::TransferMode;
use godot::global::Error;
use godot::prelude::*;

use super::replicator::{RaycastVehicleReplicator, SERVER};
use crate::compat::free_guard;
use crate::convert;
use crate::support::report;

const REQUEST: &str = "_request_handover";
const ANNOUNCE: &str = "_announce_handover";

#[godot_api(secondary)]
impl RaycastVehicleReplicator {
    /// Makes [param peer] the authority of the vehicle and all below it, on every peer and on those
    /// that join later. Call it on the server or on the present authority. The new one drives on
    /// from where it was showing the vehicle.
    #[func]
    pub fn hand_over(&mut self, peer: i64) -> Error {
        let peer = convert::narrowed(peer);
        let authority = self.base().get_multiplayer_authority();
        let own = self.vehicle().and_then(|_| self.own_peer());
        let (error, problem) = match own {
            None => (
                Error::ERR_UNCONFIGURED,
                "needs a vehicle in the scene, and a connection".into(),
            ),
            Some(own) if own != SERVER && own != authority => (
                Error::ERR_UNAUTHORIZED,
                "must be called on the server or on the vehicle's authority".into(),
            ),
            Some(_) if !self.is_present(peer) => (
                Error::ERR_INVALID_PARAMETER,
                format!("was given peer {peer}, which is not connected"),
            ),
            Some(own) if own != authority && self.is_present(authority) => {
                return self
                    .base_mut()
                    .rpc_id(authority.into(), REQUEST, vslice![peer]);
            }
            Some(_) => return self.give_to(peer),
        };
        report::error(&self.to_gd(), format_args!("`hand_over` {problem}"));
        error
    }

    /// The server's half of [method hand_over]. Do not call it.
    #[func]
    fn _request_handover(&mut self, peer: i64) {
        let peer = convert::narrowed(peer);
        if self.sender() == SERVER && self.is_simulating() && self.is_present(peer) {
            self.give_to(peer);
        }
    }

    /// The other peers' half of [method hand_over]. Do not call it.
    #[func]
    fn _announce_handover(&mut self, peer: i64) {
        let peer = convert::narrowed(peer);
        if [SERVER, self.base().get_multiplayer_authority()].contains(&self.sender()) && peer > 0 {
            self.set_authority(peer);
        }
    }

    /// Tells a peer that has just joined who the authority is. Do not call it.
    #[func]
    fn _greet_peer(&mut self, peer: i64) {
        let peer = convert::narrowed(peer);
        let is_server = self.base().is_inside_tree() && self.own_peer() == Some(SERVER);
        if self.is_handed_over && is_server {
            let authority = self.base().get_multiplayer_authority();
            self.base_mut()
                .rpc_id(peer.into(), ANNOUNCE, vslice![authority]);
        }
    }
}

impl RaycastVehicleReplicator {
    pub(super) fn listen_for_handovers(&mut self) {
        let mut config = VarDictionary::new();
        config.set("rpc_mode", &RpcMode::ANY_PEER.to_variant());
        config.set("transfer_mode", &TransferMode::RELIABLE.to_variant());
        let mut node = self.base_mut();
        for method in [REQUEST, ANNOUNCE] {
            node.rpc_config(method, &config.to_variant());
        }
        let greet = node.callable("_greet_peer");
        let network = node.get_multiplayer();
        if let Some(mut network) = network.filter(|it| !it.is_connected("peer_connected", &greet)) {
            network.connect("peer_connected", &greet);
        }
    }

    fn sender(&self) -> i32 {
        let network = self.base().get_multiplayer();
        network.map_or(0, |network| network.get_remote_sender_id())
    }

    fn is_present(&self, peer: i32) -> bool {
        self.own_peer() == Some(peer) || self.other_peers().contains(peer)
    }

    fn other_peers(&self) -> PackedInt32Array {
        let network = self.base().get_multiplayer();
        let network = network.filter(|network| network.has_multiplayer_peer());
        network.map(|it| it.get_peers()).unwrap_or_default()
    }

    fn give_to(&mut self, peer: i32) -> Error {
        self.set_authority(peer);
        match self.other_peers().is_empty() {
            true => Error::OK,
            false => self.base_mut().rpc(ANNOUNCE, vslice![peer]),
        }
    }

    fn set_authority(&mut self, peer: i32) {
        self.is_handed_over = true;
        if let Some(mut vehicle) = self.vehicle() {
            let _reentrant = free_guard::open(self);
            vehicle.set_multiplayer_authority(peer);
        }
    }
}
