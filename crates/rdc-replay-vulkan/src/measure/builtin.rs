//! The built-in counters: timestamps at the edges of each span, and queries round each piece of work in it.

use std::rc::Rc;

use ash::vk::QueryPipelineStatisticFlags as Statistics;
use rdc_protocol::counters::Value;
use rdc_replay::{Edge, Reading, Result, Run, counters::builtin::Builtin};

use super::{
    clock::{Moment, seconds_between},
    overheads,
    queries::{NO_RESULT, Queries, Slot},
};
use crate::{
    commands::{Place, Player, Probe, Work},
    driver::{CommandBuffer, Gpu},
};

/// The reason that this device cannot measure a counter, if it cannot.
pub fn unavailable(gpu: &Gpu, counter: Builtin) -> Option<String> {
    if counter.is_time() {
        return (gpu.timestamp_bits == 0).then(|| "the device's queue has no timestamps".into());
    }
    let feature = if counter == Builtin::SamplesPassed { "occlusionQueryPrecise" } else { "pipelineStatisticsQuery" };
    (!gpu.features.has(feature)).then(|| format!("the device lacks the feature {feature}"))
}

pub fn measure(player: &mut Player, run: &Run, at_edge: &mut dyn FnMut(usize, Edge)) -> Result<Vec<Reading>> {
    let gpu = player.gpu().clone();
    let mut meter = Meter::new(&gpu, &run.group.keys, at_edge);
    if meter.times.is_some() {
        overheads::note(player);
    }
    if meter.is_exclusive() {
        player.save_query_results()?;
    }
    player.rewind()?;
    let frame = player.record_measured(&mut meter, run.spans)?;
    let reset = CommandBuffer::begin(&gpu)?;
    meter.record_reset(&reset);
    reset.run()?;
    let before_frame = if meter.has(Builtin::Start) { Moment::now(&gpu, run.epoch)? } else { None };
    frame.commands.run()?;
    meter.readings(&gpu, before_frame)
}

/// A counter of the run's group that the device has.
struct Chosen {
    /// An index into the group's keys.
    key: usize,
    counter: Builtin,
}

/// A span's sum for each counter, by its discriminant. It is `None` if the driver lost a part of it.
type Counts = [Option<u64>; Builtin::CsInvocations as usize + 1];

/// The queries of one kind round each piece of work.
struct Tally {
    queries: Queries,
    /// What each value of a slot counts.
    counters: Vec<Builtin>,
    slots: Vec<TallySlot>,
    active: Option<Slot>,
}

struct TallySlot {
    span: usize,
    /// A driver may put all the views in a query's first slot, and leave the others unwritten.
    is_first_view: bool,
}

impl Tally {
    fn new(queries: Queries, counters: Vec<Builtin>) -> Self {
        Self { queries, counters, slots: Vec::new(), active: None }
    }

    /// Gives `None` if there are no `statistics`.
    fn of_statistics(gpu: &Rc<Gpu>, statistics: Statistics) -> Option<Self> {
        let counters = Builtin::all().filter(|&counter| statistics.intersects(statistic(counter))).collect();
        (!statistics.is_empty()).then(|| Self::new(Queries::statistics(gpu, statistics), counters))
    }

    fn begin(&mut self, place: Place, span: usize) -> Result<()> {
        self.active = Some(self.queries.begin(place)?);
        self.slots.extend((0..place.views).map(|view| TallySlot { span, is_first_view: view == 0 }));
        Ok(())
    }

    fn end(&mut self, place: Place) {
        if let Some(slot) = self.active.take() {
            self.queries.end(place, slot);
        }
    }

    fn add_to(&self, spans: &mut [Counts]) -> Result<()> {
        let results = self.queries.results()?;
        for (slot, values) in self.slots.iter().zip(results.chunks(self.counters.len())) {
            for (&counter, &value) in self.counters.iter().zip(values) {
                let sum = &mut spans[slot.span][counter as usize];
                match value {
                    Some(value) => *sum = sum.map(|sum| sum.saturating_add(value)),
                    None if slot.is_first_view => *sum = None,
                    None => {}
                }
            }
        }
        Ok(())
    }
}

/// The flag of a counter that is a pipeline statistic, and no flag for any other.
fn statistic(counter: Builtin) -> Statistics {
    Statistics::from_raw(counter.statistic().map_or(0, |bit| 1 << bit))
}

#[derive(Clone, Default)]
struct SpanRecord {
    /// The places of its timestamps among their results.
    start: usize,
    end: usize,
    has_mesh_draw: bool,
}

struct Meter<'a> {
    chosen: Vec<Chosen>,
    at_edge: &'a mut dyn FnMut(usize, Edge),
    spans: Vec<SpanRecord>,
    times: Option<Queries>,
    samples: Option<Tally>,
    statistics: Option<Tally>,
    /// The one statistic that can be active round a mesh draw.
    mesh_statistics: Option<Tally>,
}

impl<'a> Meter<'a> {
    fn new(gpu: &Rc<Gpu>, keys: &[String], at_edge: &'a mut dyn FnMut(usize, Edge)) -> Self {
        let mut chosen = Vec::new();
        let mut statistics = Statistics::empty();
        for (key, name) in keys.iter().enumerate() {
            if let Some(counter) = Builtin::from_key(name).filter(|&counter| unavailable(gpu, counter).is_none()) {
                chosen.push(Chosen { key, counter });
                statistics |= statistic(counter);
            }
        }
        let has_times = chosen.iter().any(|chosen| chosen.counter.is_time());
        let has_samples = chosen.iter().any(|chosen| chosen.counter == Builtin::SamplesPassed);
        Self {
            chosen,
            at_edge,
            spans: Vec::new(),
            times: has_times.then(|| Queries::timestamps(gpu)),
            samples: has_samples.then(|| Tally::new(Queries::occlusion(gpu), vec![Builtin::SamplesPassed])),
            statistics: Tally::of_statistics(gpu, statistics),
            mesh_statistics: Tally::of_statistics(gpu, statistics & Statistics::FRAGMENT_SHADER_INVOCATIONS),
        }
    }

    fn has(&self, counter: Builtin) -> bool {
        self.chosen.iter().any(|chosen| chosen.counter == counter)
    }

    fn tallies(&self) -> impl Iterator<Item = &Tally> {
        [&self.samples, &self.statistics, &self.mesh_statistics].into_iter().flatten()
    }

    fn record_reset(&self, commands: &CommandBuffer) {
        for queries in self.times.iter().chain(self.tallies().map(|tally| &tally.queries)) {
            queries.record_reset(commands);
        }
    }

    fn readings(&self, gpu: &Gpu, before_frame: Option<Moment>) -> Result<Vec<Reading>> {
        let mut counts: Vec<Counts> = vec![[Some(0); _]; self.spans.len()];
        for tally in self.tallies() {
            tally.add_to(&mut counts)?;
        }
        let times = match &self.times {
            Some(queries) => queries.results()?,
            None => Vec::new(),
        };

        let mut readings = Vec::new();
        let mut latest = before_frame;
        for (span, record) in self.spans.iter().enumerate() {
            let start = times.get(record.start).copied().flatten();
            let end = times.get(record.end).copied().flatten();
            let duration = start.zip(end).map(|(start, end)| seconds_between(gpu, start, end));
            // Each start is reckoned from the one before, so that a short clock can wrap many times in a frame.
            let began = latest.zip(start).map(|(latest, start)| latest.at(gpu, start));
            latest = began.or(latest);

            for &Chosen { key, counter } in &self.chosen {
                let value = match counter {
                    Builtin::Start => began.map(|moment| Value::Float(moment.seconds_after_epoch)).ok_or(NO_RESULT),
                    Builtin::Duration => duration.map(Value::Float).ok_or(NO_RESULT),
                    Builtin::RasterizerInvocations | Builtin::RasterizedPrimitives if record.has_mesh_draw => {
                        Err("Vulkan does not count clipping in a mesh draw")
                    }
                    _ => counts[span][counter as usize].map(Value::from).ok_or(NO_RESULT),
                };
                readings.push(Reading { span, key, value });
            }
        }
        Ok(readings)
    }
}

impl Probe for Meter<'_> {
    fn edge(&mut self, place: Place, span: usize, edge: Edge) -> Result<()> {
        (self.at_edge)(span, edge);
        self.spans.resize(span + 1, SpanRecord::default());
        if let Some(times) = &mut self.times {
            let index = times.write_timestamp(place, edge)?;
            match edge {
                Edge::Start => self.spans[span].start = index,
                Edge::End => self.spans[span].end = index,
            }
        }
        Ok(())
    }

    fn begin_work(&mut self, place: Place, span: usize, work: Work) -> Result<()> {
        let is_mesh_draw = work == Work::MeshDraw;
        self.spans[span].has_mesh_draw |= is_mesh_draw;
        let statistics = if is_mesh_draw { &mut self.mesh_statistics } else { &mut self.statistics };
        for tally in [&mut self.samples, statistics].into_iter().flatten() {
            tally.begin(place, span)?;
        }
        Ok(())
    }

    fn end_work(&mut self, place: Place) {
        for tally in [&mut self.samples, &mut self.statistics, &mut self.mesh_statistics].into_iter().flatten() {
            tally.end(place);
        }
    }

    fn is_exclusive(&self) -> bool {
        self.tallies().next().is_some()
    }
}
