//! The objects of one submission to a device.

use std::ffi::CStr;

use ash::{Device, prelude::VkResult, vk};

use super::driver::{self, Driver};

/// A buffer that the host can see.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub handle: vk::Buffer,
    mapped: *const u8,
    size: usize,
}

/// One command buffer being recorded. Dropping it destroys everything that was made for it.
pub struct Job {
    driver: &'static Driver,
    pub device: &'static Device,
    pub commands: vk::CommandBuffer,
    destructors: Vec<Box<dyn FnOnce()>>,
}

impl Job {
    /// On a device that can run `modules`.
    pub fn begin(modules: &[&[u32]]) -> Self {
        let driver = driver::for_modules(modules);
        let device = &driver.device;
        let mut job = Self { driver, device, commands: vk::CommandBuffer::null(), destructors: Vec::new() };
        // SAFETY: the pool is this job's alone.
        unsafe {
            let pool = job.own(device.create_command_pool(&Default::default(), None), Device::destroy_command_pool);
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            job.commands = device.allocate_command_buffers(&info).expect("a command buffer")[0];
            device.begin_command_buffer(job.commands, &Default::default()).expect("recording begins");
        }
        job
    }

    /// Takes charge of a newly made object.
    #[track_caller]
    pub fn own<T: Copy + 'static>(
        &mut self,
        made: VkResult<T>,
        destroy: unsafe fn(&Device, T, Option<&vk::AllocationCallbacks>),
    ) -> T {
        let (device, handle) = (self.device, made.expect("lavapipe refused"));
        // SAFETY: this runs once, after the job's commands, and after the destructors of all that was made later.
        self.destructors.push(Box::new(move || unsafe { destroy(device, handle, None) }));
        handle
    }

    pub fn stage<'a>(
        &mut self,
        stage: vk::ShaderStageFlags,
        words: &[u32],
        entry: &'a CStr,
    ) -> vk::PipelineShaderStageCreateInfo<'a> {
        // SAFETY: tests validate a module before they run it.
        let made =
            unsafe { self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None) };
        let module = self.own(made, Device::destroy_shader_module);
        vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(entry)
    }

    /// lavapipe has one memory type, which the host sees coherently.
    fn allocate(&mut self, needs: vk::MemoryRequirements) -> vk::DeviceMemory {
        let mut flags = vk::MemoryAllocateFlagsInfo::default();
        if self.driver.has_addresses {
            flags.flags = vk::MemoryAllocateFlags::DEVICE_ADDRESS;
        }
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).push_next(&mut flags);
        // SAFETY: the size is the driver's own.
        self.own(unsafe { self.device.allocate_memory(&info, None) }, Device::free_memory)
    }

    pub fn buffer(&mut self, bytes: &[u8], usage: vk::BufferUsageFlags) -> Buffer {
        let (device, size) = (self.device, bytes.len());
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        // SAFETY: the mapping is at least as long as `bytes`.
        unsafe {
            let handle = self.own(device.create_buffer(&info, None), Device::destroy_buffer);
            let memory = self.allocate(device.get_buffer_memory_requirements(handle));
            device.bind_buffer_memory(handle, memory, 0).expect("memory binds");
            let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()).expect("memory maps").cast();
            bytes.as_ptr().copy_to_nonoverlapping(mapped, size);
            Buffer { handle, mapped, size }
        }
    }

    /// A buffer with no descriptor, and its device address.
    pub fn addressed_buffer(&mut self, bytes: &[u8]) -> (Buffer, u64) {
        let buffer = self.buffer(bytes, vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS);
        let info = vk::BufferDeviceAddressInfo::default().buffer(buffer.handle);
        // SAFETY: the buffer has its memory.
        (buffer, unsafe { self.device.get_buffer_device_address(&info) })
    }

    /// What one of this job's buffers holds, once the job is finished.
    pub fn read(&self, buffer: Buffer) -> &[u8] {
        // SAFETY: the memory stays mapped until the job is dropped.
        unsafe { std::slice::from_raw_parts(buffer.mapped, buffer.size) }
    }

    /// A 2D image of one level, in the general layout.
    pub fn image(&mut self, size: [u32; 2], format: vk::Format, usage: vk::ImageUsageFlags) -> Surface {
        let device = self.device;
        let depth = format == vk::Format::D32_SFLOAT;
        let aspect = if depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        let extent = vk::Extent3D { width: size[0], height: size[1], depth: 1 };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(extent)
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        let whole = vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1);
        let layer = vk::ImageSubresourceLayers::default().aspect_mask(aspect).layer_count(1);
        // SAFETY: the image has its memory before anything refers to it.
        unsafe {
            let image = self.own(device.create_image(&info, None), Device::destroy_image);
            let memory = self.allocate(device.get_image_memory_requirements(image));
            device.bind_image_memory(image, memory, 0).expect("memory binds");
            let info = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(whole);
            let view = self.own(device.create_image_view(&info, None), Device::destroy_image_view);
            let general = vk::ImageMemoryBarrier::default().new_layout(vk::ImageLayout::GENERAL);
            self.barrier(&[general.image(image).subresource_range(whole)]);
            Surface { image, view, whole: vk::BufferImageCopy::default().image_subresource(layer).image_extent(extent) }
        }
    }

    /// Makes everything recorded so far visible to all that follows, and to the host.
    pub fn barrier(&self, transitions: &[vk::ImageMemoryBarrier]) {
        let (all, write) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::AccessFlags::MEMORY_WRITE);
        let memory =
            vk::MemoryBarrier::default().src_access_mask(write).dst_access_mask(write | vk::AccessFlags::MEMORY_READ);
        let later = all | vk::PipelineStageFlags::HOST;
        // SAFETY: the command buffer is recording.
        unsafe {
            self.device.cmd_pipeline_barrier(self.commands, all, later, Default::default(), &[memory], &[], transitions)
        }
    }

    /// Runs the recorded commands, and waits for them.
    pub fn finish(&self) {
        self.barrier(&[]);
        let queue = self.driver.queue.lock().expect("no earlier submission failed");
        // SAFETY: the lock keeps other threads off the queue.
        unsafe {
            self.device.end_command_buffer(self.commands).expect("recording ends");
            let submission = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&self.commands));
            self.device.queue_submit(*queue, &[submission], vk::Fence::null()).expect("the job is accepted");
            self.device.queue_wait_idle(*queue).expect("the job runs");
        }
        drop(queue);
        driver::assert_no_complaints();
    }
}

/// An image, its view, and the region that copies all of it.
pub struct Surface {
    pub image: vk::Image,
    pub view: vk::ImageView,
    pub whole: vk::BufferImageCopy,
}

impl Drop for Job {
    fn drop(&mut self) {
        self.destructors.drain(..).rev().for_each(|destroy| destroy());
    }
}
