//! The funnels of a whole frame, for about the cost of running it once.

use std::{collections::BTreeMap, rc::Rc};

use rdc_check::{Drawn, Lookups};
use rdc_core::{frame::Eid, state::State};
use rdc_replay::Result;

use super::Clears;
use crate::{explain::Explainer, memory::Key, run::Watched};

/// It is asked about draws in their order, and runs a little ahead of them. It takes nothing from a GPU.
#[derive(Default)]
pub struct Survey {
    /// The last draw that was asked about.
    last: Option<Rc<Drawn>>,
    /// The steps after it that have run.
    ahead: BTreeMap<Eid, Watched>,
    clears: Clears,
}

impl Survey {
    pub fn drawn(&mut self, explainer: &mut Explainer, eid: Eid, state: &State) -> Result<Rc<Drawn>> {
        let reach = match &self.last {
            Some(last) if last.funnel.eid == eid => return Ok(last.clone()),
            last => last.as_ref().map_or(0, |last| last.funnel.eid),
        };
        while explainer.player.script.step(eid).is_some() && !self.ahead.contains_key(&eid) {
            explainer.player.watch_from(reach + 1, &mut self.ahead)?;
        }
        self.ahead = self.ahead.split_off(&eid);
        let watched = self.ahead.remove(&eid).unwrap_or_default();
        let funnel = explainer.describe_funnel(eid, state, &watched, &mut self.clears);
        let script = &explainer.player.script;
        let has_work = |&writer: &Eid| script.step(writer).is_some_and(|step| step.has_work);
        let is_shaded = |texture| script.writers(Key::Texture(texture), 0, script.reach).iter().any(has_work);
        let unmipped = watched.unmipped.iter().filter(|&(&texture, _)| !is_shaded(texture));
        let lookups = unmipped.map(|(&texture, it)| Lookups { texture, count: it.lookups(), minified: it.minified() });
        Ok(self.last.insert(Rc::new(Drawn { funnel, unmipped: lookups.collect() })).clone())
    }
}
