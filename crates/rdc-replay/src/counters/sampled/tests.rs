use std::time::Duration;

use web_time::Instant;

use super::{
    SampleClock, Stamps,
    align::{Alignment, NOT_SAMPLED, TOO_SHORT},
};

/// Nanoseconds since 1970, as NVIDIA's timestamps count.
const NOW: u64 = 1_800_000_000_000_000_123;

fn stamps() -> Stamps {
    Stamps { spans: Vec::new(), origin_timestamp: NOW, origin: Instant::now(), uncertainty: Duration::from_micros(2) }
}

/// A hundred of a microsecond each.
fn periods(start: u64) -> Vec<[u64; 2]> {
    (0..100).map(|sample| [start + 1000 * sample, start + 1000 * (sample + 1)]).collect()
}

fn microseconds(start: f64, end: f64) -> Option<[f64; 2]> {
    Some([start / 1e6, end / 1e6])
}

#[test]
fn a_span_takes_the_samples_whose_middles_it_holds() {
    let alignment = Alignment::new(&periods(NOW - 10_000), SampleClock::Timestamps, &stamps());
    assert_eq!(alignment.samples_of(microseconds(0.4, 20.6)), Ok(10..31));
    assert_eq!(alignment.samples_of(microseconds(20.6, 40.4)), Ok(31..50));
}

#[test]
fn a_short_span_gets_no_value() {
    let alignment = Alignment::new(&periods(NOW), SampleClock::Timestamps, &stamps());
    assert_eq!(alignment.samples_of(microseconds(5.2, 5.7)), Err(TOO_SHORT));
    assert_eq!(alignment.samples_of(microseconds(5.0, 12.0)), Err(TOO_SHORT));
    assert_eq!(alignment.samples_of(microseconds(5.0, 13.0)), Ok(5..13));
}

#[test]
fn a_span_that_samples_do_not_cover_gets_no_value() {
    let mut periods = periods(NOW);
    periods.drain(40..45);
    let alignment = Alignment::new(&periods, SampleClock::Timestamps, &stamps());
    assert_eq!(alignment.samples_of(microseconds(20.0, 70.0)), Err(NOT_SAMPLED));
    assert_eq!(alignment.samples_of(microseconds(60.0, 101.0)), Err(NOT_SAMPLED));
    assert_eq!(alignment.samples_of(microseconds(50.0, 70.0)), Ok(45..65));
}

#[test]
fn on_the_cpus_clock_a_span_must_outlast_the_doubt_about_its_start() {
    let stamps = stamps();
    let alignment = Alignment::new(&periods(0), SampleClock::Since(stamps.origin - Duration::from_micros(30)), &stamps);
    assert_eq!(alignment.samples_of(microseconds(0.0, 20.0)), Err(TOO_SHORT));
    assert_eq!(alignment.samples_of(microseconds(0.0, 40.0)), Ok(30..70));
}
