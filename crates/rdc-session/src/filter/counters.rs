//! The values that a client has measured for a filter.

use std::collections::BTreeMap;

use rdc_core::frame::Eid;
use rdc_protocol::counters::Per;
use rdc_views::profile::Profile;
use serde::{Deserialize, Serialize};

/// By each counter's key, its value at the events that have one, in the counter's own unit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(from = "Lists", into = "Lists")]
pub struct Counters(BTreeMap<String, BTreeMap<Eid, f64>>);

/// Not every format has maps with numbers for keys.
type Lists = BTreeMap<String, Vec<(Eid, f64)>>;

impl From<Lists> for Counters {
    fn from(lists: Lists) -> Self {
        Self(lists.into_iter().map(|(key, values)| (key, values.into_iter().collect())).collect())
    }
}

impl From<Counters> for Lists {
    fn from(counters: Counters) -> Self {
        counters.0.into_iter().map(|(key, values)| (key, values.into_iter().collect())).collect()
    }
}

impl Counters {
    /// The medians of a profile's actions and calls. A counter that the device lacks is left out, and all are
    /// if the profile is only of regions.
    pub fn of(profile: &Profile) -> Self {
        let values = |column| -> BTreeMap<_, _> {
            // An action that is a call too has the value of its later row.
            let rows = profile.range(Per::Call).chain(profile.range(Per::Action));
            rows.filter_map(|row| Some((profile.rows()[row].eid, profile.median(row, column)?))).collect()
        };
        let has_events = profile.plan.settings.per.iter().any(|per| matches!(per, Per::Action | Per::Call));
        let measured =
            profile.plan.counters.iter().enumerate().filter(|(_, it)| has_events && it.unavailable.is_none());
        Self(measured.map(|(column, counter)| (counter.key.clone(), values(column))).collect())
    }

    pub fn insert(&mut self, key: String, values: impl IntoIterator<Item = (Eid, f64)>) {
        self.0.insert(key, values.into_iter().collect());
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// Those of `keys` that it has.
    pub fn only<'a>(&self, keys: impl IntoIterator<Item = &'a str>) -> Self {
        Self(keys.into_iter().filter_map(|key| Some((key.into(), self.0.get(key)?.clone()))).collect())
    }

    pub(super) fn get(&self, key: &str, eid: Eid) -> Option<f64> {
        self.0.get(key)?.get(&eid).copied()
    }
}
