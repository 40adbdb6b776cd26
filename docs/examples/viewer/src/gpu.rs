//! A device that runs one command buffer at a time. It, and all that is made once, lasts as long as the process.

use std::{ffi::CStr, slice};

use anyhow::{Context, Result};
use ash::{Device, Entry, Instance, khr, vk};
use winit::{
    raw_window_handle::{HasDisplayHandle, HasWindowHandle},
    window::Window,
};

pub struct Gpu {
    pub entry: &'static Entry,
    pub instance: Instance,
    pub physical: vk::PhysicalDevice,
    pub device: Device,
    pub queue: vk::Queue,
    /// Null without a window.
    pub surface: vk::SurfaceKHR,
    commands: vk::CommandBuffer,
}

const WHOLE_IMAGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

impl Gpu {
    pub fn new(window: Option<&Window>) -> Result<Self> {
        let handles = match window {
            Some(window) => Some((window.display_handle()?.as_raw(), window.window_handle()?.as_raw())),
            None => None,
        };
        // SAFETY: the loader is never unloaded, and every description outlives its call.
        unsafe {
            let entry = &*Box::leak(Box::new(Entry::load().context("cannot load Vulkan")?));
            let extensions =
                handles.map(|(display, _)| ash_window::enumerate_required_extensions(display)).transpose()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let info = vk::InstanceCreateInfo::default()
                .application_info(&application)
                .enabled_extension_names(extensions.unwrap_or_default());
            let instance = entry.create_instance(&info, None).context("cannot find a Vulkan driver")?;
            let surface = match handles {
                Some((display, window)) => ash_window::create_surface(entry, &instance, display, window, None)?,
                None => vk::SurfaceKHR::null(),
            };

            let surfaces = khr::surface::Instance::new(entry, &instance);
            let drawing_queue = |physical| {
                let presents =
                    |family| surfaces.get_physical_device_surface_support(physical, family, surface) == Ok(true);
                let mut families = (0..).zip(instance.get_physical_device_queue_family_properties(physical));
                let (family, _) = families.find(|(family, properties)| {
                    properties.queue_flags.contains(vk::QueueFlags::GRAPHICS) && (window.is_none() || presents(*family))
                })?;
                let recent = instance.get_physical_device_properties(physical).api_version >= vk::API_VERSION_1_3;
                recent.then_some((physical, family))
            };
            let mut devices = instance.enumerate_physical_devices()?.into_iter();
            let (physical, family) = devices.find_map(drawing_queue).context("no device draws with Vulkan 1.3")?;

            // Everything that the device has is switched on, since the next save may need it.
            let mut core_1_1 = vk::PhysicalDeviceVulkan11Features::default();
            let mut core_1_2 = vk::PhysicalDeviceVulkan12Features::default();
            let mut core_1_3 = vk::PhysicalDeviceVulkan13Features::default();
            let features = vk::PhysicalDeviceFeatures2::default();
            let mut features = features.push_next(&mut core_1_1).push_next(&mut core_1_2).push_next(&mut core_1_3);
            instance.get_physical_device_features2(physical, &mut features);
            let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
            let swapchain = window.map(|_| khr::swapchain::NAME).map(CStr::as_ptr);
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(swapchain.as_slice())
                .push_next(&mut features);
            let device = instance.create_device(physical, &info, None)?;

            let reusable = vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER;
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(family).flags(reusable);
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(device.create_command_pool(&info, None)?)
                .command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info)?[0];
            Ok(Self { entry, queue: device.get_device_queue(family, 0), instance, physical, device, surface, commands })
        }
    }

    /// Records commands, runs them, and waits until the device is idle.
    pub fn run(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        // SAFETY: the last use of the command buffer has finished.
        unsafe {
            self.device.begin_command_buffer(self.commands, &Default::default())?;
            record(self.commands);
            self.device.end_command_buffer(self.commands)?;
            let submission = vk::SubmitInfo::default().command_buffers(slice::from_ref(&self.commands));
            self.device.queue_submit(self.queue, &[submission], vk::Fence::null())?;
            Ok(self.device.queue_wait_idle(self.queue)?)
        }
    }

    /// Orders everything before it with everything after it, and changes an image's layout if one is given.
    pub fn barrier(&self, transition: Option<(vk::Image, vk::ImageLayout, vk::ImageLayout)>) {
        let (all, write) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::AccessFlags::MEMORY_WRITE);
        let any = write | vk::AccessFlags::MEMORY_READ;
        let memory = [vk::MemoryBarrier::default().src_access_mask(write).dst_access_mask(any)];
        let image = transition.map(|(image, from, to)| {
            let barrier = vk::ImageMemoryBarrier::default().src_access_mask(write).dst_access_mask(any);
            barrier.image(image).old_layout(from).new_layout(to).subresource_range(WHOLE_IMAGE)
        });
        let (later, flags) = (all | vk::PipelineStageFlags::HOST, Default::default());
        // SAFETY: this is only called while `run` records.
        unsafe { self.device.cmd_pipeline_barrier(self.commands, all, later, flags, &memory, &[], image.as_slice()) };
    }

    pub fn view(&self, image: vk::Image, format: vk::Format) -> Result<vk::ImageView> {
        let info = vk::ImageViewCreateInfo::default().image(image).format(format).subresource_range(WHOLE_IMAGE);
        // SAFETY: the image has this format, and its memory.
        Ok(unsafe { self.device.create_image_view(&info.view_type(vk::ImageViewType::TYPE_2D), None) }?)
    }

    pub fn allocate(&self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> Result<vk::DeviceMemory> {
        // SAFETY: the memory type is one that the device lists.
        unsafe {
            let memory = self.instance.get_physical_device_memory_properties(self.physical);
            let (index, _) = (0..)
                .zip(memory.memory_types_as_slice())
                .find(|(index, kind)| needs.memory_type_bits >> index & 1 == 1 && kind.property_flags.contains(flags))
                .context("the device has no suitable memory")?;
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
            Ok(self.device.allocate_memory(&info, None)?)
        }
    }
}
