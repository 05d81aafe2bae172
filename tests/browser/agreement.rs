//! The page and the commands give the same answers: without a sidecar those of the plain commands, and with one those
//! of `--replay`.

use std::fs;

use serde_json::Value;

use crate::{
    harness::Page,
    support::{fixture, json, run},
};

struct Clients {
    page: Page,
    scene: &'static str,
    flags: &'static [&'static str],
}

impl Clients {
    fn without_replay(scene: &'static str) -> Self {
        Self { page: Page::with_capture(scene), scene, flags: &[] }
    }

    fn with_replay(scene: &'static str) -> Self {
        let page = Page::with_replay(scene);
        // The overview names the driver once the frame is settled.
        page.wait_for_text(".panel.overview", "It runs on the CPU");
        page.settle();
        Self { page, scene, flags: &["--replay"] }
    }

    fn command(&self, command: &str, flags: &[&str]) -> Value {
        json(&[&[command, &fixture(self.scene)], flags, self.flags].concat())
    }

    fn agree_on_counts(&self) {
        let info = self.command("info", &[]);
        let sign = if info["provisional"] == true { "≥" } else { "" };
        let expected = ["events", "draws"].map(|key| format!("{sign}{}", info["counts"][key]));
        assert_eq!(self.page.texts(".tiles strong")[..2], expected);
    }

    /// The list is virtual, so this compares its end, where the IDs depend on replay.
    fn agree_on_the_last_events(&self) {
        const COMPARED: usize = 12;
        let events = self.command("events", &["--all"]);
        let events = events.as_array().unwrap();
        let row = |event: &Value| {
            let sign = if event["provisional"] == true { "≥" } else { "" };
            format!("{sign}{} {}", event["eid"], event["name"].as_str().unwrap())
        };
        let expected: Vec<_> = events[events.len() - COMPARED..].iter().map(row).collect();

        self.page.choose("[aria-label=Show]", "All calls");
        self.page.select_event(1);
        self.page.select_event(events.len() as u32);
        for row in expected {
            let shown = "row => `${row.firstElementChild?.textContent} ${row.querySelector('.name')?.textContent}`";
            let rows = format!("[...document.querySelectorAll('.navigator .rows .row')].map({shown})");
            self.page.wait_until(&format!("{rows}.includes({})", Value::from(row)));
        }
    }

    fn agree_on_fields(&self, eid: u32, call: &str) {
        let id = eid.to_string();
        let path = fixture(self.scene);
        let export = run(&[&["export", &path, "--format", "json", "--events", &id], self.flags].concat()).expect(0);
        let chunk = &export.json()["chunks"][0];
        assert_eq!(chunk["name"], call);

        self.page.select_event(eid);
        self.page.show_panel("Event");
        self.page.wait_for_text(".heading", &format!("Chunk {} ·", chunk["index"]));
        for field in chunk["fields"].as_array().unwrap().iter().filter(|field| field["hidden"] != true) {
            let name = field["name"].as_str().unwrap();
            let text = if field["kind"] == "uint" { format!("{name} {}", field["value"]) } else { name.into() };
            self.page.wait_for_text("[aria-label=Fields] .row", &text);
        }

        self.page.click_text(".top button", "Export");
        self.page.click_text("dialog button", "JSON");
        self.page.fill("dialog [aria-label=First]", &id);
        self.page.fill("dialog [aria-label=Last]", &id);
        self.page.click_text("dialog button", "Download");
        assert_eq!(fs::read_to_string(self.page.downloaded(".json")).unwrap(), export.stdout);
        self.page.press("Escape");
    }

    fn agree_on_state(&self, eid: u32) {
        let state = self.command("state", &["--event", &eid.to_string()]);
        let listed = |list: &'static str| {
            state["sections"].as_array().unwrap().iter().flat_map(move |section| section[list].as_array().unwrap())
        };
        let text = |row: &Value| {
            let words = [&row["name"], &row["shader_name"], &row["resource"]["name"], &row["value"]];
            let mut words: Vec<_> = words.into_iter().filter_map(Value::as_str).map(String::from).collect();
            words.extend(row["was"].as_str().map(|was| format!("was {was}")));
            words.join(" ").split_whitespace().collect::<Vec<_>>().join(" ")
        };
        let set_by = |row: &Value| row["set_by"]["eid"].as_u64().map_or("start".into(), |eid| eid.to_string());
        let used = listed("rows").filter(|row| row["unused"] == false);
        let mut expected: Vec<_> = used.map(|row| format!("{} {}", text(row), set_by(row))).collect();
        expected.extend(listed("removed").map(text));

        self.page.select_event(eid);
        self.page.show_panel("State");
        self.page.wait_for_text(".state .compared", &format!("event {}", state["compared_with"]));
        let mut shown = self.page.texts(".state tbody tr");
        // The page lays its sections out in an order of its own.
        shown.sort();
        expected.sort();
        assert_eq!(shown, expected);
    }

    fn agree_after_the_indirect_draw(&self, eid: u32, call: &str) {
        self.agree_on_counts();
        self.agree_on_the_last_events();
        self.agree_on_state(eid);
        self.agree_on_fields(eid, call);
    }

    fn agree_on_a_constant(&self, eid: u32, value: &str) {
        let state = self.command("state", &["--event", &eid.to_string()]);
        assert_eq!(state["constants"][1]["blocks"][0]["constants"][0]["text"], value);
        self.page.select_event(eid);
        self.page.show_panel("Shaders");
        self.page.wait_for_text(".constants .value", value);
    }
}

#[test]
fn without_a_sidecar_the_page_agrees_with_the_plain_commands() {
    Clients::without_replay("vk-indirect").agree_after_the_indirect_draw(86, "vkCmdEndRenderPass");
    Clients::without_replay("gl-multidraw").agree_after_the_indirect_draw(73, "glBindBuffer");
}

#[test]
fn with_a_sidecar_the_page_agrees_with_the_commands_that_replay() {
    Clients::with_replay("vk-indirect").agree_after_the_indirect_draw(86, "vkCmdDrawIndirectCount");
    Clients::with_replay("gl-multidraw").agree_after_the_indirect_draw(73, "glMultiDrawArraysIndirectCountARB");
}

#[test]
fn both_read_a_constant_that_the_gpu_wrote_from_replay() {
    Clients::without_replay("gl-trials").agree_on_a_constant(227, "0, 9");
    Clients::with_replay("gl-trials").agree_on_a_constant(227, "64, 9");
}
