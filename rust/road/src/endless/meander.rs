//! The bends that a road would take if the land did not matter.

use backroads_base::random;
use glam::FloatExt;

/// One stream of seeded numbers.
pub struct SeededRandom(u64);

/// What the numbers are for, so that no two uses share them.
pub enum RandomStream {
    Anchor = 1,
    Stage,
    Leg,
}

impl SeededRandom {
    pub fn new(seed: i64, stream: RandomStream, index: i64) -> Self {
        let mut random = Self(seed as u64);
        for word in [stream as u64, index as u64] {
            random.0 = random::bits(&mut random.0) ^ word;
        }
        random
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low.lerp(high, random::uniform(&mut self.0))
    }
}

/// A heading for each of `rows`: bends to each side in turn, most of them sweeping and a few
/// sharp, with a straight now and then.
pub fn headings_rad(mut random: SeededRandom, twistiness: f64, rows: usize) -> Vec<f64> {
    // Some parts of the road are calm and some are busy.
    let liveliness = (twistiness * random.between(0.6, 1.4)).min(1.0);
    let widest_rad = 1.35 * liveliness.sqrt();
    let mut side = random.between(-1.0, 1.0).signum();
    let (mut headings_rad, mut from_rad) = (Vec::new(), 0.0);
    while headings_rad.len() < rows {
        let to_rad = side * widest_rad * random.between(-0.15, 1.2).min(1.0);
        let is_sharp = random.between(0.0, 1.0) < 0.1 + 0.5 * liveliness;
        let bend_rows = match is_sharp {
            true => random.between(1.0, 3.5),
            false => random.between(4.0, 17.0 - 9.0 * liveliness),
        } as usize;
        let shares = (1..=bend_rows).map(|row| row as f64 / bend_rows as f64);
        headings_rad.extend(shares.map(|share| from_rad.lerp(to_rad, share)));
        let straight_rows = random.between(-3.0, 9.0 - 5.0 * liveliness).max(1.0);
        headings_rad.extend(std::iter::repeat_n(to_rad, straight_rows as usize));
        (from_rad, side) = (to_rad, -side);
    }
    headings_rad.truncate(rows);
    headings_rad
}
