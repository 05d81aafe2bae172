//! The capture's resources as a table, and the events that use each one.

mod uses;

use std::{cmp::Ordering, ops::Range, rc::Rc};

use rdc_core::{ResourceId, contents::Contents};
use rdc_views::{
    call,
    inventory::{self, Row, Total},
    text,
};
use serde::{Deserialize, Serialize};

pub use self::uses::{LocateUse, LocatedUse, NextUse, UseListing, UseRow, Uses};
use super::{Named, Order, window};
use crate::{Error, Query, Result, Session};

/// Of a resource's views, or of what lies in a memory object, only so many are listed.
const MOST_CHILDREN: usize = 50;

/// Every resource, the largest first.
fn inventory(session: &Session) -> Rc<Vec<Row>> {
    session.cached(|| inventory::rows(&session.resources(), &session.contents()))
}

/// The printable name of each resource.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Names {
    pub ids: Vec<ResourceId>,
}

impl Query for Names {
    const NAME: &str = "resources.names";
    type Answer = Vec<String>;

    fn answer(self, session: &Session) -> Result<Vec<String>> {
        let resources = session.resources();
        Ok(self.ids.into_iter().map(|id| text::printable(&resources.name(id)).to_string()).collect())
    }
}

/// The count and size of each kind of resource.
#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Totals {
    /// As in a [`Listing`].
    pub filter: String,
}

impl Query for Totals {
    const NAME: &str = "resources.totals";
    type Answer = Vec<Total>;

    fn answer(self, session: &Session) -> Result<Vec<Total>> {
        let all = inventory(session);
        if self.filter.is_empty() {
            return Ok(inventory::totals(&all));
        }
        let matching: Vec<_> = all.iter().filter(|row| row.matches(&self.filter)).cloned().collect();
        Ok(inventory::totals(&matching))
    }
}

/// Which rows the table has, and in what order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Listing {
    /// Keeps the resources whose name, kind and format have all its words, or whose ID it is.
    pub filter: String,
    pub kind: Option<String>,
    pub order: Order<Column>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Column {
    Id,
    Name,
    Kind,
    Format,
    /// A texture's width times its height.
    Shape,
    Size,
}

impl Column {
    fn compare(self, contents: &Contents, one: &Row, other: &Row) -> Ordering {
        let area = |row: &Row| contents.texture(row.id).map(|it| u64::from(it.width) * u64::from(it.height));
        match self {
            Self::Id => one.id.cmp(&other.id),
            Self::Name => one.name.cmp(&other.name),
            Self::Kind => one.kind.cmp(&other.kind),
            Self::Format => one.format.cmp(&other.format),
            Self::Shape => area(one).cmp(&area(other)),
            Self::Size => one.bytes.cmp(&other.bytes),
        }
    }
}

impl Listing {
    /// For each row, its index in [`inventory`].
    fn indices(&self, session: &Session) -> Rc<Vec<usize>> {
        session.cached_for(self, || {
            let all = inventory(session);
            let contents = session.contents();
            let mut indices: Vec<_> = (0..all.len()).filter(|&index| self.admits(&all[index])).collect();
            indices.sort_by(|&one, &other| {
                let ascending = self.order.by.compare(&contents, &all[one], &all[other]);
                if self.order.is_descending { ascending.reverse() } else { ascending }
            });
            indices
        })
    }

    fn admits(&self, row: &Row) -> bool {
        self.kind.as_ref().is_none_or(|kind| *kind == row.kind) && row.matches(&self.filter)
    }
}

/// Counts a listing's rows, and finds the row of a resource.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Locate {
    pub listing: Listing,
    pub id: Option<ResourceId>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Located {
    pub count: u32,
    pub row: Option<u32>,
}

impl Query for Locate {
    const NAME: &str = "resources.locate";
    type Answer = Located;

    fn answer(self, session: &Session) -> Result<Located> {
        let all = inventory(session);
        let indices = self.listing.indices(session);
        let row = indices.iter().position(|&index| Some(all[index].id) == self.id);
        Ok(Located { count: indices.len() as u32, row: row.map(|row| row as u32) })
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rows {
    pub listing: Listing,
    pub rows: Range<u32>,
}

impl Query for Rows {
    const NAME: &str = "resources.rows";
    type Answer = Vec<Row>;

    fn answer(self, session: &Session) -> Result<Vec<Row>> {
        let all = inventory(session);
        let indices = self.listing.indices(session);
        Ok(window(&indices, self.rows).map(|&index| all[index].clone()).collect())
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Describe {
    pub id: ResourceId,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Description {
    pub row: Row,
    /// The name of the call that creates the resource.
    pub created_by: String,
    pub creation_arguments: String,
    pub parent: Option<Named>,
    pub children: Vec<Named>,
    /// How many children are left out.
    pub more_children: usize,
    pub is_memory: bool,
    pub holds: Option<Held>,
}

/// What a resource holds, and the ID by which to ask for that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Held {
    /// A view keeps its own ID, which chooses the mip and the layer.
    Texture(ResourceId),
    Buffer(ResourceId),
    Shader(ResourceId),
}

impl Held {
    fn by(session: &Session, id: ResourceId) -> Option<Self> {
        let contents = session.contents();
        let viewed = contents.resolve(id);
        if contents.texture(viewed).is_some() {
            Some(Self::Texture(id))
        } else if contents.buffer(viewed).is_some() {
            Some(Self::Buffer(viewed))
        } else {
            let has_code = !session.library().shaders.of(id).is_empty();
            has_code.then_some(Self::Shader(id))
        }
    }
}

impl Query for Describe {
    const NAME: &str = "resources.describe";
    type Answer = Description;

    fn answer(self, session: &Session) -> Result<Description> {
        let all = inventory(session);
        let row = all.iter().find(|row| row.id == self.id).ok_or(Error::NoResource(self.id))?;
        let creation = session.capture().chunk(row.chunk);
        let mut children = all.iter().filter(|row| row.parent == Some(self.id));
        let listed = children.by_ref().take(MOST_CHILDREN).map(|child| Named::of(session, child.id)).collect();
        let is_memory = session.contents().residents(self.id).next().is_some();
        Ok(Description {
            row: row.clone(),
            created_by: creation.name().into(),
            creation_arguments: call::arguments(&creation, &session.resources()),
            parent: row.parent.map(|parent| Named::of(session, parent)),
            children: listed,
            more_children: children.count(),
            is_memory,
            holds: Held::by(session, self.id),
        })
    }
}
