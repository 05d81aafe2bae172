//! The keys that the published schemas allow, whether or not an output has them.

use serde_json::Value;

use super::{after, join};

/// It ends the path of a map's keys, which no schema can list.
pub const ANY_KEY: &str = "*";

const COMMANDS: &str = include_str!("../../../../../schemas/commands.json");
const ANSWERS: &str = include_str!("../../../../../schemas/query-answers.json");

/// The keys that stand on the way of `field` in a subcommand's JSON, as whole paths.
pub fn by_command(command: &str, field: &str) -> Vec<String> {
    keys_along(COMMANDS, command, field)
}

/// The same, in a query's answer.
pub fn by_query(query: &str, field: &str) -> Vec<String> {
    keys_along(ANSWERS, query, field)
}

fn keys_along(document: &str, name: &str, field: &str) -> Vec<String> {
    let document: Value = serde_json::from_str(document).expect("the schemas are JSON");
    let mut keys = Vec::new();
    gather(&document, &document["properties"][name], "", field, &mut keys);
    keys
}

fn gather(document: &Value, schema: &Value, path: &str, rest: &str, keys: &mut Vec<String>) {
    for form in forms(document, schema) {
        if form["additionalProperties"].is_object() {
            keys.push(join(path, ANY_KEY));
        }
        for (key, member) in form["properties"].as_object().into_iter().flatten() {
            let path = join(path, key);
            if let Some(rest) = after(rest, key).filter(|rest| !rest.is_empty()) {
                gather(document, member, &path, rest, keys);
            }
            keys.push(path);
        }
    }
}

/// All that describes a value or its elements. Each is there once, though a list can hold its own type.
fn forms<'a>(document: &'a Value, schema: &'a Value) -> Vec<&'a Value> {
    let mut found = Vec::new();
    let mut waiting = vec![schema];
    while let Some(form) = waiting.pop() {
        if found.contains(&form) {
            continue;
        }
        found.push(form);
        let listed = ["allOf", "anyOf", "oneOf", "prefixItems"].into_iter().filter_map(|word| form[word].as_array());
        waiting.extend(listed.flatten().chain(form.get("items")));
        waiting.extend(form["$ref"].as_str().and_then(|pointer| document.pointer(pointer.strip_prefix('#')?)));
    }
    found
}
