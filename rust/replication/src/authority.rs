//! Who may move a vehicle's authority, and how the other peers hear of it.
//!
//! The peer that has it gives it up first and then tells the rest, so that none hears from two.

/// A peer's number.
pub type PeerId = i32;

/// The server's number, which is also that of a game with no network.
pub const SERVER: PeerId = 1;

/// The network as one peer sees it, for one vehicle.
#[derive(Clone, Debug)]
pub struct Peers {
    /// Empty if it has lost its connection, or has no vehicle.
    pub own: Option<PeerId>,
    /// The one that simulates the vehicle.
    pub authority: PeerId,
    /// The rest of those that are connected.
    pub others: Vec<PeerId>,
}

/// What a peer does to hand a vehicle over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HandoverStep {
    /// It asks the authority to do so.
    Request,
    /// It changes the authority, and tells the others.
    Announce,
}

/// Why a peer cannot hand a vehicle over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum HandoverError {
    /// There is nothing to hand over, or nobody to tell.
    #[error("needs a vehicle in the scene, and a connection")]
    Offline,
    /// It is neither the server nor the authority.
    #[error("must be called on the server or on the vehicle's authority")]
    NotAllowed,
    /// The new authority is not there.
    #[error("was given peer {0}, which is not connected")]
    UnknownPeer(PeerId),
}

impl Peers {
    /// How to make `peer` the authority.
    pub fn hand_over(&self, peer: PeerId) -> Result<HandoverStep, HandoverError> {
        let own = self.own.ok_or(HandoverError::Offline)?;
        if own != SERVER && own != self.authority {
            Err(HandoverError::NotAllowed)
        } else if !self.is_connected(peer) {
            Err(HandoverError::UnknownPeer(peer))
        } else if own != self.authority && self.is_connected(self.authority) {
            Ok(HandoverStep::Request)
        } else {
            Ok(HandoverStep::Announce)
        }
    }

    /// Whether the authority does as `sender` asks, and hands over to `peer`.
    pub fn obeys_request(&self, sender: PeerId, peer: PeerId) -> bool {
        sender == SERVER && self.own == Some(self.authority) && self.is_connected(peer)
    }

    /// Whether `sender` is believed that `peer` is the authority now.
    pub fn believes_announcement(&self, sender: PeerId, peer: PeerId) -> bool {
        [SERVER, self.authority].contains(&sender) && peer > 0
    }

    fn is_connected(&self, peer: PeerId) -> bool {
        self.own == Some(peer) || self.others.contains(&peer)
    }
}
