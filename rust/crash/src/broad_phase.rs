//! Finds the vehicles that may hit each other in a step, by sweep and prune.

use glam::DVec3;

use crate::{OrientedBox, safe_speed_m_s};

/// Two vehicles that are both slower are left to rest against each other.
const PARKED_M_S: f64 = 0.05;

/// A vehicle, as a moving ball.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BroadPhaseProxy {
    /// The ball's centre.
    pub centre_m: DVec3,
    /// Its radius.
    pub radius_m: f64,
    /// The box round its hull, in the scene.
    pub bounds: OrientedBox,
    /// Its velocity.
    pub velocity_m_s: DVec3,
    /// The speed that spin gives its rim.
    pub spin_m_s: f64,
    /// Whether it is moved from outside. Two such never meet.
    pub is_driven: bool,
    /// Whether its meetings matter at any speed.
    pub is_always_swept: bool,
}

impl BroadPhaseProxy {
    /// Whether the two may meet in `dt_s`, in a way that a physics engine cannot be left with.
    pub fn may_hit(&self, other: &Self, dt_s: f64) -> bool {
        let speed_m_s = self.velocity_m_s.distance(other.velocity_m_s);
        let reach_m = self.radius_m + other.radius_m + speed_m_s * dt_s;
        self.centre_m.distance_squared(other.centre_m) < reach_m * reach_m
            && !(self.is_driven && other.is_driven)
            && (!self.is_gentle(other, dt_s) || self.may_shove(other, dt_s))
    }

    /// Whether a physics engine can keep the two apart, though a push from the side may tip one.
    pub fn is_gentle(&self, other: &Self, dt_s: f64) -> bool {
        !(self.is_always_swept || other.is_always_swept)
            && self.closing_m_s(other) <= safe_speed_m_s(dt_s)
    }

    fn may_shove(&self, other: &Self, dt_s: f64) -> bool {
        let is_moving = |it: &Self| it.velocity_m_s.length_squared() > PARKED_M_S * PARKED_M_S;
        (is_moving(self) || is_moving(other))
            && (self.bounds).is_near(&other.bounds, self.closing_m_s(other) * dt_s)
    }

    /// No two of their points close faster.
    fn closing_m_s(&self, other: &Self) -> f64 {
        self.velocity_m_s.distance(other.velocity_m_s) + self.spin_m_s + other.spin_m_s
    }
}

/// The stretch of one axis that a proxy covers in a step.
#[derive(Clone, Copy, Debug)]
struct SweepInterval {
    from_m: f64,
    to_m: f64,
    /// Its middle along a second axis.
    across_m: f64,
    proxy: usize,
}

/// Every vehicle. It keeps its room from step to step.
#[derive(Debug, Default)]
pub struct BroadPhase {
    /// Fill it anew for each step, with finite numbers.
    pub proxies: Vec<BroadPhaseProxy>,
    intervals: Vec<SweepInterval>,
}

impl BroadPhase {
    /// Calls `meet` once for each pair of proxies that [may hit](BroadPhaseProxy::may_hit) each other.
    pub fn find_pairs(&mut self, dt_s: f64, mut meet: impl FnMut(usize, usize)) {
        let (mut low_m, mut high_m) = (DVec3::MAX, DVec3::MIN);
        for proxy in &self.proxies {
            (low_m, high_m) = (low_m.min(proxy.centre_m), high_m.max(proxy.centre_m));
        }
        let spread_m = high_m - low_m;
        let (along, across) = if spread_m.x > spread_m.z {
            (0, 2)
        } else {
            (2, 0)
        };
        self.intervals.clear();
        (self.intervals).extend(self.proxies.iter().enumerate().map(|(index, proxy)| {
            let reach_m = proxy.radius_m + proxy.velocity_m_s.length() * dt_s;
            SweepInterval {
                from_m: proxy.centre_m[along] - reach_m,
                to_m: proxy.centre_m[along] + reach_m,
                across_m: proxy.centre_m[across],
                proxy: index,
            }
        }));
        (self.intervals).sort_unstable_by(|one, other| one.from_m.total_cmp(&other.from_m));
        for (place, one) in self.intervals.iter().enumerate() {
            let later = self.intervals[place + 1..].iter();
            for other in later.take_while(|other| other.from_m < one.to_m) {
                let widths_m = one.to_m - one.from_m + other.to_m - other.from_m;
                if 2.0 * (one.across_m - other.across_m).abs() < widths_m
                    && self.proxies[one.proxy].may_hit(&self.proxies[other.proxy], dt_s)
                {
                    meet(one.proxy, other.proxy);
                }
            }
        }
    }

    /// The others that `proxy`, standing in for number `index`, may hit.
    pub fn near(
        &self,
        index: usize,
        proxy: BroadPhaseProxy,
        dt_s: f64,
    ) -> impl Iterator<Item = usize> {
        (0..self.proxies.len())
            .filter(move |&other| other != index && proxy.may_hit(&self.proxies[other], dt_s))
    }
}
