//! The guess at a window's earlier pixels, and its switch.

use rdc_protocol::{Command, Reply};
use tempfile::TempDir;

use crate::{
    replaying::{GREEN, RED, area, replay},
    server::client::Sidecar,
    support::{Picture, Ran, fixture},
};

/// The draw of the red square, which comes before that of the green one.
const FIRST_DRAW: u32 = 6;
const DEVICES: [&[&str]; 2] = [&[], &["--device", "cpu"]];

/// The red and green pixels after the first draw, and replay's one note.
fn first_draw(args: &[&str]) -> ([usize; 2], String) {
    let out = TempDir::new().unwrap();
    let report = Ran::of(&mut replay(&fixture("gl-piecemeal"), &[FIRST_DRAW], args, &out)).expect(0).json();
    let [note] = &report["notes"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!(note["kind"], "pixels");
    let picture = Picture::read(&out.path().join(format!("{FIRST_DRAW}.png")));
    ([RED, GREEN].map(|colour| area(&picture, colour)), note["text"].as_str().unwrap().into())
}

#[test]
fn a_window_that_is_drawn_over_starts_from_the_frames_end() {
    for device in DEVICES {
        let (areas, note) = first_draw(device);
        assert_eq!(areas, [256, 256]);
        assert!(note.contains("replay guesses") && note.contains("--no-window-guess"), "{note}");
    }
}

#[test]
fn a_flag_turns_the_guess_off() {
    for device in DEVICES {
        let (areas, note) = first_draw(&[device, &["--no-window-guess"]].concat());
        assert_eq!(areas, [256, 0]);
        assert!(note.contains("the window starts blank"), "{note}");
    }
}

#[test]
fn a_client_chooses_for_the_captures_that_it_opens_later() {
    let sidecar = Sidecar::start(&[]);
    let mut client = sidecar.connect();
    for (enabled, colour) in [(false, [0; 3]), (true, GREEN)] {
        assert_eq!(client.ask(Command::SetWindowGuess { enabled }), Reply::Done);
        client.open("gl-piecemeal");
        assert_eq!(client.pixel(FIRST_DRAW, 40, 40), colour);
    }
}
