//! A car on a known course, seen through a modelled network.

use assert_no_alloc::{AllocDisabler, assert_no_alloc};
use backroads_base::RigidMotion;
use backroads_replication::{
    CockpitState, DecodeError, PlaybackFrame, PlaybackTiming, SnapshotPlayback, SnapshotRecorder,
    VehicleSnapshot,
};
use glam::{DQuat, DVec3};

#[global_allocator]
static ALLOCATOR: AllocDisabler = AllocDisabler;

const DT_S: f64 = 1.0 / 60.0;
const FAR_M: DVec3 = DVec3::new(4.9e6 + 0.123, 80.0, -4.9e6);

/// A slalom at 30 m/s, with up to 0.8 g across.
fn slalom(time_s: f64) -> RigidMotion {
    let (sine, cosine) = (2.0 * time_s).sin_cos();
    let velocity_m_s = DVec3::new(4.0 * cosine, 0.0, 30.0);
    RigidMotion {
        position_m: FAR_M + DVec3::new(2.0 * sine, 0.0, 30.0 * time_s),
        rotation: DQuat::from_rotation_y(velocity_m_s.x.atan2(30.0)),
        velocity_m_s,
        spin_rad_s: DVec3::Y * -8.0 * sine * 30.0 / velocity_m_s.length_squared(),
    }
}

struct NetworkModel {
    /// One in so many ticks is sent.
    period: usize,
    loss: f64,
    jitter_s: f64,
    /// Nothing that is sent between these times arrives.
    outage_s: [f64; 2],
    /// The sender's seconds in each of the receiver's.
    clock: f64,
}

const CLEAN: NetworkModel = NetworkModel {
    period: 2,
    loss: 0.0,
    jitter_s: 0.0,
    outage_s: [0.0; 2],
    clock: 1.0,
};

/// Every frame after the first second.
fn watch(
    course: impl Fn(f64) -> RigidMotion,
    link: &NetworkModel,
    seconds: f64,
) -> Vec<PlaybackFrame> {
    let mut random = fastrand::Rng::with_seed(8);
    let mut recorder = SnapshotRecorder::new(1, course(0.0), CockpitState::default());
    let mut packets = Vec::new();
    for tick in 1..(1.1 * seconds / DT_S) as usize {
        let time_s = tick as f64 * DT_S;
        recorder.record(course(time_s), CockpitState::default(), DT_S);
        let is_cut = (link.outage_s[0]..link.outage_s[1]).contains(&time_s);
        if tick % link.period == 0 && random.f64() >= link.loss && !is_cut {
            let arrival_s = time_s / link.clock + 0.04 + link.jitter_s * random.f64();
            packets.push((arrival_s, recorder.latest().to_bytes()));
        }
    }
    packets.sort_by(|one, other| other.0.total_cmp(&one.0));
    let (mut playback, mut frames) = (SnapshotPlayback::default(), Vec::new());
    for tick in 0..(seconds / DT_S) as usize {
        let frame = assert_no_alloc(|| {
            while let Some((_, bytes)) = packets.pop_if(|packet| packet.0 <= tick as f64 * DT_S) {
                playback.receive(VehicleSnapshot::from_bytes(&bytes).unwrap());
            }
            playback.advance(DT_S, &PlaybackTiming::default())
        });
        frames.extend(frame.filter(|_| tick > 60));
    }
    frames
}

fn worst_error_m(frames: &[PlaybackFrame]) -> f64 {
    let error_m =
        |frame: &PlaybackFrame| (frame.motion.position_m).distance(slalom(frame.time_s).position_m);
    frames.iter().map(error_m).fold(0.0, f64::max)
}

/// As the eye sees it: from the positions alone.
fn worst_acceleration_m_s2(frames: &[PlaybackFrame]) -> f64 {
    let bends_m = frames.array_windows().map(|three| {
        let [first_m, second_m, third_m] = three.map(|frame| frame.motion.position_m);
        ((third_m - second_m) - (second_m - first_m)).length()
    });
    bends_m.fold(0.0, f64::max) / (DT_S * DT_S)
}

fn jump_count(frames: &[PlaybackFrame]) -> usize {
    frames.iter().filter(|frame| frame.is_jump).count()
}

fn sample() -> VehicleSnapshot {
    VehicleSnapshot {
        stream: 513,
        jumps: 7,
        time_s: 86_400.016,
        motion: slalom(1.0),
        cockpit: CockpitState {
            pedals: [1.0, 0.0, 0.2, 0.6],
            steering: -1.0,
            ignition: true,
            gear: -1,
            engine_rpm: 6543.0,
        },
        ..VehicleSnapshot::default()
    }
}

#[test]
fn bytes_keep_the_position_exactly_and_are_laid_out_as_documented() {
    let (sent, bytes) = (sample(), sample().to_bytes());
    let read = VehicleSnapshot::from_bytes(&bytes).unwrap();
    assert_eq!(read.motion.position_m, sent.motion.position_m);
    assert_eq!((read.time_s, read.cockpit), (sent.time_s, sent.cockpit));
    assert!(read.motion.rotation.angle_between(sent.motion.rotation) < 0.004_f64.to_radians());
    assert_eq!(
        (bytes.len(), &bytes[..8]),
        (78, &[1, 7, 1, 2, 255, 1, 0x8f, 0x19][..])
    );
    assert_eq!(bytes[16..24], sent.motion.position_m.x.to_le_bytes());
}

#[test]
fn bad_bytes_are_refused_with_their_fault() {
    let good = sample().to_bytes();
    for size in 0..good.len() {
        assert_eq!(
            VehicleSnapshot::from_bytes(&good[..size]),
            Err(DecodeError::Size(size))
        );
    }
    let nan = f64::NAN.to_le_bytes();
    for (at, patch, refusal) in [
        (0, &[2][..], DecodeError::Version(2)),
        (4, &[200], DecodeError::Value("gear")),
        (8, &nan, DecodeError::Value("time")),
        (24, &nan, DecodeError::Value("position")),
        (32, &1e300_f64.to_le_bytes(), DecodeError::Value("position")),
        (
            44,
            &f32::INFINITY.to_le_bytes(),
            DecodeError::Value("velocity"),
        ),
        (
            60,
            &f32::NAN.to_le_bytes(),
            DecodeError::Value("angular velocity"),
        ),
        (64, &[0; 8], DecodeError::Value("rotation")),
    ] {
        let mut bytes = good;
        bytes[at..at + patch.len()].copy_from_slice(patch);
        assert_eq!(VehicleSnapshot::from_bytes(&bytes), Err(refusal));
    }
}

#[test]
fn damaged_bytes_that_pass_never_give_a_frame_that_would_harm_physics() {
    let (mut random, mut playback) = (fastrand::Rng::with_seed(8), SnapshotPlayback::default());
    let mut last_m = DVec3::ZERO;
    for tick in 0..50_000 {
        let time_s = f64::from(tick) * DT_S;
        let mut bytes = VehicleSnapshot {
            time_s,
            motion: slalom(time_s),
            ..sample()
        }
        .to_bytes();
        for _ in 0..random.usize(..3) {
            bytes[random.usize(1..VehicleSnapshot::SIZE)] = random.u8(..);
        }
        VehicleSnapshot::from_bytes(&bytes)
            .map(|good| playback.receive(good))
            .ok();
        let Some(PlaybackFrame {
            motion, is_jump, ..
        }) = playback.advance(DT_S, &PlaybackTiming::default())
        else {
            continue;
        };
        assert!(motion.position_m.length() < 1e12 && motion.rotation.is_normalized());
        assert!(motion.velocity_m_s.length().max(motion.spin_rad_s.length()) < 1001.0);
        assert!(
            is_jump || motion.position_m.distance(last_m) < 100.0,
            "at tick {tick}"
        );
        last_m = motion.position_m;
    }
}

#[test]
fn a_clean_link_is_followed_to_a_tenth_of_a_millimetre_at_4900_km() {
    let frames = watch(slalom, &CLEAN, 20.0);
    assert!(worst_error_m(&frames) < 1e-4, "{}", worst_error_m(&frames));
    // The link's 40 ms and the delay's 100, give or take a tick.
    let lag_s = 20.0 - frames[frames.len() - 1].time_s;
    assert!((lag_s - 0.14).abs() < 1.5 * DT_S, "{lag_s}");
}

#[test]
fn jitter_loss_and_reordering_stay_smooth() {
    let link = NetworkModel {
        loss: 0.2,
        jitter_s: 0.1,
        ..CLEAN
    };
    let frames = watch(slalom, &link, 120.0);
    let (error_m, acceleration_m_s2) = (worst_error_m(&frames), worst_acceleration_m_s2(&frames));
    println!("worst error {error_m} m, worst acceleration {acceleration_m_s2} m/s²");
    assert_eq!(jump_count(&frames), 0);
    assert!(error_m < 0.05);
    // The course has 8. Placing it at each snapshot as it came would give thousands.
    assert!(acceleration_m_s2 < 25.0);
}

#[test]
fn clocks_that_drift_apart_keep_the_same_lag() {
    for clock in [0.99, 1.01] {
        let frames = watch(slalom, &NetworkModel { clock, ..CLEAN }, 300.0);
        let lag_s = 300.0 * clock - frames[frames.len() - 1].time_s;
        assert!((lag_s - 0.14).abs() < 0.04, "{lag_s}");
        assert!(worst_error_m(&frames) < 1e-4);
    }
}

#[test]
fn a_short_outage_is_bridged_and_a_long_one_stops_the_car() {
    let cut = |seconds: f64| NetworkModel {
        outage_s: [3.0, 3.0 + seconds],
        ..CLEAN
    };
    let frames = watch(slalom, &cut(0.3), 6.0);
    println!("worst error {} m", worst_error_m(&frames));
    assert!(worst_error_m(&frames) < 0.1 && jump_count(&frames) == 0);
    let frames = watch(slalom, &cut(3.0), 8.0);
    let waiting = frames
        .iter()
        .find(|frame| frame.time_s > 5.0)
        .unwrap()
        .motion;
    assert!(waiting.velocity_m_s.length() < 0.01);
    // It ran on for 0.25 s, and coasted for 0.1 s more.
    assert!((waiting.position_m.z - slalom(3.0 + 0.35).position_m.z).abs() < 1.5);
    assert_eq!(jump_count(&frames), 1);
    assert!(worst_error_m(&frames[frames.len() - 60..]) < 1e-3);
}

#[test]
fn a_teleport_is_one_jump_with_nothing_in_between() {
    for leap_m in [1.0, 3000.0, 5e6] {
        let course = |time_s: f64| {
            let mut motion = slalom(time_s);
            motion.position_m.y += leap_m * f64::from(time_s > 3.0);
            motion
        };
        let frames = watch(course, &NetworkModel { loss: 0.3, ..CLEAN }, 5.0);
        assert_eq!(jump_count(&frames), 1);
        for frame in frames {
            let height_m = frame.motion.position_m.y - FAR_M.y;
            assert!(
                height_m.abs().min((height_m - leap_m).abs()) < 1e-6,
                "{height_m}"
            );
        }
    }
}

#[test]
fn a_new_sender_takes_over_with_no_jump_and_its_forerunner_is_ignored() {
    let at = |stream, time_s, course_s| VehicleSnapshot {
        stream,
        time_s,
        motion: slalom(course_s),
        ..VehicleSnapshot::default()
    };
    let mut playback = SnapshotPlayback::after(at(1, 500.0, 1.0));
    let mut frames = Vec::new();
    for tick in 0..420 {
        // The new sender had been showing it 0.15 s late, and carries on from there.
        let time_s = f64::from(tick - 5) * DT_S;
        if time_s >= 0.0 {
            assert!(playback.receive(at(2, time_s, 0.85 + time_s)));
            assert!(tick > 20 || !playback.receive(at(1, 500.1, 1.1)));
        }
        frames.extend(playback.advance(DT_S, &PlaybackTiming::default()));
    }
    assert_eq!(jump_count(&frames), 0);
    let is_onward = |[one, next]: &[PlaybackFrame; 2]| {
        (25.0..31.0).contains(&((next.motion.position_m.z - one.motion.position_m.z) / DT_S))
    };
    assert!(frames.array_windows().all(is_onward));
    let last = frames[frames.len() - 1];
    assert!(
        last.motion
            .position_m
            .distance(slalom(0.85 + last.time_s).position_m)
            < 1e-3
    );
}
