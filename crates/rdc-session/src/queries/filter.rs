//! The events that meet a [filter](crate::filter), with any of their fields.

use std::{cell::RefCell, cmp::Ordering, collections::BTreeMap, ops::Range, rc::Rc};

use rdc_core::frame::Eid;
use serde::{Deserialize, Serialize};

use super::{Order, window};
use crate::{
    Query, Result, Session,
    filter::{self, Cell, Counters, Description, Mistake, Operand, Reader},
};

#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Find {
    /// A filter, or plain words. With neither, every action is found.
    #[serde(default)]
    pub filter: String,
    /// The values of those that [`Needs`] lists.
    #[serde(default)]
    pub counters: Counters,
    /// The fields to give for each row.
    #[serde(default)]
    pub columns: Vec<String>,
    /// By a field, and otherwise by event. Absent values come last either way.
    #[serde(default)]
    pub order: Option<Order<String>>,
    pub rows: Range<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Found {
    /// How many events meet the filter, among `rows` or not.
    pub total: u32,
    pub rows: Vec<FoundRow>,
    /// Why the events may not be those that were meant.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FoundRow {
    pub eid: Eid,
    pub is_provisional: bool,
    /// An action's kind, or `call`.
    pub kind: String,
    pub name: String,
    /// The program's regions around it, outermost first.
    pub markers: Vec<String>,
    /// One for each of [`Find::columns`].
    pub columns: Vec<Cell>,
}

impl Query for Find {
    const NAME: &str = "filter.find";
    type Answer = Found;

    fn answer(self, session: &Session) -> Result<Found> {
        filter::check_column_count(&self.columns)?;
        let columns = self.columns.iter().map(|name| self.column(session, name)).collect::<Result<Vec<_>>>()?;
        let matches = filter::matches(session, &self.filter, &self.counters)?;
        let reader = Reader::new(session, &self.counters);
        let mut events = matches.events.clone();
        if let Some(Order { by, is_descending }) = &self.order {
            events = sorted(&events, &reader, &self.column(session, by)?, *is_descending);
        }
        let row = |&eid: &Eid| {
            let subject = reader.subject(eid);
            FoundRow {
                eid,
                is_provisional: session.is_provisional(eid),
                kind: session.frame().action(eid).map_or("call", |action| action.kind.name()).into(),
                name: session.event_name(eid),
                markers: session.frame().markers(eid).into_iter().map(String::from).collect(),
                columns: columns.iter().map(|column| subject.cell(column)).collect(),
            }
        };
        // State is quick to follow only forwards.
        let mut wanted: Vec<_> = window(&events, self.rows.clone()).zip(0_u32..).collect();
        wanted.sort_unstable();
        let by_place: BTreeMap<_, _> = wanted.into_iter().map(|(eid, place)| (place, row(eid))).collect();
        let rows = by_place.into_values().collect();
        let mut notes = matches.notes.clone();
        notes.extend(reader.into_notes().filter(|note| !matches.notes.contains(note)));
        Ok(Found { total: events.len() as u32, rows, notes })
    }
}

impl Find {
    fn column(&self, session: &Session, name: &str) -> Result<Operand> {
        let column = filter::check_column(session, name)?;
        if let Some(key) = column.counter() {
            filter::check_counter(&self.counters, key, 0..name.len()).map_err(|slip| slip.within(name))?;
        }
        Ok(column)
    }
}

fn sorted(events: &[Eid], reader: &Reader, by: &Operand, is_descending: bool) -> Vec<Eid> {
    let mut keyed: Vec<_> = events.iter().map(|&eid| (reader.subject(eid).cell(by), eid)).collect();
    let directed = |order: Ordering| if is_descending { order.reverse() } else { order };
    keyed.sort_by(|(a, _), (b, _)| {
        (*a == Cell::Absent).cmp(&(*b == Cell::Absent)).then_with(|| directed(compare(a, b)))
    });
    keyed.into_iter().map(|(_, eid)| eid).collect()
}

/// Component by component, with numbers before texts.
fn compare(a: &Cell, b: &Cell) -> Ordering {
    fn components(cell: &Cell) -> &[Cell] {
        if let Cell::List(cells) = cell { cells } else { std::slice::from_ref(cell) }
    }
    let of_pair = |(a, b): (&Cell, &Cell)| match (a.as_f64(), b.as_f64()) {
        (Some(a), Some(b)) => a.total_cmp(&b),
        (None, None) => a.to_string().cmp(&b.to_string()),
        (a, b) => a.is_none().cmp(&b.is_none()),
    };
    let (a, b) = (components(a), components(b));
    a.iter().zip(b).map(of_pair).find(|order| order.is_ne()).unwrap_or(a.len().cmp(&b.len()))
}

/// Every field that a filter can name.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Fields;

impl Query for Fields {
    const NAME: &str = "filter.fields";
    type Answer = Vec<Description>;

    fn answer(self, _: &Session) -> Result<Vec<Description>> {
        Ok(filter::fields())
    }
}

/// Checks a filter and some columns, and gives the keys of the counters that the client must measure for them.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Needs {
    pub filter: String,
    #[serde(default)]
    pub columns: Vec<String>,
}

impl Query for Needs {
    const NAME: &str = "filter.needs";
    type Answer = Vec<String>;

    fn answer(self, session: &Session) -> Result<Vec<String>> {
        let mut keys = filter::needs(session, &self.filter)?;
        for name in &self.columns {
            keys.extend(filter::check_column(session, name)?.counter().map(String::from));
        }
        keys.sort();
        keys.dedup();
        Ok(keys)
    }
}

/// Gives counters to the filter in a [`Listing`](super::events::Listing)'s search, in place of those given before, and
/// says how that filter then stands. A listing itself finds nothing where its filter has a mistake.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Supply {
    pub filter: String,
    #[serde(default)]
    pub counters: Counters,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Verdict {
    /// The search is not plain words.
    pub is_filter: bool,
    pub mistake: Option<Mistake>,
    /// The keys of the counters that the filter names. If there are any, a mistake is that one was not supplied.
    pub counters: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Default)]
struct Supplied(RefCell<Rc<Counters>>);

/// It is apart from [`Supplied`], so that a client with no filters links none of their code.
#[derive(Default)]
struct Supplies(std::cell::Cell<u32>);

impl Query for Supply {
    const NAME: &str = "filter.supply";
    type Answer = Verdict;

    fn answer(self, session: &Session) -> Result<Verdict> {
        if *supplied(session) != self.counters {
            session.lasting.get(Supplied::default).0.replace(self.counters.into());
            session.lasting.get(Supplies::default).0.update(|count| count.wrapping_add(1));
        }
        if !filter::is_filter(&self.filter) {
            return Ok(Verdict::default());
        }
        let counters = filter::needs(session, &self.filter).unwrap_or_default();
        let (mistake, notes) = match filter::matches(session, &self.filter, &supplied(session)) {
            Ok(matches) => (None, matches.notes.clone()),
            Err(mistake) => (Some(*mistake), Vec::new()),
        };
        Ok(Verdict { is_filter: true, mistake, counters, notes })
    }
}

pub(super) fn supplied(session: &Session) -> Rc<Counters> {
    session.lasting.get(Supplied::default).0.borrow().clone()
}

/// How often the supplied counters have changed.
pub(super) fn supplies(session: &Session) -> u32 {
    session.lasting.get(Supplies::default).0.get()
}
