//! Constants as the rows of a tree. Only what is open is listed, so a huge block costs what is in sight.

mod value;

use std::collections::BTreeMap;

use rdc_core::{Api, ResourceId};
pub use rdc_shader::values::NonFinite;
use serde::{Deserialize, Serialize};

pub use self::value::{Cell, Grid, Settable, Value};
use super::{Block, Constant, ShaderConstants, Stage};
use crate::{
    pipeline::{Filter, SetBy},
    text::Words,
};

/// More members than this are listed in ranges.
const MOST_MEMBERS: usize = 128;
const RANGE_MEMBERS: usize = 64;
/// A block's structure with at most so many members begins open.
const FEW_MEMBERS: usize = 16;
/// Once there are so many rows, only what the user has opened is open.
const OPEN_ROWS: usize = 250;

/// What the user wants to see.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Choice {
    pub filter: Filter,
    /// The rows that the user has opened or closed, by their keys.
    pub opened: BTreeMap<String, bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Row {
    /// It names the same row at every event that has the block.
    pub key: String,
    /// A block's is 0.
    pub depth: u32,
    pub name: String,
    /// `None` if there is nothing to open.
    pub is_open: Option<bool>,
    /// How it is until the user chooses.
    pub begins_open: bool,
    /// These two tell of all that is under it too.
    pub changed: bool,
    pub non_finite: NonFinite,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Body {
    Block(Heading),
    Value(Value),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Heading {
    /// The names of the stages that have it.
    pub stages: String,
    pub slot: String,
    pub buffer: Option<Source>,
    pub is_replayed: bool,
    pub unused: bool,
    pub caveats: Vec<String>,
    pub set_by: Option<SetBy>,
}

/// Where a block is in a buffer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Source {
    pub id: ResourceId,
    pub name: String,
    pub offset: u64,
}

/// A block that several stages have alike is listed once. `name_of` names a buffer.
pub fn list(
    shaders: &[&ShaderConstants],
    api: Api,
    choice: &Choice,
    name_of: &dyn Fn(ResourceId) -> String,
) -> Vec<Row> {
    let words = Words::of(&choice.filter.search);
    let mut rows = Vec::new();
    for Shared { block, stages } in shared(shaders) {
        let stage_names = stages.iter().map(|stage| stage.name_in(api)).collect::<Vec<_>>().join(", ");
        let buffer = block.buffer.map(|(id, offset)| Source { id, name: name_of(id), offset });
        let buffer_name = buffer.as_ref().map_or("", |buffer| &buffer.name);
        let label = if block.name.is_empty() { &block.slot } else { &block.name };
        let mut lister = Lister {
            choice,
            words: &words,
            titles: ["Constants", &stage_names, &block.name, &block.slot, buffer_name].join("\n"),
            stage: stages[0],
            label,
            rows: &mut rows,
        };
        let heading = Heading {
            stages: stage_names,
            slot: block.slot.clone(),
            buffer,
            is_replayed: block.provenance.is_replayed,
            unused: block.unused,
            caveats: block.caveats.clone(),
            set_by: block.set_by,
        };
        lister.block(block, heading);
    }
    rows
}

struct Shared<'a> {
    block: &'a Block,
    stages: Vec<Stage>,
}

fn shared<'a>(shaders: &[&'a ShaderConstants]) -> Vec<Shared<'a>> {
    let mut all: Vec<Shared> = Vec::new();
    for shader in shaders {
        for block in &shader.blocks {
            let is_alike = |other: &Block| {
                (&other.name, &other.slot, other.buffer, other.unused)
                    == (&block.name, &block.slot, block.buffer, block.unused)
                    && are_alike(&other.constants, &block.constants)
            };
            match all.iter_mut().find(|known| !known.stages.contains(&shader.stage) && is_alike(known.block)) {
                Some(known) => known.stages.push(shader.stage),
                None => all.push(Shared { block, stages: vec![shader.stage] }),
            }
        }
    }
    all
}

/// Unlike `==`, it takes NaN to be like NaN.
fn are_alike(some: &[Constant], others: &[Constant]) -> bool {
    let is_alike = |(one, other): (&Constant, &Constant)| {
        (&one.name, &one.text, one.changed, &one.was) == (&other.name, &other.text, other.changed, &other.was)
            && are_alike(&one.members, &other.members)
    };
    some.len() == others.len() && some.iter().zip(others).all(is_alike)
}

/// Lists one block.
struct Lister<'a> {
    choice: &'a Choice,
    words: &'a Words,
    /// What stands above each of its values.
    titles: String,
    /// The first stage that has the block, and the block's name or slot.
    stage: Stage,
    label: &'a str,
    rows: &'a mut Vec<Row>,
}

/// A row that is about to be listed.
struct Node<'a> {
    path: &'a str,
    depth: u32,
    name: String,
    /// The constants that it stands for.
    constants: &'a [Constant],
    /// Whether it would begin open. `None` if there is nothing to open.
    opens: Option<bool>,
}

impl Lister<'_> {
    fn block(&mut self, block: &Block, heading: Heading) {
        let filter = &self.choice.filter;
        let is_named = self.words.are_in(&[&self.titles]) && (block.may_have_changed || !filter.only_changed);
        if block.unused && filter.hides_unused || !(is_named || self.admits_any(&block.constants, "")) {
            return;
        }
        let opens = (!block.constants.is_empty()).then_some(true);
        let node = Node { path: "", depth: 0, name: block.name.clone(), constants: &block.constants, opens };
        if self.add(node, Body::Block(heading)) {
            self.members(&block.constants, "", 1);
        }
    }

    fn members(&mut self, members: &[Constant], parent: &str, depth: u32) {
        if members.len() <= MOST_MEMBERS {
            return members.iter().for_each(|member| self.constant(member, parent, depth));
        }
        for range in members.chunks(RANGE_MEMBERS) {
            if !self.admits_any(range, parent) {
                continue;
            }
            let name = format!("{} … {}", range[0].name, range[range.len() - 1].name);
            let path = format!("{}…", range[0].path_in(parent));
            let node = Node { path: &path, depth, name, constants: range, opens: Some(self.is_narrowed()) };
            if self.add(node, Body::Value(Value::of_range(range))) {
                range.iter().for_each(|member| self.constant(member, parent, depth + 1));
            }
        }
    }

    fn constant(&mut self, constant: &Constant, parent: &str, depth: u32) {
        if !self.admits(constant, parent) {
            return;
        }
        let path = constant.path_in(parent);
        let settable = Settable::of(self.stage, self.label, &path, constant);
        let value = Value { settable, ..Value::of(&path, constant) };
        let opens = match &constant.members[..] {
            [] => value.grid.is_some().then_some(true),
            [first, ..] => {
                let is_small_structure = !first.name.starts_with('[') && constant.members.len() <= FEW_MEMBERS;
                Some(self.is_narrowed() || is_small_structure && depth == 1)
            }
        };
        let constants = std::slice::from_ref(constant);
        if self.add(Node { path: &path, depth, name: constant.name.clone(), constants, opens }, Body::Value(value)) {
            self.members(&constant.members, &path, depth + 1);
        }
    }

    /// Gives whether the row is open.
    fn add(&mut self, Node { path, depth, name, constants, opens }: Node, body: Body) -> bool {
        let key = format!("{}/{}/{path}", self.stage.name(), self.label);
        let begins_open = opens == Some(true) && self.rows.len() < OPEN_ROWS;
        let is_open = opens.map(|_| self.choice.opened.get(&key).copied().unwrap_or(begins_open));
        let changed = constants.iter().any(|constant| constant.changed);
        let non_finite = NonFinite::among(constants);
        self.rows.push(Row { key, depth, name, is_open, begins_open, changed, non_finite, body });
        is_open == Some(true)
    }

    /// What a filter finds is opened.
    fn is_narrowed(&self) -> bool {
        self.choice.filter.only_changed || !self.words.are_in(&[&self.titles])
    }

    fn admits_any(&self, constants: &[Constant], parent: &str) -> bool {
        constants.iter().any(|constant| self.admits(constant, parent))
    }

    fn admits(&self, constant: &Constant, parent: &str) -> bool {
        let has_words = || {
            let path = constant.path_in(parent);
            if constant.members.is_empty() {
                let was = constant.was.as_deref().unwrap_or_default();
                self.words.are_in(&[&self.titles, &path, &constant.type_name, &constant.text, was])
            } else {
                self.admits_any(&constant.members, &path)
            }
        };
        (constant.changed || !self.choice.filter.only_changed) && (self.words.is_empty() || has_words())
    }
}
