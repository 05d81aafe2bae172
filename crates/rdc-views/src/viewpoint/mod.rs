//! What the page shows of a capture, as the text of its address. `docs/page.md` states the format.

mod identity;

use std::{collections::BTreeMap, fmt, str::FromStr};

pub use identity::{EventIdentity, FoundEvent};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use rdc_core::frame::Eid;
use serde_json::Value;

const VERSION: u32 = 1;
const FINGERPRINT_DIGITS: usize = 16;
const PREFIX: &str = "view=";
/// The longest text that is read, in bytes.
const MOST_BYTES: usize = 1 << 20;
/// What a fragment cannot hold, and what separates its fields.
const ESCAPED: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'#').add(b'%').add(b'&').add(b'=');

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Viewpoint {
    /// The capture's [fingerprint](crate::share::fingerprint()). With none, the viewpoint suits any capture.
    pub capture: Option<String>,
    pub eid: Option<Eid>,
    /// It outranks `eid`, which replay can give to another call.
    pub identity: Option<EventIdentity>,
    /// The panels on show, and each view's choices that are not its defaults.
    pub settings: BTreeMap<String, Value>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("this is no address of a view")]
    NotAView,
    #[error("a newer rdscope made this address, in format {0}. This one reads formats up to {VERSION}: update it")]
    Newer(u32),
    #[error("the address is damaged: its \"{0}\" cannot be read")]
    Damaged(String),
    #[error("the address is longer than any that rdscope makes")]
    TooLong,
}

impl Viewpoint {
    /// Whether an address's fragment, with no `#`, claims to be a viewpoint.
    pub fn is_in(fragment: &str) -> bool {
        fragment.starts_with(PREFIX)
    }

    fn read_field(&mut self, field: &str) -> Option<()> {
        let decode = |text| percent_decode_str(text).decode_utf8().ok();
        let (name, value) = field.split_once('=')?;
        let (name, value) = (decode(name)?, decode(value)?);
        match &*name {
            "capture" => {
                self.capture = Some(Some(value).filter(|value| value.len() == FINGERPRINT_DIGITS)?.into_owned())
            }
            "event" => self.eid = Some(value.parse().ok()?),
            "call" => self.identity = Some(value.parse().ok()?),
            _ => _ = self.settings.insert(name.into_owned(), read_setting(&value)),
        }
        Some(())
    }
}

/// JSON, except that a string needs no quotes unless it would pass for JSON.
fn setting_text(value: &Value) -> String {
    match value {
        Value::String(text) if read_setting(text) == *value => text.clone(),
        _ => value.to_string(),
    }
}

fn read_setting(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

impl fmt::Display for Viewpoint {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{PREFIX}{VERSION}")?;
        let mut field = |name: &str, value: &str| {
            write!(out, "&{}={}", utf8_percent_encode(name, ESCAPED), utf8_percent_encode(value, ESCAPED))
        };
        if let Some(eid) = self.eid {
            field("event", &eid.to_string())?;
        }
        if let Some(identity) = self.identity {
            field("call", &identity.to_string())?;
        }
        if let Some(capture) = &self.capture {
            field("capture", capture)?;
        }
        self.settings.iter().try_for_each(|(name, value)| field(name, &setting_text(value)))
    }
}

impl FromStr for Viewpoint {
    type Err = Error;

    fn from_str(fragment: &str) -> Result<Self, Error> {
        let mut fields = fragment.strip_prefix(PREFIX).ok_or(Error::NotAView)?.split('&');
        if fragment.len() > MOST_BYTES {
            return Err(Error::TooLong);
        }
        match fields.next().and_then(|version| version.parse().ok()) {
            Some(VERSION) => (),
            Some(newer) if newer > VERSION => return Err(Error::Newer(newer)),
            _ => return Err(Error::Damaged("view".into())),
        }
        let mut viewpoint = Self::default();
        for field in fields.filter(|field| !field.is_empty()) {
            let name = || field.chars().take_while(|&letter| letter != '=').take(40).collect();
            viewpoint.read_field(field).ok_or_else(|| Error::Damaged(name()))?;
        }
        Ok(viewpoint)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_setting_returns_as_it_was_given() {
        let values = [json!("floor & #1 = 100%"), json!("12"), json!("\"a\""), json!(""), json!(12), json!(u64::MAX)];
        for value in values.into_iter().chain([json!({"range": [-0.1, 0.9993]}), json!(null), json!("тень")]) {
            let viewpoint = Viewpoint { settings: [("tree.search".into(), value)].into(), ..Viewpoint::default() };
            assert_eq!(viewpoint.to_string().parse(), Ok(viewpoint));
        }
    }

    #[test]
    fn a_faulty_address_is_refused_with_its_cause() {
        let cause = |text: &str| text.parse::<Viewpoint>().unwrap_err();
        assert_eq!(cause("view=2&event=5"), Error::Newer(2));
        assert_eq!(cause("view=1&event=five"), Error::Damaged("event".into()));
        assert_eq!(cause("view=1&call=3.0"), Error::Damaged("call".into()));
        assert_eq!(cause("view=1&capture=b70d3f28"), Error::Damaged("capture".into()));
        assert_eq!(cause("view=1&pan"), Error::Damaged("pan".into()));
        assert_eq!(cause(&format!("view=1&a={}", "b".repeat(MOST_BYTES))), Error::TooLong);
    }
}
