//! The textures that an event uses.

use std::collections::BTreeSet;

use rdc_core::{
    ResourceId, contents,
    frame::{Eid, Kind},
    state::{Access, Aspects, Attachment, Binding, Class, Region, Role, State, View},
};
use rdc_protocol::{Aspect, Subresource, Targets};
use rdc_views::pipeline::Readers;
use serde::{Deserialize, Serialize};

use super::Card;
use crate::{Query, Result, Session};

/// The textures that an event writes, and then those that it reads. For a call that does no work, those that are bound.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ListUsed {
    pub eid: Eid,
}

impl Query for ListUsed {
    const NAME: &str = "textures.used";
    type Answer = Vec<Card>;

    fn answer(self, session: &Session) -> Result<Vec<Card>> {
        let library = session.library();
        let mut readers = Readers::new(session.capture(), &library);
        let mut cards = Cards { session, listed: Vec::new(), images: BTreeSet::new() };
        let kind = session.frame().action(self.eid).map(|action| action.kind);
        let runs_shaders = matches!(kind, Some(Kind::Draw | Kind::Dispatch));
        let uses = session.states().borrow_mut().event_uses(session.capture(), session.frame(), self.eid, &mut readers);
        let only_read = only_read(&uses.accesses);
        let passed_over = session.reached.resources(self.eid, &session.contents()).map(|mut used| {
            used.extend(uses.accesses.iter().filter(|it| it.indices.is_none()).map(|it| it.resource));
            move |card: &Card| !card.is_output && !used.contains(&card.texture.id)
        });
        if !runs_shaders {
            cards.add_named(uses.accesses);
        }
        if cards.listed.is_empty()
            && let Some(state) = session.state(self.eid)
        {
            cards.add_targets(&state);
            cards.add_bindings(&state, &mut readers, runs_shaders)?;
        }
        for card in cards.listed.iter_mut().filter(|card| only_read.contains(&card.texture.id)) {
            card.is_output = false;
        }
        if let Some(is_passed_over) = passed_over {
            cards.listed.retain(|card| !is_passed_over(card));
        }
        cards.listed.sort_by_key(|card| !card.is_output);
        Ok(cards.listed)
    }
}

/// What shaders read and the event does not write, as a storage image that is declared `readonly`.
fn only_read(accesses: &[Access]) -> BTreeSet<ResourceId> {
    let with_role = |has: fn(Role) -> bool| -> BTreeSet<_> {
        accesses.iter().filter(|access| has(access.role)).map(|access| access.resource).collect()
    };
    &with_role(|role| role == Role::ShaderRead) - &with_role(Role::is_write)
}

/// A card for each of the targets that replay names: the colours, then depth, then stencil.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ListTargets {
    pub targets: Targets,
}

impl Query for ListTargets {
    const NAME: &str = "textures.targets";
    type Answer = Vec<Card>;

    fn answer(self, session: &Session) -> Result<Vec<Card>> {
        let card = |part: Subresource, slot: String| {
            let card = Card::of(session, part.resource).unwrap_or_else(|| Card::unknown(session, part.resource));
            Card { part, slot: Some(slot), is_output: true, ..card }
        };
        let colours = self.targets.colour.into_iter().enumerate();
        let mut cards: Vec<_> = colours.map(|(index, part)| card(part, format!("Colour {index}"))).collect();
        if let Some(part) = self.targets.depth {
            let depth = card(Subresource { aspect: Aspect::Depth, ..part }, "Depth".into());
            let aspects = Aspects::of(&depth.texture);
            cards.extend((aspects.depth || !aspects.stencil).then_some(depth));
            cards.extend(
                aspects.stencil.then(|| card(Subresource { aspect: Aspect::Stencil, ..part }, "Stencil".into())),
            );
        }
        Ok(cards)
    }
}

/// A list in which each image comes once.
struct Cards<'a> {
    session: &'a Session,
    listed: Vec<Card>,
    images: BTreeSet<Image>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Image {
    texture: ResourceId,
    mip: u32,
    layer: u32,
    is_depth: bool,
    is_stencil: bool,
}

impl Cards<'_> {
    /// The textures among a call's own arguments, as those of a copy or a clear.
    fn add_named(&mut self, mut accesses: Vec<Access>) {
        // A texture that a pass both clears and discards, or resolves and discards, is shown for the former.
        accesses.sort_by_key(|access| (!access.role.is_write(), access.role == Role::Discard));
        for access in accesses {
            let mut part = Subresource { resource: access.resource, ..Subresource::default() };
            if let Region::Images(images) = access.region {
                part.mip = images.mip;
                part.layer = images.layer;
                if !images.aspects.colour {
                    part.aspect = if images.aspects.depth { Aspect::Depth } else { Aspect::Stencil };
                }
            }
            self.add(part, access.role.is_write(), || access.role.name().into());
        }
    }

    fn add_targets(&mut self, state: &State) {
        for target in &state.targets {
            let (slot, aspect) = match target.attachment {
                Attachment::Colour(index) => (format!("colour {index}"), Aspect::Colour),
                Attachment::Resolve(index) => (format!("resolve {index}"), Aspect::Colour),
                Attachment::Stencil => ("stencil".into(), Aspect::Stencil),
                _ => ("depth".into(), Aspect::Depth),
            };
            self.add(part_of(&target.view, aspect), true, || slot);
        }
    }

    /// With `only_used`, a binding counts only if a shader uses it. An element of a long array always has to be.
    fn add_bindings(&mut self, state: &State, readers: &mut Readers, only_used: bool) -> Result<()> {
        for binding in &state.bindings {
            if !only_used || readers.is_used(state, binding) {
                self.add_binding(state, binding, readers);
            }
        }
        for array in state.reached_arrays(readers) {
            for binding in array.bindings(self.session.capture()) {
                self.add_binding(state, &binding.map_err(rdc_core::Error::Unreadable)?, readers);
            }
        }
        Ok(())
    }

    fn add_binding(&mut self, state: &State, binding: &Binding, readers: &mut Readers) {
        let aspect = if binding.view.aspect == contents::Aspect::Stencil { Aspect::Stencil } else { Aspect::Colour };
        let slot = || readers.name(state, binding).unwrap_or_else(|| format!("binding {}", binding.slot));
        self.add(part_of(&binding.view, aspect), matches!(binding.class, Class::Storage | Class::Image), slot);
    }

    fn add(&mut self, part: Subresource, is_output: bool, slot: impl FnOnce() -> String) {
        let contents = self.session.contents();
        let Some(texture) = contents.texture(part.resource) else { return };
        let is_stencil = part.aspect == Aspect::Stencil;
        // Only in a GL window is depth anything but the first aspect.
        let is_depth = part.aspect == Aspect::Depth && texture.window_depth.is_some();
        if self.images.insert(Image { texture: texture.id, mip: part.mip, layer: part.layer, is_depth, is_stencil }) {
            let card = Card::of(self.session, part.resource);
            self.listed.extend(card.map(|card| Card { part, slot: Some(slot()), is_output, ..card }));
        }
    }
}

fn part_of(view: &View, aspect: Aspect) -> Subresource {
    Subresource { resource: view.resource, mip: view.mip, layer: view.layer, sample: None, aspect }
}
