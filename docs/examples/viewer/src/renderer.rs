//! The pipeline that is swapped, and the one draw that uses it.

use std::ffi::{CStr, CString};

use anyhow::{Context, Result, ensure};
use ash::vk;
use spvd_client::{Reflection, Update, reflection::Stage};

use crate::gpu::Gpu;

/// `float2 size; float seconds;`
const PUSHED_BYTES: u32 = 12;

pub struct Renderer {
    pub(crate) gpu: Gpu,
    format: vk::Format,
    layout: vk::PipelineLayout,
    vertex: vk::ShaderModule,
    /// Null until the first good build.
    pipeline: vk::Pipeline,
}

/// An image to draw into.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub image: vk::Image,
    pub view: vk::ImageView,
    pub extent: vk::Extent2D,
}

impl Renderer {
    pub(crate) fn new(gpu: Gpu, format: vk::Format, vertex: &[u32]) -> Result<Self> {
        let pushed = [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::FRAGMENT).size(PUSHED_BYTES)];
        let info = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&pushed);
        // SAFETY: the description outlives the call.
        let layout = unsafe { gpu.device.create_pipeline_layout(&info, None) }?;
        Ok(Self { vertex: shader_module(&gpu, vertex)?, gpu, format, layout, pipeline: vk::Pipeline::null() })
    }

    /// Replaces the pipeline only once the new one exists.
    pub(crate) fn swap(&mut self, update: &Update) -> Result<()> {
        let entry = drawable_entry(&update.reflection)?;
        let fragment = shader_module(&self.gpu, &update.words)?;
        let pipeline = self.create_pipeline(fragment, &entry);
        // SAFETY: the device is idle between frames. An engine with frames in flight would destroy these later.
        unsafe {
            self.gpu.device.destroy_shader_module(fragment, None);
            self.gpu.device.destroy_pipeline(std::mem::replace(&mut self.pipeline, pipeline?), None);
        }
        Ok(())
    }

    fn create_pipeline(&self, fragment: vk::ShaderModule, entry: &CStr) -> Result<vk::Pipeline> {
        let stages =
            [(vk::ShaderStageFlags::VERTEX, self.vertex, c"main"), (vk::ShaderStageFlags::FRAGMENT, fragment, entry)]
                .map(|(stage, module, name)| {
                    vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(name)
                });
        let no_vertices = vk::PipelineVertexInputStateCreateInfo::default();
        let triangles =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let opaque = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&opaque);
        let resizable = [vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&resizable);
        let formats = [self.format];
        let mut rendering = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&formats);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&no_vertices)
            .input_assembly_state(&triangles)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(self.layout)
            .push_next(&mut rendering);
        // SAFETY: reflection has shown that the shader needs nothing that the layout lacks.
        let created = unsafe { self.gpu.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
        Ok(created.map_err(|(_, error)| error)?[0])
    }

    /// Records one frame, black if no build has been good yet, and leaves the image in the given layout.
    pub(crate) fn record(&self, commands: vk::CommandBuffer, target: Target, seconds: f32, leave: vk::ImageLayout) {
        let (device, drawing) = (&self.gpu.device, vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL);
        let (width, height) = (target.extent.width as f32, target.extent.height as f32);
        let black = vk::ClearValue { color: vk::ClearColorValue { float32: [0.0, 0.0, 0.0, 1.0] } };
        let colour = vk::RenderingAttachmentInfo::default().image_view(target.view).image_layout(drawing);
        let colour = [colour.load_op(vk::AttachmentLoadOp::CLEAR).clear_value(black)];
        let pass =
            vk::RenderingInfo::default().render_area(target.extent.into()).layer_count(1).color_attachments(&colour);
        let pushed = [width, height, seconds].map(f32::to_ne_bytes);

        self.gpu.barrier(Some((target.image, vk::ImageLayout::UNDEFINED, drawing)));
        // SAFETY: the command buffer is recording, and the target has the pipeline's format.
        unsafe {
            device.cmd_begin_rendering(commands, &pass);
            if self.pipeline != vk::Pipeline::null() {
                device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, self.pipeline);
                device.cmd_set_viewport(commands, 0, &[vk::Viewport::default().width(width).height(height)]);
                device.cmd_set_scissor(commands, 0, &[target.extent.into()]);
                device.cmd_push_constants(
                    commands,
                    self.layout,
                    vk::ShaderStageFlags::FRAGMENT,
                    0,
                    pushed.as_flattened(),
                );
                device.cmd_draw(commands, 3, 1, 0, 0);
            }
            device.cmd_end_rendering(commands);
        }
        self.gpu.barrier(Some((target.image, drawing, leave)));
    }
}

/// A driver may crash on a shader that wants what its pipeline lacks, so reflection is asked first.
fn drawable_entry(reflection: &Reflection) -> Result<CString> {
    let mut entries = reflection.entry_points.iter();
    let entry = entries.find(|entry| entry.stage == Stage::Fragment).context("it has no pixel shader")?;
    ensure!(entry.inputs.is_empty(), "the viewer gives no input but SV_Position");
    ensure!(reflection.bindings.is_empty(), "the viewer binds no buffers or textures");
    let fits = reflection.push_constants.iter().all(|block| block.size <= PUSHED_BYTES.into());
    ensure!(fits, "the viewer pushes only `float2 size; float seconds;`");
    Ok(CString::new(entry.name.as_str())?)
}

fn shader_module(gpu: &Gpu, words: &[u32]) -> Result<vk::ShaderModule> {
    // SAFETY: spvd gives only valid modules.
    Ok(unsafe { gpu.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None) }?)
}
