//! What differs between systems. `cargo xtask test --windows` runs these against the Windows binary too.

mod glx;
mod paths;

use std::{
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
};

use tempfile::TempDir;

use crate::{
    server::client::eventually,
    support::{Ran, is_under_wine, rdscope},
};

#[test]
fn what_a_driver_prints_to_standard_output_garbles_no_message() {
    let folder = TempDir::new().unwrap();
    let (compiler, name) = if is_under_wine() { ("x86_64-w64-mingw32-gcc", "driver.dll") } else { ("cc", "driver.so") };
    let library = folder.path().join(name);
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cli/systems/talkative.c");
    Ran::of(Command::new(compiler).args(["-shared", "-fPIC", source, "-o"]).arg(&library)).expect(0);

    let mut devices = rdscope(&["devices", "--json"]);
    if is_under_wine() {
        devices.env("GLUTIN_WGL_OPENGL_DLL", paths::spelt(&library));
    } else {
        // The Vulkan loader opens whatever a manifest names.
        let manifest = folder.path().join("driver.json");
        let driver = serde_json::json!({ "library_path": library, "api_version": "1.3.0" });
        std::fs::write(&manifest, serde_json::json!({ "file_format_version": "1.0.0", "ICD": driver }).to_string())
            .unwrap();
        devices.env("VK_DRIVER_FILES", manifest);
    }
    let ran = Ran::of(&mut devices).expect(0);
    assert_eq!(ran.json().as_array().unwrap().last().unwrap()["name"], "cpu");
    assert!(ran.stderr.contains("printed to descriptor 1"), "{}", ran.stderr);
    assert_eq!(ran.stderr.contains("printed to the Win32 handle"), is_under_wine(), "{}", ran.stderr);
}

/// Under `script`, Wine gives the program a console of its own, as Explorer does.
#[test]
fn an_error_waits_for_its_reader_only_where_the_console_would_close() {
    for (args, waits) in [("missing.rdc", true), ("one.rdc two.rdc", true), ("info missing.rdc", false)] {
        let mut terminal = Command::new("script");
        terminal.args(["-qec", &format!("exec \"$PROGRAM\" {args}"), "/dev/null"]).env("SHELL", "/bin/sh");
        terminal.env("PROGRAM", rdscope(&[]).get_program()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut terminal = terminal.spawn().unwrap();
        let screen = BufReader::new(terminal.stdout.as_mut().unwrap());
        let is_prompted = screen.lines().any(|line| line.unwrap().contains("Enter"));
        assert_eq!(is_prompted, waits && is_under_wine(), "{args}");
        if is_prompted {
            // Wine loses a key that comes before the program reads. A write fails only once the program has ended.
            eventually(|| {
                _ = terminal.stdin.as_mut().unwrap().write_all(b"\r");
                terminal.try_wait().unwrap().is_some()
            });
        }
        assert_eq!(terminal.wait().unwrap().code(), Some(2), "{args}");
    }
}
