//! A session's view as a [`Viewpoint`], and back.

use std::collections::BTreeMap;

use rdc_session::queries::identity::Find;
use rdc_views::viewpoint::Viewpoint;
use serde_json::Value;

use super::selection::{Anchor, Wanted};
use crate::prelude::*;

const ONLY_IN_REPLAY: &str = "only replay knows of the draw that was selected, so this is the call that makes it";

/// The selection that a viewpoint asks for, as far as the frame has it now.
struct Target {
    eid: Option<Eid>,
    wanted: Option<Wanted>,
    shortfall: Option<Failure>,
}

impl Session {
    /// It is tracked.
    pub fn viewpoint(self) -> Viewpoint {
        self.viewpoint_at(self.place.get())
    }

    /// The viewpoint, as if the panels were those of `place`. It is tracked.
    pub fn viewpoint_at(self, place: Place) -> Viewpoint {
        let mut viewpoint = Viewpoint::default();
        viewpoint.capture = Some(self.fingerprint.get_clone());
        viewpoint.eid = Some(place.eid).filter(|&eid| eid > 0);
        match self.wanted() {
            Some(Wanted::Call(identity)) => viewpoint.identity = Some(identity),
            Some(Wanted::SettledId(eid)) => viewpoint.eid = Some(eid),
            None => (),
        }
        viewpoint.settings = self.settings.values.get_clone();
        viewpoint.settings.insert("panel".into(), place.panel.name().into());
        viewpoint.settings.insert("beside".into(), place.beside.to_string().into());
        viewpoint.settings.extend(place.chunk.map(|chunk| ("chunk".into(), chunk.into())));
        viewpoint
    }

    /// Shows a viewpoint in place of the current one. The error says what this capture lacks; the rest is shown.
    pub async fn restore(self, viewpoint: Viewpoint) -> Result<()> {
        let target = self.target(&viewpoint).await?;
        self.step(|place| self.apply(viewpoint, &target, place));
        target.shortfall.map_or(Ok(()), Err)
    }

    /// As [`restore`](Self::restore), but Back returns.
    pub async fn visit(self, viewpoint: Viewpoint) -> Result<()> {
        let target = self.target(&viewpoint).await?;
        self.go(|place| self.apply(viewpoint, &target, place));
        target.shortfall.map_or(Ok(()), Err)
    }

    async fn target(self, viewpoint: &Viewpoint) -> Result<Target> {
        let found = match viewpoint.identity {
            Some(identity) => self.worker().ask(Find { identity }).await?.map(|found| (identity, found)),
            None => None,
        };
        let extent = self.extent.get_untracked();
        let is_provisional = extent.wants_readbacks && !extent.is_settled;
        let will_settle = is_provisional && untrack(|| self.replay.absence().is_none());
        if let Some((identity, found)) = found {
            let shortfall = (!found.is_exact && !will_settle).then(|| ONLY_IN_REPLAY.into());
            return Ok(Target { eid: Some(found.eid), wanted: Some(Wanted::Call(identity)), shortfall });
        }
        let (eid, last) = (viewpoint.eid, extent.last_eid);
        let missing = eid.filter(|&eid| eid == 0 || eid > last && !will_settle);
        let shortfall = missing.map(|eid| rdc_session::Error::NoEvent { eid, last }.into());
        Ok(Target { eid, wanted: eid.filter(|_| will_settle).map(Wanted::SettledId), shortfall })
    }

    fn apply(self, Viewpoint { mut settings, .. }: Viewpoint, target: &Target, place: &mut Place) {
        let extent = self.extent.get_untracked();
        *place = Place::first(extent);
        if let Some(eid) = target.eid {
            place.select(eid.max(1).min(extent.last_eid));
        }
        let panel = self.take(&mut settings, "panel", |value| Panel::named(value.as_str()?));
        let beside = self.take(&mut settings, "beside", |value| value.as_str()?.parse().ok());
        let is_chunk = |&chunk: &u32| chunk < extent.chunks;
        place.chunk = self.take(&mut settings, "chunk", |value| u32::deserialize(value).ok().filter(is_chunk));
        place.panel = panel.unwrap_or(place.panel);
        place.beside = beside.unwrap_or(place.beside);
        self.anchor.set(target.wanted.map(|wanted| Anchor { eid: place.eid, wanted }));
        self.settings.restore(settings);
    }

    fn take<T>(
        self,
        settings: &mut BTreeMap<String, Value>,
        name: &str,
        read: impl FnOnce(&Value) -> Option<T>,
    ) -> Option<T> {
        let value = settings.remove(name)?;
        let known = read(&value);
        if known.is_none() {
            self.pass_over(name, &format_args!("there is no {value}"));
        }
        known
    }
}
