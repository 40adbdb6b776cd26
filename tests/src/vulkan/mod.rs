//! Runs shaders on lavapipe, Mesa's Vulkan driver for CPUs.
//!
//! ```no_run
//! # let words: &[u32] = &[];
//! use spvd_tests::vulkan::{self, Resources};
//! let mut data = [1u32, 2, 3, 4];
//! vulkan::dispatch(words, "main", [1, 1, 1], Resources::new().storage(0, 0, &mut data).uniform(0, 1, &[2.5f32]));
//! ```
#![allow(unsafe_code, reason = "Vulkan is a C API")]

mod device;
mod draw;
mod driver;
mod resources;

use std::ffi::CString;

use ash::vk;
use device::Job;
pub use draw::{Attribute, Draw, draw};
pub use resources::{Image, Resources, Sampler};

/// Runs `groups` workgroups of a compute entry point, then reads the storage buffers back.
pub fn dispatch(words: &[u32], entry: &str, groups: [u32; 3], resources: Resources) {
    let mut job = Job::begin(&[words]);
    let bound = resources.bind(&mut job, vk::PipelineBindPoint::COMPUTE);
    let entry = CString::new(entry).expect("an entry point's name has no NUL");
    let specialization = bound.specialization();
    let stage = job.stage(vk::ShaderStageFlags::COMPUTE, words, &entry).specialization_info(&specialization);
    let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(bound.layout);
    // SAFETY: every handle is the job's own, and its command buffer is recording.
    unsafe {
        let pipelines = job.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
        let pipeline = job.own(pipelines.map(|all| all[0]).map_err(|(_, e)| e), ash::Device::destroy_pipeline);
        job.device.cmd_bind_pipeline(job.commands, vk::PipelineBindPoint::COMPUTE, pipeline);
        job.device.cmd_dispatch(job.commands, groups[0], groups[1], groups[2]);
    }
    job.finish();
    bound.read_back(&job);
}
