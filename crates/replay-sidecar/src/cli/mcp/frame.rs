//! One open capture, with its replay and the agent's edits.

use anyhow::Result;
use rdc_core::frame::Eid;
use rdc_protocol::{
    Subresource,
    edits::{Edit, Effect},
};
use rdc_session::{
    Session,
    queries::{call, events::Subject, share::Fingerprint},
};
use rdc_views::viewpoint::Viewpoint;

use super::mistake::refuse;
use crate::{
    cli::{
        client::{Client, ReplayChoice},
        edits::EditList,
        image_choice::ImageChoice,
        input::Input,
        replayer::{Options, Replayer},
    },
    file::Pinned,
    server::Doors,
    tell,
};

const MOST_FIELDS: u32 = 60;

pub struct Frame {
    pub client: Client,
    /// Its path has no links, so that one file is open once.
    pub input: Input,
    pub options: Options,
    pub file: Pinned,
    /// Those that replay has in force.
    pub edits: Vec<Edit>,
    /// It changes with the edits.
    pub revision: u32,
    address: String,
    fingerprint: String,
}

impl Frame {
    /// Its event IDs are settled, unless a note says otherwise.
    pub fn open(input: Input, options: Options, doors: &Doors) -> Result<Self> {
        let mut client = Client::open(&input, &ReplayChoice { is_chosen: false, options: options.clone() })?;
        if let Err(cause) = client.choose_replay() {
            if crate::caller::cancelled_for().is_some() {
                return Err(cause);
            }
            tell(format_args!("warning: event IDs after an indirect draw may be wrong, as replay failed: {cause:#}"));
        }
        Ok(Self {
            fingerprint: client.session.ask(Fingerprint)?,
            address: doors.address_for(Some(input.file.clone()))?,
            file: input.pin()?,
            edits: Vec::new(),
            revision: 0,
            client,
            input,
            options,
        })
    }

    pub fn session(&self) -> &Session {
        &self.client.session
    }

    pub fn replayer(&mut self) -> Result<&mut Replayer> {
        let replayer = self.client.replayer()?;
        // A job that was cancelled leaves its bar.
        replayer.job_bar = None;
        Ok(replayer)
    }

    /// Replaces the list, and gives what each edit does. If one does not fit, the list stays as it was.
    pub fn set_edits(&mut self, edits: Vec<Edit>) -> Result<Vec<Effect>> {
        let effects = EditList::from(edits.clone()).set(self.replayer()?)?;
        self.edits = edits;
        self.revision += 1;
        Ok(effects)
    }

    /// The event that a call names, or else the last.
    pub fn event(&self, eid: impl Into<Option<Eid>>) -> Result<Eid> {
        let last = self.session().extent().last_eid;
        let eid = eid.into().unwrap_or(last);
        if self.session().require_event(eid).is_err() {
            refuse!("There is no event {eid}: `eid` goes from 1 to {last}. `find_events` lists them.");
        }
        Ok(eid)
    }

    /// The image that a call names. `None` is the event's first target, which replay finds by itself.
    pub fn image(&mut self, eid: Eid, choice: ImageChoice) -> Result<Option<Subresource>> {
        if choice.resource.is_none() && (choice.mip > 0 || choice.layer > 0) {
            refuse!("`mip` and `layer` need `resource`.");
        }
        (!choice.is_default()).then(|| choice.find(self.replayer()?, eid)).transpose()
    }

    /// The telling ones, as the event tree shows them.
    pub fn arguments_of(&self, eid: Eid) -> Option<String> {
        let session = self.session();
        let chunk = session.capture().chunk(session.frame().event(eid)?.chunk);
        Some(rdc_views::call::arguments(&chunk, &session.resources()))
    }

    /// Every field of a call, by its path.
    pub fn fields_of(&self, subject: Subject) -> Result<Vec<String>> {
        let fields = self.session().ask(call::Fields { subject, toggled: Default::default(), rows: 0..MOST_FIELDS })?;
        let mut path = Vec::new();
        let mut lines = Vec::new();
        for row in &fields.rows {
            path.truncate(row.path.len().saturating_sub(1));
            path.push(row.name.as_str());
            if row.is_open != Some(true) {
                lines.push(format!("{} = {}", path.join("."), row.value));
            }
        }
        lines.extend((fields.count > MOST_FIELDS).then(|| format!("… and {} more", fields.count - MOST_FIELDS)));
        Ok(lines.into_iter().chain(fields.fault).collect())
    }

    pub fn link(&self, mut view: Viewpoint) -> String {
        view.capture = Some(self.fingerprint.clone());
        // Chat and terminals end a link at these.
        let ends_link = |letter: char| "{}[](),'".contains(letter);
        let escape = |letter| if ends_link(letter) { format!("%{:02X}", letter as u8) } else { letter.into() };
        format!("{}&{}", self.address, view.to_string().chars().map(escape).collect::<String>())
    }
}
