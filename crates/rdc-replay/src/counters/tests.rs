//! The scheduler, against a back end that checks how it is called and gives results known in advance.

use std::{cell::Cell, ops::ControlFlow, rc::Rc};

use rdc_core::{
    Capture,
    frame::{Eid, Frame},
};
use rdc_protocol::{
    Backend, Device,
    counters::{Command, Counter, Per, Reply, Settings, Summary, Value, ValueType},
};
use rdc_views::profile::Profile;

use super::{Subject, answer, builtin::Builtin, vendor::Reported};
use crate::{CounterGroup, Edge, FaultKind, Journal, Measure, Reading, Result, Run, Span, require};

/// The draws of `gl-quads`.
const DRAWS: [Eid; 3] = [13, 21, 28];

/// A span takes a second for each of its events, times the run's entry in `speeds`. A draw counts its own ID.
#[derive(Default)]
struct Fake {
    is_software: bool,
    speeds: Vec<Option<f64>>,
    uncounted: Option<Eid>,
    crashes_in_run: Option<usize>,
    cancels_in_run: Option<usize>,
    is_cancelled: Rc<Cell<bool>>,
    runs: Vec<(Vec<String>, Vec<Span>)>,
}

impl Measure for Fake {
    fn counters(&mut self) -> Vec<Counter> {
        let reason = |counter| (counter == Builtin::GsPrimitives).then(|| "no geometry stage".into());
        let hardware = ["A", "B", "A"].map(|name| Reported::Count.describe("maker", name, "", ValueType::Integer));
        hardware.into_iter().chain(Builtin::all().map(|counter| counter.describe(reason(counter)))).collect()
    }

    fn group(&mut self, keys: &[String]) -> Result<Vec<CounterGroup>> {
        let size = if keys[0].starts_with("maker") { 1 } else { keys.len() };
        Ok(keys.chunks(size).map(|keys| CounterGroup { keys: keys.to_vec(), passes: 1 }).collect())
    }

    fn measure(&mut self, run: &Run, at_edge: &mut dyn FnMut(usize, Edge)) -> Result<Vec<Reading>> {
        assert!(run.spans.is_sorted_by(|a, b| a.last < b.first), "{:?} overlap", run.spans);
        let number = self.runs.len();
        require!(self.crashes_in_run != Some(number), Driver, "the device was lost");
        self.is_cancelled.set(self.cancels_in_run == Some(number));
        self.runs.push((run.group.keys.clone(), run.spans.to_vec()));
        let speed = self.speeds.get(number).copied().unwrap_or(Some(1.0)).ok_or("the run was disjoint");
        let mut readings = Vec::new();
        for (span, &Span { first, last }) in run.spans.iter().enumerate() {
            at_edge(span, Edge::Start);
            let now = run.epoch.elapsed().as_secs_f64();
            at_edge(span, Edge::End);
            readings.extend(run.group.keys.iter().enumerate().map(|(key, name)| {
                let value = match Builtin::from_key(name) {
                    Some(Builtin::Start) => Ok(Value::Float(now)),
                    Some(Builtin::Duration) => speed.map(|speed| Value::Float(speed * f64::from(last - first + 1))),
                    _ if self.uncounted == Some(first) => Err("the query failed"),
                    _ => Ok(Value::Integer(first.into())),
                };
                Reading { span, key, value }
            }));
        }
        Ok(readings)
    }

    fn run_live(&mut self, each_frame: &mut dyn FnMut(f64) -> ControlFlow<()>) -> Result<()> {
        _ = (0..).try_for_each(|frame| {
            self.is_cancelled.set(self.cancels_in_run == Some(frame));
            each_frame(frame as f64)
        });
        Ok(())
    }
}

impl Fake {
    fn ask(&mut self, command: Command) -> (Vec<Reply>, Result<Reply>) {
        let capture = Capture::open(include_bytes!("../../../../tests/fixtures/gl-quads.rdc").to_vec()).unwrap();
        let (is_cancelled, mut streamed) = (self.is_cancelled.clone(), Vec::new());
        let journal = Journal::new(drop, move || is_cancelled.get());
        let device = Device {
            backend: Backend::Gl,
            index: 0,
            name: "Fake".into(),
            driver: String::new(),
            api_version: String::new(),
            is_software: self.is_software,
        };
        let subject =
            Subject { capture: &capture, frame: &Frame::build(&capture), device, meter: self, journal: &journal };
        let last = answer(command, subject, &mut |reply| streamed.push(reply));
        (streamed, last)
    }

    fn try_to_measure(&mut self, select: &str, per: &[Per], repeats: u32) -> (Profile, Result<Reply>) {
        let (streamed, last) = self.ask(Command::Measure(settings(select, per, repeats)));
        let Reply::Started(plan) = &streamed[0] else { panic!("{streamed:?}") };
        let mut profile = Profile::new(plan.clone());
        streamed.into_iter().for_each(|reply| profile.apply(reply));
        (profile, last)
    }

    fn measure(&mut self, select: &str, per: &[Per], repeats: u32) -> Profile {
        let (profile, last) = self.try_to_measure(select, per, repeats);
        assert_eq!(last.unwrap(), Reply::Finished);
        assert_eq!(profile.plan.runs, self.runs.len() as u64);
        profile
    }
}

fn settings(select: &str, per: &[Per], repeats: u32) -> Settings {
    Settings { select: select.split(',').map(String::from).collect(), per: per.to_vec(), repeats }
}

fn medians<'a>(profile: &'a Profile, per: Per, key: &str) -> Vec<Result<f64, &'a str>> {
    profile.range(per).map(|row| profile.get(row, key).map(|summary| summary.median)).collect()
}

#[test]
fn timing_has_its_own_pass_unless_it_is_rough_anyway() {
    let passes = |is_software, repeats| {
        let mut fake = Fake { is_software, ..Fake::default() };
        let profile = fake.measure("gpu_duration,input_vertices", &[Per::Action], repeats);
        assert_eq!(medians(&profile, Per::Action, "input_vertices")[1..], DRAWS.map(|eid| Ok(eid.into())));
        (profile.plan.passes, fake.runs.len(), fake.runs[0].0.len())
    };
    assert_eq!([passes(false, 1), passes(true, 1), passes(true, 3)], [(2, 2, 1), (1, 1, 2), (2, 8, 1)]);
}

#[test]
fn nested_markers_are_timed_in_separate_passes_and_their_counts_add_up() {
    let profile = Fake::default().measure("gpu_duration,input_vertices", &[Per::Marker], 1);
    assert_eq!(profile.plan.passes, 3 + 1);
    let lengths: Vec<_> = profile.rows().iter().map(|row| Ok(f64::from(row.last - row.eid + 1))).collect();
    assert_eq!(medians(&profile, Per::Marker, "gpu_duration"), lengths);
    assert_eq!(medians(&profile, Per::Marker, "input_vertices"), [62.0, 62.0, 13.0, 21.0, 28.0].map(Ok));
}

#[test]
fn a_sum_with_a_gap_is_absent() {
    let profile = Fake { uncounted: Some(21), ..Fake::default() }.measure("pipeline", &[Per::Marker], 1);
    let failed = Err("the query failed");
    assert_eq!(medians(&profile, Per::Marker, "samples_passed"), [failed, failed, Ok(13.0), failed, Ok(28.0)]);
    assert_eq!(profile.get(0, "gs_primitives"), Err("no geometry stage"));
}

#[test]
fn statistics_leave_out_the_warm_up_and_disjoint_runs() {
    let speeds = vec![Some(100.0), Some(4.0), None, Some(1.0), Some(2.0), Some(9.0)];
    let profile = Fake { speeds, ..Fake::default() }.measure("gpu_duration", &[Per::Action], 5);
    assert_eq!(
        profile.get(0, "gpu_duration"),
        Ok(Summary { median: 3.0, min: 1.0, max: 9.0, spread: 1.5, samples: 4 })
    );

    let profile = Fake { speeds: vec![None], ..Fake::default() }.measure("gpu_duration", &[Per::Frame], 1);
    assert_eq!(profile.get(0, "gpu_duration"), Err("the run was disjoint"));
}

#[test]
fn starts_share_one_clock_that_begins_with_the_frame() {
    let profile = Fake::default().measure("time,cpu", &[Per::Call], 1);
    let [cpu, gpu] = ["cpu_start", "gpu_start"].map(|key| medians(&profile, Per::Call, key));
    let interleaved: Vec<_> = cpu.into_iter().zip(gpu).flat_map(|(cpu, gpu)| [cpu.unwrap(), gpu.unwrap()]).collect();
    assert!(interleaved[0] == 0.0 && interleaved.is_sorted(), "{interleaved:?}");
}

#[test]
fn hardware_groups_and_memory_each_take_a_pass() {
    let mut fake = Fake::default();
    let profile = fake.measure("memory,maker,recorded", &[Per::Action], 1);
    assert_eq!(fake.runs.iter().map(|run| run.0.concat()).collect::<Vec<_>>(), ["maker.a", "maker.b", ""]);
    assert_eq!(profile.get(1, "maker.b").unwrap().median, 13.0);
    assert!(profile.get(1, "rss_start").unwrap().median > 1e6);
    assert!(profile.get(1, "recorded_start").unwrap().median < profile.get(2, "recorded_start").unwrap().median);
}

#[test]
fn finished_passes_survive_a_crash_or_a_cancel() {
    for mut fake in
        [Fake { crashes_in_run: Some(1), ..Fake::default() }, Fake { cancels_in_run: Some(1), ..Fake::default() }]
    {
        let (profile, last) = fake.try_to_measure("gpu_duration,pipeline,maker", &[Per::Action], 1);
        let expected = if fake.cancels_in_run.is_some() { FaultKind::Cancelled } else { FaultKind::Driver };
        assert_eq!(last.unwrap_err().kind(), expected);
        assert_eq!(medians(&profile, Per::Action, "gpu_duration"), [Ok(1.0); 4]);
        assert_eq!(profile.get(1, "maker.a"), Err("it has not been measured"));
    }
}

#[test]
fn bad_settings_are_refused_before_anything_runs() {
    let refusal = |select, repeats| {
        let mut fake = Fake::default();
        let error = fake.ask(Command::Measure(settings(select, &[Per::Action], repeats))).1.unwrap_err();
        assert!(fake.runs.is_empty());
        error.to_string()
    };
    assert!(refusal("time,nonsense", 1).contains("\"nonsense\""));
    assert_eq!(refusal("gs_primitives", 1), "gs_primitives is unavailable: no geometry stage");
    assert_eq!(refusal("time", 0), "repeats must be from 1 to 1000");
}

#[test]
fn the_loop_ends_after_its_frames_or_when_cancelled() {
    let times = |mut fake: Fake, frames| {
        let (streamed, last) = fake.ask(Command::Live { frames });
        let batches =
            streamed.into_iter().map(|reply| if let Reply::FrameTimes(times) = reply { times } else { panic!() });
        (batches.flatten().collect::<Vec<_>>(), last.is_ok())
    };
    assert_eq!(times(Fake::default(), Some(3)), (vec![0.0, 1.0, 2.0], true));
    assert_eq!(times(Fake { cancels_in_run: Some(1), ..Fake::default() }, None), (vec![0.0, 1.0], false));
}

#[test]
fn on_a_tiler_only_whole_passes_are_timed_without_a_caveat() {
    let mut profile = Fake::default().measure("time", &[Per::Action], 1);
    for (name, driver, is_tiler) in [
        ("Apple M2", "Honeykrisp Mesa 25.1", true),
        ("AMD Radeon Pro 5500M", "MoltenVK 1.2.11", true),
        ("Mali-G610 (Panfrost)", "Mesa 24.2", true),
        ("Turnip Adreno (TM) 650", "turnip Mesa driver", true),
        ("FD650", "Mesa 24.2", true),
        ("NVIDIA GeForce RTX 3080", "NVIDIA 580.65", false),
        ("V3D 7.1.7", "Mesa 24.2", true),
    ] {
        profile.plan.device.name = name.into();
        profile.plan.device.driver = driver.into();
        assert_eq!(profile.caveats().concat().contains("measure passes"), is_tiler, "{name}");
        assert_eq!(Per::usual_on(&profile.plan.device) == Per::Pass, is_tiler, "{name}");
    }
    profile.plan.settings.per = vec![Per::Pass, Per::Frame];
    assert_eq!(profile.caveats(), [""; 0]);
}
