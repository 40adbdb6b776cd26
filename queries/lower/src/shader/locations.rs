//! Which locations and components an input or output takes.

use std::ops::Range;

use spvd_ir::{Refusal, refuse};

use crate::{Global, Key, Keys};

pub(super) struct LocationRange {
    locations: Range<u64>,
    components: Range<u64>,
    /// Which of the two sources of blending it is.
    index: u32,
}

impl LocationRange {
    pub fn new(
        keys: &Keys,
        ty: Key,
        location: u32,
        component: Option<u32>,
        index: Option<u32>,
    ) -> Result<Self, Refusal> {
        let locations = location.into()..location_count(keys, ty)?.saturating_add(location.into());
        Ok(Self { locations, components: components(keys, ty, component)?, index: index.unwrap_or(0) })
    }

    pub fn takes_several_locations(&self) -> bool {
        self.locations.end - self.locations.start > 1
    }

    /// The first location in which the two take the same component.
    pub fn shared_location(&self, other: &Self) -> Option<u64> {
        let shared = |a: &Range<u64>, b: &Range<u64>| (a.start.max(b.start)..a.end.min(b.end)).next();
        shared(&self.components, &other.components).filter(|_| self.index == other.index)?;
        shared(&self.locations, &other.locations)
    }
}

/// The 32-bit components that a variable takes of each of its locations, if it starts at `first`.
fn components(keys: &Keys, ty: Key, first: Option<u32>) -> Result<Range<u64>, Refusal> {
    let width = |scalar: Key| match keys[scalar] {
        Global::Int { bits, .. } | Global::Float { bits } => Some(u64::from(bits.div_ceil(32))),
        _ => None,
    };
    let (width, lanes) = match keys[ty] {
        Global::Array { element, .. } => return components(keys, element, first),
        Global::Vector { lane, length } => (width(lane), length.into()),
        _ => (width(ty), 1),
    };
    match (width, first.map(u64::from)) {
        (_, None) => Ok(0..width.map_or(4, |width| width * lanes)),
        (Some(width), Some(first)) if first % width == 0 && first + width * lanes <= 4 => {
            Ok(first..first + width * lanes)
        }
        _ => refuse!("only a scalar or a vector that fits the rest of its location can start at a Component"),
    }
}

fn location_count(keys: &Keys, ty: Key) -> Result<u64, Refusal> {
    Ok(match &keys[ty] {
        Global::Bool => refuse!("an input or output cannot have Booleans in an array or a struct"),
        Global::Vector { lane, length: 3.. }
            if matches!(keys[*lane], Global::Int { bits: 64, .. } | Global::Float { bits: 64 }) =>
        {
            2
        }
        Global::Array { element, length, .. } => location_count(keys, *element)?.saturating_mul(length.unwrap_or(1)),
        Global::Struct { members, .. } => {
            members.iter().try_fold(0, |sum, &member| Ok(location_count(keys, member)?.saturating_add(sum)))?
        }
        _ => 1,
    })
}
