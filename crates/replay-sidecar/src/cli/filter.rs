//! `--where`, and the measuring of the counters that a filter names.

use anyhow::{Result, bail};
use rdc_core::frame::{Eid, Readbacks};
use rdc_protocol::counters::{Counter, DEFAULT_REPEATS, Per, Settings};
use rdc_session::{
    Session,
    filter::{Counters, nearest},
    queries::filter::{Find, Found, FoundRow, Needs},
};
use rdc_views::{
    profile::{self, Profile},
    text::printable,
};

use super::{client::Client, input::Input, output::tell, replayer::Replayer};

#[derive(Clone, clap::Args)]
pub struct Where {
    /// Keep the events that meet a filter, such as 'kind == draw and samples_passed == 0', or that have some words.
    /// `rdscope fields` lists the names. A counter is measured on --device
    #[arg(id = "where", long = "where", value_name = "FILTER")]
    pub text: Option<String>,
}

/// The events that `--where` keeps.
pub struct Kept(Option<Vec<Eid>>);

impl Kept {
    pub fn has(&self, eid: Eid) -> bool {
        self.0.as_ref().is_none_or(|events| events.binary_search(&eid).is_ok())
    }
}

impl Where {
    /// It replays, and so settles the frame, only if the filter names a counter.
    pub fn kept(&self, client: &mut Client) -> Result<Kept> {
        let Some(filter) = self.text.clone() else { return Ok(Kept(None)) };
        let found = find(client, Find { filter, rows: 0..u32::MAX, ..Find::default() })?;
        Ok(Kept(Some(found.rows.iter().map(|row| row.eid).collect())))
    }

    /// For a subcommand that has no session of its own. It finds any mistake before replay starts.
    pub fn open(&self, input: &Input) -> Result<Option<Opened>> {
        let Some(filter) = self.text.clone() else { return Ok(None) };
        let session = input.open_quietly()?;
        let counters = session.ask(Needs { filter: filter.clone(), columns: Vec::new() })?;
        Ok(Some(Opened { session, filter, counters }))
    }
}

/// A filter with no mistake, and its capture.
pub struct Opened {
    session: Session,
    filter: String,
    /// The keys of those that it names.
    counters: Vec<String>,
}

impl Opened {
    pub fn settle(&mut self, readbacks: Readbacks) {
        self.session.settle(readbacks);
    }

    /// The keys of the counters that it names, unless the device lacks one.
    pub fn counters(&self, replayer: &mut Replayer) -> Result<Vec<String>> {
        Ok(offered(replayer, &self.counters)?.into_iter().map(|counter| counter.key).collect())
    }

    /// Keeps the rows that meet it, of a profile that has its counters.
    pub fn narrow(self, profile: &mut Profile) -> Result<()> {
        let found = self.rows(Counters::of(profile))?;
        profile.retain(|row| found.binary_search_by_key(&row.eid, |found| found.eid).is_ok());
        Ok(())
    }

    pub fn measure(&self, replayer: &mut Replayer) -> Result<Counters> {
        measure(&self.session, replayer, &self.filter, &[])
    }

    /// In the order of events.
    pub fn rows(self, counters: Counters) -> Result<Vec<FoundRow>> {
        Ok(ask(&self.session, Find { filter: self.filter, counters, rows: 0..u32::MAX, ..Find::default() })?.rows)
    }
}

/// Measures what a query needs, and asks it.
pub fn find(client: &mut Client, mut query: Find) -> Result<Found> {
    let columns: Vec<_> = query.columns.iter().chain(query.order.iter().map(|order| &order.by)).cloned().collect();
    if !client.session.ask(Needs { filter: query.filter.clone(), columns: columns.clone() })?.is_empty() {
        let (session, replayer) = client.settled()?;
        query.counters = measure(session, replayer, &query.filter, &columns)?;
    }
    ask(&client.session, query)
}

/// Puts the answer's notes on standard error.
fn ask(session: &Session, query: Find) -> Result<Found> {
    let found = session.ask(query)?;
    found.notes.iter().for_each(|note| tell(format_args!("note: {}", printable(note))));
    Ok(found)
}

/// Measures, for each action of a settled frame, the counters that a filter and some columns name.
pub fn measure(session: &Session, replayer: &mut Replayer, filter: &str, columns: &[String]) -> Result<Counters> {
    let keys = session.ask(Needs { filter: filter.into(), columns: columns.into() })?;
    if keys.is_empty() {
        return Ok(Counters::default());
    }
    let wanted = offered(replayer, &keys)?;
    // The pipeline's counts are the same in every run.
    let repeats = if wanted.iter().all(|counter| counter.category == "pipeline") { 1 } else { DEFAULT_REPEATS };
    let profile = super::counters::measure(replayer, Settings { select: keys, per: vec![Per::Action], repeats })?;
    if let Some(caveat) = profile::tiler_caveat(&profile.plan) {
        tell(format_args!("warning: {caveat}"));
    }
    Ok(Counters::of(&profile))
}

/// Fails unless the device can measure every one of `keys`.
fn offered(replayer: &mut Replayer, keys: &[String]) -> Result<Vec<Counter>> {
    let all = super::counters::list(replayer)?;
    let device = &replayer.device.name;
    let find = |key: &String| {
        // A vendor with no counters here is listed as `nvidia.*`, with the reason.
        let covers = |listed: &&Counter| listed.key.strip_suffix('*').is_some_and(|vendor| key.starts_with(vendor));
        match all.iter().find(|listed| listed.key == *key).or_else(|| all.iter().find(covers)) {
            Some(Counter { unavailable: Some(reason), .. }) => bail!("{key} cannot be measured on {device}: {reason}"),
            Some(counter) => Ok(counter.clone()),
            None => match nearest(key, all.iter().map(|listed| &listed.key)) {
                Some(nearest) => bail!("{device} has no counter called {key}. Did you mean {nearest}?"),
                None => bail!("{device} has no counter called {key}. `rdscope counters FILE --list` shows them"),
            },
        }
    };
    keys.iter().map(find).collect()
}
