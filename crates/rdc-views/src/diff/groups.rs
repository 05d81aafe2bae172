//! Gathers differences that repeat, and puts the result in order.

use std::{collections::HashMap, rc::Rc};

use rdc_core::frame::Kind;

use super::{
    Binaries, Change, ChangeKind, Detail, NamedKind, NamedResource, Place, Side,
    digest::digest,
    facts::{Behind, Both, Fact, differs, name_of, side_by_side},
    lines,
    programs::Code,
};
use crate::{events, share::counted};

/// Disassembly is slow, so only so many changes get it.
const MOST_BINARIES: usize = 16;

/// Where a difference is.
#[derive(Clone, Copy)]
pub struct Subject {
    pub place: Place,
    /// Among the steps of both frames.
    pub position: usize,
    pub noun: Kind,
}

pub struct Groups<'a> {
    sides: [Side<'a>; 2],
    all: Vec<Group>,
    index: HashMap<(ChangeKind, u64), usize>,
}

struct Group {
    kind: ChangeKind,
    first: Subject,
    places: Vec<Place>,
    /// Each with the digest of its two values.
    details: Vec<(Detail, u64)>,
    /// For calls and markers, what happened to them.
    verb: &'static str,
    code: Option<[Rc<Code>; 2]>,
}

impl<'a> Groups<'a> {
    pub fn new(sides: [Side<'a>; 2]) -> Self {
        Self { sides, all: Vec::new(), index: HashMap::new() }
    }

    /// Differences of one kind with the same `key` are one change.
    pub fn add(&mut self, kind: ChangeKind, key: u64, subject: Subject, facts: &[Both]) {
        let facts: Vec<_> = facts.iter().flat_map(|both| opened(*both)).collect();
        let values = |both: &Both| digest(both.map(|fact| fact.map(|fact| fact.digest)));
        let sides = (subject.place.a.is_some(), subject.place.b.is_some());
        let at = *self.index.entry((kind, digest((key, subject.noun, sides)))).or_insert(self.all.len());
        let Some(group) = self.all.get_mut(at) else {
            let details = facts.iter().map(|both| (detail(*both, subject.place, &self.sides), values(both))).collect();
            let verb = if sides.0 && sides.1 {
                "changed"
            } else if sides.0 {
                "removed"
            } else {
                "added"
            };
            return self.all.push(Group {
                kind,
                first: subject,
                places: vec![subject.place],
                details,
                verb,
                code: facts.first().and_then(code),
            });
        };
        if group.places.last() != Some(&subject.place) {
            group.places.push(subject.place);
        }
        for (at, (detail, first)) in group.details.iter_mut().enumerate() {
            detail.varies |= facts.get(at).map(values) != Some(*first);
        }
    }

    /// The position of the first difference, in what has been added so far.
    pub fn first_position(&self) -> Option<usize> {
        self.all.iter().filter(|group| group.kind != ChangeKind::Markers).map(|group| group.first.position).min()
    }

    pub fn into_changes(self) -> (Vec<Change>, Vec<Binaries>) {
        // Constants or resources that differ in just the same places are told together.
        let (mut groups, mut merged) = (Vec::<Group>::new(), HashMap::new());
        for group in self.all {
            let can_merge = matches!(group.kind, ChangeKind::Constants | ChangeKind::Resources);
            let key = can_merge.then(|| digest((group.kind, &group.places)));
            let at = key.map_or(groups.len(), |key| *merged.entry(key).or_insert(groups.len()));
            match groups.get_mut(at) {
                Some(earlier) => earlier.details.extend(group.details),
                None => groups.push(group),
            }
        }
        groups.sort_by_key(|group| (group.kind, group.first.position));
        let certain = groups.iter().enumerate().filter(|(_, group)| group.kind < ChangeKind::Moved);
        if let Some((leader, _)) = certain.min_by_key(|(_, group)| group.first.position) {
            groups[..=leader].rotate_right(1);
        }
        let binaries = groups.iter().enumerate().filter_map(|(change, group)| {
            let code = group.code.as_ref().filter(|_| group.details.iter().all(|it| it.0.lines.is_empty()))?;
            Some(Binaries { change, code: code.each_ref().map(|it| it.code.clone()) })
        });
        let binaries = binaries.take(MOST_BINARIES).collect();
        (groups.into_iter().map(|group| group.into_change(&self.sides)).collect(), binaries)
    }
}

impl Group {
    fn into_change(self, sides: &[Side; 2]) -> Change {
        let Place { a, b } = self.first.place;
        let (Side { capture, frame, .. }, eid) = (sides[usize::from(b.is_some())], b.or(a).unwrap_or(0));
        Change {
            kind: self.kind,
            summary: self.summary(),
            affects_picture: self.kind != ChangeKind::Markers,
            name: events::name(capture, frame, eid).unwrap_or_default().into(),
            markers: frame.markers(eid).into_iter().map(String::from).collect(),
            events: self.places,
            details: self.details.into_iter().map(|(detail, _)| detail).collect(),
        }
    }

    fn summary(&self) -> String {
        let (one, many) = match (self.kind, self.first.noun) {
            (ChangeKind::Calls, _) => ("call", "calls"),
            (ChangeKind::Markers, _) => ("marker", "markers"),
            (_, Kind::Draw) => ("draw", "draws"),
            (_, Kind::Dispatch) => ("dispatch", "dispatches"),
            (_, Kind::Clear) => ("clear", "clears"),
            (_, Kind::Copy) => ("copy", "copies"),
            (_, Kind::BeginPass) => ("pass", "passes"),
            (_, Kind::Present) => ("present", "presents"),
            _ => ("action", "actions"),
        };
        let what = match self.kind {
            ChangeKind::Arguments => "changed arguments",
            ChangeKind::Shader => "changed shader",
            ChangeKind::State => "changed state",
            ChangeKind::Resources => "changed resources",
            ChangeKind::Constants => "changed constants",
            ChangeKind::Moved => "moved",
            _ => self.verb,
        };
        format!("{} {what}", counted(self.places.len(), one, many))
    }
}

/// Two objects that differ stand for what differs in them.
fn opened(both: Both) -> Vec<Both> {
    match both.map(|fact| fact.map(|fact| &fact.behind)) {
        [Some(Behind::Object(a)), Some(Behind::Object(b))] if a.digest != b.digest => {
            side_by_side(&a.facts, &b.facts).into_iter().filter(differs).collect()
        }
        _ => vec![both],
    }
}

fn code(both: &Both) -> Option<[Rc<Code>; 2]> {
    match both.map(|fact| fact.map(|fact| &fact.behind)) {
        [Some(Behind::Code(a)), Some(Behind::Code(b))] => Some([a.clone(), b.clone()]),
        _ => None,
    }
}

fn detail(both: Both, place: Place, sides: &[Side; 2]) -> Detail {
    let [a, b] = both.map(|fact| fact.map(|fact| fact.shown.clone()));
    let lines = code(&both).map(|[a, b]| lines::of_sources([&a, &b])).unwrap_or_default();
    // An action that only one frame has gives its facts for both.
    let [a_resource, b_resource] = [0, 1].map(|side| named_resource(place.on(side).and(both[side])?, &sides[side]));
    Detail { name: name_of(both).into(), a, b, varies: false, lines, a_resource, b_resource }
}

fn named_resource(fact: &Fact, side: &Side) -> Option<NamedResource> {
    let id = fact.resource.non_null()?;
    let kind = match fact.behind {
        Behind::Code(_) => NamedKind::Shader,
        _ if side.contents.texture(id).is_some() => NamedKind::Texture,
        _ if side.contents.buffer(id).is_some() => NamedKind::Buffer,
        _ => NamedKind::Other,
    };
    Some(NamedResource { id, kind })
}
