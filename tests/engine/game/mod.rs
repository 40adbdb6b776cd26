//! Shaders as games write them, run on lavapipe. Their HLSL and Clang's IR are in `shaders`.

mod reference;

use std::{array::from_fn, fs};

use reference::*;
use spvd_queries::{Module, Options};
use spvd_tests::{
    compile_with, tools,
    vulkan::{self, Attribute, Draw, Image, Resources, Sampler},
};

const SIZE: [u32; 2] = [48, 32];

pub const SHADERS: [&str; 8] = [
    "blur.pixel",
    "colour.pixel",
    "mesh.pixel",
    "mesh.vertex",
    "particles.compute",
    "screen.vertex",
    "shadow.pixel",
    "skinning.vertex",
];

/// One form of the IR, for one target.
#[derive(Clone, Copy, Debug)]
pub struct Build {
    pub form: &'static str,
    pub target: &'static str,
}

impl Build {
    pub const USUAL: Self = Self { form: "optimised", target: "vulkan1.3" };

    pub fn all() -> impl Iterator<Item = Self> {
        let targets = ["vulkan1.1", "vulkan1.2", "vulkan1.3", "vulkan1.4"];
        ["optimised", "pristine"].into_iter().flat_map(move |form| targets.map(|target| Self { form, target }))
    }

    pub fn ir(self, shader: &str) -> String {
        fs::read_to_string(tools::workspace().join(format!("tests/engine/game/shaders/{shader}.{}.ll", self.form)))
            .unwrap()
    }

    /// The module is validated for the target.
    pub fn compile(self, shader: &str) -> Module {
        println!("compiling {shader}, {self:?}");
        let mut options = Options::default();
        options.target_env = Some(self.target.parse().unwrap());
        compile_with(&self.ir(shader), options)
    }

    fn draw(self, shaders: [&str; 2], attributes: &[Attribute], vertex_count: usize, resources: Resources) -> Image {
        let [vertex, fragment] = shaders.map(|shader| self.compile(shader));
        let (vertex, fragment, vertex_count) = (vertex.words(), fragment.words(), vertex_count as u32);
        vulkan::draw(&Draw { vertex, fragment, attributes, vertex_count, size: SIZE }, resources)
    }
}

#[test]
fn a_textured_lit_mesh() {
    let corners = [[-1., -1.], [1., -1.], [1., 1.], [-1., -1.], [1., 1.], [-1., 1.]];
    let positions = corners.map(|[x, y]| [x, y, 0., 1.]);
    // The normals fan out so far that part of the mesh faces away from the light.
    let normals = corners.map(|[x, y]| [2. * x, 0.5 * y, -1., 0.]);
    let uvs = corners.map(|[x, y]| [0.5 + 0.3 * x, 1. + 0.6 * y, 0., 0.]);
    let model = pose(0, 2, 0.6, [0.2, 0.1, 0.]);
    let (to_light, ambient, uv_scale, light) = ([0.8, 0., -0.6], 0.15, [1.1, 0.5], [1., 0.8, 0.5]);
    let scene =
        [CAMERA.as_flattened(), model.as_flattened(), &to_light, &[ambient], &uv_scale, &[9.; 2], &light, &[9.]]
            .concat();
    // Bilinear filtering reproduces a linear function exactly.
    let paint = |u: f32, v: f32| [u, v, 1. - 0.5 * u - 0.25 * v, 0.5 + 0.5 * u];
    let albedo = Image::from_fn([8, 8], |x, y| paint((x as f32 + 0.5) / 8., (y as f32 + 0.5) / 8.));

    let vertices: [_; 6] = from_fn(|v| {
        let ([x, y, z, _], [u, w, ..]) = (transform(model, normals[v]), uvs[v]);
        (transform(CAMERA, transform(model, positions[v])), [x, y, z, u * uv_scale[0], w * uv_scale[1]])
    });
    let expected = rasterize(SIZE, &vertices, |[normal @ .., u, v]| {
        let facing = (dot(&normal, &to_light) / dot(&normal, &normal).sqrt()).clamp(0., 1.);
        from_fn(|i| paint(u, v)[i] * light.get(i).map_or(1., |light| ambient + light * facing))
    });

    for build in Build::all() {
        let resources = Resources::new().uniform(0, 0, &scene).texture(1, 0, &albedo).sampler(1, 1, Sampler::Linear);
        let attributes = [&positions, &normals, &uvs].map(|values| Attribute::Float(values));
        assert_picture(&build.draw(["mesh.vertex", "mesh.pixel"], &attributes, 6, resources), &expected, build);
    }
}

#[test]
fn skinning() {
    let bones: [Matrix; 8] = from_fn(|bone| pose(0, 1, 0.09 * bone as f32 - 0.3, [0.02 * bone as f32, 0., 0.1]));
    // An arm of two quads: its shoulder follows one bone, its elbow four, and its hand two.
    let rings = [
        (-1.3, [1, 7, 7, 7], [1., 0., 0., 0.]),
        (0., [2, 5, 0, 3], [0.4, 0.3, 0.2, 0.1]),
        (1.3, [7, 6, 0, 1], [0.75, 0.25, 0., 0.]),
    ];
    let quad = [(0, -0.7), (1, -0.7), (1, 0.7), (0, -0.7), (1, 0.7), (0, 0.7)];
    let mesh: [_; 12] = from_fn(|v| (rings[v / 6 + quad[v % 6].0], quad[v % 6].1));
    let positions = mesh.map(|((x, ..), y)| [x, y, 0., 1.]);
    let (joints, weights) = (mesh.map(|(ring, _)| ring.1), mesh.map(|(ring, _)| ring.2));

    let vertices: [_; 12] = from_fn(|v| {
        let posed = joints[v].map(|joint: u32| transform(bones[joint as usize], positions[v]));
        let world = weighted_sum(posed.into_iter().zip(weights[v]));
        (transform(CAMERA, world), world)
    });
    let expected = rasterize(SIZE, &vertices, |world| world);

    let skeleton = [&[CAMERA][..], &bones].concat();
    let attributes = [Attribute::Float(&positions), Attribute::Uint(&joints), Attribute::Float(&weights)];
    for build in Build::all() {
        let resources = Resources::new().uniform(0, 0, &skeleton);
        assert_picture(&build.draw(["skinning.vertex", "colour.pixel"], &attributes, 12, resources), &expected, build);
    }
}

#[test]
fn a_filtered_shadow_lookup() {
    // A disc floats in front of a wall.
    let shadow_map = Image::from_fn(SIZE, |x, y| if (x as f32 - 20.).hypot(y as f32 - 14.) < 9. { 0.2 } else { 0.8 });
    // After the division by w, texels meet pixels one to one, and depth grows to the right until it passes 1.
    let to_shadow: Matrix = [[2., 0., 2.4, 0.], [0., 2., 0., 0.], [0., 0., 0., 0.], [0., 0., 0.1, 2.]];
    let (texel, bias) = (SIZE.map(|extent| 1. / extent as f32), 0.05);
    let light = [to_shadow.as_flattened(), &texel, &[bias]].concat();

    let expected = Image::from_fn(SIZE, |x, y| {
        let depth = 1.2 * (x as f32 + 0.5) * texel[0] + 0.05;
        let lit = (0..9).filter(|tap| depth - bias <= clamped(&shadow_map, [x, y], [tap % 3 - 1, tap / 3 - 1])).count();
        Some(if depth > 1. { [0.; 4] } else { [lit as f32 / 9., depth, 0., 1.] })
    });

    for build in Build::all() {
        let resources = Resources::new().push_constants(&light).depth_texture(0, 0, &shadow_map);
        let resources = resources.sampler(0, 1, Sampler::LessOrEqual);
        assert_picture(&build.draw(["screen.vertex", "shadow.pixel"], &[], 3, resources), &expected, build);
    }
}

#[test]
fn a_blur_in_two_passes() {
    let sharp =
        Image::from_fn(SIZE, |x, y| [((x / 3 + y / 2) % 2) as f32, (x * y % 7) as f32 / 7., (y % 5) as f32, 1.]);
    let blur = |image: &Image, radius: i32, [dx, dy]: [i32; 2]| {
        let weight = |tap: i32| [70., 56., 28., 8., 1.][tap.unsigned_abs() as usize];
        let total: f32 = (-radius..=radius).map(weight).sum();
        let tap = |at, tap| (clamped(image, at, [dx * tap, dy * tap]), weight(tap) / total);
        Image::from_fn(SIZE, |x, y| weighted_sum((-radius..=radius).map(|index| tap([x, y], index))))
    };
    let blurred = blur(&blur(&sharp, 4, [1, 0]), 2, [0, 1]);
    let expected = Image::from_fn(SIZE, |x, y| Some(blurred.at(x, y)));

    let (across, down) = ([1. / SIZE[0] as f32, 0., 0., 0.], [0., 1. / SIZE[1] as f32, 0., 0.]);
    for build in Build::all() {
        let pass = |resources: Resources| {
            build.draw(["screen.vertex", "blur.pixel"], &[], 3, resources.sampler(0, 1, Sampler::Nearest))
        };
        let first = pass(Resources::new().texture(0, 0, &sharp).uniform(0, 2, &across));
        let second = pass(Resources::new().texture(0, 0, &first).uniform(0, 2, &down).specialize(3, 2));
        assert_picture(&second, &expected, build);
    }
}

#[test]
fn a_particle_step() {
    const LIVE_SLOTS: usize = 70;
    let (gravity, seconds) = ([0.5, -9.8, 0.], 0.25f32);
    let attractors = [[1., 2., 0., 3.], [-2., 1., 1., -1.], [0., 3., -1., 2.]];
    // Position, life, velocity, and the bits of the count of bounces.
    let before: [[f32; 8]; 96] = from_fn(|index| {
        let (n, life) = (index as f32, (index % 5) as f32 * 0.2);
        [n.sin(), 1.1 + n.cos(), 0.03 * n, life, (2. * n).cos(), (3. * n).sin(), -0.5, f32::from_bits(index as u32)]
    });

    let (mut expected, mut died) = (before, Vec::new());
    for (index, particle) in (0u32..).zip(&mut expected[..LIVE_SLOTS]).filter(|(_, particle)| particle[3] > 0.) {
        let pulls = attractors.map(|attractor| {
            let offset: [f32; 3] = from_fn(|i| attractor[i] - particle[i]);
            (offset, attractor[3] / (dot(&offset, &offset) + 1.))
        });
        for (i, force) in weighted_sum(pulls.into_iter().chain([(gravity, 1.)])).into_iter().enumerate() {
            particle[4 + i] += force * seconds;
            particle[i] += particle[4 + i] * seconds;
        }
        if particle[1] < 0. {
            (particle[1], particle[5], particle[7]) = (-particle[1], -0.5 * particle[5], f32::from_bits(index + 1));
        }
        particle[3] -= seconds;
        died.extend((particle[3] <= 0.).then_some(index));
    }
    let bounces = |particles: &[[f32; 8]; 96]| particles.map(|particle| particle[7].to_bits());
    assert!(!died.is_empty() && bounces(&expected) != bounces(&before), "the scene must take every branch");

    let step = [&gravity.map(f32::to_bits)[..], &[seconds.to_bits(), LIVE_SLOTS as u32, 3, 0, 0]].concat();
    for build in Build::all() {
        let (mut particles, mut attractors, mut dead) = (before, attractors, [0u32; 97]);
        let resources = Resources::new().storage(0, 0, &mut particles).storage(0, 1, &mut attractors);
        let resources = resources.storage(0, 2, &mut dead).uniform(0, 3, &step);
        vulkan::dispatch(build.compile("particles.compute").words(), "main", [3, 1, 1], resources);

        for (index, (actual, expected)) in particles.iter().zip(&expected).enumerate() {
            assert_close(actual, expected, format_args!("{build:?}: particle {index}"));
        }
        assert_eq!(bounces(&particles), bounces(&expected), "{build:?}");
        let [count, listed @ ..] = &mut dead;
        listed[..*count as usize].sort();
        assert_eq!(listed[..*count as usize], died, "{build:?}");
    }
}

/// The texel at an offset, or else the nearest on the edge.
fn clamped<T: Copy>(image: &Image<T>, at: [u32; 2], offset: [i32; 2]) -> T {
    let [x, y] = from_fn(|i| at[i].saturating_add_signed(offset[i]).min(image.size[i] - 1));
    image.at(x, y)
}
