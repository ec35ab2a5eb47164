//! The engines that the tests listen to, each prepared once.

use std::sync::{Arc, LazyLock};

use backroads_base::units::RAD_S_PER_RPM;
use backroads_engine::acoustics::render::{RenderRequest, render};
use backroads_engine::layout::{Arrangement, Collectors, CrankPlane};
use backroads_engine::{EngineLayout, EngineModel, EngineSpec};

pub struct TestEngine {
    pub model: Arc<EngineModel>,
}

impl TestEngine {
    pub fn new(spec: &EngineSpec) -> Self {
        let model = Arc::new(EngineModel::new(spec).unwrap());
        Self { model }
    }

    fn of(layout: EngineLayout) -> Self {
        Self::new(&layout.to_spec().unwrap())
    }

    /// At 44.1 kHz.
    pub fn sound(&self, rpm: f64, throttle: f64, duration_s: f64) -> Vec<f32> {
        render(
            &self.model,
            &RenderRequest::steady(rpm * RAD_S_PER_RPM, throttle, duration_s),
        )
        .unwrap()
    }

    /// At full throttle and 44.1 kHz.
    pub fn sweep(&self, from_rpm: f64, to_rpm: f64, duration_s: f64) -> Vec<f32> {
        let start = RenderRequest::steady(from_rpm * RAD_S_PER_RPM, 1.0, duration_s);
        render(
            &self.model,
            &RenderRequest {
                to_rad_s: to_rpm * RAD_S_PER_RPM,
                ..start
            },
        )
        .unwrap()
    }
}

macro_rules! engine {
    ($name:ident, $($field:ident: $value:expr),*) => {
        pub fn $name() -> &'static TestEngine {
            static ENGINE: LazyLock<TestEngine> = LazyLock::new(|| {
                TestEngine::of(EngineLayout { name: stringify!($name).into(), $($field: $value,)* ..EngineLayout::default() })
            });
            &ENGINE
        }
    };
}

engine!(v8, crank_plane: CrankPlane::Cross);
engine!(flat_plane_v8, crank_plane: CrankPlane::Flat);
engine!(v12, cylinder_count: 12, bank_angle_degrees: 60.0, stroke_mm: 75.0, redline_rpm: 8_000.0);
engine!(single, cylinder_count: 1, exhaust_length_m: 0.8);
engine!(inline_four, arrangement: Arrangement::Inline, cylinder_count: 4, bore_mm: 84.0);
engine!(
    uneven_flat_four,
    arrangement: Arrangement::Flat,
    cylinder_count: 4,
    collectors: Collectors::Single,
    header_inequality_m: 0.8
);

/// The V8 without the rush of gas, which would mask a click.
pub fn noiseless_v8() -> &'static TestEngine {
    static ENGINE: LazyLock<TestEngine> = LazyLock::new(|| {
        let mut spec = v8().model.spec().clone();
        (spec.tone.noise, spec.tone.jitter) = (0.0, 0.0);
        TestEngine::new(&spec)
    });
    &ENGINE
}

pub fn all() -> [&'static TestEngine; 6] {
    [
        single(),
        inline_four(),
        uneven_flat_four(),
        v8(),
        flat_plane_v8(),
        v12(),
    ]
}
