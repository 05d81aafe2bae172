//! Edited shaders on the command line: which compiler takes them, what it says, and what does not fit.
#![cfg(unix)]

use std::{
    env, fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use tempfile::TempDir;

use crate::{
    replaying::{GREEN, area},
    support::{Picture, Ran, fixture, rdscope},
};

/// In `vk-quads`, the shaders of the textured quad, which has 24 × 16 pixels.
const VERTEX: u32 = 163;
const FRAGMENT: u32 = 164;
const QUAD_PIXELS: usize = 24 * 16;
const HEAD: &str = "#version 450\nlayout(location = 0) in vec2 uv;\nlayout(location = 0) out vec4 result;\n";
const GREEN_HLSL: &str = "float4 main() : SV_Target { return float4(0, 1, 0, 1); }\n";

/// A user's machine. Its folder is all of the PATH.
struct Machine(TempDir);

impl Machine {
    fn with(programs: &[&str]) -> Self {
        let machine = Self(TempDir::new().unwrap());
        for program in programs {
            let path = env::var_os("PATH").unwrap();
            let installed = env::split_paths(&path).map(|folder| folder.join(program)).find(|it| it.exists());
            symlink(installed.expect(program), machine.0.path().join(program)).unwrap();
        }
        machine
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.0.path().join(name);
        fs::write(&path, contents).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path.display().to_string()
    }

    fn replay(&self, scene: &str, device: &[&str], files: &[(u32, &str, &[u8])]) -> Ran {
        let mut command = rdscope(&["replay", &fixture(scene), "--event", "33"]);
        for (shader, name, contents) in files {
            command.arg("--replace-shader").arg(format!("{shader}={}", self.write(name, contents)));
        }
        command.args(device).arg("--out").arg(self.0.path()).env("PATH", self.0.path()).env_remove("VULKAN_SDK");
        Ran::of(&mut command)
    }

    /// The picture on the Vulkan device, and what was said.
    fn draw(&self, name: &str, fragment: &str) -> (Picture, String) {
        let said = self.replay("vk-quads", &[], &[(FRAGMENT, name, fragment.as_bytes())]).expect(0).stderr;
        (self.picture(), said)
    }

    fn picture(&self) -> Picture {
        Picture::read(&self.0.path().join("33.png"))
    }

    #[track_caller]
    fn assert_refuses(&self, name: &str, fragment: impl AsRef<[u8]>, words: &str) {
        let said =
            self.replay("vk-quads", &["--device", "cpu"], &[(FRAGMENT, name, fragment.as_ref())]).expect(2).stderr;
        assert!(said.contains(words), "{said}");
    }
}

fn spirv(text: &str, stage: &str) -> Vec<u8> {
    let machine = Machine::with(&[]);
    let mut glslang = std::process::Command::new("glslangValidator");
    Ran::of(glslang.args(["-V", "-o", "out", &machine.write(stage, text)]).current_dir(&machine.0)).expect(0);
    fs::read(machine.0.path().join("out")).unwrap()
}

#[test]
fn our_compiler_draws_what_glslang_does() {
    let trial = include_str!("trials/jumps.frag");
    let (ours, our_remarks) = Machine::with(&["spirv-val"]).draw("a.frag", trial);
    let (glslangs, remarks) = Machine::with(&["glslangValidator"]).draw("a.frag", trial);
    assert!(our_remarks.contains("rdscope's own compiler") && remarks.contains("Compiled by glslang"), "{remarks}");
    assert!(ours == glslangs);
    assert!(std::collections::BTreeSet::from_iter(ours.rgba).len() > 200);
}

#[test]
fn an_error_is_on_the_line_that_the_user_sees() {
    let broken = format!("{HEAD}#line 100\n/* one\ntwo */ void main() {{\n  result = missing;\n}}\n");
    for machine in [Machine::with(&[]), Machine::with(&["glslangValidator"])] {
        machine.assert_refuses("a.frag", &broken, "a.frag:7: error: ");
    }
    let broken = b"#version 330\n#line 100\nout vec4 result;\nvoid main() { result = missing; }\n";
    let said = Machine::with(&[]).replay("gl-quads", &["--device", "cpu"], &[(28, "a.frag", broken)]).expect(2).stderr;
    assert!(said.contains("a.frag:4: error: `missing` is not declared"), "{said}");
    let assembly = "OpCapability Shader\n\nOpMemoryModel Logical Nonsense\n";
    for machine in [Machine::with(&[]), Machine::with(&["spirv-as"])] {
        machine.assert_refuses("a.spvasm", assembly, "a.spvasm:3: error: ");
    }
}

#[test]
fn a_missing_tool_is_named() {
    let machine = Machine::with(&[]);
    machine.assert_refuses("a.hlsl", GREEN_HLSL, "it takes `dxc`, which was not found");
    machine.assert_refuses("a.slang", GREEN_HLSL, "github.com/shader-slang/slang");
    let subgroups = format!("{HEAD}void main() {{ result = vec4(subgroupAdd(uv.x)); }}\n");
    machine.assert_refuses(
        "a.frag",
        subgroups,
        "a.frag:4: error: rdscope's own compiler lacks `subgroupAdd`. Put `glslang`",
    );
}

#[test]
fn hlsl_and_slang_go_through_the_users_tools() {
    assert_eq!(area(&Machine::with(&["glslangValidator"]).draw("a.hlsl", GREEN_HLSL).0, GREEN), QUAD_PIXELS);

    // These stand in for compilers that are too large to install. They print as those do, and repeat their flags.
    let machine = Machine::with(&["cp"]);
    let green = machine.write("green", spirv(&format!("{HEAD}void main() {{ result = vec4(0, 1, 0, 1); }}"), "a.frag"));
    machine.write("dxc", format!("#!/bin/sh\necho \"shader.hlsl:1:8: warning: $*\" >&2\ncp {green} output\n"));
    machine.write("slangc", "#!/bin/sh\necho \"shader.slang(2): error 30015: $*\"\necho 'error = 1;'\nexit 1\n");
    let (picture, said) = machine.draw("a.hlsl", GREEN_HLSL);
    assert_eq!(area(&picture, GREEN), QUAD_PIXELS);
    assert!(said.contains("a.hlsl:1: note: -spirv -fspv-target-env=vulkan1.0 -Zi -T ps_6_0 -E main -Fo"), "{said}");
    let flags = "a.slang:2: error: shader.slang -target spirv -profile spirv_1_0 -entry main -stage fragment -o output";
    machine.assert_refuses("a.slang", GREEN_HLSL, flags);
}

#[test]
fn a_source_cannot_name_a_file() {
    let machine = Machine::with(&[]);
    let ran = machine.0.path().join("ran");
    for tool in ["dxc", "slangc", "glslang"] {
        machine.write(tool, format!("#!/bin/sh\necho > {}\n", ran.display()));
    }
    let own = machine.write("own.h", "");
    let attempts = [
        ("a.frag", format!("#include \"{own}\"")),
        ("a.hlsl", format!("# /* */ inc\\\nlude \"{own}\"")),
        ("a.slang", "import own;".into()),
        ("a.slang", "#define JOIN(a, b) a ## b\nJOIN(im, port) own;".into()),
    ];
    for (name, attempt) in attempts {
        machine.assert_refuses(name, format!("// A comment may say include.\n{attempt}\n{GREEN_HLSL}"), ":2: error: `");
    }
    assert!(!ran.exists());
}

#[test]
fn what_does_not_fit_is_refused() {
    let machine = Machine::with(&[]);
    let reading =
        |declaration: &str, colour: &str| format!("{HEAD}{declaration};\nvoid main() {{ result = {colour}; }}");
    let misfits = [
        ("layout(location = 3) in vec4 more", "more", "reads `more` at location 3, which the vertex shader does not"),
        ("layout(binding = 9) uniform sampler2D it", "texture(it, uv)", "`it` at set 0, binding 9, where this stage"),
        ("layout(binding = 1) uniform sampler2D it", "texture(it, uv)", "binding 1 as a sampler2D, and that holds"),
        ("layout(binding = 1) buffer Block { vec4 it; }", "it", "binding 1 as a storage buffer, and that holds"),
        ("layout(push_constant) uniform Block { vec4 it[64]; }", "it[63]", "`Block` has 1024 bytes of push constants"),
    ];
    for (declaration, colour, words) in misfits {
        machine.assert_refuses("a.frag", reading(declaration, colour), words);
    }
    let vertex = spirv("#version 450\nvoid main() { gl_Position = vec4(0); }", "a.vert");
    machine.assert_refuses("a.spv", vertex, "must be a fragment shader");
    machine.assert_refuses(
        "a.dxil",
        include_bytes!("../../fixtures/dxil/flow.dxil"),
        "it is DXIL, and the shader that",
    );

    let sound = spirv(&reading("", "uv.xyxy").replace("\n;", ""), "a.frag");
    machine.assert_refuses("a.spv", &sound[..sound.len() - 8], "its SPIR-V is malformed");
    // The last store's value comes before OpReturn and OpFunctionEnd.
    let stored = sound.len() - 12;
    for (id, words) in [(9999_u32, "uses %9999, which nothing defines"), (1, "has an operand of the wrong type")] {
        machine.assert_refuses("a.spv", [&sound[..stored], &id.to_le_bytes(), &sound[stored + 4..]].concat(), words);
    }
}

#[test]
fn two_edits_add_a_varying_together() {
    let vertex = "#version 450\nlayout(location = 0) in vec2 corner;\nlayout(location = 5) out vec4 paint;
        void main() { paint = vec4(0, 1, 0, 1); gl_Position = vec4(corner - 1, 0, 1); }";
    let fragment = "#version 450\nlayout(location = 5) in vec4 paint;\nlayout(location = 0) out vec4 result;
        void main() { result = paint; }";
    let files = [(VERTEX, "a.vert", vertex.as_bytes()), (FRAGMENT, "a.frag", fragment.as_bytes())];
    let machine = Machine::with(&[]);
    let said = machine.replay("vk-quads", &["--device", "cpu"], &files[..1]).expect(2).stderr;
    assert!(said.contains("the fragment shader reads `uv` at location 0"), "{said}");
    machine.replay("vk-quads", &["--device", "cpu"], &files).expect(0);
    assert_eq!(area(&machine.picture(), GREEN), 32 * 32);
}
