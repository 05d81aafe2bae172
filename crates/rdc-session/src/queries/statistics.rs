//! The frame's totals, and the same for each marker region or pass.

use std::{ops::Range, rc::Rc};

use rdc_views::{
    analysis::{self, Region, Statistics},
    text::{self, Words},
};
use serde::{Deserialize, Serialize};

use super::{Order, window};
use crate::{Query, Result, Session};

fn statistics(session: &Session) -> Rc<Statistics> {
    session.cached(|| {
        Statistics::of(session.capture(), session.frame(), &session.contents(), &session.library(), &session.passes())
    })
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Totals;

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Summary {
    pub totals: analysis::Totals,
    /// How many rows [`Regions`] has, with no filter.
    pub regions: u32,
    /// The frame has no markers, so its passes stand in for regions.
    pub are_passes: bool,
    /// The most frequent first.
    pub calls: Vec<CallCount>,
    pub textures: Amount,
    pub buffers: Amount,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CallCount {
    pub name: String,
    pub count: u64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Amount {
    pub count: u64,
    pub bytes: u64,
}

impl Amount {
    fn of(sizes: impl Iterator<Item = u64>) -> Self {
        sizes.fold(Self::default(), |sum, size| Self { count: sum.count + 1, bytes: sum.bytes.saturating_add(size) })
    }
}

impl Query for Totals {
    const NAME: &str = "statistics.totals";
    type Answer = Summary;

    fn answer(self, session: &Session) -> Result<Summary> {
        let statistics = statistics(session);
        let contents = session.contents();
        let calls = statistics.calls.iter().cloned();
        Ok(Summary {
            totals: statistics.frame,
            regions: statistics.regions.len() as u32,
            are_passes: !session.passes().is_empty(),
            calls: calls.map(|(name, count)| CallCount { name, count }).collect(),
            textures: Amount::of(contents.textures().map(|texture| texture.bytes().unwrap_or(0))),
            buffers: Amount::of(contents.buffers().map(|buffer| buffer.size)),
        })
    }
}

/// A total by which regions can be ordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Figure {
    Calls,
    Draws,
    Dispatches,
    Primitives,
    Changes,
    UploadBytes,
    MemoryBytes,
}

impl Figure {
    pub fn of(self, totals: &analysis::Totals) -> u64 {
        match self {
            Self::Calls => totals.calls,
            Self::Draws => totals.draws,
            Self::Dispatches => totals.dispatches,
            Self::Primitives => totals.primitives,
            Self::Changes => totals.changes.total(),
            Self::UploadBytes => totals.upload_bytes,
            Self::MemoryBytes => totals.memory_bytes,
        }
    }
}

/// The regions that a filter keeps, in the frame's order.
struct Found(Vec<Region>);

/// A region is found by its own name and those of the regions around it.
fn found(session: &Session, filter: &String) -> Rc<Found> {
    session.cached_for(filter, || {
        let words = Words::of(filter);
        let mut path = Vec::new();
        let is_found = |region: &Region| {
            words.is_empty() || {
                path.truncate(region.depth as usize);
                path.push(name(session, region));
                words.are_in(&[&path.join(" / ")])
            }
        };
        Found(statistics(session).regions.iter().copied().filter(is_found).collect())
    })
}

fn name(session: &Session, region: &Region) -> String {
    match session.pass_at(region.eid) {
        Some(pass) => text::printable(&format!("{}   {}", pass.name, pass.targets)).to_string(),
        None => session.short_name(region.eid),
    }
}

/// How many rows [`Regions`] has.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CountRegions {
    pub filter: String,
}

impl Query for CountRegions {
    const NAME: &str = "statistics.count_regions";
    type Answer = u32;

    fn answer(self, session: &Session) -> Result<u32> {
        Ok(found(session, &self.filter).0.len() as u32)
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Regions {
    #[serde(default)]
    pub filter: String,
    /// By `None`, the order is the frame's.
    pub order: Order<Option<Figure>>,
    pub rows: Range<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RegionRow {
    pub region: Region,
    pub name: String,
}

impl Query for Regions {
    const NAME: &str = "statistics.regions";
    type Answer = Vec<RegionRow>;

    fn answer(self, session: &Session) -> Result<Vec<RegionRow>> {
        let regions = session.cached_for(&(self.filter.clone(), self.order), || {
            let mut regions = found(session, &self.filter).0.clone();
            if let Some(figure) = self.order.by {
                regions.sort_by_key(|region| figure.of(&region.totals));
            }
            if self.order.is_descending {
                regions.reverse();
            }
            regions
        });
        let row = |&region: &Region| RegionRow { region, name: name(session, &region) };
        Ok(window(&regions, self.rows).map(row).collect())
    }
}
