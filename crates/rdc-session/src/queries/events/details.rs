//! The parts of the frame's list that need its state.
//!
//! They are behind a trait so that the page's first download, which has only [`Stateless`], links no state tracker.

use std::rc::Rc;

use rdc_core::Chunk;
use rdc_views::{
    outline::{self, Line, Pass},
    shader,
};

use super::{Listing, Show, search};
use crate::Session;

pub(super) trait Details {
    fn passes(&self, session: &Session) -> Rc<Vec<Pass>>;

    fn uniform_name(&self, session: &Session, chunk: &Chunk) -> Option<Rc<str>>;

    /// The listing's events, with every row open.
    fn lines(&self, session: &Session, listing: &Listing) -> Vec<Line>;

    fn chunks(&self, session: &Session, listing: &Listing) -> Vec<u32>;
}

pub(super) struct Stateful;

impl Details for Stateful {
    fn passes(&self, session: &Session) -> Rc<Vec<Pass>> {
        session.passes()
    }

    fn uniform_name(&self, session: &Session, chunk: &Chunk) -> Option<Rc<str>> {
        session.uniform_name(chunk)
    }

    fn lines(&self, session: &Session, listing: &Listing) -> Vec<Line> {
        search::lines(session, listing)
    }

    fn chunks(&self, session: &Session, listing: &Listing) -> Vec<u32> {
        search::chunks(session, listing)
    }
}

/// It equals [`Stateful`] wherever [`can_list`](Self::can_list) and [`can_describe`](Self::can_describe) say so.
pub(super) struct Stateless;

struct MayHavePasses(bool);

impl Stateless {
    pub fn can_list(session: &Session, listing: &Listing) -> bool {
        let frame = session.frame();
        let passes = session.cached(|| MayHavePasses(!frame.actions().is_empty() && !outline::has_regions(frame)));
        !listing.is_search() && (listing.show == Show::Chunks || !passes.0)
    }

    pub fn can_describe(session: &Session, mut chunks: impl Iterator<Item = u32>) -> bool {
        let capture = session.capture();
        !chunks.any(|chunk| shader::sets_uniform(capture.api(), capture.chunk_ids()[chunk as usize]))
    }
}

impl Details for Stateless {
    fn passes(&self, _: &Session) -> Rc<Vec<Pass>> {
        Rc::default()
    }

    fn uniform_name(&self, _: &Session, _: &Chunk) -> Option<Rc<str>> {
        None
    }

    fn lines(&self, session: &Session, listing: &Listing) -> Vec<Line> {
        outline::lines(session.frame(), &[], |action| listing.admits(action), |_| true)
    }

    fn chunks(&self, session: &Session, _: &Listing) -> Vec<u32> {
        (0..session.capture().chunk_count()).collect()
    }
}
