load("@rules_spvd//:defs.bzl", "spvd_shaders")

spvd_shaders(
    name = "lit",
    srcs = ["shaders/lit.frag.hlsl"],
    hdrs = glob(["shaders/include/*"]),
    defines = {"AMBIENT": "0.125"},
    includes = ["shaders/include"],
    permutations = {
        "FOG": ["0", "1"],
        "LIGHTS": ["1", "2", "4"],
    },
    reflect = True,
    strip_prefix = "shaders",
)

spvd_shaders(
    name = "post",
    srcs = glob(["shaders/post/*"]),
    emit = "c",
    strip_prefix = "shaders",
)
