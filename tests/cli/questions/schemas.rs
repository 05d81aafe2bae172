//! The folder `schemas`: it is what the types give, and real input and output pass another project's validator.

#[path = "../../../crates/rdc-session/tests/requests/mod.rs"]
mod requests;

use std::{
    collections::BTreeSet,
    env, fs,
    io::{Seek, Write},
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{command, run};
use crate::support::Ran;

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn read_data(path: &str) -> Value {
    let text = fs::read_to_string(in_repository(path)).unwrap();
    if path.ends_with(".toml") { toml::from_str(&text).unwrap() } else { serde_json::from_str(&text).unwrap() }
}

fn run_with_input(command: &mut Command, input: &str) -> Ran {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    file.rewind().unwrap();
    Ran::of(command.stdin(file))
}

fn case(schema: &str, label: &str, instance: Value) -> Value {
    json!({"schema": in_repository("schemas").join(schema), "label": label, "instance": instance})
}

/// A line for each case that is not valid.
fn faults(cases: Vec<Value>) -> String {
    let mut python = Command::new(if cfg!(target_os = "linux") { "/usr/bin/python3" } else { "python3" });
    python.arg(in_repository("tests/cli/questions/validate.py"));
    run_with_input(&mut python, &json!(cases).to_string()).expect(0).stdout
}

#[test]
fn the_files_are_what_the_types_give() {
    for (name, text) in replay_sidecar::schemas() {
        let path = in_repository("schemas").join(name);
        let is_current = fs::read_to_string(&path).is_ok_and(|stored| stored.replace('\r', "") == text);
        if !is_current && env::var_os("RDSCOPE_WRITE_SCHEMAS").is_some() {
            fs::write(path, text).unwrap();
        } else {
            assert!(is_current, "{name} is out of date: run this test with RDSCOPE_WRITE_SCHEMAS=1");
        }
    }
}

#[test]
fn every_command_that_prints_json_has_a_schema() {
    let help = run("-h").expect(0).stdout;
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = commands.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    let with_json: BTreeSet<_> = names.filter(|name| run(&format!("{name} -h")).stdout.contains("--json")).collect();
    let schemas = read_data("schemas/commands.json");
    assert_eq!(with_json, schemas["properties"].as_object().unwrap().keys().map(String::as_str).collect());
}

/// One for each form of output, but for `counters --machine-code`, which no software driver has.
const COMMANDS: &[&str] = &[
    "buffer @vk-quads --resource 172",
    "buffer @gl-steps --resource 34 --print --layout uint",
    "check @gl-mistakes",
    "check @gl-quads @vk-quads --budget draws<=2",
    "counters @gl-quads --list",
    "counters @gl-quads --select time,pipeline --repeats 2",
    "counters @gl-quads --by shader --repeats 1",
    "counters @gl-quads --compare --skip 13 --repeats 6",
    "counters @gl-quads --explain --repeats 6",
    "counters @gl-quads --loop --frames 2",
    "debug @gl-debugging --event 12 --pixel 10,10 --trace --device cpu",
    "debug @gl-debugging --event 12 --pixel 10,10 --paint uv --out uv.png --device cpu",
    "debug @vk-quads --event 26 --descriptors --device cpu",
    "devices",
    "diff @gl-changes @gl-changes-uniform --all",
    "diff @vk-changes @vk-changes-shader --replay --device cpu",
    "events @vk-indirect --all",
    "events @vk-quads --where kind==draw --columns shader,vertices,uses",
    "extract @vk-quads --out .",
    "fields",
    "funnel @gl-pixels --event 21,29,91 --device cpu",
    "history @gl-pixels --event 73 --pixel 10,10 --device cpu",
    "history @gl-pixels --event 103 --pixel 14,10 --trail --device cpu",
    "info @gl-quads-annotated",
    "info @gl-diagnostics",
    "info @vk-indirect",
    "layouts",
    "mesh @vk-quads --event 26",
    "mesh @vk-quads --event 26 --stage last --device cpu",
    "notes @gl-quads NOTES",
    "pixels @gl-pixels --event 91 --device cpu",
    "pixels @gl-pixels --event 91 --pixel 24,48 --device cpu",
    "query --list",
    "replay @vk-quads --event 18 --overlay wireframe --device cpu",
    "resources @vk-quads",
    "resources @vk-quads --totals",
    "resources @vk-quads --all-uses",
    "rules",
    "shader @vk-quads --event 26",
    "share @vk-quads --event 18 --long --note why",
    "state @gl-values --event 24",
    "state @vk-quads --all",
    "state @gl-sampling --all --model",
    "state @vk-quads --event 26 --model",
    "statistics @vk-indirect",
    "statistics @vk-quads --by marker",
    "statistics @vk-quads --by call",
    "verify @gl-quads",
];

#[test]
fn what_the_commands_print_is_valid() {
    let folder = TempDir::new().unwrap();
    fs::copy(in_repository("tests/fixtures/notes/v1.json"), folder.path().join("NOTES")).unwrap();
    let printed = |line: &&str| {
        let ran = Ran::of(command(line).arg("--json").current_dir(&folder).env("XDG_CONFIG_HOME", folder.path()));
        assert!(ran.status <= 1, "{line}: {}", ran.stderr);
        case("commands.json", line, json!({line.split(' ').next().unwrap(): ran.json()}))
    };
    assert_eq!(faults(COMMANDS.iter().map(printed).collect()), "");
}

#[test]
fn every_query_and_its_answer_are_valid() {
    // Each ID that is 1 becomes that of a real texture, shader or buffer.
    let with_real_ids = |input: Value| {
        let text = input.to_string().replace(r#""id":1,"#, r#""id":178,"#).replace(r#""id":1}"#, r#""id":178}"#);
        let text = text.replace(r#""resource":1,"#, r#""resource":164,"#).replace(r#""buffer":1,"#, r#""buffer":172,"#);
        serde_json::from_str::<Value>(&text).unwrap()
    };
    let requests: Vec<_> =
        requests::requests(26).into_iter().map(|(name, input)| (name, with_real_ids(input))).collect();
    let lines = requests.iter().map(|(name, input)| json!({"query": name, "input": input}).to_string());
    let ran = run_with_input(&mut command("query @vk-quads"), &lines.collect::<Vec<_>>().join("\n"));
    assert_eq!(ran.stdout.lines().count(), requests.len());

    let mut cases = Vec::new();
    for ((name, input), line) in requests.into_iter().zip(ran.stdout.lines()) {
        let response: Value = serde_json::from_str(line).unwrap();
        let answer = response.get("answer").unwrap_or_else(|| panic!("{name}: {response}"));
        cases.push(case("query-inputs.json", name, json!({name: input})));
        cases.push(case("query-answers.json", name, json!({name: answer})));
    }
    assert_eq!(faults(cases), "");
}

#[test]
fn the_stored_files_are_valid_and_damaged_ones_are_not() {
    let stored = [
        ("budget.json", "budgets/v1.toml", "/frame/changes/targets"),
        ("edits.json", "edits/version-1.json", "/edits/0"),
        ("notes.json", "notes/v1.json", "/notes/0"),
        ("report.json", "links/v1-report.json", "/summary/counts"),
        ("report.json", "links/v2-report.json", "/handover"),
    ];
    let mut cases = Vec::new();
    for (schema, path, part) in stored {
        let mut file = read_data(&format!("tests/fixtures/{path}"));
        cases.push(case(schema, path, file.clone()));
        *file.pointer_mut(part).unwrap() = json!(true);
        cases.push(case(schema, "damaged", file));
    }
    let faults = faults(cases);
    assert_eq!(
        faults.lines().map(|line| line.starts_with("damaged: ")).collect::<Vec<_>>(),
        vec![true; stored.len()],
        "{faults}"
    );
}
