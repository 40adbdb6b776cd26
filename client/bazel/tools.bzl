"""spvd and Clang as declared inputs, so that a worker needs nothing installed."""

SpvdToolsInfo = provider(
    doc = "How an action runs spvd.",
    fields = {
        "command": "The files whose paths begin the command line: any loader, and then spvd.",
        "environment": "The action's variables.",
        "files": "A depset of all that they need.",
        "manifest": "A manifest with no rules, which keeps a stray spvd.toml out of a local action.",
    },
)

def _quoted(text):
    return "'%s'" % text.replace("'", "'\\''")

def _spvd_tools(ctx):
    loader, shell, clang = ctx.file.loader, ctx.file.shell, ctx.file.clang
    if bool(loader) != bool(shell):
        fail("`loader` and `shell` are given together, or not at all")
    manifest = ctx.actions.declare_file(ctx.label.name + ".toml")
    ctx.actions.write(manifest, "")
    programs = [ctx.file.spvd, clang, manifest]
    if loader:
        # Clang names its loader by an absolute path, which a worker need not have.
        launcher = ctx.actions.declare_file(ctx.label.name + "-clang")
        script = '#!%s %s\nexec %s %s "$@"\n' % (loader.path, shell.path, _quoted(loader.path), _quoted(clang.path))
        ctx.actions.write(launcher, script, is_executable = True)
        programs += [loader, shell, launcher]
        clang = launcher
    return SpvdToolsInfo(
        command = ([loader] if loader else []) + [ctx.file.spvd],
        environment = {
            "LD_LIBRARY_PATH": ":".join({library.dirname: None for library in ctx.files.libraries}.keys()),
            # Bazel's cache takes the place of spvd's.
            "SPVD_CACHE": "off",
            "SPVD_CLANG": "./" + clang.path,
        },
        files = depset(programs + ctx.files.libraries),
        manifest = manifest,
    )

spvd_tools = rule(
    implementation = _spvd_tools,
    doc = "Names the spvd and the Clang that `spvd_shaders` runs.",
    attrs = {
        "spvd": attr.label(allow_single_file = True, mandatory = True, cfg = "exec"),
        "clang": attr.label(allow_single_file = True, mandatory = True, cfg = "exec"),
        "libraries": attr.label_list(allow_files = True, cfg = "exec", doc = "The shared libraries of them all."),
        "loader": attr.label(allow_single_file = True, cfg = "exec", doc = "ld.so, if workers may lack the C library."),
        "shell": attr.label(allow_single_file = True, cfg = "exec", doc = "A POSIX shell, to start Clang with `loader`."),
    },
)

_BUILD = """\
load("{tools}", "spvd_tools")

spvd_tools(
    name = "tools",
    spvd = "bin/spvd",
    clang = "bin/clang",
    libraries = glob(["lib/*"]),
    loader = "ld.so",
    shell = "bin/sh",
    visibility = ["//visibility:public"],
)
"""

def _spvd_installed_tools(ctx):
    # Clang comes last, so that the libraries that it brings win over the system's.
    needed = {}
    for name, given in [("sh", "/bin/sh"), ("spvd", ctx.attr.spvd), ("clang", ctx.attr.clang)]:
        program = ctx.path(given) if "/" in given else ctx.which(given)
        if not program or not program.exists:
            fail("cannot find `%s`: put it on PATH, or give its absolute path as `%s`" % (given, name))
        needed["bin/" + name] = program.realpath
        listing = ctx.execute(["ldd", program.realpath])
        if listing.return_code != 0 or "not found" in listing.stdout:
            fail("cannot list the libraries of %s:\n%s%s" % (program, listing.stdout, listing.stderr))
        for line in listing.stdout.splitlines():
            library, arrow, path = line.strip().rpartition(" (")[0].partition(" => ")
            if library.startswith("/"):
                needed["ld.so"] = library
            elif arrow:
                needed["lib/" + library] = path
    for link, target in needed.items():
        ctx.symlink(target, link)
    ctx.file("BUILD", _BUILD.format(tools = Label(":tools.bzl")))

spvd_installed_tools = repository_rule(
    implementation = _spvd_installed_tools,
    doc = "Gathers this Linux machine's spvd and Clang, with every library that they load, as `@NAME//:tools`.",
    attrs = {
        "spvd": attr.string(default = "spvd", doc = "A name on PATH, or an absolute path."),
        "clang": attr.string(default = "clang-23", doc = "A name on PATH, or an absolute path."),
    },
    environ = ["PATH"],
    local = True,
)
