//! A mistake is shown at its place, with the nearest valid name.

use crate::support::{fixture, run};

fn complaint(filter: &str) -> String {
    let ran = run(&["events", &fixture("vk-quads"), "--device", "cpu", "--where", filter]).expect(2);
    assert_eq!(ran.stdout.len(), 0);
    ran.stderr
}

/// The characters that have carets under them.
fn marked(complaint: &str) -> String {
    let [_, text, carets] = complaint.lines().collect::<Vec<_>>()[..] else { panic!("{complaint}") };
    text.chars().zip(carets.chars()).filter(|&(_, under)| under == '^').map(|(character, _)| character).collect()
}

#[test]
fn a_mistake_has_carets_under_it() {
    let expected = "\
rdscope: there is no field called sampels_passed. Did you mean samples_passed?
  kind == draw and sampels_passed == 0
                   ^^^^^^^^^^^^^^
";
    assert_eq!(complaint("kind == draw and sampels_passed == 0"), expected);

    for (filter, place, words) in [
        ("kind == drwa", "drwa", "Did you mean draw?"),
        ("cull == sideways", "sideways", "one of none, front, back, both"),
        ("vertexes > 3", "vertexes", "Did you mean vertices?"),
        ("marker ~ 'é\t' and samples == 1", "samples", "Did you mean samples_passed?"),
        ("uses == Cheker", "Cheker", "Did you mean Checker?"),
        ("render_pass == WindowPass", "WindowPass", "Did you mean \"Window pass\"?"),
        ("shader == 9414", "9414", "no resource has the ID 9414"),
        ("state.line_widht > 1", "state.line_widht", "Did you mean state.line_width?"),
        ("constant.tnit == 1", "constant.tnit", "Did you mean constant.tint?"),
        ("constants.tint == 1", "constants.tint", "Did you mean constant.tint?"),
        ("gpu_duration > 2MiB", "2MiB", "takes s, ms, us"),
        ("upload > 2Mi", "2Mi", "Did you mean 2MiB?"),
        ("blend or not depth_tset", "depth_tset", "Did you mean depth_test?"),
        ("has textur", "textur", "Did you mean texture?"),
        ("eid in 9..3", "9..3", "runs backwards"),
        ("name > 3", ">", "only numbers"),
        ("kind == draw adn indexed", "adn", "Did you mean and?"),
        ("kind == draw and vertices", "vertices", "is no flag"),
        ("marker == Window pass", "pass", "Quote text with spaces"),
        ("marker == \"Quads", "\"Quads", "never closed"),
        ("(eid == 1", "", "or `)`"),
        ("eid == 1)", ")", "or the end"),
        ("eid ==", "", "expected a value"),
    ] {
        let complaint = complaint(filter);
        assert!(complaint.contains(words), "{complaint}");
        assert_eq!(marked(&complaint), place, "{complaint}");
    }
}

#[test]
fn a_filter_past_a_limit_is_refused_briefly() {
    for (filter, words) in [
        (format!("{}eid == 1", "(".repeat(2000)), "at most 32 deep"),
        (format!("{}eid == 1", "!".repeat(2000)), "at most 32 deep"),
        (["eid == 1"; 65].join(" or "), "at most 64 tests"),
        (format!("name == {}", "é".repeat(3000)), "at most 4096 bytes"),
    ] {
        let complaint = complaint(&filter);
        assert!(complaint.contains(words) && complaint.len() < 1000, "{complaint}");
    }
}

#[test]
fn a_counter_that_the_device_lacks_has_its_reason() {
    assert!(complaint("gpu_duration > 2ms").contains("the cpu device is no GPU"));
}

#[test]
fn a_marker_that_the_frame_lacks_is_only_noted() {
    let ran = run(&["events", &fixture("vk-quads"), "--where", "marker == Texturd"]).expect(0);
    assert_eq!(ran.stderr, "note: no region is called Texturd. Did you mean Textured?\n");
}
