//! The remote calls that move a vehicle's authority on every peer at once.

use backroads_replication::{HandoverError, HandoverStep, PeerId, Peers, SERVER};
use godot::classes::multiplayer_api::RpcMode;
use godot::classes::multiplayer_peer::TransferMode;
use godot::global::Error;

use super::replicator::RaycastVehicleReplicator;
use crate::convert;
use crate::support::prelude::*;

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
        let peers = self.peers();
        match peers.hand_over(peer) {
            Ok(HandoverStep::Announce) => self.give_to(peer),
            Ok(HandoverStep::Request) => {
                (self.base_mut()).rpc_id(peers.authority.into(), REQUEST, vslice![peer])
            }
            Err(error) => {
                self.error(format_args!("`hand_over` {error}"));
                match error {
                    HandoverError::Offline => Error::ERR_UNCONFIGURED,
                    HandoverError::NotAllowed => Error::ERR_UNAUTHORIZED,
                    HandoverError::UnknownPeer(_) => Error::ERR_INVALID_PARAMETER,
                }
            }
        }
    }

    /// The server's half of [method hand_over]. Do not call it.
    #[func]
    fn _request_handover(&mut self, peer: i64) {
        let peer = convert::narrowed(peer);
        if self.is_simulating() && self.peers().obeys_request(self.sender(), peer) {
            self.give_to(peer);
        }
    }

    /// The other peers' half of [method hand_over]. Do not call it.
    #[func]
    fn _announce_handover(&mut self, peer: i64) {
        let peer = convert::narrowed(peer);
        if self.peers().believes_announcement(self.sender(), peer) {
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

    fn sender(&self) -> PeerId {
        let network = self.base().get_multiplayer();
        network.map_or(0, |network| network.get_remote_sender_id())
    }

    fn peers(&self) -> Peers {
        let network = self.base().get_multiplayer();
        let network = network.filter(|network| network.has_multiplayer_peer());
        Peers {
            own: self.vehicle().and_then(|_| self.own_peer()),
            authority: self.base().get_multiplayer_authority(),
            others: network.map_or_else(Vec::new, |it| it.get_peers().to_vec()),
        }
    }

    fn give_to(&mut self, peer: PeerId) -> Error {
        self.set_authority(peer);
        match self.peers().others.is_empty() {
            true => Error::OK,
            false => self.base_mut().rpc(ANNOUNCE, vslice![peer]),
        }
    }

    fn set_authority(&mut self, peer: PeerId) {
        self.is_handed_over = true;
        if let Some(mut vehicle) = self.vehicle() {
            self.with_user_code(|_| vehicle.set_multiplayer_authority(peer));
        }
    }
}
