//! A Rust type as the host lays it out, read from debug information.

use spvd_interface::{Dim, Image, ImageFormat, Scalar};

use crate::debug_info::Node;

/// A type that is nested deeper is taken as bytes.
const MAX_DEPTH: u32 = 64;

#[derive(Clone, Debug)]
pub struct Layout {
    pub name: String,
    pub size: u32,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Bool,
    Scalar(Scalar),
    Vector(Scalar, u8),
    /// Of so many columns.
    Matrix(Box<Layout>, u8),
    /// With no length for a slice or a `RuntimeArray`.
    Array(Box<Layout>, Option<u32>),
    /// The fields that have a size, in the order of their offsets.
    Struct(Vec<Field>),
    /// An `UnsafeCell`.
    Cell(Box<Layout>),
    /// A union, or an enum with fields.
    Bytes,
    Pointer,
    Image(Image),
    SampledImage(Image),
    Sampler,
    TypedBuffer(Box<Layout>),
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub offset: u32,
    pub layout: Layout,
}

/// How glam's types start for each lane.
const LANES: [(&str, Scalar); 10] = [
    ("", Scalar::F32),
    ("D", Scalar::F64),
    ("I", Scalar::I32),
    ("U", Scalar::U32),
    ("I8", Scalar::I8),
    ("U8", Scalar::U8),
    ("I16", Scalar::I16),
    ("U16", Scalar::U16),
    ("I64", Scalar::I64),
    ("U64", Scalar::U64),
];

const SCALARS: [Scalar; 11] = {
    use Scalar::*;
    [I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64]
};

impl Layout {
    /// That of `T`, given the type `*const T`.
    pub fn of_pointee(pointer: Node) -> Result<Self, String> {
        Self::pointee(pointer, 0)
    }

    fn pointee(pointer: Node, depth: u32) -> Result<Self, String> {
        let first = pointer.children("elements").find(|member| member.text("name") == "data_ptr");
        let thin = first.and_then(|first| first.child("baseType")).unwrap_or(pointer);
        let pointee = Self::new(thin.child("baseType").ok_or("this type has no fixed size, and is no slice")?, depth)?;
        Ok(match first {
            Some(_) => Self { name: format!("[{}]", pointee.name), size: 0, kind: Kind::Array(pointee.into(), None) },
            None => pointee,
        })
    }

    fn new(node: Node, depth: u32) -> Result<Self, String> {
        let name = node.text("name").into_owned();
        let size = u32::try_from(node.number("size") / 8).map_err(|_| format!("`{name}` is larger than 4 GiB"))?;
        let inner = |node: Option<Node>| Self::new(node.ok_or("rustc's debug information is incomplete")?, depth + 1);
        let parameter = || node.children("templateParams").next().and_then(|parameter| parameter.child("type"));
        let home = node.scopes().skip(1).last().map(|root| root.text("name")).unwrap_or_default();
        let (plain, arguments) = name.split_once('<').unwrap_or((&name, ""));
        let kind = match (node.field("tag").unwrap_or(""), &*home, plain) {
            _ if depth > MAX_DEPTH => Kind::Bytes,
            _ if node.is("DIBasicType") => basic(&node.text("encoding"), size),
            ("DW_TAG_typedef" | "DW_TAG_enumeration_type", ..) => return inner(node.child("baseType")),
            ("DW_TAG_pointer_type", ..) => Kind::Pointer,
            ("DW_TAG_array_type", ..) => {
                let (element, length) = (
                    inner(node.child("baseType"))?,
                    node.children("elements").next().map_or(0, |it| it.number("count")),
                );
                return Ok(Self {
                    name: format!("[{}; {length}]", element.name),
                    size,
                    kind: Kind::Array(element.into(), Some(length as u32)),
                });
            }
            (_, "glam", _) if let Some(kind) = glam(plain, size) => kind,
            (_, "core", "UnsafeCell") => Kind::Cell(inner(parameter())?.into()),
            (_, "core", "MaybeUninit") => return inner(parameter()),
            (_, "spirv_std", "Sampler") => Kind::Sampler,
            (_, "spirv_std", "Image") => {
                Kind::Image(image(&inner(parameter())?, arguments).ok_or("Vulkan has no such image")?)
            }
            (_, "spirv_std", "SampledImage") => match inner(parameter())?.kind {
                Kind::Image(image) => Kind::SampledImage(image),
                _ => return Err("a `SampledImage` holds an image".into()),
            },
            (_, "spirv_std", "RuntimeArray") => Kind::Array(inner(parameter())?.into(), None),
            (_, "spirv_std", "TypedBuffer") => {
                let phantom = node.children("elements").last().and_then(|member| member.child("baseType"));
                let pointer = phantom.and_then(|phantom| phantom.children("templateParams").next()?.child("type"));
                Kind::TypedBuffer(
                    Self::pointee(pointer.ok_or("rustc's debug information is incomplete")?, depth + 1)?.into(),
                )
            }
            ("DW_TAG_structure_type", ..)
                if node.children("elements").all(|it| it.field("tag") == Some("DW_TAG_member")) =>
            {
                let field = |member: Node| {
                    let name = member.text("name").trim_start_matches("__").to_owned();
                    Ok(Field {
                        name,
                        offset: (member.number("offset") / 8) as u32,
                        layout: inner(member.child("baseType"))?,
                    })
                };
                let sized = node.children("elements").filter(|member| member.number("size") != 0);
                let mut fields = sized.map(field).collect::<Result<Vec<_>, String>>()?;
                fields.sort_by_key(|field| field.offset);
                match &fields[..] {
                    // Atomic types, `Wrapping` and the like.
                    [only] if home == "core" => return Ok(only.layout.clone()),
                    _ => Kind::Struct(fields),
                }
            }
            _ => Kind::Bytes,
        };
        Ok(Self { name, size, kind })
    }

    /// The number or vector that it wraps, if it is a newtype of one.
    pub fn without_wrappers(&self) -> &Self {
        let Kind::Struct(fields) = &self.kind else { return self };
        let inner = fields.as_array().map(|[only]: &[Field; 1]| only.layout.without_wrappers());
        inner.filter(|inner| matches!(inner.kind, Kind::Scalar(_) | Kind::Vector(..))).unwrap_or(self)
    }

    /// Whether `test` holds for it or for anything in it.
    pub fn contains(&self, test: &impl Fn(&Kind) -> bool) -> bool {
        test(&self.kind)
            || match &self.kind {
                Kind::Matrix(inner, _) | Kind::Array(inner, _) | Kind::Cell(inner) | Kind::TypedBuffer(inner) => {
                    inner.contains(test)
                }
                Kind::Struct(fields) => fields.iter().any(|field| field.layout.contains(test)),
                _ => false,
            }
    }
}

fn basic(encoding: &str, size: u32) -> Kind {
    let fits = |scalar: &Scalar| {
        scalar.bytes() == size
            && scalar.is_float() == (encoding == "DW_ATE_float")
            && scalar.is_signed_integer() == (encoding == "DW_ATE_signed")
    };
    if encoding == "DW_ATE_boolean" {
        Kind::Bool
    } else {
        SCALARS.into_iter().find(fits).map_or(Kind::Bytes, Kind::Scalar)
    }
}

/// Its vectors and matrices may be wrappers of SIMD registers, so their names tell more than their fields.
fn glam(name: &str, size: u32) -> Option<Kind> {
    let name = name.replace("Quat", "Vec4");
    let (prefix, rest) = name.split_at(name.find("Vec").or(name.find("Mat"))?);
    let lane = LANES.iter().find(|row| row.0 == prefix)?.1;
    let count = rest[3..].trim_end_matches('A').parse().ok().filter(|count| (2..=4).contains(count))?;
    let column =
        Layout { name: format!("{prefix}Vec{count}"), size: size / u32::from(count), kind: Kind::Vector(lane, count) };
    Some(if rest.starts_with("Vec") { column.kind } else { Kind::Matrix(column.into(), count) })
}

/// Debug information has constant parameters only in a type's name.
fn image(channel: &Layout, arguments: &str) -> Option<Image> {
    const UNKNOWN: u32 = 0;
    const NOT_SAMPLED: u32 = 2;
    let numbers = arguments.trim_end_matches('>').split(',').skip(1).map(|number| number.trim().parse().ok());
    let [dim, depth, arrayed, multisampled, sampled, format, _] = numbers.collect::<Option<Vec<u32>>>()?[..] else {
        return None;
    };
    let Kind::Scalar(channel) = channel.kind else { return None };
    let (dim, format) =
        (Dim::from_u32(dim)?, Some(ImageFormat::from_u32(format)?).filter(|&it| it != ImageFormat::Unknown));
    Some(Image {
        dim,
        channel: [Scalar::F32, Scalar::I32, Scalar::U32]
            [if channel.is_float() { 0 } else { 2 - usize::from(channel.is_signed_integer()) }],
        arrayed: arrayed != 0,
        multisampled: multisampled != 0,
        storage: dim != Dim::DimSubpassData && (sampled == NOT_SAMPLED || sampled == UNKNOWN && format.is_some()),
        format,
        attachment: None,
        depth: (depth < 2).then_some(depth == 1),
    })
}
