//! Holds a frame and its marker regions to a budget's limits.

use std::ops::RangeInclusive;

use anyhow::Result;
use rdc_core::frame::{Eid, Kind};
use rdc_protocol::{
    Command, LeftOut,
    counters::{Per, Settings},
};
use rdc_session::filter::nearest;
use rdc_session::{
    Session,
    queries::{Order, statistics},
};
use rdc_views::{
    analysis::Totals,
    profile::Profile,
    text::{self, count, counted},
};

use super::{
    budget::{Budget, Limit, MarkerBudget},
    doubts::{self, Doubts},
    measure::{Measure, Source},
    verdict::{Gate, GateKind, Verdict},
};
use crate::cli::{counters, replayer::Replayer};

/// The frame, or one marker region.
struct Scope<'a> {
    /// The names of the regions around it, and its own. The frame has none.
    path: Vec<&'a str>,
    events: RangeInclusive<Eid>,
    totals: Totals,
}

/// One measure of one scope.
struct Reading<'a> {
    scope: &'a Scope<'a>,
    value: Option<u64>,
    /// Why the value is missing, or may be wrong.
    doubt: Option<String>,
}

struct Counters {
    profile: Profile,
    left_out: Vec<LeftOut>,
}

struct Meter<'a> {
    session: &'a Session,
    summary: statistics::Summary,
    counters: Option<Counters>,
    doubts: &'a Doubts,
}

pub fn gates(budget: &Budget, session: &Session, replayer: &mut Replayer, doubts: &Doubts) -> Result<Vec<Gate>> {
    if budget.frame.is_empty() && budget.markers.is_empty() {
        return Ok(Vec::new());
    }
    let summary = session.ask(statistics::Totals)?;
    let frame = Scope { path: Vec::new(), events: 1..=session.extent().last_eid, totals: summary.totals };
    let meter = Meter { session, summary, counters: Counters::measure(budget, replayer)?, doubts };

    let mut gates: Vec<_> = budget.frame.iter().map(|&limit| meter.gate(limit.to_string(), limit, &[&frame])).collect();
    let regions = if budget.markers.is_empty() { Vec::new() } else { regions(session)? };
    for marker in &budget.markers {
        let found: Vec<_> = regions.iter().filter(|region| marker.is_for(&region.path)).collect();
        if found.is_empty() || marker.limits.is_empty() {
            gates.push(presence(marker, found.len(), &regions));
        } else {
            let gate = |&limit: &Limit| meter.gate(format!("{}: {limit}", marker.pattern), limit, &found);
            gates.extend(marker.limits.iter().map(gate));
        }
    }
    Ok(gates)
}

fn regions(session: &Session) -> Result<Vec<Scope<'_>>> {
    let order = Order { by: None, is_descending: false };
    let rows = session.ask(statistics::Regions { filter: String::new(), order, rows: 0..u32::MAX })?;
    let frame = session.frame();
    let scope = |statistics::RegionRow { region, .. }| {
        // In a frame with no markers, the statistics have passes in their place.
        let action = frame.action(region.eid).filter(|action| action.kind == Kind::Region)?;
        let mut path = frame.markers(region.eid);
        path.push(action.label.as_deref().unwrap_or_default());
        Some(Scope { path, events: region.eid..=action.last, totals: region.totals })
    };
    Ok(rows.into_iter().filter_map(scope).collect())
}

/// The gate on whether the frame has a marker at all.
fn presence(marker: &MarkerBudget, found: usize, regions: &[Scope]) -> Gate {
    let own_name = marker.pattern.rsplit(" > ").next().unwrap_or_default();
    let names = regions.iter().filter_map(|region| region.path.last().copied());
    let (verdict, message) = if found > 0 {
        (Verdict::Passed, counted(found as u64, "region", "regions"))
    } else if marker.is_optional {
        (Verdict::Skipped, "no marker has this name, which is optional".into())
    } else if let Some(name) = nearest(own_name, names) {
        let region = regions.iter().find(|region| region.path.last() == Some(&name));
        let path = region.map(Scope::name).unwrap_or_default();
        (Verdict::Unchecked, format!("no marker has this name: the nearest is \"{path}\""))
    } else {
        (Verdict::Unchecked, "no marker has this name, or one like it".into())
    };
    Gate::new(GateKind::Marker, &marker.pattern, verdict, message)
}

impl Scope<'_> {
    /// `Scene > Shadows`
    fn name(&self) -> String {
        self.path.iter().map(|&name| if name.is_empty() { "(unnamed)" } else { name }).collect::<Vec<_>>().join(" > ")
    }
}

impl Counters {
    /// `None` if the budget limits none.
    fn measure(budget: &Budget, replayer: &mut Replayer) -> Result<Option<Self>> {
        let is_limited = |measure: &Measure| budget.limits().any(|limit| limit.measure.name == measure.name);
        let select: Vec<_> =
            Measure::all().filter(|it| it.is_counter() && is_limited(it)).map(|it| it.name.into()).collect();
        if select.is_empty() {
            return Ok(None);
        }
        let per = if budget.markers.is_empty() { vec![Per::Frame] } else { vec![Per::Marker, Per::Frame] };
        let profile = counters::measure(replayer, Settings { select, per, repeats: 1 })?;
        Ok(Some(Self { profile, left_out: doubts::left_out(replayer, Command::LeftOut)? }))
    }

    fn read(&self, key: &str, scope: &Scope) -> Result<u64, String> {
        let row = if scope.path.is_empty() {
            self.profile.range(Per::Frame).next()
        } else {
            self.profile.find(Per::Marker, *scope.events.start())
        };
        match row {
            Some(row) => Ok(self.profile.get(row, key)?.median as u64),
            // Replay measures no region that is empty.
            None if scope.totals.draws == 0 && scope.totals.dispatches == 0 => Ok(0),
            None => Err("replay did not measure it".into()),
        }
    }

    /// What an earlier event did not write can change what passes the tests of a later one.
    fn doubt(&self, scope: &Scope) -> Option<String> {
        let is_before_end = |it: &&LeftOut| it.events.first().is_none_or(|first| first <= scope.events.end());
        let earlier: Vec<_> = self.left_out.iter().filter(is_before_end).cloned().collect();
        LeftOut::caveat(&earlier).map(|caveat| format!("it {caveat}"))
    }
}

impl Meter<'_> {
    /// It speaks of the scope that is furthest from keeping the limit, and lists the others that do not pass.
    fn gate(&self, name: String, limit: Limit, scopes: &[&Scope]) -> Gate {
        let mut readings: Vec<_> = scopes.iter().map(|scope| self.read(limit.measure, scope)).collect();
        readings.sort_by_key(|it| std::cmp::Reverse((it.verdict(limit), it.value.map(|value| limit.strain(value)))));
        let (worst, others) = (&readings[0], &readings[1..]);
        let mut message = worst.describe(limit);
        if !others.is_empty() {
            message += &format!(", the worst of {} regions", count(readings.len() as u64));
        }
        let others = others.iter().filter(|reading| reading.verdict(limit) != Verdict::Passed);
        Gate {
            value: worst.value,
            limit: Some(limit.amount),
            eid: (!worst.scope.path.is_empty()).then(|| *worst.scope.events.start()),
            details: others.map(|reading| reading.describe(limit)).collect(),
            ..Gate::new(GateKind::Limit, name, worst.verdict(limit), message)
        }
    }

    fn read<'a>(&self, measure: Measure, scope: &'a Scope) -> Reading<'a> {
        let value = match (measure.source, &self.counters) {
            (Source::Frame(read), _) => Ok(read(self.session, &self.summary)),
            (Source::Totals(read), _) => Ok(read(&scope.totals)),
            (Source::Counter, Some(counters)) => counters.read(measure.name, scope),
            (Source::Counter, None) => Err("replay did not measure it".into()),
        };
        Reading { scope, value: value.clone().ok(), doubt: self.doubt(measure, scope).or(value.err()) }
    }

    fn doubt(&self, measure: Measure, scope: &Scope) -> Option<String> {
        let of_arguments = || self.doubts.of_arguments(&scope.events).filter(|_| measure.follows_arguments());
        let of_counters = || self.counters.as_ref().filter(|_| measure.is_counter())?.doubt(scope);
        let of_sizes = || {
            let draws = Some(scope.totals.unsized_draws).filter(|&draws| draws > 0 && measure.needs_sizes())?;
            let draws = counted(draws, "draw", "draws");
            Some(format!("only the GPU knows the size of {draws}, so limit input_{} instead", measure.name))
        };
        let of_formats = || self.doubts.unsized_texture.clone().filter(|_| measure.needs_formats());
        self.doubts.lost_calls.clone().or_else(of_arguments).or_else(of_counters).or_else(of_sizes).or_else(of_formats)
    }
}

impl Reading<'_> {
    fn verdict(&self, limit: Limit) -> Verdict {
        match (self.value, &self.doubt) {
            (Some(value), _) if !limit.allows(value) => Verdict::Failed,
            (Some(_), None) => Verdict::Passed,
            _ => Verdict::Unchecked,
        }
    }

    /// `found 130 in Scene > Shadows (event 120)`
    fn describe(&self, limit: Limit) -> String {
        let Limit { measure, amount, .. } = limit;
        let mut sentence = match self.value {
            // Three figures can hide the difference.
            Some(value) if value != amount && measure.show(value) == measure.show(amount) => {
                format!("found {} B against {} B", text::count(value), text::count(amount))
            }
            Some(value) => format!("found {}", measure.show(value)),
            None => "unknown".into(),
        };
        if !self.scope.path.is_empty() {
            sentence += &format!(" in {} (event {})", self.scope.name(), self.scope.events.start());
        }
        if let Some(doubt) = &self.doubt {
            sentence += &format!(", {} {doubt}", if self.value.is_some() { "but" } else { "as" });
        }
        sentence
    }
}
