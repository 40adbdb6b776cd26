//! What only fragment, geometry, task or mesh shaders do.

use core::hint::unreachable_unchecked;

use crate::operation::direct;

/// Discards the fragment, and ends its invocation.
#[inline(always)]
pub fn kill() -> ! {
    perform!(c"kill");
    // SAFETY: the invocation has ended, or the CPU has panicked.
    unsafe { unreachable_unchecked() }
}

/// Discards the fragment, whose invocation goes on for the sake of its neighbours' derivatives.
#[inline(always)]
pub fn demote_to_helper_invocation() {
    perform!(c"discard");
}

/// Whether the invocation runs only for the sake of derivatives.
#[inline(always)]
pub fn is_helper_invocation() -> bool {
    compute!(c"is.helper.invocation")
}

/// Makes the outputs a vertex of the current primitive.
///
/// # Safety
///
/// Each output is written again before it is next read or emitted.
#[inline(always)]
pub unsafe fn emit_vertex() {
    perform!(c"emit.vertex");
}

/// Starts a new primitive.
///
/// # Safety
///
/// It is always safe. It is `unsafe` as it is in `spirv-std`.
#[inline(always)]
pub unsafe fn end_primitive() {
    perform!(c"end.primitive");
}

/// As [`emit_vertex`], on a stream.
///
/// # Safety
///
/// As for that.
#[inline(always)]
pub unsafe fn emit_stream_vertex<const STREAM: i64>() {
    perform!(c"emit.vertex", direct(STREAM as u32));
}

/// As [`end_primitive`], on a stream.
///
/// # Safety
///
/// As for that.
#[inline(always)]
pub unsafe fn end_stream_primitive<const STREAM: i64>() {
    perform!(c"end.primitive", direct(STREAM as u32));
}

/// Says how much of a mesh shader's outputs is used.
///
/// # Safety
///
/// The whole workgroup calls it once, before it writes any output.
#[inline(always)]
pub unsafe fn set_mesh_outputs_ext(vertex_count: u32, primitive_count: u32) {
    perform!(c"set.mesh.outputs", direct(vertex_count), direct(primitive_count));
}

/// Launches so many workgroups of the mesh shader, and ends the task shader.
///
/// # Safety
///
/// The whole workgroup calls it together.
#[inline(always)]
pub unsafe fn emit_mesh_tasks_ext(group_count_x: u32, group_count_y: u32, group_count_z: u32) -> ! {
    perform!(c"emit.mesh.tasks", direct(group_count_x), direct(group_count_y), direct(group_count_z));
    // SAFETY: as in `kill`.
    unsafe { unreachable_unchecked() }
}

/// As [`emit_mesh_tasks_ext`], with the parameter that is the `task_payload_workgroup_ext`.
///
/// # Safety
///
/// As for that.
#[inline(always)]
pub unsafe fn emit_mesh_tasks_ext_payload<T>(
    group_count_x: u32,
    group_count_y: u32,
    group_count_z: u32,
    payload: &mut T,
) -> ! {
    let [x, y, z] = [direct(group_count_x), direct(group_count_y), direct(group_count_z)];
    perform!(c"emit.mesh.tasks", x, y, z, direct(&raw mut *payload));
    // SAFETY: as in `kill`.
    unsafe { unreachable_unchecked() }
}
