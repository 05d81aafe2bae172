//! The events and chunks that a listing's search finds.

use rdc_core::{
    Progress, ResourceId,
    frame::{Eid, Kind},
};
use rdc_views::{
    outline::{self, Line, Standing},
    pipeline::ObjectUses,
    search::Search,
    shader,
};
use serde::{Deserialize, Serialize};

use super::{Listing, Show, tree::Tree};
use crate::{Query, Result, Session, filter, queries::filter::supplied};

/// A search tells its progress once in so many events or chunks.
const PROGRESS_STEP: u32 = 0x4000;

pub(super) fn chunks(session: &Session, listing: &Listing) -> Vec<u32> {
    let resources = session.resources();
    let total = session.capture().chunk_count();
    let Some(mut search) = Search::new(session.capture(), &resources, &listing.search) else {
        return (0..total).collect();
    };
    let is_found = |&chunk: &u32| {
        report(session, chunk, total);
        finds_call(session, &mut search, chunk, None)
    };
    (0..total).filter(is_found).collect()
}

pub(super) fn lines(session: &Session, listing: &Listing) -> Vec<Line> {
    if !filter::is_filter(&listing.search) {
        return lines_with_words(session, listing);
    }
    // A filter with a mistake finds nothing here. `filter.supply` says what the mistake is.
    let Ok(matches) = filter::matches(session, &listing.search, &supplied(session)) else { return Vec::new() };
    let is_found = |line: &Line| line.pass.is_none() && matches.events.binary_search(&line.eid).is_ok();
    outline::exact_lines(session.frame(), &session.passes(), |action| listing.admits(action), is_found)
}

/// The events that plain words find, in order.
pub(crate) fn events_with_words(session: &Session, words: &str) -> Vec<Eid> {
    let lines = lines_with_words(session, &Listing { search: words.into(), ..Listing::default() });
    lines.iter().filter(|line| line.pass.is_none() && line.standing != Standing::Holder).map(|line| line.eid).collect()
}

fn lines_with_words(session: &Session, listing: &Listing) -> Vec<Line> {
    let frame = session.frame();
    let resources = session.resources();
    let passes = session.passes();
    let mut search = Search::new(session.capture(), &resources, &listing.search);
    if let Some(search) = search.as_mut().filter(|_| listing.show != Show::Markers) {
        search.include_uses(frame.last_eid(), |named, found| visit_users(session, named, found));
    }
    let is_found = |line: &Line| {
        let Some(search) = &mut search else { return true };
        report(session, line.eid, frame.last_eid());
        // A pass's targets do not count: its draws are found by what each uses.
        if let Some(pass) = line.pass {
            return passes[pass as usize].name.eq_ignore_ascii_case(listing.search.trim());
        }
        match frame.action(line.eid).and_then(|action| action.label.as_deref()) {
            Some(label) => search.finds_text(label),
            None => frame.event(line.eid).is_some_and(|event| finds_call(session, search, event.chunk, Some(line.eid))),
        }
    };
    outline::lines(frame, &passes, |action| listing.admits(action), is_found)
}

fn finds_call(session: &Session, search: &mut Search, chunk: u32, eid: Option<Eid>) -> bool {
    let capture = session.capture();
    let sets_uniform = shader::sets_uniform(capture.api(), capture.chunk_ids()[chunk as usize]);
    let uniform = if sets_uniform { session.uniform_name(&capture.chunk(chunk)) } else { None };
    search.finds_call(chunk, eid, uniform.as_deref())
}

/// Calls `visit` with each event that uses one of the `named` resources.
fn visit_users(session: &Session, named: &[ResourceId], visit: &mut dyn FnMut(Eid)) {
    session.usage().events_of(named).for_each(&mut *visit);
    let (contents, resources) = (session.initial_contents(), session.resources());
    let is_target_set = |id| resources.get(id).is_some_and(|it| matches!(it.kind, "Framebuffer" | "Render Pass"));
    for &object in named.iter().filter(|&&id| contents.view(id).is_some() || is_target_set(id)) {
        let uses = session.lasting.get(|| ObjectUses::of(session.capture(), session.frame(), &session.library()));
        uses.events(object).for_each(&mut *visit);
    }
}

/// A search runs to its end, because its result is kept.
pub(crate) fn report(session: &Session, done: u32, total: u32) {
    if done % PROGRESS_STEP == PROGRESS_STEP - 1 {
        _ = session.report(Progress { done: done.into(), total: total.into() });
    }
}

/// How much a listing has found, whichever of its rows are closed.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Tally {
    pub listing: Listing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Tallied {
    /// Events or chunks, without the rows that only hold them.
    pub found: u32,
    /// How many of them are draws.
    pub draws: u32,
}

impl Query for Tally {
    const NAME: &str = "events.tally";
    type Answer = Tallied;

    fn answer(self, session: &Session) -> Result<Tallied> {
        let tree = Tree::new(session, self.listing);
        if tree.listing.show == Show::Chunks {
            return Ok(Tallied { found: tree.row_count(), draws: 0 });
        }
        let found = tree.lines.iter().filter(|line| line.standing != Standing::Holder);
        let is_draw = |line: &&Line| session.frame().action(line.eid).is_some_and(|it| it.kind == Kind::Draw);
        Ok(Tallied { found: found.clone().count() as u32, draws: found.filter(is_draw).count() as u32 })
    }
}
