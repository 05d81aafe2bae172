//! An action as named values that depend on no resource ID or address, so that those of two captures can be compared.

use std::{collections::HashMap, hash::Hash, rc::Rc};

use rdc_core::ResourceId;
use serde::Serialize;

use super::{ChangeKind, digest::digest, programs::Code};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Fact {
    pub name: String,
    pub shown: String,
    /// Of the value in full, which `shown` may only hint at.
    pub digest: u64,
    pub behind: Behind,
    /// The resource that `shown` names, or null. It is never compared.
    pub resource: ResourceId,
}

/// What more there is to a fact.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Behind {
    Nothing,
    /// The name of the action's call.
    Call,
    /// An argument that is a value of an enum.
    Symbol,
    /// An object that is described by the call that made it.
    Object(Rc<Section>),
    Code(Rc<Code>),
    /// Data that a draw's arguments choose, and so that differs where they do.
    Chosen,
    /// A setting that another one turns off.
    Inert,
    /// A setting of the sampler that goes with a texture. If that comes or goes, its own fact says so.
    Combined,
    /// Contents that were not read, and so cannot be said to differ.
    Unread,
    /// Something that the frame writes, so that only the part it plays can tell it from another of its shape.
    Written(ResourceId),
}

impl Fact {
    pub fn new(name: impl Into<String>, shown: impl Into<String>) -> Self {
        let shown = shown.into();
        Self::digested(name, digest(&shown), shown)
    }

    pub fn digested(name: impl Into<String>, digest: u64, shown: impl Into<String>) -> Self {
        Self { name: name.into(), shown: shown.into(), digest, behind: Behind::Nothing, resource: ResourceId::NULL }
    }

    pub fn naming(self, resource: ResourceId) -> Self {
        Self { resource, ..self }
    }

    pub fn with(self, behind: Behind) -> Self {
        Self { behind, ..self }
    }

    /// With more to its value.
    pub fn and(self, more: &str) -> Self {
        Self { shown: format!("{}, {more}", self.shown), digest: digest((self.digest, more)), ..self }
    }

    pub fn written(&self) -> Option<ResourceId> {
        if let Behind::Written(resource) = self.behind { Some(resource) } else { None }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        match (&self.behind, &other.behind) {
            (Behind::Inert, Behind::Inert) | (Behind::Unread, _) | (_, Behind::Unread) => true,
            (Behind::Inert, _) | (_, Behind::Inert) => self.shown == other.shown,
            _ => self.digest == other.digest,
        }
    }
}

/// Facts that tend to change together. Actions share the sections that they have in common.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Section {
    /// What a difference in it is.
    pub kind: ChangeKind,
    /// Unique among an action's sections of this kind.
    pub name: String,
    pub facts: Vec<Fact>,
    pub digest: u64,
    /// Its facts were not read, and so cannot be said to differ.
    pub is_unread: bool,
}

impl Section {
    pub fn new(kind: ChangeKind, name: impl Into<String>, facts: Vec<Fact>) -> Self {
        let name = name.into();
        let digest = digest((&name, facts.iter().map(|fact| (&fact.name, fact.digest)).collect::<Vec<_>>()));
        Self { kind, name, facts, digest, is_unread: false }
    }

    pub fn unread(kind: ChangeKind, name: impl Into<String>) -> Self {
        Self { is_unread: true, ..Self::new(kind, name, Vec::new()) }
    }
}

/// One copy of each section.
#[derive(Default)]
pub struct Sections(HashMap<u64, Rc<Section>>);

impl Sections {
    pub fn share(&mut self, section: Section) -> Rc<Section> {
        self.cached(digest(&section), || section)
    }

    /// For a section that is dear to make. `key` stands for all that it is made from.
    pub fn cached(&mut self, key: u64, make: impl FnOnce() -> Section) -> Rc<Section> {
        self.0.entry(key).or_insert_with(|| Rc::new(make())).clone()
    }
}

/// A fact as each side has it. One of the two is always there.
pub type Both<'a> = [Option<&'a Fact>; 2];

pub fn name_of<'a>(both: Both<'a>) -> &'a str {
    both[0].or(both[1]).map_or("", |fact| &fact.name)
}

pub fn differs(both: &Both) -> bool {
    match both {
        [Some(a), Some(b)] => !a.is_like(b),
        [one, other] => one.or(*other).is_some_and(|fact| !matches!(fact.behind, Behind::Inert | Behind::Combined)),
    }
}

/// The facts of two lists, matched by name.
pub fn side_by_side<'a>(a: &'a [Fact], b: &'a [Fact]) -> Vec<Both<'a>> {
    match_up(a, b, |fact| &fact.name)
}

/// The items of two lists, matched by `key`: those of the first in their order, then those that only the second has.
pub fn match_up<'a, T, K: Eq + Hash>(a: &'a [T], b: &'a [T], key: impl Fn(&'a T) -> K) -> Vec<[Option<&'a T>; 2]> {
    let common = a.iter().zip(b).take_while(|(a, b)| key(a) == key(b));
    let mut matched: Vec<_> = common.map(|(a, b)| [Some(a), Some(b)]).collect();
    let (a, b) = (&a[matched.len()..], &b[matched.len()..]);
    let mut unmatched: HashMap<_, _> = b.iter().map(|item| (key(item), item)).collect();
    matched.extend(a.iter().map(|item| [Some(item), unmatched.remove(&key(item))]));
    matched.extend(b.iter().filter_map(|item| Some([None, Some(unmatched.remove(&key(item))?)])));
    matched
}
