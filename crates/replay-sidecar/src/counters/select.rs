//! The counters on offer, and those that a selection names.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use rdc_protocol::counters::Counter;

use super::{builtin::Builtin, host::Host};
use crate::replay::Replay;

/// Built-in counters, then the host's, then the hardware's. Each key is listed once.
pub fn offered(replay: &mut dyn Replay) -> Vec<Counter> {
    let (builtin, vendor): (Vec<_>, _) =
        replay.counters().into_iter().partition(|counter| Builtin::from_key(&counter.key).is_some());
    let mut seen = HashSet::new();
    builtin
        .into_iter()
        .chain(Host::counters())
        .chain(vendor)
        .filter(|counter| seen.insert(counter.key.clone()))
        .collect()
}

/// Keeps the order of `offered`. A counter that the device lacks stays in, to give its reason, unless only `all` named it.
pub fn select(mut offered: Vec<Counter>, names: &[String]) -> Result<Vec<Counter>> {
    let known: HashSet<_> = offered.iter().flat_map(|counter| [&counter.key, &counter.category]).collect();
    if let Some(unknown) = names.iter().find(|name| *name != "all" && !known.contains(name)) {
        bail!("there is no counter or category \"{unknown}\". `rdscope counters FILE --list` shows what there is");
    }
    let names: HashSet<_> = names.iter().map(String::as_str).collect();
    offered.retain(|Counter { key, category, unavailable, .. }| {
        names.contains(key.as_str())
            || names.contains(category.as_str())
            || names.contains("all") && unavailable.is_none()
    });
    ensure!(!offered.is_empty(), "no counter is selected");
    if offered.iter().all(|counter| counter.unavailable.is_some()) {
        bail!("{} is unavailable: {}", offered[0].key, offered[0].unavailable.as_deref().unwrap_or_default());
    }
    Ok(offered)
}
