//! GL through GLX, as on a driver that has no EGL devices.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use tempfile::TempDir;

use crate::{
    replaying::{events, pictures, replay},
    support::{Picture, Ran, fixture, rdscope},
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
        let (last, out) = (*events(scene).last().unwrap(), TempDir::new().unwrap());
        let report = server.run_without_egl(replay(&fixture(scene), &[last], &["--device", "llvmpipe"], &out));
        assert_eq!(report.stdout.contains("stands in for OpenGL ES"), scene.starts_with("gles"), "{}", report.stdout);
        assert!([Picture::read(&out.path().join(format!("{last}.png")))] == pictures(scene, [last], &[]), "{scene}");
    }

    let rows = server.run_without_egl(rdscope(&["counters", &fixture("gl-quads"), "--repeats", "1", "--json"])).json();
    let samples = rows.as_array().unwrap().iter().filter_map(|row| row["counters"]["samples_passed"].as_u64());
    assert_eq!(samples.collect::<Vec<_>>(), [256, 384, 192]);
}
