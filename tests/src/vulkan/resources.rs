//! What a shader is given: descriptors, push constants and specialization constants.

use ash::{Device, vk};
use bytemuck::Pod;

use super::device::{Buffer, Job};

/// Texels in rows, from the top left.
#[derive(Clone, Debug, PartialEq)]
pub struct Image<T = [f32; 4]> {
    pub size: [u32; 2],
    pub texels: Vec<T>,
}

impl<T: Copy> Image<T> {
    pub fn from_fn(size: [u32; 2], texel: impl Fn(u32, u32) -> T) -> Self {
        Self { size, texels: (0..size[0] * size[1]).map(|at| texel(at % size[0], at / size[0])).collect() }
    }

    pub fn at(&self, x: u32, y: u32) -> T {
        self.texels[(y * self.size[0] + x) as usize]
    }
}

/// How a texture is read. All clamp to the edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampler {
    Nearest,
    Linear,
    /// Gives 1 where the reference is at most the nearest texel, and 0 elsewhere.
    LessOrEqual,
}

enum Descriptor<'a> {
    Storage(&'a mut [u8]),
    Uniform(&'a [u8]),
    Texture([u32; 2], vk::Format, &'a [u8]),
    Sampler(Sampler),
}

/// The inputs of one run. Each descriptor is given with its set and binding.
#[derive(Default)]
pub struct Resources<'a> {
    descriptors: Vec<(u32, u32, Descriptor<'a>)>,
    addressed: Vec<&'a mut [u8]>,
    push_constants: &'a [u8],
    specializations: Vec<(u32, u32)>,
}

impl<'a> Resources<'a> {
    pub fn new() -> Self {
        Self::default()
    }

    /// A storage buffer, which is read back after the run.
    pub fn storage<T: Pod>(self, set: u32, binding: u32, elements: &'a mut [T]) -> Self {
        self.with(set, binding, Descriptor::Storage(bytemuck::cast_slice_mut(elements)))
    }

    pub fn uniform<T: Pod>(self, set: u32, binding: u32, elements: &'a [T]) -> Self {
        self.with(set, binding, Descriptor::Uniform(bytemuck::cast_slice(elements)))
    }

    pub fn texture(self, set: u32, binding: u32, image: &'a Image) -> Self {
        let texels = bytemuck::cast_slice(&image.texels);
        self.with(set, binding, Descriptor::Texture(image.size, vk::Format::R32G32B32A32_SFLOAT, texels))
    }

    pub fn depth_texture(self, set: u32, binding: u32, image: &'a Image<f32>) -> Self {
        let texels = bytemuck::cast_slice(&image.texels);
        self.with(set, binding, Descriptor::Texture(image.size, vk::Format::D32_SFLOAT, texels))
    }

    pub fn sampler(self, set: u32, binding: u32, sampler: Sampler) -> Self {
        self.with(set, binding, Descriptor::Sampler(sampler))
    }

    /// A buffer that is read back after the run. The device addresses of these are the first push constants.
    pub fn addressed<T: Pod>(mut self, elements: &'a mut [T]) -> Self {
        self.addressed.push(bytemuck::cast_slice_mut(elements));
        self
    }

    pub fn push_constants<T: Pod>(self, elements: &'a [T]) -> Self {
        Self { push_constants: bytemuck::cast_slice(elements), ..self }
    }

    /// Overrides a specialization constant of 32 bits.
    pub fn specialize(mut self, id: u32, bits: u32) -> Self {
        self.specializations.push((id, bits));
        self
    }

    fn with(mut self, set: u32, binding: u32, descriptor: Descriptor<'a>) -> Self {
        self.descriptors.push((set, binding, descriptor));
        self
    }

    /// Uploads everything, and records the commands that bind it.
    pub(super) fn bind(self, job: &mut Job, point: vk::PipelineBindPoint) -> Bound<'a> {
        let (device, stages) = (job.device, vk::ShaderStageFlags::ALL);
        let set_count = self.descriptors.iter().map(|(set, ..)| set + 1).max().unwrap_or(1);
        let layouts: Vec<_> = (0..set_count).map(|set| self.set_layout(job, set)).collect();
        // A pool may not be empty, so it always has room for one more sampler.
        let kinds =
            self.descriptors.iter().map(|(.., descriptor)| descriptor.kind()).chain([vk::DescriptorType::SAMPLER]);
        let sizes: Vec<_> = kinds.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 }).collect();
        let ranges = [vk::PushConstantRange::default().stage_flags(stages).size(128)];
        let (mut storage, mut pushed) = (Vec::new(), Vec::new());
        for bytes in self.addressed {
            let (buffer, address) = job.addressed_buffer(bytes);
            pushed.extend(address.to_le_bytes());
            storage.push((buffer, bytes));
        }
        pushed.extend(self.push_constants);
        // SAFETY: every handle is the job's own, and each write has the kind that its layout declares.
        let layout = unsafe {
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(set_count).pool_sizes(&sizes);
            let pool = job.own(device.create_descriptor_pool(&info, None), Device::destroy_descriptor_pool);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
            let sets = device.allocate_descriptor_sets(&info).expect("descriptor sets");
            for (set, binding, descriptor) in self.descriptors {
                let write = vk::WriteDescriptorSet::default().dst_set(sets[set as usize]).dst_binding(binding);
                storage.extend(descriptor.write(job, write));
            }
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(&ranges);
            let layout = job.own(device.create_pipeline_layout(&info, None), Device::destroy_pipeline_layout);
            device.cmd_bind_descriptor_sets(job.commands, point, layout, 0, &sets, &[]);
            if !pushed.is_empty() {
                device.cmd_push_constants(job.commands, layout, stages, 0, &pushed);
            }
            layout
        };
        job.barrier(&[]);
        let entry = |(index, &(constant_id, _)): (u32, _)| vk::SpecializationMapEntry {
            constant_id,
            offset: 4 * index,
            size: 4,
        };
        let constants = (0..).zip(&self.specializations).map(entry).collect();
        Bound {
            layout,
            storage,
            constants,
            constant_bits: self.specializations.iter().map(|&(_, bits)| bits).collect(),
        }
    }

    fn set_layout(&self, job: &mut Job, wanted: u32) -> vk::DescriptorSetLayout {
        let one = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(vk::ShaderStageFlags::ALL);
        let members = self.descriptors.iter().filter(|(set, ..)| *set == wanted);
        let bindings: Vec<_> = members.map(|(_, binding, d)| one.binding(*binding).descriptor_type(d.kind())).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: the description outlives the call.
        job.own(unsafe { job.device.create_descriptor_set_layout(&info, None) }, Device::destroy_descriptor_set_layout)
    }
}

impl<'a> Descriptor<'a> {
    fn kind(&self) -> vk::DescriptorType {
        match self {
            Self::Storage(_) => vk::DescriptorType::STORAGE_BUFFER,
            Self::Uniform(_) => vk::DescriptorType::UNIFORM_BUFFER,
            Self::Texture(..) => vk::DescriptorType::SAMPLED_IMAGE,
            Self::Sampler(_) => vk::DescriptorType::SAMPLER,
        }
    }

    /// Uploads this and points the descriptor at it. A storage buffer is returned with where its content goes back.
    fn write(self, job: &mut Job, write: vk::WriteDescriptorSet) -> Option<(Buffer, &'a mut [u8])> {
        let (device, write) = (job.device, write.descriptor_type(self.kind()));
        let mut buffer = [vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE)];
        let mut image = [vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL)];
        let mut storage = None;
        match self {
            Self::Storage(bytes) => {
                let uploaded = job.buffer(bytes, vk::BufferUsageFlags::STORAGE_BUFFER);
                buffer[0].buffer = uploaded.handle;
                storage = Some((uploaded, bytes));
            }
            Self::Uniform(bytes) => buffer[0].buffer = job.buffer(bytes, vk::BufferUsageFlags::UNIFORM_BUFFER).handle,
            Self::Texture(size, format, texels) => image[0].image_view = upload_texture(job, size, format, texels),
            Self::Sampler(sampler) => image[0].sampler = sampler.create(job),
        }
        // SAFETY: the driver reads whichever of the two descriptions the descriptor's kind asks for.
        unsafe { device.update_descriptor_sets(&[write.buffer_info(&buffer).image_info(&image)], &[]) };
        storage
    }
}

fn upload_texture(job: &mut Job, size: [u32; 2], format: vk::Format, texels: &[u8]) -> vk::ImageView {
    let staging = job.buffer(texels, vk::BufferUsageFlags::TRANSFER_SRC).handle;
    let texture = job.image(size, format, vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST);
    let general = vk::ImageLayout::GENERAL;
    // SAFETY: the buffer holds one texel for each of the image's.
    unsafe { job.device.cmd_copy_buffer_to_image(job.commands, staging, texture.image, general, &[texture.whole]) };
    texture.view
}

impl Sampler {
    fn create(self, job: &mut Job) -> vk::Sampler {
        let filter = if self == Self::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(filter)
            .min_filter(filter)
            .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .compare_enable(self == Self::LessOrEqual)
            .compare_op(vk::CompareOp::LESS_OR_EQUAL);
        // SAFETY: the description is complete.
        job.own(unsafe { job.device.create_sampler(&info, None) }, Device::destroy_sampler)
    }
}

/// Resources that a job has bound.
pub(super) struct Bound<'a> {
    pub layout: vk::PipelineLayout,
    storage: Vec<(Buffer, &'a mut [u8])>,
    constants: Vec<vk::SpecializationMapEntry>,
    constant_bits: Vec<u32>,
}

impl Bound<'_> {
    pub fn specialization(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default().map_entries(&self.constants).data(bytemuck::cast_slice(&self.constant_bits))
    }

    pub fn read_back(self, job: &Job) {
        for (buffer, bytes) in self.storage {
            bytes.copy_from_slice(job.read(buffer));
        }
    }
}
