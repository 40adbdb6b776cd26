//! Images and samplers.

use rspirv::spirv::{Capability, Dim, ImageOperands, Op as Spv};
use spvd_ir::{Builtin, ImageExtent, Op, Refusal, Slot, Type, Value, refuse};
use spvd_passes::no_overload;

use super::{
    call::Call,
    signature::{Arg, Args, is_integers, require},
};
use crate::{
    Global, Version, Word,
    code::words,
    writer::{Operands, Typed, Writer, Written},
};

/// What the type of an image, or of a sampled image, says.
#[derive(Clone, Copy)]
struct Geometry {
    /// What each lane of a texel is, or void.
    sampled_type: Type,
    dimensions: u16,
    is_buffer: bool,
    arrayed: bool,
    multisampled: bool,
}

impl Geometry {
    /// How many numbers a coordinate or a size has.
    fn lanes(self) -> u16 {
        self.dimensions + u16::from(self.arrayed)
    }
}

/// What follows the coordinate and the texel.
#[derive(Clone, Copy)]
struct Options<'a> {
    mask: ImageOperands,
    args: &'a [Arg],
}

impl Writer<'_> {
    /// `OpSampledImage` and the instructions whose names start with `Image`.
    pub(super) fn image_instruction(&mut self, op: Spv, call: &Call, extension: ImageOperands) -> Written {
        let options = |rest| Options::given(rest, extension);
        match (op, &call.args[..]) {
            // It must stand in the block that samples it, so each use writes its own.
            (Spv::SampledImage, &[image, _]) => {
                return require(self.cx.pool.sampled_image(self.arg_type(image)) == Some(call.result)).map(|()| None);
            }
            (Spv::ImageRead | Spv::ImageSampleExplicitLod, &[mut image, coordinate, ref rest @ ..]) => {
                if let Some([plain, sampler]) = self.parts_of_sampled_image(call.values[0]) {
                    image = self.sampled_image(Arg::Given(plain), Arg::Given(sampler))?;
                }
                self.read_texel(op, call.result, [image, coordinate], options(rest)?)
            }
            (Spv::ImageWrite, &[image, coordinate, texel, ref rest @ ..]) if call.result == Type::Void => {
                return self.write_texel([image, coordinate, texel], options(rest)?);
            }
            (Spv::ImageQuerySize | Spv::ImageQuerySizeLod, &[image, ref level @ ..]) if level.len() <= 1 => {
                let size = self.image_size(image, level.first().copied())?;
                self.arg(size).and_then(|typed| self.resize(typed, self.arg_type(size), call.result))
            }
            (_, &[image]) => self.query_image(op, call.result, image),
            _ => Err(no_overload()),
        }
        .map(Some)
    }

    /// An `OpConstantSampler` from the flags of OpenCL C.
    pub(super) fn constant_sampler(&mut self, call: &Call) -> Written {
        let [flags] = *call.values else { return Err(no_overload()) };
        let loaded = self.function.definition(flags).filter(|inst| matches!(inst.op, Op::Load(_)));
        let flags = loaded.and_then(|load| self.constant_data(load.args[0])).unwrap_or(flags);
        let Value::Int(32, flags) = flags else { refuse!("a sampler's flags must be constant") };
        let (normalized, addressing, filter) = (flags as u32 & 1, flags as u32 >> 1 & 7, flags as u32 >> 4);
        if addressing > 4 || filter > 2 {
            refuse!("SPIR-V has no sampler with the flags {flags:#x}");
        }
        let (ty, operands) = (self.cx.spelled_type(Spv::TypeSampler, []), words![addressing, normalized, filter / 2]);
        require(self.cx.ty(call.result)? == ty)?;
        let sampler =
            Global::Other { op: Spv::ConstantSampler, ty: Some(ty), operands: operands.into(), decorations: [].into() };
        Ok(Some(Typed { id: self.cx.key(sampler).into(), ty }))
    }

    fn geometry(&self, image: Arg, type_name: &str) -> Result<Geometry, Refusal> {
        match self.cx.pool.target(self.arg_type(image)) {
            Some((name, types, &[dim, _, arrayed, multisampled, 0, _, _])) if name == type_name => Ok(Geometry {
                sampled_type: types.first().copied().unwrap_or(Type::Void),
                dimensions: match Dim::from_u32(dim) {
                    Some(Dim::Dim1D | Dim::DimBuffer) => 1,
                    Some(Dim::Dim2D) => 2,
                    Some(Dim::Dim3D) => 3,
                    _ => return Err(no_overload()),
                },
                is_buffer: dim == Dim::DimBuffer as u32,
                arrayed: arrayed != 0,
                multisampled: multisampled != 0,
            }),
            _ => Err(no_overload()),
        }
    }

    fn parts_of_sampled_image(&self, image: Value) -> Option<[Value; 2]> {
        let inst = self.function.definition(image)?;
        let Op::Builtin(call) = inst.op else { return None };
        matches!(self.cx.pool[call].builtin, Builtin::Image(Spv::SampledImage, _))
            .then(|| inst.args[..].try_into().ok())?
    }

    fn sampled_image(&mut self, image: Arg, sampler: Arg) -> Result<Arg, Refusal> {
        require(!self.geometry(image, "spirv.Image")?.is_buffer)?;
        let ty = self.cx.pool.sampled_image(self.arg_type(image)).ok_or_else(no_overload)?;
        let (image, sampler) = (self.arg(image)?, self.handle(Spv::TypeSampler, sampler)?);
        Ok(Arg::Computed(ty, self.compute(Spv::SampledImage, ty, words![image, sampler])?))
    }

    pub(super) fn read_image(&mut self, call: &Call, extension: ImageOperands) -> Written {
        let (&[image, second], rest) = call.args.split_first_chunk().ok_or_else(no_overload)?;
        let geometry = self.geometry(image, "spirv.Image")?;
        if self.cx.pool.target(self.arg_type(second)).is_none() {
            let mask = if geometry.multisampled { ImageOperands::SAMPLE } else { ImageOperands::LOD };
            let mask = if rest.is_empty() { extension } else { mask | extension };
            return self
                .read_texel(Spv::ImageRead, call.result, [image, second], Options { mask, args: rest })
                .map(Some);
        }
        let (&coordinate, rest) = rest.split_first().ok_or_else(no_overload)?;
        let mut rest = Args::from_slice(rest);
        // OpenCL C pads a gradient of three dimensions to four.
        for gradient in &mut rest {
            if self.arg_type(*gradient) == Type::F32.repeated(4) {
                let (ty, padded) = (Type::F32.repeated(3), self.arg(*gradient)?);
                *gradient = Arg::Computed(ty, self.compute(Spv::VectorShuffle, ty, words![padded, padded, 0, 1, 2])?);
            }
        }
        if rest.is_empty() {
            rest.push(Arg::Given(Value::zero(Type::F32)));
        }
        let mask = extension | if rest.len() == 2 { ImageOperands::GRAD } else { ImageOperands::LOD };
        let options = Options { mask, args: &rest };
        let sampled = self.sampled_image(image, second)?;
        self.read_texel(Spv::ImageSampleExplicitLod, call.result, [sampled, coordinate], options).map(Some)
    }

    fn read_texel(&mut self, op: Spv, result: Type, args: [Arg; 2], options: Options) -> Result<Typed, Refusal> {
        let samples = op == Spv::ImageSampleExplicitLod;
        let geometry = self.geometry(args[0], if samples { "spirv.SampledImage" } else { "spirv.Image" })?;
        require(!samples || options.mask.intersects(ImageOperands::LOD | ImageOperands::GRAD))?;
        let operands = self.image_access(op, geometry, result, &args, options)?;
        // Sampling always gives four lanes, and a depth is the first.
        if samples && !result.is_vector() {
            let texel = self.compute(op, result.repeated(4), operands)?;
            return self.member(texel, 0);
        }
        self.compute(op, result, operands)
    }

    pub(super) fn write_image(&mut self, call: &Call, extension: ImageOperands) -> Written {
        let [image, coordinate, ref level @ .., texel] = call.args[..] else { return Err(no_overload()) };
        require(call.result == Type::Void)?;
        let mask = if level.is_empty() { extension } else { ImageOperands::LOD | extension };
        self.write_texel([image, coordinate, texel], Options { mask, args: level })
    }

    fn write_texel(&mut self, args: [Arg; 3], options: Options) -> Written {
        let geometry = self.geometry(args[0], "spirv.Image")?;
        let operands = self.image_access(Spv::ImageWrite, geometry, self.arg_type(args[2]), &args, options)?;
        self.statement(Spv::ImageWrite, operands);
        Ok(None)
    }

    /// Checks an access. `args` are the image, the coordinate and, to write, the texel.
    fn image_access(
        &mut self,
        op: Spv,
        geometry: Geometry,
        texel: Type,
        args: &[Arg],
        Options { mut mask, args: mut options }: Options,
    ) -> Result<Operands, Refusal> {
        let (samples, coordinate) = (op == Spv::ImageSampleExplicitLod, self.arg_type(args[1]));
        require(
            (matches!(texel.lanes(), 1 | 4) || !samples && texel.lanes() < 4)
                && (texel.is_float() || is_integers(texel)),
        )?;
        require(geometry.sampled_type == Type::Void || geometry.sampled_type == texel.lane())?;
        require(coordinate.lane() == Type::I32 || samples && coordinate.lane() == Type::F32)?;
        require(coordinate.lanes() >= geometry.lanes())?;

        let extensions = ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND;
        let (level, gradient) = (if samples { Type::F32 } else { Type::I32 }, Type::F32.repeated(geometry.dimensions));
        let expected: &[Type] = match mask - extensions {
            ImageOperands::SAMPLE if geometry.multisampled && !samples => &[Type::I32],
            _ if geometry.multisampled => return Err(no_overload()),
            ImageOperands::NONE => &[],
            ImageOperands::LOD if !geometry.is_buffer => &[level],
            ImageOperands::GRAD if samples => &[gradient; 2],
            _ => refuse!("a kernel cannot give it the image operands {:#x}", mask.bits()),
        };
        require(options.iter().map(|&option| self.arg_type(option)).eq(expected.iter().copied()))?;
        let is_base_level = matches!(options, [Arg::Given(level)] if level.is_zero());
        if mask.contains(ImageOperands::LOD) && !samples {
            if !is_base_level {
                refuse!("without a sampler, SPIR-V reaches other mipmap levels only by a vendor extension");
            }
            (mask, options) = (mask - ImageOperands::LOD, &[]);
        } else if samples && !is_base_level {
            self.cx.needs.capability(Capability::ImageMipmap);
        }
        // Without these the image's own format decides, so they are not worth raising the module's version for.
        if !self.cx.target.has(Version(4)) || texel.is_float() {
            mask -= extensions;
        }

        let mut operands = Operands::new();
        for &arg in args {
            operands.push(self.arg(arg)?.id);
        }
        operands.extend((!mask.is_empty()).then_some(Word::Literal(mask.bits())));
        for &option in options {
            operands.push(self.arg(option)?.id);
        }
        Ok(operands)
    }

    pub(super) fn image_property(&mut self, op: Spv, first: u32, call: &Call) -> Written {
        let [image] = call.arguments()?;
        let value = self.query_image(op, call.result, image)?;
        match first {
            0 => Ok(Some(value)),
            _ => self.checked(Spv::IAdd, call.result, &[Arg::Computed(call.result, value), first.into()]),
        }
    }

    fn query_image(&mut self, op: Spv, result: Type, image: Arg) -> Result<Typed, Refusal> {
        let geometry = self.geometry(image, "spirv.Image")?;
        require(match op {
            Spv::ImageQueryLevels => !geometry.is_buffer,
            Spv::ImageQuerySamples => geometry.multisampled && geometry.dimensions == 2,
            _ => matches!(op, Spv::ImageQueryOrder | Spv::ImageQueryFormat),
        })?;
        require(matches!(result, Type::Int(8..)))?;
        if op == Spv::ImageQueryLevels {
            self.cx.needs.capability(Capability::ImageMipmap);
        }
        let image = self.arg(image)?;
        self.compute(op, result, words![image])
    }

    /// The size in each dimension, and then the number of layers.
    fn image_size(&mut self, image: Arg, level: Option<Arg>) -> Result<Arg, Refusal> {
        let (geometry, image) = (self.geometry(image, "spirv.Image")?, self.arg(image)?);
        let ty = Type::I32.repeated(geometry.lanes());
        let size = if geometry.is_buffer || geometry.multisampled {
            self.compute(Spv::ImageQuerySize, ty, words![image])?
        } else {
            let level = self.operand(Slot::Is(Type::I32), ty, level.unwrap_or(0.into()))?;
            self.compute(Spv::ImageQuerySizeLod, ty, words![image, level])?
        };
        Ok(Arg::Computed(ty, size))
    }

    pub(super) fn image_extent(&mut self, wanted: ImageExtent, call: &Call) -> Result<Typed, Refusal> {
        let [image] = call.arguments()?;
        let geometry = self.geometry(image, "spirv.Image")?;
        let size = self.image_size(image, None).and_then(|size| self.arg(size))?;
        let lane = match (wanted, geometry.dimensions) {
            (ImageExtent::Width, _) => 0,
            (ImageExtent::Height, 2..) => 1,
            (ImageExtent::Depth, 3) => 2,
            (ImageExtent::Layers, layers) if geometry.arrayed => layers.into(),
            (ImageExtent::All, 2) if call.result == Type::I32.repeated(2) => {
                return self.compute(Spv::VectorShuffle, call.result, words![size, size, 0, 1]);
            }
            (ImageExtent::All, 3) if call.result == Type::I32.repeated(4) => {
                let (zeros, first_zero) = (self.value(Value::Zero(call.result))?, u32::from(geometry.lanes()));
                return self.compute(Spv::VectorShuffle, call.result, words![size, zeros, 0, 1, 2, first_zero]);
            }
            _ => return Err(no_overload()),
        };
        let extent = if geometry.lanes() == 1 { size } else { self.member(size, lane)? };
        self.resize(extent, Type::I32, call.result)
    }
}

impl<'a> Options<'a> {
    /// As a `__spirv_` function takes them: nothing, or a mask and its operands.
    fn given(args: &'a [Arg], extension: ImageOperands) -> Result<Self, Refusal> {
        let Some((mask, args)) = args.split_first() else { return Ok(Self { mask: extension, args }) };
        let mask = mask.constant().and_then(ImageOperands::from_bits).ok_or_else(no_overload)?;
        let is_explicit = mask.intersects(ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND);
        Ok(Self { mask: if is_explicit { mask } else { mask | extension }, args })
    }
}
