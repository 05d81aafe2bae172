//! The capture's summary, and the links and reports that carry it.

use rdc_core::frame::Eid;
use rdc_views::{
    profile::Profile,
    share::{self, Base, Form, Selection, Summary},
};
use serde::{Deserialize, Serialize};

use crate::{Query, Result, Session};

#[derive(Serialize, Deserialize)]
pub struct Summarise {
    /// Where the reader is taken, once they have dropped the capture on the page.
    pub destination: Option<Destination>,
    pub omit: Omit,
    pub profile: Option<Profile>,
}

#[derive(Serialize, Deserialize)]
pub struct Destination {
    pub eid: Eid,
    /// The name of a panel, in lower case.
    pub view: String,
}

/// What the sender keeps out of a summary.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Omit {
    pub names: bool,
    pub thumbnail: bool,
}

impl Omit {
    pub fn apply(self, mut summary: Summary) -> Summary {
        if self.names {
            summary = summary.without_names();
        }
        if self.thumbnail {
            summary = summary.without_thumbnail();
        }
        summary
    }
}

impl Query for Summarise {
    const NAME: &str = "share.summary";
    type Answer = Summary;

    fn answer(self, session: &Session) -> Result<Summary> {
        let capture = session.capture();
        let frame = session.frame();
        let whole = session.cached(|| Summary::of(capture, frame, &session.contents(), &session.library().shaders));
        let mut summary = Summary::clone(&whole);
        if let Some(Destination { eid, view }) = self.destination {
            session.require_event(eid)?;
            summary.selection = Selection::of(capture, frame, eid, &view);
        }
        if let Some(profile) = self.profile {
            summary.add_counters(&profile);
        }
        Ok(self.omit.apply(summary))
    }
}

#[derive(Serialize, Deserialize)]
pub struct MakeLink {
    pub summary: Summarise,
    /// The address of the page that the link opens.
    pub base: String,
    pub form: Form,
}

#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ShareLink {
    pub url: String,
    /// As much of the summary as the link holds.
    pub held: Summary,
    /// The same for a bug report, with a short link.
    pub markdown: String,
    /// The link works only where rdscope is installed.
    pub is_loopback: bool,
    /// The summary's later IDs and its counts are provisional. The link's format has no room to say so.
    pub provisional_after: Option<Eid>,
}

impl ShareLink {
    pub fn new(summary: &Summary, base: &Base, form: Form, provisional_after: Option<Eid>) -> Self {
        let (url, held) = summary.link(base, form);
        let (short_url, _) = summary.link(base, Form::Short);
        let markdown = held.markdown(Some(&short_url));
        let mut link = Self { url, held, markdown, is_loopback: base.is_loopback(), provisional_after };
        if let Some(caveat) = link.caveat() {
            link.markdown += &format!("\n{caveat}\n");
        }
        link
    }

    /// What has to be said beside the summary, if anything.
    pub fn caveat(&self) -> Option<String> {
        let eid = self.provisional_after?;
        Some(format!("Only the GPU knows how many draws event {eid} has, so later IDs and the counts are provisional."))
    }
}

impl Query for MakeLink {
    const NAME: &str = "share.link";
    type Answer = ShareLink;

    fn answer(self, session: &Session) -> Result<ShareLink> {
        let base = self.base.parse()?;
        let summary = session.ask(self.summary)?;
        Ok(ShareLink::new(&summary, &base, self.form, session.provisional_after()))
    }
}

/// The text of a report file.
#[derive(Serialize, Deserialize)]
pub struct MakeReport {
    pub summary: Summarise,
}

impl Query for MakeReport {
    const NAME: &str = "share.report";
    type Answer = String;

    fn answer(self, session: &Session) -> Result<String> {
        Ok(session.ask(self.summary)?.for_report().report())
    }
}

/// What tells a reader whether the open capture is the one that was shared.
#[derive(Serialize, Deserialize)]
pub struct Fingerprint;

impl Query for Fingerprint {
    const NAME: &str = "share.fingerprint";
    type Answer = String;

    fn answer(self, session: &Session) -> Result<String> {
        Ok(share::fingerprint(session.capture()))
    }
}
