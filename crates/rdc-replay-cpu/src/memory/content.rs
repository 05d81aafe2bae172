//! What a piece of memory holds, and how far that can be trusted.

use std::{fmt::Display, rc::Rc, sync::Arc};

use rdc_core::frame::Eid;
use rdc_pipeline::texture::Texture;
use rdc_protocol::LeftOut;
use rdc_replay::Fault;

use crate::limits;

/// A clone shares its bytes until one of the two is written.
#[derive(Clone, Default)]
pub struct Content {
    pub data: Data,
    pub gaps: Gaps,
}

#[derive(Clone, Default)]
pub enum Data {
    /// As at the frame's start, and not yet read from the capture.
    #[default]
    Initial,
    Bytes(Arc<Vec<u8>>),
    Texture(Arc<Texture>),
    Unreadable(Fault),
}

impl Data {
    /// About the bytes that a new snapshot keeps alive. The contents that it was taken from are one of its holders.
    pub fn weight(&self) -> usize {
        match self {
            Self::Bytes(bytes) => bytes.len(),
            Self::Texture(texture) => texture.images().map(|image| image.weight() / Arc::strong_count(image)).sum(),
            Self::Initial | Self::Unreadable(_) => 0,
        }
    }
}

/// An event that was left out, or not finished.
#[derive(Clone)]
pub struct Gap {
    pub eid: Eid,
    pub cause: Rc<Fault>,
}

/// The gaps on which some contents depend: the first for each cause.
#[derive(Clone, Default)]
pub struct Gaps(Vec<Gap>);

impl Gaps {
    pub fn add(&mut self, gap: &Gap) {
        if self.0.len() < limits::GAPS && self.0.iter().all(|known| known.cause != gap.cause) {
            self.0.push(gap.clone());
        }
    }

    pub fn extend(&mut self, others: &Self) {
        others.iter().for_each(|gap| self.add(gap));
    }

    pub fn list(&self) -> Vec<LeftOut> {
        self.iter().map(|gap| LeftOut { reason: gap.cause.to_string(), events: vec![gap.eid] }).collect()
    }

    /// What to tell the user of the thing that depends on them, if there are any.
    pub fn caveat(&self, subject: impl Display) -> Option<String> {
        LeftOut::caveat(&self.list()).map(|caveat| format!("{subject} {caveat}"))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Gap> {
        self.0.iter()
    }
}
