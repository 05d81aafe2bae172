//! A notebook as Markdown, for a bug report. It ends with the notebook's JSON, so it can be imported too.

use super::{Located, Note, Notebook};
use crate::{share::code, text::printable};

impl Notebook {
    /// `located` are its subjects, in the order wanted. Text from the capture is set as code, and the user's own is
    /// escaped, so that both stay text.
    pub fn markdown(&self, located: &[Located]) -> String {
        let title = format!("## Notes on {}", code(self.capture_name.as_ref().unwrap_or(&self.capture)));
        let notes = located.iter().flat_map(|located| paragraphs(located, &self.get(located.subject)));
        let json = format!("<details><summary>For rdscope</summary>\n\n```json\n{}```\n\n</details>\n", self.json());
        [title].into_iter().chain(notes).chain([json]).collect::<Vec<_>>().join("\n\n")
    }
}

fn paragraphs(located: &Located, note: &Note) -> impl Iterator<Item = String> + use<> {
    let star = if note.is_bookmark { "★ " } else { "" };
    let event = located.event.as_ref();
    let number = event.map(|event| format!("Event {}: ", event.number())).unwrap_or_default();
    let name = Some(note.label()).filter(|name| !name.is_empty());
    let lines: Vec<_> = note.text.trim().lines().map(|line| format!("> {}", escaped(line))).collect();
    let paragraphs = [
        Some(format!("### {star}{number}{}", code(&located.title()))),
        name.map(|name| format!("**{}**", escaped(&name))),
        event.filter(|event| !event.markers.is_empty()).map(|event| format!("In {}", code(&event.path()))),
        located.caveat().map(String::from),
        // Two spaces keep the line break.
        (!lines.is_empty()).then(|| lines.join("  \n")),
    ];
    paragraphs.into_iter().flatten()
}

fn escaped(line: &str) -> String {
    let mut out = String::new();
    for letter in printable(&line.replace('\t', "    ")).to_string().chars() {
        if r"\`*_[]<>#|~&$".contains(letter) {
            out.push('\\');
        }
        out.push(letter);
    }
    out
}
