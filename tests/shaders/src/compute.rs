//! Compute shaders that use what `spvd-std` has for them.

use core::sync::atomic::{AtomicU32, Ordering};

use spirv_std::{
    ByteAddressableBuffer, Image, RuntimeArray, Sampler, ScalarComposite, TypedBuffer, arch, debug_printfln, float,
    glam::{IVec2, Mat3, Mat4, UVec2, UVec3, Vec2, Vec3, Vec4},
    memory::{Scope, Semantics},
    spirv,
};

const DEVICE: u32 = Scope::Device as u32;
const RELAXED: u32 = Semantics::NONE.bits();

/// Rust may put these in any order, and the shader must agree with it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Particle {
    pub age: f32,
    pub colour: Vec4,
    pub position: Vec3,
    pub turn: Mat3,
    pub parent: Option<u32>,
    pub pair: (i32, [Vec2; 2]),
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Step {
    pub time: f32,
    pub transform: Mat4,
    pub wind: Vec3,
}

#[spirv(compute(threads(1), entry_point_name = "particles"))]
pub fn particles(
    #[spirv(global_invocation_id)] id: UVec3,
    #[spirv(uniform, descriptor_set = 0, binding = 1)] step: &Step,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] particles: &mut [Particle],
    #[spirv(push_constant)] count: &u32,
    #[spirv(spec_constant(id = 3, default = 5))] offset: u32,
) {
    let length = particles.len() as i32;
    let particle = &mut particles[id.x as usize];
    particle.age += step.time;
    particle.colour = step.transform * particle.colour;
    particle.position = particle.turn * particle.position + step.wind;
    particle.parent = particle.parent.xor(Some(count + offset));
    particle.pair = (-length, [particle.pair.1[1], particle.pair.1[0]]);
}

#[inline(never)]
fn checked(table: &[u32; 4], index: u32) -> u32 {
    assert_ne!(index, 2, "two is not allowed");
    table[index as usize]
}

/// It leaves 1 where it panics.
#[spirv(compute(threads(8), entry_point_name = "panics"))]
pub fn panics(#[spirv(local_invocation_index)] id: u32, #[spirv(storage_buffer, binding = 0)] words: &mut [u32]) {
    let index = core::mem::replace(&mut words[id as usize], 1);
    words[id as usize] = checked(&[10, 20, 30, 40], index) + 100 / index;
}

fn wait() {
    arch::workgroup_memory_barrier_with_group_sync();
}

/// Each invocation reads back what it wrote before a barrier, which another has changed since.
#[spirv(compute(threads(64), entry_point_name = "reduce"))]
pub fn reduce(
    #[spirv(local_invocation_index)] id: u32,
    #[spirv(workgroup)] shared: &mut [u32; 64],
    #[spirv(storage_buffer, binding = 0)] words: &mut [u32],
) {
    let id = id as usize;
    shared[id] = words[id];
    for step in [32, 16, 8, 4, 2, 1] {
        wait();
        if id < step {
            shared[id] += shared[id + step];
        }
    }
    wait();
    let total = shared[0];
    wait();
    shared[id] = 0;
    wait();
    shared[63 - id] = total + id as u32;
    wait();
    words[id] = shared[id];
}

#[spirv(compute(threads(32), entry_point_name = "atomics"))]
pub fn atomics(
    #[spirv(global_invocation_id)] id: UVec3,
    #[spirv(storage_buffer, binding = 0)] counts: &mut [u32; 3],
    #[spirv(storage_buffer, binding = 1)] least: &mut i32,
    #[spirv(storage_buffer, binding = 2)] bits: &AtomicU32,
) {
    // SAFETY: every access is atomic.
    unsafe {
        arch::atomic_i_add::<_, DEVICE, RELAXED>(&mut counts[0], id.x);
        arch::atomic_i_increment::<_, DEVICE, RELAXED>(&mut counts[1]);
        arch::atomic_compare_exchange::<_, DEVICE, RELAXED, RELAXED>(&mut counts[2], 9, 0);
        arch::atomic_s_min::<_, DEVICE, RELAXED>(least, 5 - id.x as i32);
    }
    bits.fetch_or(1 << (id.x % 31), Ordering::Relaxed);
}

#[derive(Clone, Copy, ScalarComposite)]
struct Pair {
    word: u32,
    vector: Vec2,
}

#[spirv(compute(threads(4), entry_point_name = "subgroups"))]
pub fn subgroups(
    #[spirv(subgroup_local_invocation_id)] id: u32,
    #[spirv(storage_buffer, binding = 0)] rows: &mut [[u32; 10]],
) {
    let odd = arch::subgroup_ballot(id % 2 == 1);
    let other = arch::subgroup_shuffle_xor(Pair { word: id, vector: Vec2::splat(id as f32) }, 1);
    rows[id as usize] = [
        arch::subgroup_i_add(id),
        arch::subgroup_inclusive_f_mul(Vec2::splat(2.0)).y as u32,
        arch::subgroup_s_min(1 - id as i32) as u32,
        other.word + other.vector.y as u32,
        arch::subgroup_broadcast_first([id + 7; 2])[1],
        arch::subgroup_ballot_bit_count(odd) + 10 * arch::subgroup_ballot_exclusive_bit_count(odd),
        arch::subgroup_ballot_find_lsb(odd) + 10 * arch::subgroup_ballot_find_msb(odd),
        u32::from(arch::subgroup_elect()) + 2 * u32::from(arch::subgroup_all_equal(UVec2::new(1, id))),
        u32::from(arch::subgroup_any(id == 3)) + 2 * u32::from(arch::subgroup_logical_xor(id == 0)),
        arch::subgroup_quad_swap::<2, _>(id),
    ];
}

#[inline(never)]
fn look(image: Image!(2D, type = f32, sampled), sampler: Sampler, at: Vec2) -> Vec4 {
    image.sample_by_lod(sampler, at, 0.0)
}

#[spirv(compute(threads(1), entry_point_name = "textures"))]
pub fn textures(
    #[spirv(storage_buffer, binding = 0)] results: &mut [Vec4; 5],
    #[spirv(binding = 1)] image: &Image!(2D, type = f32, sampled),
    #[spirv(binding = 2)] sampler: &Sampler,
) {
    let size: UVec2 = image.query_size_lod(0);
    *results = [
        look(*image, *sampler, Vec2::new(0.9, 0.1)),
        image.fetch(IVec2::new(1, 1)),
        image.gather(*sampler, Vec2::new(0.25, 0.5), 0),
        image.sample_with_project_coordinate_by_lod(*sampler, Vec3::new(1.2, 1.8, 2.0), 0.0),
        size.as_vec2().extend(image.query_levels() as f32).extend(float::f16_to_f32(float::f32_to_f16(size.x as f32))),
    ];
}

/// It is only validated.
#[spirv(compute(threads(8, 8)))]
pub fn everything_else(
    #[spirv(workgroup_id)] id: UVec3,
    #[spirv(storage_buffer, binding = 0)] buffers: &mut RuntimeArray<TypedBuffer<[u32]>>,
    #[spirv(uniform, binding = 1)] steps: &[TypedBuffer<Step>; 2],
    #[spirv(storage_buffer, binding = 2)] sums: &mut RuntimeArray<f32>,
    #[spirv(binding = 3)] images: &RuntimeArray<Image!(2D, format = rg32f, sampled = false)>,
    #[spirv(binding = 4)] volume: &Image!(3D, type = u32, sampled = false),
    #[spirv(binding = 5)] texels: &Image!(buffer, type = i32, sampled),
    #[spirv(spec_constant(id = 1))] sizes: [u32; 2],
) {
    // SAFETY: it never runs.
    unsafe {
        let image = images.index(arch::non_uniform(id.x as usize));
        image.write(id.truncate(), image.read(IVec2::ONE) + image.query_size::<UVec2>().as_vec2());
        volume.write(
            id,
            texels.fetch(sizes[1]).as_uvec4() + arch::read_clock_uvec2_khr::<{ Scope::Subgroup as u32 }>().x,
        );
        let mut bytes = ByteAddressableBuffer::from_mut_slice(buffers.index_mut(id.y as usize));
        bytes.store(16, bytes.load::<Vec3>(id.z * 4) + steps[id.x as usize].wind);
        arch::atomic_f_add::<_, DEVICE, RELAXED>(
            sums.index_mut(3),
            arch::subgroup_clustered_f_max::<4, _>(id.x as f32),
        );
    }
    arch::all_memory_barrier();
    arch::subgroup_barrier();
    debug_printfln!("%u at %v3u", sizes[0], id);
}
