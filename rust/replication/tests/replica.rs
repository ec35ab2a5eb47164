//! Which peer sends, which follows, and who may change that.

use backroads_base::RigidMotion;
use backroads_replication::{
    CockpitState, CrashReports, DecodeError, HandoverError, HandoverStep, PeerId, Peers, Replica,
    SERVER, VehicleSnapshot,
};
use glam::DVec3;

const DT_S: f64 = 1.0 / 60.0;

fn cruising(position_m: DVec3) -> (RigidMotion, CockpitState) {
    let motion = RigidMotion {
        position_m,
        velocity_m_s: DVec3::X * 20.0,
        ..RigidMotion::default()
    };
    (motion, CockpitState::default())
}

fn update(replica: &mut Replica, own: Option<PeerId>, authority: PeerId) -> bool {
    replica.update_role(own, authority, || Some(cruising(DVec3::ZERO)), || 7)
}

#[test]
fn through_a_handover_neither_peer_sees_the_vehicle_jump() {
    let mut replicas = [Replica::default(), Replica::default()];
    let mut shown_m = [DVec3::ZERO; 2];
    for tick in 0..240 {
        let (sender, follower) = if tick < 120 { (0, 1) } else { (1, 0) };
        for (index, replica) in replicas.iter_mut().enumerate() {
            let (own, read) = (Some(1 + index as PeerId), || Some(cruising(shown_m[index])));
            let has_changed = replica.update_role(own, 1 + sender as PeerId, read, || 7);
            assert_eq!(has_changed, tick % 120 == 0);
            assert_eq!(replica.is_sending(), index == sender);
        }
        shown_m[sender].x += 20.0 * DT_S;
        replicas[sender].record(cruising(shown_m[sender]), DT_S, |_| CrashReports::default());
        let bytes = replicas[sender].state().unwrap();
        assert_eq!(
            VehicleSnapshot::from_bytes(&bytes).unwrap().stream,
            7 + sender as u16
        );
        replicas[follower].receive(&bytes).unwrap();
        assert_eq!(replicas[follower].state().unwrap()[..], bytes[..]);
        let frame = replicas[follower].advance(DT_S).unwrap();
        let step_m = frame.motion.position_m.x - shown_m[follower].x;
        assert!(
            tick == 0 || (!frame.is_jump && (0.25..0.4).contains(&step_m)),
            "{tick}: {step_m}"
        );
        shown_m[follower] = frame.motion.position_m;
    }
}

#[test]
fn a_peer_that_loses_its_connection_keeps_its_role() {
    for (own, is_sending) in [(2, true), (3, false)] {
        let mut replica = Replica::default();
        assert!(update(&mut replica, Some(own), 2) && !update(&mut replica, None, 2));
        assert_eq!(
            (replica.is_sending(), replica.is_following()),
            (is_sending, !is_sending)
        );
    }
}

#[test]
fn a_damaged_state_changes_nothing_and_the_age_grows() {
    let mut replica = Replica::default();
    update(&mut replica, Some(2), SERVER);
    assert_eq!(replica.state_age_s(), f64::INFINITY);
    let good = VehicleSnapshot::default().to_bytes();
    replica.receive(&good).unwrap();
    replica.advance(0.25);
    assert_eq!(replica.receive(&good[..9]), Err(DecodeError::Size(9)));
    assert_eq!(
        (&replica.state().unwrap()[..], replica.state_age_s()),
        (&good[..], 0.25)
    );
}

#[test]
fn only_the_server_and_the_authority_may_hand_over() {
    let peers = |own, authority| Peers {
        own: Some(own),
        authority,
        others: (1..=3).filter(|&peer| peer != own).collect(),
    };
    assert_eq!(peers(2, 2).hand_over(3), Ok(HandoverStep::Announce));
    assert_eq!(peers(SERVER, 2).hand_over(3), Ok(HandoverStep::Request));
    // The authority has left, so nobody can be asked.
    assert_eq!(peers(SERVER, 9).hand_over(3), Ok(HandoverStep::Announce));
    assert_eq!(peers(3, 2).hand_over(3), Err(HandoverError::NotAllowed));
    assert_eq!(peers(2, 2).hand_over(9), Err(HandoverError::UnknownPeer(9)));
    assert!(peers(2, 2).obeys_request(SERVER, 3) && !peers(2, 2).obeys_request(3, 3));
    assert!(peers(SERVER, 2).believes_announcement(2, 3));
    assert!(!peers(SERVER, 2).believes_announcement(3, 3));
}
