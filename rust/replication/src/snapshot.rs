//! One moment of a vehicle, and its bytes.

use std::ops::{Deref, DerefMut};

use backroads_base::RigidMotion;
use bytemuck::{Pod, Zeroable};
use glam::{DQuat, DVec3, DVec4, Vec3};

use crate::CrashReports;

const VERSION: u8 = 1;

/// Both m/s and rad/s. Faster bodies are sent as this fast.
pub(crate) const FASTEST: f64 = 1000.0;
const FURTHEST_M: f64 = 1e9;
const LATEST_S: f64 = 1e9;

/// What the driver does, and what the drivetrain makes of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CockpitState {
    /// Throttle, brake, handbrake and clutch, each from 0 to 1.
    pub pedals: [f64; 4],
    /// From -1 to 1.
    pub steering: f64,
    /// Whether the motor is switched on.
    pub ignition: bool,
    /// -1 is reverse, and 0 is neutral.
    pub gear: i32,
    /// The crank's speed.
    pub engine_rpm: f64,
}

/// One moment of a vehicle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct VehicleSnapshot {
    /// The same for as long as one peer simulates it, by whose clock `time_s` runs.
    pub stream: u16,
    /// Counts its teleports, and wraps.
    pub jumps: u8,
    /// Simulated time since the stream began.
    pub time_s: f64,
    /// Where it is, and how it moves.
    pub motion: RigidMotion,
    /// Its controls, gear and revs.
    pub cockpit: CockpitState,
    /// What it has lately taken from other peers' vehicles.
    pub reports: CrashReports,
}

/// Why some bytes are no snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// There are too few or too many.
    #[error(
        "it has {0} bytes, and not {size}, with {report} more for each of up to {most} crashes",
        size = VehicleSnapshot::SIZE,
        report = CrashReports::EACH_SIZE,
        most = CrashReports::MOST
    )]
    Size(usize),
    /// They are in another format.
    #[error(
        "it is in format {0}, and this peer reads format {VERSION}. Give every peer the same \
         version of Backroads"
    )]
    Version(u8),
    /// A number cannot be used.
    #[error("its {0} is NaN or out of range")]
    Value(&'static str),
}

impl DecodeError {
    /// The same for all errors that have one cause, whatever their numbers.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Size(_) => "size",
            Self::Version(_) => "version",
            Self::Value(name) => name,
        }
    }
}

/// A snapshot as it is sent.
#[derive(Clone, Copy, Debug)]
pub struct SnapshotBytes {
    room: [u8; VehicleSnapshot::SIZE + CrashReports::MOST * CrashReports::EACH_SIZE],
    size: usize,
}

impl SnapshotBytes {
    /// `bytes` must be a snapshot.
    pub(crate) fn copy_of(bytes: &[u8]) -> Self {
        let (mut room, size) = ([0; _], bytes.len());
        let start: &mut [u8] = &mut room;
        start[..size].copy_from_slice(bytes);
        Self { room, size }
    }
}

impl Deref for SnapshotBytes {
    type Target = [u8];
    fn deref(&self) -> &[u8] {
        &self.room[..self.size]
    }
}

impl DerefMut for SnapshotBytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.room[..self.size]
    }
}

/// Little-endian, as is every platform that Godot runs on.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct SnapshotWire {
    version: u8,
    jumps: u8,
    stream: u16,
    gear: i8,
    ignition: u8,
    engine_rpm: u16,
    time_s: f64,
    position_m: [f64; 3],
    velocity_m_s: [f32; 3],
    spin_rad_s: [f32; 3],
    rotation: [i16; 4],
    pedals: [u8; 4],
    steering: i16,
}

const _: () = assert!(cfg!(target_endian = "little"));

const UNIT: f64 = i16::MAX as f64;
const PEDAL: f64 = u8::MAX as f64;

impl VehicleSnapshot {
    /// The length of its bytes, when it has no reports.
    pub const SIZE: usize = size_of::<SnapshotWire>();

    /// The position and time are exact. The rotation is within 0.004°.
    pub fn to_bytes(&self) -> SnapshotBytes {
        let (motion, cockpit) = (&self.motion, &self.cockpit);
        let limited = |velocity: DVec3| velocity.clamp_length_max(0.999 * FASTEST).as_vec3().into();
        let signed = |share: f64| (share * UNIT).round() as i16;
        let wire = SnapshotWire {
            version: VERSION,
            jumps: self.jumps,
            stream: self.stream,
            gear: cockpit.gear.clamp(-1, i8::MAX.into()) as i8,
            ignition: cockpit.ignition.into(),
            engine_rpm: cockpit.engine_rpm.round() as u16,
            time_s: self.time_s,
            position_m: motion.position_m.into(),
            velocity_m_s: limited(motion.velocity_m_s),
            spin_rad_s: limited(motion.spin_rad_s),
            rotation: motion.rotation.to_array().map(signed),
            pedals: cockpit.pedals.map(|pedal| (pedal * PEDAL).round() as u8),
            steering: signed(cockpit.steering),
        };
        let mut room = [0; _];
        let (head, tail) = room.split_at_mut(Self::SIZE);
        head.copy_from_slice(bytemuck::bytes_of(&wire));
        let size = Self::SIZE + self.reports.write(tail);
        SnapshotBytes { room, size }
    }

    /// Whatever this accepts is safe to give to physics.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        if let Some(&version) = bytes.first().filter(|&&version| version != VERSION) {
            return Err(DecodeError::Version(version));
        }
        let (head, tail) = (bytes.split_at_checked(Self::SIZE))
            .filter(|(_, tail)| CrashReports::fit(tail))
            .ok_or(DecodeError::Size(bytes.len()))?;
        let wire: SnapshotWire = bytemuck::pod_read_unaligned(head);
        let position_m = DVec3::from(wire.position_m);
        let [velocity_m_s, spin_rad_s] =
            [wire.velocity_m_s, wire.spin_rad_s].map(|velocity| Vec3::from(velocity).as_dvec3());
        let rotation = DVec4::from(wire.rotation.map(f64::from)) / UNIT;
        let checks = [
            ("time", (0.0..=LATEST_S).contains(&{ wire.time_s })),
            ("position", position_m.length() <= FURTHEST_M),
            ("rotation", (rotation.length() - 1.0).abs() < 0.01),
            ("velocity", velocity_m_s.length() <= FASTEST),
            ("angular velocity", spin_rad_s.length() <= FASTEST),
            ("gear", wire.gear >= -1),
        ];
        if let Some((name, _)) = checks.iter().find(|(_, holds)| !holds) {
            return Err(DecodeError::Value(name));
        }
        Ok(Self {
            stream: wire.stream,
            jumps: wire.jumps,
            time_s: wire.time_s,
            motion: RigidMotion {
                position_m,
                rotation: DQuat::from_vec4(rotation.normalize()),
                velocity_m_s,
                spin_rad_s,
            },
            cockpit: CockpitState {
                pedals: wire.pedals.map(|pedal| f64::from(pedal) / PEDAL),
                steering: (f64::from(wire.steering) / UNIT).max(-1.0),
                ignition: wire.ignition != 0,
                gear: wire.gear.into(),
                engine_rpm: wire.engine_rpm.into(),
            },
            reports: CrashReports::read(tail).ok_or(DecodeError::Value("crash"))?,
        })
    }
}
