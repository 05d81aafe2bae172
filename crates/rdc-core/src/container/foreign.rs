//! Files that people send in the belief that they are captures, told apart by their first bytes.

/// What a file turned out to be, and what its owner can do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant is")]
pub enum Foreign {
    #[error("the file is empty. Its download or copy may have failed: get it again")]
    Empty,
    #[error(
        "this capture is from RenderDoc v0.x (format {0:#x}), which no release since v1.0 reads. \
         Open it in RenderDoc v0.91, or capture the frame again with a current release"
    )]
    OldFormat(u32),
    #[error("this is a Git LFS pointer, not the capture that it stands for. Run `git lfs pull` to get the capture")]
    LfsPointer,
    #[error("this is {0} archive. Unpack it, and open the .rdc file inside")]
    Archive(&'static str),
    #[error("this is {0}, not a RenderDoc capture. Play it back under RenderDoc, and capture a frame of that")]
    Trace(&'static str),
    #[error("this is RenderDoc's XML export, not a capture. Open the .rdc file that it was made from")]
    XmlExport,
    #[error("this is a web page, not a capture. The download may have needed a login: get the file again")]
    WebPage,
    #[error("this is not a RenderDoc capture: it does not begin with \"RDOC\"")]
    Other,
    #[error("this is an rdscope link or report, not the capture that it sums up. `rdscope FILE` shows what it holds")]
    Summary,
}

impl Foreign {
    /// How many bytes [`identify`](Self::identify) can use.
    pub const TELLTALE_BYTES: usize = 512;

    /// Tells by a file's first bytes.
    pub fn identify(start: &[u8]) -> Self {
        let holds = |text: &[u8]| start.windows(text.len()).any(|window| window.eq_ignore_ascii_case(text));
        match start {
            [] => Self::Empty,
            _ if start.starts_with(b"version https://git-lfs") => Self::LfsPointer,
            _ if start.get(257..262) == Some(b"ustar") => Self::Archive("a tar"),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Archive("a zip"),
            [0x1f, 0x8b, ..] => Self::Archive("a gzip"),
            [b'7', b'z', 0xbc, 0xaf, ..] => Self::Archive("a 7z"),
            [b'R', b'a', b'r', b'!', ..] => Self::Archive("a RAR"),
            [0xfd, b'7', b'z', b'X', b'Z', ..] => Self::Archive("an xz"),
            [b'B', b'Z', b'h', ..] => Self::Archive("a bzip2"),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Self::Archive("a zstd"),
            [0x04, 0x22, 0x4d, 0x18, ..] => Self::Archive("an LZ4"),
            [b'G', b'F', b'X', b'R', ..] => Self::Trace("a GFXReconstruct capture"),
            // Then comes the length of a Snappy block, of about 1 MiB at most.
            [b'a', b't', _, _, ..0x20, 0, ..] => Self::Trace("an apitrace trace"),
            _ if holds(b"<?xml") && holds(b"<rdc>") => Self::XmlExport,
            _ if holds(b"<html") || holds(b"<!doctype html") => Self::WebPage,
            _ if holds(b"\"rdscope_report\"") || holds(b"#share=") => Self::Summary,
            _ => Self::Other,
        }
    }
}
