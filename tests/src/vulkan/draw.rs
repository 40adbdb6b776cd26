//! Draws triangles into an image of floats.

use ash::{Device, vk};

use super::{
    Image, Resources,
    device::{Job, Surface},
    resources::Bound,
};

const COLOUR: vk::Format = vk::Format::R32G32B32A32_SFLOAT;
const DEPTH: vk::Format = vk::Format::D32_SFLOAT;

/// One vertex input's value at each vertex. A shader may read fewer than the four components.
#[derive(Clone, Copy)]
pub enum Attribute<'a> {
    Float(&'a [[f32; 4]]),
    Uint(&'a [[u32; 4]]),
}

/// A list of triangles, with the modules that shade it. Both entry points are named `main`.
pub struct Draw<'a> {
    pub vertex: &'a [u32],
    pub fragment: &'a [u32],
    /// By location.
    pub attributes: &'a [Attribute<'a>],
    pub vertex_count: u32,
    pub size: [u32; 2],
}

/// Draws with a depth test and no culling, onto transparent black.
pub fn draw(draw: &Draw, resources: Resources) -> Image {
    let mut job = Job::begin(&[draw.vertex, draw.fragment]);
    let bound = resources.bind(&mut job, vk::PipelineBindPoint::GRAPHICS);
    let pipeline = pipeline(&mut job, draw, &bound);
    let upload = |attribute: &Attribute| job.buffer(attribute.data().1, vk::BufferUsageFlags::VERTEX_BUFFER).handle;
    let vertices: Vec<_> = draw.attributes.iter().map(upload).collect();

    let colour =
        job.image(draw.size, COLOUR, vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC);
    let depth = job.image(draw.size, DEPTH, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT);
    let blank = Image::from_fn(draw.size, |_, _| [0f32; 4]);
    let pixels = job.buffer(bytemuck::cast_slice(&blank.texels), vk::BufferUsageFlags::TRANSFER_DST);

    let general = vk::ImageLayout::GENERAL;
    let cleared = |surface: &Surface, value| {
        let attachment = vk::RenderingAttachmentInfo::default().image_view(surface.view).image_layout(general);
        attachment.load_op(vk::AttachmentLoadOp::CLEAR).clear_value(value)
    };
    let colours = [cleared(&colour, vk::ClearValue::default())];
    let far = cleared(&depth, vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } });
    let pass = vk::RenderingInfo::default()
        .render_area(draw.area())
        .layer_count(1)
        .color_attachments(&colours)
        .depth_attachment(&far);
    let (device, commands) = (job.device, job.commands);
    // SAFETY: every handle is the job's own, and its command buffer is recording.
    unsafe {
        device.cmd_begin_rendering(commands, &pass);
        device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
        for (binding, buffer) in (0..).zip(vertices) {
            device.cmd_bind_vertex_buffers(commands, binding, &[buffer], &[0]);
        }
        device.cmd_draw(commands, draw.vertex_count, 1, 0, 0);
        device.cmd_end_rendering(commands);
        job.barrier(&[]);
        device.cmd_copy_image_to_buffer(commands, colour.image, general, pixels.handle, &[colour.whole]);
    }
    job.finish();
    bound.read_back(&job);
    Image { size: draw.size, texels: bytemuck::pod_collect_to_vec(job.read(pixels)) }
}

fn pipeline(job: &mut Job, draw: &Draw, bound: &Bound) -> vk::Pipeline {
    let specialization = bound.specialization();
    let stages = [(vk::ShaderStageFlags::VERTEX, draw.vertex), (vk::ShaderStageFlags::FRAGMENT, draw.fragment)]
        .map(|(stage, words)| job.stage(stage, words, c"main").specialization_info(&specialization));
    let (bindings, attributes): (Vec<_>, Vec<_>) = (0..)
        .zip(draw.attributes)
        .map(|(at, attribute)| {
            let format = attribute.data().0;
            let binding = vk::VertexInputBindingDescription::default().binding(at).stride(16);
            (binding, vk::VertexInputAttributeDescription { location: at, binding: at, format, offset: 0 })
        })
        .unzip();
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewports = [vk::Viewport::default().width(draw.size[0] as f32).height(draw.size[1] as f32).max_depth(1.0)];
    let scissors = [draw.area()];
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_write_enable(true)
        .depth_compare_op(vk::CompareOp::LESS);
    let opaque = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&opaque);
    let mut formats =
        vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[COLOUR]).depth_attachment_format(DEPTH);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .layout(bound.layout)
        .push_next(&mut formats);
    // SAFETY: every part of the description outlives the call.
    let made = unsafe { job.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
    job.own(made.map(|all| all[0]).map_err(|(_, error)| error), Device::destroy_pipeline)
}

impl Draw<'_> {
    fn area(&self) -> vk::Rect2D {
        vk::Extent2D { width: self.size[0], height: self.size[1] }.into()
    }
}

impl<'a> Attribute<'a> {
    fn data(self) -> (vk::Format, &'a [u8]) {
        match self {
            Self::Float(values) => (vk::Format::R32G32B32A32_SFLOAT, bytemuck::cast_slice(values)),
            Self::Uint(values) => (vk::Format::R32G32B32A32_UINT, bytemuck::cast_slice(values)),
        }
    }
}
