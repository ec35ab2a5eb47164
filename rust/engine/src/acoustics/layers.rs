//! Each source of sound, before it is given a level.

use fft_convolver::FFTConvolver;

use super::crackle::Crackle;
use super::dsp::GainRamp;
use super::exhaust::{ExhaustPipes, SOUND_SPEEDS_M_S};
use super::intake::IntakeSound;
use super::mechanical::MechanicalSound;
use super::starter::StarterSound;
use super::{BLOCK_FRAMES, BLOCK_S, SampleBlock, response};
use crate::spec::{EngineSpec, ImpulseResponse};
use crate::{EngineModel, Trace};

/// How slowly the pipes' temperature follows the gas.
const WARMING_S: f32 = 0.4;

/// The exhausts that share an impulse response, summed so that they cost one convolution.
pub struct ExhaustGroup {
    response: ImpulseResponse,
    pipes: Vec<(ExhaustPipes, f32)>,
    pub convolver: FFTConvolver<f32>,
    pub sound: SampleBlock,
}

/// The sources, with the block that each last made.
pub struct SoundLayers {
    pub exhausts: Vec<ExhaustGroup>,
    pub intake: SampleBlock,
    pub mechanical: SampleBlock,
    pub starter: SampleBlock,
    pub crackle: SampleBlock,
    sound_speed_m_s: GainRamp,
    intake_source: IntakeSound,
    mechanical_source: MechanicalSound,
    starter_source: StarterSound,
    crackle_source: Crackle,
}

impl SoundLayers {
    pub fn new(model: &EngineModel, seed: u64) -> Self {
        Self {
            exhausts: group_exhausts(model.spec(), seed),
            intake: [0.0; BLOCK_FRAMES],
            mechanical: [0.0; BLOCK_FRAMES],
            starter: [0.0; BLOCK_FRAMES],
            crackle: [0.0; BLOCK_FRAMES],
            sound_speed_m_s: GainRamp(500.0),
            intake_source: IntakeSound::new(model.spec(), seed),
            mechanical_source: MechanicalSound::new(model, seed),
            starter_source: StarterSound::new(seed),
            crackle_source: Crackle::new(model, seed),
        }
    }

    /// Renders the oldest block of `trace`.
    pub fn render(&mut self, trace: &Trace, with_mechanical: bool) {
        let (slowest_m_s, fastest_m_s) = SOUND_SPEEDS_M_S;
        let gas_m_s = (20.05 * trace.frame(0).crank.exhaust_temperature_k.sqrt())
            .max(slowest_m_s)
            .min(fastest_m_s);
        let now_m_s = self.sound_speed_m_s.0;
        let sound_speeds_m_s = self
            .sound_speed_m_s
            .towards(now_m_s + (gas_m_s - now_m_s) * BLOCK_S / WARMING_S);
        for group in &mut self.exhausts {
            group.sound.fill(0.0);
            for (pipes, gain) in &mut group.pipes {
                pipes.add(trace, &sound_speeds_m_s, *gain, &mut group.sound);
            }
        }
        self.intake_source.render(trace, &mut self.intake);
        if with_mechanical {
            self.mechanical_source.render(trace, &mut self.mechanical);
        }
        self.starter_source.render(trace, &mut self.starter);
        self.crackle_source.render(trace, &mut self.crackle);
    }
}

fn group_exhausts(spec: &EngineSpec, seed: u64) -> Vec<ExhaustGroup> {
    // Engine files balance their exhausts against a loudness that falls with length squared.
    let loudness = |index: usize| {
        let exhaust = &spec.exhausts[index];
        let side = if index.is_multiple_of(2) { 1.0 } else { 0.7 };
        side * exhaust.sound_gain.max(0.0) / exhaust.length_m.max(0.1).powi(2)
    };
    let loudest = (0..spec.exhausts.len())
        .map(loudness)
        .fold(f64::MIN_POSITIVE, f64::max);
    let mut groups: Vec<ExhaustGroup> = Vec::new();
    for (index, exhaust) in spec.exhausts.iter().enumerate() {
        let pipes = (
            ExhaustPipes::new(spec, index, seed),
            (loudness(index) / loudest) as f32,
        );
        match groups
            .iter_mut()
            .find(|group| group.response == exhaust.response)
        {
            Some(group) => group.pipes.push(pipes),
            None => groups.push(ExhaustGroup {
                response: exhaust.response.clone(),
                pipes: vec![pipes],
                convolver: response::convolver(&exhaust.response),
                sound: [0.0; BLOCK_FRAMES],
            }),
        }
    }
    groups
}

impl ExhaustGroup {
    /// Its last block through its impulse response.
    pub fn convolved(&mut self) -> SampleBlock {
        let mut convolved = [0.0; BLOCK_FRAMES];
        // This fails only for slices of different lengths.
        let _ = self.convolver.process(&self.sound, &mut convolved);
        convolved
    }
}
