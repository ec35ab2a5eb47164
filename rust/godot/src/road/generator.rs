//! The node's properties. Its methods are in the files beside this one.

use backroads_base::check;
use backroads_road::Algorithm::{
    self, Corner, CustomScript, CustomVertices, Rail, Road, Tube, WoodBoard,
};
use backroads_road::Grading;
use backroads_road::import::Outliers;
use backroads_terrain::earthworks::SlopeProfile;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Material, Script};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use super::inbox::Inbox;
use super::properties::{Property, Store, road_class};
use super::rebuild::Built;
use super::values::Kept;
use super::vertex_group::RoadGeneratorVertexGroup;
use super::way_point::RoadGeneratorWayPoint;
use crate::compat::collection::{Converted, Objects};
use crate::compat::{copied_links, free_guard};
use crate::support::node_link::NodeLink;
use crate::support::thread_group;
use crate::terrain::QuadTreeTerrain;

const SWEPT: &[Algorithm] = &[Road, WoodBoard, Rail, Tube, CustomVertices];
const SOLID: &[Algorithm] = &[Road, Corner, WoodBoard, Rail, Tube];

road_class! {
    /// A road, junction tile, board, rail or tube, with its collider.
    ///
    /// It starts at this node's origin and runs along +Z, shaped by [member length] and
    /// [member bend_degrees], or else passes through [RoadGeneratorWayPoint]s. Changes show by the
    /// end of the frame, in the editor too. [method clone] continues it with another.
    pub struct RoadGenerator {
        /// What is built. Each algorithm keeps its own values of the properties below.
        #[export]
        #[var(get, set, hint = ENUM, hint_string = "Road,Corner,Wood Board,Rail,Tube,Custom Vertices,Custom Script")]
        algorithm: PhantomVar<i64>,
    }
    kept {
        /// Length of the centre line in metres, before [member end_height] and [member end_offset]
        /// stretch it.
        #[export_group(name = "Path")]
        #[export(range = (0.01, 500.0, 0.01, or_greater, suffix = "m"))]
        length: [f64] => shape.course.length_m, for SWEPT;
        /// How far the road has turned by its end. +Y turns toward +X, which is the driver's left;
        /// +X dives; +Z lifts the +X side. A turn's radius is [member length] over its angle in radians.
        #[export(range = (-360.0, 360.0, 0.1, or_less, or_greater, suffix = "°"))]
        bend_degrees: [Vector3] => shape.course.bend_degrees, for SWEPT;
        /// How many metres the end is lifted, which makes an even slope. The cross-sections stay
        /// upright.
        #[export(range = (-50.0, 50.0, 0.01, or_less, or_greater, suffix = "m"))]
        end_height: [f64] => shape.course.end_height_m, for SWEPT;
        /// How many metres the end moves toward +X without turning, as for a change of lane.
        #[export(range = (-50.0, 50.0, 0.01, or_less, or_greater, suffix = "m"))]
        end_offset: [f64] => shape.course.end_offset_m, for SWEPT;
        /// The number of straight pieces, in all or from each way point to the next. One for each
        /// 7.5° of bend looks smooth; over a crest or through a dip, one for each degree rides well.
        #[export(range = (1.0, 256.0, 1.0))]
        segments: [i64] => shape.course.segments, for SWEPT;

        /// The side of a Corner, in metres: the width of the roads that meet at it.
        #[export_group(name = "Section")]
        #[export(range = (0.01, 30.0, 0.01, or_greater, suffix = "m"))]
        size: [f64] => shape.size_m, for &[Corner];
        /// The edges of a Corner that roads join. It starts at -Z, and [method clone] leaves by the
        /// first of +Z, +X and -X that is open.
        #[export]
        open_edges(hint = FLAGS, hint_string = "-Z,+X,+Z,-X"): [i64] => shape.open_edges, for &[Corner];
        /// Width at the start, without shoulders, in metres. A lane takes 3.5 m. Set
        /// [member end_width] too.
        #[export(range = (0.01, 30.0, 0.01, or_greater, suffix = "m"))]
        width: [f64] => shape.width_m, for &[Road, WoodBoard];
        /// Width at the end, in metres. The road tapers evenly to it.
        #[export(range = (0.01, 30.0, 0.01, or_greater, suffix = "m"))]
        end_width: [f64] => shape.end_width_m, for &[Road];
        /// The centre of each rail, across the road and up. There may be 64.
        #[export]
        offsets: [PackedVector2Array] => shape.offsets_m, for &[Rail];
        /// The radius of each rail, or a Tube's outer radius at its start, in metres.
        #[export(range = (0.01, 20.0, 0.01, or_greater, suffix = "m"))]
        radius: [f64] => shape.radius_m, for &[Rail, Tube];
        /// A Tube's outer radius at its end, in metres.
        #[export(range = (0.01, 20.0, 0.01, or_greater, suffix = "m"))]
        end_radius: [f64] => shape.end_radius_m, for &[Tube];
        /// Depth in metres below the edges of the top, or of a Tube's wall, which goes inward. Keep
        /// it over 0.5 m where fast bodies land.
        #[export(range = (0.01, 10.0, 0.01, or_greater, suffix = "m"))]
        thickness: [f64] => shape.thickness_m, for &[Road, Corner, WoodBoard, Tube];
        /// How far the top's middle lies below its edges at the start, in metres. A negative value
        /// is a crown.
        #[export(range = (-1.0, 1.0, 0.01, or_less, or_greater, suffix = "m"))]
        concave: [f64] => shape.concave_m, for &[Road, Corner];
        /// The same as [member concave], in metres, at the end, or half way round a closed path.
        #[export(range = (-1.0, 1.0, 0.01, or_less, or_greater, suffix = "m"))]
        end_concave: [f64] => shape.end_concave_m, for &[Road];
        /// The sides of each rail, or of a Tube's [member slice]. A car rides well on one for each 4°.
        #[export(range = (1.0, 128.0, 1.0))]
        rotation_segments: [i64] => shape.rotation_segments, for &[Rail, Tube];
        /// How many degrees each rail is turned about its centre. With 4 sides, 45° gives a flat
        /// top.
        #[export(range = (-180.0, 180.0, 0.1, suffix = "°"))]
        rotation_offset: [f64] => shape.rotation_offset_degrees, for &[Rail];
        /// The angles between which a Tube has a wall, from +X through -Y, in degrees. (0, 180) is
        /// a half-pipe.
        #[export(range = (0.0, 360.0, 0.1, or_less, or_greater, suffix = "°"))]
        slice: [Vector2] => shape.slice_degrees, for &[Tube];
        /// Closes the two ends, or a Corner's open edges. Turn it off where all meet other roads.
        #[export]
        create_cap: [bool] => shape.create_cap, for SOLID;

        /// How many lanes share the width, both ways together. See [method get_lane_offset].
        #[export_group(name = "Real Road")]
        #[export(range = (1.0, 16.0, 1.0))]
        lane_count: [i64] => look.lane_count, for &[Road];
        /// The lines that the default material paints: one of the `MARKINGS_` constants.
        #[export]
        markings(hint = ENUM, hint_string = "None,Dashed Center,Solid Center,One Way"):
            [i64] => look.markings, for &[Road, Corner];
        /// The corners of a Corner that its edge line curves round. The rest are square.
        #[export]
        marked_corners(hint = FLAGS, hint_string = "+X -Z,+X +Z,-X +Z,-X -Z"): [i64] => look.marked_corners, for &[Corner];
        /// Level ground on each side, outside [member width], in metres. 0.5 to 3 m is usual.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
        shoulder_width: [f64] => shape.shoulder_width_m, for &[Road];
        /// Adds a kerb 0.12 m high and 0.3 m wide outside each shoulder.
        #[export]
        use_kerbs: [bool] => shape.use_kerbs, for &[Road];
        /// Adds a steel barrier 0.75 m high along each edge.
        #[export]
        use_guard_rails: [bool] => shape.use_guard_rails, for &[Road];

        /// The material of what is driven on. Empty gives asphalt, planks, steel or concrete.
        #[export_group(name = "Look")]
        #[export]
        material: [Option<Gd<Material>>] => look.main, for SOLID;
        /// The material of the walls, underside and caps. Empty gives one that suits the algorithm.
        #[export]
        sides_material: [Option<Gd<Material>>] => look.sides, for SOLID;
        /// The material of the shoulders. Empty gives one in the colour of [member shoulder_surface].
        #[export]
        shoulder_material: [Option<Gd<Material>>] => look.shoulder, for &[Road];
        /// The material of the kerbs. Empty gives concrete.
        #[export]
        kerb_material: [Option<Gd<Material>>] => look.kerb, for &[Road];
        /// The material of the guard rails. Empty gives steel.
        #[export]
        guard_rail_material: [Option<Gd<Material>>] => look.guard_rail, for &[Road];
        /// Has V count true metres, so that a texture does not stretch on a slope. Otherwise V ends
        /// at [member length]. U runs from 0 to 1 across.
        #[export]
        precise_uv_length: [bool] => shape.course.precise_uv_length, for SWEPT;
        /// Swaps U and V on the top, for a texture whose road runs sideways.
        #[export]
        rotate_main_uv: [bool] => shape.uv.rotate_main, for &[Road, Corner, WoodBoard, CustomVertices];
        /// Added to the top's texture coordinates, after [member rotate_main_uv].
        #[export]
        main_uv_offset: [Vector2] => shape.uv.main_offset, for &[Road, Corner, WoodBoard, Rail, Tube, CustomVertices];
        /// Added to V on the walls, underside and caps.
        #[export(range = (-10.0, 10.0, 0.001, or_greater, or_less))]
        sides_uv_offset: [f64] => shape.uv.sides_offset, for &[Road, WoodBoard];

        /// The built-in surface that tyres find here. For one of your own, give this node the
        /// metadata `backroads_surface`, which takes its place.
        #[export_group(name = "Collision")]
        #[export]
        surface(hint = ENUM_SUGGESTION, hint_string = "tarmac,dirt,gravel,grass,rock,sand,snow,ice,wood,metal"):
            [StringName] => surface, for &Algorithm::ALL;
        /// The built-in surface that tyres find on the shoulders.
        #[export]
        shoulder_surface(hint = ENUM_SUGGESTION, hint_string = "tarmac,dirt,gravel,grass,rock,sand,snow,ice,wood,metal"):
            [StringName] => shoulder_surface, for &[Road];
    }
    fields {
        /// Gives the road a static collider, of the very triangles that are drawn.
        #[export]
        #[var(set)]
        #[init(val = true)]
        pub(super) collision_enabled: bool,
        /// The physics layers that the collider is in.
        #[export(flags_3d_physics)]
        #[var(set)]
        #[init(val = 1)]
        pub(super) collision_layer: i64,
        /// The physics layers that the collider scans.
        #[export(flags_3d_physics)]
        #[var(set)]
        #[init(val = 1)]
        pub(super) collision_mask: i64,
        /// While true, edits rebuild only the mesh, which is far quicker. The collider follows when
        /// it goes false. Set it during a drag. It is not saved.
        #[var(set)]
        pub(super) hold_collision: bool,

        /// Takes the [RoadGeneratorWayPoint]s among this node's children, in order, and ignores
        /// [member way_points]. Way points take the place of length, bend and width.
        #[export_group(name = "Way Points")]
        #[export]
        #[var(set)]
        pub(super) auto_collect: bool,
        /// The way points to pass through while [member auto_collect] is off. They may be anywhere
        /// in the scene, but only those below this node stay exact far from the origin.
        #[export]
        #[var(get, set)]
        pub(super) way_points: Objects<RoadGeneratorWayPoint>,
        /// Joins way points with curves that leave along each one's +Z. Raise [member segments] too.
        #[export]
        #[var(set)]
        pub(super) use_curve: bool,
        /// Joins the last way point to the first.
        #[export]
        #[var(set)]
        pub(super) closed_path: bool,

        /// The ground that this road cuts and fills to carry it. The old ground comes back when
        /// the road moves or goes, or this is cleared. The terrain's settings never change.
        #[export_group(name = "Earthworks")]
        #[export]
        #[var(get, set)]
        terrain: PhantomVar<Option<Gd<QuadTreeTerrain>>>,
        /// With a [member terrain], how many metres from a camera the road is drawn, and the ground
        /// is cut for it. Raise it to see roads across a valley. 0 means any distance.
        #[export(range = (0.0, 10000.0, 1.0, or_greater, suffix = "m"))]
        #[var(set)]
        #[init(val = 2000.0)]
        pub(super) draw_distance: f64,
        /// Level ground beyond each edge, before a slope starts, in metres. Keep it above the
        /// diagonal of the terrain's smallest quads, 4.32 m by default, or the ground sags beside
        /// the road.
        #[export(range = (0.0, 100.0, 0.1, suffix = "m"))]
        #[var(set)]
        #[init(val = SlopeProfile::default().verge_m)]
        pub(super) verge_width: f64,
        /// How steeply a cutting rises from the verge. Past the terrain's `rock_slope_degrees` it
        /// is bare rock.
        #[export(range = (10.0, 85.0, 0.1, suffix = "°"))]
        #[var(set)]
        #[init(val = SlopeProfile::default().cut_slope_deg)]
        pub(super) cut_slope_degrees: f64,
        /// How steeply an embankment falls from the verge. Raise it on a mountainside, where a
        /// gentle one would never meet the ground.
        #[export(range = (10.0, 85.0, 0.1, suffix = "°"))]
        #[var(set)]
        #[init(val = SlopeProfile::default().fill_slope_deg)]
        pub(super) fill_slope_degrees: f64,
        /// The steepest climb that [method drape] leaves, as rise over run: 0.06 for a highway,
        /// 0.12 for a mountain road. Lower values move more earth.
        #[export(range = (0.0, 0.6, 0.005))]
        #[var(set)]
        #[init(val = Grading::default().max_grade)]
        pub(super) drape_max_grade: f64,
        /// The tightest crest or dip that [method drape] leaves, in metres. A car at speed v takes
        /// off from a crest of v² / 9.8: 92 m at 30 m/s.
        #[export(range = (0.0, 10000.0, 1.0, or_greater, suffix = "m"))]
        #[var(set)]
        #[init(val = Grading::default().vertical_radius_m)]
        pub(super) drape_vertical_radius: f64,

        /// The outlines that Custom Vertices sweeps.
        #[export_group(name = "Custom")]
        #[export]
        #[var(get, set)]
        pub(super) vertex_groups: Objects<RoadGeneratorVertexGroup>,
        /// A `@tool` script with `func generate(vars: Dictionary) -> Array`. That returns a list of
        /// sub-meshes, each `[vertices, uvs, normals, triangles]`. Clockwise is the front, and empty
        /// normals are computed. A bad result keeps the last good mesh.
        #[export]
        #[var(set)]
        pub(super) custom_script: Option<Gd<Script>>,
        /// What [member custom_script] receives. It runs again when one changes.
        #[export]
        #[var(get, set)]
        pub(super) variables: Converted<VarDictionary>,
        /// The material of each of [member custom_script]'s sub-meshes. Empty gives concrete.
        #[export]
        #[var(get, set)]
        pub(super) custom_materials: Objects<Material>,
        /// The paths of linked nodes that have no name of their own, which `duplicate()` needs.
        #[var(get = get_unnamed_links, set = set_unnamed_links, usage_flags = [STORAGE, INTERNAL])]
        _unnamed_links: PhantomVar<VarDictionary>,

        pub(super) terrain_link: NodeLink,
        /// Those of the last import that worked.
        pub(super) outliers: Outliers,
        pub(super) store: Store,
        pub(super) inbox: Inbox,
        pub(super) built: Built,
    }
    checked {
        draw_distance, verge_width, cut_slope_degrees, fill_slope_degrees, drape_max_grade,
        drape_vertical_radius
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

        #[func]
        pub fn get_algorithm(&self) -> i64 {
            self.store.algorithm as i64
        }

        #[func]
        pub fn set_algorithm(&mut self, value: i64) {
            let outcome = check::within("algorithm", value as f64, 0.0..=6.0).map(|index| {
                let algorithm = Algorithm::ALL[index as usize];
                std::mem::replace(&mut self.store.algorithm, algorithm) != algorithm
            });
            if outcome == Ok(true) {
                self.base_mut().notify_property_list_changed();
            }
            self.note_setting(outcome);
        }

        #[func]
        pub fn set_collision_enabled(&mut self, value: bool) {
            self.collision_enabled = value;
            self.inbox.post_settings();
        }

        #[func]
        pub fn set_collision_layer(&mut self, value: i64) {
            self.collision_layer = value;
            self.inbox.post_settings();
        }

        #[func]
        pub fn set_collision_mask(&mut self, value: i64) {
            self.collision_mask = value;
            self.inbox.post_settings();
        }

        #[func]
        pub fn set_hold_collision(&mut self, value: bool) {
            self.built.is_released |= self.hold_collision && !value;
            self.hold_collision = value;
            self.inbox.post_settings();
        }

        #[func]
        pub fn set_auto_collect(&mut self, value: bool) {
            self.auto_collect = value;
            self.inbox.post_list();
        }

        // A script may change a list that it gets, so the getters have theirs checked too.
        #[func]
        pub fn get_way_points(&self) -> Objects<RoadGeneratorWayPoint> {
            if !self.auto_collect {
                self.inbox.post_list();
            }
            self.way_points.clone()
        }

        #[func]
        pub fn set_way_points(&mut self, value: Objects<RoadGeneratorWayPoint>) {
            let Some(value) = value.checked(&self.to_gd(), "way_points") else {
                return;
            };
            self.way_points = value;
            self.inbox.post_list();
        }

        #[func]
        pub fn set_use_curve(&mut self, value: bool) {
            self.use_curve = value;
            self.inbox.post_list();
        }

        #[func]
        pub fn set_closed_path(&mut self, value: bool) {
            self.closed_path = value;
            self.inbox.post_list();
        }

        #[func(rename = _get_unnamed_links)]
        fn get_unnamed_links(&self) -> VarDictionary {
            // Godot reads this just before it packs the children.
            self.hand_way_points_to_owner();
            copied_links::paths(self)
        }

        #[func(rename = _set_unnamed_links)]
        fn set_unnamed_links(&mut self, paths: VarDictionary) {
            copied_links::restore(self, &paths);
        }

        #[func]
        pub fn get_terrain(&self) -> Option<Gd<QuadTreeTerrain>> {
            self.terrain_link.get()
        }

        #[func]
        pub fn set_terrain(&mut self, value: Option<Gd<QuadTreeTerrain>>) {
            self.terrain_link = NodeLink::to(value);
            self.inbox.wake();
        }

        #[func]
        pub fn get_vertex_groups(&self) -> Objects<RoadGeneratorVertexGroup> {
            self.inbox.post_settings();
            self.vertex_groups.clone()
        }

        #[func]
        pub fn set_vertex_groups(&mut self, value: Objects<RoadGeneratorVertexGroup>) {
            let Some(value) = value.checked(&self.to_gd(), "vertex_groups") else {
                return;
            };
            self.vertex_groups = value;
            self.inbox.post_settings();
        }

        #[func]
        pub fn set_custom_script(&mut self, value: Option<Gd<Script>>) {
            self.custom_script = value;
            self.inbox.post_settings();
        }

        #[func]
        pub fn get_variables(&self) -> Converted<VarDictionary> {
            self.inbox.post_settings();
            self.variables.clone()
        }

        #[func]
        pub fn set_variables(&mut self, value: Converted<VarDictionary>) {
            let Some(value) = value.checked(&self.to_gd(), "variables") else {
                return;
            };
            self.variables = value;
            self.inbox.post_settings();
        }

        #[func]
        pub fn get_custom_materials(&self) -> Objects<Material> {
            self.inbox.post_settings();
            self.custom_materials.clone()
        }

        #[func]
        pub fn set_custom_materials(&mut self, value: Objects<Material>) {
            let Some(value) = value.checked(&self.to_gd(), "custom_materials") else {
                return;
            };
            self.custom_materials = value;
            self.inbox.post_settings();
        }
    }
}

#[godot_api]
impl INode3D for RoadGenerator {
    fn on_notification(&mut self, what: Node3DNotification) {
        if thread_group::refuses(self, what) {
            return;
        }
        free_guard::notice(self, what);
        self.notice(what);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        thread_group::warned(self, self.get_setup_warnings())
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        self.store.get_stored(&property.to_string())
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let outcome = self.store.set_stored(&property.to_string(), &value);
        outcome.map(|outcome| self.note_setting(outcome)).is_some()
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        self.store.stored_properties()
    }

    fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
        self.store.default_of(&property.to_string())
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let (name, algorithm) = (property.property_name.to_string(), self.store.algorithm);
        let is_shown = match name.as_str() {
            "auto_collect" | "way_points" | "use_curve" | "closed_path" => algorithm.is_swept(),
            "vertex_groups" => algorithm == CustomVertices,
            "custom_script" | "variables" | "custom_materials" => algorithm == CustomScript,
            _ => true,
        };
        let hidden = (!is_shown).then_some(PropertyUsageFlags::STORAGE);
        property.usage = hidden.or(self.store.usage(&name)).unwrap_or(property.usage);
    }
}
