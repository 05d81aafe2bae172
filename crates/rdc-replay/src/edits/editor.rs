//! Checks a list of edits against the frame, and makes its patches.

use std::{collections::BTreeSet, rc::Rc};

use rdc_core::{
    Capture, ResourceId,
    frame::{Eid, Frame},
    state::{Stage, State, States},
};
use rdc_protocol::edits::{Change, Edit, Effect, Events, Rejection, Source, StateChange, Substitute};
use rdc_views::{edits::MOST_EDITS, shader::Library};

use super::{
    Culprit, Patch, Patches, Refusal, captured_work,
    constants::Assignment,
    overrides,
    products::{Product, Products},
    shaders::{self, Original, Tools},
    stand_ins,
    work::WorkIndex,
};
use crate::{Journal, Result, fault, require};

/// So many shaders are named where the user's is not among them.
const NAMED_SHADERS: usize = 12;

pub struct Editor {
    capture: Rc<Capture>,
    frame: Rc<Frame>,
    journal: Rc<Journal>,
    tools: Option<Rc<dyn Tools>>,
    states: States,
    library: Library,
    pub(super) work: WorkIndex,
    products: Products,
}

#[derive(Default)]
pub struct Resolved {
    pub patches: Patches,
    /// By edit.
    pub effects: Vec<Effect>,
}

impl Editor {
    /// `frame` is settled.
    pub fn new(capture: Rc<Capture>, frame: Rc<Frame>, journal: Rc<Journal>, tools: Option<Rc<dyn Tools>>) -> Self {
        let mut states = States::new(&capture);
        let work = WorkIndex::new(&capture, &frame, &mut states, &journal);
        let library = Library::new(&capture);
        Self { capture, frame, journal, tools, states, library, work, products: Products::default() }
    }

    /// It fails only if it is cancelled.
    pub fn resolve(&mut self, edits: &[Edit]) -> Result<Result<Resolved, Rejection>> {
        if edits.len() > MOST_EDITS {
            return Refusal::from(fault!(BadRequest, "a list holds at most {MOST_EDITS} edits")).of_edit(None).map(Err);
        }
        self.products.keep_only_for(edits);
        let isolated = isolated_events(edits);
        let mut resolved = Resolved::default();
        for (index, edit) in edits.iter().enumerate() {
            self.journal.progress(index as u64, edits.len() as u64);
            match (!edit.is_off).then(|| self.add(&edit.change, &isolated, &mut resolved.patches)).transpose() {
                Ok(effect) => resolved.effects.push(effect.unwrap_or_default()),
                Err(refusal) => return refusal.of_edit(Some(index)).map(Err),
            }
        }
        match self.check_links(&resolved.patches) {
            Ok(()) => Ok(Ok(resolved)),
            Err(refusal) => refusal.among(edits, &resolved.effects).map(Err),
        }
    }

    fn check_links(&mut self, patches: &Patches) -> Result<(), Refusal> {
        patches.shaders.keys().try_for_each(|&(id, stage)| {
            let checked = self.with_original(id, stage, |original, _| shaders::check_links(original, &patches.shaders));
            checked?.map_err(|fault| Refusal { culprit: Some(Culprit::Shader(id, stage)), ..fault.into() })
        })
    }

    pub fn source(&mut self, shader: ResourceId, stage: Stage) -> Result<Source> {
        let stage = self.stage_of(shader, Some(stage))?;
        self.with_original(shader, stage, shaders::source)?
    }

    pub(super) fn add(&mut self, change: &Change, isolated: &Events, patches: &mut Patches) -> Result<Effect, Refusal> {
        let mut remarks = Vec::new();
        let events = match change {
            Change::Skip { events } => skip(among(&self.work.all, events, "draw or dispatch")?, patches),
            Change::Isolate { events } => skip(self.neighbours(events, isolated)?, patches),
            Change::State { events, set } => self.set_state(events, set, patches)?,
            Change::Constant { shader, block, name, values, events } => {
                let assignment = Assignment { shader: *shader, block: block.as_deref(), name, values };
                self.set_constant(&assignment, events.as_ref(), patches)?
            }
            Change::Texture { texture, with } => self.replace_texture(change, *texture, with, patches)?,
            Change::Shader { shader, stage, source } => {
                let key = (*shader, self.stage_of(*shader, *stage)?);
                if let Product::Code(code, said) = self.make(change, |editor| editor.compile(key, source))? {
                    patches.shaders.insert(key, code);
                    remarks = said;
                }
                patches.shader_users.insert(key, self.work.by_shader[&key].iter().copied().collect());
                self.work.by_shader[&key].clone()
            }
            _ => return Err(fault!(Unsupported, "this kind of edit is not known").into()),
        };
        Ok(Effect { events: events.into_iter().collect(), remarks })
    }

    pub(super) fn work_at(&mut self, eid: Eid) -> Vec<State> {
        self.journal.progress(eid.into(), self.frame.last_eid().into());
        captured_work(&self.capture, &self.frame, &mut self.states, eid)
    }

    /// The draws that have the same first target as a draw among `events`, but for those that any edit has `isolated`.
    fn neighbours(&self, events: &Events, isolated: &Events) -> Result<Vec<Eid>> {
        among(&self.work.draws, events, "draw")?;
        let shared = self.work.by_first_target.values().filter(|draws| draws.iter().any(|&eid| events.contains(eid)));
        Ok(shared.flatten().copied().filter(|&eid| !isolated.contains(eid)).collect())
    }

    fn set_state(&mut self, events: &Events, set: &StateChange, patches: &mut Patches) -> Result<Vec<Eid>> {
        overrides::check(set)?;
        let draws = among(&self.work.draws, events, "draw")?;
        for &eid in &draws {
            // Only a scissor depends on the draw's own state.
            let state = set.scissor.and_then(|_| self.work_at(eid).pop());
            let bounds = state.map(|state| overrides::Bounds::of(&state, self.states.contents(), self.capture.api()));
            patches.events.entry(eid).or_default().overrides.add(set, bounds);
        }
        Ok(draws)
    }

    fn set_constant(
        &mut self,
        assignment: &Assignment,
        only: Option<&Events>,
        patches: &mut Patches,
    ) -> Result<Vec<Eid>> {
        let shader = assignment.shader;
        self.require_used(shader)?;
        let users: BTreeSet<_> = self.work.stages_of(shader).flat_map(|(_, events)| events).copied().collect();
        let users = Vec::from_iter(users);
        let events = match only {
            Some(only) => among(&users, only, &format!("work that runs shader {shader}"))?,
            None => users,
        };
        for &eid in &events {
            let work = self.work_at(eid);
            let found = assignment.patches(&self.capture, &self.library, &work);
            let Patch { constants, .. } = patches.events.entry(eid).or_default();
            constants.extend(found.map_err(|fault| fault.about(format_args!("event {eid}")))?);
        }
        Ok(events)
    }

    fn replace_texture(
        &mut self,
        change: &Change,
        id: ResourceId,
        with: &Substitute,
        patches: &mut Patches,
    ) -> Result<Vec<Eid>, Refusal> {
        let contents = self.states.contents().clone();
        let texture = contents.texture(contents.resolve(id));
        let texture = texture.ok_or_else(|| fault!(BadRequest, "the capture has no texture {id}"))?;
        let make = |_: &mut Self| Ok(Product::StandIn(Rc::new(stand_ins::make(texture, with)?)));
        if let Product::StandIn(stand_in) = self.make(change, make)? {
            patches.textures.insert(texture.id, stand_in);
        }
        Ok(self.work.by_sampled.get(&texture.id).cloned().unwrap_or_default())
    }

    fn compile(&mut self, (shader, stage): (ResourceId, Stage), source: &Source) -> Result<Product, Refusal> {
        let compiled =
            self.with_original(shader, stage, |original, tools| shaders::compile(source, original, tools))??;
        if compiled.is_specialised {
            self.require_one_specialisation(shader, stage)?;
        }
        Ok(Product::Code(Rc::new(compiled.code), compiled.remarks))
    }

    fn require_one_specialisation(&mut self, id: ResourceId, stage: Stage) -> Result<()> {
        let events = self.work.by_shader[&(id, stage)].clone();
        let shaders = events.into_iter().flat_map(|eid| self.work_at(eid)).flat_map(|state| state.shaders);
        let own = shaders.filter(|shader| (shader.resource, shader.stage) == (id, stage));
        let count = own.map(|shader| shader.specialisation).collect::<BTreeSet<_>>().len();
        let lack = "rdscope's own compiler needs one value for a specialisation constant that sets a size";
        require!(
            count == 1,
            Unsupported,
            "{lack}, and the frame has {count} sets. {}",
            shaders::Tool::Glslang.advice()
        );
        Ok(())
    }

    fn make(
        &mut self,
        change: &Change,
        make: impl FnOnce(&mut Self) -> Result<Product, Refusal>,
    ) -> Result<Product, Refusal> {
        if let Some(known) = self.products.get(change) {
            return Ok(known);
        }
        let product = make(self)?;
        if self.products.image_bytes() + product.image_bytes() > stand_ins::MOST_BYTES_IN_ALL {
            let most = rdc_views::text::bytes(stand_ins::MOST_BYTES_IN_ALL as u64);
            return Err(fault!(Unsupported, "the textures that edits make may take at most {most}").into());
        }
        self.products.insert(change, product.clone());
        Ok(product)
    }

    /// `stage` is one of [`Self::stage_of`].
    pub(super) fn with_original<T>(
        &mut self,
        id: ResourceId,
        stage: Stage,
        look: impl FnOnce(&Original, Option<&dyn Tools>) -> T,
    ) -> Result<T> {
        let work = self.work_at(self.work.by_shader[&(id, stage)][0]);
        let mut running = work.iter().flat_map(|state| state.shaders.iter().map(move |shader| (state, shader)));
        let found = running.find(|(_, shader)| (shader.resource, shader.stage) == (id, stage));
        let (state, shader) = found.ok_or_else(|| fault!(Absent, "no work runs shader {id}"))?;
        Ok(look(&Original { capture: &self.capture, library: &self.library, state, shader }, self.tools.as_deref()))
    }

    /// The stage in which the frame runs a shader: `wanted`, or else its only one.
    fn stage_of(&self, shader: ResourceId, wanted: Option<Stage>) -> Result<Stage> {
        self.require_used(shader)?;
        let stages: Vec<_> = self.work.stages_of(shader).map(|(stage, _)| stage).collect();
        match (wanted, &stages[..]) {
            (None, &[only]) => Ok(only),
            (Some(wanted), _) if stages.contains(&wanted) => Ok(wanted),
            _ => {
                let names: Vec<_> = stages.iter().map(|stage| stage.name().to_lowercase()).collect();
                Err(fault!(BadRequest, "shader {shader} runs as: {}. Name one such stage", names.join(", ")))
            }
        }
    }

    fn require_used(&self, shader: ResourceId) -> Result<()> {
        if self.work.stages_of(shader).next().is_some() {
            return Ok(());
        }
        let name = |(id, stage): &(ResourceId, Stage)| format!("{id} ({})", stage.name().to_lowercase());
        let mut names: Vec<_> = self.work.by_shader.keys().take(NAMED_SHADERS).map(name).collect();
        names.extend((self.work.by_shader.len() > NAMED_SHADERS).then(|| "and more".into()));
        Err(fault!(BadRequest, "no draw or dispatch runs a shader {shader}. The frame runs {}", names.join(", ")))
    }
}

fn isolated_events(edits: &[Edit]) -> Events {
    let of_edit = |edit: &Edit| match &edit.change {
        Change::Isolate { events } if !edit.is_off => events.ranges().to_vec(),
        _ => Vec::new(),
    };
    edits.iter().flat_map(of_edit).collect()
}

/// Those of `candidates`, which are in order, that `events` names. It fails if there are none.
fn among(candidates: &[Eid], events: &Events, noun: &str) -> Result<Vec<Eid>> {
    let within = |range: &std::ops::RangeInclusive<Eid>| {
        let first = candidates.partition_point(|eid| eid < range.start());
        &candidates[first..candidates.partition_point(|eid| eid <= range.end())]
    };
    let found: Vec<_> = events.ranges().iter().flat_map(within).copied().collect();
    require!(!events.is_empty(), BadRequest, "it names no event");
    require!(!found.is_empty(), BadRequest, "there is no {noun} at {:.80}", events.to_string());
    Ok(found)
}

fn skip(events: Vec<Eid>, patches: &mut Patches) -> Vec<Eid> {
    events.iter().for_each(|&eid| patches.events.entry(eid).or_default().is_skipped = true);
    events
}
