//! How many particles one wheel throws, and how.

use backroads_base::WorldPosition;

use super::particles::{GRAVITY_M_S2, Particle};
use super::{EffectProfile, ParticlePool, TyreSound};
use crate::{TyreContact, ramp};

/// Smoke builds up and dies away over this time, so a chirp makes hardly any.
const HEAT_S: f64 = 0.2;
/// A tyre on the spot gives this many puffs, and one more for each `PUFF_SPACING_M` of travel.
const STILL_PUFFS_HZ: f64 = 16.0;
const PUFF_SPACING_M: f64 = 0.7;
const MOST_PUFFS_HZ: f64 = 60.0;
const STONES_HZ: f64 = 70.0;
/// Thinner than this, a puff would not be seen.
const THINNEST: f64 = 0.03;

/// Throws up one wheel's smoke, dust and debris.
#[derive(Clone, Copy, Debug, Default)]
pub struct WheelEmitter {
    last_m: Option<WorldPosition>,
    is_sliding: bool,
    heat: f64,
    owed_puffs: f64,
    owed_stones: f64,
    /// What it gives in a first tick with no ground.
    last_sound: Option<TyreSound>,
}

impl WheelEmitter {
    /// Takes a tick on the ground. `amount` scales the number of particles.
    pub fn touch(
        &mut self,
        contact: &TyreContact,
        profile: &EffectProfile,
        amount: f64,
        dt_s: f64,
        pool: &mut ParticlePool,
    ) -> TyreSound {
        let slide = contact.slide(self.is_sliding);
        self.is_sliding = slide.is_some();
        let effort = slide.unwrap_or_default() * ramp(1.0, 7.0, contact.sliding_speed_m_s());
        self.heat += (effort - self.heat) * (1.0 - (-dt_s / HEAT_S).exp());

        let speed_m_s = contact.travel_m_s.length();
        let stirred = profile.rolling_cloud * ramp(1.0, 22.0, speed_m_s) * contact.load_factor();
        let thickness = stirred.max(profile.sliding_cloud * self.heat);
        let wanted_s = amount * pool.spawn_share() * dt_s;
        if thickness > THINNEST {
            let rate_hz = STILL_PUFFS_HZ + speed_m_s / PUFF_SPACING_M;
            self.owed_puffs += rate_hz.min(MOST_PUFFS_HZ) * wanted_s;
        }
        self.owed_stones += STONES_HZ * profile.debris * effort * wanted_s;

        let last_m = self.last_m.replace(contact.position_m);
        let last_m = last_m.filter(|&last_m| contact.follows(last_m, dt_s));
        let path_m = [last_m.unwrap_or(contact.position_m), contact.position_m];
        for _ in 0..take_whole(&mut self.owed_puffs) {
            let puff = puff(contact, profile, path_m, thickness, pool);
            pool.add(puff);
        }
        for _ in 0..take_whole(&mut self.owed_stones) {
            let stone = stone(contact, profile, path_m, pool);
            pool.add(stone);
        }
        let noise = slide.map_or_else(TyreSound::default, |_| TyreSound::of(contact, profile));
        *self.last_sound.insert(noise)
    }

    /// Takes a tick with no ground. One alone may be a ray that missed, and the sound goes on.
    pub fn miss(&mut self) -> TyreSound {
        self.last_sound.take().unwrap_or_else(|| {
            *self = Self::default();
            TyreSound::default()
        })
    }
}

fn take_whole(owed: &mut f64) -> usize {
    let whole = owed.floor();
    *owed -= whole;
    whole as usize
}

fn puff(
    contact: &TyreContact,
    profile: &EffectProfile,
    [from_m, to_m]: [WorldPosition; 2],
    thickness: f64,
    pool: &mut ParticlePool,
) -> Particle {
    let [along, life, size, shade] = [(); 4].map(|()| pool.random.f64());
    let flung_m_s = (0.3 * contact.tread_velocity_m_s()).clamp_length_max(4.0);
    let spread_m_s = 1.1 * pool.scatter().reject_from_normalized(contact.normal);
    let lift_m_s = contact.normal * (0.9 * pool.random.f64());
    let opacity = f64::from(profile.color[3]) * thickness;
    Particle {
        start_m: from_m.lerp(to_m, along),
        velocity_m_s: 0.15 * contact.velocity_m_s() + flung_m_s + spread_m_s + lift_m_s,
        up: contact.normal,
        age_s: 0.0,
        speed_share: 1.0,
        lifetime_s: profile.lifetime_s * (0.6 + 0.4 * life),
        size_m: profile.size_m * (0.6 + 0.4 * size) * (0.6 + 0.4 * thickness.min(1.0)),
        color: shaded(profile.color, 0.9 + 0.1 * shade, opacity.min(1.0)),
        seed: pool.random.f32(),
        is_solid: false,
    }
}

fn stone(
    contact: &TyreContact,
    profile: &EffectProfile,
    [from_m, to_m]: [WorldPosition; 2],
    pool: &mut ParticlePool,
) -> Particle {
    let [along, kick, lift, size, shade] = [(); 5].map(|()| pool.random.f64());
    let tread_velocity_m_s = contact.tread_velocity_m_s().clamp_length_max(12.0);
    let spread = pool.scatter().reject_from_normalized(contact.normal);
    let up_m_s = 1.0 + 0.3 * tread_velocity_m_s.length() * lift;
    Particle {
        start_m: from_m.lerp(to_m, along) + spread * (0.5 * contact.width_m),
        velocity_m_s: tread_velocity_m_s * (0.3 + 0.5 * kick)
            + 1.3 * spread
            + contact.normal * up_m_s,
        up: contact.normal,
        age_s: 0.0,
        speed_share: 1.0,
        lifetime_s: 2.0 * up_m_s / GRAVITY_M_S2,
        size_m: 0.025 + 0.05 * size * size,
        // Loose grains are darker than their dust, the more so the darker that is.
        color: shaded(
            profile.color,
            f64::from(profile.color[1]).max(0.5) * (0.7 + 0.25 * shade),
            1.0,
        ),
        seed: pool.random.f32(),
        is_solid: true,
    }
}

fn shaded([red, green, blue, _]: [f32; 4], shade: f64, opacity: f64) -> [f32; 4] {
    let shade = shade as f32;
    [red * shade, green * shade, blue * shade, opacity as f32]
}
