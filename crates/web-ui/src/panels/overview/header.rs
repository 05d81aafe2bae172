//! What a capture's header tells, before its frame has been read.

use js_sys::{Array, Uint8Array};
use rdc_core::Container;
use rdc_views::{
    extras,
    overview::{Outside, Section},
};
use web_sys::{Blob, BlobPropertyBag, Url};

use crate::prelude::*;

#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    pub outside: Outside,
    /// Its media type and bytes.
    thumbnail: Option<(String, ByteBuf)>,
}

impl Header {
    pub fn of(container: &Container) -> Self {
        let thumbnail = extras::thumbnail(container).map(|image| (image.media_type, image.bytes.into()));
        Self { outside: Outside::of(container), thumbnail }
    }

    /// All of it, for the time in which the frame is read.
    pub fn card(&self) -> View {
        el("header-card").children((self.image(), facts(self.facts()), self.sections())).into()
    }

    pub(super) fn facts(&self) -> [(&'static str, View); 4] {
        let Outside { api, renderdoc, platform, file_size, .. } = &self.outside;
        [("API", api), ("RenderDoc", renderdoc), ("Platform", platform), ("Size", &text::bytes(*file_size))]
            .map(|(name, value)| (name, text::printable(value).to_string().into()))
    }

    pub(super) fn sections(&self) -> View {
        let row = |it: &Section| {
            let stored = match it.compression.as_str() {
                "none" => "uncompressed".into(),
                codec => format!("{} as {codec}", text::bytes(it.stored_size)),
            };
            let cells = [text::printable(&it.name).to_string(), it.version.to_string(), text::bytes(it.size), stored];
            cells.map(View::from).into()
        };
        super::rows(&["Name", "Version", "Size", "Stored"], self.outside.sections.iter().map(row))
    }

    pub(super) fn thumbnail(&self) -> View {
        let Some(image) = self.image() else { return empty("This capture has no thumbnail.") };
        let caption = tags::figcaption().children("The thumbnail that RenderDoc saved");
        tags::figure().class("thumbnail").children((image, caption)).into()
    }

    fn image(&self) -> Option<View> {
        let (media_type, bytes) = self.thumbnail.as_ref()?;
        let options = BlobPropertyBag::new();
        options.set_type(media_type);
        let blob = Blob::new_with_u8_array_sequence_and_options(&Array::of1(&Uint8Array::from(&bytes[..])), &options);
        let url = Url::create_object_url_with_blob(&blob.ok()?).ok()?;
        let image = tags::img().src(url.clone()).alt("The captured frame");
        on_cleanup(move || _ = Url::revoke_object_url(&url));
        Some(image.into())
    }
}
