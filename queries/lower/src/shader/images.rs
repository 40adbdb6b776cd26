//! Image types, and reading and writing texels without a sampler.

use rspirv::spirv::{Capability, Dim, ImageFormat, ImageOperands, Op as Spv, StorageClass};
use spvd_ir::{Inst, Intrinsic, Pool, Refusal, Resource, StageUse, Type, Value, refuse};

use super::checks::expect;
use crate::{
    Global, Key, Word,
    code::words,
    context::Context,
    needs::add,
    writer::{Operands, Typed, Writer},
};

const ATOMIC_FORMATS: [ImageFormat; 5] =
    [ImageFormat::R32f, ImageFormat::R32i, ImageFormat::R32ui, ImageFormat::R64i, ImageFormat::R64ui];

/// Each instruction that reads texels, with the one that also tells whether they are resident.
const SPARSE: [(Spv, Spv); 8] = [
    (Spv::ImageSampleImplicitLod, Spv::ImageSparseSampleImplicitLod),
    (Spv::ImageSampleExplicitLod, Spv::ImageSparseSampleExplicitLod),
    (Spv::ImageSampleDrefImplicitLod, Spv::ImageSparseSampleDrefImplicitLod),
    (Spv::ImageSampleDrefExplicitLod, Spv::ImageSparseSampleDrefExplicitLod),
    (Spv::ImageGather, Spv::ImageSparseGather),
    (Spv::ImageDrefGather, Spv::ImageSparseDrefGather),
    (Spv::ImageFetch, Spv::ImageSparseFetch),
    (Spv::ImageRead, Spv::ImageSparseRead),
];

/// The parameters of `target("spirv.Image", ...)` or `target("spirv.SignedImage", ...)`.
#[derive(Clone, Copy)]
pub(super) struct ImageType {
    /// As the IR has it. Vulkan's channels have at least 32 bits.
    pub channel: Type,
    pub is_signed: bool,
    pub dim: Dim,
    depth: u32,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    /// Whether it is read and written, rather than sampled.
    pub is_storage: bool,
    pub format: ImageFormat,
    /// Whether its handle is of `target("spirv.SampledImage", image)`.
    pub has_sampler: bool,
}

/// The type that a format's channels are read as.
fn format_channel(format: ImageFormat) -> Option<Global> {
    use ImageFormat::*;
    Some(match format {
        Unknown => return None,
        R64i | R64ui => Global::Int { bits: 64, signed: format == R64i },
        _ if format < Rgba32i => Global::Float { bits: 32 },
        _ => Global::Int { bits: 32, signed: format <= R8i },
    })
}

impl ImageType {
    pub fn of(pool: &Pool, ty: Type) -> Option<Self> {
        if let ("spirv.SampledImage", &[image], _) = pool.target(ty)? {
            return Some(Self { has_sampler: true, ..Self::of(pool, image)? });
        }
        let (
            name @ ("spirv.Image" | "spirv.SignedImage"),
            &[channel],
            &[dim, depth @ ..=2, arrayed, samples, usage, format, ..],
        ) = pool.target(ty)?
        else {
            return None;
        };
        let format = ImageFormat::from_u32(format)?;
        let has_signed_format = matches!(format_channel(format), Some(Global::Int { signed: true, .. }));
        Some(Self {
            channel,
            is_signed: channel.is_int() && (name == "spirv.SignedImage" || has_signed_format),
            dim: Dim::from_u32(dim)?,
            depth,
            is_arrayed: arrayed != 0,
            is_multisampled: samples != 0,
            is_storage: usage == 2,
            format,
            has_sampler: false,
        })
    }

    /// How many numbers a position has, without the layer.
    pub fn axes(self) -> u16 {
        match self.dim {
            Dim::Dim1D | Dim::DimBuffer => 1,
            Dim::Dim3D | Dim::DimCube => 3,
            _ => 2,
        }
    }

    /// A position and its layer.
    pub fn coordinate(self, lane: Type) -> Type {
        lane.repeated(self.axes() + u16::from(self.is_arrayed))
    }

    pub fn has_levels(self) -> bool {
        !self.is_storage
            && !self.is_multisampled
            && matches!(self.dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::DimCube)
    }

    /// How many integers name a texel.
    pub fn texel_coordinates(self) -> u16 {
        match self.dim {
            Dim::Dim1D | Dim::DimBuffer => 1 + u16::from(self.is_arrayed),
            Dim::Dim3D | Dim::DimCube => 3,
            _ => 2 + u16::from(self.is_arrayed),
        }
    }

    /// The type of one channel, or of a vector of them, as image instructions take and give it.
    pub fn channels(self, cx: &mut Context, count: u16) -> Result<Key, Refusal> {
        let lane = match self.channel {
            Type::F16 | Type::F32 => Global::Float { bits: 32 },
            Type::Int(bits @ (16 | 32 | 64)) => Global::Int { bits: bits.max(32), signed: self.is_signed },
            other => refuse!("Vulkan has no images of `{}`", cx.pool.show(other)),
        };
        let lane = cx.key(lane);
        Ok(if count == 1 { lane } else { cx.key(Global::Vector { lane, length: count }) })
    }

    /// Its `OpTypeImage` or `OpTypeSampledImage`.
    pub fn key(self, cx: &mut Context) -> Result<Key, Refusal> {
        if self.has_sampler {
            let operands = words![Self { has_sampler: false, ..self }.key(cx)?].into();
            return Ok(cx.key(Global::Other { op: Spv::TypeSampledImage, ty: None, operands, decorations: [].into() }));
        }
        use Capability::*;
        let by_usage = |sampled, storage| Some(if self.is_storage { storage } else { sampled });
        let for_dimension = match self.dim {
            Dim::Dim1D => by_usage(Sampled1D, Image1D),
            Dim::DimBuffer => by_usage(SampledBuffer, ImageBuffer),
            Dim::DimCube if self.is_arrayed => by_usage(SampledCubeArray, ImageCubeArray),
            Dim::DimSubpassData if self.is_storage && !self.is_arrayed => Some(InputAttachment),
            Dim::Dim2D | Dim::Dim3D | Dim::DimCube => None,
            other => refuse!("images of dimension {other:?} are not supported in shaders"),
        };
        if self.is_arrayed && matches!(self.dim, Dim::Dim3D | Dim::DimBuffer)
            || self.is_multisampled && !matches!(self.dim, Dim::Dim2D | Dim::DimSubpassData)
        {
            refuse!("Vulkan has no layers in a buffer or a 3D image, and samples only in a 2D one");
        }
        let channel = self.channels(cx, 1)?;
        if format_channel(self.format).is_some_and(|expected| expected != *cx.global(channel)) {
            refuse!("the image format {:?} does not fit the type of this image's channels", self.format);
        }
        let is_storage_with_samples = self.is_storage && self.is_multisampled && self.dim == Dim::Dim2D;
        let for_format = rspirv::dr::Operand::ImageFormat(self.format).required_capabilities();
        let needed = [
            for_dimension,
            for_format.first().copied().filter(|&capability| capability != Shader),
            is_storage_with_samples.then_some(StorageImageMultisample),
            (is_storage_with_samples && self.is_arrayed).then_some(ImageMSArray),
            (self.channel == Type::I64).then_some(Int64ImageEXT),
        ];
        for capability in needed.into_iter().flatten() {
            cx.needs.capability(capability);
            if capability == Int64ImageEXT {
                cx.needs.extension("SPV_EXT_shader_image_int64");
            }
        }
        let [arrayed, samples, storage] = [self.is_arrayed, self.is_multisampled, self.is_storage].map(u32::from);
        let operands = words![channel, self.dim as u32, self.depth, arrayed, samples, 1 + storage, self.format as u32];
        Ok(cx.key(Global::Other { op: Spv::TypeImage, ty: None, operands: operands.into(), decorations: [].into() }))
    }
}

impl Writer<'_> {
    /// Notes whether a call reads or writes a storage image.
    pub(super) fn note_image_use(&mut self, intrinsic: Intrinsic, call: &Inst) {
        let Some(Resource { binding, .. }) = call.args.first().and_then(|&handle| self.resource(handle)) else {
            return;
        };
        if ImageType::of(self.cx.pool, binding.ty).is_some_and(|image| image.is_storage) {
            if matches!(intrinsic, Intrinsic::LoadTexel | Intrinsic::Fetch | Intrinsic::TexelPointer) {
                add(&mut self.cx.needs.read_images, binding);
            }
            if matches!(intrinsic, Intrinsic::StoreTexel | Intrinsic::TexelPointer) {
                add(&mut self.cx.needs.written_images, binding);
            }
        }
    }

    pub(super) fn image_type(&self, handle: Value) -> Result<ImageType, Refusal> {
        ImageType::of(self.cx.pool, self.type_of(handle)).ok_or_else(|| Refusal::new("this needs an image"))
    }

    /// The image that a handle stands for, without its sampler.
    pub(super) fn image_value(&mut self, handle: Value) -> Result<Typed, Refusal> {
        let (image, loaded) = (self.image_type(handle)?, self.value(handle)?);
        if !image.has_sampler {
            return Ok(loaded);
        }
        let ty = ImageType { has_sampler: false, ..image }.key(&mut self.cx)?;
        let alone = self.op(Spv::Image, ty, words![loaded]);
        self.inherit_non_uniform(alone.id, &[handle]);
        Ok(alone)
    }

    /// Changes channels between their type in the IR and in image instructions.
    fn convert_channels(&mut self, image: ImageType, value: Typed, ty: Key) -> Typed {
        let op = match image.channel {
            _ if value.ty == ty => return value,
            Type::F16 => Spv::FConvert,
            Type::I16 if image.is_signed => Spv::SConvert,
            Type::I16 => Spv::UConvert,
            _ => Spv::Bitcast,
        };
        self.op(op, ty, words![value])
    }

    /// The first channels of the four that an image instruction gives, as a value of type `ty`.
    pub(super) fn texel_as(&mut self, image: ImageType, texel: Typed, ty: Type) -> Result<Typed, Refusal> {
        expect(ty.lane() == image.channel && ty.lanes() <= 4)?;
        let channels = image.channels(&mut self.cx, ty.lanes())?;
        let first = match ty.lanes() {
            4 => texel,
            1 => self.op(Spv::CompositeExtract, channels, words![texel, 0]),
            count => {
                let lanes = (0..count.into()).map(Word::Literal);
                self.op(Spv::VectorShuffle, channels, words![texel, texel].into_iter().chain(lanes))
            }
        };
        let ty = self.cx.ty(ty)?;
        Ok(self.convert_channels(image, first, ty))
    }

    /// The image's type, and the image and the coordinate as operands.
    fn texel_operands(&mut self, handle: Value, coordinate: Value) -> Result<(ImageType, Operands), Refusal> {
        let image = self.image_type(handle)?;
        let expected = Type::I32.repeated(image.texel_coordinates());
        if self.type_of(coordinate) != expected {
            refuse!("a texel of this image has a coordinate of type `{}`", self.cx.pool.show(expected));
        }
        Ok((image, Operands::from_iter(words![self.image_value(handle)?, self.value(coordinate)?])))
    }

    /// The image operands that choose a sample or a level, if the image has those.
    fn sample_or_level(&mut self, image: ImageType, which: Value) -> Result<Operands, Refusal> {
        let operand = match image {
            ImageType { is_multisampled: true, .. } => ImageOperands::SAMPLE,
            _ if image.has_levels() => ImageOperands::LOD,
            _ => return Ok(Operands::new()),
        };
        Ok(Operands::from_iter(words![operand.bits(), self.value(which)?]))
    }

    /// Runs `op`, which gives `channels`, and has `convert` make a `wanted` of those. If a Boolean is wanted, it is
    /// whether the texels are resident.
    pub(super) fn read_texels(
        &mut self,
        op: Spv,
        channels: Key,
        operands: Operands,
        wanted: Type,
        convert: impl FnOnce(&mut Self, Typed) -> Result<Typed, Refusal>,
    ) -> Result<Typed, Refusal> {
        let Some(&(_, sparse)) = SPARSE.iter().find(|row| row.0 == op && wanted == Type::BOOL) else {
            let texels = self.op(op, channels, operands);
            return convert(self, texels);
        };
        self.cx.needs.capability(Capability::SparseResidency);
        let (word, boolean) = (self.cx.ty(Type::I32)?, self.cx.ty(Type::BOOL)?);
        let pair = self.cx.key(Global::Struct { members: [word, channels].into(), decorations: [].into() });
        let both = self.op(sparse, pair, operands);
        let code = self.op(Spv::CompositeExtract, word, words![both, 0]);
        Ok(self.op(Spv::ImageSparseTexelsResident, boolean, words![code]))
    }

    /// As [`Self::read_texels`], for the texel that `operands` name, in the sample or level `which`.
    pub(super) fn fetch_texel(
        &mut self,
        image: ImageType,
        mut operands: Operands,
        which: Value,
        wanted: Type,
        convert: impl FnOnce(&mut Self, Typed) -> Result<Typed, Refusal>,
    ) -> Result<Typed, Refusal> {
        if image.dim == Dim::DimSubpassData {
            expect(wanted != Type::BOOL)?;
            self.cx.needs.stage_use(StageUse::Pixels);
        } else if image.is_storage && image.format == ImageFormat::Unknown {
            self.cx.needs.capability(Capability::StorageImageReadWithoutFormat);
        }
        operands.extend(self.sample_or_level(image, which)?);
        let channels = image.channels(&mut self.cx, 4)?;
        self.read_texels(
            if image.is_storage { Spv::ImageRead } else { Spv::ImageFetch },
            channels,
            operands,
            wanted,
            convert,
        )
    }

    pub(super) fn load_texel(&mut self, handle: Value, coordinate: Value, ty: Type) -> Result<Typed, Refusal> {
        let (image, operands) = self.texel_operands(handle, coordinate)?;
        if !image.is_storage && image.dim == Dim::DimCube {
            refuse!("the texels of a cube map can only be sampled");
        }
        expect(image.dim != Dim::DimSubpassData || coordinate.is_zero())?;
        self.fetch_texel(image, operands, Value::i32(0), ty, |this, texel| this.texel_as(image, texel, ty))
    }

    pub(super) fn store_texel(&mut self, handle: Value, coordinate: Value, texel: Value) -> Result<(), Refusal> {
        let ((image, mut operands), ty) = (self.texel_operands(handle, coordinate)?, self.type_of(texel));
        expect(ty.lane() == image.channel)?;
        if !image.is_storage || image.dim == Dim::DimSubpassData {
            refuse!("this writes to an image that a shader can only read");
        }
        if image.format == ImageFormat::Unknown {
            self.cx.needs.capability(Capability::StorageImageWriteWithoutFormat);
        }
        let (texel, channels) = (self.value(texel)?, image.channels(&mut self.cx, ty.lanes())?);
        operands.push(self.convert_channels(image, texel, channels).id);
        operands.extend(self.sample_or_level(image, Value::i32(0))?);
        self.statement(Spv::ImageWrite, operands);
        Ok(())
    }

    pub(super) fn texel_pointer(&mut self, handle: Value, coordinate: Value) -> Result<Typed, Refusal> {
        let (image, operands) = self.texel_operands(handle, coordinate)?;
        let has_atomics = image.is_storage && image.channel.lane_bits() >= 32 && ATOMIC_FORMATS.contains(&image.format);
        let Some(resource) = self.resource(handle).filter(|_| has_atomics) else {
            refuse!("an atomic operation on a texel needs a writable image with a channel of 32 or 64 bits");
        };
        let (variable, channel) = (self.resource_pointer(resource)?, image.channels(&mut self.cx, 1)?);
        let (ty, sample) = (self.cx.pointer_type(StorageClass::Image, channel), self.cx.u32(0));
        let pointer = self.op(Spv::ImageTexelPointer, ty, words![variable, operands[1], sample]);
        self.inherit_non_uniform(pointer.id, &[handle]);
        Ok(pointer)
    }
}
