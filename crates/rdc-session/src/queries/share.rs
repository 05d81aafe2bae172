//! The capture's summary, and the links and reports that carry it.

use rdc_core::frame::Eid;
use rdc_views::{
    profile::Profile,
    share::{self, Base, Form, Handover, Selection, Summary},
    viewpoint::{EventIdentity, Viewpoint},
};
use serde::{Deserialize, Serialize};

use crate::{Query, Result, Session};

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Summarise {
    /// Where the reader is taken, once they have dropped the capture on the page.
    pub destination: Option<Destination>,
    /// The text of a [`Viewpoint`], with all that the page shows there. By default, it is the destination's alone.
    #[serde(default)]
    pub viewpoint: Option<String>,
    #[serde(default)]
    pub note: String,
    pub omit: Omit,
    pub profile: Option<Profile>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Destination {
    pub eid: Eid,
    /// The name of a panel, in lower case.
    pub view: String,
}

/// What the sender keeps out of a summary.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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

impl Summarise {
    /// `None` where version 1 of the format says all that there is to say.
    fn handover(&self, session: &Session, selection: Option<&Selection>) -> Result<Option<Handover>> {
        let frame = session.frame();
        let mut viewpoint = match (&self.viewpoint, selection) {
            (Some(text), _) => Some(text.parse::<Viewpoint>()?),
            (None, Some(selection)) if session.ids_depend_on_replay() => Some(selection.viewpoint()),
            (None, _) => None,
        };
        if let Some(viewpoint) = &mut viewpoint {
            // The summary has the fingerprint.
            viewpoint.capture = None;
            viewpoint.identity = viewpoint.identity.or_else(|| EventIdentity::of(frame, viewpoint.eid?));
        }
        let handover = Handover::new(viewpoint.as_ref(), &self.note, session.provisional_after());
        Ok(Some(handover).filter(|handover| *handover != Handover::default()))
    }
}

impl Query for Summarise {
    const NAME: &str = "share.summary";
    type Answer = Summary;

    fn answer(self, session: &Session) -> Result<Summary> {
        let capture = session.capture();
        let frame = session.frame();
        let whole =
            session.lasting.get(|| Summary::of(capture, frame, &session.contents(), &session.library().shaders));
        let mut summary = Summary::clone(&whole);
        if let Some(Destination { eid, view }) = &self.destination {
            session.require_event(*eid)?;
            summary.selection = Selection::of(capture, frame, *eid, view);
        }
        summary.handover = self.handover(session, summary.selection.as_ref())?;
        if let Some(profile) = self.profile {
            summary.add_counters(&profile);
        }
        Ok(self.omit.apply(summary))
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct MakeLink {
    pub summary: Summarise,
    /// The address of the page that the link opens.
    pub base: String,
    pub form: Form,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ShareLink {
    pub url: String,
    /// As much of the summary as the link holds.
    pub held: Summary,
    /// That of `held`, which is not serialised with it.
    pub handover: Option<Handover>,
    /// The same for a bug report, with a short link.
    pub markdown: String,
    /// The link works only where rdscope is installed.
    pub is_loopback: bool,
}

impl ShareLink {
    pub fn new(summary: &Summary, base: &Base, form: Form) -> Self {
        let (url, held) = summary.link(base, form);
        let (short_url, _) = summary.link(base, Form::Short);
        let markdown = held.markdown(Some(&short_url));
        Self { url, handover: held.handover.clone(), held, markdown, is_loopback: base.is_loopback() }
    }

    /// All that the link holds.
    pub fn summary(&self) -> Summary {
        let mut summary = self.held.clone();
        summary.handover.clone_from(&self.handover);
        summary
    }
}

impl Query for MakeLink {
    const NAME: &str = "share.link";
    type Answer = ShareLink;

    fn answer(self, session: &Session) -> Result<ShareLink> {
        let base = self.base.parse()?;
        let summary = session.ask(self.summary)?;
        Ok(ShareLink::new(&summary, &base, self.form))
    }
}

/// The text of a report file.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Fingerprint;

impl Query for Fingerprint {
    const NAME: &str = "share.fingerprint";
    type Answer = String;

    fn answer(self, session: &Session) -> Result<String> {
        Ok(share::fingerprint(session.capture()))
    }
}
