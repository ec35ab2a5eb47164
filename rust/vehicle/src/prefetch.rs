//! Asks for memory before it is needed.
//!
//! The rest of a frame pushes a vehicle out of the cache. Its tick would then wait for each of its
//! small arrays in turn, where the processor could fetch them all at once. Without it, a tick
//! of 1,000 cars takes a quarter more CPU time.

use crate::vehicle::Vehicle;

const CACHE_LINE_BYTES: usize = 64;

/// Starts to bring `byte_count` bytes from `start` into the cache. It is only a hint: it reads
/// nothing, and any address will do.
#[inline]
pub fn prefetch<T>(start: *const T, byte_count: usize) {
    let skew = start.addr() % CACHE_LINE_BYTES;
    let first_line = start.cast::<i8>().wrapping_sub(skew);
    for offset in (0..skew + byte_count).step_by(CACHE_LINE_BYTES) {
        prefetch_line(first_line.wrapping_add(offset));
    }
}

#[cfg(target_arch = "x86_64")]
#[inline]
fn prefetch_line(address: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: every x86-64 has SSE, and a prefetch cannot fault.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch_line(_: *const i8) {}

/// [`prefetch`] for a whole slice.
#[inline]
pub fn prefetch_all<T>(items: &[T]) {
    prefetch(items.as_ptr(), size_of_val(items));
}

impl Vehicle {
    /// Starts to fetch what [`Self::plan`] reads.
    pub(crate) fn prefetch_for_plan(&self) {
        prefetch_all(&self.state.wheels);
        prefetch_all(&self.contacts);
        prefetch_all(&self.layout.corners);
        prefetch_all(&self.wheel_controls);
        prefetch_all(&self.state.drivetrain.shafts);
        self.driveline.prefetch();
        prefetch_all(&self.spec.drivetrain.forward_ratios);
        prefetch_all(&self.probes);
        prefetch_all(&self.spec.wheels);
    }

    /// Starts to fetch what [`Self::advance`] leaves for the wheels' poses and readings.
    pub(crate) fn prefetch_for_finish(&self) {
        prefetch_all(&self.state.wheels);
        prefetch_all(&self.contacts);
        prefetch_all(&self.wheel_plans);
    }

    /// Starts to fetch what else [`Self::advance`] reads.
    pub(crate) fn prefetch_for_advance(&self) {
        prefetch_all(&self.wheel_batches);
        prefetch_all(&self.wheel_plans);
        prefetch_all(&self.spec.motor.torque_shares);
        prefetch_all(&self.state.drivetrain.differentials_nm);
    }
}
