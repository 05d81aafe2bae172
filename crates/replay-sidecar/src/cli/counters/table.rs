//! Counters and their results, for people to read.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use rdc_protocol::counters::{Counter, Per};
use rdc_views::{
    profile::{Profile, TIMING_METHOD, format_with_spread, is_region},
    text::printable,
};

use crate::{cli::output, tell};

/// How many of the most expensive rows follow a table that has more than twice as many.
const TOP: usize = 5;

pub fn list(counters: &[Counter]) -> io::Result<()> {
    let row = |counter: &Counter| {
        let about =
            counter.unavailable.as_ref().map_or(counter.description.clone(), |why| format!("Unavailable: {why}"));
        vec![counter.key.clone(), counter.category.clone(), format!("{:?}", counter.unit).to_lowercase(), about]
    };
    output::table(&["Key", "Category", "Unit", "Description"], counters.iter().map(row))
}

/// `is_brief` puts the counters that matter first, and leaves out the starts and the [dull](Profile::is_dull) ones.
pub fn results(profile: &Profile, is_brief: bool) -> io::Result<()> {
    let (plan, rows) = (&profile.plan, 0..profile.rows().len());
    let is_shown = |&column: &usize| {
        let is_left_out = is_brief && (profile.is_dull(column) || plan.counters[column].key.ends_with("_start"));
        !is_left_out && rows.clone().any(|row| profile.cell(row, column).is_ok())
    };
    let columns = if is_brief { profile.columns_by_interest() } else { (0..plan.counters.len()).collect() };
    let columns: Vec<_> = columns.into_iter().filter(is_shown).collect();
    let keys: Vec<_> = columns.iter().map(|&column| format!(">{}", plan.counters[column].key)).collect();
    let headings: Vec<_> = [">EID", "Name"].into_iter().chain(keys.iter().map(String::as_str)).collect();
    let line = |index: usize| {
        let row = &profile.rows()[index];
        let indent = if row.per == Per::Marker { 2 * row.markers.len() } else { 0 };
        let values = columns.iter().map(|&column| {
            let cell = profile.cell(index, column);
            cell.map_or(String::new(), |summary| format_with_spread(plan.counters[column].unit, summary))
        });
        let draw = profile.describe_draw(index).map(|draw| format!(": {draw}")).unwrap_or_default();
        [row.eid.to_string(), format!("{:indent$}{}{draw}", "", row.name)].into_iter().chain(values).collect()
    };

    for &per in &plan.settings.per {
        let range = profile.range(per);
        if range.is_empty() {
            let lack = if profile.is_narrowed() { "The filter keeps no" } else { "The frame has no" };
            title(&format!("{lack} {}.", per.name()))?;
            continue;
        }
        title(&format!("Each {}:", per.name()))?;
        output::table(&headings, range.clone().map(line))?;
        let top = profile.most_expensive(per, TOP);
        if range.len() > 2 * TOP && !top.is_empty() {
            title("\nThe most expensive:")?;
            output::table(&headings, top.into_iter().map(|(row, _)| line(row)))?;
        }
        title("")?;
    }
    explain_gaps(profile);
    if !plan.device.is_cpu() && plan.settings.per.iter().copied().any(is_region) {
        title(TIMING_METHOD)?;
    }
    if profile.is_partial() {
        title("These results are partial.")?;
    }
    let (device, driver) = (printable(&plan.device.name), printable(&plan.device.driver));
    let (passes, repeats) = (plan.passes, plan.settings.repeats);
    title(&format!("Device: {device} ({driver}). Counter passes: {passes}. Samples of each value: {repeats}."))
}

fn title(text: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

/// One note for each reason, however many cells it leaves empty.
fn explain_gaps(profile: &Profile) {
    let mut gaps = BTreeMap::<_, Vec<_>>::new();
    for (column, counter) in profile.plan.counters.iter().enumerate() {
        for reason in (0..profile.rows().len()).filter_map(|row| profile.cell(row, column).err()) {
            let keys = gaps.entry(reason).or_default();
            if keys.last() != Some(&counter.key.as_str()) {
                keys.push(counter.key.as_str());
            }
        }
    }
    for (reason, keys) in gaps {
        let more = if keys.len() > 1 { format!(" and {} more", keys.len() - 1) } else { String::new() };
        tell(format_args!("note: gaps in {}{more}: {}", printable(keys[0]), printable(reason)));
    }
}
