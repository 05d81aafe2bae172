//! Gets the image that a viewer is to show, and the pictures on the way to it.

use std::pin::pin;

use futures_util::future::{Either, select};
use rdc_core::contents::Texture;
use rdc_session::queries::textures::{Describe, Pixels};

use crate::{
    panels::textures::pixels::{self, Wanted, When},
    prelude::*,
    sidecar::{Image, Making},
};

/// Keys repeat sooner than the `cpu` device draws. So a picture gets this long before the next step can cancel it.
const HOLD_MS: i32 = 500;

pub struct Fetched {
    pub texture: Texture,
    pub wanted: Wanted,
    /// `None` if the capture does not hold the image.
    pub pixels: Option<Pixels>,
    /// `None` for an image from the capture.
    pub making: Option<Making>,
    /// It is not the image that was asked for, but one that the device is drawing on its way there.
    pub is_so_far: bool,
}

#[derive(Clone, PartialEq)]
pub struct Request {
    pub texture: Texture,
    pub wanted: Wanted,
}

#[derive(Clone, Copy)]
pub struct Fetching {
    pub whole: Loaded<Option<Rc<Fetched>>>,
    so_far: Signal<Option<Rc<Fetched>>>,
    /// A newer request is waiting for the picture that is being drawn.
    is_behind: ReadSignal<bool>,
}

impl Fetching {
    pub fn new(session: Session, request: ReadSignal<Option<Request>>) -> Self {
        let is_held = create_signal(false);
        let taken = paced(request, *is_held);
        let so_far = create_signal(None);
        let whole = load(move || {
            let fetching = taken.get_clone().map(|request| fetch(session, request, so_far));
            async move {
                is_held.set(fetching.is_some() && untrack(|| session.replay.is_on_cpu()));
                let Some(fetching) = fetching else { return Ok(None) };
                let fetched = match select(pin!(fetching), pin!(sleep(HOLD_MS))).await {
                    Either::Left((fetched, _)) => fetched,
                    Either::Right((_, slow)) => {
                        is_held.set(false);
                        slow.await
                    }
                };
                is_held.set(false);
                Ok(Some(Rc::new(fetched?)))
            }
        });
        create_effect(on(whole.outcome, move || so_far.set(None)));
        Self { whole, so_far, is_behind: create_selector(move || taken.get_clone() != request.get_clone()) }
    }

    /// The latest image that has arrived. It is tracked.
    pub fn latest(self) -> Option<Rc<Fetched>> {
        self.so_far.get_clone().or_else(|| (*self.whole.get()?).clone())
    }

    /// It is tracked.
    pub fn is_busy(self) -> bool {
        self.whole.is_busy.get() || self.is_behind.get()
    }
}

/// Follows `request`, but not while `is_held`.
fn paced(request: ReadSignal<Option<Request>>, is_held: ReadSignal<bool>) -> ReadSignal<Option<Request>> {
    let taken = create_signal(request.get_clone_untracked());
    create_effect(move || {
        let next = request.get_clone();
        if !is_held.get() && taken.with_untracked(|taken| *taken != next) {
            // Later, so that a picture which has just arrived is shown first.
            spawn_local_scoped(async move { taken.set(next) });
        }
    });
    *taken
}

fn fetch(
    session: Session,
    Request { texture, wanted }: Request,
    so_far: Signal<Option<Rc<Fetched>>>,
) -> impl Future<Output = Result<Fetched>> + 'static {
    // What is made of a picture so far ends with the request.
    let scope = use_current_scope();
    let show = move |eid, image| {
        scope.run_in(|| {
            spawn_local_scoped(async move {
                // The request itself reports whatever is wrong with its image.
                if let Ok(picture) = picture_so_far(session, eid, image).await {
                    so_far.set(Some(Rc::new(picture)));
                }
            });
        });
    };
    let eid = wanted.when.eid();
    let replayed = wanted.when.is_replayed().then(|| session.replay.texture(eid, wanted.of, show));
    let is_replayed = replayed.is_some();
    let pixels = pixels::fetch(session, texture.clone(), wanted, replayed);
    async move {
        let pixels = pixels.await?;
        let making = if is_replayed { Some(session.replay.making(eid, wanted.of.resource).await?) } else { None };
        Ok(Fetched { texture, wanted, pixels, making, is_so_far: false })
    }
}

async fn picture_so_far(session: Session, eid: Eid, image: Image) -> Result<Fetched> {
    let of = image.texels.of;
    let texture =
        session.worker().ask(Describe { id: of.resource }).await?.map(|card| card.texture).unwrap_or_default();
    let pixels = Some(pixels::of_replay(&texture, image)?);
    let device = untrack(|| session.replay.ready_device());
    let making = device.map(|device| Making { device: device.name, left_out: Vec::new() });
    Ok(Fetched { texture, wanted: Wanted { when: When::After(eid), of }, pixels, making, is_so_far: true })
}
