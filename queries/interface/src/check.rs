//! What a description must keep to, so that the compiler need not ask again.

use crate::{Descriptor, Dim, Image, Member, Resource, Scalar, Type, Variable};

/// SPIR-V's universal limit.
const MAX_MEMBERS: usize = 16383;
const MAX_BYTES: u64 = i32::MAX as u64;

type Checked<T = ()> = Result<T, String>;

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(otherwise()) }
}

/// The room that a type takes, up to the end of its last scalar.
struct Extent {
    host: u64,
    source: u64,
    /// The size of its widest scalar.
    align: u64,
}

impl Variable {
    pub(crate) fn check(&self) -> Checked {
        self.contents().map_or(Ok(()), |contents| contents.check(false))?;
        match self {
            Self::Workgroup(_) | Self::TaskPayload(_) => Ok(()),
            Self::Input(varying) | Self::Output(varying) => {
                require(varying.builtin.is_some() != varying.location.is_some(), || {
                    "an input or output needs either a location or a builtin".into()
                })?;
                require(varying.index.is_none_or(|index| index < 2), || "the index of an output is 0 or 1".into())
            }
            Self::PushConstants(block) => block.contents.check(false),
            Self::Resource(Resource { descriptor, .. }) => match descriptor {
                Descriptor::UniformBuffer(contents) => contents.check(false),
                Descriptor::StorageBuffer { contents, .. } => contents.check(true),
                Descriptor::Image(Image { dim, attachment, storage, .. }) => {
                    let is_subpass = *dim == Dim::DimSubpassData;
                    require(attachment.is_some() == is_subpass && !(is_subpass && *storage), || {
                        "a subpass input needs an attachment and cannot be written, and no other image has one".into()
                    })
                }
                Descriptor::SampledImage(image) => {
                    let has_texels_only = matches!(image.dim, Dim::DimSubpassData | Dim::DimBuffer);
                    require(!image.storage && !has_texels_only && image.attachment.is_none(), || {
                        "a storage image, a texel buffer or a subpass input cannot have a sampler".into()
                    })
                }
                Descriptor::Sampler => Ok(()),
            },
        }
    }
}

impl Type {
    /// `may_be_open` says whether it may be, or end in, an array of no length.
    pub(crate) fn check(&self, may_be_open: bool) -> Checked {
        let last = match self {
            Self::Struct { members, .. } => members.last().map(|member| &member.ty),
            whole => Some(whole),
        };
        let extent = self.extent(last.filter(|_| may_be_open))?;
        require(extent.host != 0, || "a buffer must hold some data".into())
    }

    /// `open` is the one type that may be an array of no length.
    fn extent(&self, open: Option<&Self>) -> Checked<Extent> {
        let lanes = |scalar: Scalar, count: u8| {
            require((2..=4).contains(&count), || "a vector or a matrix has 2 to 4 elements each way".into())?;
            Ok::<_, String>(u64::from(scalar.bytes()) * u64::from(count))
        };
        let extent = match *self {
            Self::Scalar(scalar) => [scalar.bytes().into(); 3],
            Self::Vector(scalar, count) => [lanes(scalar, count)?, lanes(scalar, count)?, scalar.bytes().into()],
            Self::Matrix { scalar, columns, rows, row_major, stride, source_stride } => {
                require(scalar.is_float(), || "a matrix is of floats".into())?;
                let (column, row, align) = (lanes(scalar, rows)?, lanes(scalar, columns)?, scalar.bytes().into());
                let (line, lines) = if row_major { (row, rows) } else { (column, columns) };
                let source = span(column, columns.into(), source_stride.unwrap_or(stride), 1)?;
                [span(line, lines.into(), stride, align)?, source, align]
            }
            Self::Array { ref element, length, stride, source_stride } => {
                require(
                    length.map_or(open.is_some_and(|open| std::ptr::eq(open, self)), |length| length != 0),
                    || "an array needs a length, unless it ends a storage buffer".into(),
                )?;
                let (Extent { host, source, align }, count) = (element.extent(None)?, length.unwrap_or(1));
                require(host != 0, || "an array's elements must hold some data".into())?;
                [span(host, count, stride, align)?, span(source, count, source_stride.unwrap_or(stride), 1)?, align]
            }
            Self::Struct { ref members, .. } => return struct_extent(members, open),
        };
        let [host, source, align] = extent;
        Ok(Extent { host, source, align })
    }
}

fn span(element: u64, count: u32, stride: u32, align: u64) -> Checked<u64> {
    let stride = u64::from(stride);
    require(stride >= element && stride.is_multiple_of(align), || {
        format!("a stride of {stride} does not fit elements of {element} bytes that are aligned to {align}")
    })?;
    require(stride * u64::from(count) <= MAX_BYTES, || "a buffer must be smaller than 2 GiB".into())?;
    Ok(stride * u64::from(count - 1) + element)
}

fn struct_extent(members: &[Member], open: Option<&Type>) -> Checked<Extent> {
    require(members.len() <= MAX_MEMBERS, || {
        format!("a struct has more members than SPIR-V's limit of {MAX_MEMBERS}")
    })?;
    let (mut whole, mut ranges) = (Extent { host: 0, source: 0, align: 1 }, Vec::new());
    for Member { name, offset, source_offset, ty } in members {
        let (Extent { host, source, align }, start) = (ty.extent(open)?, u64::from(*offset));
        let source_start = u64::from(source_offset.unwrap_or(*offset));
        require(host != 0, || format!("`{name}` must hold some data"))?;
        require(start.is_multiple_of(align), || {
            format!("`{name}` is at offset {start}, and must be aligned to {align}")
        })?;
        require(source_start >= whole.source, || format!("in the IR, `{name}` must follow the member before it"))?;
        let is_open = matches!(ty, Type::Array { length: None, .. });
        // Vulkan counts the padding at the end of an array or a struct as its own, up to the alignment of its scalars.
        ranges.push((start, if is_open { u64::MAX } else { (start + host).next_multiple_of(align) }, name));
        whole =
            Extent { host: whole.host.max(start + host), source: source_start + source, align: whole.align.max(align) };
    }
    require(whole.host.max(whole.source) <= MAX_BYTES, || "a buffer must be smaller than 2 GiB".into())?;
    ranges.sort();
    match ranges.array_windows().find(|[first, second]| first.1 > second.0) {
        Some([first, second]) => Err(format!("`{}` at offset {} overlaps `{}`", second.2, second.0, first.2)),
        None => Ok(whole),
    }
}
