//! Every name that a filter can test: its type, its meaning and where its value comes from.

mod event;
mod measured;
mod state;

use rdc_core::state::{FixedFunction, Role, State};
use serde::{Deserialize, Serialize};

use super::{numbers::Quantity, subject::Subject, value::Values};

pub(super) const ROW_PREFIX: &str = "state.";
pub(super) const CONSTANT_PREFIX: &str = "constant.";

const GROUPS: [(&str, &[Field]); 4] =
    [("event", event::FIELDS), ("state", state::FIELDS), ("uses", event::USES), ("counters", measured::FIELDS)];

/// Other APIs' words for a field.
const ALIASES: [(&str, &str); 5] = [
    ("program", "pipeline"),
    ("pixel_shader", "fragment_shader"),
    ("hull_shader", "tess_control_shader"),
    ("domain_shader", "tess_evaluation_shader"),
    ("color_target", "colour_target"),
];

pub struct Field {
    pub name: &'static str,
    pub of: Type,
    /// An event can have several values of it.
    pub is_list: bool,
    pub meaning: &'static str,
    pub source: Source,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Flag,
    Number(Quantity),
    Text,
    Choice(&'static [&'static str]),
    Resource,
    /// Only the capture knows.
    Any,
}

const COUNT: Type = Type::Number(Quantity::Count);

#[derive(Clone, Copy)]
pub enum Source {
    Event(fn(&Subject) -> Values),
    /// Only draws and dispatches have a value.
    State(fn(&State, &Subject) -> Values),
    /// Only draws have a value.
    Fixed(fn(&FixedFunction) -> Values),
    /// The resources that the event has in some roles.
    Uses(fn(Role) -> bool),
    Counter,
}

impl Field {
    const fn new(name: &'static str, of: Type, meaning: &'static str, source: Source) -> Self {
        Self { name, of, is_list: false, meaning, source }
    }

    const fn list(self) -> Self {
        Self { is_list: true, ..self }
    }
}

/// A field, or a name that the tables cannot hold.
#[derive(Clone)]
pub enum Operand {
    Listed(&'static Field),
    /// A vendor's counter, by its key.
    Hardware(String),
    /// A row of the state, by the path after [`ROW_PREFIX`].
    Row(String),
    /// A constant, by the path after [`CONSTANT_PREFIX`].
    Constant(String),
}

impl Operand {
    pub fn named(name: &str) -> Option<Self> {
        if let Some(path) = name.strip_prefix(ROW_PREFIX) {
            return Some(Self::Row(path.to_lowercase()));
        }
        if let Some(path) = name.strip_prefix(CONSTANT_PREFIX) {
            return Some(Self::Constant(path.into()));
        }
        if name.split_once('.').is_some_and(|(vendor, _)| measured::VENDORS.contains(&vendor)) {
            return Some(Self::Hardware(name.into()));
        }
        let name = ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name)).map_or(name, |(_, name)| name);
        listed().find(|field| field.name.eq_ignore_ascii_case(name)).map(Self::Listed)
    }

    pub(super) fn names() -> impl Iterator<Item = &'static str> {
        listed().map(|field| field.name).chain(ALIASES.map(|(alias, _)| alias))
    }

    pub(super) fn of(&self) -> Type {
        match self {
            Self::Listed(field) => field.of,
            Self::Hardware(_) => Type::Number(Quantity::Unknown),
            Self::Row(_) | Self::Constant(_) => Type::Any,
        }
    }

    /// Its key, if it is a counter.
    pub fn counter(&self) -> Option<&str> {
        match self {
            Self::Listed(Field { name, source: Source::Counter, .. }) => Some(name),
            Self::Hardware(key) => Some(key),
            _ => None,
        }
    }

    /// Its rank by how long its value takes to find.
    pub(super) fn cost(&self) -> u8 {
        match self {
            Self::Listed(Field { source: Source::State(_) | Source::Fixed(_), .. }) => 2,
            Self::Listed(_) | Self::Hardware(_) => 1,
            Self::Row(_) => 3,
            Self::Constant(_) => 4,
        }
    }
}

fn listed() -> impl Iterator<Item = &'static Field> {
    GROUPS.into_iter().flat_map(|(_, fields)| fields)
}

/// A field, as its users are told of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Description {
    /// Capitals stand for a name from the capture or the device.
    pub name: String,
    /// `event`, `state`, `uses` or `counters`.
    pub group: String,
    /// Its type in a word.
    #[serde(rename = "type")]
    pub of: String,
    /// The values of a `choice`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    pub meaning: String,
}

/// Every field, group by group.
pub fn fields() -> Vec<Description> {
    const PATTERNS: [(&str, &str, &str, &str); 3] = [
        ("state", "state.ROW", "any", "A row of the state, by its own name or the shader's: state.line_width"),
        (
            "state",
            "constant.PATH",
            "number",
            "A shader's constant, as the capture holds it: constant.lights[2].colour.r",
        ),
        ("counters", "VENDOR.KEY", "number", "A hardware counter, by its key in the device's list"),
    ];
    let describe = |group: &str, name: &str, of: &str, meaning: &str| Description {
        name: name.into(),
        group: group.into(),
        of: of.into(),
        choices: Vec::new(),
        meaning: meaning.into(),
    };
    let mut all = Vec::new();
    for (group, fields) in GROUPS {
        for field in fields {
            let choices = if let Type::Choice(choices) = field.of { choices } else { &[] };
            let choices = choices.iter().map(|&choice| choice.into()).collect();
            all.push(Description { choices, ..describe(group, field.name, field.type_name(), field.meaning) });
        }
        let patterns = PATTERNS.into_iter().filter(|pattern| pattern.0 == group);
        all.extend(patterns.map(|(group, name, of, meaning)| describe(group, name, of, meaning)));
    }
    all
}

impl Field {
    fn type_name(&self) -> &'static str {
        match (self.of, self.is_list) {
            (Type::Flag, _) => "flag",
            (Type::Number(Quantity::Bytes), _) => "bytes",
            (Type::Number(Quantity::Seconds), _) => "seconds",
            (Type::Number(_), _) => "number",
            (Type::Text, false) => "text",
            (Type::Text, true) => "texts",
            (Type::Choice(_), _) => "choice",
            (Type::Resource, false) => "resource",
            (Type::Resource, true) => "resources",
            (Type::Any, _) => "any",
        }
    }
}
