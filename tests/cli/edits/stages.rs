//! Our compiler on the stages and descriptors that no scene has, held to `spirv-val` and to what glslang declares.

use std::{collections::BTreeSet, fs, process::Command};

use rdc_shader::{Entry, Language, disassembly::disassemble};
use tempfile::TempDir;

use super::recompiling::assert_valid;
use crate::support::Ran;

const TRIALS: [(&str, &str); 4] = [
    ("patch.tesc", include_str!("trials/patch.tesc")),
    ("patch.tese", include_str!("trials/patch.tese")),
    ("layers.geom", include_str!("trials/layers.geom")),
    ("bindless.frag", include_str!("trials/bindless.frag")),
];

const KEPT: [&str; 3] = ["OpExecutionMode ", "OpExtension ", "NonUniformIndexing"];

/// Its modes, extensions and bindings, and which arrays it indexes non-uniformly.
fn declarations(code: &[u8]) -> BTreeSet<String> {
    let text = disassemble(code).unwrap();
    let lines = text.lines().filter(|line| KEPT.iter().any(|part| line.contains(part)));
    let resources = rdc_shader::reflect(Language::Spirv, code, &Entry::default()).resources.into_iter();
    let resources = resources.map(|it| format!("{:?}", (it.kind, it.set, it.binding, it.count, it.texture)));
    lines.map(String::from).chain(resources).collect()
}

#[test]
fn each_stage_is_valid_and_declares_what_glslangs_does() {
    let folder = TempDir::new().unwrap();
    for (name, text) in TRIALS {
        fs::write(folder.path().join(name), text).unwrap();
        Ran::of(Command::new("glslangValidator").args(["-V", "-o", "a.spv", name]).current_dir(&folder)).expect(0);
        let glslangs = fs::read(folder.path().join("a.spv")).unwrap();
        let entry = Entry { stage: rdc_shader::stage(Language::Spirv, &glslangs), ..Entry::default() };
        let ours = rdc_compiler::compile_glsl(text, &entry).unwrap().spirv;
        assert_valid(&ours);
        assert_eq!(declarations(&ours), declarations(&glslangs), "{name}");
    }
}
