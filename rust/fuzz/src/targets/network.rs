//! A stream of packets from another peer, through to the frames that are shown.
//!
//! Each packet has a byte before it, which says how many ticks follow it and how many reports it
//! has.

use backroads_base::RigidMotion;
use backroads_replication::{
    CrashImpulse, ImpulseLedger, PlaybackTiming, SnapshotPlayback, VehicleSnapshot,
};
use glam::{DQuat, DVec3};

const FASTEST: f64 = 1000.001;
const CLAIM_SIZE: usize = 32;

pub fn seeds() -> Vec<Vec<u8>> {
    let packet = |&(stream, jumps, time_s): &(u16, u8, f64)| {
        let (mut ledger, impulse_n_s) = (ImpulseLedger::default(), DVec3::X * 1e3 * time_s);
        for other in 0..jumps {
            let arm_m = DVec3::Z;
            ledger.record(other.into(), CrashImpulse { impulse_n_s, arm_m });
        }
        let snapshot = VehicleSnapshot {
            reports: ledger.reports(),
            stream,
            jumps,
            time_s,
            motion: RigidMotion {
                position_m: DVec3::new(4e6, 1.0, -20.0 * time_s),
                rotation: DQuat::from_rotation_y(0.3 * time_s),
                velocity_m_s: DVec3::NEG_Z * 20.0,
                spin_rad_s: DVec3::Y * 0.3,
            },
            ..VehicleSnapshot::default()
        };
        [&[4 + 16 * jumps], &snapshot.to_bytes()[..]].concat()
    };
    let streams: [&[_]; 3] = [
        &[(1, 0, 0.0)],
        &[(1, 0, 1.0), (1, 0, 1.1), (1, 0, 1.05), (1, 0, 1.2)],
        &[(1, 0, 9.0), (1, 1, 9.1), (2, 0, 0.1), (1, 1, 9.2)],
    ];
    (streams.map(|stream| stream.iter().flat_map(packet).collect())).into()
}

pub fn check(input: &[u8]) -> bool {
    let mut playback = SnapshotPlayback::default();
    let mut is_accepted = true;
    let (mut ledger, mut rest) = (ImpulseLedger::default(), input);
    while let Some(first) = rest.first() {
        let size = 1 + VehicleSnapshot::SIZE + CLAIM_SIZE * usize::from(first / 16 % 4);
        let part;
        (part, rest) = rest.split_at(size.min(rest.len()));
        match VehicleSnapshot::from_bytes(&part[1..]) {
            Ok(snapshot) => {
                check_snapshot(&snapshot);
                playback.receive(snapshot);
            }
            Err(_) => is_accepted = false,
        }
        let tick_s = [1.0 / 60.0, 1.0 / 240.0, 0.1, 1.0][usize::from(part[0] >> 6)];
        for _ in 0..part[0] % 16 {
            if let Some(frame) = playback.advance(tick_s, &PlaybackTiming::default()) {
                check_motion(&frame.motion);
                let report = frame.reports.about(0);
                let due = report.and_then(|report| ledger.settle(frame.stream, report));
                assert!(due.is_none_or(|due| (due.impulse_n_s + due.arm_m).is_finite()));
                assert!(frame.time_s.is_finite() && frame.cockpit.steering.abs() <= 1.0);
                assert!((0.0..=65_535.0).contains(&frame.cockpit.engine_rpm));
            }
        }
    }
    is_accepted
}

fn check_motion(motion: &RigidMotion) {
    let is_safe = motion.position_m.length() < 2e9
        && motion.rotation.is_normalized()
        && motion.velocity_m_s.length() < FASTEST
        && motion.spin_rad_s.length() < FASTEST;
    assert!(is_safe, "{motion:?}");
}

/// A peer that sends it on must be understood.
fn check_snapshot(snapshot: &VehicleSnapshot) {
    check_motion(&snapshot.motion);
    let again =
        VehicleSnapshot::from_bytes(&snapshot.to_bytes()).expect("our own bytes are accepted");
    let (sent, got) = (snapshot.motion, again.motion);
    let exact = |it: &VehicleSnapshot| (it.stream, it.jumps, it.time_s, it.cockpit, it.reports);
    assert_eq!(exact(&again), exact(snapshot));
    assert_eq!(got.position_m, sent.position_m);
    assert!(got.rotation.abs_diff_eq(sent.rotation, 1e-4));
    for (got, sent) in [
        (got.velocity_m_s, sent.velocity_m_s),
        (got.spin_rad_s, sent.spin_rad_s),
    ] {
        assert!(got.distance(sent) <= 0.0011 * sent.length());
    }
}
