//! The text of a finding's file, in which all that comes from the capture or the user is escaped.

use html_escape::{encode_double_quoted_attribute, encode_text};
use rdc_protocol::Note;
use rdc_views::notes::LocatedEvent;

use super::evidence::Exhibit;
use crate::{panels::edits, prelude::*, sidecar::Status};

const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";
const OWN_STYLE: &str = include_str!("finding.css");
const LONGEST_TITLE: usize = 80;

pub struct Finding {
    pub session: Session,
    pub note: String,
    pub event: Option<LocatedEvent>,
    /// It opens the same view in rdscope.
    pub link: String,
    pub exhibits: Vec<Exhibit>,
    pub style_sheet: Rc<str>,
}

impl Finding {
    pub fn html(&self) -> String {
        let title = escaped(&self.title());
        let note = encode_text(self.note.trim());
        let facts: String =
            self.facts().iter().map(|(name, html)| format!("<dt>{name}</dt><dd>{html}</dd>\n")).collect();
        let exhibits: String = self.exhibits.iter().map(exhibit).collect();
        let Self { style_sheet, .. } = self;
        let theme = theme();
        format!(
            r#"<!doctype html>
<html lang="en" data-theme="{theme}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>{title}</title>
<style>
{style_sheet}
{OWN_STYLE}</style>
</head>
<body class="finding">
<header>
<h1>{title}</h1>
<p class="finding-note">{note}</p>
<dl class="facts">
{facts}</dl>
</header>
<main>
{exhibits}</main>
</body>
</html>
"#
        )
    }

    /// The name of an archive's member has its folders, which are left out.
    fn capture_name(&self) -> String {
        self.session.name.with(|name| name.rsplit(['/', '\\']).next().unwrap_or_default().to_owned())
    }

    fn title(&self) -> String {
        let name: String = self.capture_name().chars().take(LONGEST_TITLE).collect();
        let event = self.event.as_ref().map(|event| format!(", event {}", event.number())).unwrap_or_default();
        format!("Finding in {name}{event}")
    }

    /// Each fact's name, and its value as HTML.
    fn facts(&self) -> Vec<(&'static str, String)> {
        let session = self.session;
        let event = self.event.as_ref();
        let capture = format!("{}, {}", self.capture_name(), session.api.get_clone());
        let replay_notes: Vec<_> = session.replay.notes.get_clone().iter().map(replay_note).collect();
        let link = format!("<a href=\"{}\">Open this view in rdscope</a>", encode_double_quoted_attribute(&self.link));
        let facts = [
            ("Capture", Some(escaped(&capture))),
            ("Fingerprint", Some(escaped(&session.fingerprint.get_clone()))),
            ("Event", event.map(|event| escaped(&format!("{} {}", event.number(), event.name)))),
            ("Markers", event.filter(|event| !event.markers.is_empty()).map(|event| escaped(&event.path()))),
            ("Replay", Some(escaped(&replay(session.replay.status.get_clone())))),
            ("Replay's notes", (!replay_notes.is_empty()).then(|| replay_notes.join("<br>"))),
            ("Edits", edits::for_finding(session)),
            ("Link", Some(link)),
        ];
        facts.into_iter().filter_map(|(name, html)| Some((name, html?))).collect()
    }
}

fn escaped(text: &str) -> String {
    encode_text(&printable(text)).into_owned()
}

/// The cause of a failure is left out, because it can name a local path.
fn replay(status: Status) -> String {
    match status {
        Status::Ready(device) => format!("{} ({}, {})", device.name, device.api_version, device.driver),
        _ => "None was running".into(),
    }
}

fn replay_note(note: &Note) -> String {
    let event = note.eid.map(|eid| format!("From event {eid}: ")).unwrap_or_default();
    escaped(&(event + &note.text))
}

fn exhibit(Exhibit { panel, html, is_partial }: &Exhibit) -> String {
    let caveat = if *is_partial { " <span class=\"warn\">Some of it was still loading.</span>" } else { "" };
    format!("<section>\n<h2>{}{caveat}</h2>\n{html}\n</section>\n", panel.title())
}

/// The one in use. Canvases were painted in its colours, so the reader's own may not suit them.
fn theme() -> &'static str {
    let chosen = document().document_element().and_then(|root| root.get_attribute("data-theme")).unwrap_or_default();
    let system = window().match_media("(prefers-color-scheme: dark)").ok().flatten();
    let is_dark = chosen == "dark" || chosen != "light" && system.is_some_and(|dark| dark.matches());
    if is_dark { "dark" } else { "light" }
}
