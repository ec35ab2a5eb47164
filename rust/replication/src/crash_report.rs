//! What a vehicle tells the other peers of its crashes with theirs.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

/// Far more than any vehicle takes in a game.
const MOST_N_S: f32 = 1e15;
const STEPS_PER_M: f32 = 1000.0;

/// The sums of all impulses along +X, −X, +Y, −Y, +Z and −Z. Each only grows.
pub(crate) type ImpulseSums = [f32; 6];

/// All that a vehicle has taken from one other.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CrashReport {
    /// The other's stream.
    pub(crate) stream: u16,
    pub(crate) taken_n_s: ImpulseSums,
    /// Where the other was last hit, from its centre of mass and in its own axes.
    pub(crate) arm_m: Vec3,
    /// How much of what is new in it has happened yet, between a snapshot that lacks the report and
    /// one that has it.
    pub(crate) share: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct ReportWire {
    stream: u16,
    arm_mm: [i16; 3],
    taken_n_s: ImpulseSums,
}

/// A vehicle's latest reports.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CrashReports(pub(crate) [Option<CrashReport>; Self::MOST]);

impl CrashReports {
    pub(crate) const MOST: usize = 4;
    pub(crate) const EACH_SIZE: usize = size_of::<ReportWire>();

    /// The one about the vehicle of this stream.
    pub fn about(&self, stream: u16) -> Option<&CrashReport> {
        self.0
            .iter()
            .flatten()
            .find(|report| report.stream == stream)
    }

    /// `share` of the way to `next`.
    pub(crate) fn toward(&self, next: &Self, share: f64) -> Self {
        let share = share as f32;
        let blend = |mut report: CrashReport| {
            match self.about(report.stream) {
                Some(old) => report.taken_n_s = blended(old.taken_n_s, report.taken_n_s, share),
                None => report.share = share,
            }
            report
        };
        Self(next.0.map(|report| report.map(blend)))
    }

    /// Returns how many bytes it has written.
    pub(crate) fn write(&self, bytes: &mut [u8]) -> usize {
        let reports = self.0.iter().flatten();
        for (report, bytes) in reports.clone().zip(bytes.chunks_exact_mut(Self::EACH_SIZE)) {
            bytes.copy_from_slice(bytemuck::bytes_of(&ReportWire {
                stream: report.stream,
                arm_mm: (report.arm_m * STEPS_PER_M).round().as_i16vec3().into(),
                taken_n_s: report.taken_n_s.map(|sum_n_s| sum_n_s.min(MOST_N_S)),
            }));
        }
        reports.count() * Self::EACH_SIZE
    }

    /// Whether `bytes` are as many as some reports take.
    pub(crate) fn fit(bytes: &[u8]) -> bool {
        bytes.len().is_multiple_of(Self::EACH_SIZE) && bytes.len() <= Self::MOST * Self::EACH_SIZE
    }

    /// Nothing, if a number cannot be used.
    pub(crate) fn read(bytes: &[u8]) -> Option<Self> {
        let mut reports = Self::default();
        for (slot, bytes) in reports
            .0
            .iter_mut()
            .zip(bytes.chunks_exact(Self::EACH_SIZE))
        {
            let ReportWire {
                stream,
                arm_mm,
                taken_n_s,
            } = bytemuck::pod_read_unaligned(bytes);
            if !(taken_n_s.iter()).all(|sum_n_s| (0.0..=MOST_N_S).contains(sum_n_s)) {
                return None;
            }
            *slot = Some(CrashReport {
                stream,
                taken_n_s,
                arm_m: Vec3::from(arm_mm.map(f32::from)) / STEPS_PER_M,
                share: 1.0,
            });
        }
        Some(reports)
    }
}

/// `share` of the way from `old` to `new`.
pub(crate) fn blended(old: ImpulseSums, new: ImpulseSums, share: f32) -> ImpulseSums {
    std::array::from_fn(|way| new[way] - (new[way] - old[way]) * (1.0 - share))
}

/// The impulse by which `sums` are ahead of `others`, in the ways that they are.
pub(crate) fn lead_n_s(sums: ImpulseSums, others: ImpulseSums) -> DVec3 {
    let lead_n_s = |way: usize| f64::from(sums[way] - others[way]).max(0.0);
    DVec3::from([0, 2, 4].map(|way| lead_n_s(way) - lead_n_s(way + 1)))
}
