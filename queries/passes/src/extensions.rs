//! Which extensions of SPIR-V a module may use.

use std::{collections::BTreeSet, fmt};

/// The extensions that a module may use. Each is a permission: a module declares only those that its code needs.
/// The default allows all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Extensions {
    forbids_others: bool,
    /// Those that differ from the others.
    exceptions: BTreeSet<Box<str>>,
}

impl Extensions {
    /// Allows no extension.
    pub fn none() -> Self {
        Self { forbids_others: true, exceptions: BTreeSet::new() }
    }

    /// Applies a list such as `-all,+SPV_KHR_shader_clock`, from left to right.
    pub fn apply(&mut self, list: &str) -> Result<(), InvalidExtension> {
        for entry in list.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
            let (forbids, name) = match entry.split_at_checked(1) {
                Some((sign @ ("+" | "-"), name)) if name == "all" || name.starts_with("SPV_") => (sign == "-", name),
                _ => return Err(InvalidExtension(entry.to_owned())),
            };
            if name == "all" {
                *self = Self { forbids_others: forbids, exceptions: BTreeSet::new() };
            } else if forbids == self.forbids_others {
                self.exceptions.remove(name);
            } else {
                self.exceptions.insert(name.into());
            }
        }
        Ok(())
    }

    /// Whether the extension of this name may be used.
    pub fn allows(&self, name: &str) -> bool {
        self.exceptions.contains(name) == self.forbids_others
    }
}

/// An entry of a list of extensions that has no sign, or is no extension's name.
#[derive(Debug)]
pub struct InvalidExtension(String);

impl fmt::Display for InvalidExtension {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}` is not `+` or `-` followed by `all` or by a name that starts with `SPV_`", self.0)
    }
}

impl std::error::Error for InvalidExtension {}
