//! A frame as a list of actions, each with all the facts that decide what it does.

use std::{collections::HashMap, rc::Rc};

use rdc_core::{
    Api, ResourceId,
    frame::{Action, Eid, Kind, Part, Work},
    state::{Attachment, Entry, Group, Role, Setting, State, States, Target, View},
};

use super::{
    ChangeKind, Side,
    align::Keys,
    arguments::arguments,
    data::Data,
    facts::{Behind, Fact, Section, Sections, digest},
    fixed,
    programs::Programs,
};

/// An action that does work, begins a pass or presents.
pub struct Item {
    pub eid: Eid,
    pub kind: Kind,
    pub keys: Keys,
    pub sections: Vec<Rc<Section>>,
}

pub fn is_item(kind: Kind) -> bool {
    kind.is_work() || matches!(kind, Kind::BeginPass | Kind::Present)
}

pub struct Outliner<'a> {
    pub side: Side<'a>,
    states: States,
    data: Data<'a>,
    programs: Programs<'a>,
    sections: Sections,
    /// By the chunk that makes each.
    objects: HashMap<u32, Rc<Section>>,
    /// What the draws of the latest multi-draw have in common, with its chunk.
    multi_draw: (u32, Vec<Fact>),
    /// The digest of the markers at each region and group.
    scopes: HashMap<Eid, u64>,
    /// The first event with bindings that only the GPU can find.
    unlisted_from: Option<Eid>,
}

impl<'a> Outliner<'a> {
    pub fn new(side: Side<'a>) -> Self {
        Self {
            side,
            states: States::new(side.capture),
            data: Data::new(side),
            programs: Programs::new(side),
            sections: Sections::default(),
            objects: HashMap::new(),
            multi_draw: (u32::MAX, Vec::new()),
            scopes: HashMap::new(),
            unlisted_from: None,
        }
    }

    /// Actions must come in order.
    pub fn item(&mut self, action: &Action) -> Option<Item> {
        let (eid, event) = (action.eid, *self.side.frame.event(action.eid)?);
        let scope = self.scopes.get(&event.parent).copied().unwrap_or(0);
        match action.kind {
            Kind::Region => _ = self.scopes.insert(eid, digest((scope, &action.label))),
            Kind::Group => _ = self.scopes.insert(eid, scope),
            _ => {}
        }
        if !is_item(action.kind) {
            return None;
        }
        let call = self.side.call_name(event.chunk);
        let mut facts = vec![Fact::new("call", call.clone())];
        facts.extend(if event.part == Part::Call {
            self.arguments(event.chunk)
        } else {
            self.shared_arguments(event.chunk)
        });
        if event.part != Part::Call || call.contains("Indirect") {
            facts.extend(work(action.work));
        }
        let mut sections = vec![self.sections.share(Section::new(ChangeKind::Arguments, "", facts))];
        match action.kind {
            Kind::Draw | Kind::Dispatch => self.add_pipeline(action, &mut sections),
            _ => self.add_operands(action, &mut sections),
        }
        Some(Item { eid, kind: action.kind, keys: keys(scope, action.kind, &call, &sections), sections })
    }

    /// What could not be compared.
    pub fn gaps(&self) -> impl Iterator<Item = String> {
        let unread =
            self.data.unread_from.map(|eid| format!("from event {eid} on, some buffers were too large to compare"));
        let unlisted = self.unlisted_from.map(|eid| {
            format!("from event {eid} on, some descriptors are beyond what the capture lists, and were not compared")
        });
        let undecoded = !self.side.capture.api().is_decoded();
        [unread, unlisted, undecoded.then(|| "its API is not decoded, so calls were compared as bytes".to_owned())]
            .into_iter()
            .flatten()
    }

    pub fn arguments(&mut self, chunk: u32) -> Vec<Fact> {
        let Side { capture, resources, .. } = self.side;
        let plain = |name, id| Fact::digested(name, 0, resources.name(id));
        arguments(&capture.chunk(chunk), &mut |name, id| {
            let Some(made) = resources.get(id).filter(|it| is_described_by_creation(it.kind)) else {
                return plain(name, id);
            };
            let object = self.objects.entry(made.chunk).or_insert_with(|| {
                Rc::new(Section::new(
                    ChangeKind::Arguments,
                    "",
                    arguments(&capture.chunk(made.chunk), &mut plain.clone()),
                ))
            });
            Fact::digested(name, object.digest, resources.name(id)).with(Behind::Object(object.clone()))
        })
    }

    /// Of a multi-draw, the arguments that are no counts or offsets: its mode and its index type.
    fn shared_arguments(&mut self, chunk: u32) -> Vec<Fact> {
        if self.multi_draw.0 != chunk {
            let facts = self.arguments(chunk).into_iter().filter(|fact| matches!(fact.name.as_str(), "mode" | "type"));
            self.multi_draw = (chunk, facts.collect());
        }
        self.multi_draw.1.clone()
    }

    fn add_pipeline(&mut self, action: &Action, sections: &mut Vec<Rc<Section>>) {
        let (eid, Side { capture, frame, .. }) = (action.eid, self.side);
        let Some(state) = self.states.at(capture, frame, eid) else { return };
        self.unlisted_from = self.unlisted_from.or(state.has_unlisted_bindings.then_some(eid));
        sections.extend(self.programs.sections(&state, &mut self.data, &mut self.sections, eid));
        if !state.is_compute {
            sections.push(self.settings(&state, "draw", fixed::applies_to_draw));
            let layout = Section::new(ChangeKind::State, "layout", fixed::vertex_layout(&state, capture.api()));
            let geometry = Section::new(
                ChangeKind::Resources,
                "geometry",
                fixed::geometry(&state, action.work, &mut self.data, eid),
            );
            let targets = self.targets(&state.targets, eid);
            sections.extend([layout, geometry, targets].map(|section| self.sections.share(section)));
        }
    }

    /// For clears, copies, presents and the starts of passes.
    fn add_operands(&mut self, action: &Action, sections: &mut Vec<Rc<Section>>) {
        let (eid, Side { capture, frame, contents, .. }) = (action.eid, self.side);
        let mut uses = self.states.uses(capture, frame, eid, &mut |_, _| true);
        uses.retain(|(resource, _)| contents.size(*resource).is_some() || contents.texture(*resource).is_some());
        // Bytes that go from buffer to buffer are compared where they are used.
        let has_texture = uses.iter().any(|(resource, _)| contents.texture(*resource).is_some());
        let mut fact = |&(resource, role): &(ResourceId, Role)| {
            let (name, mut view) = (role.name().to_owned(), View::default());
            view.resource = resource;
            if role == Role::CopySource && has_texture {
                self.data.input(name, &view, eid)
            } else {
                self.data.output(name, &view)
            }
        };
        let mut facts: Vec<_> = uses.iter().map(&mut fact).collect();
        facts.sort_by(|a, b| (&a.name, a.digest).cmp(&(&b.name, b.digest)));
        for same_role in facts.chunk_by_mut(|a, b| a.name == b.name) {
            (2..).zip(&mut same_role[1..]).for_each(|(number, fact)| fact.name += &format!(" {number}"));
        }
        sections.push(self.sections.share(Section::new(ChangeKind::Resources, "operands", facts)));
        uses.into_iter().filter(|it| it.1.is_write()).for_each(|(resource, role)| self.data.write(resource, role, eid));

        if action.kind == Kind::BeginPass {
            let targets = self.states.targets(capture, frame, eid);
            targets.iter().for_each(|target| self.data.write(target.view.resource, Role::ColourTarget, eid));
        } else if capture.api() == Api::Gl
            && frame.event(eid).is_some_and(|event| self.side.call_name(event.chunk) == "glClear")
            && let Some(state) = self.states.at(capture, frame, eid)
        {
            sections.push(self.settings(&state, "clear", fixed::applies_to_clear));
        }
    }

    fn settings(&mut self, state: &State, name: &str, is_wanted: fn(Setting) -> bool) -> Rc<Section> {
        let colour =
            |target: &Target| if let Attachment::Colour(index) = target.attachment { Some(index) } else { None };
        let colours: Vec<_> = state.targets.iter().filter_map(colour).collect();
        let has_target =
            |entry: &Entry| entry.setting.group() != Group::TargetBlending || colours.contains(&entry.index.into());
        let facts = || fixed::settings(&state.settings, "", |entry| is_wanted(entry.setting) && has_target(entry));
        self.sections.cached(digest((name, &colours, fixed::key(&state.settings))), || {
            Section::new(ChangeKind::State, name, facts())
        })
    }

    fn targets(&mut self, targets: &[Target], eid: Eid) -> Section {
        let fact = |target: &Target| {
            self.data.write(target.view.resource, Role::ColourTarget, eid);
            let name = match target.attachment {
                Attachment::Colour(index) => format!("Colour target {index}"),
                Attachment::Resolve(index) => format!("Resolve target {index}"),
                other => format!("{other:?} target"),
            };
            self.data.output(name, &target.view)
        };
        Section::new(ChangeKind::Resources, "targets", targets.iter().map(fact).collect())
    }
}

/// Objects that never change, and that say how something is done.
fn is_described_by_creation(kind: &str) -> bool {
    kind.ends_with("State") || kind.ends_with(" Pipeline") || kind == "Render Pass"
}

fn work(work: Work) -> Vec<Fact> {
    match work {
        Work::Draw(draw) => vec![
            Fact::new(if draw.is_indexed { "indices" } else { "vertices" }, draw.vertices.to_string()),
            Fact::new("instances", draw.instances.to_string()),
            Fact::new("first", draw.first.to_string()),
            Fact::new("base vertex", draw.base_vertex.to_string()),
            Fact::new("first instance", draw.first_instance.to_string()),
        ],
        Work::Groups([x, y, z]) => vec![Fact::new("groups", format!("{x}, {y}, {z}"))],
        _ => Vec::new(),
    }
}

fn keys(scope: u64, kind: Kind, call: &str, sections: &[Rc<Section>]) -> Keys {
    use ChangeKind::*;
    let of = |kinds: &[ChangeKind]| {
        sections.iter().filter(|it| kinds.contains(&it.kind)).fold(digest(call), |all, it| digest((all, it.digest)))
    };
    let likeness = [
        of(&[Shader, Arguments, Resources, State, Constants]),
        of(&[Shader, Arguments, Resources, State]),
        of(&[Shader, Arguments, Resources]),
        of(&[Shader, Arguments]),
        of(&[Shader]),
        of(&[]),
        digest(kind.name()),
    ];
    Keys { scope, likeness }
}
