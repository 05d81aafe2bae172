//! `--fields` and `--limit`, which narrow the JSON of every subcommand that has `--json`.

mod declared;

use std::{collections::BTreeSet, io, sync::OnceLock};

use clap::{Arg, ArgMatches, Command, value_parser};
use rdc_session::filter::nearest;
use serde::Serialize;
use serde_json::Value;

use super::output::tell;

static CHOSEN: OnceLock<Selection> = OnceLock::new();

pub struct Selection {
    command: String,
    /// With none, all are kept.
    fields: Vec<String>,
    limit: usize,
}

/// Gives a subcommand the flags, if it prints JSON.
pub fn offer(command: Command) -> Command {
    let has = |id: &str| command.get_arguments().any(|arg| arg.get_id() == id);
    if !has("json") {
        return command;
    }
    let fields = Arg::new("fields").long("fields").value_name("PATHS").value_delimiter(',');
    let fields = fields.action(clap::ArgAction::Append);
    let limit = Arg::new("limit").long("limit").value_name("N").value_parser(value_parser!(usize));
    let mut flags = [
        fields.help("Keep only these keys of the JSON, such as eid,counts.draws. A path passes through lists"),
        limit.help("Keep only the first rows of the JSON: of an object, those of each outermost list"),
    ]
    .map(|flag| flag.help_heading("JSON"));
    // `query` prints JSON with no flag.
    if command.get_name() != "query" {
        flags = flags.map(|flag| flag.requires("json"));
    }
    // A live run prints each frame as it comes, and may never end.
    if has("live") {
        flags = flags.map(|flag| flag.conflicts_with("live"));
    }
    command.args(flags)
}

/// Takes the flags that the process was given.
pub fn adopt(matches: &ArgMatches) {
    let Some((command, matches)) = matches.subcommand() else { return };
    let fields: Vec<String> = matches.try_get_many("fields").ok().flatten().into_iter().flatten().cloned().collect();
    let limit = matches.try_get_one("limit").ok().flatten().copied();
    if !fields.is_empty() || limit.is_some() {
        CHOSEN.get_or_init(|| Selection { command: command.into(), fields, limit: limit.unwrap_or(usize::MAX) });
    }
}

/// `None` if the JSON is wanted whole.
pub fn chosen() -> Option<&'static Selection> {
    CHOSEN.get()
}

impl Selection {
    pub fn of_value(&self, value: &impl Serialize) -> io::Result<Value> {
        self.narrow(value, |path| declared::by_command(&self.command, path))
    }

    /// For the answer to the query called `name`.
    pub fn of_answer(&self, name: &str, answer: &impl Serialize) -> io::Result<Value> {
        self.narrow(answer, |path| declared::by_query(name, path))
    }

    /// It stops one row past the limit, so the rest are never made.
    pub fn of_rows<E: From<io::Error>>(
        &self,
        rows: impl IntoIterator<Item = Result<impl Serialize, E>>,
    ) -> Result<Vec<Value>, E> {
        let mut search = Search::new(&self.fields);
        let mut kept = Vec::new();
        for row in rows {
            let row = search.pick(exact_value(&row?)?);
            if kept.len() == self.limit {
                tell(format_args!("note: there are more rows than --limit {}", self.limit));
                break;
            }
            kept.push(row);
        }
        search.finish(|path| declared::by_command(&self.command, path))?;
        Ok(kept)
    }

    fn narrow(&self, value: &impl Serialize, declared: impl Fn(&str) -> Vec<String>) -> io::Result<Value> {
        let mut search = Search::new(&self.fields);
        let mut value = search.pick(exact_value(value)?);
        search.finish(declared)?;
        self.cut_lists(&mut value, "");
        Ok(value)
    }

    fn cut_lists(&self, value: &mut Value, path: &str) {
        match value {
            Value::Object(members) => members.iter_mut().for_each(|(key, it)| self.cut_lists(it, &join(path, key))),
            // The rows that are kept need all their titles.
            Value::Array(_) if path == "columns" => {}
            // Numbers in an object, such as a pixel's place, are one value and no list of rows.
            Value::Array(rows) if rows.len() > self.limit && (path.is_empty() || !rows[0].is_number()) => {
                let list = if path.is_empty() { "the list" } else { path };
                tell(format_args!("note: {list} has {} rows, and --limit keeps {}", rows.len(), self.limit));
                rows.truncate(self.limit);
            }
            _ => {}
        }
    }
}

/// `serde_json::to_value` would widen a 32-bit float, and so print other digits than the whole JSON has.
fn exact_value(value: &impl Serialize) -> io::Result<Value> {
    Ok(serde_json::from_slice(&serde_json::to_vec(value)?)?)
}

fn join(parent: &str, key: &str) -> String {
    if parent.is_empty() { key.into() } else { format!("{parent}.{key}") }
}

/// What follows `key` in `path`, which is empty if the path ends there. A counter's key can have dots of its own.
fn after<'a>(path: &'a str, key: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(key)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.').filter(|rest| !rest.is_empty()) }
}

/// Picks fields out of values, and finds out meanwhile whether each of them exists.
struct Search<'a> {
    fields: &'a [String],
    /// Every key that stood on the way of a field, as its whole path.
    met: BTreeSet<String>,
}

impl<'a> Search<'a> {
    fn new(fields: &'a [String]) -> Self {
        Self { fields, met: BTreeSet::new() }
    }

    fn pick(&mut self, mut value: Value) -> Value {
        if !self.fields.is_empty() {
            self.keep(&mut value, "", &self.fields.iter().map(String::as_str).collect::<Vec<_>>(), false);
        }
        value
    }

    /// Where one field lies inside another, the value `is_whole`, and is only looked through.
    fn keep(&mut self, value: &mut Value, path: &str, wanted: &[&str], is_whole: bool) {
        match value {
            Value::Array(elements) => elements.iter_mut().for_each(|it| self.keep(it, path, wanted, is_whole)),
            Value::Object(members) => members.retain(|key, member| {
                let path = join(path, key);
                let (ends, inner): (Vec<_>, Vec<_>) =
                    wanted.iter().filter_map(|field| after(field, key)).partition(|rest| rest.is_empty());
                let is_whole = is_whole || !ends.is_empty();
                if !inner.is_empty() {
                    self.keep(member, &path, &inner, is_whole);
                }
                self.met.insert(path);
                is_whole || !inner.is_empty()
            }),
            _ => {}
        }
    }

    /// A key that this output happens to lack is no mistake if its schema has it, or if it belongs to a map that is empty.
    fn finish(self, declared: impl Fn(&str) -> Vec<String>) -> io::Result<()> {
        for field in self.fields.iter().filter(|field| !self.met.contains(*field)) {
            let declared = declared(field);
            let mut maps = declared.iter().filter_map(|key| key.strip_suffix(declared::ANY_KEY));
            let is_empty = |map: &str| !self.met.iter().any(|key| key.starts_with(map));
            if !declared.contains(field) && !maps.any(|map| field.starts_with(map) && is_empty(map)) {
                let hint = nearest(field, self.met.iter().chain(&declared)).map(|it| format!(". The nearest is {it}"));
                return Err(io::Error::other(format!("--fields: there is no {field}{}", hint.unwrap_or_default())));
            }
        }
        Ok(())
    }
}
