"""HLSL and LLVM IR to SPIR-V, with one action for each module and no daemon."""

load(":tools.bzl", "SpvdToolsInfo")

_EXTENSIONS = {"spv": "spv", "asm": "spvasm", "c": "h", "rust": "rs"}
_STAGES = ["vert", "frag", "comp"]

def _permutations(axes):
    """Every combination, each as pairs of a macro and its value in the order of the macros' names."""
    combinations = [[]]
    for macro in sorted(axes):
        if not axes[macro]:
            fail("`%s` needs at least one value" % macro)
        combinations = [partial + [(macro, value)] for partial in combinations for value in axes[macro]]
    return combinations

def _plain(value):
    """A value as spvd puts it in a name."""
    letters = [letter if letter.isalnum() or letter in "+-." else "_" for letter in value.elems()]
    return "".join(["_"] + letters[1:] if value.startswith(".") else letters)

def _shader_name(ctx, source):
    """Its path under the package and `strip_prefix`, without the extension of its language."""
    owner = source.owner
    path = source.short_path
    for prefix in ["../" + owner.workspace_name, ctx.label.package, ctx.attr.strip_prefix.strip("/")]:
        path = path.removeprefix(prefix + "/")
    return path if source.extension in _STAGES else path.removesuffix("." + source.extension)

def _options(ctx):
    options = ["-x", "hlsl", "-j", "1", "--emit", ctx.attr.emit]
    root = [part for part in [ctx.label.workspace_root, ctx.label.package] if part]
    for directory in ctx.attr.includes:
        options += ["-I", "/".join(root + [directory]), "-I", "/".join([ctx.bin_dir.path] + root + [directory])]
    options += ["-D%s=%s" % define for define in ctx.attr.defines.items()]
    options += ["--entry=" + entry for entry in ctx.attr.entries]
    options += ["--stage", ctx.attr.stage] if ctx.attr.stage else []
    return options + ctx.attr.opts

def _spvd_shaders(ctx):
    tools, options = ctx.attr.tools[SpvdToolsInfo], _options(ctx)
    shared = depset(ctx.files.hdrs + ctx.files.link)
    modules, reflections = [], []
    for source in ctx.files.srcs:
        for permutation in _permutations(ctx.attr.permutations):
            name = _shader_name(ctx, source) + "".join([".%s-%s" % (it[0], _plain(it[1])) for it in permutation])
            outputs = [ctx.actions.declare_file("%s/%s.%s" % (ctx.label.name, name, _EXTENSIONS[ctx.attr.emit]))]
            arguments = [program.path for program in tools.command[1:]] + ["build", "--manifest", tools.manifest.path]
            arguments += options + ["-D%s=%s" % pair for pair in permutation] + ["--name", name, "-o", outputs[0].path]
            if ctx.attr.reflect:
                outputs.append(ctx.actions.declare_file("%s/%s.json" % (ctx.label.name, name)))
                arguments += ["--reflect", outputs[1].path]
            ctx.actions.run(
                executable = tools.command[0],
                arguments = arguments + ["--", source.path] + [library.path for library in ctx.files.link],
                inputs = depset([source], transitive = [shared]),
                tools = tools.files,
                outputs = outputs,
                env = tools.environment,
                mnemonic = "Spvd",
                progress_message = "Compiling shader " + name,
            )
            modules.append(outputs[0])
            reflections += outputs[1:]
    everything = modules + reflections
    return [
        DefaultInfo(files = depset(everything), runfiles = ctx.runfiles(everything)),
        OutputGroupInfo(modules = depset(modules), reflection = depset(reflections)),
    ]

spvd_shaders = rule(
    implementation = _spvd_shaders,
    doc = "Compiles each permutation of each source to NAME/MODULE.spv, with the names that a manifest would give.",
    attrs = {
        "srcs": attr.label_list(allow_files = True, mandatory = True, doc = "HLSL, or .ll and .bc files."),
        "hdrs": attr.label_list(allow_files = True, doc = "Every file that they include."),
        "includes": attr.string_list(doc = "Directories to search, relative to this package."),
        "link": attr.label_list(allow_files = True, doc = "Linked into each module."),
        "defines": attr.string_dict(),
        "permutations": attr.string_list_dict(doc = "The values that each macro takes in turn."),
        "stage": attr.string(values = ["", "vertex", "fragment", "compute"]),
        "entries": attr.string_list(),
        "emit": attr.string(default = "spv", values = _EXTENSIONS.keys()),
        "reflect": attr.bool(doc = "Writes NAME/MODULE.json too."),
        "opts": attr.string_list(doc = "More arguments of `spvd build`."),
        "strip_prefix": attr.string(doc = "A directory of this package to leave out of the modules' names."),
        "tools": attr.label(default = "@spvd_tools//:tools", providers = [SpvdToolsInfo], cfg = "exec"),
    },
)
