//! One exhaust system as a digital waveguide: primaries, junction, collector, silencer, open end.
//!
//! Each pipe carries a pressure wave in each direction, and waves scatter where the section
//! changes (J. O. Smith, *Physical Audio Signal Processing*).

use std::array::from_fn;

use super::delay_line::{CHUNK_FRAMES, DelayLine, FrameBatch};
use super::dsp::{BiquadFilter, Difference, FLOOR, OnePole, WhiteNoise};
use super::response::Silencer;
use super::{RATE_HZ, SampleBlock};
use crate::Trace;
use crate::spec::EngineSpec;

/// The range of the speed of sound that the pipes allow for: air at 290 K to gas at 1,300 K.
pub const SOUND_SPEEDS_M_S: (f32, f32) = (340.0, 720.0);
/// The shortest pipe takes a chunk of frames to cross, and the longest bounds memory and delay.
const PIPE_LENGTHS_M: (f64, f64) = (0.25, 8.0);
const SILENCER_SOUND_SPEED_M_S: f32 = 480.0;
const TAILPIPE_M: f32 = 0.42;
/// Averaged over the cycle: a valve is open for a third of it.
const VALVE_REFLECTION: f32 = 0.6;
const OPEN_END_REFLECTION: f32 = -0.75;
/// What is left of a wave after one pass along a collector.
const PIPE_TRANSMISSION: f32 = 0.88;
/// A wave of this pressure gets half of the most steepening.
const STEEPENING_PRESSURE_PA: f32 = 7_000.0;
/// Takes 10 dB off the lowest orders, which fill the headroom and which small speakers cannot play.
const BOOM_CUT: f32 = 0.68;

struct Primary {
    cylinder: usize,
    gain: f32,
    /// Delay in frames, times the speed of sound.
    length: f32,
    /// Twice its share of the area that meets at the junction.
    junction_weight: f32,
    per_area: f32,
    outward: DelayLine,
    inward: DelayLine,
    arriving_pa: FrameBatch,
}

/// A pipe of fixed delay.
struct PipeSection {
    frames: f32,
    outward: DelayLine,
    inward: DelayLine,
}

impl PipeSection {
    fn new(length_m: f32) -> Self {
        let frames = (length_m * RATE_HZ / SILENCER_SOUND_SPEED_M_S).floor();
        Self {
            frames,
            outward: DelayLine::new(frames),
            inward: DelayLine::new(frames),
        }
    }

    /// The waves that reach its far and its near end.
    #[inline]
    fn arrivals_pa(&self) -> (FrameBatch, FrameBatch) {
        (
            self.outward.read(self.frames),
            self.inward.read(self.frames),
        )
    }
}

pub struct ExhaustPipes {
    primaries: Vec<Primary>,
    collector_length: f32,
    collector_weight: f32,
    collector_outward: DelayLine,
    collector_inward: DelayLine,
    collector_area_m2: f32,
    steepening_frames: f32,
    jitter_frames: f32,
    jitter: [OnePole; 2],
    chamber: PipeSection,
    chamber_reflection: f32,
    packing: OnePole,
    tailpipe: PipeSection,
    open_end: OnePole,
    radiation: Difference,
    boom: OnePole,
    absorption: BiquadFilter,
    leak: f32,
    rush: f32,
    rush_tone: BiquadFilter,
    noise: WhiteNoise,
    /// Tailpipes lie at different distances from the listener. Without that, the uneven pulses
    /// of a cross-plane V8's two banks would add up to an even train.
    air: DelayLine,
    air_frames: f32,
}

impl ExhaustPipes {
    pub fn new(spec: &EngineSpec, index: usize, seed: u64) -> Self {
        let exhaust = &spec.exhausts[index];
        let silencer = Silencer::of(&exhaust.response);
        let length =
            |length_m: f64| length_m.clamp(PIPE_LENGTHS_M.0, PIPE_LENGTHS_M.1) as f32 * RATE_HZ;
        let line = |length: f32| DelayLine::new(1.2 * length / SOUND_SPEEDS_M_S.0 + 16.0);
        let cylinders = || {
            spec.cylinders
                .iter()
                .enumerate()
                .filter(|(_, cylinder)| cylinder.exhaust == index)
        };
        let port = |bank: usize| &spec.banks[bank].head.exhaust_port;
        let junction_area_m2 = exhaust.collector_area_m2
            + cylinders()
                .map(|(_, cylinder)| port(cylinder.bank).runner_area_m2)
                .sum::<f64>();
        let primaries = cylinders().map(|(cylinder_index, cylinder)| {
            let port = port(cylinder.bank);
            let in_head_m = port.runner_volume_m3 / port.runner_area_m2;
            let length =
                length(in_head_m + exhaust.primary_length_m + cylinder.extra_primary_length_m);
            Primary {
                cylinder: cylinder_index,
                gain: cylinder.sound_gain.clamp(0.0, 10.0) as f32,
                length,
                junction_weight: (2.0 * port.runner_area_m2 / junction_area_m2) as f32,
                per_area: port.runner_area_m2.recip() as f32,
                outward: line(length),
                inward: line(length),
                arriving_pa: FrameBatch::default(),
            }
        });
        let collector_length = length(exhaust.length_m);
        let air_frames = (CHUNK_FRAMES + 41 * (index % 4)) as f32;
        Self {
            primaries: primaries.collect(),
            collector_length,
            collector_weight: (2.0 * exhaust.collector_area_m2 / junction_area_m2) as f32,
            collector_outward: line(collector_length),
            collector_inward: line(collector_length),
            collector_area_m2: exhaust.collector_area_m2 as f32,
            steepening_frames: (0.16 * collector_length / SOUND_SPEEDS_M_S.1).min(10.0),
            jitter_frames: 6.0 * spec.tone.jitter.clamp(0.0, 2.0) as f32,
            jitter: [OnePole::new(250.0); 2],
            chamber: PipeSection::new(silencer.chamber_length_m),
            chamber_reflection: (1.0 - silencer.chamber_area_ratio)
                / (1.0 + silencer.chamber_area_ratio),
            packing: OnePole::new(1_500.0),
            tailpipe: PipeSection::new(TAILPIPE_M),
            open_end: OnePole::new(1_400.0),
            radiation: Difference::default(),
            boom: OnePole::new(320.0),
            absorption: BiquadFilter::low_pass(silencer.cutoff_hz),
            leak: silencer.leak
                * (spec.tone.high_frequency_gain as f32 / 0.01)
                    .clamp(0.05, 4.0)
                    .sqrt(),
            rush: 0.006 * spec.tone.noise.clamp(0.0, 2.0) as f32,
            rush_tone: BiquadFilter::low_pass(3_200.0),
            noise: WhiteNoise::new(seed, 16 + index as u64),
            air: DelayLine::new(air_frames),
            air_frames,
        }
    }

    /// Adds the tailpipe's sound, times `gain`, to `sound`.
    pub fn add(
        &mut self,
        trace: &Trace,
        sound_speeds_m_s: &SampleBlock,
        gain: f32,
        sound: &mut SampleBlock,
    ) {
        for (index, sound) in sound
            .as_chunks_mut::<CHUNK_FRAMES>()
            .0
            .iter_mut()
            .enumerate()
        {
            let first = index * CHUNK_FRAMES;
            let valve_flows_kg_s = from_fn(|frame| trace.frame(first + frame).exhaust_flow_kg_s);
            let speed_m_s = sound_speeds_m_s[first];
            let noise: FrameBatch = from_fn(|_| self.noise.next());
            let inlet_pa = self.pass_header(valve_flows_kg_s, speed_m_s, noise);
            let outlet_pa = self.pass_silencer(inlet_pa);
            self.air.write(from_fn(|frame| {
                let flow_kg_s = outlet_pa[frame] * (self.collector_area_m2 / speed_m_s);
                let pulse = self.radiation.run(flow_kg_s);
                let pulse = pulse - BOOM_CUT * self.boom.run(pulse);
                // Turbulence roars with each puff, so the flow shapes the noise.
                let rush = self
                    .rush_tone
                    .run(self.rush * flow_kg_s.abs() * noise[frame]);
                self.absorption.run(pulse) + self.leak * (pulse + rush)
            }));
            for (sample, heard) in sound.iter_mut().zip(self.air.read(self.air_frames)) {
                *sample += gain * heard;
            }
        }
    }

    /// Moves the primaries and the collector on, and returns the wave that reaches the silencer.
    #[inline]
    fn pass_header(
        &mut self,
        valve_flows_kg_s: [&[f32]; CHUNK_FRAMES],
        speed_m_s: f32,
        noise: FrameBatch,
    ) -> FrameBatch {
        let per_speed = speed_m_s.recip();
        let collector_frames = self.collector_length * per_speed;
        let returning_pa = self
            .collector_inward
            .read(collector_frames)
            .map(|wave_pa| PIPE_TRANSMISSION * wave_pa);
        let mut junction_pa: FrameBatch =
            from_fn(|frame| self.collector_weight * returning_pa[frame] + FLOOR * noise[frame]);
        for primary in &mut self.primaries {
            let frames = primary.length * per_speed;
            primary.arriving_pa = primary.outward.read(frames);
            junction_pa = from_fn(|frame| {
                junction_pa[frame] + primary.junction_weight * primary.arriving_pa[frame]
            });
            let (echo_pa, impedance) = (
                primary.inward.read(frames),
                primary.gain * speed_m_s * primary.per_area,
            );
            primary.outward.write(from_fn(|frame| {
                impedance * valve_flows_kg_s[frame][primary.cylinder]
                    + VALVE_REFLECTION * echo_pa[frame]
            }));
        }
        for primary in &mut self.primaries {
            primary.inward.write(from_fn(|frame| {
                junction_pa[frame] - primary.arriving_pa[frame]
            }));
        }

        // A wave's crest travels faster than its trough, so strong pulses steepen: the rasp of
        // an engine under load.
        let lead_frames = self
            .collector_outward
            .read(collector_frames)
            .map(|crest_pa| {
                self.steepening_frames * crest_pa / (crest_pa.abs() + STEEPENING_PRESSURE_PA)
            });
        let delays_frames = from_fn(|frame| {
            let wander = self
                .jitter
                .iter_mut()
                .fold(noise[frame], |value, filter| filter.run(value));
            collector_frames - lead_frames[frame] + self.jitter_frames * wander
        });
        let arriving_pa = self.collector_outward.read_warped(delays_frames);
        self.collector_outward
            .write(from_fn(|frame| junction_pa[frame] - returning_pa[frame]));
        arriving_pa.map(|wave_pa| PIPE_TRANSMISSION * wave_pa)
    }

    /// Returns the difference of the two waves at the open end, which is what drives its flow.
    #[inline]
    fn pass_silencer(&mut self, inlet_pa: FrameBatch) -> FrameBatch {
        let (chamber_far_pa, chamber_near_pa) = self.chamber.arrivals_pa();
        let (end_pa, tailpipe_near_pa) = self.tailpipe.arrivals_pa();
        let widening_pa: FrameBatch =
            from_fn(|frame| self.chamber_reflection * (inlet_pa[frame] - chamber_near_pa[frame]));
        self.collector_inward
            .write(from_fn(|frame| chamber_near_pa[frame] + widening_pa[frame]));
        self.chamber
            .outward
            .write(from_fn(|frame| inlet_pa[frame] + widening_pa[frame]));
        let narrowing_pa: FrameBatch = from_fn(|frame| {
            self.chamber_reflection * (tailpipe_near_pa[frame] - chamber_far_pa[frame])
        });
        self.chamber.inward.write(from_fn(|frame| {
            self.packing
                .run(tailpipe_near_pa[frame] + narrowing_pa[frame])
        }));
        self.tailpipe
            .outward
            .write(from_fn(|frame| chamber_far_pa[frame] + narrowing_pa[frame]));
        let reflected_pa = end_pa.map(|wave_pa| OPEN_END_REFLECTION * self.open_end.run(wave_pa));
        self.tailpipe.inward.write(reflected_pa);
        from_fn(|frame| end_pa[frame] - reflected_pa[frame])
    }
}
