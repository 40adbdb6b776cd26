//! A caller's environment, which decides its tools and its cache wherever its work is done.

use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
    fmt,
    process::Command,
    str::FromStr,
};

use spvd_client::protocol::Caller;

/// `None` if it is unset or empty.
pub fn variable(caller: &Caller, name: &str) -> Option<OsString> {
    let value = match &caller.environment {
        Some(variables) => variables.iter().find(|(other, _)| other == name).map(|(_, value)| value.clone()),
        None => env::var_os(name),
    };
    value.filter(|value| !value.is_empty())
}

/// The caller's variables, apart from those that say nothing to a compiler and differ from one command to the next.
pub fn lasting(caller: &Caller) -> BTreeMap<OsString, OsString> {
    const PASSING: [&str; 8] = ["PWD", "OLDPWD", "SHLVL", "_", "MAKEFLAGS", "MAKELEVEL", "MFLAGS", "CARGO_MAKEFLAGS"];
    let variables = caller.environment.clone().unwrap_or_else(|| env::vars_os().collect());
    variables.into_iter().filter(|(name, _)| PASSING.iter().all(|passing| name != passing)).collect()
}

/// A program, found and run as the caller would find and run it.
pub fn tool(program: impl AsRef<OsStr>, caller: &Caller) -> Command {
    let mut command = Command::new(program);
    if let Some(environment) = &caller.environment {
        command.env_clear().envs(environment.iter().map(|(name, value)| (name, value)));
    }
    command
}

/// A number of bytes, written as `256M` or `1.5GB`. The units are powers of 1024.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size(pub u64);

const UNITS: [&str; 5] = ["", "K", "M", "G", "T"];

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text.trim_end_matches(char::is_alphabetic);
        let unit = text[number.len()..].to_ascii_uppercase();
        let unit = unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(&unit);
        match (number.trim().parse::<f64>(), UNITS.iter().position(|known| *known == unit)) {
            (Ok(number @ 0.0..), Some(power)) => Ok(Self((number * 1024f64.powi(power as i32)) as u64)),
            _ => Err(format!("`{text}` is not a size such as 256M or 10G")),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let power = (self.0.max(1).ilog(1024) as usize).clamp(1, UNITS.len() - 1);
        write!(f, "{:.1} {}iB", self.0 as f64 / 1024f64.powi(power as i32), UNITS[power])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_people_write_them() {
        for (text, bytes) in [("100", 100), ("2k", 2048), ("256 MB", 256 << 20), ("1.5GiB", 3 << 29)] {
            assert_eq!(text.parse(), Ok(Size(bytes)));
        }
        assert!(["", "M", "-1", "2 lots"].iter().all(|text| text.parse::<Size>().is_err()));
        assert_eq!(Size(3 << 29).to_string(), "1.5 GiB");
    }
}
