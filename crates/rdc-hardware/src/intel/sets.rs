//! The metric sets that can be streamed, and their metrics as our counters.

use heck::ToSnakeCase;
use rdc_protocol::{
    bounds::Limit,
    counters::{Counter, ValueType},
};
use rdc_replay::counters::{
    sampled::Meaning,
    vendor::{self, Reported},
};

use super::{
    SOURCE,
    interface::{self, Device, Group, IO_STREAM, MetricParams, OK},
};

/// The group of the render and compute engines. The others watch the media engines, with metrics of the same names.
const MAIN_GROUP: &str = "OA";

/// What the hardware can count at once. The library turns two of its reports into a row of values.
pub struct MetricSet {
    pub group: Group,
    pub handle: interface::Set,
    pub symbol: String,
    pub report_size: usize,
    pub row_length: usize,
    /// The column that tells when a row ends, despite its name.
    pub end_column: usize,
    pub clocks_column: Option<usize>,
    pub metrics: Vec<Metric>,
}

pub struct Metric {
    pub counter: Counter,
    pub column: usize,
    pub unit: Reported,
    pub meaning: Meaning,
    /// It is a ratio to the GPU's cycles, and not to time.
    pub is_per_cycle: bool,
}

impl MetricSet {
    /// # Safety
    /// The device is open.
    pub unsafe fn all(device: Device) -> Vec<Self> {
        let mut sets = Vec::new();
        unsafe {
            for group in (0..device.params().groups).filter_map(|index| device.group(index)) {
                if group.params().measurements & IO_STREAM != 0 {
                    sets.extend((0..group.params().sets).filter_map(|index| Self::new(group, group.set(index)?)));
                }
            }
        }
        sets
    }

    unsafe fn new(group: Group, handle: interface::Set) -> Option<Self> {
        unsafe {
            let symbol = handle.params().symbol.read();
            // Filtering renumbers the metrics, and nothing is calculated without it.
            if handle.params().apis & IO_STREAM == 0 || vendor::is_test_set(&symbol) || handle.filter(IO_STREAM) != OK {
                return None;
            }
            let (params, group_symbol) = (handle.params(), group.params().symbol.read());
            let prefix = if group_symbol == MAIN_GROUP { "" } else { &group_symbol };
            let metrics: Vec<_> =
                (0..params.metrics).map(|index| Some(handle.metric(index)?.params())).collect::<Option<_>>()?;
            let is_end =
                |index| handle.information(index).is_some_and(|it| it.params().symbol.read() == "QueryBeginTime");
            Some(Self {
                group,
                handle,
                symbol,
                report_size: Some(params.report_size as usize).filter(|&size| size > 0)?,
                row_length: metrics.len() + params.informations as usize,
                end_column: metrics.len() + (0..params.informations).position(is_end)?,
                clocks_column: metrics.iter().position(|metric| metric.symbol.read() == "GpuCoreClocks"),
                metrics: (0..).zip(&metrics).filter_map(|(column, it)| Metric::new(prefix, column, it)).collect(),
            })
        }
    }

    pub fn find(&self, key: &str) -> Option<&Metric> {
        self.metrics.iter().find(|metric| metric.counter.key == key)
    }
}

impl Metric {
    /// `None` for one that has no value over a span of time.
    unsafe fn new(prefix: &str, column: usize, params: &MetricParams) -> Option<Self> {
        if matches!(params.kind, MetricParams::TIMESTAMP | MetricParams::FLAG | MetricParams::RAW) {
            return None;
        }
        let [symbol, name, description, units] =
            [params.symbol, params.name, params.description, params.units].map(|text| unsafe { text.read() });
        let unit = match units.as_str() {
            "percent" => Reported::Percent,
            "bytes" => Reported::Bytes,
            "cycles" => Reported::Cycles,
            "ns" => Reported::Nanoseconds,
            "us" => Reported::Microseconds,
            _ => Reported::Count,
        };
        let is_per_second = matches!(units.as_str(), "MHz" | "GBpS");
        let is_per_cycle = !is_per_second && (unit == Reported::Percent || params.kind == MetricParams::RATIO);
        let symbol = format!("{prefix} {symbol}").replace("MHz", "Mhz").to_snake_case();
        let meaning = match symbol.as_str() {
            "gpu_busy" => Meaning::Busy,
            "eu_active" | "xve_active" => Meaning::Throughput(Limit::Arithmetic),
            "samplers_busy" => Meaning::Throughput(Limit::Textures),
            _ if is_per_second || is_per_cycle => Meaning::Level,
            _ => Meaning::Total,
        };
        let is_float = params.result == MetricParams::FLOAT_RESULT || meaning != Meaning::Total;
        let stored = if is_float { ValueType::Float } else { ValueType::Integer };
        let units = if unit == Reported::Count && !units.is_empty() { format!(" ({units})") } else { String::new() };
        let description = format!("{}{units}. Unverified on hardware", description.trim_end_matches('.'));
        let counter =
            Counter { key: vendor::key(SOURCE, &symbol), ..unit.describe(SOURCE, &name, &description, stored) };
        Some(Self { counter, column, unit, meaning, is_per_cycle })
    }
}
