//! Two peers' ledgers, joined by a network that is late and loses states.

use backroads_replication::{
    CrashImpulse, CrashReports, DecodeError, ImpulseLedger, VehicleSnapshot,
};
use glam::DVec3;

const DT_S: f64 = 1.0 / 60.0;

fn bytes_of(reports: CrashReports) -> Vec<u8> {
    let snapshot = VehicleSnapshot {
        reports,
        ..VehicleSnapshot::default()
    };
    snapshot.to_bytes().to_vec()
}

fn push(impulse_n_s: DVec3) -> CrashImpulse {
    CrashImpulse {
        impulse_n_s,
        arm_m: DVec3::new(0.5, 0.0, -2.0),
    }
}

/// A blow is a tick, the peer that sees it, and what the second vehicle gets. Returns all that
/// each vehicle has taken by the end.
fn play(blows: &[(usize, usize, DVec3)], seed: u64) -> [DVec3; 2] {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut ledgers = [ImpulseLedger::default(), ImpulseLedger::default()];
    let (mut taken_n_s, mut shown) = ([DVec3::ZERO; 2], [CrashReports::default(); 2]);
    let mut sent = Vec::new();
    let delay = random.usize(1..20);
    for tick in 0..400 {
        sent.push([0, 1].map(|peer| bytes_of(ledgers[peer].reports())));
        for (peer, other) in [(0, 1), (1, 0)] {
            if tick >= delay && random.f64() > 0.3 {
                shown[peer] = VehicleSnapshot::from_bytes(&sent[tick - delay][other])
                    .unwrap()
                    .reports;
            }
            let ledger = &mut ledgers[peer];
            ledger.age(DT_S);
            let report = shown[peer].about(peer as u16);
            let due = report.and_then(|report| ledger.settle(other as u16, report));
            taken_n_s[peer] += due.unwrap_or_default().impulse_n_s;
            for blow in blows.iter().filter(|blow| (blow.0, blow.1) == (tick, peer)) {
                let given_n_s = blow.2 * [1.0, -1.0][peer];
                ledger.record(other as u16, push(given_n_s));
                taken_n_s[peer] -= given_n_s;
            }
        }
    }
    assert!(ledgers.iter().all(|ledger| !ledger.is_open()));
    taken_n_s
}

#[test]
fn a_blow_counts_once_whoever_sees_it() {
    let blow_n_s = DVec3::new(3000.0, 0.0, -11_000.0);
    for seed in 0..50 {
        for (blows, count) in [
            (vec![(5, 0, blow_n_s)], 1.0),
            (vec![(5, 1, blow_n_s)], 1.0),
            (vec![(5, 0, blow_n_s), (6, 1, 0.8 * blow_n_s)], 1.0),
            (vec![(5, 0, blow_n_s), (60, 1, blow_n_s)], 2.0),
            (vec![(5, 0, blow_n_s), (200, 1, -blow_n_s)], 0.0),
        ] {
            let taken_n_s = play(&blows, seed);
            assert!(taken_n_s[1].distance(blow_n_s * count) < 0.01, "{blows:?}");
            assert!((taken_n_s[0] + taken_n_s[1]).length() < 0.01, "{blows:?}");
        }
    }
}

#[test]
fn any_brawl_keeps_momentum() {
    let mut random = fastrand::Rng::with_seed(5);
    for seed in 0..100 {
        let blow = |_| {
            let impulse_n_s = DVec3::from([(); 3].map(|()| 2e4 * random.f64() - 1e4));
            (random.usize(..200), random.usize(..2), impulse_n_s)
        };
        let taken_n_s = play(&(0..12).map(blow).collect::<Vec<_>>(), seed);
        assert!((taken_n_s[0] + taken_n_s[1]).length() < 0.1, "seed {seed}");
    }
}

#[test]
fn a_debt_that_is_never_taken_fades_and_is_forgotten() {
    let mut ledger = ImpulseLedger::default();
    ledger.record(7, push(DVec3::X * 1000.0));
    assert_eq!(ledger.debt(7), Some(push(DVec3::X * 1000.0)));
    ledger.age(1.5);
    assert_eq!(ledger.debt(7), Some(push(DVec3::X * 500.0)));
    ledger.age(0.6);
    ledger.record(7, push(DVec3::Z));
    assert_eq!(ledger.debt(7), Some(push(DVec3::Z)));
}

#[test]
fn claims_follow_the_state_as_documented_and_bad_ones_are_refused() {
    let mut ledger = ImpulseLedger::default();
    for stream in 1..=6 {
        ledger.record(stream, push(DVec3::X * 1000.0));
    }
    let bytes = bytes_of(ledger.reports());
    assert_eq!(bytes.len(), 78 + 4 * 32);
    assert_eq!(bytes[78..86], [6, 0, 0xf4, 1, 0, 0, 0x30, 0xf8]);
    assert_eq!(bytes[90..94], 1000_f32.to_le_bytes());
    assert_eq!(
        VehicleSnapshot::from_bytes(&bytes).unwrap().reports,
        ledger.reports()
    );
    assert_eq!(
        VehicleSnapshot::from_bytes(&bytes[..100]),
        Err(DecodeError::Size(100))
    );
    let long = [&bytes[..], &[0; 32]].concat();
    assert_eq!(
        VehicleSnapshot::from_bytes(&long),
        Err(DecodeError::Size(238))
    );
    for bad in [f32::NAN, f32::INFINITY, -1.0] {
        let mut bytes = bytes.clone();
        bytes[90..94].copy_from_slice(&bad.to_le_bytes());
        assert_eq!(
            VehicleSnapshot::from_bytes(&bytes),
            Err(DecodeError::Value("crash"))
        );
    }
}
