//! A profile as one plain table. Every line names the device, so that lines from several files can be pooled.

use std::io::{self, Write};

use rdc_protocol::counters::Value;

use super::{Profile, json::typed};
use crate::spreadsheet::text;

const SUFFIXES: [&str; 4] = ["", "_min", "_max", "_spread"];

pub(super) fn write(profile: &Profile, out: impl Write) -> io::Result<()> {
    let plan = &profile.plan;
    let width = if plan.settings.repeats > 1 { SUFFIXES.len() } else { 1 };
    let keys = plan.counters.iter().flat_map(|c| SUFFIXES[..width].iter().map(|end| text(&c.key) + end));
    let before = ["per", "eid", "last", "kind", "name", "markers"].map(String::from);
    let after = ["device", "driver", "repeats", "caveats"].map(String::from);
    let setup =
        [&plan.device.name, &plan.device.driver, &plan.settings.repeats.to_string(), &profile.caveats().join("; ")];
    let mut setup = setup.map(|cell| text(cell));

    let mut writer = ::csv::Writer::from_writer(out);
    writer.write_record(before.into_iter().chain(keys).chain(after)).map_err(cause)?;
    for (index, row) in profile.rows.iter().enumerate() {
        let (per, kind) = (row.per.name().into(), row.kind.map_or("", |kind| kind.name()).into());
        let what =
            [per, row.eid.to_string(), row.last.to_string(), kind, text(&row.name), text(&row.markers.join(" / "))];
        let numbers = plan.counters.iter().enumerate().flat_map(|(column, counter)| {
            let cell = profile.cell(index, column).map(|cell| [cell.median, cell.min, cell.max, cell.spread]);
            (0..width).map(move |at| match cell.map(|numbers| typed(counter, numbers[at])) {
                Ok(Value::Integer(integer)) => integer.to_string(),
                Ok(Value::Float(float)) => float.to_string(),
                Err(_) => String::new(),
            })
        });
        writer.write_record(what.into_iter().chain(numbers).chain(setup.clone())).map_err(cause)?;
        // Caveats can run to pages, so only the first line has them.
        setup[3].clear();
    }
    writer.flush()
}

/// The crate's own conversion loses the error's kind, by which a closed pipe is known.
fn cause(error: ::csv::Error) -> io::Error {
    match error.kind() {
        ::csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}
