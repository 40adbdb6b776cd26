//! From a line of the IR to the Rust that it came from, and the calls that lead there.
//!
//! A build has no debug information, which would double its time. So a fault is named by its function and its position
//! there, and is looked for in a second build that has line tables.

use std::collections::{VecDeque, hash_map::Entry};

use rustc_hash::FxHashMap;

use crate::{
    Place,
    debug_info::{Node, Nodes},
    files_of,
    ir::{self, ENTRY, Role, VARIABLE},
    program::Unit,
};

pub struct Fault {
    /// The symbols of the module's entry points, and of the function or variable at fault.
    pub(crate) entries: Vec<String>,
    pub(crate) symbol: String,
    /// How many instructions come before it in its function, if it is one.
    instruction: Option<usize>,
}

pub struct Frame {
    pub function: String,
    pub place: Place,
}

fn is_instruction(line: &str) -> bool {
    line.strip_prefix("  ").is_some_and(|rest| !rest.starts_with([' ', ';', ']']))
}

impl Fault {
    /// `line` counts from 1 in the file `name` of `linked`.
    pub fn new(linked: &[u8], name: &str, line: u32) -> Option<Self> {
        let (_, text) = files_of(linked).into_iter().find(|file| file.0 == name)?;
        let lines: Vec<&str> = ir::lines(str::from_utf8(text).ok()?).take(line as usize).collect();
        let start = lines.iter().rposition(|line| ir::item(line).is_some())?;
        let mut symbol = ir::item(lines[start])?.1.to_owned();
        if let Some((path, _)) = symbol.strip_prefix(&format!("\"{VARIABLE}")).and_then(|rest| rest.split_once(' ')) {
            symbol = format!("\"{ENTRY}{path}\"");
        }
        let described = ir::lines(str::from_utf8(linked).ok()?)
            .filter(|line| line.starts_with("define ") && line.contains(" section "));
        Some(Self {
            entries: described.filter_map(|line| Some(ir::item(line)?.1.to_owned())).collect(),
            symbol,
            instruction: lines[start..].iter().filter(|line| is_instruction(line)).count().checked_sub(1),
        })
    }
}

/// A function or a variable: its unit, and its lines.
type Item<'a> = (usize, Vec<&'a str>);

pub(crate) fn frames(units: &[&Unit], fault: &Fault) -> Vec<Frame> {
    let mut items: FxHashMap<&str, Item> = FxHashMap::default();
    for (position, unit) in units.iter().enumerate() {
        let mut lines = ir::lines(&unit.text);
        while let Some(first) = lines.next() {
            if let Some((Role::Defines | Role::Hides, symbol)) = ir::item(first) {
                let body = lines
                    .by_ref()
                    .take(if first.starts_with('@') { 0 } else { usize::MAX })
                    .take_while(|line| !line.starts_with('}'));
                items.insert(
                    symbol,
                    (position, [first].into_iter().chain(body.filter(|line| is_instruction(line))).collect()),
                );
            }
        }
    }
    // The shortest way to each item: the one that names it, and the line that does.
    let mut reached: FxHashMap<&str, Option<(&str, &str)>> =
        fault.entries.iter().map(|entry| (&**entry, None)).collect();
    let mut pending: VecDeque<&str> = fault.entries.iter().map(String::as_str).collect();
    while let Some(user) = pending.pop_front() {
        for &line in items.get(user).into_iter().flat_map(|item| &item.1) {
            for used in ir::globals(line) {
                if let Entry::Vacant(slot) = reached.entry(used) {
                    slot.insert(Some((user, line)));
                    pending.push_back(used);
                }
            }
        }
    }
    let own_line =
        items.get(&*fault.symbol).and_then(|item| item.1.get(fault.instruction.map_or(0, |before| before + 1)));
    let steps =
        std::iter::successors(Some((&*fault.symbol, own_line.copied().unwrap_or(""))), |step| *reached.get(step.0)?);
    let mut nodes = FxHashMap::default();
    let mut frames = Vec::new();
    for (unit, line) in steps.filter_map(|(symbol, line)| Some((items.get(symbol)?.0, line))) {
        let nodes = nodes.entry(unit).or_insert_with(|| Nodes::new(&units[unit].text));
        let first = ir::attachment(line).and_then(|reference| nodes.get(reference));
        frames.extend(std::iter::successors(first, |location| location.child("inlinedAt")).filter_map(frame));
    }
    frames
}

/// Of a location, or of a function itself.
fn frame(node: Node) -> Option<Frame> {
    let function = node.scopes().find(|scope| scope.is("DISubprogram"))?;
    let file = node.scopes().find_map(|scope| scope.child("file"))?.text("filename").into_owned().into();
    let (line, column) =
        (u32::try_from(node.number("line")).ok().filter(|&line| line != 0)?, node.number("column").max(1) as u32);
    let name = function.text("name");
    Some(Frame { function: name.split('<').next()?.to_owned(), place: Place { file, line, column } })
}
