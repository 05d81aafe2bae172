//! One language for choosing events by their arguments, state, uses and counters, such as
//! `kind == draw and samples_passed == 0 and shader == 9414`.
//!
//! ```text
//! text -> tokens -> syntax -> check -> condition -> the events that meet it
//!                               |          |
//!                             fields <- subject: one event, whose state is built on first use
//! ```
//!
//! Clients use it through [`queries::filter`](crate::queries::filter). A session measures nothing: a filter says which
//! counters it needs, and the client supplies them as [`Counters`].

mod check;
mod condition;
mod counters;
mod fields;
mod intent;
mod limits;
mod mistake;
mod numbers;
mod paths;
mod subject;
mod syntax;
mod tokens;
mod value;

use std::rc::Rc;

use rdc_core::frame::Eid;

use self::check::Checked;
pub(crate) use self::{
    check::{check_column, check_column_count, check_counter},
    fields::Operand,
    subject::Reader,
};
pub use self::{
    counters::Counters,
    fields::{Description, fields},
    intent::is_filter,
    mistake::{Mistake, nearest},
    value::Cell,
};
use crate::{Session, queries::events::search};

type Result<T, E = Box<Mistake>> = std::result::Result<T, E>;

/// The events that a filter finds.
pub(crate) struct Matches {
    /// In order.
    pub events: Vec<Eid>,
    /// Why they may not be those that the user meant.
    pub notes: Vec<String>,
}

/// What decides a filter's meaning in one session.
#[derive(Clone, PartialEq)]
struct Key {
    text: String,
    /// How many events' uses replay has narrowed.
    reached: usize,
}

impl Key {
    fn new(session: &Session, text: &str) -> Self {
        Self { text: text.into(), reached: session.reached.events() }
    }
}

fn checked(session: &Session, text: &str) -> Result<Rc<Checked>> {
    let checked = session.cached_for(&Key::new(session, text), || check::check(session, text).map(Rc::new));
    Result::clone(&checked)
}

/// The keys of the counters that a filter names.
pub(crate) fn needs(session: &Session, text: &str) -> Result<Vec<String>> {
    if !is_filter(text) {
        return Ok(Vec::new());
    }
    Ok(checked(session, text)?.counters.iter().map(|(key, _)| key.clone()).collect())
}

/// `text` is a filter or plain words. The last answer is kept, so that asking for its next page is quick.
pub(crate) fn matches(session: &Session, text: &str, counters: &Counters) -> Result<Rc<Matches>> {
    let checked = checked(session, text)?;
    for (key, place) in &checked.counters {
        check_counter(counters, key, place.clone()).map_err(|mistake| mistake.within(text))?;
    }
    let named = counters.only(checked.counters.iter().map(|(key, _)| key.as_str()));
    Ok(session.cached_for(&(Key::new(session, text), named), || {
        let reader = Reader::new(session, counters);
        let last = session.frame().last_eid();
        let is_met = |&eid: &Eid| {
            search::report(session, eid, last);
            checked.condition.is(true, &reader.subject(eid))
        };
        let events = (1..=last).filter(is_met).collect();
        Matches { events, notes: checked.notes.iter().cloned().chain(reader.into_notes()).collect() }
    }))
}
