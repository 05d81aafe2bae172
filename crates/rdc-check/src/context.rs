//! What a rule has at hand, and where it reports.

use std::hash::Hash;

use rdc_core::{
    ResourceId,
    frame::Eid,
    state::{Origin, Shader, Stage},
};
use rdc_protocol::problems::{Evidence, Link, Panel, Severity, Size};

pub use crate::facts::Facts;
use crate::{
    Model,
    found::{Description, Found, Sighting},
    rule::{Rule, Standing},
};

pub struct Context<'a> {
    pub model: &'a mut dyn Model,
    pub facts: &'a Facts,
    pub(crate) found: &'a mut Found,
    pub(crate) rule: &'static Rule,
}

impl<'a> Context<'a> {
    /// Reports of one rule and severity with the same `subject` are repeats, and only the first is described.
    pub fn report(&mut self, eid: Eid, severity: Severity, subject: impl Hash, describe: impl FnOnce(&mut Draft<'a>)) {
        self.report_sized(eid, severity, subject, None, describe);
    }

    /// Reports waste. The sizes of repeats add up.
    pub fn advise(&mut self, eid: Eid, subject: impl Hash, size: Size, describe: impl FnOnce(&mut Draft<'a>)) {
        self.report_sized(eid, Severity::Advice, subject, Some(size), describe);
    }

    /// The worst that any rule has reported of an event so far, but for advice.
    pub fn worst_at(&self, eid: Eid) -> Option<Severity> {
        self.found.worst_at(eid)
    }

    /// Tells the user of something that could not be checked.
    pub fn note(&mut self, text: String) {
        self.found.note(text);
    }

    fn report_sized(
        &mut self,
        eid: Eid,
        severity: Severity,
        subject: impl Hash,
        size: Option<Size>,
        describe: impl FnOnce(&mut Draft<'a>),
    ) {
        self.found.add(Sighting { rule: self.rule, severity, eid, size }, subject, || {
            let mut draft =
                Draft { facts: self.facts, message: String::new(), evidence: Vec::new(), is_of_fragments: false };
            describe(&mut draft);
            let is_colouring = draft.is_of_fragments && severity == Severity::Error;
            let standing = if is_colouring { Standing::Colouring } else { self.rule.standing };
            Description { message: draft.message, evidence: draft.evidence, standing }
        });
    }
}

/// A problem's message and evidence, while they are written.
pub struct Draft<'a> {
    pub facts: &'a Facts,
    message: String,
    evidence: Vec<Evidence>,
    is_of_fragments: bool,
}

impl Draft<'_> {
    /// Names the shader whose input is wrong, which decides the problem's [`Standing`].
    pub fn concerns(&mut self, shader: &Shader) -> &mut Self {
        self.is_of_fragments = shader.stage == Stage::Fragment;
        self
    }

    /// Adds whole sentences to the message.
    pub fn say(&mut self, sentences: impl AsRef<str>) -> &mut Self {
        if !self.message.is_empty() {
            self.message.push(' ');
        }
        self.message.push_str(sentences.as_ref());
        self
    }

    pub fn link(&mut self, label: impl Into<String>, link: Link) -> &mut Self {
        if self.evidence.iter().all(|known| known.link != link) {
            self.evidence.push(Evidence { label: label.into(), link });
        }
        self
    }

    /// `verb` is such as "bound".
    pub fn call(&mut self, verb: &str, origin: Origin) -> &mut Self {
        if origin == Origin::default() {
            return self;
        }
        self.link(format!("{verb} by {}", self.facts.call(origin)), origin.into())
    }

    pub fn event(&mut self, verb: &str, eid: Eid) -> &mut Self {
        self.link(format!("{verb} by {}", self.facts.call(self.facts.origin(eid))), Link::Event { eid })
    }

    pub fn resource(&mut self, resource: ResourceId) -> &mut Self {
        if resource.is_null() {
            return self;
        }
        self.link(self.facts.resources.name(resource), Link::Resource { resource })
    }

    pub fn shader(&mut self, shader: &Shader, line: Option<u32>) -> &mut Self {
        let place = line.map(|line| format!(", line {line}")).unwrap_or_default();
        let label = format!("{} {}{place}", self.facts.stage(shader), shader.resource);
        self.link(label, Link::Shader { resource: shader.resource, stage: shader.stage, line })
    }

    pub fn panel(&mut self, panel: Panel) -> &mut Self {
        let label = match panel {
            Panel::Mesh => "its vertices",
            Panel::Textures => "its targets",
            _ => "its state",
        };
        self.link(label, Link::Panel { panel })
    }
}
