//! Whether a block is laid out by the rules that every Vulkan 1.1 device takes.

use crate::Type;

/// The size of a vector register, to which a uniform buffer aligns its arrays and structs.
pub const EXTENDED: u64 = 16;
/// For any other block.
pub const BASE: u64 = 1;

/// What the rules make of a type.
#[derive(Clone, Copy)]
struct Extent {
    size: u64,
    align: u64,
}

/// The bytes of a register at which something can start, with a bit for each.
#[derive(Clone, Copy)]
struct Starts(u16);

impl Starts {
    const ALIGNED: Self = Self(1);

    fn moved(self, bytes: u64) -> Self {
        Self(self.0.rotate_left((bytes % EXTENDED) as u32))
    }

    fn of_elements(self, length: Option<u64>, stride: u64) -> Self {
        let indices = 0..length.unwrap_or(EXTENDED).min(EXTENDED);
        Self(indices.fold(0, |all, index| all | self.moved(index.wrapping_mul(stride)).0))
    }

    /// Whether so many bytes may cross from one register into the next needlessly.
    fn straddle(self, size: u64) -> bool {
        (1..EXTENDED).any(|start| self.0 >> start & 1 != 0 && start + size > EXTENDED)
    }
}

/// Arrays, structs and matrices are aligned to at least `least`.
pub fn is_standard(block: &Type, least: u64) -> bool {
    extent(block, Starts::ALIGNED, least).is_some()
}

fn vector(lane: u64, count: u64) -> Extent {
    Extent { size: lane * count, align: lane * count.next_power_of_two() }
}

fn repeated(element: Extent, length: u64, stride: u64, least: u64) -> Option<Extent> {
    let (align, before_last) = (element.align.max(least), stride.saturating_mul(length.saturating_sub(1)));
    stride.is_multiple_of(align).then_some(Extent { size: before_last.saturating_add(element.size), align })
}

/// Nothing if it breaks a rule.
fn extent(ty: &Type, starts: Starts, least: u64) -> Option<Extent> {
    match *ty {
        Type::Scalar(scalar) => Some(vector(scalar.size().into(), 1)),
        Type::Vector { element, count } => Some(vector(element.size().into(), count.into())),
        Type::Matrix { element, rows, columns, stride, row_major } => {
            let (lanes, vectors) = if row_major { (columns, rows) } else { (rows, columns) };
            repeated(vector(element.size().into(), lanes.into()), vectors.into(), stride.into(), least)
        }
        Type::Array { ref element, length, stride } => {
            repeated(extent(element, starts.of_elements(length, stride), least)?, length.unwrap_or(1), stride, least)
        }
        Type::Struct { ref members, .. } => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by_key(|member| member.offset);
            let (mut whole, mut free) = (Extent { size: 0, align: least }, 0);
            for member in members {
                let (Extent { size, align }, offset) =
                    (extent(&member.ty, starts.moved(member.offset), least)?, member.offset);
                let end = offset.saturating_add(size);
                let is_placed = match member.ty {
                    // A vector needs only its lanes' alignment, but must not straddle a register needlessly.
                    Type::Vector { .. } => !starts.moved(offset).straddle(size),
                    _ => offset.is_multiple_of(align),
                };
                (is_placed && offset >= free).then_some(())?;
                let is_padded = matches!(member.ty, Type::Array { .. } | Type::Struct { .. } | Type::Matrix { .. });
                free = if is_padded { end.checked_next_multiple_of(align)? } else { end };
                whole = Extent { size: end, align: whole.align.max(align) };
            }
            Some(whole)
        }
        // A device address.
        _ => Some(vector(8, 1)),
    }
}
