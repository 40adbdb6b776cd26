exports_files(["defs.bzl", "tools.bzl"])
