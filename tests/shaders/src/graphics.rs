//! A shader of each stage of the graphics pipelines.

use spirv_std::{
    Image, Sampler,
    arch::{self, Derivative},
    glam::{IVec2, Mat4, UVec2, UVec3, Vec2, Vec3, Vec4},
    image::{Cubemap, ImageWithMethods, SampledImage, sample_with},
    memory::Scope,
    spirv,
};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Surface {
    pub normal: Vec3,
    pub uv: Vec2,
}

#[spirv(vertex(entry_point_name = "main"))]
pub fn cover(
    #[spirv(vertex_index)] index: i32,
    #[spirv(position, invariant)] position: &mut Vec4,
    surface: &mut Surface,
    #[spirv(flat)] sign: &mut i32,
) {
    let uv = Vec2::new((index << 1 & 2) as f32, (index & 2) as f32);
    (*position, *surface, *sign) = ((uv * 2.0 - 1.0).extend(0.0).extend(1.0), Surface { normal: Vec3::Z, uv }, -3);
}

#[inline(never)]
fn keep_left(uv: Vec2) {
    if uv.x > 0.75 {
        arch::kill();
    }
}

#[spirv(fragment(entry_point_name = "main"))]
pub fn shade(surface: Surface, #[spirv(flat)] sign: i32, #[spirv(front_facing)] _is_front: bool, colour: &mut Vec4) {
    let step = surface.uv.dfdx().x;
    keep_left(surface.uv);
    // Only the GPU's build takes this branch.
    #[allow(unexpected_cfgs)]
    let z = if cfg!(target_arch = "spirv") { surface.normal.z } else { 0.0 };
    *colour = Vec4::new(surface.uv.x, step, z, sign as f32);
}

#[spirv(vertex)]
pub fn instanced(
    model: Mat4,
    #[spirv(location = 6)] weights: &[f32; 2],
    bones: UVec2,
    #[spirv(position)] position: &mut Vec4,
) {
    *position = model.col(bones.x as usize % 4) * weights[bones.y as usize];
}

#[spirv(fragment(depth_replacing, depth_greater))]
pub fn textured(
    #[spirv(noperspective)] uv: Vec3,
    #[spirv(front_facing)] is_front: bool,
    #[spirv(binding = 0)] sky: &SampledImage<Cubemap>,
    #[spirv(binding = 1)] shadows: &Image!(2D, type = f32, sampled, depth, arrayed),
    #[spirv(binding = 2)] sampler: &Sampler,
    #[spirv(binding = 3)] samples: &Image!(2D, type = f32, sampled, multisampled),
    #[spirv(binding = 4, input_attachment_index = 1)] below: &Image!(subpass, type = f32, sampled = false),
    #[spirv(binding = 5)] layers: &[Image!(2D, type = f32, sampled); 3],
    #[spirv(frag_depth)] depth: &mut f32,
    colour: &mut Vec4,
) {
    let (flat, layer) = (uv.truncate(), &layers[usize::from(is_front)]);
    *depth = shadows.sample_depth_reference(*sampler, uv, 0.5)
        + uv.z.fwidth_fine()
        + sky.query_size_lod::<UVec2>(1).x as f32;
    *colour = sky.sample(uv)
        + samples.fetch_with(IVec2::ONE, sample_with::sample_index(samples.query_samples() - 1))
        + below.read_subpass(IVec2::ZERO)
        + layer.sample_with(*sampler, flat, sample_with::bias(layer.query_lod(*sampler, flat).y))
        + layer.sample_by_gradient(*sampler, flat, flat.dfdx(), flat.dfdy());
    if colour.w < 0.5 && !arch::is_helper_invocation() {
        arch::demote_to_helper_invocation();
    }
}

#[spirv(geometry(input_lines, output_points, output_vertices = 2))]
pub fn ends(
    #[spirv(position)] from: [Vec4; 2],
    uvs: &[Vec2; 2],
    #[spirv(position)] to: &mut Vec4,
    #[spirv(layer)] layer: &mut u32,
    uv: &mut Vec2,
) {
    for end in 0..2 {
        (*to, *uv, *layer) = (from[end], uvs[end], end as u32);
        // SAFETY: every output was just written.
        unsafe { arch::emit_vertex() };
    }
}

#[spirv(tessellation_control(output_vertices = 3))]
pub fn control(
    #[spirv(invocation_id)] id: u32,
    normals: &[Vec3; 32],
    corners: &mut [Vec3; 3],
    #[spirv(patch)] centre: &mut Vec3,
    #[spirv(tess_level_outer)] outer: &mut [f32; 4],
) {
    corners[id as usize] = normals[id as usize];
    arch::control_barrier::<{ Scope::Workgroup as u32 }, { Scope::Invocation as u32 }, 0>();
    (*centre, *outer) = (corners.iter().sum(), [2.0; 4]);
}

#[spirv(tessellation_evaluation(triangles, spacing_fractional_odd, vertex_order_ccw))]
pub fn evaluate(
    #[spirv(tess_coord)] at: Vec3,
    corners: [Vec3; 3],
    #[spirv(patch)] centre: Vec3,
    #[spirv(position)] position: &mut Vec4,
) {
    *position = (corners[0] * at.x + corners[1] * at.y + centre).extend(1.0);
}

pub struct Payload {
    pub first: u32,
    pub centres: [Vec3; 2],
}

#[spirv(task_ext(threads(2)))]
pub fn task(#[spirv(local_invocation_index)] id: u32, #[spirv(task_payload_workgroup_ext)] payload: &mut Payload) {
    (payload.first, payload.centres[id as usize % 2]) = (4, Vec3::X);
    // SAFETY: every invocation gets here.
    unsafe { arch::emit_mesh_tasks_ext_payload(2, 1, 1, payload) }
}

#[spirv(mesh_ext(threads(1), output_vertices = 2, output_primitives_ext = 1, output_lines_ext))]
pub fn mesh(
    #[spirv(workgroup_id)] id: UVec3,
    #[spirv(task_payload_workgroup_ext)] payload: &Payload,
    #[spirv(position)] positions: &mut [Vec4; 2],
    #[spirv(primitive_line_indices_ext)] lines: &mut [UVec2; 1],
    #[spirv(cull_primitive_ext)] culled: &mut [bool; 1],
    #[spirv(per_primitive_ext)] numbers: &mut [u32; 1],
) {
    // SAFETY: no output has been written.
    unsafe { arch::set_mesh_outputs_ext(2, 1) };
    *positions = payload.centres.map(|centre| centre.extend(1.0));
    (lines[0], culled[0], numbers[0]) = (UVec2::Y, id.x == 1, payload.first);
}
