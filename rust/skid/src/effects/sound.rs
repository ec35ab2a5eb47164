//! The level and pitch of a vehicle's tyre sounds.

use super::EffectProfile;
use crate::{TyreContact, ramp};

const ATTACK_S: f64 = 0.04;
const RELEASE_S: f64 = 0.09;
const GLIDE_S: f64 = 0.08;
/// A level under this, -54 dB, is silence.
const QUIETEST: f64 = 0.002;
/// One tyre's level in a hard slide. Four add up to 1.
const TYRE_LEVEL: f64 = 0.5;

/// How to play the two loops. Levels are amplitudes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TyreSound {
    /// The level of the tone.
    pub squeal: f64,
    /// Scales its pitch.
    pub squeal_pitch: f64,
    /// The level of the rushing and crunching.
    pub scrub: f64,
    /// Scales its pitch.
    pub scrub_pitch: f64,
}

impl Default for TyreSound {
    fn default() -> Self {
        Self {
            squeal: 0.0,
            squeal_pitch: 1.0,
            scrub: 0.0,
            scrub_pitch: 1.0,
        }
    }
}

impl TyreSound {
    /// Of a tyre that slides. The tread sticks and slips faster as it is dragged faster, and more
    /// slowly under load, which lengthens the contact.
    pub(super) fn of(contact: &TyreContact, profile: &EffectProfile) -> Self {
        let (speed_m_s, load) = (
            contact.sliding_speed_m_s(),
            contact.load_share.clamp(0.3, 3.0),
        );
        let speed_share = speed_m_s / (speed_m_s + 8.0);
        let past_peak = ramp(0.9, 1.8, contact.slip_over_peak);
        let level = TYRE_LEVEL * past_peak * contact.load_factor().min(1.5);
        Self {
            squeal: profile.squeal * level * ramp(0.0, 5.0, speed_m_s).sqrt(),
            squeal_pitch: profile.squeal_pitch * (0.85 + 0.35 * speed_share) * load.powf(-0.12),
            scrub: profile.scrub * level * (1.6 * speed_share).min(1.0),
            scrub_pitch: 0.75 + 0.6 * speed_share,
        }
    }
}

/// All of a vehicle's tyres as one smooth [`TyreSound`].
#[derive(Clone, Copy, Debug, Default)]
pub struct SoundMixer {
    squeal: LoopEnvelope,
    scrub: LoopEnvelope,
}

impl SoundMixer {
    /// Adds one tyre to this tick.
    pub fn add(&mut self, noise: TyreSound) {
        self.squeal.add(noise.squeal, noise.squeal_pitch);
        self.scrub.add(noise.scrub, noise.scrub_pitch);
    }

    /// Ends the tick.
    pub fn finish(&mut self, dt_s: f64) {
        self.squeal.finish(dt_s);
        self.scrub.finish(dt_s);
    }

    /// What to play.
    pub fn sound(&self) -> TyreSound {
        TyreSound {
            squeal: self.squeal.level,
            squeal_pitch: self.squeal.pitch.unwrap_or(1.0),
            scrub: self.scrub.level,
            scrub_pitch: self.scrub.pitch.unwrap_or(1.0),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct LoopEnvelope {
    level: f64,
    /// None in silence, so that a new slide does not glide from the last one's pitch.
    pitch: Option<f64>,
    power: f64,
    pitch_by_power: f64,
}

impl LoopEnvelope {
    /// Tyres are not in step, so their powers add.
    fn add(&mut self, level: f64, pitch: f64) {
        self.power += level * level;
        self.pitch_by_power += pitch * level * level;
    }

    fn finish(&mut self, dt_s: f64) {
        let ease = |from: f64, to: f64, time_s: f64| to + (from - to) * (-dt_s / time_s).exp();
        let power = std::mem::take(&mut self.power);
        let pitch = std::mem::take(&mut self.pitch_by_power) / power;
        let level = power.sqrt().min(1.0);
        let is_rising = level > self.level;
        self.level = ease(
            self.level,
            level,
            if is_rising { ATTACK_S } else { RELEASE_S },
        );
        if level >= QUIETEST {
            self.pitch = Some(ease(self.pitch.unwrap_or(pitch), pitch, GLIDE_S));
        } else if self.level < QUIETEST {
            *self = Self::default();
        }
    }
}
