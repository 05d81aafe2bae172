//! Packs rows and counters into the fewest passes that keep every number honest.

use std::{cmp::Reverse, rc::Rc};

use anyhow::{Result, ensure};
use rdc_core::frame::{Frame, Kind};
use rdc_protocol::counters::{Counter, MAX_REPEATS, Per, Plan, Settings};

use super::{
    Subject,
    builtin::Builtin,
    host::{Gauge, Host, Recorded},
    pass::Pass,
    rows::{self, Stretch},
    select,
};
use crate::replay::{Group, Span};

pub struct Schedule {
    pub plan: Plan,
    pub rows: Vec<Stretch>,
    pub passes: Vec<Pass>,
}

/// Spans that one run can measure, since none overlaps another.
#[derive(Default)]
pub struct Layer {
    pub spans: Vec<Span>,
    /// Each row that is measured here, with the index of its span.
    pub rows: Vec<(u32, usize)>,
}

/// What decides the passes in which a counter can be measured.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    GpuTime,
    /// Read at each draw and dispatch, and added up for whatever holds them.
    Count,
    Vendor,
    Host(Host),
}

impl Source {
    pub fn of(key: &str) -> Self {
        match Builtin::from_key(key) {
            Some(builtin) if builtin.is_time() => Self::GpuTime,
            Some(_) => Self::Count,
            None => Host::from_key(key).map_or(Self::Vendor, Self::Host),
        }
    }

    pub fn is_memory(self) -> bool {
        matches!(self, Self::Host(Host::Watched(Gauge::Resident | Gauge::Virtual, _)))
    }

    fn is_time(self) -> bool {
        matches!(self, Self::GpuTime | Self::Host(Host::Watched(Gauge::Clock, _)))
    }
}

impl Schedule {
    pub fn new(mut settings: Settings, subject: &mut Subject) -> Result<Self> {
        ensure!((1..=MAX_REPEATS).contains(&settings.repeats), "repeats must be from 1 to {MAX_REPEATS}");
        settings.per.sort();
        settings.per.dedup();
        let counters = select::select(select::offered(subject.replay), &settings.select)?;
        let rows = settings.per.iter().flat_map(|&per| rows::list(subject.capture, subject.frame, per)).collect();
        let plan = Plan { device: subject.replay.device(), settings, counters, passes: 0, runs: 0 };
        let mut schedule = Self { plan, rows, passes: Vec::new() };
        if !schedule.rows.is_empty() {
            schedule.add_passes(subject)?;
        }
        Ok(schedule)
    }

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
        let layers: Vec<_> = layers(&self.rows).into_iter().map(Rc::new).collect();
        let (times, mut counts) = (self.keys(Source::is_time), self.keys(|source| source == Source::Count));
        let mut groups = |keys: &[String]| if keys.is_empty() { Ok(Vec::new()) } else { subject.replay.group(keys) };
        let alone = |keys| Group { keys, passes: 1 };

        // Counting disturbs timing. But one cold sample from a software driver has no precision to lose.
        let is_rough = self.plan.device.is_software && self.plan.settings.repeats == 1;
        if is_rough && !times.is_empty() && self.rows[0].per == Per::Action {
            let on_gpu = self.keys(|source| matches!(source, Source::GpuTime | Source::Count));
            if groups(&on_gpu)?.len() == 1 {
                self.add(alone([times.clone(), std::mem::take(&mut counts)].concat()), &layers[..1]);
            }
        }
        self.add(alone(times), &layers[self.passes.len()..]);
        let draws = [Rc::new(draws(subject.frame))];
        for group in groups(&counts)? {
            self.add(group, &draws);
        }
        for group in groups(&self.keys(|source| source == Source::Vendor))? {
            self.add(group, &layers);
        }
        // Reading memory takes time, and queries take memory.
        self.add(alone(self.keys(Source::is_memory)), &layers);
        Ok(())
    }

    fn add(&mut self, group: Group, layers: &[Rc<Layer>]) {
        let counters = self.available().filter(|(_, counter)| group.keys.contains(&counter.key));
        let counters: Vec<_> = counters.map(|(index, counter)| (index, Source::of(&counter.key))).collect();
        let keys = group.keys.into_iter().filter(|key| !matches!(Source::of(key), Source::Host(_))).collect();
        let group = Group { keys, passes: group.passes.max(1) };
        for (index, layer) in layers.iter().enumerate().filter(|_| !counters.is_empty()) {
            // Drivers compile shaders again when a query changes their state, so each group warms up for itself.
            let warms_up = index == 0 && self.plan.settings.repeats > 1;
            self.plan.passes += group.passes;
            self.plan.runs += u64::from(group.passes) * u64::from(self.plan.settings.repeats + u32::from(warms_up));
            self.passes.push(Pass { group: group.clone(), counters: counters.clone(), layer: layer.clone(), warms_up });
        }
    }
}

pub fn is_counted(frame: &Frame, span: Span) -> bool {
    span.first == span.last
        && frame.action(span.first).is_some_and(|action| matches!(action.kind, Kind::Draw | Kind::Dispatch))
}

fn draws(frame: &Frame) -> Layer {
    let spans = frame.actions().iter().map(|action| Span { first: action.eid, last: action.eid });
    Layer { spans: spans.filter(|&span| is_counted(frame, span)).collect(), rows: Vec::new() }
}

/// Actions have a layer to themselves, and so have calls, so that each set shares one run's clock. Containers take the
/// first layer in which they fit, which needs no more layers than they nest deep.
fn layers(rows: &[Stretch]) -> Vec<Layer> {
    let mut order: Vec<_> = (0..).zip(rows).collect();
    let family = |row: &Stretch| if row.is_container() { Per::Marker } else { row.per };
    order.sort_by_key(|(_, row)| (family(row), row.span.first, Reverse(row.span.last)));

    let mut all = Vec::new();
    for family in order.chunk_by(|a, b| family(a.1) == family(b.1)) {
        let mut layers = Vec::<Layer>::new();
        for &(index, &Stretch { span, .. }) in family {
            let shared = layers.iter().position(|layer| layer.spans.last() == Some(&span));
            let free = || layers.iter().position(|layer| layer.spans.last().is_some_and(|end| end.last < span.first));
            let at = shared.or_else(free).unwrap_or(layers.len());
            layers.resize_with(layers.len().max(at + 1), Layer::anchored);
            layers[at].push(index, span);
        }
        all.extend(layers);
    }
    all
}

impl Layer {
    /// Starts count from the first edge of a run. A span at the first event makes that the same moment in every layer.
    fn anchored() -> Self {
        Self { spans: vec![Span { first: 1, last: 1 }], rows: Vec::new() }
    }

    fn push(&mut self, row: u32, span: Span) {
        self.spans.pop_if(|last| last.first == span.first);
        self.spans.push(span);
        self.rows.push((row, self.spans.len() - 1));
    }
}
