//! What a kernel's metadata says of it and of its arguments.

use spvd_ir::{Header, Metadata, Param, ParamFlags, Pool, Program, Symbol, Type, Value};

/// The handle that OpenCL C calls `NAME_t`.
pub(super) fn opencl_handle(pool: &Pool, name: &str) -> Option<Type> {
    pool.handle_type(&format!("opencl.{name}_t"))
}

/// The operands, after the kernel itself, of each node of `!name` that starts with that kernel.
pub fn nodes_about<'a>(
    program: &'a dyn Program,
    kernel: Symbol,
    name: &'static str,
) -> impl Iterator<Item = &'a [Metadata]> + use<'a> {
    program.named_metadata(kernel, name).iter().filter_map(move |node| match node.operands() {
        [Metadata::Value(Value::Global(symbol, _)), rest @ ..] if *symbol == kernel => Some(rest),
        _ => None,
    })
}

/// A kernel's attachments, or the nodes that stood for them in `!opencl.kernels` before LLVM 3.9.
pub struct Arguments<'a> {
    pool: &'a Pool,
    header: &'a Header,
    listed: &'a [Metadata],
}

impl<'a> Arguments<'a> {
    pub fn of(program: &'a dyn Program, kernel: Symbol, header: &'a Header) -> Self {
        let listed = header.metadata.is_empty().then(|| nodes_about(program, kernel, "opencl.kernels").next());
        Self { pool: program.pool(), header, listed: listed.flatten().unwrap_or_default() }
    }

    pub fn node(&self, kind: &str) -> Option<&'a [Metadata]> {
        self.header.attachment(self.pool, kind).map(Metadata::operands).or_else(|| {
            let mut nodes = self.listed.iter().filter_map(|node| node.operands().split_first());
            nodes.find(|(name, _)| name.as_text().is_some_and(|name| self.pool[name] == *kind)).map(|(_, rest)| rest)
        })
    }

    pub fn text(&self, kind: &str, argument: usize) -> Option<&'a str> {
        Some(&self.pool[self.node(kind)?.get(argument)?.as_text()?])
    }

    /// The type of an argument that is an image, a sampler, a queue or a pipe. A user's struct or enum may have
    /// such a type's name, but is not passed as one is.
    pub(super) fn handle(&self, argument: usize, param: &Param) -> Option<Type> {
        let text = |kind| self.text(kind, argument);
        let name = match text("kernel_arg_base_type").or_else(|| text("kernel_arg_type"))? {
            _ if text("kernel_arg_type_qual").is_some_and(|qualifiers| qualifiers.contains("pipe")) => "pipe",
            name => name.rsplit(' ').next()?.strip_suffix("_t").filter(|name| !name.starts_with("pipe"))?,
        };
        if param.flags.contains(ParamFlags::BYVAL) || param.ty == Type::I32 && name != "sampler" {
            return None;
        }
        let access = match text("kernel_arg_access_qual") {
            _ if name != "pipe" && !name.starts_with("image") => "",
            Some("write_only") => "_wo",
            Some("read_write") => "_rw",
            _ => "_ro",
        };
        opencl_handle(self.pool, &format!("{name}{access}"))
    }
}
