//! The entry point that Vulkan sees. It reads the inputs, calls the user's function, and writes the outputs.

use std::{collections::BTreeSet, fmt::Write};

use spvd_interface::{BuiltIn, ExecutionMode, Interpolation, Variable, Varying};

use super::{
    Generated, Space, external, section,
    semantics::{self, Meaning, Side},
};
use crate::{
    Stage,
    adapt::{Direction, Function, Qualifiers},
    diagnostic::{Position, Result, fail},
    scopes::{Member, Scopes},
    types::{Length, Scalar, Type},
};

/// Of one side of a stage. No device has nearly as many.
const MAX_LOCATIONS: usize = 1024;

/// An input or an output that is no struct.
struct Leaf<'a> {
    at: Position,
    /// Without its index.
    semantic: &'a str,
    semantic_index: u32,
    /// As the user wrote it, unless it is inherited.
    name: String,
    meaning: Meaning,
    qualifiers: Qualifiers<'a>,
    /// The expressions for its scalars or vectors: several for an array or a matrix.
    slots: Vec<String>,
    scalar: Scalar,
    lanes: u8,
}

impl Leaf<'_> {
    fn location_count(&self) -> u32 {
        self.slots.len() as u32 * (self.scalar.stored().bytes() * u32::from(self.lanes)).div_ceil(16)
    }
}

pub(crate) fn wrap_entry(function: &Function, stage: Stage, scopes: &Scopes, generated: &mut Generated) -> Result<()> {
    let head @ Member { name, at, qualifiers, .. } = &function.head;
    let spell = |member: &Member| match scopes.spell(&member.ty) {
        Some(spelling) => Ok(spelling),
        None => fail!(member.at, "the type of this input or output is not declared, or has no fixed length"),
    };
    let [mut inputs, mut outputs] =
        [Side::Input, Side::Output].map(|side| Signature { scopes, stage, side, leaves: Vec::new() });
    let (mut locals, mut arguments) = (String::new(), Vec::new());
    if head.ty != Type::Void {
        spell(head)?;
        outputs.add(&head.ty, head, "result", &mut Inherited::default())?;
    }
    for (index, parameter) in function.signature.parameters.iter().map(|parameter| &parameter.member).enumerate() {
        let (local, direction) = (format!("argument{index}"), parameter.qualifiers.direction.unwrap_or_default());
        if parameter.qualifiers.is_uniform {
            fail!(
                parameter.at,
                "an entry point cannot have a `uniform` parameter; make `{}` a global variable",
                parameter.name
            );
        }
        _ = write!(locals, "{} {local}; ", spell(parameter)?);
        for (signature, skipped) in [(&mut inputs, Direction::Out), (&mut outputs, Direction::In)] {
            if direction != skipped {
                signature.add(&parameter.ty, parameter, &local, &mut Inherited::default())?;
            }
        }
        arguments.push(local);
    }

    let promised = outputs
        .leaves
        .iter()
        .filter_map(|leaf| if let Meaning::Depth(mode) = leaf.meaning { Some(mode) } else { None });
    let own_modes = qualifiers.modes.iter().copied().filter(|_| stage == Stage::Fragment);
    let mode = |mode: ExecutionMode| format!("__hlsl::execution_mode({}); ", mode as u32);
    let modes: String = own_modes.chain(promised).map(mode).collect();
    let threads = match (stage, qualifiers.threads) {
        (Stage::Compute, Some([x, y, z])) => format!("[numthreads({x}, {y}, {z})] "),
        (Stage::Compute, None) => fail!(*at, "a compute shader needs `[numthreads(X, Y, Z)]`"),
        _ => String::new(),
    };
    let (reads, writes) = (inputs.declare(generated)?, outputs.declare(generated)?);
    let result = if head.ty == Type::Void { String::new() } else { format!("{} result = ", spell(head)?) };
    let call = format!("{result}{}::{name}({}); ", function.path, arguments.join(", "));
    let body = format!("{modes}{}{locals}{reads}{call}{writes}", generated.preserving);
    let hidden = if generated.hides_wrappers { "__attribute__((nodebug)) " } else { "" };
    generated.symbols.push(((*name).to_owned(), *at));
    generated.lines.push((
        *at,
        format!("namespace __hlsl_entry {{ [shader(\"{stage}\")] {threads}{hidden}void {name}() {{ {body}}} }}"),
    ));
    Ok(())
}

/// What a struct says for all of its members.
#[derive(Default)]
struct Inherited<'a> {
    /// With the next index.
    semantic: Option<(&'a str, u32)>,
    location: Option<u32>,
    interpolation: Vec<Interpolation>,
}

/// One side of a stage.
struct Signature<'s, 'a> {
    scopes: &'s Scopes<'a>,
    stage: Stage,
    side: Side,
    leaves: Vec<Leaf<'a>>,
}

impl<'a> Signature<'_, 'a> {
    fn side_name(&self) -> &'static str {
        if self.side == Side::Input { "input" } else { "output" }
    }

    /// Adds what the expression `place` holds. It is `member`, or a base or an element of that.
    fn add(&mut self, ty: &Type, member: &Member<'a>, place: &str, inherited: &mut Inherited<'a>) -> Result<()> {
        let qualifiers = &member.qualifiers;
        let mut own = Inherited {
            semantic: inherited.semantic.or(qualifiers.semantic.map(|(semantic, _)| split_index(semantic))),
            location: qualifiers.location.or(inherited.location),
            interpolation: if qualifiers.interpolation.is_empty() {
                &inherited.interpolation
            } else {
                &qualifiers.interpolation
            }
            .clone(),
        };
        self.add_within(ty, member, place, &mut own)?;
        inherited.semantic = inherited.semantic.and(own.semantic);
        inherited.location = inherited.location.and(own.location);
        Ok(())
    }

    fn add_within(&mut self, ty: &Type, member: &Member<'a>, place: &str, inherited: &mut Inherited<'a>) -> Result<()> {
        let (element, lengths) = ty.without_arrays();
        let mut places = vec![place.to_owned()];
        let rows =
            if let Type::Matrix(matrix) = element { Some((".rows", Length::Fixed(matrix.rows.into()))) } else { None };
        for (field, length) in lengths.into_iter().map(|length| ("", length)).chain(rows) {
            let (Length::Fixed(length), room) = (length, MAX_LOCATIONS.saturating_sub(self.leaves.len())) else {
                fail!(member.at, "an array in a shader's {} needs a fixed length", self.side_name());
            };
            if places.len() * length as usize > room {
                fail!(
                    member.at,
                    "a shader's {}s take more locations than the limit of {MAX_LOCATIONS}",
                    self.side_name()
                );
            }
            places = places
                .iter()
                .flat_map(|place| (0..length).map(move |index| format!("{place}{field}[{index}]")))
                .collect();
        }
        let (scalar, lanes) = match *element {
            Type::Scalar(scalar) | Type::Enum(_, scalar) => (scalar, 1),
            Type::Vector(scalar, lanes) => (scalar, lanes),
            Type::Matrix(matrix) if matrix.columns == 1 && matrix.rows > 1 => {
                fail!(member.at, "a shader's {} cannot be a matrix of one column; make it a vector", self.side_name())
            }
            Type::Matrix(matrix) => (matrix.scalar, matrix.columns),
            Type::Struct(id) if self.scopes[id].is_complete && self.leaves.len() < MAX_LOCATIONS => {
                let definition = &self.scopes[id];
                for place in &places {
                    definition.bases.iter().try_for_each(|base| self.add_within(base, member, place, inherited))?;
                    for field in &definition.fields {
                        self.add(&field.ty, field, &format!("{place}.{}", field.name), inherited)?;
                    }
                }
                return Ok(());
            }
            _ => fail!(
                member.at,
                "a shader's {} must be made of numbers, and take at most {MAX_LOCATIONS} locations",
                self.side_name()
            ),
        };

        let written = member.qualifiers.semantic;
        let at = written.map_or(member.at, |(_, at)| at);
        let (semantic, semantic_index) = match (inherited.semantic, member.qualifiers.builtin) {
            (Some(semantic), _) => semantic,
            (None, Some(_)) => (member.name, 0),
            (None, None) => {
                fail!(at, "this {} needs a semantic, as in `{} : TEXCOORD0`", self.side_name(), member.name)
            }
        };
        let meaning =
            member.qualifiers.builtin.map(Meaning::BuiltIn).or(semantics::meaning(semantic, self.stage, self.side));
        let Some(meaning) = meaning else {
            fail!(at, "a {} shader has no {} `{semantic}`", self.stage, self.side_name())
        };
        let name = match written.filter(|(written, _)| split_index(written) == (semantic, semantic_index)) {
            Some((written, _)) => written.to_owned(),
            None => format!("{semantic}{semantic_index}"),
        };
        let is_same =
            |other: &Leaf| other.semantic.eq_ignore_ascii_case(semantic) && other.semantic_index == semantic_index;
        if self.leaves.iter().any(is_same) {
            fail!(at, "two {}s have the semantic `{name}`", self.side_name());
        }
        let qualifiers = Qualifiers {
            location: inherited.location,
            interpolation: inherited.interpolation.clone(),
            ..member.qualifiers.clone()
        };
        let leaf = Leaf { at, semantic, semantic_index, name, meaning, qualifiers, slots: places, scalar, lanes };
        inherited.semantic = Some((semantic, semantic_index.saturating_add(leaf.slots.len() as u32)));
        inherited.location = inherited.location.map(|location| location.saturating_add(leaf.location_count()));
        self.leaves.push(leaf);
        Ok(())
    }

    /// A leaf that names no location takes the first that leave it room.
    fn locations(&self) -> Result<Vec<Option<u32>>> {
        let given = |leaf: &Leaf| match leaf.meaning {
            Meaning::Plain => leaf.qualifiers.location,
            Meaning::Target => leaf.qualifiers.location.or(Some(leaf.semantic_index)),
            _ => None,
        };
        let span = |leaf: &Leaf, first: u32| {
            let index = leaf.qualifiers.index.unwrap_or(0);
            (first..first.saturating_add(leaf.location_count())).map(move |location| (location, index))
        };
        let (mut locations, mut taken) = (self.leaves.iter().map(given).collect::<Vec<_>>(), BTreeSet::new());
        for (leaf, first) in self.leaves.iter().zip(&locations).filter_map(|(leaf, first)| Some((leaf, (*first)?))) {
            if let Some((location, _)) = span(leaf, first).find(|&location| !taken.insert(location)) {
                fail!(leaf.at, "two {}s are at location {location}", self.side_name());
            }
        }
        for (leaf, location) in self.leaves.iter().zip(&mut locations) {
            if location.is_none() && leaf.meaning == Meaning::Plain {
                *location = (0..).find(|&first| span(leaf, first).all(|location| !taken.contains(&location)));
                taken.extend(location.iter().flat_map(|&first| span(leaf, first)));
            }
        }
        Ok(locations)
    }

    /// Declares the variables, and gives the statements that read or write them.
    fn declare(&self, generated: &mut Generated) -> Result<String> {
        let mut statements = String::new();
        for (leaf, location) in self.leaves.iter().zip(self.locations()?) {
            let builtin = match leaf.meaning {
                Meaning::BuiltIn(BuiltIn::ClipDistance | BuiltIn::CullDistance) => continue,
                Meaning::BuiltIn(BuiltIn::BaryCoordKHR)
                    if leaf.qualifiers.interpolation.contains(&Interpolation::NoPerspective) =>
                {
                    Some(BuiltIn::BaryCoordNoPerspKHR)
                }
                Meaning::BuiltIn(builtin) => Some(builtin),
                Meaning::Depth(_) => Some(BuiltIn::FragDepth),
                Meaning::Plain | Meaning::Target => None,
            };
            let own = (if leaf.scalar == Scalar::Bool { Scalar::Uint } else { leaf.scalar }, leaf.lanes);
            let (scalar, lanes) = builtin.map_or(own, semantics::builtin_type);
            if builtin.is_some()
                && (leaf.slots.len() > 1 || leaf.lanes > lanes || self.side == Side::Output && leaf.lanes < lanes)
            {
                fail!(leaf.at, "`{}` must have {lanes} component{}", leaf.semantic, if lanes == 1 { "" } else { "s" });
            }
            let varying = Varying {
                name: format!("{}.var.{}", if self.side == Side::Input { "in" } else { "out" }, leaf.name),
                builtin,
                location,
                index: leaf.qualifiers.index,
                signed: scalar.stored().is_signed_integer(),
                interpolation: self.interpolation(leaf, builtin),
                ..Varying::default()
            };
            let is_array = leaf.slots.len() > 1 || builtin == Some(BuiltIn::SampleMask);
            statements +=
                &self.variable(leaf.at, varying, &Type::vector(scalar, lanes), is_array, &leaf.slots, generated);
        }
        // Each kind of distance is one array, in the order of the semantics' indices.
        for builtin in [BuiltIn::ClipDistance, BuiltIn::CullDistance] {
            let mut leaves: Vec<_> =
                self.leaves.iter().filter(|leaf| leaf.meaning == Meaning::BuiltIn(builtin)).collect();
            leaves.sort_by_key(|leaf| leaf.semantic_index);
            let lanes = |leaf: &Leaf, slot: &str| {
                "xyzw".chars().take(leaf.lanes.into()).map(|lane| format!("{slot}.{lane}")).collect::<Vec<_>>()
            };
            let slots: Vec<_> =
                leaves.iter().flat_map(|leaf| leaf.slots.iter().flat_map(|slot| lanes(leaf, slot))).collect();
            if let Some(first) = leaves.first() {
                let varying = Varying { name: format!("{builtin:?}"), builtin: Some(builtin), ..Varying::default() };
                statements += &self.variable(first.at, varying, &Type::Scalar(Scalar::Float), true, &slots, generated);
            }
        }
        Ok(statements)
    }

    /// A struct may serve as a vertex shader's input too, where its modifiers mean nothing.
    fn interpolation(&self, leaf: &Leaf, builtin: Option<BuiltIn>) -> Vec<Interpolation> {
        let applies = |modifier: &Interpolation| match (self.stage, self.side, builtin) {
            (Stage::Vertex, Side::Output, None) | (Stage::Fragment, Side::Input, None) => true,
            (
                Stage::Fragment,
                Side::Input,
                Some(BuiltIn::FragCoord | BuiltIn::BaryCoordKHR | BuiltIn::BaryCoordNoPerspKHR),
            ) => {
                matches!(modifier, Interpolation::Centroid | Interpolation::Sample)
            }
            _ => false,
        };
        leaf.qualifiers.interpolation.iter().copied().filter(applies).collect()
    }

    fn variable(
        &self,
        at: Position,
        varying: Varying,
        ty: &Type,
        is_array: bool,
        slots: &[String],
        generated: &mut Generated,
    ) -> String {
        let (name, ty) =
            (format!("__hlsl_varying{}", generated.symbols.len()), self.scopes.spell(ty).unwrap_or_default());
        // That a pixel shader has one of these makes it run for each sample, so it must stay even if it is not read.
        let must_stay =
            varying.builtin == Some(BuiltIn::SampleId) || varying.interpolation.contains(&Interpolation::Sample);
        let (space, description) = match self.side {
            Side::Input => (Space::Input, Variable::Input(varying)),
            Side::Output => (Space::Output, Variable::Output(varying)),
        };
        let declarator = if is_array { format!("{name}[{}]", slots.len()) } else { name.clone() };
        let constant = if self.side == Side::Input { "const " } else { "" };
        generated
            .lines
            .push((at, external(&format!("{constant}{ty}"), space, &declarator, &name, Some(&section(&description)))));
        generated.symbols.push((name.clone(), at));

        let mut statements =
            if must_stay { format!("__hlsl::declare(__builtin_addressof({name})); ") } else { String::new() };
        for (index, slot) in slots.iter().enumerate() {
            let element = if is_array { format!("{name}[{index}]") } else { name.clone() };
            _ = match self.side {
                Side::Input => write!(statements, "{slot} = (__hlsl::Plain<decltype({slot})>){element}; "),
                Side::Output => write!(statements, "{element} = ({ty}){slot}; "),
            };
        }
        statements
    }
}

/// `TEXCOORD3` is `TEXCOORD` and 3.
fn split_index(semantic: &str) -> (&str, u32) {
    let name = semantic.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (name, semantic[name.len()..].parse().unwrap_or(0))
}
