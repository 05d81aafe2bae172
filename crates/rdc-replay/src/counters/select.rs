//! The counters on offer, and those that a selection names.

use std::collections::HashSet;

use rdc_protocol::counters::Counter;

use super::{Subject, builtin::Builtin, host::Host};
use crate::{Result, fault, require};

/// Built-in counters, then the host's, then the hardware's. Each key is listed once.
pub fn offered(subject: &mut Subject) -> Vec<Counter> {
    let mut offered = unsampled(subject);
    offered.extend(subject.meter.samplers().iter().flat_map(|sampler| sampler.counters()));
    offered
}

/// As [`offered`], but it loads no vendor's library for a selection that cannot need one.
pub fn offered_for(subject: &mut Subject, names: &[String]) -> Vec<Counter> {
    let unsampled = unsampled(subject);
    let is_known = |name: &String| unsampled.iter().any(|counter| counter.key == *name || counter.category == *name);
    if names.iter().all(is_known) { unsampled } else { offered(subject) }
}

fn unsampled(subject: &mut Subject) -> Vec<Counter> {
    let (builtin, vendor): (Vec<_>, _) =
        subject.meter.counters().into_iter().partition(|counter| Builtin::from_key(&counter.key).is_some());
    let mut seen = HashSet::new();
    builtin
        .into_iter()
        .chain(Host::counters(&subject.device))
        .chain(vendor)
        .filter(|counter| seen.insert(counter.key.clone()))
        .collect()
}

/// Keeps the order of `offered`. A counter that the device lacks stays in, to give its reason, unless only `all` named it.
pub fn select(mut offered: Vec<Counter>, names: &[String]) -> Result<Vec<Counter>> {
    let known: HashSet<_> = offered.iter().flat_map(|counter| [&counter.key, &counter.category]).collect();
    if let Some(unknown) = names.iter().find(|name| *name != "all" && !known.contains(name)) {
        let advice = "`rdscope counters FILE --list` shows what there is";
        return Err(fault!(BadRequest, "there is no counter or category \"{unknown}\". {advice}"));
    }
    let names: HashSet<_> = names.iter().map(String::as_str).collect();
    offered.retain(|Counter { key, category, unavailable, .. }| {
        names.contains(key.as_str())
            || names.contains(category.as_str())
            || names.contains("all") && unavailable.is_none()
    });
    require!(!offered.is_empty(), BadRequest, "no counter is selected");
    if offered.iter().all(|counter| counter.unavailable.is_some()) {
        let Counter { key, unavailable, .. } = &offered[0];
        return Err(fault!(Unsupported, "{key} is unavailable: {}", unavailable.as_deref().unwrap_or_default()));
    }
    Ok(offered)
}
