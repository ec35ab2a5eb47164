//! What a vehicle tells the other peers of its crashes with theirs.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

/// Far more than any vehicle takes in a game.
const MOST_N_S: f32 = 1e15;
const STEPS_PER_M: f32 = 1000.0;

/// The sums of all impulses along +X, −X, +Y, −Y, +Z and −Z. Each only grows.
pub(crate) type Sums = [f32; 6];

/// All that a vehicle has taken from one other.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Claim {
    /// The other's stream.
    pub(crate) stream: u16,
    pub(crate) taken_n_s: Sums,
    /// Where the other was last hit, from its centre of mass and in its own axes.
    pub(crate) arm_m: Vec3,
    /// How much of what is new in it has happened yet, between a snapshot that lacks the claim and
    /// one that has it.
    pub(crate) share: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Wire {
    stream: u16,
    arm_mm: [i16; 3],
    taken_n_s: Sums,
}

/// A vehicle's latest claims.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Claims(pub(crate) [Option<Claim>; Self::MOST]);

impl Claims {
    pub(crate) const MOST: usize = 4;
    pub(crate) const EACH_SIZE: usize = size_of::<Wire>();

    /// The one on the vehicle of this stream.
    pub fn on(&self, stream: u16) -> Option<&Claim> {
        self.0.iter().flatten().find(|claim| claim.stream == stream)
    }

    /// `share` of the way to `next`.
    pub(crate) fn toward(&self, next: &Self, share: f64) -> Self {
        let share = share as f32;
        let blend = |mut claim: Claim| {
            match self.on(claim.stream) {
                Some(old) => claim.taken_n_s = blended(old.taken_n_s, claim.taken_n_s, share),
                None => claim.share = share,
            }
            claim
        };
        Self(next.0.map(|claim| claim.map(blend)))
    }

    /// Returns how many bytes it has written.
    pub(crate) fn write(&self, bytes: &mut [u8]) -> usize {
        let claims = self.0.iter().flatten();
        for (claim, bytes) in claims.clone().zip(bytes.chunks_exact_mut(Self::EACH_SIZE)) {
            bytes.copy_from_slice(bytemuck::bytes_of(&Wire {
                stream: claim.stream,
                arm_mm: (claim.arm_m * STEPS_PER_M).round().as_i16vec3().into(),
                taken_n_s: claim.taken_n_s.map(|sum_n_s| sum_n_s.min(MOST_N_S)),
            }));
        }
        claims.count() * Self::EACH_SIZE
    }

    /// Whether `bytes` are as many as some claims take.
    pub(crate) fn fit(bytes: &[u8]) -> bool {
        bytes.len().is_multiple_of(Self::EACH_SIZE) && bytes.len() <= Self::MOST * Self::EACH_SIZE
    }

    /// Nothing, if a number cannot be used.
    pub(crate) fn read(bytes: &[u8]) -> Option<Self> {
        let mut claims = Self::default();
        for (slot, bytes) in claims.0.iter_mut().zip(bytes.chunks_exact(Self::EACH_SIZE)) {
            let Wire {
                stream,
                arm_mm,
                taken_n_s,
            } = bytemuck::pod_read_unaligned(bytes);
            if !(taken_n_s.iter()).all(|sum_n_s| (0.0..=MOST_N_S).contains(sum_n_s)) {
                return None;
            }
            *slot = Some(Claim {
                stream,
                taken_n_s,
                arm_m: Vec3::from(arm_mm.map(f32::from)) / STEPS_PER_M,
                share: 1.0,
            });
        }
        Some(claims)
    }
}

/// `share` of the way from `old` to `new`.
pub(crate) fn blended(old: Sums, new: Sums, share: f32) -> Sums {
    std::array::from_fn(|way| new[way] - (new[way] - old[way]) * (1.0 - share))
}

/// The impulse by which `sums` are ahead of `others`, in the ways that they are.
pub(crate) fn lead_n_s(sums: Sums, others: Sums) -> DVec3 {
    let lead_n_s = |way: usize| f64::from(sums[way] - others[way]).max(0.0);
    DVec3::from([0, 2, 4].map(|way| lead_n_s(way) - lead_n_s(way + 1)))
}
