//! Chunks with every field, as XML or JSON.

use std::io;

use rdc_core::frame::Eid;
use rdc_views::export::{Chunks, Filter, Format};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{Query, Result, Session};

/// As a query, it gives the whole export in memory. For a large one, call [`write`](Self::write).
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Export {
    pub format: Format,
    pub filter: Filter,
}

/// What the user should know of an export.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Caveats {
    /// How many chunks did not decode whole. Each carries its fault in the export.
    pub faulty_chunks: u32,
    /// The filter names events after this one, whose IDs are provisional.
    pub provisional_after: Option<Eid>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Exported {
    #[cfg_attr(feature = "schema", schemars(with = "Vec<u8>"))]
    pub bytes: ByteBuf,
    pub caveats: Caveats,
}

impl Export {
    /// Writes the export as it is read, in constant memory.
    pub fn write(&self, session: &Session, out: &mut dyn io::Write) -> io::Result<Caveats> {
        let chunks = self.in_range(session).named(&self.filter.names);
        let faulty_chunks = chunks.write(self.format, out, &mut |progress| session.report(progress))?;
        Ok(Caveats { faulty_chunks, provisional_after: chunks.provisional_after() })
    }

    /// Why the filter keeps no chunk, if it keeps none.
    pub fn why_empty(&self, session: &Session) -> Option<String> {
        let Filter { events, names } = &self.filter;
        let chunks = self.in_range(session);
        if let Some(events) = events.as_ref().filter(|_| chunks.is_empty()) {
            return Some(session.missing_event(*events.start()).to_string());
        }
        let place = if events.is_some() { " among these events" } else { "" };
        let matches_none = !names.is_empty() && chunks.named(names).is_empty();
        matches_none.then(|| format!("no call{place} has \"{}\" in its name", names.join("\" or \"")))
    }

    fn in_range<'a>(&self, session: &'a Session) -> Chunks<'a> {
        match &self.filter.events {
            Some(events) => Chunks::of_events(session.capture(), session.frame(), events),
            None => Chunks::all(session.capture()),
        }
    }
}

impl Query for Export {
    const NAME: &str = "export.chunks";
    type Answer = Exported;

    fn answer(self, session: &Session) -> Result<Exported> {
        let mut bytes = Vec::new();
        let caveats = self.write(session, &mut bytes)?;
        Ok(Exported { bytes: bytes.into(), caveats })
    }
}
