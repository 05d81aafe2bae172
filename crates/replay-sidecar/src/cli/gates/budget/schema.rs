//! The JSON Schema of a budget file, with which editors of TOML complete and check its keys.

use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::file::{VERSION, VERSION_KEY};
use crate::cli::gates::measure::Measure;

pub fn schema(generator: &mut SchemaGenerator) -> Schema {
    let rules: Vec<_> = rdc_check::describe_rules().into_iter().map(|rule| rule.name).collect();
    let limit = json!({
        "description": "The most that is allowed, or a string such as \"256 MiB\" or \">= 1\".",
        "type": ["integer", "string"],
        "minimum": 0,
    });
    let definitions = [("Limit", limit), ("Rule", json!({"enum": rules}))];
    generator.definitions_mut().extend(definitions.map(|(name, schema)| (name.to_owned(), schema)));

    let mut marker = limits(Measure::all().filter(Measure::is_of_markers));
    marker.insert("optional".into(), json!({"type": "boolean"}));
    let rules = json!({"enforce": one_or_many("Rule"), "off": one_or_many("Rule")});
    json_schema!({
        "type": "object",
        "properties": {
            VERSION_KEY: {"type": "integer", "minimum": 1, "maximum": VERSION},
            "frame": table(limits(Measure::all())),
            "markers": {"type": "object", "additionalProperties": table(marker)},
            "rules": table(rules),
        },
        "additionalProperties": false,
    })
}

/// A name with a dot, such as `changes.shaders`, can be one key or a key in a table.
fn limits(measures: impl Iterator<Item = Measure>) -> Map<String, Value> {
    let names: Vec<_> = measures.map(|measure| measure.name).collect();
    let describe = |&name: &&str| {
        let parts = names.iter().filter_map(|other| other.strip_prefix(name)?.strip_prefix('.'));
        let parts: Map<_, _> = parts.map(|part| (part.to_owned(), one_or_many("Limit"))).collect();
        let own = one_or_many("Limit");
        (name.to_owned(), if parts.is_empty() { own } else { json!({"anyOf": [own, table(parts)]}) })
    };
    names.iter().map(describe).collect()
}

fn one_or_many(definition: &str) -> Value {
    let one = json!({"$ref": format!("#/$defs/{definition}")});
    json!({"anyOf": [one, {"type": "array", "items": one}]})
}

fn table(keys: impl Into<Value>) -> Value {
    json!({"type": "object", "properties": keys.into(), "additionalProperties": false})
}
