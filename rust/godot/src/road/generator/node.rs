//! The road's properties.

use std::rc::Rc;

use backroads_base::{InvalidValue, check};
use backroads_road::import::Outliers;
use backroads_road::{Algorithm, Grading, PoseTracker, RebuildSchedule, Road, WayPoint};
use backroads_terrain::earthworks::SlopeProfile;
use godot::classes::{Material, Script};
use godot::register::info::PropertyInfo;

use super::custom_script::ScriptState;
use super::generated_nodes::RoadNodes;
use super::per_algorithm::{self, Properties, keep, kept};
use super::rebuild::BuildPhase;
use super::way_point_list::WayPointList;
use crate::compat::collection::{Converted, Objects};
use crate::road::RoadChange;
use crate::road::materials::RoadMaterials;
use crate::road::registry::RoadRegistry;
use crate::road::vertex_group::RoadGeneratorVertexGroup;
use crate::road::way_point::RoadGeneratorWayPoint;
use crate::support::changes::Dirty;
use crate::support::prelude::*;
use crate::support::properties::{self, Choice};
use crate::terrain::QuadTreeTerrain;

impl Choice for Algorithm {
    const OPTIONS: &[Self] = &Self::ALL;
}

class! {
    /// A road, junction tile, board, rail or tube, with its collider.
    ///
    /// It starts at this node's origin and runs along +Z, shaped by [member length] and
    /// [member bend_degrees], or else passes through [RoadGeneratorWayPoint]s. Changes show by the
    /// end of the frame, in the editor too. [method clone] continues it with another.
    pub struct RoadGenerator: Node3D {
        pub(super) properties: Properties,
        pub(super) terrain_link: NodeLink,
        pub(super) slopes: SlopeProfile,
        pub(super) grading: Grading,
        /// The part of an endless road that takes the place of the road's own path.
        pub(super) excerpt: Option<Vec<WayPoint>>,
        /// Those of the last import that worked.
        pub(super) outliers: Outliers,

        pub(super) changes: Dirty<RoadChange>,
        pub(super) schedule: RebuildSchedule,
        pub(super) phase: BuildPhase,
        pub(super) pose: PoseTracker,
        pub(super) registry: RoadRegistry,

        /// Shared only while nodes are made, when a signal's handler may query it.
        pub(super) model: Rc<Road>,
        pub(super) way_point_list: WayPointList,
        pub(super) script: ScriptState,
        pub(super) materials: Rc<RoadMaterials>,
        pub(super) nodes: RoadNodes,
        pub(super) build_warnings: Vec<String>,
    }
    properties(then: settings_changed) {
        /// What is built. Each algorithm keeps its own values of the properties below.
        #[export]
        algorithm(hint = ENUM, hint_string = "Road,Corner,Wood Board,Rail,Tube,Custom Vertices,Custom Script"):
            i64 => properties.algorithm, then algorithm_changed;

        /// Length of the centre line in metres, before [member end_height] and [member end_offset]
        /// stretch it.
        #[export_group(name = "Path")]
        #[export(range = (0.01, 500.0, 0.01, or_greater, suffix = "m"))]
        length: f64, get kept("length"), set keep("length");
        /// How far the road has turned by its end. +Y turns toward +X, which is the driver's left;
        /// +X dives; +Z lifts the +X side. A turn's radius is [member length] over its angle in radians.
        #[export(range = (-360.0, 360.0, 0.1, or_less, or_greater, suffix = "°"))]
        bend_degrees: Vector3, get kept("bend_degrees"), set keep("bend_degrees");
        /// How many metres the end is lifted, which makes an even slope. The cross-sections stay
        /// upright.
        #[export(range = (-50.0, 50.0, 0.01, or_less, or_greater, suffix = "m"))]
        end_height: f64, get kept("end_height"), set keep("end_height");
        /// How many metres the end moves toward +X without turning, as for a change of lane.
        #[export(range = (-50.0, 50.0, 0.01, or_less, or_greater, suffix = "m"))]
        end_offset: f64, get kept("end_offset"), set keep("end_offset");
        /// The number of straight pieces, in all or from each way point to the next. One for each
        /// 7.5° of bend looks smooth; over a crest or through a dip, one for each degree rides well.
        #[export(range = (1.0, 256.0, 1.0))]
        segments: i64, get kept("segments"), set keep("segments");

        /// The side of a Corner, in metres: the width of the roads that meet at it.
        #[export_group(name = "Section")]
        #[export(range = (0.01, 30.0, 0.01, or_greater, suffix = "m"))]
        size: f64, get kept("size"), set keep("size");
        /// The edges of a Corner that roads join. It starts at -Z, and [method clone] leaves by the
        /// first of +Z, +X and -X that is open.
        #[export]
        open_edges(hint = FLAGS, hint_string = "-Z,+X,+Z,-X"): i64, in 0..=15,
            get kept("open_edges"), set keep("open_edges");
        /// Width at the start, without shoulders, in metres. A lane takes 3.5 m. Set
        /// [member end_width] too.
        #[export(range = (0.01, 30.0, 0.01, or_greater, suffix = "m"))]
        width: f64, get kept("width"), set keep("width");
        /// Width at the end, in metres. The road tapers evenly to it.
        #[export(range = (0.01, 30.0, 0.01, or_greater, suffix = "m"))]
        end_width: f64, get kept("end_width"), set keep("end_width");
        /// The centre of each rail, across the road and up. There may be 64.
        #[export]
        offsets: PackedVector2Array, get kept("offsets"), set keep("offsets");
        /// The radius of each rail, or a Tube's outer radius at its start, in metres.
        #[export(range = (0.01, 20.0, 0.01, or_greater, suffix = "m"))]
        radius: f64, get kept("radius"), set keep("radius");
        /// A Tube's outer radius at its end, in metres.
        #[export(range = (0.01, 20.0, 0.01, or_greater, suffix = "m"))]
        end_radius: f64, get kept("end_radius"), set keep("end_radius");
        /// Depth in metres below the edges of the top, or of a Tube's wall, which goes inward. Keep
        /// it over 0.5 m where fast bodies land.
        #[export(range = (0.01, 10.0, 0.01, or_greater, suffix = "m"))]
        thickness: f64, get kept("thickness"), set keep("thickness");
        /// How far the top's middle lies below its edges at the start, in metres. A negative value
        /// is a crown.
        #[export(range = (-1.0, 1.0, 0.01, or_less, or_greater, suffix = "m"))]
        concave: f64, get kept("concave"), set keep("concave");
        /// The same as [member concave], in metres, at the end, or half way round a closed path.
        #[export(range = (-1.0, 1.0, 0.01, or_less, or_greater, suffix = "m"))]
        end_concave: f64, get kept("end_concave"), set keep("end_concave");
        /// The sides of each rail, or of a Tube's [member slice]. A car rides well on one for each 4°.
        #[export(range = (1.0, 128.0, 1.0))]
        rotation_segments: i64, get kept("rotation_segments"), set keep("rotation_segments");
        /// How many degrees each rail is turned about its centre. With 4 sides, 45° gives a flat
        /// top.
        #[export(range = (-180.0, 180.0, 0.1, suffix = "°"))]
        rotation_offset: f64, get kept("rotation_offset"), set keep("rotation_offset");
        /// The angles between which a Tube has a wall, from +X through -Y, in degrees. (0, 180) is
        /// a half-pipe.
        #[export(range = (0.0, 360.0, 0.1, or_less, or_greater, suffix = "°"))]
        slice: Vector2, get kept("slice"), set keep("slice");
        /// Closes the two ends, or a Corner's open edges. Turn it off where all meet other roads.
        #[export]
        create_cap: bool, get kept("create_cap"), set keep("create_cap");

        /// How many lanes share the width, both ways together. See [method get_lane_offset].
        #[export_group(name = "Real Road")]
        #[export(range = (1.0, 16.0, 1.0))]
        lane_count: i64, get kept("lane_count"), set keep("lane_count");
        /// The lines that the default material paints: one of the `MARKINGS_` constants.
        #[export]
        markings(hint = ENUM, hint_string = "None,Dashed Center,Solid Center,One Way"): i64,
            get kept("markings"), set keep("markings");
        /// The corners of a Corner that its edge line curves round. The rest are square.
        #[export]
        marked_corners(hint = FLAGS, hint_string = "+X -Z,+X +Z,-X +Z,-X -Z"): i64, in 0..=15,
            get kept("marked_corners"), set keep("marked_corners");
        /// Level ground on each side, outside [member width], in metres. 0.5 to 3 m is usual.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
        shoulder_width: f64, get kept("shoulder_width"), set keep("shoulder_width");
        /// Adds a kerb 0.12 m high and 0.3 m wide outside each shoulder.
        #[export]
        use_kerbs: bool, get kept("use_kerbs"), set keep("use_kerbs");
        /// Adds a steel barrier 0.75 m high along each edge.
        #[export]
        use_guard_rails: bool, get kept("use_guard_rails"), set keep("use_guard_rails");

        /// The material of what is driven on. Empty gives asphalt, planks, steel or concrete.
        #[export_group(name = "Look")]
        #[export]
        material: Option<Gd<Material>>, get kept("material"), set keep("material");
        /// The material of the walls, underside and caps. Empty gives one that suits the algorithm.
        #[export]
        sides_material: Option<Gd<Material>>,
            get kept("sides_material"), set keep("sides_material");
        /// The material of the shoulders. Empty gives one in the colour of [member shoulder_surface].
        #[export]
        shoulder_material: Option<Gd<Material>>,
            get kept("shoulder_material"), set keep("shoulder_material");
        /// The material of the kerbs. Empty gives concrete.
        #[export]
        kerb_material: Option<Gd<Material>>, get kept("kerb_material"), set keep("kerb_material");
        /// The material of the guard rails. Empty gives steel.
        #[export]
        guard_rail_material: Option<Gd<Material>>,
            get kept("guard_rail_material"), set keep("guard_rail_material");
        /// Has V count true metres, so that a texture does not stretch on a slope. Otherwise V ends
        /// at [member length]. U runs from 0 to 1 across.
        #[export]
        precise_uv_length: bool, get kept("precise_uv_length"), set keep("precise_uv_length");
        /// Swaps U and V on the top, for a texture whose road runs sideways.
        #[export]
        rotate_main_uv: bool, get kept("rotate_main_uv"), set keep("rotate_main_uv");
        /// Added to the top's texture coordinates, after [member rotate_main_uv].
        #[export]
        main_uv_offset: Vector2, get kept("main_uv_offset"), set keep("main_uv_offset");
        /// Added to V on the walls, underside and caps.
        #[export(range = (-10.0, 10.0, 0.001, or_greater, or_less))]
        sides_uv_offset: f64, get kept("sides_uv_offset"), set keep("sides_uv_offset");

        /// The built-in surface that tyres find here. For one of your own, give this node the
        /// metadata `backroads_surface`, which takes its place.
        #[export_group(name = "Collision")]
        #[export]
        surface(hint = ENUM_SUGGESTION, hint_string = "tarmac,dirt,gravel,grass,rock,sand,snow,ice,wood,metal"):
            StringName, get kept("surface"), set keep("surface");
        /// The built-in surface that tyres find on the shoulders.
        #[export]
        shoulder_surface(hint = ENUM_SUGGESTION, hint_string = "tarmac,dirt,gravel,grass,rock,sand,snow,ice,wood,metal"):
            StringName, get kept("shoulder_surface"), set keep("shoulder_surface");
        /// Gives the road a static collider, of the very triangles that are drawn.
        #[export]
        collision_enabled: bool = true;
        /// The physics layers that the collider is in.
        #[export(flags_3d_physics)]
        collision_layer: i64 = 1;
        /// The physics layers that the collider scans.
        #[export(flags_3d_physics)]
        collision_mask: i64 = 1;
        /// While true, edits rebuild only the mesh, which is far quicker. The collider follows when
        /// it goes false. Set it during a drag. It is not saved.
        hold_collision: bool, then hold_changed;
    }
    properties(then: way_point_list_changed) {
        /// Takes the [RoadGeneratorWayPoint]s among this node's children, in order, and ignores
        /// [member way_points]. Way points take the place of length, bend and width.
        #[export_group(name = "Way Points")]
        #[export]
        auto_collect: bool;
        /// The way points to pass through while [member auto_collect] is off. They may be anywhere
        /// in the scene, but only those below this node stay exact far from the origin.
        #[export]
        way_points: Objects<RoadGeneratorWayPoint>, get Self::lend_way_points;
        /// Joins way points with curves that leave along each one's +Z. Raise [member segments] too.
        #[export]
        use_curve: bool;
        /// Joins the last way point to the first.
        #[export]
        closed_path: bool;
    }
    properties(then: settings_changed, check: check_earthworks) {
        /// The ground that this road cuts and fills to carry it. The old ground comes back when
        /// the road moves or goes, or this is cleared. The terrain's settings never change.
        #[export_group(name = "Earthworks")]
        #[export]
        terrain: Option<Gd<QuadTreeTerrain>> => terrain_link;
        /// With a [member terrain], how many metres from a camera the road is drawn, and the ground
        /// is cut for it. Raise it to see roads across a valley. 0 means any distance.
        #[export(range = (0.0, 10000.0, 1.0, or_greater, suffix = "m"))]
        draw_distance: f64 = 2000.0, in check::not_negative;
        /// Level ground beyond each edge, before a slope starts, in metres. Keep it above the
        /// diagonal of the terrain's smallest quads, 4.32 m by default, or the ground sags beside
        /// the road.
        #[export(range = (0.0, 100.0, 0.1, suffix = "m"))]
        verge_width: f64 => slopes.verge_m;
        /// How steeply a cutting rises from the verge. Past the terrain's `rock_slope_degrees` it
        /// is bare rock.
        #[export(range = (10.0, 85.0, 0.1, suffix = "°"))]
        cut_slope_degrees: f64 => slopes.cut_slope_deg;
        /// How steeply an embankment falls from the verge. Raise it on a mountainside, where a
        /// gentle one would never meet the ground.
        #[export(range = (10.0, 85.0, 0.1, suffix = "°"))]
        fill_slope_degrees: f64 => slopes.fill_slope_deg;
        /// The steepest climb that [method drape] leaves, as rise over run: 0.06 for a highway,
        /// 0.12 for a mountain road. Lower values move more earth.
        #[export(range = (0.0, 0.6, 0.005))]
        drape_max_grade: f64 => grading.max_grade;
        /// The tightest crest or dip that [method drape] leaves, in metres. A car at speed v takes
        /// off from a crest of v² / 9.8: 92 m at 30 m/s.
        #[export(range = (0.0, 10000.0, 1.0, or_greater, suffix = "m"))]
        drape_vertical_radius: f64 => grading.vertical_radius_m;
    }
    properties(then: settings_changed) {
        /// The outlines that Custom Vertices sweeps.
        #[export_group(name = "Custom")]
        #[export]
        vertex_groups: Objects<RoadGeneratorVertexGroup>, get |it| it.lend(&it.vertex_groups);
        /// A `@tool` script with `func generate(vars: Dictionary) -> Array`. That returns a list of
        /// sub-meshes, each `[vertices, uvs, normals, triangles]`. Clockwise is the front, and empty
        /// normals are computed. A bad result keeps the last good mesh.
        #[export]
        custom_script: Option<Gd<Script>>;
        /// What [member custom_script] receives. It runs again when one changes.
        #[export]
        variables: Converted<VarDictionary>, get |it| it.lend(&it.variables);
        /// The material of each of [member custom_script]'s sub-meshes. Empty gives concrete.
        #[export]
        custom_materials: Objects<Material>, get |it| it.lend(&it.custom_materials);
    }
    hidden {
        unnamed_links: VarDictionary, get Self::pack_links, set copied_links::restore;
    }
    members {
        /// A slab that tapers, with a hollow or crowned top, and the fittings of a real road.
        #[constant]
        const ALGORITHM_ROAD: i64 = 0;
        /// A square tile where roads meet.
        #[constant]
        const ALGORITHM_CORNER: i64 = 1;
        /// A flat wooden slab of one width.
        #[constant]
        const ALGORITHM_WOOD_BOARD: i64 = 2;
        /// Round bars.
        #[constant]
        const ALGORITHM_RAIL: i64 = 3;
        /// A pipe, or a slice of one.
        #[constant]
        const ALGORITHM_TUBE: i64 = 4;
        /// The outlines in [member vertex_groups].
        #[constant]
        const ALGORITHM_CUSTOM_VERTICES: i64 = 5;
        /// The mesh that [member custom_script] returns.
        #[constant]
        const ALGORITHM_CUSTOM_SCRIPT: i64 = 6;

        /// Bare asphalt.
        #[constant]
        const MARKINGS_NONE: i64 = 0;
        /// Edge lines, lane lines and a dashed yellow centre line.
        #[constant]
        const MARKINGS_DASHED_CENTER: i64 = 1;
        /// Edge lines, lane lines and a double yellow centre line.
        #[constant]
        const MARKINGS_SOLID_CENTER: i64 = 2;
        /// Edge lines and lane lines.
        #[constant]
        const MARKINGS_ONE_WAY: i64 = 3;

        /// Emitted at the end of a frame in which the mesh or the collider was rebuilt.
        #[signal]
        fn generated();
    }
    virtuals {
        // Godot asks these two about every property, and only the likes of `tube/length` are theirs.
        fn on_get(&self, property: StringName) -> Option<Variant> {
            let name = Some(property.to_string()).filter(|name| name.contains('/'))?;
            self.properties.get(&name).map(per_algorithm::to_variant)
        }

        fn on_set(&mut self, property: StringName, value: Variant) -> bool {
            self.set_stored(&property.to_string(), &value).is_some()
        }

        fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
            per_algorithm::stored(&self.properties)
        }

        // Godot knows only the defaults of Road.
        fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
            let default = self.properties.default_of(&property.to_string())?;
            (self.algorithm() != Algorithm::Road).then(|| per_algorithm::to_variant(default))
        }

        fn on_validate_property(&self, property: &mut PropertyInfo) {
            let usage = per_algorithm::usage(&self.properties, &property.property_name.to_string());
            property.usage = usage.unwrap_or(property.usage);
        }
    }
}

impl RoadGenerator {
    pub(super) fn settings_changed(&self) {
        self.changes.mark(RoadChange::Settings);
    }

    pub(super) fn way_point_list_changed(&self) {
        self.changes.mark(RoadChange::WayPointList);
    }

    fn algorithm_changed(&mut self) {
        self.base_mut().notify_property_list_changed();
    }

    fn hold_changed(&mut self) {
        if !self.hold_collision {
            self.schedule.waive_wait();
        }
    }

    fn check_earthworks(&self) -> Result<(), InvalidValue> {
        self.slopes.check().and(self.grading.check())
    }

    fn set_stored(&mut self, name: &str, value: &Variant) -> Option<()> {
        name.find('/')?;
        let result = per_algorithm::set(&mut self.properties, name, value)?;
        if properties::settle(self, name, result) {
            self.settings_changed();
        }
        Some(())
    }

    /// A script may change a list that it gets, so the getters have theirs read again.
    fn lend<T: Clone>(&self, list: &T) -> T {
        self.settings_changed();
        list.clone()
    }

    fn lend_way_points(&self) -> Objects<RoadGeneratorWayPoint> {
        if !self.auto_collect {
            self.way_point_list_changed();
        }
        self.way_points.clone()
    }

    /// Godot reads this just before it packs the children.
    fn pack_links(&self) -> VarDictionary {
        super::way_point_edits::hand_way_points_to_owner(&self.base());
        copied_links::paths(self)
    }
}
