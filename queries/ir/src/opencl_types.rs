//! Before target extension types, images and the like were pointers to specially named opaque structs.

use crate::{Compound, Pool, Type};

/// `%opencl.NAME_t`, and the target type that took its place.
const RENAMED: [(&str, &str, &[u32]); 8] = [
    ("sampler", "spirv.Sampler", &[]),
    ("event", "spirv.Event", &[]),
    ("clk_event", "spirv.DeviceEvent", &[]),
    ("queue", "spirv.Queue", &[]),
    ("reserve_id", "spirv.ReserveId", &[]),
    ("pipe", "spirv.Pipe", &[0]),
    ("pipe_ro", "spirv.Pipe", &[0]),
    ("pipe_wo", "spirv.Pipe", &[1]),
];

const SAMPLED_TYPES: [(&str, Type); 5] =
    [("void", Type::Void), ("half", Type::F16), ("float", Type::F32), ("int", Type::I32), ("uint", Type::I32)];

impl Pool {
    fn target_type(&self, name: &str, types: &[Type], ints: &[u32]) -> Type {
        self.compound_type(Compound::Target { name: self.name(name), types: types.into(), ints: ints.into() })
    }

    /// The type of an image together with a sampler.
    pub fn sampled_image(&self, image: Type) -> Option<Type> {
        let ("spirv.Image", types, ints) = self.target(image)? else { return None };
        Some(self.target_type("spirv.SampledImage", types, ints))
    }

    /// The target type that a pointer to the struct `name` stands for.
    pub fn handle_type(&self, name: &str) -> Option<Type> {
        // A further part is a parameter list if it starts with `_`, or else a front end's numbering.
        let mut parts = name.split('.');
        match (parts.next()?, parts.next()?) {
            ("opencl", name) => {
                let name = name.strip_suffix("_t")?;
                match RENAMED.iter().find(|row| row.0 == name) {
                    Some((_, name, ints)) => Some(self.target_type(name, &[], ints)),
                    None => Some(self.target_type("spirv.Image", &[Type::Void], &image_parameters(name)?)),
                }
            }
            ("spirv", name) if !name.starts_with("Constant") => {
                let parameters = || parts.clone().next().unwrap_or("").split('_').skip(1);
                let types: Vec<Type> =
                    parameters().filter_map(|word| Some(SAMPLED_TYPES.iter().find(|row| row.0 == word)?.1)).collect();
                let ints: Vec<u32> = parameters().filter_map(|word| word.parse().ok()).collect();
                Some(self.target_type(&format!("spirv.{name}"), &types, &ints))
            }
            _ => None,
        }
    }
}

/// Dimension, depth, arrayed, multisampled, sampled, format and access, from a name such as `image2d_array_ro`.
fn image_parameters(name: &str) -> Option<[u32; 7]> {
    let has = |word| u32::from(name.contains(word));
    let dimension = ["image1d", "image2d", "image3d"].iter().position(|&known| name.starts_with(known))? as u32;
    let dimension = if has("buffer") == 1 { 5 } else { dimension };
    Some([dimension, has("depth"), has("array"), has("msaa"), 0, 0, has("_wo") + 2 * has("_rw")])
}
