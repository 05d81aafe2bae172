//! What a capture's header tells, before its frame has been read.

use js_sys::{Array, Uint8Array};
use rdc_core::container::Codec;
use rdc_session::queries::overview::{Header, Thumbnail};
use rdc_views::overview::{Outside, Section};
use web_sys::{Blob, BlobPropertyBag, Url};

use crate::prelude::*;

/// All of it, for the time in which the frame is read.
pub fn card(header: &Header) -> View {
    el("header-card").children((image(header), facts(origin(header)), sections(header))).into()
}

pub(super) fn origin(header: &Header) -> [(&'static str, View); 4] {
    let Outside { api, renderdoc, platform, file_size, .. } = &header.outside;
    [("API", api), ("RenderDoc", renderdoc), ("Platform", platform), ("Size", &text::bytes(*file_size))]
        .map(|(name, value)| (name, printable(value).into()))
}

pub(super) fn sections(header: &Header) -> View {
    let row = |it: &Section| {
        let stored = match it.codec {
            Codec::Raw => "uncompressed".into(),
            codec => format!("{} as {}", text::bytes(it.stored_size), codec.name()),
        };
        let cells = [printable(&it.name), it.version.to_string(), text::bytes(it.size), stored];
        cells.map(View::from).into()
    };
    super::rows(&["Name", "Version", "Size", "Stored"], header.outside.sections.iter().map(row))
}

pub(super) fn thumbnail(header: &Header) -> View {
    let Some(image) = image(header) else { return empty("This capture has no thumbnail.") };
    let caption = tags::figcaption().children("The thumbnail that RenderDoc saved");
    tags::figure().class("thumbnail").children((image, caption)).into()
}

fn image(header: &Header) -> Option<View> {
    let Thumbnail { media_type, bytes } = header.thumbnail.as_ref()?;
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    let blob = Blob::new_with_u8_array_sequence_and_options(&Array::of1(&Uint8Array::from(&bytes[..])), &options);
    let url = Url::create_object_url_with_blob(&blob.ok()?).ok()?;
    let image = tags::img().src(url.clone()).alt("The captured frame");
    on_cleanup(move || _ = Url::revoke_object_url(&url));
    Some(image.into())
}
