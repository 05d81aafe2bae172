//! `rdscope counters --machine-code`

use std::io::{self, Write};

use anyhow::{Result, bail};
use rdc_core::frame::Eid;
use rdc_protocol::{
    Command, Reply,
    counters::{self, Value},
    machine_code::{Executable, Listing, Statistic, StatisticValue},
};
use rdc_views::text::printable;

use crate::{
    cli::{output, replayer::Replayer},
    tell,
};

pub fn run(replayer: &mut Replayer, eid: Eid, is_json: bool) -> Result<()> {
    let (Reply::Counters(counters::Reply::MachineCode(code)), _) =
        replayer.get(Command::Counters(counters::Command::MachineCode { eid }))?
    else {
        bail!("the replay process gave no machine code");
    };
    if is_json {
        return Ok(output::json(&code)?);
    }
    writeln!(io::stdout(), "Pipeline {} at event {eid}, on {}", code.pipeline, printable(&replayer.device.name))?;
    code.executables.iter().try_for_each(print_statistics)?;
    let mut out = output::stdout();
    for executable in &code.executables {
        executable.listings.iter().try_for_each(|listing| write_listing(&mut out, executable, listing))?;
    }
    out.flush()?;
    if code.executables.iter().all(|executable| executable.listings.is_empty()) {
        tell(format_args!("note: this driver gives statistics, but not the code itself"));
    }
    Ok(())
}

fn print_statistics(executable: &Executable) -> io::Result<()> {
    let subgroups = executable.subgroup_size.map(|size| format!(", in subgroups of {size}")).unwrap_or_default();
    writeln!(io::stdout(), "\n{}{subgroups}", printable(&executable.name))?;
    let row = |Statistic { name, description, value }: &Statistic| {
        let value = match *value {
            StatisticValue::Boolean(is_so) => if is_so { "yes" } else { "no" }.into(),
            StatisticValue::Number(Value::Integer(integer)) => integer.to_string(),
            StatisticValue::Number(Value::Float(float)) => format!("{float:.2}"),
            StatisticValue::Unknown => "unknown".into(),
        };
        vec![name.clone(), value, description.clone()]
    };
    output::table(&["Statistic", ">Value", "Description"], executable.statistics.iter().map(row))
}

/// Names in the code come from the capture.
fn write_listing(out: &mut impl Write, executable: &Executable, listing: &Listing) -> io::Result<()> {
    writeln!(out, "\n{}: {}", printable(&executable.name), printable(&listing.name))?;
    let text = listing.text.as_deref().unwrap_or("The driver gives this only in a binary form.");
    text.lines().try_for_each(|line| writeln!(out, "  {}", printable(&line.replace('\t', "    "))))
}
