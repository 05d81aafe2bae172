//! What programs written against a release rely on: its flags, the keys of its JSON, and its messages.
//!
//! Each test lists one such surface of the binary, and wants in it all that each folder of `fixtures/released` lists.
//! `docs/development.md` says how to record a new release.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use tempfile::TempDir;
use tungstenite::Message;

use crate::{
    server::client::{Client, Sidecar},
    support::{Ran, fixture, rdscope, run},
};

/// For each command line or request, what it offers or gives.
type Surface = BTreeMap<String, BTreeSet<String>>;

fn releases() -> Vec<PathBuf> {
    let folder = Path::new(&fixture("")).with_file_name("released");
    let releases: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!releases.is_empty());
    releases
}

/// Whether `lost` is a key that was null, and that has a value in `keys`.
fn is_filled_in(lost: &str, keys: &BTreeSet<String>) -> bool {
    let Some(path) = lost.strip_suffix(": null") else { return false };
    keys.iter().filter_map(|key| key.strip_prefix(path)).any(|rest| rest.starts_with([':', '.', '[']))
}

#[track_caller]
fn keeps_every_release(file: &str, surface: &Surface) {
    fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join(file), serde_json::to_vec_pretty(surface).unwrap()).unwrap();
    for release in releases() {
        let released: Surface = serde_json::from_slice(&fs::read(release.join(file)).unwrap()).unwrap();
        for (subject, had) in released {
            let has = surface.get(&subject).unwrap_or_else(|| panic!("`{subject}` has gone"));
            let lost: Vec<_> = had.difference(has).filter(|lost| !is_filled_in(lost, has)).collect();
            assert!(lost.is_empty(), "`{subject}` has lost {lost:?}, which {} had", release.display());
        }
    }
}

/// Adds the path and type of each value, such as `.passes[].name: string`.
fn add_keys(value: &Value, path: &str, keys: &mut BTreeSet<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| add_keys(field, &format!("{path}.{key}"), keys));
        }
        Value::Array(elements) => elements.iter().for_each(|element| add_keys(element, &format!("{path}[]"), keys)),
        Value::Null => _ = keys.insert(format!("{path}: null")),
        Value::Bool(_) => _ = keys.insert(format!("{path}: boolean")),
        Value::Number(_) => _ = keys.insert(format!("{path}: number")),
        Value::String(_) => _ = keys.insert(format!("{path}: string")),
    }
}

/// The flags in a command's help, each with whether it takes a value and with the values that it lists.
fn flags(help: &str) -> BTreeSet<String> {
    let mut flags = BTreeSet::new();
    for line in help.lines().map(str::trim_start).filter(|line| line.starts_with('-')) {
        let usage = line.split("  ").next().unwrap();
        let value = if usage.contains('<') { " VALUE" } else { "" };
        let choices = line.split_once("[possible values: ").map(|(_, rest)| rest.split(']').next().unwrap());
        for flag in usage.split([' ', ',']).filter(|word| word.starts_with('-')) {
            flags.insert(format!("{flag}{value}"));
            flags.extend(choices.iter().flat_map(|list| list.split(", ")).map(|choice| format!("{flag} {choice}")));
        }
    }
    flags
}

#[test]
fn every_released_command_and_flag_is_still_taken() {
    let help = run(&["-h"]).expect(0).stdout;
    let mut surface = Surface::from([("rdscope".to_owned(), flags(&help))]);
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    for command in commands.map_while(|line| line.split_whitespace().next()).filter(|command| *command != "help") {
        surface.insert(format!("rdscope {command}"), flags(&run(&[command, "-h"]).expect(0).stdout));
    }
    keeps_every_release("flags.json", &surface);
}

/// A word that begins with `@` names a fixture.
const JSON_COMMANDS: [&str; 24] = [
    "info @gl-quads-annotated --json",
    "info @gl-diagnostics --json",
    "info @vk-quads --json",
    "verify @gl-quads --json",
    "events @vk-quads --all --json",
    "events @vk-indirect --json",
    "events @vk-indirect --replay --json",
    "state @gl-quads --all --unused --json",
    "state @vk-quads --event 18 --unused --json",
    "resources @vk-quads --json",
    "resources @vk-quads --totals --json",
    "resources @gl-quads --uses 36 --json",
    "extract @vk-quads --out out --json",
    "export @gl-quads --format json",
    "replay @vk-quads --event 18 --out out --json",
    "counters @gl-quads --list --json",
    "counters @vk-quads --select time,pipeline --repeats 2 --json",
    "counters @gl-quads --select time --per pass --format trace",
    "share @vk-quads --event 18 --long --json",
    "diff @gl-changes @gl-changes-uniform --all --json",
    "diff @vk-changes @vk-changes-shader --json",
    "diff @vk-changes @vk-changes-draw --replay --repeats 3 --json",
    "devices --json",
    "layouts --json",
];

#[test]
fn every_released_json_key_is_still_printed() {
    let mut surface = Surface::new();
    for line in JSON_COMMANDS {
        let folder = TempDir::new().unwrap();
        let args = line.split(' ').map(|word| word.strip_prefix('@').map_or(word.to_owned(), fixture));
        let ran = Ran::of(rdscope(&[]).args(args).current_dir(&folder).env("XDG_CONFIG_HOME", folder.path()));
        assert!(ran.status <= 1, "{line}: {}", ran.stderr);
        let keys = surface.entry(line.to_owned()).or_default();
        keys.insert(format!("exit status {}", ran.status));
        add_keys(&ran.json(), "", keys);
    }
    keeps_every_release("keys.json", &surface);
}

/// A client that has none of `rdc-protocol`'s types, and notes the keys of what it is sent.
struct PlainClient {
    client: Client,
    surface: Surface,
}

impl PlainClient {
    /// Sends a command, and reads as far as the reply called `last`.
    fn ask(&mut self, command: Value, data: &[u8], last: &str) -> Value {
        let request = json!({"id": 1000, "command": command}).to_string();
        let message = [&(request.len() as u32).to_le_bytes(), request.as_bytes(), data].concat();
        self.client.socket.send(Message::binary(message)).unwrap();

        let mut asked = BTreeSet::new();
        add_keys(&command, "", &mut asked);
        let subject = command.as_str().map_or_else(|| Vec::from_iter(asked).join(", "), String::from);
        loop {
            let message = self.client.socket.read().unwrap().into_data();
            let (length, rest) = message.split_first_chunk().unwrap();
            let (response, data) = rest.split_at(u32::from_le_bytes(*length) as usize);
            let mut response: Value = serde_json::from_slice(response).unwrap();
            assert_eq!(response["id"], 1000);
            let reply = response["reply"].take();
            // How many of these come depends on timing and on the driver.
            if reply.get("progress").or(reply.get("notes")).is_some() {
                continue;
            }
            let keys = self.surface.entry(subject.clone()).or_default();
            add_keys(&reply, "", keys);
            keys.extend((!data.is_empty()).then(|| format!("{} bytes of data", data.len())));
            if reply.to_string().contains(&format!("\"{last}\"")) {
                return reply;
            }
            assert!(reply.get("failed").is_none(), "{request}: {reply}");
        }
    }
}

#[test]
fn every_released_message_is_still_answered() {
    let settings = TempDir::new().unwrap();
    let mut command = rdscope(&[&fixture("gl-quads")]);
    command.env("XDG_CONFIG_HOME", settings.path());
    let sidecar = Sidecar::of(command);
    let mut plain = PlainClient { client: sidecar.connect(), surface: Surface::new() };

    plain.ask(json!({"set_share_base": {"base": "https://example.org/"}}), &[], "done");
    let welcome = plain.ask(json!({"hello": {"version": 1}}), &[], "welcome");
    plain.ask(json!("devices"), &[], "devices");
    plain.ask(json!({"cancel": {"request": 7}}), &[], "done");
    let unknown = plain.ask(json!({"open": {"capture": "none", "member": null, "device": null}}), &[], "failed");
    assert_eq!(unknown["failed"]["cause"], "unknown_capture");

    let file = fs::read(fixture("vk-indirect")).unwrap();
    let stored = plain.ask(json!({"upload": {"size": file.len(), "resume": null}}), &[], "stored");
    let capture = &stored["stored"]["capture"];
    plain.ask(json!({"piece": {"capture": capture, "offset": 0}}), &file, "stored");
    plain.ask(json!({"open": {"capture": capture}}), &[], "opened");
    plain.ask(json!("settle"), &[], "settled");

    let served = &welcome["welcome"]["served"]["capture"];
    plain.ask(json!({"open": {"capture": served, "member": 0, "device": "llvmpipe"}}), &[], "opened");
    let targets = plain.ask(json!({"targets": {"eid": 13}}), &[], "targets");
    plain.ask(json!({"texture": {"eid": 13}}), &[], "texels");
    let resource = &targets["targets"]["colour"][0]["resource"];
    let of = json!({"resource": resource, "mip": 0, "layer": 0, "sample": null, "aspect": "colour"});
    plain.ask(json!({"texture": {"eid": 13, "of": of}}), &[], "texels");
    let resources = run(&["resources", &fixture("gl-quads"), "--json"]).expect(0).json();
    let buffer = resources.as_array().unwrap().iter().find(|resource| resource["kind"] == "Buffer").unwrap();
    plain.ask(json!({"buffer": {"eid": 13, "resource": buffer["id"], "offset": 0, "size": 16}}), &[], "bytes");

    let settings = json!({"select": ["time", "pipeline"], "per": ["action", "pass"], "repeats": 1});
    plain.ask(json!({"counters": "list"}), &[], "list");
    plain.ask(json!({"counters": {"plan": settings}}), &[], "planned");
    plain.ask(json!({"counters": {"measure": settings}}), &[], "finished");
    plain.ask(json!({"counters": {"live": {"frames": 2}}}), &[], "finished");
    keeps_every_release("messages.json", &plain.surface);
}

#[test]
fn a_released_share_base_is_still_read() {
    for release in releases() {
        let settings = TempDir::new().unwrap();
        fs::create_dir(settings.path().join("rdscope")).unwrap();
        fs::copy(release.join("share-base"), settings.path().join("rdscope/share-base")).unwrap();
        let ran = Ran::of(rdscope(&["share", &fixture("gl-quads")]).env("XDG_CONFIG_HOME", settings.path())).expect(0);
        assert!(ran.stdout.starts_with("https://example.org/stored/#share="), "{}", ran.stdout);
    }
}
