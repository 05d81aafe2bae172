//! A profile in Chrome's trace event format: a process for each clock, and a thread for each lane of the timeline.

use std::io::{self, Write};

use rdc_protocol::counters::Per;
use serde_json::json;

use super::{Clock, Lane, Profile, TIMING_METHOD, json::medians, timeline, tracks};

pub(super) fn write(profile: &Profile, mut out: impl Write) -> io::Result<()> {
    let about = json!({
        "device": profile.plan.device, "settings": profile.plan.settings, "method": TIMING_METHOD,
        "partial": profile.is_partial(), "caveats": profile.caveats(),
    });
    write!(out, "{{\"displayTimeUnit\":\"ns\",\"metadata\":{about},\"traceEvents\":[")?;
    let mut separator = "\n";
    let mut event = |event| write!(out, "{}{event}", std::mem::replace(&mut separator, ",\n"));

    // Threads are numbered above the processes, since a thread with a process's number is taken for its main thread.
    let lanes = timeline(profile);
    for (lane, tid) in lanes.iter().zip(100..) {
        let pid = lane.clock as u32 + 1;
        event(json!({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": lane.clock.name()}}))?;
        event(json!({"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": title(lane)}}))?;
        for slice in &lane.slices {
            let row = &profile.rows[slice.row];
            // Perfetto rounds both numbers to nanoseconds, and drops a slice that then overlaps the next.
            let [start, end] = [slice.start, slice.end].map(|seconds| (seconds * 1e9).round().max(0.0));
            event(json!({
                "ph": "X", "name": row.name, "cat": row.per.name(), "pid": pid, "tid": tid,
                "ts": start / 1e3, "dur": (end - start) / 1e3,
                "args": {"eid": row.eid, "counters": medians(profile, slice.row)},
            }))?;
        }
    }
    for track in tracks(profile, &lanes) {
        let counter = &profile.plan.counters[track.counter];
        let unit = format!("{:?}{}", counter.unit, if track.is_rate { "/s" } else { "" }).to_lowercase();
        let name = format!("{} ({unit}), by {}", counter.name, track.per.name());
        // A value holds until the next, so a zero ends each stretch of them.
        let next_starts = track.points.iter().skip(1).map(|next| next.start).chain([f64::INFINITY]);
        for (point, next) in track.points.iter().zip(next_starts) {
            let end = (next > point.end + 1e-9).then_some((point.end, 0.0));
            for (seconds, value) in [(point.start, point.value)].into_iter().chain(end) {
                let ts = (seconds * 1e9).round().max(0.0) / 1e3;
                event(
                    json!({"ph": "C", "name": name, "pid": Clock::Gpu as u32 + 1, "ts": ts, "args": {"value": value}}),
                )?;
            }
        }
    }
    writeln!(out, "\n]}}")
}

fn title(lane: &Lane) -> String {
    match lane.per {
        Per::Marker => format!("marker, depth {}", lane.depth + 1),
        per => per.name().into(),
    }
}
