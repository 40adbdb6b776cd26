//! A module: its tables, in the order in which they need each other, and then its functions.

use std::{panic::resume_unwind, thread};

use crate::{
    attributes::Attributes,
    bitstream::{Block, BlockKind, Contents, Stream},
    constants,
    error::{Error, Result},
    function,
    globals::{self, Global},
    metadata::Metadata,
    text::{Quoted, Text, put},
    types::Types,
    values::Values,
};

mod code {
    pub const VERSION: u64 = 1;
    pub const TRIPLE: u64 = 2;
    pub const DATA_LAYOUT: u64 = 3;
    pub const ASSEMBLY: u64 = 4;
    pub const SECTION: u64 = 5;
}

/// The version that keeps names in a string table.
const VERSION: u64 = 2;
/// Each thread has its own copy of the tables, and may write text up to the limit.
const MAX_THREADS: usize = 4;

#[derive(Clone)]
pub(crate) struct Module {
    pub stream: Stream,
    pub values: Values,
    pub attributes: Attributes,
    pub metadata: Metadata,
    pub sections: Vec<Vec<u8>>,
    pub bundle_tags: Vec<Vec<u8>>,
    pub sync_scopes: Vec<Vec<u8>>,
    /// The address space of an `alloca` that names none.
    pub stack_space: u64,
    pub out: Text,
    /// What goes after the functions: attribute groups and metadata nodes.
    pub appendix: Text,
    /// Where one spelling is put together. It is empty between uses.
    pub draft: Text,
}

pub(crate) fn disassemble(block: Block, names: Option<&[u8]>, limit: usize, threads: usize) -> Result<String> {
    let mut module = Module::new(limit);
    let contents = module.stream.read(block)?;
    module.read_settings(&contents)?;
    module.read_tables(&contents)?;
    let globals = globals::declare(&mut module, &contents, names.ok_or(Error::Truncated)?)?;
    module.read_constants(&contents)?;
    module.read_metadata(&contents)?;

    let jobs = pair_with_bodies(&globals, &contents, module.metadata.node_count)?;
    let mut parts = jobs.chunks(jobs.len().div_ceil(threads.clamp(1, MAX_THREADS)).max(1));
    // A new thread may have to wait for its parent's core, so a parent that has workers leaves all to them.
    let own = if parts.len() > 1 { &[] } else { parts.next().unwrap_or_default() };
    thread::scope(|scope| {
        let spawn = |part| {
            let mut copy = Module { out: Text::new(limit), appendix: Text::new(limit), ..module.clone() };
            let work = move || copy.write_globals(part).map(|()| (copy.out, copy.appendix));
            (part, thread::Builder::new().spawn_scoped(scope, work))
        };
        let workers: Vec<_> = parts.map(spawn).collect();
        module.write_globals(own)?;
        workers.into_iter().try_for_each(|(part, worker)| {
            // Without another thread, this one does the work.
            let Ok(worker) = worker else { return module.write_globals(part) };
            let (mut out, mut appendix) = worker.join().unwrap_or_else(|panic| resume_unwind(panic))?;
            module.out.adopt(&mut out).and(module.appendix.adopt(&mut appendix)).map(drop)
        })
    })?;
    module.out.adopt(&mut module.appendix)?;
    module.out.finish()
}

/// A global to write.
struct Job<'a> {
    global: &'a Global<'a>,
    body: Option<Block<'a>>,
    /// The number of its first metadata node. It does not depend on which thread writes the bodies before it.
    first_node: u64,
}

fn pair_with_bodies<'a>(globals: &'a [Global], contents: &Contents<'a>, mut next_node: u64) -> Result<Vec<Job<'a>>> {
    /// A record takes at least two bits.
    const MAX_NODES_PER_BYTE: u64 = 4;
    let mut bodies = contents.blocks(BlockKind::FUNCTION);
    let job = |global: &'a Global| {
        let body = global.has_body().then(|| bodies.next().ok_or(Error::Damaged("a function's body is missing")));
        let job = Job { global, body: body.transpose()?, first_node: next_node };
        next_node += job.body.map_or(0, |body| MAX_NODES_PER_BYTE * body.byte_count() as u64);
        Ok(job)
    };
    globals.iter().map(job).collect()
}

impl Module {
    fn new(limit: usize) -> Self {
        Self {
            stream: Stream::default(),
            values: Values::new(Types::new(limit), limit),
            attributes: Attributes::new(limit),
            metadata: Metadata::new(limit),
            sections: Vec::new(),
            bundle_tags: Vec::new(),
            sync_scopes: Vec::new(),
            stack_space: 0,
            out: Text::new(limit),
            appendix: Text::new(limit),
            draft: Text::new(limit),
        }
    }

    fn write_globals(&mut self, jobs: &[Job]) -> Result<()> {
        jobs.iter().try_for_each(|&Job { global, body, first_node }| {
            self.metadata.node_count = first_node;
            match body {
                Some(body) => function::write(self, global, body),
                None => global.write(self),
            }
        })
    }

    fn read_settings(&mut self, contents: &Contents) -> Result<()> {
        let mut version = 0;
        for mut record in contents.records() {
            match record.code {
                code::VERSION => version = record.number()?,
                code::TRIPLE => put!(&mut self.out; "target triple = ", Quoted(&record.bytes()), "\n"),
                code::DATA_LAYOUT => {
                    let layout = record.bytes();
                    put!(&mut self.out; "target datalayout = ", Quoted(&layout), "\n");
                    let space = layout.split(|&byte| byte == b'-').find_map(|part| part.strip_prefix(b"A"));
                    self.stack_space = space.and_then(|space| str::from_utf8(space).ok()?.parse().ok()).unwrap_or(0);
                }
                code::ASSEMBLY => put!(&mut self.out; "module asm ", Quoted(&record.bytes()), "\n"),
                code::SECTION => self.sections.push(record.bytes()),
                _ => {}
            }
        }
        match version {
            ..VERSION => Err(Error::TooOld),
            VERSION => Ok(()),
            _ => Err(Error::Unknown("version", version)),
        }
    }

    /// Reads the tables that name no value.
    fn read_tables(&mut self, contents: &Contents) -> Result<()> {
        contents.blocks(BlockKind::BLOCK_INFO).try_for_each(|block| self.stream.read_block_info(block))?;
        let table =
            |kind| contents.blocks(kind).next().map_or(Ok(Contents::default()), |block| self.stream.read(block));
        let strings = |kind| table(kind).map(|table| table.records().map(|record| record.bytes()).collect());
        self.values.types.read(&table(BlockKind::TYPES)?, &mut self.out)?;
        let groups = table(BlockKind::ATTRIBUTE_GROUPS)?;
        self.attributes.read_groups(&groups, &self.values.types, &mut self.draft, &mut self.appendix)?;
        self.attributes.read_lists(&table(BlockKind::ATTRIBUTE_LISTS)?)?;
        self.metadata.read_kinds(&table(BlockKind::METADATA_KINDS)?)?;
        self.bundle_tags = strings(BlockKind::BUNDLE_TAGS)?;
        self.sync_scopes = strings(BlockKind::SYNC_SCOPES)?;
        Ok(())
    }

    /// Reads the constants of the module or of a function.
    pub fn read_constants(&mut self, owner: &Contents) -> Result<()> {
        for block in owner.blocks(BlockKind::CONSTANTS) {
            constants::read(&self.stream.read(block)?, &mut self.values, &mut self.draft)?;
        }
        Ok(())
    }

    /// Reads the metadata of the module or of a function.
    pub fn read_metadata(&mut self, owner: &Contents) -> Result<()> {
        for block in owner.blocks(BlockKind::METADATA) {
            self.metadata.read(&self.stream.read(block)?, &self.values, &mut self.draft, &mut self.appendix)?;
        }
        Ok(())
    }
}
