//! Cuts an answer to the size that its call allows, and says how to get the rest.

use std::ops::Range;

use rdc_views::text::PrintableJson;
use serde::{Serialize, Serializer, ser::SerializeMap};
use serde_json::Value;

use super::answer::{Answer, Fields, Row};

pub const DEFAULT_BYTES: usize = 20_000;
pub const LEAST_BYTES: usize = 2_000;
pub const MOST_BYTES: usize = 1_000_000;
/// For `more`, the count of rows, and the protocol's own words around the text.
const RESERVE: usize = 500;
/// Hardly any row is shorter.
const SHORT_ROW: usize = 8;
const SHORTENED: &str = "Values that end in … were shortened: a larger `max_bytes` gives more of them.";

#[derive(Clone, Copy)]
pub struct Page {
    pub from: usize,
    pub max_bytes: usize,
}

#[derive(Serialize)]
struct Envelope<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
    #[serde(skip_serializing_if = "Data::is_empty")]
    capture_data: Data<'a>,
    #[serde(skip_serializing_if = "String::is_empty")]
    more: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<&'a str>,
}

struct Data<'a> {
    head: Fields,
    rows: Option<(&'a str, Vec<Row>)>,
}

impl Page {
    /// The rows that it can hold at most.
    pub fn window(self) -> Range<usize> {
        self.from..self.from.saturating_add(self.max_bytes / SHORT_ROW)
    }

    /// The same, as queries take it.
    pub fn narrow_window(self) -> Range<u32> {
        let [start, end] = [self.from, self.window().end].map(|row| row.try_into().unwrap_or(u32::MAX));
        start..end
    }

    pub fn of_answer(self, answer: &Answer, notes: &[String], link: &str) -> String {
        let room = self.max_bytes.saturating_sub(RESERVE + size(&(answer.hint, link)));
        let head = if self.from == 0 { answer.head.clone() } else { Fields::new() };
        let mut head = head.with("notes", notes);
        let mut is_shortened = shorten(&mut head, if answer.rows.is_some() { room / 2 } else { room });
        let mut more = Vec::new();
        let rows = answer.rows.as_ref().map(|rows| {
            let rest = rows.items.get(self.from.saturating_sub(rows.first)..).unwrap_or_default();
            let (taken, is_row_shortened) = take_rows(rest, room.saturating_sub(size(&head)));
            is_shortened |= is_row_shortened;
            let next = self.from + taken.len();
            if next < rows.total {
                let (name, total) = (rows.name, rows.total);
                more.push(format!(
                    "There are {total} {name}. For the next ones, repeat this call with \"from\": {next}."
                ));
            } else if taken.is_empty() && self.from > 0 {
                more.push(format!("`from` is past the end: there are {} {}.", rows.total, rows.name));
            }
            head.0.push(("total".into(), rows.total.into()));
            (rows.name, taken)
        });
        more.extend(is_shortened.then(|| SHORTENED.into()));
        let capture_data = Data { head, rows };
        text(&Envelope { error: None, capture_data, more: more.join(" "), hint: answer.hint, link: Some(link) })
    }

    /// `remedy` is in rdscope's words and the caller's alone. `details` can quote the capture.
    pub fn of_error(self, remedy: &str, mut details: Fields) -> String {
        let room = (self.max_bytes - RESERVE) / 2;
        let mut remedy = Row::Line(remedy.into());
        shorten_row(&mut remedy, room);
        shorten(&mut details, room);
        let error = if let Row::Line(line) = &remedy { Some(line.as_str()) } else { None };
        text(&Envelope {
            error,
            capture_data: Data { head: details, rows: None },
            more: "".into(),
            hint: None,
            link: None,
        })
    }
}

impl Data<'_> {
    fn is_empty(&self) -> bool {
        self.head.0.is_empty() && self.rows.is_none()
    }
}

impl Serialize for Data<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.head.0.iter().try_for_each(|(name, value)| map.serialize_entry(name, value))?;
        self.rows.iter().try_for_each(|(name, rows)| map.serialize_entry(name, rows))?;
        map.end()
    }
}

/// As many as fit. A first row that is too long is shortened, so that every page advances.
fn take_rows(rows: &[Row], mut room: usize) -> (Vec<Row>, bool) {
    let mut taken = Vec::new();
    for row in rows {
        let Some(left) = room.checked_sub(size(row) + 1) else { break };
        room = left;
        taken.push(row.clone());
    }
    match rows.first() {
        Some(first) if taken.is_empty() => {
            shorten_row(taken.push_mut(first.clone()), room);
            (taken, true)
        }
        _ => (taken, false),
    }
}

fn shorten_row(row: &mut Row, room: usize) {
    match row {
        Row::Record(fields) => _ = shorten(fields, room),
        Row::Line(line) => {
            while size(line) > room && line.len() > SHORT_ROW {
                cut_text(line, line.len().min(room) * 3 / 4);
            }
        }
    }
}

/// Cuts the longest texts and lists until the whole fits. Gives whether it had to.
fn shorten(fields: &mut Fields, room: usize) -> bool {
    let mut limit = room;
    let is_too_long = size(fields) > room;
    while size(fields) > room && !fields.0.is_empty() {
        limit = limit * 3 / 4;
        if limit < SHORT_ROW {
            fields.0.pop();
        } else {
            fields.0.iter_mut().for_each(|(_, value)| cut_value(value, limit));
        }
    }
    is_too_long
}

fn cut_value(value: &mut Value, bytes: usize) {
    match value {
        Value::String(text) => cut_text(text, bytes),
        Value::Array(items) => {
            let most = bytes / SHORT_ROW;
            if items.len() > most + 1 {
                items.splice(most.., ["…".into()]);
            }
            items.iter_mut().for_each(|item| cut_value(item, bytes));
        }
        Value::Object(fields) => fields.values_mut().for_each(|value| cut_value(value, bytes)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

fn cut_text(text: &mut String, bytes: usize) {
    if text.len() > bytes {
        text.replace_range(text.floor_char_boundary(bytes.saturating_sub('…'.len_utf8())).., "…");
    }
}

fn text(value: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    serde_json::to_writer(PrintableJson(&mut bytes), value).expect("its keys are text, and memory takes any write");
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

/// The bytes that it takes in a message, where its JSON is itself a JSON string.
fn size(value: &impl Serialize) -> usize {
    let text = text(value);
    text.len() + text.matches(['"', '\\']).count()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn page(answer: &Answer, from: usize) -> Value {
        let text = Page { from, max_bytes: LEAST_BYTES }.of_answer(answer, &[], "http://127.0.0.1:1/");
        assert!(json!(text).to_string().len() <= LEAST_BYTES, "{text}");
        serde_json::from_str(&text).unwrap()
    }

    #[test]
    fn pages_hold_every_row_once_and_name_the_next() {
        let lines: Vec<_> = (0..500).map(|number| format!("\"{number}\" \u{202e}é")).collect();
        let answer = Answer::new("event", Fields::new().with("eid", 1)).rows("lines", lines.clone());
        let mut seen = Vec::new();
        loop {
            let page = page(&answer, seen.len());
            seen.extend(page["capture_data"]["lines"].as_array().unwrap().iter().cloned());
            let Some(more) = page["more"].as_str() else { break };
            assert!(more.ends_with(&format!("\"from\": {}.", seen.len())), "{more}");
        }
        assert_eq!(json!(seen), json!(lines));
        assert_eq!(page(&answer, 900)["more"], "`from` is past the end: there are 500 lines.");
    }

    #[test]
    fn what_is_too_long_for_a_page_is_shortened_and_says_so() {
        let long = "\u{1}ü\"".repeat(50_000);
        let head = Fields::new().with("name", &long).with("events", vec![vec![7; 300]; 300]);
        for row in [Row::Line(long.clone()), Row::Record(head.clone())] {
            let page = page(&Answer::new("event", head.clone()).rows("rows", [row.clone(), row]), 0);
            assert!(page["capture_data"]["name"].as_str().unwrap().ends_with('…'));
            assert_eq!(page["capture_data"]["rows"].as_array().unwrap().len(), 1);
            assert!(page["more"].as_str().unwrap().ends_with(SHORTENED));
        }
    }
}
