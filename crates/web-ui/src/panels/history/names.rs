//! What the events and the images of a history are called.

use std::collections::{BTreeMap, BTreeSet};

use rdc_protocol::{
    Aspect,
    explain::{Spot, Touch},
};
use rdc_session::queries::{
    events::{Caption, Captions},
    resources,
};

use crate::prelude::*;

pub struct Names {
    events: BTreeMap<Eid, Caption>,
    resources: BTreeMap<ResourceId, String>,
}

impl Names {
    pub async fn fetch<'a>(
        session: Session,
        touches: impl IntoIterator<Item = &'a Touch>,
        spots: impl Iterator<Item = Spot>,
    ) -> Result<Self> {
        let events = BTreeSet::from_iter(touches.into_iter().map(|touch| touch.eid));
        let ids = BTreeSet::from_iter(spots.map(|spot| spot.image.resource));
        let captions = session.worker().ask(Captions { events: events.iter().copied().collect() }).await?;
        let names = session.worker().ask(resources::Names { ids: ids.iter().copied().collect() }).await?;
        Ok(Self { events: events.into_iter().zip(captions).collect(), resources: ids.into_iter().zip(names).collect() })
    }

    /// The marker around an event, and its call.
    pub fn event(&self, eid: Eid) -> View {
        let Caption { name, marker, .. } = self.events.get(&eid).cloned().unwrap_or_default();
        match marker {
            Some(marker) => {
                txt("", format!("{marker} ")).title(format!("{marker} › {name}")).children(txt("muted", name))
            }
            None => txt("", name.clone()).title(name),
        }
        .into()
    }

    pub fn image(&self, Spot { image, .. }: Spot) -> String {
        let parts = [
            self.resources.get(&image.resource).cloned(),
            (image.mip > 0).then(|| format!("mip {}", image.mip)),
            (image.layer > 0).then(|| format!("layer {}", image.layer)),
            image.sample.map(|sample| format!("sample {sample}")),
            (image.aspect == Aspect::Stencil).then(|| "stencil".into()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// `10, 12 of Scene, mip 1`
    pub fn place(&self, spot: Spot) -> String {
        format!("{}, {} of {}", spot.pixel[0], spot.pixel[1], self.image(spot))
    }

    /// Opens the history of another spot.
    pub fn link(&self, session: Session, spot: Spot) -> View {
        link(self.place(spot), move || super::open(session, spot)).title("Show the history of this texel").into()
    }
}
