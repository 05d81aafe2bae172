//! The manual's workflow, run on a project of two frames.

#![cfg(unix)]

use std::{env, fs, path::Path, process::Command};

use tempfile::TempDir;

use super::run_in;
use crate::support::{Ran, fixture, rdscope};

const WORKFLOW: &str = include_str!("../../../docs/examples/frames.yml");
const BUDGET: &str = include_str!("../../../docs/examples/budget.toml");

/// Runs a step's script, as GitHub does.
fn step(project: &TempDir, name: &str) -> Ran {
    let (_, script) = WORKFLOW.split_once(&format!("- name: {name}\n")).unwrap().1.split_once("run: |\n").unwrap();
    let script: Vec<_> = script.lines().take_while(|line| line.starts_with("          ")).collect();
    let binary = Path::new(rdscope(&[]).get_program()).canonicalize().unwrap();
    let path = format!("{}:{}", binary.parent().unwrap().display(), env::var("PATH").unwrap());
    let mut shell = Command::new("bash");
    shell.args(["-e", "-c", &script.join("\n")]).current_dir(project);
    Ran::of(shell.env("PATH", path).env("GITHUB_STEP_SUMMARY", project.path().join("step summary")))
}

#[test]
fn the_workflow_passes_another_run_and_fails_one_more_draw() {
    let project = TempDir::new().unwrap();
    let at = |name| project.path().join(name);
    ["ci", "captures"].into_iter().for_each(|folder| fs::create_dir(at(folder)).unwrap());
    fs::write(at("ci/budget.toml"), BUDGET).unwrap();
    fs::copy(fixture("gl-quads"), at("captures/menu.rdc")).unwrap();
    fs::copy(fixture("vk-changes"), at("captures/scene.rdc")).unwrap();
    let pictures = ["--reference", "ci/pictures", "--update-reference"];
    run_in(&project, &[&["check", "captures/menu.rdc", "captures/scene.rdc"], &pictures[..]].concat()).expect(0);
    run_in(&project, &["share", "captures/scene.rdc", "--replay", "--report", "ci/scene.json"]).expect(0);

    for (scene, status, tally) in [("vk-changes-again", 0, "2 passed."), ("vk-changes-draw", 1, "1 passed, 1 failed.")]
    {
        fs::copy(fixture(scene), at("captures/scene.rdc")).unwrap();
        step(&project, "Check the frames").expect(status);
        step(&project, "Compare with the saved report").expect(status);
        assert!(fs::read_to_string(at("step summary")).unwrap().contains(tally));
        assert!(at("results/junit.xml").exists());
        assert_eq!(at("results/scene.difference.png").exists(), status == 1);
    }
}
