//! GL through GLX, as on a driver that has no EGL devices.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use tempfile::TempDir;

use crate::{
    replaying::{CYAN, events, replay},
    support::{Picture, Ran, fixture, json, rdscope},
};

struct XServer {
    process: Child,
    display: String,
}

impl XServer {
    fn start() -> Self {
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"]).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = server.spawn().expect("Xvfb is missing: `cargo xtask test` installs it");
        let number = BufReader::new(process.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { process, display: format!(":{number}") }
    }

    fn run_without_egl(&self, mut command: Command) -> Ran {
        Ran::of(command.env("DISPLAY", &self.display).env("__EGL_VENDOR_LIBRARY_FILENAMES", "none")).expect(0)
    }
}

impl Drop for XServer {
    fn drop(&mut self) {
        // Unlike `kill`, this lets it remove its socket.
        _ = Command::new("sh").args(["-c", &format!("kill {}", self.process.id())]).status();
        _ = self.process.wait();
    }
}

#[test]
fn gl_and_gles_give_the_pictures_that_egl_gives() {
    let server = XServer::start();
    for scene in ["gl-quads", "gles-quads", "gles-sampling"] {
        let (last, [by_egl, by_glx]) = (*events(scene).last().unwrap(), [(); 2].map(|()| TempDir::new().unwrap()));
        let command = |out| replay(&fixture(scene), &[last], &["--device", "llvmpipe"], out);
        Ran::of(&mut command(&by_egl)).expect(0);
        let report = server.run_without_egl(command(&by_glx)).stdout;
        assert_eq!(report.contains("stands in for OpenGL ES"), scene.starts_with("gles"), "{report}");
        let picture = |out: &TempDir| Picture::read(&out.path().join(format!("{last}.png")));
        assert!(picture(&by_glx) == picture(&by_egl), "{scene}");
    }

    let rows = server.run_without_egl(rdscope(&["counters", &fixture("gl-quads"), "--repeats", "1", "--json"])).json();
    let samples = rows.as_array().unwrap().iter().filter_map(|row| row["counters"]["samples_passed"].as_u64());
    assert_eq!(samples.collect::<Vec<_>>(), [256, 384, 192]);
}

#[test]
fn es_shaders_that_name_no_version_stay_es_and_keep_their_lines() {
    let (server, folder) = (XServer::start(), TempDir::new().unwrap());
    let vertex = "attribute vec2 corner;\nvoid main() { gl_Position = vec4(corner * 2.0 - 1.0, 0, 1); }";
    let fragment =
        "precision mediump float;\nvoid main() { gl_FragColor = vec4(0, __VERSION__ == 100, __LINE__ == 2, 1); }";
    let mut command = replay(&fixture("gles-quads"), &[13], &["--device", "llvmpipe"], &folder);
    for (stage, source) in [("vertex", vertex), ("fragment", fragment)] {
        let id = &json(&["shader", &fixture("gles-quads"), "--event", "13", "--stage", stage])["shader"];
        let file = folder.path().join(format!("{stage}.glsl"));
        fs::write(&file, source).unwrap();
        command.args(["--replace-shader", &format!("{id}={}", file.display())]);
    }
    server.run_without_egl(command);
    assert_eq!(Picture::read(&folder.path().join("13.png")).rgb(10, 10), CYAN);
}
