//! Sampling, gathering, fetching and asking for sizes.

use rspirv::spirv::{Capability, Dim, ImageOperands, Op as Spv};
use spvd_ir::{Inst, Intrinsic, Refusal, Type, Value, refuse};

use super::{checks::expect, images::ImageType};
use crate::{
    Global, Word,
    code::words,
    writer::{Operands, Typed, Writer, Written},
};

/// An argument that follows the image, the sampler and the coordinate.
#[derive(Clone, Copy, PartialEq)]
enum Argument {
    Reference,
    Component,
    Bias,
    Level,
    /// No argument: the level is zero.
    TopLevel,
    /// Two arguments.
    Gradients,
    Offset,
    /// The least level.
    Clamp,
}

/// What a size query gives after the sizes.
#[derive(Clone, Copy, PartialEq)]
enum Count {
    Nothing,
    Levels,
    Samples,
}

#[derive(Clone, Copy)]
enum Operation {
    /// The arguments stand in the order that SPIR-V wants too.
    Sample(Spv, &'static [Argument]),
    /// Which of the two results of `OpImageQueryLod`.
    LevelOfDetail(u32),
    /// At a level or, if the image is multisampled, of a sample.
    Fetch,
    /// So many sizes.
    Size(u16, Count),
}

use Argument::*;
use Operation::*;

const INTRINSICS: [(Intrinsic, Operation); 28] = [
    (Intrinsic::Sample, Sample(Spv::ImageSampleImplicitLod, &[Offset])),
    (Intrinsic::SampleClamp, Sample(Spv::ImageSampleImplicitLod, &[Offset, Clamp])),
    (Intrinsic::SampleBias, Sample(Spv::ImageSampleImplicitLod, &[Bias, Offset])),
    (Intrinsic::SampleBiasClamp, Sample(Spv::ImageSampleImplicitLod, &[Bias, Offset, Clamp])),
    (Intrinsic::SampleLevel, Sample(Spv::ImageSampleExplicitLod, &[Level, Offset])),
    (Intrinsic::SampleGrad, Sample(Spv::ImageSampleExplicitLod, &[Gradients, Offset])),
    (Intrinsic::SampleGradClamp, Sample(Spv::ImageSampleExplicitLod, &[Gradients, Offset, Clamp])),
    (Intrinsic::SampleCmp, Sample(Spv::ImageSampleDrefImplicitLod, &[Reference, Offset])),
    (Intrinsic::SampleCmpClamp, Sample(Spv::ImageSampleDrefImplicitLod, &[Reference, Offset, Clamp])),
    (Intrinsic::SampleCmpBias, Sample(Spv::ImageSampleDrefImplicitLod, &[Reference, Bias, Offset])),
    (Intrinsic::SampleCmpBiasClamp, Sample(Spv::ImageSampleDrefImplicitLod, &[Reference, Bias, Offset, Clamp])),
    (Intrinsic::SampleCmpGrad, Sample(Spv::ImageSampleDrefExplicitLod, &[Reference, Gradients, Offset])),
    (Intrinsic::SampleCmpGradClamp, Sample(Spv::ImageSampleDrefExplicitLod, &[Reference, Gradients, Offset, Clamp])),
    (Intrinsic::SampleCmpLevel, Sample(Spv::ImageSampleDrefExplicitLod, &[Reference, Level, Offset])),
    (Intrinsic::SampleCmpLevelZero, Sample(Spv::ImageSampleDrefExplicitLod, &[Reference, TopLevel, Offset])),
    (Intrinsic::Gather, Sample(Spv::ImageGather, &[Component, Offset])),
    (Intrinsic::GatherCmp, Sample(Spv::ImageDrefGather, &[Reference, Offset])),
    (Intrinsic::CalculateLod, LevelOfDetail(0)),
    (Intrinsic::CalculateLodUnclamped, LevelOfDetail(1)),
    (Intrinsic::Fetch, Fetch),
    (Intrinsic::DimensionsX, Size(1, Count::Nothing)),
    (Intrinsic::DimensionsXy, Size(2, Count::Nothing)),
    (Intrinsic::DimensionsXyz, Size(3, Count::Nothing)),
    (Intrinsic::DimensionsLevelsX, Size(1, Count::Levels)),
    (Intrinsic::DimensionsLevelsXy, Size(2, Count::Levels)),
    (Intrinsic::DimensionsLevelsXyz, Size(3, Count::Levels)),
    (Intrinsic::DimensionsSamplesXy, Size(2, Count::Samples)),
    (Intrinsic::DimensionsSamplesXyz, Size(3, Count::Samples)),
];

pub(super) fn write(writer: &mut Writer, intrinsic: Intrinsic, call: &Inst) -> Option<Written> {
    let operation = intrinsic.find_in(&INTRINSICS)?;
    Some(writer.texture(operation, call).map(Some))
}

impl Writer<'_> {
    fn texture(&mut self, operation: Operation, call: &Inst) -> Result<Typed, Refusal> {
        let image = self.image_type(call.args[0])?;
        match operation {
            Sample(op, arguments) => self.sample(op, arguments, image, call),
            LevelOfDetail(which) => self.level_of_detail(which, image, call),
            Fetch => self.fetch(image, call),
            Size(sizes, count) => self.size(sizes, count, image, call),
        }
    }

    /// Combines the image with the call's sampler.
    fn with_sampler(&mut self, image: ImageType, call: &Inst) -> Result<Typed, Refusal> {
        if !image.has_levels() {
            refuse!("a buffer, a writable texture or a multisampled one cannot be used with a sampler");
        }
        if image.has_sampler && self.type_of(call.args[1]) == self.type_of(call.args[0]) {
            return self.value(call.args[0]);
        }
        let (loaded, sampler) = (self.image_value(call.args[0])?, self.value(call.args[1])?);
        expect(matches!(self.cx.global(sampler.ty), Global::Other { op: Spv::TypeSampler, .. }))?;
        let operands = words![loaded.ty].into();
        let ty = self.cx.key(Global::Other { op: Spv::TypeSampledImage, ty: None, operands, decorations: [].into() });
        let combined = self.op(Spv::SampledImage, ty, words![loaded, sampler]);
        self.inherit_non_uniform(combined.id, &call.args[..2]);
        Ok(combined)
    }

    fn sample(&mut self, op: Spv, arguments: &[Argument], image: ImageType, call: &Inst) -> Result<Typed, Refusal> {
        let (gathers, compares) = (matches!(op, Spv::ImageGather | Spv::ImageDrefGather), arguments[0] == Reference);
        if gathers && !matches!(image.dim, Dim::Dim2D | Dim::DimCube) || compares && image.dim == Dim::Dim3D {
            refuse!(
                "Vulkan cannot {} a texture of this dimension",
                if gathers { "gather from" } else { "compare with" }
            );
        }
        expect(self.argument_type(call, 2) == image.coordinate(Type::F32))?;
        let mut operands = Operands::from_iter(words![self.with_sampler(image, call)?, self.value(call.args[2])?]);

        let (mut given, mut mask, mut optional) = (call.args[3..].iter().copied(), ImageOperands::empty(), Vec::new());
        for &argument in arguments {
            let (flag, ty, count) = match argument {
                Reference => (None, Type::F32, 1),
                Component => (None, Type::I32, 1),
                Bias => (Some(ImageOperands::BIAS), Type::F32, 1),
                Level => (Some(ImageOperands::LOD), Type::F32, 1),
                Gradients => (Some(ImageOperands::GRAD), Type::F32.repeated(image.axes()), 2),
                Clamp => (Some(ImageOperands::MIN_LOD), Type::F32, 1),
                TopLevel => {
                    mask |= ImageOperands::LOD;
                    optional.push(Value::zero(Type::F32));
                    continue;
                }
                Offset => {
                    if let Some(offset) = given.next().filter(|offset| !offset.is_zero() && !offset.is_undef()) {
                        mask |= self.offset_kind(offset, image, gathers)?;
                        optional.push(offset);
                    }
                    continue;
                }
            };
            let values: Vec<_> = given.by_ref().take(count).filter(|&value| self.type_of(value) == ty).collect();
            expect(values.len() == count)?;
            match flag {
                Some(flag) => {
                    mask |= flag;
                    optional.extend(values);
                }
                None if argument == Component && !matches!(values[0], Value::Int(_, 0..4)) => {
                    refuse!("the channel to gather must be a constant from 0 to 3")
                }
                None => operands.extend(self.ids(&values)?),
            }
        }
        expect(given.next().is_none())?;
        if mask.contains(ImageOperands::MIN_LOD) {
            self.cx.needs.capability(Capability::MinLod);
        }
        operands.extend(self.image_operands(mask, &optional)?);
        let count = if compares && !gathers { 1 } else { 4 };
        let ty = image.channels(&mut self.cx, count)?;
        self.read_texels(op, ty, operands, call.ty, |this, channels| this.channels_as(image, channels, count, call.ty))
    }

    fn offset_kind(&mut self, offset: Value, image: ImageType, gathers: bool) -> Result<ImageOperands, Refusal> {
        if image.dim == Dim::DimCube {
            refuse!("a cube texture cannot be read with an offset");
        }
        expect(self.type_of(offset) == Type::I32.repeated(image.axes()))?;
        if offset.is_constant() {
            return Ok(ImageOperands::CONST_OFFSET);
        }
        if !gathers {
            refuse!(
                "Vulkan can sample a texture only with an offset that is a constant; if it comes from a loop's counter, mark the loop `[unroll]` and optimise, or else add the offset to the coordinate"
            );
        }
        self.cx.needs.capability(Capability::ImageGatherExtended);
        Ok(ImageOperands::OFFSET)
    }

    fn image_operands(&mut self, mask: ImageOperands, values: &[Value]) -> Result<Operands, Refusal> {
        let mask = (!mask.is_empty()).then_some(Word::Literal(mask.bits()));
        let mut operands = Operands::from_iter(mask);
        for &value in values {
            operands.push(self.signed_if_negative(value)?);
        }
        Ok(operands)
    }

    /// Khronos's validation layers read an offset by its type's signedness.
    fn signed_if_negative(&mut self, value: Value) -> Result<Word, Refusal> {
        let (ty, pool) = (self.type_of(value), self.cx.pool);
        let lane = |index: u16| if ty.is_vector() { pool.constant_member(value, index.into()) } else { Some(value) };
        if !value.is_constant()
            || !(0..ty.lanes()).any(|index| lane(index).and_then(Value::as_signed).is_some_and(i64::is_negative))
        {
            return self.value(value).map(Word::from);
        }
        let lane = self.cx.key(Global::Int { bits: 32, signed: true });
        let ty = if ty.is_vector() { self.cx.key(Global::Vector { lane, length: ty.lanes() }) } else { lane };
        self.cx.constant_as(value, ty).map(Word::Global)
    }

    fn level_of_detail(&mut self, which: u32, image: ImageType, call: &Inst) -> Result<Typed, Refusal> {
        let coordinate = self.argument_type(call, 2);
        let is_position = coordinate.lane() == Type::F32 && coordinate.lanes() >= image.axes();
        expect(is_position && call.args.len() == 3 && call.ty == Type::F32)?;
        self.cx.needs.capability(Capability::ImageQuery);
        let operands = words![self.with_sampler(image, call)?, self.value(call.args[2])?];
        let (float, pair) = (self.cx.ty(Type::F32)?, self.cx.ty(Type::F32.repeated(2))?);
        let both = self.op(Spv::ImageQueryLod, pair, operands);
        Ok(self.op(Spv::CompositeExtract, float, words![both, which]))
    }

    fn fetch(&mut self, image: ImageType, call: &Inst) -> Result<Typed, Refusal> {
        if image.dim == Dim::DimCube {
            refuse!("a cube texture can only be sampled");
        }
        let (position, offset) = (image.coordinate(Type::I32), Type::I32.repeated(image.axes()));
        self.expect_types(call, call.ty, &[self.argument_type(call, 0), position, Type::I32, offset])?;
        expect(image.dim != Dim::DimSubpassData || call.args[1].is_zero() && call.args[3].is_zero())?;
        let mut coordinate = self.value(call.args[1])?;
        if !call.args[3].is_zero() {
            // Adding the offset works for any value, which an image operand does not.
            let mut offset = self.value(call.args[3])?;
            if image.is_arrayed {
                let same_layer = self.cx.u32(0);
                offset = self.op(Spv::CompositeConstruct, coordinate.ty, words![offset, same_layer]);
            }
            coordinate = self.op(Spv::IAdd, coordinate.ty, words![coordinate, offset]);
        }
        let operands = Operands::from_iter(words![self.image_value(call.args[0])?, coordinate]);
        self.fetch_texel(image, operands, call.args[2], call.ty, |this, texel| {
            this.channels_as(image, texel, 4, call.ty)
        })
    }

    /// Turns `count` of the image's channels into a `wanted`.
    fn channels_as(&mut self, image: ImageType, channels: Typed, count: u16, wanted: Type) -> Result<Typed, Refusal> {
        let natural = image.channel.repeated(wanted.lanes());
        expect(wanted.lanes() <= count && (count == 4 || image.channel.is_float()))?;
        let channels = if count == 4 { self.texel_as(image, channels, natural)? } else { channels };
        let ty = self.cx.ty(wanted)?;
        expect(channels.ty == ty || wanted.is_float() && image.channel.is_float())?;
        Ok(if channels.ty == ty { channels } else { self.op(Spv::FConvert, ty, words![channels]) })
    }

    fn size(&mut self, wanted: u16, count: Count, image: ImageType, call: &Inst) -> Result<Typed, Refusal> {
        // A cube's faces are squares.
        let known = image.axes() - u16::from(image.dim == Dim::DimCube) + u16::from(image.is_arrayed);
        let params = &[self.argument_type(call, 0), Type::I32][..1 + usize::from(count == Count::Levels)];
        self.expect_types(call, Type::I32.repeated(wanted + u16::from(count != Count::Nothing)), params)?;
        expect(wanted <= known && (count != Count::Samples || image.is_multisampled))?;
        self.cx.needs.capability(Capability::ImageQuery);

        let (loaded, word, ty) =
            (self.image_value(call.args[0])?, self.cx.ty(Type::I32)?, self.cx.ty(Type::I32.repeated(known))?);
        let mut sizes = if image.has_levels() {
            let level = self.value(call.args.get(1).copied().unwrap_or(Value::i32(0)))?;
            self.op(Spv::ImageQuerySizeLod, ty, words![loaded, level])
        } else {
            self.op(Spv::ImageQuerySize, ty, words![loaded])
        };
        if wanted < known {
            let ty = self.cx.ty(Type::I32.repeated(wanted))?;
            sizes = match wanted {
                1 => self.op(Spv::CompositeExtract, ty, words![sizes, 0]),
                _ => self.op(Spv::VectorShuffle, ty, words![sizes, sizes, 0, 1]),
            };
        }
        let count = match count {
            Count::Nothing => return Ok(sizes),
            Count::Levels if image.has_levels() => self.op(Spv::ImageQueryLevels, word, words![loaded]),
            Count::Levels => self.value(Value::i32(1))?,
            Count::Samples => self.op(Spv::ImageQuerySamples, word, words![loaded]),
        };
        let ty = self.cx.ty(call.ty)?;
        Ok(self.op(Spv::CompositeConstruct, ty, words![sizes, count]))
    }
}
