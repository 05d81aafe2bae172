//! The verdicts as JUnit XML: a suite for each capture, and a case for each gate.

use std::io;

use quick_xml::{
    Writer,
    events::{BytesDecl, BytesText},
};
use rdc_views::text::printable;

use crate::cli::gates::verdict::{CheckedCapture, CheckedCaptures, Gate, Verdict};

type Xml = Writer<Vec<u8>>;

pub fn document(checked: &CheckedCaptures) -> io::Result<Vec<u8>> {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    xml.write_event(quick_xml::events::Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let counts = counts(&checked.captures);
    xml.create_element("testsuites")
        .with_attribute(("name", "rdscope check"))
        .with_attributes(counts.iter().map(|(name, count)| (*name, count.as_str())))
        .write_inner_content(|xml| checked.captures.iter().try_for_each(|capture| suite(xml, capture)))?;
    let mut bytes = xml.into_inner();
    bytes.push(b'\n');
    Ok(bytes)
}

fn counts(captures: &[CheckedCapture]) -> [(&'static str, String); 3] {
    let sum = |count: fn(&CheckedCapture) -> usize| captures.iter().map(count).sum::<usize>().to_string();
    [
        ("tests", sum(|capture| capture.gates.len())),
        ("failures", sum(|capture| capture.count(Verdict::Failed))),
        ("errors", sum(|capture| capture.count(Verdict::Unchecked))),
    ]
}

fn suite(xml: &mut Xml, capture: &CheckedCapture) -> io::Result<()> {
    let file = plain(&capture.file);
    let counts = counts(std::slice::from_ref(capture));
    xml.create_element("testsuite")
        .with_attribute(("name", file.as_str()))
        .with_attributes(counts.iter().map(|(name, count)| (*name, count.as_str())))
        .with_attribute(("skipped", capture.count(Verdict::Skipped).to_string().as_str()))
        .write_inner_content(|xml| {
            capture.gates.iter().try_for_each(|gate| case(xml, &file, gate))?;
            if !capture.notes.is_empty() {
                let notes: Vec<_> = capture.notes.iter().map(|note| format!("not checked: {}", plain(note))).collect();
                xml.create_element("system-err").write_text_content(BytesText::new(&notes.join("\n")))?;
            }
            Ok(())
        })?;
    Ok(())
}

fn case(xml: &mut Xml, file: &str, gate: &Gate) -> io::Result<()> {
    let lines: Vec<_> = std::iter::once(&gate.message).chain(&gate.details).map(|line| plain(line)).collect();
    let (tag, message) = match gate.verdict {
        Verdict::Passed => ("system-out", None),
        Verdict::Skipped => ("skipped", Some(&lines[0])),
        Verdict::Failed => ("failure", Some(&lines[0])),
        Verdict::Unchecked => ("error", Some(&lines[0])),
    };
    let name = plain(&gate.name);
    xml.create_element("testcase").with_attributes([("classname", file), ("name", &name)]).write_inner_content(
        |xml| {
            let element = xml.create_element(tag).with_attributes(message.map(|message| ("message", message.as_str())));
            element.write_text_content(BytesText::new(&lines.join("\n"))).map(drop)
        },
    )?;
    Ok(())
}

/// XML 1.0 cannot hold most controls, U+FFFE or U+FFFF, even as references. And CI servers take `[[ATTACHMENT|path]]`
/// for the order to publish a file.
fn plain(text: &str) -> String {
    let text = printable(text).to_string();
    text.replace('\u{fffe}', "\\u{fffe}").replace('\u{ffff}', "\\u{ffff}").replace("[[ATTACHMENT|", "[[ATTACHMENT¦")
}
