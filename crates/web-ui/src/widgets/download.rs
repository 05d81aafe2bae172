//! Hands data to the user.

use js_sys::{Array, Uint8Array};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, HtmlAnchorElement, Url};

use crate::prelude::*;

/// The browser makes `name` safe for its own file system.
pub fn download(name: &str, bytes: &[u8]) {
    let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)));
    download_blob(name, &blob.expect("bytes make a blob"));
}

pub fn download_blob(name: &str, blob: &Blob) {
    // With no type, a browser may guess one and add its extension to the name.
    let blob = blob.slice_with_f64_and_f64_and_content_type(0.0, blob.size(), "application/octet-stream");
    let url = blob.and_then(|blob| Url::create_object_url_with_blob(&blob)).expect("a blob has an address");
    let anchor: HtmlAnchorElement = document().create_element("a").expect("the name is valid").unchecked_into();
    anchor.set_href(&url);
    anchor.set_download(name);
    anchor.click();
    wasm_bindgen_futures::spawn_local(async move {
        // No event says when the browser has taken the data.
        sleep(60_000).await;
        let _ = Url::revoke_object_url(&url);
    });
}

pub async fn copy_text(text: &str) -> Result<()> {
    if !window().is_secure_context() {
        return Err("this browser lets only HTTPS pages use the clipboard".into());
    }
    JsFuture::from(window().navigator().clipboard().write_text(text)).await.map(drop).map_err(Failure::thrown)
}
