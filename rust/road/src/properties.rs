//! A road's properties by name, of which each algorithm keeps its own values.
//!
//! `length` names the chosen algorithm's. A scene stores it under that name for Road, and otherwise
//! as `tube/length` and so on: Godot leaves out a value that equals the class's default, which need
//! not be the algorithm's.

use std::collections::BTreeSet;

use backroads_base::{InvalidValue, check};
use glam::{DVec2, DVec3, Vec2, Vec3};

use crate::Algorithm::{self, Corner, CustomVertices, Rail, Road, Tube, WoodBoard};
use crate::junction::{Lines, Markings};
use crate::{Appearance, RoadSettings};

/// In the order of [`Algorithm::ALL`].
const PREFIXES: [&str; 7] = [
    "road",
    "corner",
    "wood_board",
    "rail",
    "tube",
    "custom_vertices",
    "custom_script",
];

const SWEPT: &[Algorithm] = &[Road, WoodBoard, Rail, Tube, CustomVertices];
const SOLID: &[Algorithm] = &[Road, Corner, WoodBoard, Rail, Tube];
const TEXTURED: &[Algorithm] = &[Road, Corner, WoodBoard, Rail, Tube, CustomVertices];

/// A property's value, with vectors in the 32 bits that a scene stores. `M` is a material.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum PropertyValue<M> {
    Flag(bool),
    Integer(i64),
    Number(f64),
    Vector2(Vec2),
    Vector3(Vec3),
    Points(Vec<Vec2>),
    Name(String),
    Material(Option<M>),
}

/// One algorithm's properties.
#[derive(Clone)]
pub struct AlgorithmValues<M> {
    /// What is built.
    pub shape: RoadSettings,
    /// How it is drawn.
    pub appearance: Appearance<M>,
    /// What tyres find on it.
    pub surface: String,
}

impl<M> AlgorithmValues<M> {
    fn new(algorithm: Algorithm) -> Self {
        let surface = match algorithm {
            WoodBoard => "wood",
            Rail => "metal",
            _ => "tarmac",
        };
        Self {
            shape: RoadSettings::new(algorithm),
            appearance: Appearance::default(),
            surface: surface.into(),
        }
    }

    /// Only a Road has more than one lane.
    pub fn lane_count(&self) -> usize {
        match self.shape.algorithm {
            Road => self.appearance.lane_count as usize,
            _ => 1,
        }
    }

    /// Its lanes and lines. `paints_lines` tells whether a user's material shows those.
    pub fn markings(&self, paints_lines: impl FnOnce(&M) -> bool) -> Markings {
        let Appearance { main, markings, .. } = &self.appearance;
        let is_painted = self.shape.algorithm == Road && main.as_ref().is_none_or(paints_lines);
        Markings {
            lane_count: self.lane_count(),
            lines: match markings {
                1 if is_painted => Lines::DashedCentre,
                2 if is_painted => Lines::SolidCentre,
                3 if is_painted => Lines::OneWay,
                _ => Lines::None,
            },
        }
    }

    fn check(&self) -> Result<(), InvalidValue> {
        let look = &self.appearance;
        check::within("lane_count", look.lane_count as f64, 1.0..=16.0)?;
        check::within("markings", look.markings as f64, 0.0..=3.0)?;
        check::within("marked_corners", look.marked_corners.into(), 0.0..=15.0)?;
        self.shape.check()
    }
}

struct PropertyRow<M> {
    name: &'static str,
    /// Those that have it.
    algorithms: &'static [Algorithm],
    get: fn(&AlgorithmValues<M>) -> PropertyValue<M>,
    set: fn(&mut AlgorithmValues<M>, PropertyValue<M>),
}

macro_rules! rows {
    ($($name:ident => $($path:ident).+, $algorithms:expr;)*) => {
        &[$(PropertyRow {
            name: stringify!($name),
            algorithms: $algorithms,
            get: |values| PropertyField::get(&values$(.$path)+),
            set: |values, value| PropertyField::set(&mut values$(.$path)+, value),
        }),*]
    };
}

/// Every algorithm's values.
pub struct RoadProperties<M> {
    /// The chosen one.
    pub algorithm: Algorithm,
    values: [AlgorithmValues<M>; 7],
    /// What has ever been changed, as an algorithm and a row.
    edited: BTreeSet<(Algorithm, usize)>,
}

impl<M> Default for RoadProperties<M> {
    fn default() -> Self {
        Self {
            algorithm: Road,
            values: Algorithm::ALL.map(AlgorithmValues::new),
            edited: BTreeSet::new(),
        }
    }
}

impl<M: Clone + PartialEq + 'static> RoadProperties<M> {
    const ROWS: &[PropertyRow<M>] = rows! {
        length => shape.course.length_m, SWEPT;
        bend_degrees => shape.course.bend_degrees, SWEPT;
        end_height => shape.course.end_height_m, SWEPT;
        end_offset => shape.course.end_offset_m, SWEPT;
        segments => shape.course.segments, SWEPT;
        size => shape.size_m, &[Corner];
        open_edges => shape.open_edges, &[Corner];
        width => shape.width_m, &[Road, WoodBoard];
        end_width => shape.end_width_m, &[Road];
        offsets => shape.offsets_m, &[Rail];
        radius => shape.radius_m, &[Rail, Tube];
        end_radius => shape.end_radius_m, &[Tube];
        thickness => shape.thickness_m, &[Road, Corner, WoodBoard, Tube];
        concave => shape.concave_m, &[Road, Corner];
        end_concave => shape.end_concave_m, &[Road];
        rotation_segments => shape.rotation_segments, &[Rail, Tube];
        rotation_offset => shape.rotation_offset_degrees, &[Rail];
        slice => shape.slice_degrees, &[Tube];
        create_cap => shape.create_cap, SOLID;
        lane_count => appearance.lane_count, &[Road];
        markings => appearance.markings, &[Road, Corner];
        marked_corners => appearance.marked_corners, &[Corner];
        shoulder_width => shape.shoulder_width_m, &[Road];
        use_kerbs => shape.use_kerbs, &[Road];
        use_guard_rails => shape.use_guard_rails, &[Road];
        material => appearance.main, SOLID;
        sides_material => appearance.sides, SOLID;
        shoulder_material => appearance.shoulder, &[Road];
        kerb_material => appearance.kerb, &[Road];
        guard_rail_material => appearance.guard_rail, &[Road];
        precise_uv_length => shape.course.precise_uv_length, SWEPT;
        rotate_main_uv => shape.uv.rotate_main, &[Road, Corner, WoodBoard, CustomVertices];
        main_uv_offset => shape.uv.main_offset, TEXTURED;
        sides_uv_offset => shape.uv.sides_offset, &[Road, WoodBoard];
        surface => surface, &Algorithm::ALL;
        shoulder_surface => appearance.shoulder_surface, &[Road];
    };

    /// The chosen algorithm's values.
    pub fn chosen(&self) -> &AlgorithmValues<M> {
        &self.values[self.algorithm as usize]
    }

    /// The value under a name such as `length` or `tube/length`, if there is one. What the chosen
    /// algorithm lacks is read from the first that has it.
    pub fn get(&self, name: &str) -> Option<PropertyValue<M>> {
        let (algorithms, row) = self.find(name)?;
        Some((Self::ROWS[row].get)(&self.values[algorithms[0] as usize]))
    }

    /// Sets what [`Self::get`] gives to a value of the same kind, and says whether that changed.
    /// What the chosen algorithm lacks is set on all that have it, so that a script may set `radius`
    /// before `algorithm`.
    pub fn set(&mut self, name: &str, value: PropertyValue<M>) -> Result<bool, InvalidValue> {
        let (algorithms, row) = self.find(name).unwrap_or_default();
        let mut has_changed = false;
        for &algorithm in algorithms {
            has_changed |= self.assign(algorithm, row, value.clone())?;
        }
        Ok(has_changed)
    }

    /// Makes the chosen values those of a road that starts as this one ends, where V is `end_v`.
    pub fn continue_from_end(&mut self, end_v: f64) -> Result<(), InvalidValue> {
        let mut next = self.chosen().clone();
        next.shape = next.shape.continued(end_v);
        for (row, property) in Self::ROWS.iter().enumerate() {
            if property.algorithms.contains(&self.algorithm) {
                self.assign(self.algorithm, row, (property.get)(&next))?;
            }
        }
        Ok(())
    }

    /// The names such as `tube/length` that a scene must store, with their values. One that is back
    /// at its default stays listed, since it may override that of an inherited scene.
    pub fn stored(&self) -> impl Iterator<Item = (String, PropertyValue<M>)> {
        self.edited.iter().filter_map(|&(algorithm, row)| {
            let PropertyRow { name, get, .. } = Self::ROWS[row];
            let value = get(&self.values[algorithm as usize]);
            let is_stored_plainly = [algorithm, self.algorithm] == [Road; 2]
                && value != get(&AlgorithmValues::new(Road));
            let prefix = PREFIXES[algorithm as usize];
            (!is_stored_plainly).then(|| (format!("{prefix}/{name}"), value))
        })
    }

    /// Whether the chosen algorithm has the property `name`. `None` if no algorithm keeps one.
    pub fn has(&self, name: &str) -> Option<bool> {
        let algorithms = Self::ROWS[Self::row_of(name)?].algorithms;
        Some(algorithms.contains(&self.algorithm))
    }

    /// The chosen algorithm's default for `name`.
    pub fn default_of(&self, name: &str) -> Option<PropertyValue<M>> {
        let get = Self::ROWS[Self::row_of(name)?].get;
        Some(get(&AlgorithmValues::new(self.algorithm)))
    }

    fn row_of(name: &str) -> Option<usize> {
        Self::ROWS.iter().position(|row| row.name == name)
    }

    /// The algorithms whose values a name stands for, and its row.
    fn find(&self, name: &str) -> Option<(&'static [Algorithm], usize)> {
        let (prefix, name) = match name.split_once('/') {
            Some((prefix, name)) => (Some(prefix), name),
            None => (None, name),
        };
        let row = Self::row_of(name)?;
        let algorithms = Self::ROWS[row].algorithms;
        let is_meant = |&algorithm: &Algorithm| match prefix {
            Some(prefix) => PREFIXES[algorithm as usize] == prefix,
            None => algorithm == self.algorithm,
        };
        match algorithms.iter().position(is_meant) {
            Some(place) => Some((&algorithms[place..=place], row)),
            None => prefix.is_none().then_some((algorithms, row)),
        }
    }

    fn assign(
        &mut self,
        algorithm: Algorithm,
        row: usize,
        value: PropertyValue<M>,
    ) -> Result<bool, InvalidValue> {
        let PropertyRow { get, set, .. } = Self::ROWS[row];
        let values = &mut self.values[algorithm as usize];
        let old = get(values);
        if old == value {
            return Ok(false);
        }
        set(values, value);
        values.check().inspect_err(|_| set(values, old))?;
        self.edited.insert((algorithm, row));
        Ok(true)
    }
}

/// A field that stands behind a property. It ignores a value of another kind.
trait PropertyField<M> {
    fn get(&self) -> PropertyValue<M>;
    fn set(&mut self, value: PropertyValue<M>);
}

macro_rules! fields {
    ($($field:ty as $kind:ident: |$it:ident| $get:expr, $set:expr;)*) => {$(
        impl<M: Clone> PropertyField<M> for $field {
            fn get(&self) -> PropertyValue<M> {
                let $it = self;
                PropertyValue::$kind($get)
            }

            fn set(&mut self, value: PropertyValue<M>) {
                if let PropertyValue::$kind($it) = value {
                    *self = $set;
                }
            }
        }
    )*};
}

// Flags that do not fit a `u32` become all of them, which the checks refuse.
fields! {
    bool as Flag: |it| *it, it;
    i64 as Integer: |it| *it, it;
    u32 as Integer: |it| (*it).into(), it.try_into().unwrap_or(u32::MAX);
    f64 as Number: |it| *it, it;
    DVec2 as Vector2: |it| it.as_vec2(), it.as_dvec2();
    DVec3 as Vector3: |it| it.as_vec3(), it.as_dvec3();
    Vec<DVec2> as Points: |it| it.iter().map(|at| at.as_vec2()).collect(),
        it.into_iter().map(Vec2::as_dvec2).collect();
    String as Name: |it| it.clone(), it;
    Option<M> as Material: |it| it.clone(), it;
}
