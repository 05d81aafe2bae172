//! A row's name and values, as tables and rankings show them.

use rdc_core::frame::Kind;
use rdc_protocol::counters::Per;
use rdc_views::profile::{Field, Profile, SAMPLES_PASSED, TIMING_METHOD, format_with_spread};

use crate::prelude::*;

/// A draw goes by its marker, shader and mesh, since its call's name is that of most others.
pub fn name(profile: &Profile, row: usize) -> View {
    let about = &profile.rows()[row];
    let (call, markers) = (printable(&about.name), printable(&about.markers.join(" / ")));
    let Some(draw) = profile.describe_draw(row) else { return txt("", call).title(markers).into() };
    let draw = printable(&draw);
    let hint = format!("{call}\n{draw}\n{markers}");
    tags::span().title(hint).children((draw, " ", txt("muted", call))).into()
}

/// A value above a bar of its share of `peak`.
pub fn bar(text: String, value: f64, peak: f64) -> View {
    let percent = 100.0 * share(value, peak);
    el("measured").css(move || format!("--share: {percent:.1}%")).children(text).into()
}

pub fn share(value: f64, peak: f64) -> f64 {
    if peak > 0.0 { (value.abs() / peak).min(1.0) } else { 0.0 }
}

pub fn peak(profile: &Profile, per: Per, column: usize) -> f64 {
    profile.range(per).filter_map(|row| profile.median(row, column)).map(f64::abs).fold(0.0, f64::max)
}

/// `peaks` has one for each counter of the plan.
pub fn cell(profile: &Profile, row: usize, field: &Field, peaks: &[f64]) -> Option<View> {
    let about = profile.rows().get(row)?;
    let missing = |reason: &str| txt("muted", "–").title(format!("No value: {reason}")).into();
    Some(match field {
        Field::Eid => txt("muted", about.eid.to_string()).into(),
        Field::Name => name(profile, row),
        Field::TimeOfActions => match profile.time_of_actions(row) {
            Some(sum) => txt("muted", text::seconds(sum.value))
                .title(format!("{}.\n{TIMING_METHOD}", sum.describe_time()))
                .into(),
            None => missing("it has no actions, or not all have been timed"),
        },
        Field::Counter(key) => {
            let column = profile.column(key)?;
            let unit = profile.plan.counters[column].unit;
            match profile.cell(row, column) {
                Ok(summary) if key == SAMPLES_PASSED && summary.max == 0.0 && about.kind != Some(Kind::Dispatch) => {
                    el("measured warn").title("No sample passed the depth and stencil tests").children("0").into()
                }
                Ok(summary) => bar(format_with_spread(unit, summary), summary.median, *peaks.get(column)?),
                Err(reason) => missing(reason),
            }
        }
        _ => View::new(),
    })
}
