//! What the Rust benchmarks share: a CPU clock, a heap gauge, and rows for `cargo xtask bench`.

use std::hint::black_box;

use cpu_time::ProcessTime;
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// What a row's median should reach.
#[derive(Clone, Copy)]
pub enum Target {
    /// This or more.
    AtLeast(f64),
    /// This or less.
    AtMost(f64),
    /// The row only informs.
    None,
}

/// The CPU time that `work` takes, summed over all threads.
pub fn cpu_seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = ProcessTime::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

/// The most heap that `work` has in use at once.
pub fn peak_heap_mb<T>(work: impl FnOnce() -> T) -> f64 {
    HEAP.reset_peak_usage();
    let before_bytes = HEAP.current_usage();
    black_box(work());
    (HEAP.peak_usage() - before_bytes) as f64 / 1e6
}

/// The middle one of `values`, or the mean of the middle two.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    f64::midpoint(values[(values.len() - 1) / 2], values[values.len() / 2])
}

/// Reports one figure, with a sample from each round. `name` says its unit or its baseline.
pub fn report(name: &str, samples: &[f64], target: Target) {
    let target = match target {
        Target::AtLeast(limit) => format!(">= {limit}"),
        Target::AtMost(limit) => format!("<= {limit}"),
        Target::None => String::new(),
    };
    println!("@row {name}\t{target}\t{}", spaced(samples));
}

/// Reports the cost at each size. Curves that follow each other with one `chart` are drawn together.
pub fn report_curve(chart: &str, size_name: &str, name: &str, sizes: &[f64], costs: &[f64]) {
    let [sizes, costs] = [sizes, costs].map(spaced);
    println!("@curve {chart}\t{size_name}\t{name}\t{sizes}\t{costs}");
}

fn spaced(numbers: &[f64]) -> String {
    let words: Vec<_> = numbers.iter().map(f64::to_string).collect();
    words.join(" ")
}
