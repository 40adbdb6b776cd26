//! The intrinsics that may be split by lane: each lane of the result depends only on that lane of each vector argument.

pub(super) fn is_elementwise(name: &str) -> bool {
    let (table, name) = name.strip_prefix("spv.").map_or((GENERIC, name), |name| (SPIRV, name));
    table.split_ascii_whitespace().any(|known| match known.strip_suffix('*') {
        Some(prefix) => name.starts_with(prefix),
        None => name == known,
    })
}

const GENERIC: &str = "
    abs smin smax umin umax ctpop ctlz cttz bitreverse
    sqrt fabs fma fmuladd minnum maxnum copysign ldexp pow exp exp2 exp10 log log2 log10
    sin cos tan asin acos atan atan2 sinh cosh tanh floor ceil trunc rint nearbyint round roundeven";

/// Without `spv.`. A final `*` stands for any ending.
const SPIRV: &str = "
    degrees radians frac rsqrt saturate sign step smoothstep lerp nclamp sclamp uclamp
    isinf isnan isfinite isnormal firstbitlow firstbitshigh firstbituhigh
    ddx* ddy* fwidth quad.read.* wave.all.equal wave.prefix.sum wave.prefix.product wave.product wave.readlane*
    wave.reduce.*";
