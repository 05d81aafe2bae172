//! Runs one pass as often as asked, and turns its readings into each row's statistics.

use std::{ops::Range, rc::Rc};

use anyhow::Result;
use rdc_protocol::counters::{CPU_START, GPU_START, Summary, ValueType};

use super::{
    Subject,
    host::{Host, Watch},
    schedule::{Layer, Schedule, Source, is_counted},
};
use crate::replay::{Group, Run};

type Sample = Result<f64, &'static str>;

const NO_RESULT: &str = "the driver gave no result";
const NOT_COUNTED: &str = "only draws and dispatches are counted";

pub struct Pass {
    /// The counters that the back end reads.
    pub group: Group,
    /// Those and the host's, by their place in the plan.
    pub counters: Vec<(u32, Source)>,
    pub layer: Rc<Layer>,
    pub warms_up: bool,
}

/// One counter's samples from a pass.
pub struct Column {
    pub counter: u32,
    is_whole: bool,
    rows: Rc<[(u32, Option<Range<usize>>)]>,
    /// For each repeat, one for each of `rows` that has a range.
    runs: Vec<Vec<Sample>>,
}

impl Pass {
    /// `ran` is told of each run, with how often the driver went through the frame for it.
    pub fn run(&self, schedule: &Schedule, subject: &mut Subject, ran: &mut dyn FnMut(u32)) -> Result<Vec<Column>> {
        let (plan, spans) = (&schedule.plan, &self.layer.spans);
        let counted: Vec<_> = (0..spans.len()).filter(|&span| is_counted(subject.frame, spans[span])).collect();
        let (own, summed) = (self.own_rows(), self.summed_rows(schedule, &counted));
        let column = |&(counter, source): &(u32, Source)| Column {
            counter,
            is_whole: plan.counters[counter as usize].value_type == ValueType::Integer,
            rows: if source == Source::Count { summed.clone() } else { own.clone() },
            runs: Vec::new(),
        };
        let mut columns: Vec<_> = self.counters.iter().map(column).collect();

        if self.warms_up {
            self.run_once(subject)?;
            ran(self.group.passes);
        }
        for _ in 0..plan.settings.repeats {
            let (watch, readings) = self.run_once(subject)?;
            ran(self.group.passes);
            for (column, &(counter, source)) in columns.iter_mut().zip(&self.counters) {
                let key = plan.counters[counter as usize].key.as_str();
                let origin = if matches!(key, GPU_START | CPU_START) { watch.lead_in() } else { 0.0 };
                let on_gpu = self.group.keys.iter().position(|known| known == key).map(|key| &readings[key]);
                let read = |span: usize| match source {
                    Source::Host(Host::Watched(gauge, aspect)) => watch.read(span, gauge, aspect),
                    _ => on_gpu.ok_or(NO_RESULT)?[span],
                };
                let ranges = column.rows.iter().filter_map(|(_, range)| range.clone());
                column.runs.push(match source {
                    Source::Count => sums(counted.iter().map(|&span| read(span)), ranges),
                    _ => ranges.map(|range| Ok(read(range.start)? - origin)).collect(),
                });
            }
        }
        Ok(columns)
    }

    /// Gives the back end's readings by key, then by span.
    fn run_once(&self, subject: &mut Subject) -> Result<(Watch, Vec<Vec<Sample>>)> {
        subject.journal.go_on()?;
        let spans = &self.layer.spans;
        let mut watch = Watch::new(spans.len(), self.counters.iter().any(|(_, source)| source.is_memory()));
        let run = Run { group: &self.group, spans, epoch: watch.epoch };
        let readings = subject.replay.measure(&run, &mut |span, edge| watch.at_edge(span, edge))?;
        let mut table = vec![vec![Err(NO_RESULT); spans.len()]; self.group.keys.len()];
        for reading in readings {
            let number = reading.value.map(|value| value.as_f64());
            table[reading.key][reading.span] = number.and_then(|n| n.is_finite().then_some(n).ok_or(NO_RESULT));
        }
        Ok((watch, table))
    }

    /// The rows that are measured round, each with its one span.
    fn own_rows(&self) -> Rc<[(u32, Option<Range<usize>>)]> {
        self.layer.rows.iter().map(|&(row, span)| (row, Some(span..span + 1))).collect()
    }

    /// Every row, with the range of `counted` that lies inside it. A call that draws nothing has none.
    fn summed_rows(&self, schedule: &Schedule, counted: &[usize]) -> Rc<[(u32, Option<Range<usize>>)]> {
        if self.counters.iter().all(|&(_, source)| source != Source::Count) {
            return Rc::default();
        }
        let up_to = |eid| counted.partition_point(|&span| self.layer.spans[span].first <= eid);
        let ranges = schedule.rows.iter().map(|row| {
            Some(up_to(row.span.first - 1)..up_to(row.span.last))
                .filter(|range| row.is_container() || !range.is_empty())
        });
        (0..).zip(ranges).collect()
    }
}

/// The total of each range of `samples`, in time that does not depend on its length. One that has a gap has no total.
fn sums(samples: impl Iterator<Item = Sample>, ranges: impl Iterator<Item = Range<usize>>) -> Vec<Sample> {
    let (mut totals, mut gaps) = (vec![0.0], Vec::new());
    for (index, sample) in samples.enumerate() {
        totals.push(totals[index] + sample.unwrap_or(0.0));
        gaps.extend(sample.err().map(|reason| (index, reason)));
    }
    let total = |range: Range<usize>| match gaps.get(gaps.partition_point(|gap| gap.0 < range.start)) {
        Some(&(index, reason)) if index < range.end => Err(reason),
        _ => Ok(totals[range.end] - totals[range.start]),
    };
    ranges.map(total).collect()
}

impl Column {
    /// A sample that failed is left out. A row with none at all gives the last reason.
    pub fn summaries(&self) -> impl Iterator<Item = (u32, Result<Summary, &'static str>)> {
        let (mut next, mut good) = (0, Vec::new());
        self.rows.iter().map(move |(row, range)| {
            let mut reason = NOT_COUNTED;
            good.clear();
            if range.is_some() {
                good.extend(self.runs.iter().filter_map(|run| run[next].inspect_err(|why| reason = why).ok()));
                next += 1;
            }
            (*row, summarise(&mut good, self.is_whole).ok_or(reason))
        })
    }
}

pub fn exactly(value: f64) -> Summary {
    Summary { median: value, min: value, max: value, spread: 0.0, samples: 1 }
}

fn summarise(samples: &mut [f64], is_whole: bool) -> Option<Summary> {
    // Of an even number of counts it takes the lower middle one, which is whole.
    let middle = |samples: &mut [f64]| {
        samples.sort_by(f64::total_cmp);
        let (lower, upper) = (*samples.get(samples.len().checked_sub(1)? / 2)?, samples[samples.len() / 2]);
        Some(if is_whole { lower } else { lower.midpoint(upper) })
    };
    let median = middle(samples)?;
    let (min, max) = (samples[0], samples[samples.len() - 1]);
    samples.iter_mut().for_each(|sample| *sample = (*sample - median).abs());
    Some(Summary { median, min, max, spread: middle(samples)?, samples: samples.len() as u32 })
}
