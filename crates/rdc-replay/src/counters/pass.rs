//! Runs one counter pass as often as asked, and gathers each counter's samples.

use std::rc::Rc;

use rdc_protocol::counters::{CPU_START, GPU_START, Plan, TrackValues, Tracks, ValueType};

use super::{
    Subject,
    boundaries::Boundary,
    host::{Host, Watch},
    layers::{Layer, Placed, is_counted},
    sampled::SampledPass,
    samples::{Column, RowReadings, Sample, sums},
    sampling::SamplerGroup,
    source::Source,
};
use crate::{CounterGroup, Result, Run};

const NO_RESULT: &str = "the driver gave no result";

pub struct CounterPass {
    /// The counters that the device reads.
    pub group: CounterGroup,
    /// The group's counters and the host's.
    pub counters: Vec<Selected>,
    pub layer: Rc<Layer>,
    pub warms_up: bool,
    /// The source of the group, if that samples over time.
    pub sampled: Option<Rc<SamplerGroup>>,
    pub has_tracks: bool,
}

#[derive(Clone, Copy)]
pub struct Selected {
    /// The counter's place in the plan.
    pub index: u32,
    pub source: Source,
}

/// What one run of the frame gave.
struct Readings {
    host: Watch,
    /// By the group's key, then by span.
    device: Vec<Vec<Sample>>,
    /// Each `counter` in them is an index into the group's keys.
    tracks: Option<Tracks>,
}

impl CounterPass {
    /// `ran` is told of each run, with how often the driver went through the frame for it.
    pub fn run(
        &self,
        plan: &Plan,
        rows: &[Boundary],
        subject: &mut Subject,
        ran: &mut dyn FnMut(u32),
    ) -> Result<(Vec<Column>, Option<Tracks>)> {
        let spans = &self.layer.spans;
        let counted: Vec<_> = (0..spans.len()).filter(|&span| is_counted(subject.frame, spans[span])).collect();
        let own_rows = self.own_rows();
        let summed_rows = self.summed_rows(rows, &counted);
        let empty_column = |&Selected { index, source }| Column {
            counter: index,
            is_integer: plan.counters[index as usize].value_type == ValueType::Integer,
            rows: if source == Source::Count { summed_rows.clone() } else { own_rows.clone() },
            runs: Vec::new(),
        };
        let mut columns: Vec<_> = self.counters.iter().map(empty_column).collect();

        let mut sampled = self.sampled.as_ref().map(|group| group.pass());
        let mut run = |is_last| match &mut sampled {
            Some(sampled) => self.sample_once(sampled, subject, is_last && self.has_tracks),
            None => self.run_once(subject),
        };
        let mut tracks = None;
        if self.warms_up {
            run(false)?;
            ran(self.group.passes);
        }
        for left in (0..plan.settings.repeats).rev() {
            let mut readings = run(left == 0)?;
            tracks = readings.tracks.take();
            ran(self.group.passes);
            for (column, counter) in columns.iter_mut().zip(&self.counters) {
                let key = &plan.counters[counter.index as usize].key;
                column.runs.push(self.samples(&readings, key, counter.source, &column.rows, &counted));
            }
        }
        for TrackValues { counter, .. } in tracks.iter_mut().flat_map(|tracks: &mut Tracks| &mut tracks.counters) {
            let key = &self.group.keys[*counter as usize];
            *counter = plan.counters.iter().position(|known| known.key == *key).unwrap_or(usize::MAX) as u32;
        }
        Ok((columns, tracks))
    }

    fn sample_once(&self, pass: &mut SampledPass, subject: &mut Subject, has_tracks: bool) -> Result<Readings> {
        subject.journal.check_cancelled()?;
        let sampled = pass.run(subject.meter, subject.journal, &self.layer.spans, has_tracks)?;
        let rows =
            self.layer.rows.iter().filter_map(|&Placed { row, span }| Some((row, sampled.spans[span]?))).collect();
        let tracks =
            (!sampled.points.is_empty()).then_some(Tracks { rows, points: sampled.points, counters: sampled.tracks });
        Ok(Readings { host: Watch::new(0, false), device: sampled.values, tracks })
    }

    fn run_once(&self, subject: &mut Subject) -> Result<Readings> {
        subject.journal.check_cancelled()?;
        let spans = &self.layer.spans;
        let mut host = Watch::new(spans.len(), self.counters.iter().any(|counter| counter.source.is_memory()));
        let run = Run { group: &self.group, spans, epoch: host.epoch };
        let readings = subject.meter.measure(&run, &mut |span, edge| host.at_edge(span, edge))?;
        let mut device = vec![vec![Err(NO_RESULT); spans.len()]; self.group.keys.len()];
        for reading in readings {
            device[reading.key][reading.span] = match reading.value.map(|value| value.as_f64()) {
                Ok(number) if !number.is_finite() => Err(NO_RESULT),
                sample => sample,
            };
        }
        Ok(Readings { host, device, tracks: None })
    }

    /// One counter's sample for each of `rows` that has readings. `counted` are the spans of draws and dispatches.
    fn samples(
        &self,
        readings: &Readings,
        key: &str,
        source: Source,
        rows: &[RowReadings],
        counted: &[usize],
    ) -> Vec<Sample> {
        let on_device = self.group.keys.iter().position(|known| known == key).map(|key| &readings.device[key]);
        let read = |span: usize| match source {
            Source::Host(Host::Watched(gauge, aspect)) => readings.host.read(span, gauge, aspect),
            _ => on_device.ok_or(NO_RESULT)?[span],
        };
        let ranges = rows.iter().filter_map(|row| row.readings.clone());
        if source == Source::Count {
            return sums(counted.iter().map(|&span| read(span)), ranges);
        }
        let origin = if matches!(key, GPU_START | CPU_START) { readings.host.lead_in() } else { 0.0 };
        ranges.map(|range| Ok(read(range.start)? - origin)).collect()
    }

    /// The rows that this pass measures round, each with its one span.
    fn own_rows(&self) -> Rc<[RowReadings]> {
        self.layer
            .rows
            .iter()
            .map(|&Placed { row, span }| RowReadings { row, readings: Some(span..span + 1) })
            .collect()
    }

    /// Every row, with the range of `counted` that lies inside it.
    fn summed_rows(&self, rows: &[Boundary], counted: &[usize]) -> Rc<[RowReadings]> {
        if self.counters.iter().all(|counter| counter.source != Source::Count) {
            return Rc::default();
        }
        let counted_up_to = |eid| counted.partition_point(|&span| self.layer.spans[span].first <= eid);
        let summed = |(boundary, row): (&Boundary, u32)| {
            let inside = counted_up_to(boundary.span.first - 1)..counted_up_to(boundary.span.last);
            RowReadings { row, readings: (boundary.is_container() || !inside.is_empty()).then_some(inside) }
        };
        rows.iter().zip(0..).map(summed).collect()
    }
}
