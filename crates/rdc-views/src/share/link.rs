//! A summary as a URL fragment: `share=VERSION.LENGTH.DATA.CHECKSUM`.
//!
//! The length comes first, to tell a cut link from a changed one. The checksum comes last, because chat programs take a
//! final `-` or `_` for punctuation.

use data_encoding::BASE64URL_NOPAD;
use miniz_oxide::{
    deflate::compress_to_vec,
    inflate::{TINFLStatus, decompress_to_vec_with_limit},
};

use super::{Error, Summary, VERSION};

const KEY: &str = "share=";
const CHECKSUM_DIGITS: usize = 8;
/// Under the mebibyte that Firefox allows a URL.
pub(super) const LONGEST: usize = 1_000_000;
pub(super) const MOST_DECODED_BYTES: usize = 8 << 20;

/// The share fragment of a link with any base, from `share=` on. `text` can also be a fragment alone.
pub fn fragment_of(text: &str) -> Option<&str> {
    let fragment = text.split_once('#').map_or(text, |(_, fragment)| fragment).trim();
    let starts = fragment.match_indices(KEY).map(|(at, _)| at);
    starts.map(|at| fragment.split_at(at)).find(|(before, _)| before.is_empty() || before.ends_with('&')).map(|it| it.1)
}

/// `None` if a reader would refuse it for its size.
pub(super) fn encode(summary: &Summary) -> Option<String> {
    let bytes = postcard::to_allocvec(summary).ok().filter(|bytes| bytes.len() <= MOST_DECODED_BYTES)?;
    Some(wrap(&bytes))
}

fn wrap(bytes: &[u8]) -> String {
    let data = BASE64URL_NOPAD.encode(&compress_to_vec(bytes, 9));
    format!("{KEY}{VERSION}.{}.{data}.{}", data.len(), checksum(data.as_bytes()))
}

fn checksum(data: &[u8]) -> String {
    format!("{:0CHECKSUM_DIGITS$x}", crc32fast::hash(data))
}

/// The summary in a link. Line breaks inside it, and whatever follows it, are passed over.
pub fn open(link: &str) -> Result<Summary, Error> {
    let (version, rest) = number(&fragment_of(link).ok_or(Error::NotALink)?[KEY.len()..])?;
    match version {
        0 => return Err(Error::Altered),
        VERSION => {}
        newer => return Err(Error::Newer(newer)),
    }
    let (length, rest) = number(rest)?;
    let length = Some(length as usize).filter(|&length| length <= LONGEST).ok_or(Error::TooLarge)?;

    let whole = length + 1 + CHECKSUM_DIGITS;
    let is_ours = |c: &u8| c.is_ascii_alphanumeric() || b"-_.".contains(c);
    let body: Vec<_> = rest.bytes().filter(|c| !c.is_ascii_whitespace()).take(whole).collect();
    if body.len() < whole {
        return Err(Error::Cut { missing: whole - body.into_iter().take_while(is_ours).count() });
    }
    let (data, sum) = (&body[..length], &body[length + 1..]);
    if checksum(data).as_bytes() != sum {
        return Err(Error::Altered);
    }
    let packed = BASE64URL_NOPAD.decode(data).map_err(|_| Error::Altered)?;
    let bytes = decompress_to_vec_with_limit(&packed, MOST_DECODED_BYTES)
        .map_err(|error| if error.status == TINFLStatus::HasMoreOutput { Error::TooLarge } else { Error::Altered })?;
    postcard::from_bytes::<Summary>(&bytes).map_err(|_| Error::Altered)?.checked()
}

/// The number at the start of `text`, and what follows its dot.
fn number(text: &str) -> Result<(u32, &str), Error> {
    let (digits, rest) = text.split_once('.').ok_or(Error::CutAtStart)?;
    Ok((digits.trim().parse().map_err(|_| Error::Altered)?, rest))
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
        assert!(matches!(open(&wrap(&vec![0; MOST_DECODED_BYTES + 1])), Err(Error::TooLarge)));
        assert!(matches!(open("#share=1.4000000000.AAAA"), Err(Error::TooLarge)));
    }

    #[test]
    fn other_text_is_no_link() {
        for text in ["frame.rdc", "/mnt/share=1/frame.rdc", "https://example.org/?share=1.2", "#reshare=1.2"] {
            assert_eq!(fragment_of(text), None);
        }
    }
}
