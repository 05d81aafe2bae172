//! A summary as a URL fragment: `share=VERSION.LENGTH.DATA.CHECKSUM`.
//!
//! The length comes first, to tell a cut link from a changed one. The checksum comes last, because chat programs take a
//! final `-` or `_` for punctuation.

use data_encoding::BASE64URL_NOPAD;
use miniz_oxide::{
    deflate::compress_to_vec,
    inflate::{TINFLStatus, decompress_to_vec_with_limit},
};
use percent_encoding::percent_decode_str;

use super::{Error, Summary, VERSION};

const KEY: &str = "share=";
const CHECKSUM_DIGITS: usize = 8;
/// Under the mebibyte that Firefox allows a URL.
pub(super) const LONGEST: usize = 1_000_000;
pub(super) const MOST_DECODED_BYTES: usize = 8 << 20;

/// The share fragment of a link with any base, from `share=` on. `text` can also be a fragment alone.
///
/// For a link that mail or Markdown may have changed, use [`find_fragment`].
pub fn fragment_of(text: &str) -> Option<&str> {
    let text = text.trim();
    let mut starts = text.match_indices(KEY).map(|(at, _)| at);
    let fragment = text.find('#');
    let is_key = |&at: &usize| {
        let is_parameter = fragment.is_none_or(|fragment| fragment < at) && text[..at].ends_with('&');
        at == 0 || text[..at].ends_with('#') || is_parameter
    };
    starts.find(is_key).map(|at| &text[at..])
}

/// `None` if a reader would refuse it for its size.
pub(super) fn encode(summary: &Summary) -> Option<String> {
    let bytes = match &summary.handover {
        Some(handover) => postcard::to_allocvec(&(summary, handover)),
        None => postcard::to_allocvec(summary),
    };
    Some(wrap(summary.version(), &bytes.ok().filter(|bytes| bytes.len() <= MOST_DECODED_BYTES)?))
}

fn wrap(version: u32, bytes: &[u8]) -> String {
    let data = BASE64URL_NOPAD.encode(&compress_to_vec(bytes, 9));
    format!("{KEY}{version}.{}.{data}.{}", data.len(), checksum(data.as_bytes()))
}

fn checksum(data: &[u8]) -> String {
    format!("{:0CHECKSUM_DIGITS$x}", crc32fast::hash(data))
}

/// The fragment of the first sound link in `text`, as it was made. Failing that, what is left of the first broken one.
pub fn find_fragment(text: &str) -> Option<String> {
    let text = restored(text);
    let fields = match first_sound(&text) {
        Some(link) => link.fields,
        None => alphabet_prefix(&fragment_of(&text)?[KEY.len()..]),
    };
    Some(format!("{KEY}{fields}"))
}

/// The summary in the first sound link in `text`, which can be a whole mail or bug report.
pub fn open(text: &str) -> Result<Summary, Error> {
    let text = restored(text);
    let link = match first_sound(&text) {
        Some(link) => link,
        None => Link::parse(&fragment_of(&text).ok_or(Error::NotALink)?[KEY.len()..])?,
    };
    let packed = BASE64URL_NOPAD.decode(link.data.as_bytes()).map_err(|_| Error::Altered)?;
    let bytes = decompress_to_vec_with_limit(&packed, MOST_DECODED_BYTES)
        .map_err(|error| if error.status == TINFLStatus::HasMoreOutput { Error::TooLarge } else { Error::Altered })?;
    let (mut summary, rest) = postcard::take_from_bytes::<Summary>(&bytes).map_err(|_| Error::Altered)?;
    match link.version {
        1 if rest.is_empty() => (),
        1 => return Err(Error::Altered),
        _ => summary.handover = Some(postcard::from_bytes(rest).map_err(|_| Error::Altered)?),
    }
    summary.checked()
}

/// `text` in ASCII, without what mail, chat and Markdown add to a link. The checksum tells whether that restores one.
fn restored(text: &str) -> String {
    /// A link is escaped once more by each redirecting service that it passes.
    const MOST_ESCAPINGS: usize = 3;
    // Line breaks, marks of quotation, Markdown's escapes and invisible characters.
    let is_added = |c: char| !c.is_ascii_graphic() || matches!(c, '>' | '|' | '\\');

    let unbroken = text.replace("=\r\n", "").replace("=\n", "");
    let is_quoted_printable = unbroken.contains("share=3D");
    let text = if is_quoted_printable { &unbroken.replace("=3D", "=") } else { text };
    let mut text = unwrapped(text).replace("&gt;", "").replace("&amp;", "&").replace(is_added, "");
    for _ in 0..MOST_ESCAPINGS {
        text = percent_decode_str(&text).decode_utf8_lossy().replace(is_added, "");
    }
    text
}

/// `text` on one line, without the line breaks of HTML and of string literals, or the marks of a script's comments.
fn unwrapped(text: &str) -> String {
    const BREAKS: [&str; 5] = ["<br>", "<br/>", "<br />", r"\r", r"\n"];
    let text = BREAKS.iter().fold(text.to_owned(), |text, mark| text.replace(mark, "\n"));
    text.lines().map(|line| line.trim_start().trim_start_matches("# ")).collect()
}

fn first_sound(text: &str) -> Option<Link<'_>> {
    text.split(KEY).skip(1).find_map(|rest| Link::parse(rest).ok())
}

/// As much of `text` as has only the characters of a link's fields.
fn alphabet_prefix(text: &str) -> &str {
    let is_foreign = |c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_' | '.');
    &text[..text.find(is_foreign).unwrap_or(text.len())]
}

/// A link that passes its checksum.
struct Link<'a> {
    /// From its version to its checksum.
    fields: &'a str,
    version: u32,
    data: &'a str,
}

impl<'a> Link<'a> {
    /// `text` is ASCII, and follows the key.
    fn parse(text: &'a str) -> Result<Self, Error> {
        let (version, rest) = number(text)?;
        match version {
            0 => return Err(Error::Altered),
            1..=VERSION => {}
            newer => return Err(Error::Newer(newer)),
        }
        let (length, rest) = number(rest)?;
        let length = Some(length as usize).filter(|&length| length <= LONGEST).ok_or(Error::TooLarge)?;

        let whole = length + 1 + CHECKSUM_DIGITS;
        let Some((body, after)) = rest.split_at_checked(whole) else {
            return Err(Error::Cut { missing: whole - alphabet_prefix(rest).len() });
        };
        let (data, sum) = body.split_at(length);
        if sum.strip_prefix('.') != Some(&checksum(data.as_bytes())) {
            return Err(Error::Altered);
        }
        Ok(Self { fields: &text[..text.len() - after.len()], version, data })
    }
}

/// The number at the start of `text`, and what follows its dot.
fn number(text: &str) -> Result<(u32, &str), Error> {
    let (digits, rest) = text.split_once('.').ok_or(Error::CutAtStart)?;
    Ok((digits.parse().map_err(|_| Error::Altered)?, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> (Summary, String) {
        let summary = Summary { api: "Vulkan".into(), gpu: Some("Größe".into()), ..Summary::default() };
        let link = format!("https://example.org/a/#{}", encode(&summary).unwrap());
        (summary, link)
    }

    #[test]
    fn a_link_survives_mail_and_prose() {
        let (summary, link) = sample();
        let (start, end) = link.split_at(link.len() - 20);
        let with_token = link.replace('#', "#token=1&");
        for text in [format!("See <{link}>."), format!("{start}\r\n  {end}"), with_token, link.replace("https", "")] {
            assert_eq!(open(&text).unwrap(), summary, "{text}");
        }
    }

    #[test]
    fn a_quoted_link_can_be_wrapped_anywhere() {
        let (summary, link) = sample();
        for at in 0..link.len() {
            let text = format!("> > Bug #12: {}\r\n> > {}\r\n> > Thanks", &link[..at], &link[at..]);
            assert_eq!(open(&text).unwrap(), summary, "{text}");
            assert_eq!(find_fragment(&text).as_deref(), fragment_of(&link));
        }
    }

    #[test]
    fn a_link_can_be_wrapped_in_a_comment_in_html_or_in_a_string() {
        let (summary, link) = sample();
        for line_break in ["\n# ", "\r\n  # ", "<br>", "<br/>", "<br />\n", r"\n", r"\r\n", r"\n# "] {
            for at in 0..link.len() {
                let text = format!("# {}{line_break}{}{line_break}Thanks", &link[..at], &link[at..]);
                assert_eq!(open(&text).unwrap(), summary, "{text}");
            }
        }
    }

    #[test]
    fn a_link_cut_anywhere_says_so() {
        let (_, link) = sample();
        for length in link.find(KEY).unwrap() + KEY.len()..link.len() {
            match open(&link[..length]) {
                Err(Error::Cut { missing }) => assert_eq!(missing, link.len() - length),
                other => assert!(matches!(other, Err(Error::CutAtStart)), "{length}: {other:?}"),
            }
        }
    }

    #[test]
    fn any_changed_character_is_noticed() {
        let (_, link) = sample();
        for (at, old) in link.char_indices().skip(link.find(KEY).unwrap()).filter(|(_, old)| *old != '.') {
            let changed = format!("{}{}{}", &link[..at], if old == '7' { '8' } else { '7' }, &link[at + 1..]);
            assert!(open(&changed).is_err(), "{changed}");
        }
    }

    #[test]
    fn a_small_link_cannot_unpack_into_a_huge_one() {
        assert!(matches!(open(&wrap(1, &vec![0; MOST_DECODED_BYTES + 1])), Err(Error::TooLarge)));
        assert!(matches!(open("#share=1.4000000000.AAAA"), Err(Error::TooLarge)));
    }

    #[test]
    fn other_text_is_no_link() {
        for text in ["frame.rdc", "/mnt/share=1/frame.rdc", "https://example.org/?share=1.2", "#reshare=1.2"] {
            assert_eq!(fragment_of(text), None);
        }
    }
}
