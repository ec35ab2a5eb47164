//! Routing, beside the `noise` crate.

#[allow(dead_code)]
#[path = "../tests/alignment/lands.rs"]
mod lands;

use backroads_bench::{Target, cpu_seconds, report};
use backroads_road::alignment::{
    self, DesignLimits, RouteEnd, RouteRequest, RouteSearch, SearchProgress,
};
use backroads_terrain::Land as Preset;
use glam::DVec2;
use lands::Terrain;
use noise::{Fbm, MultiFractal, NoiseFn, Simplex};

const JOURNEYS: usize = 9;

fn main() {
    slices();
    for (name, preset) in [
        ("countryside", Preset::Countryside),
        ("mountains", Preset::Mountains),
    ] {
        let terrain = Terrain::preset(preset, 0);
        let journeys = |apart_m| terrain.journeys(apart_m).take(JOURNEYS);
        let mut found = 0;
        let mut routing_s = |ends_m: [DVec2; 2]| {
            let [from, to] = ends_m.map(RouteEnd::at);
            let request = RouteRequest::new(from, to, DesignLimits::default());
            let find = || alignment::find(&terrain, &request, &SearchProgress::default());
            cpu_seconds(|| found += usize::from(find().is_ok()))
        };
        let ratios: Vec<_> = journeys(1e4)
            .map(|ends_m| routing_s(ends_m) / baseline_s())
            .collect();
        let slowest = ratios.iter().copied().fold(0.0, f64::max);
        let legs_ms: Vec<_> = journeys(3e3)
            .map(|ends_m| routing_s(ends_m) * 1e3)
            .collect();
        let row = format!("10 km of {name}: time over Fbm<Simplex>'s for 4 million heights");
        report(&row, &ratios, Target::AtMost(1.0));
        report(&format!("{row}, at worst"), &[slowest], Target::AtMost(1.0));
        report(&format!("3 km of {name}, ms"), &legs_ms, Target::None);
        let share = found as f64 / (2 * JOURNEYS) as f64;
        report(
            &format!("{name}: the share of routes found"),
            &[share],
            Target::AtLeast(1.0),
        );
    }
}

/// How long other jobs may have to wait for a search.
fn slices() {
    let terrain = Terrain::preset(Preset::Mountains, 0);
    let (mut means_ms, mut longest_ms) = (Vec::new(), Vec::new());
    for [from_m, to_m] in terrain.journeys(1e4).take(JOURNEYS) {
        let request = RouteRequest::new(
            RouteEnd::at(from_m),
            RouteEnd::at(to_m),
            DesignLimits::default(),
        );
        let mut search = RouteSearch::new(terrain.clone(), request, Default::default());
        let (mut slices_ms, mut is_done) = (Vec::new(), false);
        while !is_done {
            slices_ms.push(cpu_seconds(|| is_done = search.advance().is_some()) * 1e3);
        }
        means_ms.push(slices_ms.iter().sum::<f64>() / slices_ms.len() as f64);
        longest_ms.push(slices_ms.into_iter().fold(0.0, f64::max));
    }
    report("a search's mean slice, ms", &means_ms, Target::None);
    report("a search's longest slice, ms", &longest_ms, Target::None);
}

fn baseline_s() -> f64 {
    let fractal = Fbm::<Simplex>::new(0)
        .set_octaves(9)
        .set_frequency(1.0 / 2000.0)
        .set_persistence(0.5)
        .set_lacunarity(2.0);
    let height =
        |index: u32| fractal.get([index % 2000, index / 2000].map(|at| f64::from(at) * 3.05));
    cpu_seconds(|| (0..4_000_000).map(height).sum::<f64>())
}
