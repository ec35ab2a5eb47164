use backroads_base::WorldPosition;

use super::cloud::{GRAVITY_M_S2, Particle};
use super::{Cloud, Noise, Profile};
use crate::{Touch, ramp};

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
pub struct Emitter {
    last_m: Option<WorldPosition>,
    is_sliding: bool,
    heat: f64,
    owed_puffs: f64,
    owed_stones: f64,
    /// What it gives in a first tick with no ground.
    last_noise: Option<Noise>,
}

impl Emitter {
    /// Takes a tick on the ground. `amount` scales the number of particles.
    pub fn touch(
        &mut self,
        touch: &Touch,
        profile: &Profile,
        amount: f64,
        dt_s: f64,
        cloud: &mut Cloud,
    ) -> Noise {
        let slide = touch.slide(self.is_sliding);
        self.is_sliding = slide.is_some();
        let effort = slide.unwrap_or_default() * ramp(1.0, 7.0, touch.sliding_speed_m_s());
        self.heat += (effort - self.heat) * (1.0 - (-dt_s / HEAT_S).exp());

        let speed_m_s = touch.travel_m_s.length();
        let stirred = profile.rolling_cloud * ramp(1.0, 22.0, speed_m_s) * touch.pressing();
        let thickness = stirred.max(profile.sliding_cloud * self.heat);
        let wanted_s = amount * cloud.appetite() * dt_s;
        if thickness > THINNEST {
            let rate_hz = STILL_PUFFS_HZ + speed_m_s / PUFF_SPACING_M;
            self.owed_puffs += rate_hz.min(MOST_PUFFS_HZ) * wanted_s;
        }
        self.owed_stones += STONES_HZ * profile.debris * effort * wanted_s;

        let last_m = self.last_m.replace(touch.position_m);
        let last_m = last_m.filter(|&last_m| touch.follows(last_m, dt_s));
        let path_m = [last_m.unwrap_or(touch.position_m), touch.position_m];
        for _ in 0..take_whole(&mut self.owed_puffs) {
            let puff = puff(touch, profile, path_m, thickness, cloud);
            cloud.add(puff);
        }
        for _ in 0..take_whole(&mut self.owed_stones) {
            let stone = stone(touch, profile, path_m, cloud);
            cloud.add(stone);
        }
        let noise = slide.map_or_else(Noise::default, |_| Noise::of(touch, profile));
        *self.last_noise.insert(noise)
    }

    /// Takes a tick with no ground. One alone may be a ray that missed, and the sound goes on.
    pub fn miss(&mut self) -> Noise {
        self.last_noise.take().unwrap_or_else(|| {
            *self = Self::default();
            Noise::default()
        })
    }
}

fn take_whole(owed: &mut f64) -> usize {
    let whole = owed.floor();
    *owed -= whole;
    whole as usize
}

fn puff(
    touch: &Touch,
    profile: &Profile,
    [from_m, to_m]: [WorldPosition; 2],
    thickness: f64,
    cloud: &mut Cloud,
) -> Particle {
    let [along, life, size, shade] = [(); 4].map(|()| cloud.random.f64());
    let flung_m_s = (0.3 * touch.rubbing_m_s()).clamp_length_max(4.0);
    let spread_m_s = 1.1 * cloud.scatter().reject_from_normalized(touch.normal);
    let lift_m_s = touch.normal * (0.9 * cloud.random.f64());
    let opacity = f64::from(profile.color[3]) * thickness;
    Particle {
        start_m: from_m.lerp(to_m, along),
        velocity_m_s: 0.15 * touch.velocity_m_s() + flung_m_s + spread_m_s + lift_m_s,
        up: touch.normal,
        age_s: 0.0,
        speed_share: 1.0,
        lifetime_s: profile.lifetime_s * (0.6 + 0.4 * life),
        size_m: profile.size_m * (0.6 + 0.4 * size) * (0.6 + 0.4 * thickness.min(1.0)),
        color: shaded(profile.color, 0.9 + 0.1 * shade, opacity.min(1.0)),
        seed: cloud.random.f32(),
        is_solid: false,
    }
}

fn stone(
    touch: &Touch,
    profile: &Profile,
    [from_m, to_m]: [WorldPosition; 2],
    cloud: &mut Cloud,
) -> Particle {
    let [along, kick, lift, size, shade] = [(); 5].map(|()| cloud.random.f64());
    let rubbing_m_s = touch.rubbing_m_s().clamp_length_max(12.0);
    let spread = cloud.scatter().reject_from_normalized(touch.normal);
    let up_m_s = 1.0 + 0.3 * rubbing_m_s.length() * lift;
    Particle {
        start_m: from_m.lerp(to_m, along) + spread * (0.5 * touch.width_m),
        velocity_m_s: rubbing_m_s * (0.3 + 0.5 * kick) + 1.3 * spread + touch.normal * up_m_s,
        up: touch.normal,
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
        seed: cloud.random.f32(),
        is_solid: true,
    }
}

fn shaded([red, green, blue, _]: [f32; 4], shade: f64, opacity: f64) -> [f32; 4] {
    let shade = shade as f32;
    [red * shade, green * shade, blue * shade, opacity as f32]
}
