//! The sampler against the definition of skinning, worked in 64 bits.

use std::convert::identity;

use assert_no_alloc::{AllocDisabler, assert_no_alloc};
use backroads_skin::*;
use glam::{Affine3A, DAffine3, DQuat, DVec3, Vec3, dvec3, vec3};

#[global_allocator]
static ALLOCATOR: AllocDisabler = AllocDisabler;

const BIND_COUNT: u32 = 40;
const AT_REST: SkinPose = SkinPose {
    binds: &[],
    shape_weights: &[],
    placement: DAffine3::IDENTITY,
};

fn vector(rng: &mut Rng) -> Vec3 {
    vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

fn transform(rng: &mut Rng) -> DAffine3 {
    let [scale, turn, shift] = [(); 3].map(|()| vector(rng).as_dvec3());
    let turn = DQuat::from_scaled_axis(turn * 2.0);
    DAffine3::from_scale_rotation_translation(scale * 0.3 + 1.0, turn, shift)
}

fn surface(rng: &mut Rng, width: usize) -> MeshSurface {
    let vectors = |rng: &mut Rng| (0..30).map(|_| vector(rng)).collect::<Vec<_>>();
    let mut weights: Vec<_> = (0..30 * width).map(|_| rng.f32()).collect();
    for weights in weights.chunks_mut(width.max(1)) {
        weights[rng.usize(..width)] = 0.0;
        let sum: f32 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= sum);
    }
    let shape = |_| BlendShape {
        positions_m: vectors(rng),
        normals: vectors(rng),
    };
    MeshSurface {
        shapes: (0..2).map(shape).collect(),
        positions_m: vectors(rng),
        normals: vectors(rng),
        binds: (0..30 * width).map(|_| rng.u32(..BIND_COUNT)).collect(),
        weights,
        ..MeshSurface::default()
    }
}

/// A vertex's position and normal in the mesh's space.
fn define(
    surface: &MeshSurface,
    vertex: usize,
    binds: &[DAffine3],
    shape_weights: [f32; 2],
    mode: BlendMode,
) -> (DVec3, DVec3) {
    let rest_share = match mode {
        BlendMode::Normalized => 1.0 - shape_weights[0] - shape_weights[1],
        BlendMode::Relative => 1.0,
    };
    let mut position_m = surface.positions_m[vertex] * rest_share;
    let mut normal = surface.normals[vertex] * rest_share;
    for (shape, weight) in surface.shapes.iter().zip(shape_weights) {
        position_m += shape.positions_m[vertex] * weight;
        normal += shape.normals[vertex] * weight;
    }
    let (position_m, normal) = (position_m.as_dvec3(), normal.as_dvec3());
    let width = surface.binds.len() / surface.positions_m.len();
    let moved = (vertex * width..(vertex + 1) * width).map(|place| {
        let (bind, weight) = (binds[surface.binds[place] as usize], surface.weights[place]);
        (
            bind.transform_point3(position_m) * f64::from(weight),
            bind.transform_vector3(normal) * f64::from(weight),
        )
    });
    let sum = moved.reduce(|a, b| (a.0 + b.0, a.1 + b.1));
    sum.unwrap_or((position_m, normal))
}

fn used(sampler: &MeshSampler, binds: &[DAffine3]) -> Vec<Affine3A> {
    let single = |&bind: &u32| binds[bind as usize].to_cols_array().map(|x| x as f32);
    let columns = sampler.used_binds().iter().map(single);
    columns
        .map(|columns| Affine3A::from_cols_array(&columns))
        .collect()
}

fn flat(primitive: Primitive, corners: &[[f32; 2]]) -> MeshSurface {
    MeshSurface {
        primitive,
        positions_m: corners.iter().map(|&[x, y]| vec3(x, y, 0.0)).collect(),
        ..MeshSurface::default()
    }
}

fn sampler_of(surfaces: &[MeshSurface]) -> MeshSampler {
    MeshSampler::new(surfaces, BlendMode::Normalized).unwrap()
}

fn scatter(
    sampler: &mut MeshSampler,
    pose: SkinPose,
    surface: Option<i64>,
) -> (Vec<Vec3>, Vec<Vec3>) {
    let (area, mut rng) = (
        sampler.area_sampler(pose, surface).unwrap(),
        Rng::with_seed(1),
    );
    (0..40_000).map(|_| area.draw(&mut rng)).unzip()
}

fn share(points_m: &[Vec3], holds: impl Fn(&Vec3) -> bool) -> f64 {
    points_m.iter().filter(|point_m| holds(point_m)).count() as f64 / points_m.len() as f64
}

#[test]
fn random_meshes_in_random_poses_follow_the_definition() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let surfaces = [(); 3].map(|()| {
            let width = 4 * rng.usize(..3);
            surface(rng, width)
        });
        let mode = [BlendMode::Normalized, BlendMode::Relative][rng.usize(..2)];
        let mut sampler = MeshSampler::new(&surfaces, mode).unwrap();
        for shape_weights in [[rng.f32(), -rng.f32()], [0.0, 1.0], [0.0, 0.0]] {
            let binds: Vec<_> = (0..BIND_COUNT).map(|_| transform(rng)).collect();
            let mirror = dvec3(if rng.bool() { -1.0 } else { 1.0 }, 1.0, 1.0);
            let pose = SkinPose {
                binds: &used(&sampler, &binds),
                shape_weights: &shape_weights,
                placement: transform(rng) * DAffine3::from_scale(mirror),
            };
            let (mut positions_m, mut normals) = ([Vec3::NAN; 90], [Vec3::NAN; 90]);
            sampler
                .positions(pose, None, &mut positions_m, identity)
                .unwrap();
            sampler.normals(pose, None, &mut normals, identity).unwrap();
            for index in 0..90 {
                let (position_m, normal) = define(
                    &surfaces[index / 30],
                    index % 30,
                    &binds,
                    shape_weights,
                    mode,
                );
                let position_m = pose.placement.transform_point3(position_m);
                let normal = (pose.placement.matrix3.inverse().transpose() * normal).normalize();
                assert!(
                    positions_m[index].as_dvec3().distance(position_m) < 1e-5,
                    "{seed}"
                );
                assert!(normals[index].as_dvec3().distance(normal) < 1e-4, "{seed}");
            }

            let mut subset_m = [Vec3::NAN; 3];
            sampler
                .positions(pose, Some(&[89, 0, 89]), &mut subset_m, identity)
                .unwrap();
            assert_eq!(subset_m, [89, 0, 89].map(|index| positions_m[index]));
            let least_m = positions_m.into_iter().reduce(Vec3::min).unwrap();
            let greatest_m = positions_m.into_iter().reduce(Vec3::max).unwrap();
            assert_eq!(sampler.bounds_m(pose), (least_m, greatest_m));
        }
    }
}

#[test]
fn rounded_weights_are_made_whole_and_others_are_kept() {
    let mut surface = flat(Primitive::Arealess, &[[100.0, 0.0], [100.0, 0.0]]);
    let rounded = 16383.0 / 65535.0;
    surface.weights = [[rounded; 4], [0.125; 4]].concat();
    surface.binds = vec![0; 8];
    let pose = SkinPose {
        binds: &[Affine3A::IDENTITY],
        placement: DAffine3::from_translation(dvec3(0.0, 2000.0, 0.0)),
        ..AT_REST
    };
    let mut positions_m = [Vec3::NAN; 2];
    sampler_of(&[surface])
        .positions(pose, None, &mut positions_m, identity)
        .unwrap();
    assert_eq!(
        positions_m,
        [vec3(100.0, 2000.0, 0.0), vec3(50.0, 2000.0, 0.0)]
    );
}

#[test]
fn a_bind_with_no_weight_is_not_used() {
    let mut surface = flat(Primitive::Arealess, &[[0.0, 0.0]]);
    (surface.binds, surface.weights) = (vec![9, 3, 65535, 3], vec![0.0, 0.5, 0.0, 0.5]);
    assert_eq!(sampler_of(&[surface]).used_binds(), [3]);
}

#[test]
fn points_fall_by_posed_area_and_evenly_within_a_triangle() {
    let mut grown = flat(
        Primitive::Triangles,
        &[[0.0, 0.0], [0.0, -1.0], [-1.0, 0.0]],
    );
    (grown.binds, grown.weights) = (vec![0; 12], vec![0.25; 12]);
    let rigid = flat(Primitive::Triangles, &[[0.0, 0.0], [0.0, 1.0], [1.0, 0.0]]);
    let line = flat(Primitive::Arealess, &[[5.0, 5.0], [9.0, 5.0], [5.0, 9.0]]);
    let mut sampler = sampler_of(&[grown, line, rigid]);
    let pose = SkinPose {
        binds: &[Affine3A::from_scale(Vec3::splat(2.0))],
        ..AT_REST
    };
    let (points_m, normals) = scatter(&mut sampler, pose, None);
    assert!((share(&points_m, |point_m| point_m.x < 0.0) - 0.8).abs() < 0.01);
    assert!(normals.iter().all(|normal| *normal == Vec3::Z));

    let (points_m, _) = scatter(&mut sampler, pose, Some(2));
    assert_eq!(
        share(&points_m, |p| p.min_element() >= 0.0 && p.x + p.y <= 1.0),
        1.0
    );
    for corner in [
        |p: &Vec3| p.x > 0.5,
        |p: &Vec3| p.y > 0.5,
        |p: &Vec3| p.x + p.y < 0.5,
    ] {
        assert!((share(&points_m, corner) - 0.25).abs() < 0.01);
    }
}

#[test]
fn a_strip_faces_one_way_and_is_covered() {
    let corners = [
        [0.0, 0.0],
        [0.0, 1.0],
        [1.0, 0.0],
        [1.0, 1.0],
        [2.0, 0.0],
        [2.0, 1.0],
    ];
    let mut sampler = sampler_of(&[flat(Primitive::TriangleStrip, &corners)]);
    let (points_m, normals) = scatter(&mut sampler, AT_REST, None);
    assert!(normals.iter().all(|normal| normal.distance(Vec3::Z) < 1e-6));
    assert!((share(&points_m, |p| p.x > 1.5 && p.y > 0.5) - 0.125).abs() < 0.01);
}

#[test]
fn a_mesh_scaled_to_nothing_gives_its_origin() {
    let triangle = flat(Primitive::Triangles, &[[0.0, 0.0], [0.0, 1.0], [1.0, 0.0]]);
    let pose = SkinPose {
        placement: DAffine3::from_translation(DVec3::X) * DAffine3::from_scale(DVec3::ZERO),
        ..AT_REST
    };
    let (points_m, normals) = scatter(&mut sampler_of(&[triangle]), pose, None);
    assert!(points_m.iter().all(|point_m| *point_m == Vec3::X));
    assert!(normals.iter().all(|normal| *normal == Vec3::ZERO));
}

#[test]
fn broken_arrays_are_named() {
    let refusal = |damage: fn(&mut MeshSurface)| {
        let mut surfaces = [4, 8].map(|width| surface(&mut Rng::with_seed(1), width));
        damage(&mut surfaces[1]);
        let error = MeshSampler::new(&surfaces, BlendMode::Relative).err();
        error.unwrap().to_string()
    };
    assert!(refusal(|s| s.normals.truncate(1)).contains("normals of surface 1"));
    assert!(refusal(|s| s.binds.truncate(90)).contains("bones of surface 1"));
    assert!(refusal(|s| s.weights.clear()).contains("weights of surface 1"));
    assert!(refusal(|s| s.shapes[1].positions_m.clear()).contains("blend shapes of surface 1"));
    assert!(refusal(|s| s.indices = vec![0, 30, 1]).contains("index 30"));
    assert_eq!(
        MeshSampler::new(&[], BlendMode::Relative).err(),
        Some(MeshError::Empty)
    );
}

#[test]
fn parts_that_are_not_there_are_refused() {
    let mut sampler = sampler_of(&[flat(Primitive::Arealess, &[[0.0, 0.0]])]);
    for index in [-1, 1, i32::MIN, i32::MAX] {
        let result = sampler.normals(AT_REST, Some(&[index]), &mut [Vec3::ZERO], identity);
        assert_eq!(result, Err(SamplingError::Vertex(index, 1)));
        let index = index.into();
        assert_eq!(
            sampler.first_vertex(index),
            Err(SamplingError::Surface(index, 1))
        );
    }
    let result = sampler.area_sampler(AT_REST, None).map(drop);
    assert_eq!(result, Err(SamplingError::NoTriangles));
}

#[test]
fn sampling_does_not_allocate() {
    let rng = &mut Rng::with_seed(1);
    let mut sampler = sampler_of(&[surface(rng, 8)]);
    let pose = SkinPose {
        binds: &used(&sampler, &[transform(rng); BIND_COUNT as usize]),
        shape_weights: &[0.3, 0.6],
        ..AT_REST
    };
    let (mut positions_m, mut normals) = ([Vec3::NAN; 30], [Vec3::NAN; 30]);
    assert_no_alloc(|| {
        sampler
            .positions(pose, None, &mut positions_m, identity)
            .unwrap();
        sampler.normals(pose, None, &mut normals, identity).unwrap();
        sampler.bounds_m(pose);
        positions_m[0] = sampler.area_sampler(pose, None).unwrap().draw(rng).0;
    });
    assert!(positions_m.iter().all(|point_m| point_m.is_finite()));
}

#[test]
fn speed_is_steady_whatever_the_frame_rate() {
    for frame_s in [1.0 / 25.0, 1.0 / 45.0, 1.0 / 144.0] {
        let (mut motion, mut at_m, mut owed_s) = (VelocityEstimator::default(), DVec3::ZERO, 0.0);
        for frame in 0..100 {
            owed_s += frame_s;
            while owed_s >= 1.0 / 60.0 {
                owed_s -= 1.0 / 60.0;
                at_m.x += 30.0 / 60.0;
                motion.record(
                    UpdateLoop::Tick,
                    DAffine3::from_translation(at_m),
                    1.0 / 60.0,
                    200.0,
                );
            }
            at_m.y += if frame == 50 { 1000.0 } else { 2.0 * frame_s };
            motion.record(
                UpdateLoop::Frame,
                DAffine3::from_translation(at_m),
                frame_s,
                200.0,
            );
            let error_m_s = motion.rate().velocity_m_s(DVec3::ONE) - dvec3(30.0, 2.0, 0.0);
            assert!(frame < 5 || error_m_s.length() < 1e-6, "{frame_s} {frame}");
        }
    }
}

#[test]
fn a_point_walking_on_a_spinning_body_has_the_velocity_of_its_path() {
    let (centre_m, spin_rad_s) = (dvec3(0.0, 0.5, 1.0), dvec3(0.3, 2.0, -1.0));
    let body = |t_s: f64| {
        DAffine3::from_rotation_translation(
            DQuat::from_scaled_axis(spin_rad_s * t_s),
            DVec3::X * 20.0 * t_s,
        ) * DAffine3::from_translation(-centre_m)
    };
    let local = |t_s: f64| DAffine3::from_translation(dvec3(1.0, 2.0, 3.0 * t_s));
    let path_m = |t_s: f64| (body(t_s) * local(t_s)).transform_point3(DVec3::ONE);
    let mut motion = VelocityEstimator::default();
    motion.record(UpdateLoop::Tick, local(0.9), 0.1, 200.0);
    motion.record(UpdateLoop::Tick, local(1.0), 0.1, 200.0);
    let travel = DVec3::X * 20.0;
    let rate = (motion.rate()).on_body(local(1.0), body(1.0), travel, travel, spin_rad_s);
    let expected_m_s = (path_m(1.0 + 1e-5) - path_m(1.0 - 1e-5)) / 2e-5;
    assert!(rate.velocity_m_s(DVec3::ONE).distance(expected_m_s) < 1e-6);
    let ahead_m = rate
        .advance(body(1.0) * local(1.0), 0.5)
        .transform_point3(DVec3::ONE);
    assert!(ahead_m.distance(path_m(1.0) + expected_m_s * 0.5) < 1e-6);
}

#[test]
fn a_mesh_gives_the_same_bits_whole_and_by_index_in_any_kind_of_vector() {
    let rng = &mut Rng::with_seed(1);
    let surfaces: Vec<_> = (0..19).map(|_| surface(rng, 4)).collect();
    let mut sampler = sampler_of(&surfaces);
    let binds: Vec<_> = (0..BIND_COUNT).map(|_| transform(rng)).collect();
    let pose = SkinPose {
        binds: &used(&sampler, &binds),
        shape_weights: &[0.3, 0.6],
        placement: transform(rng),
    };
    let every: Vec<_> = (0..570).collect();
    let [whole_m, by_index_m] = [None, Some(&every[..])].map(|selection| {
        let mut positions_m = [[f32::NAN; 3]; 570];
        sampler
            .positions(pose, selection, &mut positions_m, Vec3::into)
            .unwrap();
        positions_m
    });
    assert_eq!(whole_m, by_index_m);
}

#[test]
fn another_node_or_body_is_no_motion() {
    let mut motion = VelocityEstimator::default();
    let mut speed_m_s = |node, body, x_m| {
        motion.follow(node, body);
        let at = DAffine3::from_translation(DVec3::X * x_m);
        motion.record(UpdateLoop::Tick, at, 0.5, 200.0);
        motion.rate().velocity_m_s(DVec3::ZERO).x
    };
    assert_eq!(
        [speed_m_s(1, None, 0.0), speed_m_s(1, None, 1.0)],
        [0.0, 2.0]
    );
    assert_eq!(
        [speed_m_s(2, None, 9.0), speed_m_s(2, Some(3), 0.0)],
        [0.0; 2]
    );
}

/// One vertex at the origin, which bind 1 moves.
fn rigged_point() -> RiggedMesh {
    RiggedMesh::new(sampler_of(&[MeshSurface {
        binds: vec![1, 9, 9, 9],
        weights: vec![1.0, 0.0, 0.0, 0.0],
        ..flat(Primitive::Arealess, &[[0.0, 0.0]])
    }]))
}

/// Binds it to a skeleton of three bones, of which the last is the hand.
fn bind(
    mesh: &mut RiggedMesh,
    bind_count: i32,
    name: &str,
    bone: i32,
) -> Result<(), SamplingError> {
    let read_bind = |_| SkinBind {
        name: name.into(),
        bone,
        pose: Affine3A::from_translation(Vec3::Y),
    };
    mesh.bind(bind_count, read_bind, 3, |name| {
        (name == "hand").then_some(2)
    })
}

#[test]
fn a_binds_name_comes_before_its_index_and_its_pose_before_the_bones() {
    let mut mesh = rigged_point();
    assert!(mesh.needs_skeleton());
    for (name, scale) in [("", 2.0), ("hand", 3.0)] {
        bind(&mut mesh, 2, name, 1).unwrap();
        let bone_pose = |bone| Affine3A::from_scale(Vec3::splat(1.0 + bone as f32));
        assert_no_alloc(|| {
            let (sampler, pose) = mesh.pose(bone_pose, |_| 0.0, DAffine3::IDENTITY).unwrap();
            assert_eq!(sampler.bounds_m(pose).0, Vec3::Y * scale);
        });
    }
}

#[test]
fn a_skin_that_does_not_fit_and_a_pose_that_is_not_finite_are_named() {
    use SamplingError::*;
    let mesh = &mut rigged_point();
    assert_eq!(bind(mesh, 1, "", 0), Err(NoSuchBind(1, 1)));
    assert_eq!(bind(mesh, 2, "", 3), Err(NoSuchBone(1, 3, 3)));
    assert_eq!(bind(mesh, 2, "", -1), Err(NoSuchBone(1, -1, 3)));
    assert_eq!(bind(mesh, 2, "foot", 0), Err(NoSuchName(1, "foot".into())));
    bind(mesh, 2, "", 0).unwrap();
    for (bone, placement) in [
        (Affine3A::NAN, DAffine3::IDENTITY),
        (Affine3A::IDENTITY, DAffine3::NAN),
    ] {
        assert_eq!(
            mesh.pose(|_| bone, |_| 0.0, placement).err(),
            Some(NotFinite)
        );
    }
}

#[test]
fn emission_points_fill_whole_rows_and_are_back_on_the_mesh_after_their_first_step() {
    let triangle = flat(Primitive::Triangles, &[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]);
    let mut sampler = sampler_of(&[triangle]);
    let (least_m, greatest_m) = sampler.bounds_m(AT_REST);
    let area = sampler.area_sampler(AT_REST, None).unwrap();
    let (mut emission, velocity_m_s) = (EmissionPoints::default(), DVec3::splat(30.0));
    for (count, size) in [(3000, [2048, 2]), (500, [500, 1])] {
        let bounds_m = emission.draw(&area, count, head_start_m(velocity_m_s, 0.1, false));
        assert_eq!([emission.points.size(), emission.normals.size()], [size; 2]);
        let floats = emission.points.bytes().as_chunks().0.iter();
        let floats: Vec<_> = floats.map(|&bytes| f32::from_le_bytes(bytes)).collect();
        assert_eq!(floats.len(), 4 * size[0] * size[1]);
        for point_m in floats.chunks(4).take(count).map(Vec3::from_slice) {
            assert_eq!(point_m.clamp(bounds_m.0, bounds_m.1), point_m);
            let stepped_m = point_m + velocity_m_s.as_vec3() * 0.1;
            assert!(stepped_m.clamp(least_m, greatest_m).distance(stepped_m) < 1e-5);
        }
    }
    assert_eq!(head_start_m(velocity_m_s, 0.1, true), Vec3::splat(1.5));
}

#[test]
fn an_emitter_wants_points_for_one_lifetime_after_it_stops() {
    let mut emission = EmissionPoints::default();
    for _ in 0..2 {
        assert!(emission.are_wanted(true, 1.0, 0.25));
        let frames = (0..20).filter(|_| emission.are_wanted(false, 1.0, 0.25));
        assert_eq!(frames.count(), 4);
    }
}

#[test]
fn a_point_beside_a_spinning_mesh_circles_it_unless_the_mesh_has_no_size() {
    let (here, centre_m) = (DAffine3::IDENTITY, DVec3::X * 5.0);
    let body = DAffine3::from_translation(centre_m);
    let rate = TransformRate::default().on_body(here, body, centre_m, DVec3::Y, DVec3::Y * 2.0);
    assert_eq!(
        rate.velocity_at_m_s(body, DVec3::X * 6.0),
        dvec3(0.0, 1.0, -2.0)
    );
    assert_eq!(rate.velocity_at_m_s(DAffine3::ZERO, DVec3::X), DVec3::Y);
}
