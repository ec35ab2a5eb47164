//! Finds a wheel's ground with rays.
//!
//! A ray shows one point. Its face counts as a plane only if it is nearly level, or if another ray
//! finds it again where the rim would touch it. Any other point is an edge, and lifts the wheel no
//! higher than itself.

use glam::DVec3;

use crate::bottoming::HORIZON_TICKS;
use crate::ground::{LEAST_FACING, WheelGround, WheelProbe};
use crate::vehicle::Vehicle;

/// How far a ray is moved, to step off a seam or over an edge.
const NUDGE_M: f64 = 0.003;
/// A face within 10° of square to the strut is taken on trust.
const TRUSTED_FACING: f64 = 0.985;
/// Away from the hub, a face that is steeper than 60° is a wall. Its every point would pass for an
/// edge, and the tyre would climb it.
const LEDGE_FACING: f64 = 0.5;
/// Two rays found the same face if its normals are within 14°.
const SAME_FACE: f64 = 0.97;
/// No plane steeper than 35° is expected to carry a wheel above its hub within a tick.
const STEEPEST_RAMP: f64 = 0.7;
/// A skimming ray looks this many ticks ahead of a ray wheel, but no further than `LONGEST_SKIM_M`.
const SKIM_TICKS: f64 = 16.0;
const LONGEST_SKIM_M: f64 = 12.0;

// These are in radii.
/// Ground that stands this far above the hub is a wall, which is the hull's to meet.
const WALL_ABOVE_HUB: f64 = 0.25;
/// A wheel that moves further in a tick could step over a stone.
const LONG_STRIDE: f64 = 0.4;
/// How high rays skim over the ground, for a ray wheel and for a swept one.
pub(crate) const RAY_SKIM_HEIGHT: f64 = 0.12;
const SWEPT_SKIM_HEIGHT: f64 = 0.05;
/// How far from the hub the rim is searched.
const RIM_REACH: f64 = 0.96;

/// What a ray met.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    /// Where.
    pub point_m: DVec3,
    /// The face's unit normal.
    pub normal: DVec3,
    /// Whatever the caller knows the collider by.
    pub collider: usize,
}

/// Casts a ray from a point, along a vector that is also its length.
pub type CastRay<'a> = dyn FnMut(DVec3, DVec3) -> Option<RayHit> + 'a;

/// Something that the wheel could stand on.
#[derive(Clone, Copy)]
struct SupportPoint {
    hit: RayHit,
    is_edge: bool,
    /// The compression at which the wheel touches it, at the end of the tick.
    lift_m: f64,
}

fn higher(a: Option<SupportPoint>, b: Option<SupportPoint>) -> Option<SupportPoint> {
    match (a, b) {
        (Some(a), Some(b)) if b.lift_m > a.lift_m + 1e-3 => Some(b),
        _ => a.or(b),
    }
}

struct GroundSearch<'a, 'b> {
    cast: &'a mut CastRay<'b>,
    /// The wheel at the end of the tick. Only its move across the strut is counted.
    end: WheelProbe,
    /// That move, for the whole tick.
    stride_m: DVec3,
    stride_length_m: f64,
    /// Heights above the hub's rest: where the first ray starts, where a wall begins, and where
    /// rays end.
    top_m: f64,
    wall_m: f64,
    bottom_m: f64,
}

impl Vehicle {
    /// Looks for one wheel's ground, after [`Self::plan`]. Returns it as still tarmac, with its
    /// collider.
    pub fn find_ground(
        &mut self,
        index: usize,
        cast: &mut CastRay,
    ) -> Option<(WheelGround, usize)> {
        let (spec, probe) = (&self.spec.wheels[index], &self.probes[index]);
        let wheel = &mut self.state.wheels[index];
        let radius_m = spec.radius_m;
        let rise_m = probe.travel_m.dot(probe.up);
        let stride_m = probe.travel_m - probe.up * rise_m;
        let (stride_length_m, fall_m) = (stride_m.length(), (-rise_m).max(0.0));
        let mut search = GroundSearch {
            cast,
            end: WheelProbe {
                hub_m: probe.hub_m + 0.5 * stride_m,
                ..*probe
            },
            stride_m,
            stride_length_m,
            top_m: spec.suspension.bump_travel_m.max(wheel.compression_m)
                + 0.5 * (radius_m + STEEPEST_RAMP * stride_length_m)
                + fall_m,
            wall_m: wheel.compression_m.max(0.0) + WALL_ABOVE_HUB * radius_m + 0.5 * fall_m,
            bottom_m: -(spec.suspension.droop_travel_m + 1.25 * radius_m + HORIZON_TICKS * fall_m),
        };
        let first = search.cast_down(DVec3::ZERO, search.top_m);
        let is_long_stride = stride_length_m > LONG_STRIDE * radius_m;
        wheel.clear_ahead_m = if is_long_stride && first.is_some() {
            wheel.clear_ahead_m - stride_length_m
        } else {
            0.0
        };
        // Nearly every tick of a ray wheel ends here.
        if let Some(hit) = &first
            && !spec.is_swept
            && wheel.clear_ahead_m >= 0.0
            && hit.normal.dot(probe.up) >= TRUSTED_FACING
            && !search.is_wall_top(hit)
        {
            wheel.is_on_edge = false;
            return Some((WheelGround::new(hit.point_m, hit.normal), hit.collider));
        }

        let mut support = search.under_hub(first, wheel.is_grounded || !wheel.has_ticked);
        if spec.is_swept {
            let drop_m = |under: &SupportPoint| {
                let normal = under.hit.normal;
                let travel_m = stride_m + probe.up * (0.5 * rise_m);
                wheel.compression_m - under.lift_m - normal.dot(travel_m) / normal.dot(probe.up)
            };
            let has_stepped_off = wheel.is_grounded
                && support.is_none_or(|under| drop_m(&under) > SWEPT_SKIM_HEIGHT * radius_m);
            let is_rough = wheel.is_on_edge || has_stepped_off || !wheel.has_ticked;
            support = search.round_rim(support, spec.width_m, is_rough);
            wheel.clear_ahead_m = 0.0;
        } else if let Some(under) = support.filter(|_| wheel.clear_ahead_m < 0.0) {
            let passed = search.along_stride(&under, &mut wheel.clear_ahead_m);
            support = higher(support, passed);
        }
        wheel.is_on_edge = support.is_some_and(|support| support.is_edge);
        support.map(|SupportPoint { hit, is_edge, .. }| {
            let ground = WheelGround::new(hit.point_m, hit.normal);
            (WheelGround { is_edge, ..ground }, hit.collider)
        })
    }
}

impl GroundSearch<'_, '_> {
    #[inline]
    fn cast_down(&mut self, aside_m: DVec3, from_m: f64) -> Option<RayHit> {
        let WheelProbe { hub_m, up, .. } = self.end;
        (self.cast)(hub_m + aside_m + up * from_m, up * (self.bottom_m - from_m))
    }

    fn find_ledge(&mut self, aside_m: DVec3) -> Option<RayHit> {
        let hit = self.cast_down(aside_m, self.wall_m)?;
        (hit.normal.dot(self.end.up) > LEDGE_FACING).then_some(hit)
    }

    /// Goes on from the `first` ray. `expects_ground` is for a wheel that was on the ground, or has
    /// just been placed.
    fn under_hub(&mut self, first: Option<RayHit>, expects_ground: bool) -> Option<SupportPoint> {
        let hit = first.or_else(|| {
            // Rays can slip between two triangles or two colliders.
            let aside_m = (self.end.axle * 0.6 + self.end.ahead()) * NUDGE_M;
            expects_ground.then(|| self.cast_down(aside_m, self.top_m))?
        })?;
        if !self.is_wall_top(&hit) {
            return self.measure(hit);
        }
        // With nothing lower, a slow wheel is buried in its ground. A fast one has yet to hit it.
        let is_buried = expects_ground && self.stride_length_m < LONG_STRIDE * self.end.radius_m;
        let hit = (self.cast_down(DVec3::ZERO, self.wall_m)).or(is_buried.then_some(hit))?;
        self.measure(hit)
    }

    /// Whether it is too high to roll onto, and is no ramp that leads there.
    #[inline]
    fn is_wall_top(&self, hit: &RayHit) -> bool {
        let height_m = (hit.point_m - self.end.hub_m).dot(self.end.up);
        height_m > self.wall_m && {
            let ramp_m = -hit.normal.dot(self.stride_m) / hit.normal.dot(self.end.up);
            let is_ramp = (0.0..=STEEPEST_RAMP * self.stride_length_m).contains(&ramp_m);
            !is_ramp || height_m - ramp_m > self.wall_m
        }
    }

    /// Takes the ground under the hub as a face or as an edge.
    fn measure(&mut self, hit: RayHit) -> Option<SupportPoint> {
        let facing = hit.normal.dot(self.end.up);
        if facing < TRUSTED_FACING && !self.reaches_rim(&hit, facing) {
            return self.as_edge(hit, self.end.up);
        }
        Some(SupportPoint {
            hit,
            is_edge: false,
            lift_m: self.end.compression_m(hit.point_m, hit.normal)?,
        })
    }

    /// Whether a tilted face goes on uphill as far as the rim would touch it.
    fn reaches_rim(&mut self, hit: &RayHit, facing: f64) -> bool {
        let radius_m = self.end.radius_m;
        let uphill = self.end.up - hit.normal * facing;
        let tangent = uphill.length() / facing.max(LEAST_FACING);
        let touch_m =
            hit.point_m + uphill.normalize_or_zero() * (radius_m * tangent.clamp(0.5, 1.0));
        let margin_m = hit.normal * (0.1 * radius_m);
        (self.cast)(touch_m + margin_m, -2.0 * margin_m)
            .is_some_and(|again| again.normal.dot(hit.normal) > SAME_FACE)
    }

    /// The rim on one point. `ground_normal` gives the sideways slope, so that a leaning tyre on
    /// flat ground does not stand on its shoulder.
    fn as_edge(&self, hit: RayHit, ground_normal: DVec3) -> Option<SupportPoint> {
        let (end, ahead) = (&self.end, self.end.ahead());
        let across = ground_normal.cross(ahead).try_normalize()?;
        let sideways = across.dot(end.axle);
        let sine = (hit.point_m - end.hub_m).dot(ahead) / end.radius_m;
        if sideways < LEAST_FACING || sine.abs() > RIM_REACH {
            return None;
        }
        let point_m = hit.point_m - across * ((hit.point_m - end.hub_m).dot(end.axle) / sideways);
        let to_hub = ahead.cross(end.axle) * (1.0 - sine * sine).sqrt() - ahead * sine;
        let normal = (to_hub - end.axle * (to_hub.dot(across) / sideways)).try_normalize()?;
        Some(SupportPoint {
            hit: RayHit {
                point_m,
                normal,
                ..hit
            },
            is_edge: true,
            lift_m: end.compression_m(point_m, normal)?,
        })
    }

    /// The plane for rays to skim over: a point under the hub, and its normal.
    fn level(&self, under: Option<&SupportPoint>) -> (DVec3, DVec3) {
        let WheelProbe { hub_m, up, .. } = self.end;
        match under {
            Some(under) => (under.hit.point_m, under.hit.normal),
            None => (hub_m + up * self.bottom_m, up),
        }
    }

    /// `offset_m`, moved along the strut until it lies in a plane.
    fn laid_on(&self, normal: DVec3, offset_m: DVec3) -> DVec3 {
        offset_m - self.end.up * (offset_m.dot(normal) / normal.dot(self.end.up))
    }

    /// What a ray wheel steps over in this tick. One long ray serves for many ticks, and
    /// `clear_ahead_m` is what is left of it.
    fn along_stride(
        &mut self,
        under: &SupportPoint,
        clear_ahead_m: &mut f64,
    ) -> Option<SupportPoint> {
        // Strides overlap a little, since a ray that starts inside a stone does not see it.
        const OVERLAP: f64 = 1.05;
        let (level_m, normal) = self.level(Some(under));
        let stride_m = self.laid_on(normal, self.stride_m);
        let from_m = level_m - stride_m * OVERLAP + normal * (RAY_SKIM_HEIGHT * self.end.radius_m);
        let reach = (LONGEST_SKIM_M / self.stride_length_m).clamp(OVERLAP, SKIM_TICKS);
        let hit = (self.cast)(from_m, stride_m * reach);
        let strides = hit.map_or(reach, |hit| {
            hit.point_m.distance(from_m) / stride_m.length()
        });
        *clear_ahead_m = (strides - OVERLAP).max(0.0) * self.stride_length_m;
        self.summit(hit.filter(|_| strides < OVERLAP)?.point_m, normal)
    }

    /// The top of what the wheel passes at `foot_m`, as if that were under the hub.
    fn summit(&mut self, foot_m: DVec3, ground_normal: DVec3) -> Option<SupportPoint> {
        let WheelProbe { hub_m, up, .. } = self.end;
        let onwards = self.stride_m / self.stride_length_m;
        let mut best = None;
        for radii in [0.0, 0.2, 0.4] {
            let aside_m = (foot_m - hub_m).reject_from_normalized(up)
                + onwards * (NUDGE_M + radii * self.end.radius_m);
            if aside_m.dot(onwards) > NUDGE_M {
                break;
            }
            let top = self.find_ledge(aside_m).and_then(|mut hit| {
                hit.point_m -= self.laid_on(ground_normal, aside_m);
                self.as_edge(hit, ground_normal)
            });
            best = higher(best, top);
        }
        best
    }

    /// The highest ground under a swept wheel's rim and tread. On smooth ground it takes two rays
    /// that cross under the tread and meet nothing.
    fn round_rim(
        &mut self,
        under: Option<SupportPoint>,
        width_m: f64,
        is_rough: bool,
    ) -> Option<SupportPoint> {
        let (end, (level_m, normal)) = (self.end, self.level(under.as_ref()));
        let forward_m = self.stride_m.dot(end.ahead());
        let ahead = end.ahead() * 1f64.copysign(forward_m + NUDGE_M);
        let middle_m = level_m + normal * (SWEPT_SKIM_HEIGHT * end.radius_m);
        let front_m = ahead * (RIM_REACH * end.radius_m);
        let is_stride_longer = forward_m.abs() > RIM_REACH * end.radius_m;
        let back_m = if is_stride_longer {
            -self.stride_m
        } else {
            -front_m
        };
        let walls = [0.5, -0.5].map(|side| {
            let shoulder_m = end.axle * (side * width_m);
            let from_m = self.laid_on(normal, back_m + shoulder_m);
            let to_m = self.laid_on(normal, front_m - shoulder_m);
            (self.cast)(middle_m + from_m, to_m - from_m)
        });
        let is_on_edge = under.is_some_and(|under| under.is_edge);
        if !is_rough && !is_on_edge && walls.iter().all(Option::is_none) {
            return under;
        }

        let mut rim = RimSearch {
            ground_normal: normal,
            best: [None; 2],
        };
        let mut passed = None;
        for wall in walls.into_iter().flatten() {
            let inside_m = wall.point_m - wall.normal * NUDGE_M - end.hub_m;
            let aside_m = inside_m.reject_from_normalized(end.up);
            rim.try_at(self, aside_m);
            // A kerb that runs beside the wheel is highest abreast of the hub.
            rim.try_at(self, aside_m.reject_from_normalized(ahead));
            let behind_m = -aside_m.dot(ahead);
            if (LONG_STRIDE * end.radius_m..forward_m.abs()).contains(&behind_m) {
                passed = higher(passed, self.summit(wall.point_m, normal));
            }
        }
        for share in [-0.9, -0.6, -0.3, 0.3, 0.6, 0.9] {
            rim.try_at(self, ahead * (share * end.radius_m));
        }
        higher(rim.refine(self, under), passed)
    }
}

/// A search for the point that holds the rim highest.
struct RimSearch {
    ground_normal: DVec3,
    /// Behind the hub and ahead of it, since a wheel in a gap has an edge at each side.
    best: [Option<RimSample>; 2],
}

#[derive(Clone, Copy)]
struct RimSample {
    edge: SupportPoint,
    /// Where its ray was cast.
    aside_m: DVec3,
    face_normal: DVec3,
}

impl RimSearch {
    fn try_at(&mut self, search: &mut GroundSearch, aside_m: DVec3) {
        let Some(hit) = search.find_ledge(aside_m) else {
            return;
        };
        let best = &mut self.best[usize::from(aside_m.dot(search.end.ahead()) > 0.0)];
        // Lower than this, the ground under the hub may be higher and yet out of its ray's reach.
        let least_m = search.bottom_m + 1.25 * search.end.radius_m;
        let is_higher =
            |edge: &SupportPoint| edge.lift_m > best.map_or(least_m, |best| best.edge.lift_m);
        if let Some(edge) = search.as_edge(hit, self.ground_normal).filter(is_higher) {
            *best = Some(RimSample {
                edge,
                aside_m,
                face_normal: hit.normal,
            });
        }
    }

    /// The highest of `under` and the two sides.
    fn refine(
        mut self,
        search: &mut GroundSearch,
        under: Option<SupportPoint>,
    ) -> Option<SupportPoint> {
        let WheelProbe { hub_m, up, .. } = search.end;
        (0..2).fold(under, |highest, side| {
            // A level face lifts the wheel no more than it would from under the hub.
            let may_be_higher = |RimSample {
                                     edge, face_normal, ..
                                 }: RimSample| {
                let most_m = (edge.hit.point_m - hub_m).dot(up) + search.end.radius_m;
                let is_ground = face_normal.dot(self.ground_normal) > TRUSTED_FACING;
                !is_ground || highest.is_none_or(|highest| most_m > highest.lift_m + NUDGE_M)
            };
            if self.best[side].is_some_and(may_be_higher) {
                self.close_in(search, side);
            }
            higher(highest, self.best[side].map(|best| best.edge))
        })
    }

    /// Goes by halves. The top lies the way that the face is steeper than the rim.
    fn close_in(&mut self, search: &mut GroundSearch, side: usize) {
        let ahead = search.end.ahead();
        let mut step_m = 0.15 * search.end.radius_m;
        while let Some(best) = self.best[side].filter(|_| step_m > 0.003 * search.end.radius_m) {
            let way = (best.edge.hit.normal - best.face_normal)
                .dot(ahead)
                .signum();
            self.try_at(search, best.aside_m + ahead * (way * step_m));
            step_m *= 0.5;
        }
    }
}
