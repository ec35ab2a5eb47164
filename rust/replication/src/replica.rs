//! One peer's copy of a vehicle, which either sends its states or follows another peer's.

use backroads_base::RigidMotion;

use crate::{
    CockpitState, CrashReports, DecodeError, PeerId, PlaybackFrame, PlaybackTiming, SERVER,
    SnapshotBytes, SnapshotPlayback, SnapshotRecorder, VehicleSnapshot,
};

#[derive(Debug, Default)]
enum ReplicaRole {
    /// It has yet to look at its authority.
    #[default]
    Undecided,
    Sending(Box<SnapshotRecorder>),
    Following(Box<Follower>),
}

#[derive(Debug, Default)]
struct Follower {
    playback: SnapshotPlayback,
    /// The newest state, just as it came.
    bytes: Option<SnapshotBytes>,
    shown: Option<PlaybackFrame>,
}

/// Sends a vehicle's states or follows them, as its authority says.
#[derive(Debug, Default)]
pub struct Replica {
    /// Change it at any time.
    pub timing: PlaybackTiming,
    role: ReplicaRole,
}

impl Replica {
    /// Whether this peer simulates the vehicle.
    pub fn is_sending(&self) -> bool {
        matches!(self.role, ReplicaRole::Sending(_))
    }

    /// Whether another peer does. Neither is true before the first [`Self::update_role`].
    pub fn is_following(&self) -> bool {
        matches!(self.role, ReplicaRole::Following(_))
    }

    /// Forgets its role and every state.
    pub fn reset(&mut self) {
        self.role = ReplicaRole::Undecided;
    }

    /// Catches up with the authority, and returns whether its role has changed. A peer that has
    /// lost its connection has no `own` number, and keeps its role. One that begins to send calls
    /// `read` for the vehicle, and `any_stream` if it has followed none.
    pub fn update_role(
        &mut self,
        own: Option<PeerId>,
        authority: PeerId,
        read: impl FnOnce() -> Option<(RigidMotion, CockpitState)>,
        any_stream: impl FnOnce() -> u16,
    ) -> bool {
        let is_authority = match (own, &self.role) {
            (Some(own), _) => own == authority,
            (None, ReplicaRole::Undecided) => authority == SERVER,
            (None, _) => return false,
        };
        self.role = match (&self.role, is_authority) {
            (ReplicaRole::Sending(_), true) | (ReplicaRole::Following(_), false) => return false,
            (_, true) => {
                let Some((motion, cockpit)) = read() else {
                    return false;
                };
                let last = self.follower().and_then(|it| it.playback.newest());
                let stream = last.map_or_else(any_stream, |last| last.stream.wrapping_add(1));
                ReplicaRole::Sending(Box::new(SnapshotRecorder::new(stream, motion, cockpit)))
            }
            (ReplicaRole::Sending(recorder), false) => ReplicaRole::Following(Box::new(Follower {
                playback: SnapshotPlayback::after(*recorder.latest()),
                bytes: Some(recorder.latest().to_bytes()),
                shown: None,
            })),
            (ReplicaRole::Undecided, false) => ReplicaRole::Following(Box::default()),
        };
        true
    }

    /// What a sender sends, or the newest that a follower has received, unchanged.
    pub fn state(&self) -> Option<SnapshotBytes> {
        match &self.role {
            ReplicaRole::Sending(recorder) => Some(recorder.latest().to_bytes()),
            _ => self.follower()?.bytes,
        }
    }

    /// Takes a state from the network. Only a follower keeps it.
    pub fn receive(&mut self, bytes: &[u8]) -> Result<(), DecodeError> {
        let snapshot = VehicleSnapshot::from_bytes(bytes)?;
        if let ReplicaRole::Following(follower) = &mut self.role
            && follower.playback.receive(snapshot)
        {
            follower.bytes = Some(SnapshotBytes::copy_of(bytes));
        }
        Ok(())
    }

    /// A sender's tick. `reports` gives the vehicle's crashes, for the stream that it is sent as.
    pub fn record(
        &mut self,
        (motion, cockpit): (RigidMotion, CockpitState),
        dt_s: f64,
        reports: impl FnOnce(u16) -> CrashReports,
    ) {
        if let ReplicaRole::Sending(recorder) = &mut self.role {
            recorder.record(motion, cockpit, dt_s);
            recorder.set_reports(reports(recorder.latest().stream));
        }
    }

    /// A follower's tick. Returns what to show.
    pub fn advance(&mut self, dt_s: f64) -> Option<PlaybackFrame> {
        let ReplicaRole::Following(follower) = &mut self.role else {
            return None;
        };
        follower.shown = follower.playback.advance(dt_s, &self.timing);
        follower.shown
    }

    /// What [`Self::advance`] last returned.
    pub fn shown(&self) -> Option<&PlaybackFrame> {
        self.follower()?.shown.as_ref()
    }

    /// The moment that this peer shows, on the sender's clock.
    pub fn shown_time_s(&self) -> f64 {
        match &self.role {
            ReplicaRole::Sending(recorder) => recorder.latest().time_s,
            _ => self.shown().map_or(0.0, |frame| frame.time_s),
        }
    }

    /// The time since a new state arrived: zero for a sender, and infinite before the first.
    pub fn state_age_s(&self) -> f64 {
        match &self.role {
            ReplicaRole::Sending(_) => 0.0,
            ReplicaRole::Following(it) if it.playback.newest().is_some() => it.playback.silence_s(),
            _ => f64::INFINITY,
        }
    }

    fn follower(&self) -> Option<&Follower> {
        match &self.role {
            ReplicaRole::Following(follower) => Some(follower),
            _ => None,
        }
    }
}
