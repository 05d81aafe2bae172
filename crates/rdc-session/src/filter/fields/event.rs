//! The fields that an event has of itself, and its uses of resources.

use rdc_core::{
    frame::{Draw, Kind, Part, Work},
    state::{self, Pass, Role},
};

use super::{
    COUNT, Field,
    Source::{Event, Uses},
    Type,
};
use crate::filter::{
    numbers::Quantity,
    subject::Subject,
    value::{Value, Values, flag, number, text},
};

const KINDS: &[&str] = &[
    "draw",
    "dispatch",
    "clear",
    "copy",
    "present",
    "region",
    "marker",
    "group",
    "pop",
    "begin_pass",
    "next_subpass",
    "end_pass",
    "boundary",
    "other",
    "call",
];

pub const FIELDS: &[Field] = &[
    Field::new("eid", COUNT, "The event's ID", Event(|it| number(it.eid))),
    Field::new("kind", Type::Choice(KINDS), "What it does, where a call only sets state", Event(kind)),
    Field::new("action", Type::Flag, "It does work, or gives the frame its structure", Event(is_action)),
    Field::new("name", Type::Text, "The call's name, or a marker's text", Event(name)),
    Field::new("marker", Type::Text, "The program's regions around it", Event(markers)).list(),
    Field::new("pass", COUNT, "The number of the pass that it is in, from 1", Event(pass)),
    Field::new(
        "vertices",
        COUNT,
        "A draw's vertices or indices, for one instance",
        Event(|it| number(draw(it)?.vertices)),
    ),
    Field::new("instances", COUNT, "A draw's instances", Event(|it| number(draw(it)?.instances))),
    Field::new("indexed", Type::Flag, "The draw reads an index buffer", Event(|it| flag(draw(it)?.is_indexed))),
    Field::new("groups", COUNT, "The work groups of a dispatch or a mesh draw, in all", Event(groups)),
    Field::new("upload", Type::Number(Quantity::Bytes), "What the CPU writes to a buffer or texture", Event(upload)),
];

pub const USES: &[Field] = &[
    Field::new("uses", Type::Resource, "All that it reads, writes, runs or names in a barrier", Uses(|_| true)).list(),
    Field::new("reads", Type::Resource, "What it reads, or can", Uses(may_read)).list(),
    Field::new("writes", Type::Resource, "What it writes, or can", Uses(Role::is_write)).list(),
];

/// A shader can read whatever it can write.
fn may_read(role: Role) -> bool {
    role == Role::ShaderWrite || !role.is_write() && !matches!(role, Role::Barrier | Role::Runs)
}

fn kind(subject: &Subject) -> Values {
    text(subject.kind().map_or("call", Kind::name))
}

fn is_action(subject: &Subject) -> Values {
    flag(subject.kind().is_some_and(|kind| kind != Kind::Pop))
}

fn name(subject: &Subject) -> Values {
    text(subject.session.event_name(subject.eid))
}

fn markers(subject: &Subject) -> Values {
    Some(subject.session.frame().markers(subject.eid).into_iter().map(|name| Value::Text(name.into())).collect())
}

fn pass(subject: &Subject) -> Values {
    let session = subject.session;
    let passes = session.lasting.get::<Vec<Pass>>(|| state::passes(session.capture(), session.frame()));
    let index = passes.partition_point(|pass| pass.last < subject.eid);
    passes.get(index).filter(|pass| pass.first <= subject.eid).and_then(|_| number(index as u32 + 1))
}

pub(super) fn draw(subject: &Subject) -> Option<Draw> {
    if let Work::Draw(draw) = subject.work() { Some(draw) } else { None }
}

fn groups(subject: &Subject) -> Values {
    let Work::Groups(groups) = subject.work() else { return None };
    number(groups.map(f64::from).iter().product::<f64>())
}

fn upload(subject: &Subject) -> Values {
    let event = subject.session.frame().event(subject.eid).filter(|event| event.part == Part::Call)?;
    number(state::upload_size(subject.session.capture(), event.chunk)? as f64)
}
