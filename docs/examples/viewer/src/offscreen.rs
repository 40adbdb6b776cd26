//! Draws into memory, with no window.

use anyhow::Result;
use ash::vk;

use crate::{
    LiveShader,
    gpu::Gpu,
    renderer::{Renderer, Target},
};

const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

pub struct Offscreen {
    pub renderer: Renderer,
    target: Target,
    buffer: vk::Buffer,
    /// The buffer's memory.
    pixels: *const [u8],
}

impl Offscreen {
    pub fn new(shader: &LiveShader, [width, height]: [u32; 2]) -> Result<Self> {
        let gpu = Gpu::new(None)?;
        let (device, extent) = (&gpu.device, vk::Extent2D { width, height });
        let size = 4 * width as usize * height as usize;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(extent.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC);
        // SAFETY: each object is bound to memory that meets its needs.
        let (image, buffer, mapped) = unsafe {
            let image = device.create_image(&info, None)?;
            let memory = gpu.allocate(device.get_image_memory_requirements(image), Default::default())?;
            device.bind_image_memory(image, memory, 0)?;

            let info = vk::BufferCreateInfo::default().size(size as u64).usage(vk::BufferUsageFlags::TRANSFER_DST);
            let buffer = device.create_buffer(&info, None)?;
            let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let memory = gpu.allocate(device.get_buffer_memory_requirements(buffer), visible)?;
            device.bind_buffer_memory(buffer, memory, 0)?;
            (image, buffer, device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?)
        };
        let target = Target { image, view: gpu.view(image, FORMAT)?, extent };
        let renderer = Renderer::new(gpu, FORMAT, &shader.vertex_shader()?)?;
        Ok(Self { renderer, target, buffer, pixels: std::ptr::slice_from_raw_parts(mapped.cast(), size) })
    }

    /// Draws the frame of second zero, and returns its RGBA rows.
    pub fn draw(&mut self) -> Result<&[u8]> {
        let (gpu, source) = (&self.renderer.gpu, vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
        let colour = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let whole = vk::BufferImageCopy::default().image_subresource(colour).image_extent(self.target.extent.into());
        gpu.run(|commands| {
            self.renderer.record(commands, self.target, 0.0, source);
            // SAFETY: the buffer is as large as the image.
            unsafe { gpu.device.cmd_copy_image_to_buffer(commands, self.target.image, source, self.buffer, &[whole]) };
            gpu.barrier(None);
        })?;
        // SAFETY: the memory stays mapped, and the device does not write to it while `self` is borrowed.
        Ok(unsafe { &*self.pixels })
    }
}
