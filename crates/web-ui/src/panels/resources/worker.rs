//! What the worker answers about resources.

use std::{cell::RefCell, ops::Range};

use rdc_core::state::Use;
use rdc_views::{
    call,
    inventory::{self, Row, Total},
};

use crate::prelude::*;

/// Of a resource's views, or of what lies in a memory object, so many are linked.
const CHILDREN: usize = 50;

pub fn register(registry: &mut Registry) {
    registry
        .query::<Totals>()
        .query::<Locate>()
        .query::<Rows>()
        .query::<Describe>()
        .query::<LocateUse>()
        .query::<Uses>();
}

fn all(open: &Open) -> Rc<Vec<Row>> {
    open.cached(|| inventory::rows(&open.resources(), &open.contents()))
}

#[derive(Serialize, Deserialize)]
pub struct Totals;

impl Query for Totals {
    type Answer = Vec<Total>;

    fn answer(self, open: &Open) -> Result<Vec<Total>> {
        Ok(inventory::totals(&all(open)))
    }
}

/// Which rows the table has, and in what order.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub filter: String,
    pub kind: Option<String>,
    /// By the columns of [`super::columns`].
    pub sort: Sort,
}

/// The latest answer to one kind of question.
struct Last<K, V>(RefCell<Option<(K, Rc<V>)>>);

fn last<K: Clone + PartialEq + 'static, V: 'static>(open: &Open, key: &K, make: impl FnOnce() -> V) -> Rc<V> {
    let last = open.cached(|| Last::<K, V>(RefCell::new(None)));
    let mut kept = last.0.borrow_mut();
    kept.take_if(|(asked, _)| asked != key);
    kept.get_or_insert_with(|| (key.clone(), Rc::new(make()))).1.clone()
}

impl Listing {
    /// Places in [`all`].
    fn order(&self, open: &Open) -> Rc<Vec<usize>> {
        last(open, self, || {
            let rows = all(open);
            let is_listed =
                |row: &Row| self.kind.as_ref().is_none_or(|kind| *kind == row.kind) && row.matches(&self.filter);
            let mut order: Vec<_> = (0..rows.len()).filter(|&at| is_listed(&rows[at])).collect();
            let contents = open.contents();
            let texels = |row: &Row| {
                contents.texture(row.id).map(|texture| u64::from(texture.width) * u64::from(texture.height))
            };
            order.sort_by(|&one, &other| {
                let (one, other) =
                    if self.sort.is_descending { (&rows[other], &rows[one]) } else { (&rows[one], &rows[other]) };
                match self.sort.column {
                    0 => one.id.cmp(&other.id),
                    1 => one.name.cmp(&other.name),
                    2 => one.kind.cmp(&other.kind),
                    3 => one.format.cmp(&other.format),
                    4 => texels(one).cmp(&texels(other)),
                    _ => one.bytes.cmp(&other.bytes),
                }
            });
            order
        })
    }
}

/// How many rows there are, and which of them is a resource's.
#[derive(Serialize, Deserialize)]
pub struct Locate(pub Listing, pub Option<ResourceId>);

impl Query for Locate {
    type Answer = (u32, Option<u32>);

    fn answer(self, open: &Open) -> Result<Self::Answer> {
        let (rows, order) = (all(open), self.0.order(open));
        Ok((order.len() as u32, order.iter().position(|&at| Some(rows[at].id) == self.1).map(|place| place as u32)))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Rows(pub Listing, pub Range<u32>);

impl Query for Rows {
    type Answer = Vec<Row>;

    fn answer(self, open: &Open) -> Result<Vec<Row>> {
        let rows = all(open);
        Ok(self
            .0
            .order(open)
            .iter()
            .skip(self.1.start as usize)
            .take(self.1.len())
            .map(|&at| rows[at].clone())
            .collect())
    }
}

#[derive(Serialize, Deserialize)]
pub struct Describe(pub ResourceId);

#[derive(Serialize, Deserialize)]
pub struct Description {
    pub row: Row,
    /// The call that creates it, with its arguments.
    pub creation: (String, String),
    pub parent: Option<(ResourceId, String)>,
    pub children: Vec<(ResourceId, String)>,
    pub more_children: usize,
    pub is_memory: bool,
    /// The panel that shows what is in it.
    pub viewer: Option<(Panel, ResourceId)>,
}

impl Query for Describe {
    type Answer = Description;

    fn answer(self, open: &Open) -> Result<Description> {
        let (id, rows, resources, contents) = (self.0, all(open), open.resources(), open.contents());
        let row = rows
            .iter()
            .find(|row| row.id == id)
            .ok_or(format!("the capture names resource {id}, and never creates it"))?;
        let (chunk, named) = (open.capture.chunk(row.chunk), |id| (id, resources.name(id).into()));
        let mut children = rows.iter().filter(|row| row.parent == Some(id));
        let viewer = match contents.resolve(id) {
            whole if contents.texture(whole).is_some() => Some((Panel::Textures, id)),
            whole if contents.buffer(whole).is_some() => Some((Panel::Mesh, whole)),
            _ => (!open.library().shaders.of(id).is_empty()).then_some((Panel::Shaders, id)),
        };
        Ok(Description {
            row: row.clone(),
            creation: (chunk.name().into(), call::arguments(&chunk, &resources)),
            parent: row.parent.map(named),
            children: children.by_ref().take(CHILDREN).map(|child| named(child.id)).collect(),
            more_children: children.count(),
            is_memory: contents.residents(id).next().is_some(),
            viewer,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct UseListing {
    pub id: ResourceId,
    pub writes_only: bool,
}

impl UseListing {
    fn uses(&self, open: &Open) -> Rc<Vec<Use>> {
        last(open, self, || {
            let mut uses = inventory::uses(self.id, &open.usage(), &open.contents());
            uses.retain(|it| it.role.is_write() || !self.writes_only);
            uses
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct LocateUse(pub UseListing, pub Eid);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct UsePlace {
    pub count: u32,
    /// The event's own row.
    pub row: Option<u32>,
    /// The last write before the event.
    pub previous_write: Option<Use>,
    pub cut_after: Option<Eid>,
}

impl Query for LocateUse {
    type Answer = UsePlace;

    fn answer(self, open: &Open) -> Result<UsePlace> {
        let uses = self.0.uses(open);
        let before = uses.partition_point(|it| it.eid < self.1);
        Ok(UsePlace {
            count: uses.len() as u32,
            row: uses.get(before).filter(|it| it.eid == self.1).map(|_| before as u32),
            previous_write: uses[..before].iter().rfind(|it| it.role.is_write()).copied(),
            cut_after: open.usage().cut_after(),
        })
    }
}

/// Each with its call's name and its markers.
#[derive(Serialize, Deserialize)]
pub struct Uses(pub UseListing, pub Range<u32>);

impl Query for Uses {
    type Answer = Vec<(Use, String, String)>;

    fn answer(self, open: &Open) -> Result<Self::Answer> {
        let row = |it: &Use| {
            let markers = open.pass_at(it.eid).map_or_else(|| open.frame.markers(it.eid).join(" › "), |pass| pass.name);
            (*it, open.short_name(it.eid), text::printable(&markers).to_string())
        };
        Ok(self.0.uses(open).iter().skip(self.1.start as usize).take(self.1.len()).map(row).collect())
    }
}
