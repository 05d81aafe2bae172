//! What the command-line and browser tests share.

// Each test binary uses its own part of this.
#![allow(dead_code)]

pub mod agent;
pub mod dxbc;

use std::{
    env,
    fs::File,
    io::BufReader,
    path::{Path, PathBuf},
    process::{Command, Output},
};

/// How `xxhsum` ends for the vertices under "Bytes" in `gl-details-changes`, and in its `-all`.
pub const VERTEX_HASHES: [&str; 2] = ["06894866", "e48aa842"];

/// The path of `tests/fixtures/NAME.rdc`.
pub fn fixture(name: &str) -> String {
    format!("{}/../../tests/fixtures/{name}.rdc", env!("CARGO_MANIFEST_DIR"))
}

/// The path of `tests/fixtures/archives/NAME`.
pub fn archive(name: &str) -> String {
    fixture("").replace("/.rdc", &format!("/archives/{name}"))
}

/// The binary that `RDSCOPE` names, or else the one that cargo built beside this test's `deps` folder.
fn binary() -> PathBuf {
    let beside = || env::current_exe().unwrap().with_file_name(format!("../rdscope{}", env::consts::EXE_SUFFIX));
    env::var_os("RDSCOPE").map_or_else(beside, PathBuf::from)
}

pub fn rdscope(args: &[&str]) -> Command {
    let mut command = Command::new(binary());
    command.args(args);
    command
}

/// Whether the binary is the Windows one, as in `cargo xtask test --windows`.
pub fn is_under_wine() -> bool {
    env::var_os("RDSCOPE_WINE_PROGRAM").is_some()
}

/// A path that the binary gave, for the test to open.
pub fn local(path: &str) -> String {
    if is_under_wine() { path.trim_start_matches("Z:").replace('\\', "/") } else { path.into() }
}

/// Hides every Vulkan and GL driver from a command.
pub fn hide_drivers(command: &mut Command) -> &mut Command {
    let names = ["VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES", "GLUTIN_WGL_OPENGL_DLL"];
    command.envs(names.map(|name| (name, "/nonexistent"))).env_remove("DISPLAY")
}

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: status.code().expect("a signal ended it"), stdout: text(stdout), stderr: text(stderr) }
    }

    #[track_caller]
    pub fn expect(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

pub fn run(args: &[&str]) -> Ran {
    Ran::of(&mut rdscope(args))
}

/// The output of a run that must succeed.
#[track_caller]
pub fn json(args: &[&str]) -> serde_json::Value {
    Ran::of(rdscope(args).arg("--json")).expect(0).json()
}

#[derive(Debug, PartialEq)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub rgba: Vec<[u8; 4]>,
}

impl Picture {
    pub fn read(path: &Path) -> Self {
        let mut reader = png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut bytes).unwrap();
        assert_eq!((info.color_type, info.bit_depth), (png::ColorType::Rgba, png::BitDepth::Eight));
        Self { width: info.width, height: info.height, rgba: bytes.as_chunks().0.to_vec() }
    }

    pub fn rgb(&self, x: u32, y: u32) -> [u8; 3] {
        let [r, g, b, _] = self.rgba[(y * self.width + x) as usize];
        [r, g, b]
    }
}
