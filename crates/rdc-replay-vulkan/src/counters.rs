//! The built-in counters: timestamps at the edges of each span, and queries round each piece of work in it.

use std::{rc::Rc, time::Instant};

use ash::vk::{self, PipelineStageFlags as Stage, QueryPipelineStatisticFlags as Statistics, QueryType};
use rdc_protocol::counters::Value;

use super::{
    device::{Gpu, Owned},
    fault::Result,
    plan::Work,
    record::{Place, Probe},
};
use rdc_replay::counters::builtin::{Builtin, ticks_between};
use rdc_replay::{Edge, Reading};

const POOL_SLOTS: u32 = 1024;
pub const NO_RESULT: &str = "the driver gave no result";

/// Why this device cannot measure a counter.
pub fn unavailable(gpu: &Gpu, counter: Builtin) -> Option<String> {
    let feature = match counter {
        _ if counter.is_time() => {
            return (gpu.timestamp_bits == 0).then(|| "the device's queue has no timestamps".into());
        }
        Builtin::SamplesPassed => "occlusionQueryPrecise",
        _ => "pipelineStatisticsQuery",
    };
    (!gpu.features.has(feature)).then(|| format!("the device lacks the feature {feature}"))
}

/// As many queries of one kind as a run turns out to need.
pub struct Queries {
    gpu: Rc<Gpu>,
    kind: QueryType,
    statistics: Statistics,
    /// Each with the slots that are taken.
    pools: Vec<(Owned<vk::QueryPool>, u32)>,
    /// The slots before the last pool, as results number them.
    earlier: usize,
}

impl Queries {
    pub fn new(gpu: &Rc<Gpu>, kind: QueryType, statistics: Statistics) -> Self {
        Self { gpu: gpu.clone(), kind, statistics, pools: Vec::new(), earlier: 0 }
    }

    /// Gives the pool, the first slot in it, and that slot's place among the results.
    fn take(&mut self, count: u32) -> Result<(vk::QueryPool, u32, usize)> {
        if self.pools.last().is_none_or(|(_, taken)| taken + count > POOL_SLOTS) {
            self.earlier += self.pools.last().map_or(0, |&(_, taken)| taken as usize);
            let info = vk::QueryPoolCreateInfo::default().query_type(self.kind).query_count(POOL_SLOTS);
            let pool = unsafe { self.gpu.create_query_pool(&info.pipeline_statistics(self.statistics), None) };
            self.pools.push((self.gpu.own(pool)?, 0));
        }
        let (pool, taken) = self.pools.last_mut().expect("there is a pool by now");
        *taken += count;
        Ok((**pool, *taken - count, self.earlier + (*taken - count) as usize))
    }

    pub fn timestamp(&mut self, place: Place, edge: Edge) -> Result<usize> {
        let (pool, slot, index) = self.take(place.views)?;
        let stage = if edge == Edge::Start { Stage::TOP_OF_PIPE } else { Stage::BOTTOM_OF_PIPE };
        unsafe { self.gpu.cmd_write_timestamp(place.commands, stage, pool, slot) };
        Ok(index)
    }

    /// It must run before the commands that use them.
    pub fn reset(&self, commands: vk::CommandBuffer) {
        self.pools
            .iter()
            .for_each(|(pool, taken)| unsafe { self.gpu.cmd_reset_query_pool(commands, **pool, 0, *taken) });
    }

    fn width(&self) -> usize {
        self.statistics.as_raw().count_ones().max(1) as usize
    }

    /// Once the commands have run. Each slot gives `width` of them, which are `None` if the driver has no result.
    pub fn results(&self) -> Result<Vec<Option<u64>>> {
        let (mut all, width) = (Vec::new(), self.width());
        for (pool, taken) in &self.pools {
            let mut own = vec![0_u64; *taken as usize * (width + 1)];
            let (get, stride) = (self.gpu.fp_v1_0().get_query_pool_results, 8 * (width as u64 + 1));
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WITH_AVAILABILITY;
            let (size, start) = (size_of_val(&own[..]), own.as_mut_ptr().cast());
            match unsafe { get(self.gpu.handle(), **pool, 0, *taken, size, start, stride, flags) } {
                vk::Result::SUCCESS | vk::Result::NOT_READY => {}
                error => return Err(error.into()),
            }
            for slot in own.chunks(width + 1) {
                all.extend(slot[..width].iter().map(|&value| (slot[width] != 0).then_some(value)));
            }
        }
        Ok(all)
    }
}

impl Gpu {
    pub fn seconds_between(&self, start: u64, end: u64) -> f64 {
        ticks_between(start, end, self.timestamp_bits) as f64 * f64::from(self.limits().timestamp_period) / 1e9
    }

    /// A timestamp, and about when the CPU's clock had it.
    pub fn now(self: &Rc<Self>) -> Result<Option<(u64, Instant)>> {
        let (mut queries, reset, write) =
            (Queries::new(self, QueryType::TIMESTAMP, Statistics::empty()), self.commands()?, self.commands()?);
        queries.timestamp(Place { commands: write.handle, views: 1 }, Edge::End)?;
        queries.reset(reset.handle);
        reset.run()?;
        let (write, before) = (write.finish()?, Instant::now());
        write.run()?;
        let moment = before + before.elapsed() / 2;
        Ok(queries.results()?[0].map(|ticks| (ticks, moment)))
    }
}

/// The queries round the work of one kind of pipeline, and which span each slot adds to.
struct Tally {
    queries: Queries,
    /// With whether it is a query's first. Some drivers put all the views there, and leave the others unwritten.
    spans: Vec<(usize, bool)>,
}

pub struct Meter<'a> {
    keys: Vec<(usize, Builtin)>,
    at_edge: &'a mut dyn FnMut(usize, Edge),
    times: Option<Queries>,
    /// The timestamps of each span.
    edges: Vec<[usize; 2]>,
    samples: Option<Tally>,
    statistics: Option<Tally>,
    mesh_statistics: Option<Tally>,
    mesh_spans: Vec<usize>,
}

impl<'a> Meter<'a> {
    pub fn new(gpu: &Rc<Gpu>, keys: &[String], at_edge: &'a mut dyn FnMut(usize, Edge)) -> Self {
        let known = keys.iter().enumerate().filter_map(|(at, key)| Some((at, Builtin::from_key(key)?)));
        let keys: Vec<_> = known.filter(|&(_, counter)| unavailable(gpu, counter).is_none()).collect();
        let bits = keys.iter().filter_map(|(_, counter)| counter.statistic()).fold(0, |bits, bit| bits | 1 << bit);
        let tally = |kind, bits| Tally { queries: Queries::new(gpu, kind, bits), spans: Vec::new() };
        let statistics = |bits: Statistics| (!bits.is_empty()).then(|| tally(QueryType::PIPELINE_STATISTICS, bits));
        Self {
            times: keys
                .iter()
                .any(|key| key.1.is_time())
                .then(|| Queries::new(gpu, QueryType::TIMESTAMP, Statistics::empty())),
            samples: keys
                .iter()
                .any(|key| key.1 == Builtin::SamplesPassed)
                .then(|| tally(QueryType::OCCLUSION, Statistics::empty())),
            statistics: statistics(Statistics::from_raw(bits)),
            mesh_statistics: statistics(Statistics::from_raw(bits) & Statistics::FRAGMENT_SHADER_INVOCATIONS),
            edges: Vec::new(),
            mesh_spans: Vec::new(),
            keys,
            at_edge,
        }
    }

    fn tallies(&self) -> impl Iterator<Item = &Tally> {
        [&self.samples, &self.statistics, &self.mesh_statistics].into_iter().flatten()
    }

    pub fn reset(&self, commands: vk::CommandBuffer) {
        self.times.iter().chain(self.tallies().map(|tally| &tally.queries)).for_each(|queries| queries.reset(commands));
    }

    pub fn needs_clock(&self) -> bool {
        self.keys.iter().any(|key| key.1 == Builtin::Start)
    }

    /// `clock` is a timestamp from before the run, with its seconds after the epoch.
    pub fn readings(&self, gpu: &Gpu, mut clock: Option<(u64, f64)>) -> Result<Vec<Reading>> {
        let mut counts = vec![[Some(0_u64); Builtin::CsInvocations as usize + 1]; self.edges.len()];
        for tally in self.tallies() {
            let bits = tally.queries.statistics.as_raw();
            let is_counted = |counter: &Builtin| match counter.statistic() {
                Some(bit) => bits & 1 << bit != 0,
                None => bits == 0 && *counter == Builtin::SamplesPassed,
            };
            let counted: Vec<_> = Builtin::all().filter(is_counted).collect();
            for (&(span, is_first), values) in tally.spans.iter().zip(tally.queries.results()?.chunks(counted.len())) {
                for (&counter, value) in counted.iter().zip(values).filter(|(_, value)| is_first || value.is_some()) {
                    let sum = &mut counts[span][counter as usize];
                    *sum = sum.zip(*value).map(|(sum, value)| sum.saturating_add(value));
                }
            }
        }
        let (times, mut readings) =
            (self.times.as_ref().map(Queries::results).transpose()?.unwrap_or_default(), Vec::new());
        for (span, edges) in self.edges.iter().enumerate() {
            let [start, end] = edges.map(|edge| *times.get(edge)?);
            // From one start to the next, so that a short counter can wrap many times in a frame.
            let began = clock.zip(start).map(|((ticks, seconds), start)| {
                let (later, earlier) = (gpu.seconds_between(ticks, start), gpu.seconds_between(start, ticks));
                (start, if later <= earlier { seconds + later } else { seconds - earlier })
            });
            clock = began.or(clock);
            let duration = start.zip(end).map(|(start, end)| gpu.seconds_between(start, end));
            readings.extend(self.keys.iter().map(|&(key, counter)| {
                let value = match counter {
                    Builtin::Start => began.map(|(_, seconds)| Value::Float(seconds)).ok_or(NO_RESULT),
                    Builtin::Duration => duration.map(Value::Float).ok_or(NO_RESULT),
                    Builtin::RasterizerInvocations | Builtin::RasterizedPrimitives
                        if self.mesh_spans.binary_search(&span).is_ok() =>
                    {
                        Err("Vulkan does not count clipping in a mesh draw")
                    }
                    _ => counts[span][counter as usize].map(Value::from).ok_or(NO_RESULT),
                };
                Reading { span, key, value }
            }));
        }
        Ok(readings)
    }
}

impl Probe for Meter<'_> {
    fn edge(&mut self, place: Place, span: usize, edge: Edge) -> Result<()> {
        (self.at_edge)(span, edge);
        self.edges.resize(span + 1, [0; 2]);
        if let Some(times) = &mut self.times {
            self.edges[span][usize::from(edge == Edge::End)] = times.timestamp(place, edge)?;
        }
        Ok(())
    }

    fn work(&mut self, place: Place, span: usize, work: Work, record: &dyn Fn()) -> Result<()> {
        let statistics = if work == Work::Mesh { &mut self.mesh_statistics } else { &mut self.statistics };
        if work == Work::Mesh {
            self.mesh_spans.push(span);
        }
        let mut active = Vec::new();
        for (tally, flags) in [(&mut self.samples, vk::QueryControlFlags::PRECISE), (statistics, Default::default())] {
            let Some(Tally { queries, spans }) = tally else { continue };
            let (pool, slot, _) = queries.take(place.views)?;
            spans.extend((0..place.views).map(|view| (span, view == 0)));
            unsafe { queries.gpu.cmd_begin_query(place.commands, pool, slot, flags) };
            active.push((&queries.gpu, pool, slot));
        }
        record();
        active.into_iter().for_each(|(gpu, pool, slot)| unsafe { gpu.cmd_end_query(place.commands, pool, slot) });
        Ok(())
    }

    fn is_exclusive(&self) -> bool {
        self.tallies().next().is_some()
    }
}

/// Times its spans, and nothing else.
impl Probe for Queries {
    fn edge(&mut self, place: Place, _span: usize, edge: Edge) -> Result<()> {
        self.timestamp(place, edge).map(drop)
    }
}
