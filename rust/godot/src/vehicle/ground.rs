//! What a collider is made of and how it moves.

use std::cell::{Cell, RefCell};

use backroads_vehicle::{Ground, LooseBody, Surface, SurfaceKind};
use glam::DVec3;
use godot::classes::physics_server_3d::BodyMode;
use godot::classes::{PhysicsServer3D, SoftBody3D};
use godot::prelude::*;

use super::RaycastVehicleSurface;
use super::caster::Hit;
use crate::convert::{IntoCore, IntoGodot};
use crate::support::report;

const METADATA: &str = "backroads_surface";
const CACHE_SIZE: usize = 61;

thread_local! {
    /// The colliders met in this physics tick, shared by all vehicles. It holds no Godot object.
    static COLLIDERS: RefCell<[Option<(u64, Collider)>; CACHE_SIZE]> = const { RefCell::new([None; CACHE_SIZE]) };
    static TICK: Cell<u64> = const { Cell::new(0) };
    static LAST_MISLABELLED: RefCell<Vec<InstanceId>> = const { RefCell::new(Vec::new()) };
}

/// Makes the colliders met so far be read again.
pub fn forget_colliders() {
    TICK.set(TICK.get() + 1);
}

/// The number of times that the colliders have been forgotten, which is once a tick.
pub fn tick() -> u64 {
    TICK.get()
}

/// A surface, and the resource that names it.
#[derive(Clone, Copy, Default)]
pub struct Label {
    pub surface: Surface,
    resource: Option<InstanceId>,
}

impl Label {
    fn built_in(name: &str) -> Option<Self> {
        SurfaceKind::from_name(name).map(|kind| Self {
            surface: kind.surface(),
            resource: None,
        })
    }

    /// What `value` stands for. Anything else is tarmac, with one warning for each collider.
    fn read(value: &Variant, collider: &Gd<Object>) -> Self {
        let label = match value.get_type() {
            VariantType::NIL => Some(Self::default()),
            VariantType::STRING | VariantType::STRING_NAME => Self::built_in(&value.to_string()),
            _ => value
                .try_to::<Gd<RaycastVehicleSurface>>()
                .ok()
                .map(|resource| Self {
                    surface: resource.bind().surface,
                    resource: Some(resource.instance_id()),
                }),
        };
        label.unwrap_or_else(|| {
            let id = collider.instance_id();
            if !LAST_MISLABELLED.with_borrow(|ids| ids.contains(&id)) {
                LAST_MISLABELLED.with_borrow_mut(|ids| {
                    ids.retain(|id| id.lookup_validity());
                    ids.push(id);
                });
                report::warning(
                    collider,
                    RaycastVehicleSurface::unknown(format_args!("`{METADATA}` \"{value}\"")),
                );
            }
            Self::default()
        })
    }

    pub fn name(&self) -> StringName {
        let resource = self
            .resource
            .and_then(|id| Gd::<RaycastVehicleSurface>::try_from_instance_id(id).ok());
        let given = resource.map(|resource| resource.bind().surface_name.clone());
        given
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| self.surface.kind.name().into())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    Still,
    /// A platform or a conveyor, which forces do not move.
    Driven,
    Free,
}

/// A collider in one tick.
#[derive(Clone, Copy)]
pub struct Collider {
    pub rid: Rid,
    pub id: Option<InstanceId>,
    pub motion: Motion,
    /// `None` when a `Callable` answers by position.
    pub label: Option<Label>,
}

impl Collider {
    pub fn find(rid: Rid, object: impl FnOnce() -> Option<Gd<Object>>) -> Self {
        let (place, tick) = (rid.to_u64() as usize % CACHE_SIZE, TICK.get());
        let cached = COLLIDERS.with_borrow(|colliders| colliders[place]);
        if let Some((_, collider)) =
            cached.filter(|(seen, collider)| *seen == tick && collider.rid == rid)
        {
            return collider;
        }
        let object = object();
        let is_soft = object
            .clone()
            .is_some_and(|object| object.try_cast::<SoftBody3D>().is_ok());
        let collider = Self {
            rid,
            id: object.as_ref().map(Gd::instance_id),
            motion: if is_soft {
                Motion::Still
            } else {
                motion_of(rid)
            },
            label: object.map_or(Some(Label::default()), label_of),
        };
        COLLIDERS.with_borrow_mut(|colliders| colliders[place] = Some((tick, collider)));
        collider
    }

    /// Nothing unless it is free to move and to turn.
    #[inline]
    pub fn loose_body(&self) -> Option<LooseBody> {
        (self.motion == Motion::Free).then_some(())?;
        let state = PhysicsServer3D::singleton().body_get_direct_state(self.rid)?;
        Some(LooseBody {
            mass_kg: f64::from(state.get_inverse_mass()).recip(),
            inertia_kg_m2: (state.get_inverse_inertia_tensor().into_core()).try_inverse()?,
            speed_m_s: state.get_linear_velocity().length().into(),
        })
    }

    /// Calls the collider's `Callable`, which may run a script.
    pub fn ask_label(&self, point_m: DVec3) -> Option<Label> {
        let object: Gd<Object> = Gd::try_from_instance_id(self.id?).ok()?;
        let callable: Callable = object.get_meta(METADATA).try_to().ok()?;
        let answer = callable
            .is_valid()
            .then(|| callable.call(vslice![point_m.into_godot()]))?;
        object
            .is_instance_valid()
            .then(|| Label::read(&answer, &object))
    }
}

fn motion_of(rid: Rid) -> Motion {
    let mut server = PhysicsServer3D::singleton();
    match server.body_get_mode(rid) {
        BodyMode::KINEMATIC => Motion::Driven,
        BodyMode::STATIC => {
            let is_conveyor = server.body_get_direct_state(rid).is_some_and(|state| {
                state.get_velocity_at_local_position(Vector3::new(0.3, 0.7, 1.1)) != Vector3::ZERO
            });
            if is_conveyor {
                Motion::Driven
            } else {
                Motion::Still
            }
        }
        _ => Motion::Free,
    }
}

fn label_of(object: Gd<Object>) -> Option<Label> {
    if object.has_meta(METADATA) {
        let value = object.get_meta(METADATA);
        return (value.get_type() != VariantType::CALLABLE).then(|| Label::read(&value, &object));
    }
    let groups = object
        .try_cast::<Node>()
        .map(|node| node.get_groups())
        .unwrap_or_default();
    let named = |group: StringName| Label::built_in(group.to_string().strip_prefix("surface_")?);
    Some(groups.iter_shared().find_map(named).unwrap_or_default())
}

/// What one wheel stands on.
#[derive(Clone, Copy)]
pub struct Footing {
    pub collider: Collider,
    pub label: Label,
    /// The share of the wheel's force that a free body gets back.
    reaction_share: f64,
    body_origin_m: DVec3,
}

impl Footing {
    /// `carried_kg` is the mass on the wheel, and `sharing` the number of wheels on this collider.
    pub fn new(
        hit: &Hit,
        label: Label,
        carried_kg: f64,
        sharing: impl FnOnce() -> usize,
    ) -> (Self, Ground) {
        let mut footing = Self {
            collider: hit.collider,
            label,
            reaction_share: 0.0,
            body_origin_m: DVec3::ZERO,
        };
        let mut ground = Ground {
            surface: label.surface,
            ..hit.ground
        };
        let is_moving = hit.collider.motion != Motion::Still
            && hit.collider.id.is_none_or(InstanceId::lookup_validity);
        let state =
            is_moving.then(|| PhysicsServer3D::singleton().body_get_direct_state(hit.collider.rid));
        let Some(state) = state.flatten() else {
            return (footing, ground);
        };
        footing.body_origin_m = state.get_transform().origin.into_core();
        let offset_m = ground.point_m - footing.body_origin_m;
        ground.velocity_m_s = state
            .get_velocity_at_local_position(offset_m.into_godot())
            .into_core();
        if hit.collider.motion == Motion::Free {
            let lever_m = (offset_m - state.get_center_of_mass().into_core()).cross(ground.normal);
            let turning_per_kg =
                lever_m.dot(state.get_inverse_inertia_tensor().into_core() * lever_m);
            let per_kg = (f64::from(state.get_inverse_mass()) + turning_per_kg) * sharing() as f64;
            // A tick's force would fling a plank or a can, so a light body is pushed as if heavier.
            ground.mobility_per_kg = per_kg.min(LIGHTEST_SHARE.recip() / carried_kg);
            footing.reaction_share = if per_kg > 0.0 {
                ground.mobility_per_kg / per_kg
            } else {
                1.0
            };
        }
        (footing, ground)
    }

    /// Gives a free body the opposite of the force that it puts on the wheel.
    pub fn push_back(&self, force_n: DVec3, point_m: DVec3) {
        if self.reaction_share > 0.0 && self.collider.id.is_none_or(InstanceId::lookup_validity) {
            PhysicsServer3D::singleton()
                .body_apply_force_ex(
                    self.collider.rid,
                    (force_n * -self.reaction_share).into_godot(),
                )
                .position((point_m - self.body_origin_m).into_godot())
                .done();
        }
    }
}

/// The lightest that ground may act, as a share of the mass that a wheel carries.
const LIGHTEST_SHARE: f64 = 0.1;
