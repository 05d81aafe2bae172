//! The scheduler's uses of samplers: passes over rows, a frame's values in a loop, and one span's throughputs.

use std::{collections::BTreeSet, rc::Rc};

use rdc_protocol::{
    bounds::Throughput,
    counters::{Counter, Reply, Summary},
};

use super::{
    Subject,
    sampled::{Meaning, SampledPass, Sampler},
    select,
};
use crate::{Result, Span, require};

/// The samples of a throughput.
const THROUGHPUT_RUNS: usize = 3;

/// A pass of one sampler.
pub struct SamplerGroup {
    pub sampler: Rc<dyn Sampler>,
    pub keys: Vec<String>,
}

impl SamplerGroup {
    /// Takes out of `keys` those that are some sampler's.
    pub fn take_from(keys: &mut Vec<String>, samplers: Vec<Rc<dyn Sampler>>) -> Result<Vec<Self>> {
        let mut groups = Vec::new();
        for sampler in samplers {
            let offered: BTreeSet<_> = sampler.counters().into_iter().map(|counter| counter.key).collect();
            let own: Vec<_> = keys.extract_if(.., |key| offered.contains(key)).collect();
            if !own.is_empty() {
                groups.extend(sampler.passes(&own)?.into_iter().map(|keys| Self { sampler: sampler.clone(), keys }));
            }
        }
        Ok(groups)
    }

    pub fn pass(&self) -> SampledPass {
        SampledPass::new(self.sampler.clone(), self.keys.clone())
    }
}

/// What the hardware says of a span. Nothing, if the device has no sampler or the span is too short for it.
#[derive(Default)]
pub struct Load {
    /// The busiest first.
    pub throughputs: Vec<Throughput>,
    pub busy: Option<f64>,
}

pub fn load(subject: &mut Subject, span: Span) -> Result<Load> {
    let mut load = Load::default();
    for sampler in subject.meter.samplers() {
        let mut units = sampler.counters();
        units.retain(|counter| matches!(sampler.meaning(&counter.key), Meaning::Throughput(_) | Meaning::Busy));
        let mut keys = units.iter().map(|counter| counter.key.clone()).collect();
        for group in SamplerGroup::take_from(&mut keys, vec![sampler.clone()])? {
            let mut pass = group.pass();
            let runs = (0..THROUGHPUT_RUNS).map(|_| pass.run(subject.meter, subject.journal, &[span], false));
            let runs = runs.collect::<Result<Vec<_>>>()?;
            for (index, key) in group.keys.iter().enumerate() {
                let mut values: Vec<_> = runs.iter().filter_map(|run| run.values[index][0].ok()).collect();
                let Some(Summary { median: percent, .. }) = Summary::of(&mut values, false) else { continue };
                match (sampler.meaning(key), units.iter().find(|counter| counter.key == *key)) {
                    (Meaning::Throughput(limit), Some(Counter { name, .. })) => {
                        load.throughputs.push(Throughput { name: name.clone(), percent, limit });
                    }
                    _ => load.busy = Some(percent),
                }
            }
        }
    }
    load.throughputs.sort_by(|a, b| b.percent.total_cmp(&a.percent));
    Ok(load)
}

/// Each reply has one value of every counter. With several passes, they come from as many runs of the frame.
pub fn live(frames: Option<u64>, names: &[String], mut subject: Subject, stream: &mut dyn FnMut(Reply)) -> Result<()> {
    let mut counters = select::select(select::offered_for(&mut subject, names), names)?;
    // Every reply has the frame's time anyway.
    counters.retain(|counter| counter.unavailable.is_none() && counter.category != "time");
    require!(
        !counters.is_empty(),
        BadRequest,
        "a loop always has the frame's time: select sampled counters, or nothing"
    );
    let mut keys: Vec<_> = counters.iter().map(|counter| counter.key.clone()).collect();
    let groups = SamplerGroup::take_from(&mut keys, subject.meter.samplers())?;
    require!(
        keys.is_empty(),
        BadRequest,
        "a loop has the frame's time and sampled counters, and {} is neither",
        keys[0]
    );
    stream(Reply::LiveCounters(counters.clone()));
    let whole = [Span { first: 1, last: subject.frame.last_eid().max(1) }];
    let mut passes: Vec<_> = groups.iter().map(SamplerGroup::pass).collect();
    for _ in 0..frames.unwrap_or(u64::MAX) {
        let (mut values, mut seconds) = (vec![None; counters.len()], None);
        for (group, pass) in groups.iter().zip(&mut passes) {
            subject.journal.check_cancelled()?;
            let sampled = pass.run(subject.meter, subject.journal, &whole, false)?;
            seconds = seconds.or(sampled.spans[0].map(|[start, end]| end - start));
            for (key, of_key) in group.keys.iter().zip(&sampled.values) {
                if let Some(index) = counters.iter().position(|counter| counter.key == *key) {
                    values[index] = of_key[0].ok();
                }
            }
        }
        stream(Reply::FrameValues { seconds, values });
    }
    Ok(())
}
