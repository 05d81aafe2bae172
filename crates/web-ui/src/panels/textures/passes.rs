//! Small pictures of the passes' targets, for the event tree.

use std::{cell::RefCell, collections::VecDeque};

use futures_util::lock::Mutex;
use rdc_protocol::Subresource;
use rdc_session::queries::textures::Draw;
use rdc_views::texture::Display;

use super::pixels::{self, Wanted, When};
use crate::{prelude::*, sidecar::Status};

/// The longer side, in pixels.
const SIDE: u32 = 96;
/// At most 36 KiB each.
const KEPT: usize = 512;
/// A row that is only scrolled past asks for nothing, and the viewer's own request goes first.
const PAUSE_MS: i32 = 150;

#[derive(Default)]
struct Cache {
    /// The oldest first.
    pictures: RefCell<VecDeque<(Wanted, Rc<Picture>)>>,
    /// Replay is asked for one at a time, so that the viewer never waits behind a queue.
    turn: Mutex<()>,
}

/// A canvas that fills its parent with `image` as event `eid` leaves it. There is none without replay.
pub fn pass_thumbnail(session: Session, eid: Eid, image: Subresource) -> View {
    let cache = Cache::of(session);
    let wanted = Wanted { when: When::After(eid), of: image };
    let picture = load(move || {
        let is_ready = session.replay.status.with(|status| matches!(status, Status::Ready(_)));
        let cache = cache.clone();
        async move { if is_ready { cache.get(session, wanted).await } else { Ok(None) } }
    });
    let canvas = picture_canvas(move || (*picture.get()?).clone()).class("pass-thumbnail");
    let trouble = move || {
        let Failure(cause) = picture.outcome.get_clone()?.err()?;
        Some(View::from(txt("bad", "!").title(format!("The thumbnail could not be made: {cause}"))))
    };
    picture.marking((canvas, trouble))
}

impl Cache {
    fn of(session: Session) -> Rc<Self> {
        session.shared(|| {
            let cache = Rc::new(Self::default());
            let own = cache.clone();
            // Another replay can draw other pictures.
            create_effect(on(session.replay.status, move || own.pictures.borrow_mut().clear()));
            cache
        })
    }

    async fn get(&self, session: Session, wanted: Wanted) -> Result<Option<Rc<Picture>>> {
        if let Some((_, known)) = self.pictures.borrow().iter().find(|(key, _)| *key == wanted) {
            return Ok(Some(known.clone()));
        }
        sleep(PAUSE_MS).await;
        let _turn = self.turn.lock().await;
        let Some(pixels) = untrack(|| pixels::fetch(session, wanted)).await? else { return Ok(None) };
        let channels = Display::first_channels(pixels.format);
        let display = Display { channels, fit: Some(SIDE), ..Display::default() };
        let picture = Rc::new(session.worker().ask(Draw { pixels, display }).await?);
        let mut pictures = self.pictures.borrow_mut();
        if pictures.len() == KEPT {
            pictures.pop_front();
        }
        pictures.push_back((wanted, picture.clone()));
        Ok(Some(picture))
    }
}
