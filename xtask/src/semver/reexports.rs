//! Makes a crate's rustdoc JSON hold the items that it re-exports from the workspace's other crates.
//!
//! `cargo semver-checks` reads one crate at a time, so to it an item that has moved behind a re-export has gone.

use std::{
    collections::{BTreeSet, HashMap},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde_json::{Map, Value};

/// The keys under which rustdoc puts an item's ID, or a list or map of IDs.
const ID_KEYS: [&str; 8] = ["id", "items", "impls", "fields", "variants", "implementations", "tuple", "links"];
/// More IDs than any crate has. Each crate that is merged in gets a range of this length.
const IDS_PER_CRATE: u64 = 10_000_000;
/// In its own documentation, a crate has this number.
const LOCAL_CRATE: u64 = 0;

/// What tells an item from all others, in any crate's documentation.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    path: Vec<String>,
    kind: String,
}

impl Identity {
    fn of(summary: &Value) -> Option<Self> {
        Some(Self { path: serde_json::from_value(summary["path"].clone()).ok()?, kind: summary["kind"].to_string() })
    }
}

/// Writes `library`'s JSON with its re-exports inlined, beside the others in `folder`. Gives that file's path.
pub fn inline(folder: &Path, library: &str) -> Result<PathBuf> {
    let name = library.replace('-', "_");
    let mut docs = read(folder, &name)?;
    let mut merged = BTreeSet::from([name.clone()]);
    // What is merged in can itself re-export from a third crate.
    while let Some(origin) = origins(&docs).into_iter().find(|origin| !merged.contains(origin)) {
        let first_id = merged.len() as u64 * IDS_PER_CRATE;
        merge(&mut docs, read(folder, &origin)?, first_id);
        merged.insert(origin);
    }
    redirect(&mut docs);
    let inlined = folder.join(format!("{name}.inlined.json"));
    fs::write(&inlined, serde_json::to_vec(&docs)?)?;
    Ok(inlined)
}

fn read(folder: &Path, name: &str) -> Result<Value> {
    let file = folder.join(format!("{name}.json"));
    let bytes = fs::read(&file).with_context(|| file.display().to_string())?;
    Ok(serde_json::from_slice(&bytes)?)
}

fn table<'a>(docs: &'a Value, name: &str) -> impl Iterator<Item = (&'a String, &'a Value)> {
    docs[name].as_object().into_iter().flatten()
}

/// The workspace's crates that define what `docs` re-exports.
fn origins(docs: &Value) -> Vec<String> {
    let targets = table(docs, "index").filter_map(|(_, item)| item["inner"]["use"]["id"].as_u64());
    let crates = targets.filter_map(|id| docs["paths"][id.to_string()]["path"][0].as_str());
    crates.filter(|name| name.starts_with("rdc_")).map(String::from).collect()
}

/// Adds another crate's items, with their IDs counted from `first_id`.
fn merge(docs: &mut Value, mut other: Value, first_id: u64) {
    for name in ["index", "paths"] {
        let Value::Object(entries) = other[name].take() else { continue };
        for (id, mut entry) in entries {
            let Ok(id) = id.parse::<u64>() else { continue };
            renumber(&mut entry, false, &|id| id + first_id);
            docs[name][(id + first_id).to_string()] = entry;
        }
    }
}

/// Points each mention of a merged crate's item at the item itself.
fn redirect(docs: &mut Value) {
    let summaries = || table(docs, "paths").filter_map(|(id, summary)| Some((id.parse::<u64>().ok()?, summary)));
    let defined: HashMap<_, _> = summaries()
        .filter(|(_, summary)| summary["crate_id"] == LOCAL_CRATE)
        .filter_map(|(id, summary)| Some((Identity::of(summary)?, id)))
        .collect();
    let redirects: HashMap<_, _> = summaries()
        .filter(|(_, summary)| summary["crate_id"] != LOCAL_CRATE)
        .filter_map(|(id, summary)| Some((id, *defined.get(&Identity::of(summary)?)?)))
        .collect();
    for item in docs["index"].as_object_mut().into_iter().flat_map(Map::values_mut) {
        renumber(&mut item["inner"], false, &|id| redirects.get(&id).copied().unwrap_or(id));
    }
}

fn renumber(value: &mut Value, holds_ids: bool, new_id: &dyn Fn(u64) -> u64) {
    match value {
        Value::Number(number) if holds_ids => *value = number.as_u64().map(new_id).into(),
        Value::Array(elements) => elements.iter_mut().for_each(|element| renumber(element, holds_ids, new_id)),
        Value::Object(fields) => {
            for (key, field) in fields {
                // The keys of `links` are the links' own words.
                let is_link = holds_ids && field.is_number();
                renumber(field, is_link || ID_KEYS.contains(&key.as_str()), new_id);
            }
        }
        _ => {}
    }
}
