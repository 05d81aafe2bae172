//! Small pictures of images, for the gallery and for the passes in the event tree.

use std::{cell::RefCell, collections::VecDeque};

use futures_util::lock::Mutex;
use rdc_protocol::Subresource;
use rdc_session::queries::textures::{Describe, Develop, Look};

use super::pixels::{self, Wanted, When};
use crate::prelude::*;

/// The longer side of a pass's thumbnail, in pixels.
const PASS_SIDE: u32 = 96;
const KEPT_BYTES: usize = 32 << 20;
/// An event that is only stepped past asks replay for nothing, and the viewer's own request goes first.
const PAUSE_MS: i32 = 150;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Thumbnail {
    pub wanted: Wanted,
    /// The longer side, in pixels.
    pub side: u32,
    /// The image is known to be drawn into.
    pub is_target: bool,
}

#[derive(Default)]
struct Cache {
    /// The oldest first.
    pictures: RefCell<VecDeque<(Thumbnail, Rc<Picture>)>>,
    /// One is made at a time, so that the viewer never waits behind a queue.
    turn: Mutex<()>,
}

/// A canvas that fills its parent with `image` as event `eid` leaves it. There is none without replay.
pub fn pass_thumbnail(session: Session, eid: Eid, image: Subresource) -> View {
    let thumbnail =
        Thumbnail { wanted: Wanted { when: When::After(eid), of: image }, side: PASS_SIDE, is_target: true };
    let picture = load(move || {
        let is_ready = session.replay.is_ready();
        let making = thumbnail.picture(session);
        async move { if is_ready { making.await } else { Ok(None) } }
    });
    let canvas = picture_canvas(move || (*picture.get()?).clone()).class("pass-thumbnail");
    let device = move || session.replay.ready_device().map(|device| format!("Drawn on {}", device.name));
    let canvas = canvas.title(move || device().unwrap_or_default());
    let trouble = move || {
        let Failure(cause) = picture.outcome.get_clone()?.err()?;
        Some(View::from(txt("bad", "!").title(format!("The thumbnail could not be made: {cause}"))))
    };
    picture.marking((canvas, trouble))
}

impl Thumbnail {
    /// `None` if the capture does not hold the image. Under [`load`], it is made again when replay changes.
    pub fn picture(self, session: Session) -> impl Future<Output = Result<Option<Rc<Picture>>>> + 'static {
        let cache = Cache::of(session);
        let is_replayed = self.wanted.when.is_replayed();
        if is_replayed {
            session.replay.track();
        }
        async move {
            if let Some(known) = cache.find(self) {
                return Ok(Some(known));
            }
            if is_replayed {
                sleep(PAUSE_MS).await;
            }
            let _turn = cache.turn.lock().await;
            Ok(self.make(session).await?.inspect(|picture| cache.keep(self, picture.clone())))
        }
    }

    async fn make(self, session: Session) -> Result<Option<Rc<Picture>>> {
        let Subresource { resource, aspect, .. } = self.wanted.of;
        let texture =
            session.worker().ask(Describe { id: resource }).await?.map(|card| card.texture).unwrap_or_default();
        let Wanted { when, of } = self.wanted;
        let fetching = untrack(|| {
            let replayed = when.is_replayed().then(|| session.replay.texture_when_idle(when.eid(), of));
            pixels::fetch(session, texture.clone(), self.wanted, replayed)
        });
        let Some(pixels) = fetching.await? else { return Ok(None) };
        let develop = Develop {
            pixels,
            texture,
            aspect,
            is_target: self.is_target,
            look: Look::default(),
            held_range: None,
            fit: Some(self.side),
        };
        Ok(Some(Rc::new(session.worker().ask(develop).await?.picture)))
    }
}

impl Cache {
    fn of(session: Session) -> Rc<Self> {
        session.shared(|| {
            let cache = Rc::new(Self::default());
            let own = cache.clone();
            // Another replay can draw other pictures, and number the events in another way.
            create_effect(on((session.replay.status, session.replay.revision), move || {
                own.pictures.borrow_mut().clear()
            }));
            cache
        })
    }

    fn find(&self, thumbnail: Thumbnail) -> Option<Rc<Picture>> {
        self.pictures.borrow().iter().find(|(own, _)| *own == thumbnail).map(|(_, picture)| picture.clone())
    }

    fn keep(&self, thumbnail: Thumbnail, picture: Rc<Picture>) {
        let mut pictures = self.pictures.borrow_mut();
        pictures.push_back((thumbnail, picture));
        let mut bytes: usize = pictures.iter().map(|(_, picture)| picture.rgba.len()).sum();
        while bytes > KEPT_BYTES
            && let Some((_, oldest)) = pictures.pop_front()
        {
            bytes -= oldest.rgba.len();
        }
    }
}
