//! A function's definition: its names, blocks, attachments and debug records.
//!
//! The text numbers the unnamed parameters first, as LLVM does, then all blocks, and then all results.

use crate::{
    bitstream::{Block, BlockKind, Contents, Record},
    error::{Error, Result},
    globals::Global,
    instructions::{Flow, Writer},
    module::Module,
    text::{Name, put},
    types::{MISMATCH, Type},
};

mod code {
    pub const BLOCK_COUNT: u64 = 1;
    pub const SAME_LOCATION: u64 = 33;
    pub const LOCATION: u64 = 35;
    pub const BUNDLE: u64 = 55;
    pub const BLOCK_ADDRESS_USERS: u64 = 60;
    pub const DEBUG_VALUE: u64 = 61;
    pub const DEBUG_DECLARE: u64 = 62;
    pub const DEBUG_ASSIGN: u64 = 63;
    /// Names its value directly, not through metadata.
    pub const DEBUG_PLAIN_VALUE: u64 = 64;
    pub const DEBUG_LABEL: u64 = 65;
    pub const DEBUG_DECLARE_VALUE: u64 = 66;
}

/// The record of a table of names that names a value, not a block.
const VALUE_NAME: u64 = 1;

pub(crate) fn write(module: &mut Module, global: &Global, block: Block) -> Result<()> {
    let contents = module.stream.read(block)?;
    let (values, metadata, first_param) = (module.values.mark(), module.metadata.mark(), module.values.next_id());
    let first_block = add_params(module, global, &contents)?;
    let blocks = match contents.records().next() {
        Some(Record { code: code::BLOCK_COUNT, operands: &[count], .. }) if count < contents.records().len() as u64 => {
            count
        }
        _ => return Err(Error::Damaged("a function's count of blocks is wrong")),
    };
    module.read_constants(&contents)?;
    module.values.start_results(first_block + blocks);
    module.read_metadata(&contents)?;
    let attachments = contents.blocks(BlockKind::ATTACHMENTS).next().map(|block| module.stream.read(block));
    let attachments = attachments.transpose()?.unwrap_or_default();
    // An instruction's record starts with its index, so only the function's own has an even length.
    let (own, of_instructions): (Vec<_>, Vec<_>) =
        attachments.records().map(|record| record.operands).partition(|operands| operands.len() % 2 == 0);

    module.out.push("\ndefine");
    global.write_signature(module, Some(first_param))?;
    own.iter().try_for_each(|pairs| module.metadata.write_attachments(pairs, " ", &mut module.out))?;
    module.out.push(" {");
    write_body(Writer::new(module, first_block, blocks), &contents, &of_instructions)?;
    module.out.push("\n}\n");

    module.values.rewind(values);
    module.metadata.rewind(metadata);
    module.out.check()
}

/// Gives how many of the parameters have a number in place of a name.
fn add_params(module: &mut Module, global: &Global, contents: &Contents) -> Result<u64> {
    let Type::Function { params, .. } = module.values.types.get(global.ty).clone() else { return Err(MISMATCH) };
    let mut names = vec![Vec::new(); params.len()];
    for block in contents.blocks(BlockKind::VALUE_NAMES).filter(|_| !params.is_empty()) {
        for mut record in module.stream.read(block)?.records().filter(|record| record.code == VALUE_NAME) {
            let index = record.number()?.wrapping_sub(module.values.next_id().into());
            if let Some(name) = names.get_mut(index as usize) {
                *name = record.bytes();
            }
        }
    }
    let mut numbered = 0;
    for (ty, name) in params.into_iter().zip(names) {
        if name.is_empty() {
            put!(&mut module.draft; "%", numbered);
            numbered += 1;
        } else {
            put!(&mut module.draft; "%", Name(&name));
        }
        module.values.add(ty, &mut module.draft)?;
    }
    Ok(numbered)
}

/// A line is written without its end, since the records that follow an instruction add to it.
fn write_body(mut writer: Writer, contents: &Contents, mut attachments: &[&[u64]]) -> Result<()> {
    let (mut index, mut flow) = (0, Flow::EndsBlock);
    let (mut location, mut debug_records_at) = (None, writer.module.out.len());
    for mut record in contents.records().skip(1) {
        match record.code {
            code::BLOCK_ADDRESS_USERS | code::DEBUG_LABEL => {}
            code::BUNDLE => writer.bundle(record)?,
            code::LOCATION | code::SAME_LOCATION => {
                if record.code == code::LOCATION {
                    location = Some(record.numbers()?);
                }
                location.into_iter().try_for_each(|location| write_location(writer.module, location))?;
            }
            code::DEBUG_VALUE..=code::DEBUG_PLAIN_VALUE | code::DEBUG_DECLARE_VALUE => {
                // It follows the instruction that it stands before.
                draft_debug_record(writer.module, record)?;
                let Module { out, draft, .. } = writer.module;
                out.insert(debug_records_at, draft.as_str());
                debug_records_at += draft.len();
                draft.truncate(0);
                draft.check().and(out.check())?;
            }
            _ => {
                if flow == Flow::EndsBlock {
                    writer.start_block()?;
                }
                debug_records_at = writer.module.out.len();
                flow = writer.instruction(record)?;
                if let [[owner, pairs @ ..], rest @ ..] = attachments
                    && *owner == index
                {
                    writer.module.metadata.write_attachments(pairs, ", ", &mut writer.module.out)?;
                    attachments = rest;
                }
                writer.module.out.check()?;
                index += 1;
            }
        }
    }
    Ok(())
}

fn write_location(module: &mut Module, [line, column, scope, inlined_at]: [u64; 4]) -> Result<()> {
    let Module { metadata, out, .. } = module;
    let scope = metadata.nullable(scope)?.unwrap_or("null");
    put!(out; ", !dbg !DILocation(line: ", line, ", column: ", column, ", scope: ", scope);
    if let Some(call) = metadata.nullable(inlined_at)? {
        put!(out; ", inlinedAt: ", call);
    }
    out.push(")");
    Ok(())
}

fn draft_debug_record(module: &mut Module, mut record: Record) -> Result<()> {
    let Module { values, metadata, draft, .. } = module;
    let [location, variable, expression, value] = record.numbers()?;
    draft.push(match record.code {
        code::DEBUG_DECLARE => "\n  #dbg_declare(",
        code::DEBUG_ASSIGN => "\n  #dbg_assign(",
        code::DEBUG_DECLARE_VALUE => "\n  #dbg_declare_value(",
        _ => "\n  #dbg_value(",
    });
    match record.code {
        code::DEBUG_PLAIN_VALUE => put!(draft, in values; values.get(u64::from(values.next_id()).wrapping_sub(value))?),
        _ => draft.push(metadata.get(value)?),
    }
    put!(draft; ", ", metadata.get(variable)?, ", ", metadata.get(expression)?);
    if record.code == code::DEBUG_ASSIGN {
        let [assignment, address_expression, address] = record.numbers()?;
        put!(draft; ", ", metadata.get(assignment)?, ", ", metadata.get(address)?, ", ", metadata.get(address_expression)?);
    }
    put!(draft; ", ", metadata.get(location)?, ")");
    Ok(())
}
