//! Packs rows and counters into the fewest passes that keep every number honest.

use std::{collections::BTreeSet, mem::take, rc::Rc};

use rdc_protocol::counters::{Counter, MAX_REPEATS, Per, Plan, Settings};

use super::{
    Subject,
    boundaries::{self, Boundary},
    host::{Host, Recorded},
    layers::{Layer, layers},
    pass::{CounterPass, Selected},
    sampling::SamplerGroup,
    select,
    source::Source,
};
use crate::{CounterGroup, Result, require};

pub struct Schedule {
    pub plan: Plan,
    pub rows: Vec<Boundary>,
    pub passes: Vec<CounterPass>,
}

impl Schedule {
    pub fn new(mut settings: Settings, subject: &mut Subject) -> Result<Self> {
        require!((1..=MAX_REPEATS).contains(&settings.repeats), BadRequest, "repeats must be from 1 to {MAX_REPEATS}");
        // The `cpu` device's counts are the same on every run.
        if subject.device.is_cpu() {
            settings.repeats = 1;
        }
        settings.per.sort();
        settings.per.dedup();
        let counters = select::select(select::offered_for(subject, &settings.select), &settings.select)?;
        let rows = settings.per.iter().flat_map(|&per| boundaries::list(subject.capture, subject.frame, per)).collect();
        let plan = Plan { device: subject.device.clone(), settings, counters, passes: 0, runs: 0 };
        let mut schedule = Self { plan, rows, passes: Vec::new() };
        if !schedule.rows.is_empty() {
            schedule.add_passes(subject)?;
        }
        Ok(schedule)
    }

    /// The selected counters that the capture itself holds, each with its place in the plan.
    pub fn recorded(&self) -> impl Iterator<Item = (u32, Recorded)> {
        self.available().filter_map(|(index, counter)| match Source::of(&counter.key) {
            Source::Host(Host::Recorded(recorded)) => Some((index, recorded)),
            _ => None,
        })
    }

    fn available(&self) -> impl Iterator<Item = (u32, &Counter)> {
        (0..).zip(&self.plan.counters).filter(|(_, counter)| counter.unavailable.is_none())
    }

    fn keys(&self, wanted: impl Fn(Source) -> bool) -> Vec<String> {
        self.available().map(|(_, counter)| counter.key.clone()).filter(|key| wanted(Source::of(key))).collect()
    }

    /// Times come first, since they are what people wait for.
    fn add_passes(&mut self, subject: &mut Subject) -> Result<()> {
        let layers: Vec<_> = layers(subject.frame, &self.rows).into_iter().map(Rc::new).collect();
        let times = self.keys(Source::is_time);
        let mut counts = self.keys(|source| source == Source::Count);
        let mut vendor = self.keys(|source| source == Source::Vendor);
        let known: BTreeSet<_> = subject.meter.counters().into_iter().map(|counter| counter.key).collect();
        let samplers = if vendor.iter().all(|key| known.contains(key)) { Vec::new() } else { subject.meter.samplers() };
        let sampled = SamplerGroup::take_from(&mut vendor, samplers)?;
        let mut groups = |keys: &[String]| if keys.is_empty() { Ok(Vec::new()) } else { subject.meter.group(keys) };
        let one_pass = |keys| CounterGroup { keys, passes: 1 };

        // Counting disturbs timing. But one cold sample from a software driver has no precision to lose.
        let is_rough = self.plan.device.is_software && self.plan.settings.repeats == 1;
        if is_rough && !times.is_empty() && self.rows[0].per == Per::Action {
            let on_gpu = self.keys(|source| matches!(source, Source::GpuTime | Source::Count));
            if groups(&on_gpu)?.len() == 1 {
                self.add(one_pass([times.clone(), take(&mut counts)].concat()), &layers[..1]);
            }
        }
        self.add(one_pass(times), &layers[self.passes.len()..]);
        let counted = [Rc::new(Layer::of_counted_actions(subject.frame))];
        for group in groups(&counts)? {
            self.add(group, &counted);
        }
        for group in groups(&vendor)? {
            self.add(group, &layers);
        }
        for group in sampled {
            self.add_sampled(group, &layers);
        }
        // Reading memory takes time, and queries take memory.
        self.add(one_pass(self.keys(Source::is_memory)), &layers);
        Ok(())
    }

    /// Tracks are drawn under the regions and under the actions, so each has those of its first layer.
    fn add_sampled(&mut self, group: SamplerGroup, layers: &[Rc<Layer>]) {
        let first_new = self.passes.len();
        self.add(CounterGroup { keys: group.keys.clone(), passes: 1 }, layers);
        let group = Rc::new(group);
        let mut tracked = BTreeSet::new();
        for pass in &mut self.passes[first_new..] {
            let first_row = pass.layer.rows.first().map(|placed| &self.rows[placed.row as usize]);
            pass.has_tracks = first_row.is_some_and(|row| row.per != Per::Call && tracked.insert(row.is_container()));
            pass.sampled = Some(group.clone());
        }
    }

    /// Adds a pass over each of `layers` for a group, which can hold the host's counters too.
    fn add(&mut self, group: CounterGroup, layers: &[Rc<Layer>]) {
        let counters: Vec<_> = self
            .available()
            .filter(|(_, counter)| group.keys.contains(&counter.key))
            .map(|(index, counter)| Selected { index, source: Source::of(&counter.key) })
            .collect();
        if counters.is_empty() {
            return;
        }
        let keys = group.keys.into_iter().filter(|key| !matches!(Source::of(key), Source::Host(_))).collect();
        let group = CounterGroup { keys, passes: group.passes.max(1) };
        for (index, layer) in layers.iter().enumerate() {
            // Drivers compile shaders again when a query changes their state, so each group warms up for itself.
            let warms_up = index == 0 && self.plan.settings.repeats > 1;
            self.plan.passes += group.passes;
            self.plan.runs += u64::from(group.passes) * u64::from(self.plan.settings.repeats + u32::from(warms_up));
            self.passes.push(CounterPass {
                group: group.clone(),
                counters: counters.clone(),
                layer: layer.clone(),
                warms_up,
                sampled: None,
                has_tracks: false,
            });
        }
    }
}
