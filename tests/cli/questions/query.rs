//! `rdscope query`

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use serde_json::{Value, json};

use super::{command, json, refuses, run};

#[test]
fn a_query_has_the_answer_that_its_command_prints() {
    let mut report = json("state @vk-quads --event 26");
    let constants = report.as_object_mut().unwrap().remove("constants").unwrap();
    assert_eq!(json(r#"query @vk-quads state.pipeline {"eid":26}"#), report);
    assert_eq!(json(r#"query @vk-quads state.constants {"at":{"eid":26}}"#), constants);
    assert_eq!(json("query @vk-quads statistics.totals {}"), json("statistics @vk-quads"));
    assert_eq!(run("query --list").expect(0).stdout.lines().count(), rdc_session::queries::names().len());
}

#[test]
fn a_query_reads_the_bytes_that_the_gpu_wrote_under_replay() {
    let counts = |flag| {
        let answer = json(&format!(r#"query @gl-trials state.constants {{"at":{{"eid":227}}}}{flag}"#));
        answer[1]["blocks"][0]["constants"][0]["text"].clone()
    };
    assert_eq!([counts(""), counts(" --replay")], ["0, 9", "64, 9"]);
}

#[test]
fn a_bad_query_is_refused_with_its_cause() {
    refuses("query @vk-quads state.pipelin", "The nearest is state.pipeline");
    refuses("query @vk-quads state.pipeline", "state.pipeline: missing field `eid`");
    refuses("query @vk-quads state.pipeline {eid}", "not JSON");
}

#[test]
fn each_line_is_answered_before_the_next_is_read_and_a_bad_one_costs_only_itself() {
    let mut query = command("query @vk-quads");
    let mut child = query.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut requests, mut responses) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut ask = |line: &str| -> Value {
        writeln!(requests, "{line}").unwrap();
        serde_json::from_str(&responses.next().unwrap().unwrap()).unwrap()
    };
    assert!(ask("what?")["error"].as_str().unwrap().contains("a line must be"));
    let misspelt = ask(r#"{"id": 7, "query": "shaders.bound", "inputs": {"eid": 26}}"#);
    assert!(misspelt["id"] == 7 && misspelt["error"].as_str().unwrap().contains("`inputs`"), "{misspelt}");
    let answered = ask(r#"{"id": "a", "query": "shaders.bound", "input": {"eid": 26}}"#);
    assert_eq!([&answered["id"], &answered["answer"][1]["resource"]], [&json!("a"), &json!(164)]);
    drop(requests);
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn a_misspelt_key_is_refused() {
    refuses(r#"query @gl-quads filter.find {"filtr":"kind==draw","rows":{"start":0,"end":9}}"#, "no `filtr`");
}
