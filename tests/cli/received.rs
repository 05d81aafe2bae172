//! Links and reports as they arrive: inside other text, and changed by mail, chat and Markdown.

use std::{fs, path::Path};

use serde_json::Value;

use crate::{
    files::saved,
    server::client::Sidecar,
    support::{self, fixture, run},
};

fn stored(name: &str) -> String {
    fs::read_to_string(Path::new(&fixture("")).with_file_name("links").join(name)).unwrap().trim().to_owned()
}

fn read(subject: &str) -> Value {
    support::json(&["share", subject, "--base", "https://example.org/"])["summary"].take()
}

fn read_file(bytes: &[u8]) -> Value {
    read(&saved("mail.txt", bytes).1)
}

fn wrapped(text: &str, line_break: &str) -> String {
    let lines: Vec<_> = text.as_bytes().chunks(72).map(|line| str::from_utf8(line).unwrap()).collect();
    lines.join(line_break)
}

fn percent_encoded(text: &str) -> String {
    text.bytes().map(|c| if c.is_ascii_alphanumeric() { char::from(c).into() } else { format!("%{c:02X}") }).collect()
}

fn utf_16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_link_is_found_in_any_text() {
    let link = stored("v1-long.txt");
    assert!(link.contains('_') && link.contains('-'));
    let expected = read(&link);
    let texts = [
        format!("bug #12: {link}"),
        format!("Größer als in #12 („{link}“), oder?"),
        format!("See <{link}>."),
        format!("[{}…]({link})!", &link[..70]),
        format!("On Monday you wrote:\r\n> > {}\r\n\r\nThanks", wrapped(&link, "\r\n> > ")),
        format!("<p>&gt; {}</p>", wrapped(&link, "\n&gt; ")),
        wrapped(&link.replace('=', "=3D"), "=\r\n"),
        wrapped(&link, "\u{200b}"),
        link.replace('_', "\\_").replace('-', "\\-"),
        percent_encoded(&link),
        format!("https://example.org/redirect?url={}&data=1", percent_encoded(&percent_encoded(&link))),
    ];
    for text in texts {
        assert_eq!(read(&text), expected, "{text}");
        assert_eq!(read_file(text.as_bytes()), expected, "{text}");
    }
    assert_eq!(read_file(&utf_16(&link)), expected);
}

#[test]
fn our_own_output_opens() {
    let file = fixture("gl-diagnostics");
    let share = |flags: &[&str]| run(&[&["share", &file, "--base", "https://example.org/"], flags].concat()).stdout;
    let expected = read(&share(&[]));
    for form in ["--markdown", "--json"] {
        assert_eq!(read(&share(&[form])), expected, "{form}");
        assert_eq!(read_file(share(&[form]).as_bytes()), expected, "{form}");
    }
}

#[test]
fn a_report_is_found_in_any_text() {
    let report = stored("v1-report.json");
    let whole = serde_json::from_str::<Value>(&report).unwrap();
    let pretty = format!("{whole:#}");
    let texts = [
        format!("```json\n{report}\n```\n"),
        format!("It fails in {{this}} frame:\r\n\r\n~~~\r\n{pretty}\r\n~~~\r\n\r\nAny idea {{}}?"),
        format!("You wrote:\n> ```\n> {}\n> ```", pretty.replace('\n', "\n> ")),
        format!("```\nlog {{1}}\n```\n```\n{{\"summary\":{},\"rdscope_report\":1}}\n```", whole["summary"]),
        format!("Here: `{report}`."),
    ];
    for text in texts {
        assert_eq!(read(&text), whole["summary"], "{text}");
        assert_eq!(read_file(text.as_bytes()), whole["summary"], "{text}");
    }
    assert_eq!(read_file(&utf_16(&pretty)), whole["summary"]);

    let (_folder, cut) = saved("cut.md", format!("```json\n{}\n```\n", &report[..200]).as_bytes());
    for job in ["share", "--no-open"] {
        assert!(run(&[job, &cut]).expect(2).stderr.contains("cut short"), "{job}");
    }
}

#[test]
fn the_page_is_given_a_report_or_a_link_from_the_command_line() {
    for name in ["v1-report.json", "v1-short.txt"] {
        let text = stored(name);
        let (_folder, path) = saved(name, text.as_bytes());
        let sidecar = Sidecar::start(&[&path]);
        let head = sidecar.head(&format!("GET /capture?token={} HTTP/1.1\r\nHost: localhost", sidecar.token));
        assert!(head.contains(&format!("content-length: {}", text.len())), "{head}");
        assert!(run(&["info", &path]).expect(2).stderr.contains("an rdscope link or report"));
    }

    let link = stored("v1-short.txt");
    let sidecar = Sidecar::start(&[&format!("bug #12: <{}>, thanks", wrapped(&link, "\n> "))]);
    assert_eq!(sidecar.token.split_once('&').unwrap().1, link.split_once('#').unwrap().1);
}
