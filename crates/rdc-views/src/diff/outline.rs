//! A frame as a list of actions, each with all the facts that decide what it does.

use std::{collections::HashMap, rc::Rc};

use rdc_core::{
    ResourceId,
    frame::{Action, Eid, Kind, Part, Work},
    state::{Role, State, States, View},
};

use super::{
    ChangeKind, Side,
    align::Keys,
    arguments::arguments,
    bindings::Arrays,
    data::Data,
    digest::digest,
    facts::{Behind, Fact, Section, Sections},
    fixed::{self, Weighed},
    layouts::CallKind,
    notes::Gaps,
    outputs,
    programs::Programs,
};

/// An action that does work, begins a pass or presents.
pub struct Item {
    pub eid: Eid,
    pub kind: Kind,
    pub keys: Keys,
    /// The first is that of its arguments.
    pub sections: Vec<Rc<Section>>,
}

impl Item {
    pub fn arguments(&self) -> impl Iterator<Item = &Fact> {
        self.sections[0].facts.iter().filter(|fact| !matches!(fact.behind, Behind::Call))
    }
}

pub fn is_item(kind: Kind) -> bool {
    kind.is_work() || matches!(kind, Kind::BeginPass | Kind::Present)
}

pub struct Outliner<'a> {
    pub side: Side<'a>,
    pub data: Data<'a>,
    pub arrays: Arrays<'a>,
    pub gaps: Gaps,
    states: States,
    programs: Programs<'a>,
    sections: Sections,
    /// By the chunk that makes each.
    objects: HashMap<u32, Rc<Section>>,
    /// What the draws of the latest multi-draw have in common, with its chunk.
    multi_draw: (u32, Vec<Fact>),
    /// The digest of the markers at each region and group.
    scopes: HashMap<Eid, u64>,
}

impl<'a> Outliner<'a> {
    pub fn new(side: Side<'a>) -> Self {
        Self {
            side,
            data: Data::new(side),
            arrays: Arrays::new(side),
            gaps: Gaps::default(),
            states: States::new(side.capture),
            programs: Programs::new(side),
            sections: Sections::default(),
            objects: HashMap::new(),
            multi_draw: (u32::MAX, Vec::new()),
            scopes: HashMap::new(),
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
        let mut facts = vec![Fact::new("call", call.clone()).with(Behind::Call)];
        facts.extend(if event.part == Part::Call {
            self.arguments(event.chunk)
        } else {
            self.shared_arguments(event.chunk)
        });
        if event.part != Part::Call || CallKind::of(self.side.capture, event.chunk) == Some(CallKind::Indirect) {
            facts.extend(work(action.work));
        }
        let mut sections = vec![self.sections.share(Section::new(ChangeKind::Arguments, "", facts))];
        match action.kind {
            Kind::Draw | Kind::Dispatch => self.add_pipeline(action, &mut sections),
            _ => self.add_operands(action, &mut sections),
        }
        Some(Item { eid, kind: action.kind, keys: keys(scope, action.kind, &call, &sections), sections })
    }

    pub fn arguments(&mut self, chunk: u32) -> Vec<Fact> {
        let Side { capture, resources, .. } = self.side;
        arguments(&capture.chunk(chunk), resources, &mut |name, id| self.handle(name, id))
    }

    /// An object that never changes is compared by the call that made it. Other handles are not compared.
    fn handle(&mut self, name: String, id: ResourceId) -> Fact {
        let Side { capture, resources, .. } = self.side;
        let mut plain = |name, id| Fact::digested(name, 0, resources.name(id)).naming(id);
        let Some(made) = resources.get(id).filter(|it| CallKind::of(capture, it.chunk) == Some(CallKind::Description))
        else {
            return plain(name, id);
        };
        let object = self.objects.entry(made.chunk).or_insert_with(|| {
            let facts = arguments(&capture.chunk(made.chunk), resources, &mut plain);
            Rc::new(Section::new(ChangeKind::Arguments, "", facts))
        });
        Fact::digested(name, object.digest, resources.name(id)).with(Behind::Object(object.clone())).naming(id)
    }

    /// Of a multi-draw, the arguments that are no counts or offsets: its mode and its index type.
    fn shared_arguments(&mut self, chunk: u32) -> Vec<Fact> {
        if self.multi_draw.0 != chunk {
            let facts = self.arguments(chunk).into_iter().filter(|fact| matches!(fact.behind, Behind::Symbol));
            self.multi_draw = (chunk, facts.collect());
        }
        self.multi_draw.1.clone()
    }

    fn add_pipeline(&mut self, action: &Action, sections: &mut Vec<Rc<Section>>) {
        let (eid, Side { capture, frame, .. }) = (action.eid, self.side);
        let Some(state) = self.states.at(capture, frame, eid) else { return };
        self.gaps.note(&state, eid);
        sections.extend(self.programs.sections(&state, &mut self.data, &mut self.arrays, &mut self.sections, eid));
        let mut control = self.linkage(&state);
        control.extend(state.condition.map(|condition| outputs::condition(&condition, &mut self.data, eid)));
        control.extend(outputs::recording(&state));
        sections.push(self.sections.share(Section::new(ChangeKind::State, "control", control)));
        if state.is_compute {
            return;
        }
        sections.push(self.settings("draw", &fixed::of_draw(&state)));
        let others = [
            Section::new(ChangeKind::State, "layout", fixed::vertex_layout(&state, capture.api())),
            Section::new(ChangeKind::Resources, "geometry", fixed::geometry(&state, action.work, &mut self.data, eid)),
            Section::new(ChangeKind::Resources, "targets", outputs::targets(&state.targets, &mut self.data, eid)),
        ];
        sections.extend(others.map(|section| self.sections.share(section)));
    }

    /// What chooses among a shader's functions: GL's subroutines, and D3D11's class instances.
    fn linkage(&mut self, state: &State) -> Vec<Fact> {
        let mut facts = Vec::new();
        for shader in &state.shaders {
            let stage = shader.stage.name();
            if !shader.subroutines.is_empty() {
                facts.push(Fact::new(format!("{stage} subroutines"), format!("{:?}", shader.subroutines)));
            }
            for (at, &instance) in shader.class_instances.iter().enumerate() {
                facts.push(self.handle(format!("{stage} class instance {at}"), instance));
            }
        }
        facts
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
        } else if frame.event(eid).and_then(|event| CallKind::of(capture, event.chunk)) == Some(CallKind::StateClear)
            && let Some(state) = self.states.at(capture, frame, eid)
        {
            sections.push(self.settings("clear", &fixed::of_clear(&state)));
        }
    }

    fn settings(&mut self, name: &str, settings: &[Weighed]) -> Rc<Section> {
        self.sections.cached(digest((name, fixed::key(settings))), || {
            Section::new(ChangeKind::State, name, settings.iter().map(|it| it.fact("")).collect())
        })
    }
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
        digest(kind),
    ];
    Keys { scope, likeness }
}
