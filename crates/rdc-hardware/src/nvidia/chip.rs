//! The metrics of one chip, and their values in an image of samples. It needs no GPU.
//!
//! # Safety
//!
//! The evaluator lives in `scratch` as long as the chip does. Text that the library gives lives as long as the evaluator.

use std::{
    ffi::{CStr, CString},
    ptr, slice,
};

use rdc_protocol::counters::{Counter, Unit, ValueType};
use rdc_replay::{
    Result,
    counters::sampled::{Meaning, Sample},
};

use super::{
    SOURCE, defaults,
    functions::*,
    library::{Image, Library},
};

/// Every metric has this category, and the default set [`SOURCE`].
const ALL: &str = "nvidia_all";
pub const OF_PEAK: &str = ".avg.pct_of_peak_sustained_elapsed";

pub struct Chip {
    pub library: &'static Library,
    pub name: CString,
    /// The default set first.
    pub metrics: Vec<Metric>,
    evaluator: Handle,
    _scratch: Image,
}

#[derive(Clone)]
pub struct Metric {
    pub counter: Counter,
    pub meaning: Meaning,
    pub request: Request,
    /// From the library's unit to the counter's.
    scale: f64,
}

/// In the order in which the library numbers them.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Counter,
    Ratio,
    Throughput,
}

impl Chip {
    pub fn new(library: &'static Library, name: &CStr) -> Result<Self> {
        let chip_name = name.as_ptr();
        let mut scratch = Image::new(unsafe { library.call(EvaluatorScratchSize { chip_name, size: 0 }) }?.size);
        let asked = EvaluatorInitialize {
            scratch: scratch.as_mut_ptr(),
            scratch_size: scratch.size,
            chip_name,
            ..Default::default()
        };
        let evaluator = unsafe { library.call(asked) }?.evaluator;
        let mut chip = Self { library, name: name.into(), metrics: Vec::new(), evaluator, _scratch: scratch };
        for kind in [Kind::Throughput, Kind::Ratio, Kind::Counter] {
            for (index, base) in chip.names(kind)?.into_iter().enumerate() {
                let metric = chip.describe(kind, index, &base)?;
                chip.metrics.push(metric);
            }
        }
        let chosen = defaults::choose(&chip)?;
        chip.metrics.splice(0..0, chosen);
        Ok(chip)
    }

    pub fn find(&self, key: &str) -> Option<&Metric> {
        self.metrics.iter().find(|metric| metric.counter.key == key)
    }

    fn names(&self, kind: Kind) -> Result<Vec<String>> {
        let asked = MetricNames { evaluator: self.evaluator, kind: kind as u8, ..Default::default() };
        let MetricNames { names, starts, count, .. } = unsafe { self.library.call(asked) }?;
        let starts = if count == 0 { &[] } else { unsafe { slice::from_raw_parts(starts, count) } };
        Ok(starts.iter().map(|&start| unsafe { text(names.add(start)) }).collect())
    }

    /// A metric of the library has many forms. Its total or its percentage is the one that is offered.
    fn describe(&self, kind: Kind, index: usize, base: &str) -> Result<Metric> {
        let (library, evaluator) = (self.library, self.evaluator);
        let description = unsafe {
            text(match kind {
                Kind::Counter => {
                    library.call(CounterProperties { evaluator, index, ..Default::default() })?.description
                }
                Kind::Ratio => library.call(RatioProperties { evaluator, index, ..Default::default() })?.description,
                Kind::Throughput => {
                    library.call(ThroughputProperties { evaluator, index, ..Default::default() })?.description
                }
            })
        };
        let form = match kind {
            Kind::Counter => ".sum",
            Kind::Ratio if self.dimension(&self.request(&format!("{base}.ratio"))?)? == "unitless" => ".pct",
            Kind::Ratio => ".ratio",
            Kind::Throughput => OF_PEAK,
        };
        let meaning = if kind == Kind::Counter { Meaning::Total } else { Meaning::Level };
        let description = if description.is_empty() { "NvPerf does not describe it" } else { &description };
        self.metric(&format!("{base}{form}"), description, meaning)
    }

    /// `name` is the library's, with its form.
    pub fn metric(&self, name: &str, description: &str, meaning: Meaning) -> Result<Metric> {
        let request = self.request(name)?;
        let dimension = self.dimension(&request)?;
        let (unit, scale) = match &*dimension {
            "percent" => (Unit::Percent, 1.0),
            "bytes" => (Unit::Bytes, 1.0),
            "nanoseconds" => (Unit::Seconds, 1e-9),
            _ if dimension.ends_with("_cycles") && !dimension.contains(' ') => (Unit::Cycles, 1.0),
            _ => (Unit::Count, 1.0),
        };
        let is_whole = meaning == Meaning::Total && unit != Unit::Seconds;
        let counter = Counter {
            key: format!("{SOURCE}.{name}"),
            name: name.into(),
            description: if unit == Unit::Count { format!("{description} ({dimension})") } else { description.into() },
            category: ALL.into(),
            unit,
            value_type: if is_whole { ValueType::Integer } else { ValueType::Float },
            unavailable: None,
        };
        Ok(Metric { counter, meaning, request, scale })
    }

    fn request(&self, name: &str) -> Result<Request> {
        let (name, mut request) = (CString::new(name).unwrap_or_default(), Request::default());
        let asked = RequestOfName {
            evaluator: self.evaluator,
            name: name.as_ptr(),
            request: &raw mut request,
            request_size: REQUEST_SIZE,
        };
        unsafe { self.library.call(asked) }?;
        Ok(request)
    }

    /// Such as `registers / threads`.
    fn dimension(&self, request: &Request) -> Result<String> {
        let (evaluator, mut dimensions) = (self.evaluator, [Dimension::default(); 8]);
        let asked = MetricDimensions {
            evaluator,
            request,
            request_size: REQUEST_SIZE,
            dimensions: dimensions.as_mut_ptr(),
            count: dimensions.len(),
            dimension_size: DIMENSION_SIZE,
        };
        let count = unsafe { self.library.call(asked) }?.count;
        let mut spelt = String::new();
        for &Dimension { unit, exponent } in dimensions.iter().take(count) {
            let name =
                unsafe { text(self.library.call(DimensionName { evaluator, unit, ..Default::default() })?.plural) };
            spelt +=
                &format!(" {} {name}", if exponent < 0 { '/' } else { '×' }).repeat(exponent.unsigned_abs().into());
        }
        Ok(spelt.trim_start_matches([' ', '×']).into())
    }

    /// What the hardware must count for some metrics.
    pub fn raw_counters(&self, requests: &[Request]) -> Result<Vec<RawCounter>> {
        let asked = RawDependencies {
            evaluator: self.evaluator,
            requests: requests.as_ptr(),
            count: requests.len(),
            request_size: REQUEST_SIZE,
            request_stride: size_of::<Request>(),
            ..Default::default()
        };
        let mut names = vec![ptr::null(); unsafe { self.library.call(asked) }?.name_count];
        unsafe { self.library.call(RawDependencies { names: names.as_mut_ptr(), name_count: names.len(), ..asked }) }?;
        Ok(names
            .into_iter()
            .map(|name| RawCounter { private: ptr::null_mut(), name, domain: 0, keeps_instances: 1 })
            .collect())
    }

    /// Peaks depend on how many of each unit a GPU has, which an image of its samples tells.
    pub fn learn_device(&self, image: &Image) -> Result<()> {
        let asked = SetDeviceAttributes { evaluator: self.evaluator, image: image.as_ptr(), image_size: image.size };
        unsafe { self.library.call(asked) }.map(drop)
    }

    /// The values in an image's first range.
    pub fn evaluate(&self, metrics: &[&Metric], image: &Image) -> Result<Vec<Sample>> {
        let requests: Vec<_> = metrics.iter().map(|metric| metric.request).collect();
        let mut values = vec![f64::NAN; requests.len()];
        let asked = Evaluate {
            evaluator: self.evaluator,
            requests: requests.as_ptr(),
            count: requests.len(),
            request_size: REQUEST_SIZE,
            request_stride: size_of::<Request>(),
            image: image.as_ptr(),
            image_size: image.size,
            values: values.as_mut_ptr(),
            ..Default::default()
        };
        unsafe { self.library.call(asked) }?;
        let sample = |(value, metric): (f64, &&Metric)| {
            Some(value * metric.scale).filter(|value| value.is_finite()).ok_or("its unit did nothing to measure")
        };
        Ok(values.into_iter().zip(metrics).map(sample).collect())
    }
}

impl Drop for Chip {
    fn drop(&mut self) {
        // It fails only for a handle that is not an evaluator.
        _ = unsafe { self.library.call(EvaluatorDestroy { evaluator: self.evaluator }) };
    }
}

unsafe fn text(pointer: Text) -> String {
    if pointer.is_null() { String::new() } else { unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned() }
}
