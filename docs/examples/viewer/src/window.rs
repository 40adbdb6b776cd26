//! Draws into a window.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ash::{khr, vk};
use winit::{
    application::ApplicationHandler,
    dpi::PhysicalSize,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    window::{Window, WindowId},
};

use crate::{
    LiveShader, Reload,
    gpu::Gpu,
    renderer::{Renderer, Target},
};

/// Shows the shader until its window is closed.
pub fn show(shader: LiveShader, size: [u32; 2]) -> Result<()> {
    let mut viewer = Viewer { shader, size, screen: None, outcome: Ok(()) };
    EventLoop::new().context("cannot open a window; --headless needs none")?.run_app(&mut viewer)?;
    viewer.outcome
}

struct Viewer {
    shader: LiveShader,
    size: [u32; 2],
    screen: Option<Screen>,
    outcome: Result<()>,
}

impl Viewer {
    fn frame(&mut self) -> Result<()> {
        let Some(screen) = &mut self.screen else { return Ok(()) };
        while let Some(reload) = self.shader.reload(&mut screen.renderer, Duration::ZERO)? {
            let state = match reload {
                Reload::Swapped { generation, .. } => format!("generation {generation}"),
                Reload::Kept(reason) => {
                    eprintln!("{reason}");
                    "failed, showing the last good build".to_owned()
                }
            };
            screen.window.set_title(&format!("{}: {state}", self.shader.module));
        }
        screen.window.request_redraw();
        screen.draw()
    }

    fn exit_on_error(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler for Viewer {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.screen.is_none() {
            let opened = Screen::open(events, &self.shader, self.size).map(|screen| self.screen = Some(screen));
            self.exit_on_error(events, opened);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.screen) {
            (WindowEvent::CloseRequested, _) => events.exit(),
            (WindowEvent::Resized(_), Some(screen)) => screen.stale = true,
            (WindowEvent::RedrawRequested, _) => {
                let drawn = self.frame();
                self.exit_on_error(events, drawn);
            }
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
    }
}

struct Screen {
    window: Window,
    renderer: Renderer,
    surfaces: khr::surface::Instance,
    swapchains: khr::swapchain::Device,
    format: vk::SurfaceFormatKHR,
    swapchain: vk::SwapchainKHR,
    targets: Vec<Target>,
    /// Whether the swapchain must be made again before the next frame.
    stale: bool,
    acquired: vk::Fence,
    opened: Instant,
}

impl Screen {
    fn open(events: &ActiveEventLoop, shader: &LiveShader, size: [u32; 2]) -> Result<Self> {
        let attributes = Window::default_attributes().with_inner_size(PhysicalSize::<u32>::from(size));
        let window = events.create_window(attributes.with_title(&shader.module))?;
        let gpu = Gpu::new(Some(&window))?;
        let surfaces = khr::surface::Instance::new(gpu.entry, &gpu.instance);
        let swapchains = khr::swapchain::Device::new(&gpu.instance, &gpu.device);
        // SAFETY: the surface belongs to this instance.
        let (formats, acquired) = unsafe {
            let formats = surfaces.get_physical_device_surface_formats(gpu.physical, gpu.surface)?;
            (formats, gpu.device.create_fence(&Default::default(), None)?)
        };
        // Not sRGB, so that the window and the PNGs show the same values.
        let plain = [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM];
        let format =
            formats.into_iter().find(|offer| plain.contains(&offer.format)).context("no 8-bit window format")?;
        let renderer = Renderer::new(gpu, format.format, &shader.vertex_shader()?)?;
        let (swapchain, targets, opened) = (vk::SwapchainKHR::null(), Vec::new(), Instant::now());
        Ok(Self { window, renderer, surfaces, swapchains, format, swapchain, targets, stale: true, acquired, opened })
    }

    fn draw(&mut self) -> Result<()> {
        let PhysicalSize { width, height } = self.window.inner_size();
        if width == 0 || height == 0 {
            return Ok(());
        }
        if self.stale {
            self.make_swapchain(vk::Extent2D { width, height })?;
        }
        self.stale = match self.present() {
            Err(error) if error.downcast_ref() == Some(&vk::Result::ERROR_OUT_OF_DATE_KHR) => true,
            suboptimal => suboptimal?,
        };
        Ok(())
    }

    /// Returns whether the swapchain no longer suits the window.
    fn present(&self) -> Result<bool> {
        let (gpu, seconds) = (&self.renderer.gpu, self.opened.elapsed().as_secs_f32());
        // SAFETY: the host waits for the image before it draws, and for the drawing before it presents.
        unsafe {
            let (index, _) =
                self.swapchains.acquire_next_image(self.swapchain, u64::MAX, Default::default(), self.acquired)?;
            gpu.device.wait_for_fences(&[self.acquired], true, u64::MAX)?;
            gpu.device.reset_fences(&[self.acquired])?;
            let target = self.targets[index as usize];
            gpu.run(|commands| self.renderer.record(commands, target, seconds, vk::ImageLayout::PRESENT_SRC_KHR))?;
            let (swapchains, indices) = ([self.swapchain], [index]);
            let info = vk::PresentInfoKHR::default().swapchains(&swapchains).image_indices(&indices);
            Ok(self.swapchains.queue_present(gpu.queue, &info)?)
        }
    }

    fn make_swapchain(&mut self, wanted: vk::Extent2D) -> Result<()> {
        self.destroy_swapchain();
        let gpu = &self.renderer.gpu;
        // SAFETY: the description keeps within what the surface allows.
        unsafe {
            let limits = self.surfaces.get_physical_device_surface_capabilities(gpu.physical, gpu.surface)?;
            let extent = if limits.current_extent.width == u32::MAX { wanted } else { limits.current_extent };
            let info = vk::SwapchainCreateInfoKHR::default()
                .surface(gpu.surface)
                .min_image_count(limits.min_image_count)
                .image_format(self.format.format)
                .image_color_space(self.format.color_space)
                .image_extent(extent)
                .image_array_layers(1)
                .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
                .pre_transform(limits.current_transform)
                .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
                .present_mode(vk::PresentModeKHR::FIFO);
            self.swapchain = self.swapchains.create_swapchain(&info, None)?;
            for image in self.swapchains.get_swapchain_images(self.swapchain)? {
                self.targets.push(Target { image, view: gpu.view(image, self.format.format)?, extent });
            }
        }
        Ok(())
    }

    fn destroy_swapchain(&mut self) {
        let device = &self.renderer.gpu.device;
        // SAFETY: nothing is in use once the device is idle, or lost.
        unsafe {
            _ = device.device_wait_idle();
            self.targets.drain(..).for_each(|target| device.destroy_image_view(target.view, None));
            self.swapchains.destroy_swapchain(std::mem::take(&mut self.swapchain), None);
        }
    }
}

/// The swapchain must go before its window does.
impl Drop for Screen {
    fn drop(&mut self) {
        self.destroy_swapchain();
    }
}
