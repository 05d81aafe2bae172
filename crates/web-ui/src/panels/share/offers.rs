//! Tells a link or a report from a capture. [`received`](super::received) opens them, once its code has come.

use js_sys::Uint8Array;
use rdc_views::share;
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

use crate::{app::App, later::Later, prelude::*};

pub enum Offer {
    /// Its fragment.
    Link(String),
    Report(File, Result<Vec<u8>>),
}

/// Is offered the address bar's fragment (with its `#`), and any pasted text. Returns whether it was a link.
pub fn open_link(app: App, text: &str) -> bool {
    share::fragment_of(text).map(|fragment| app.spawn(hand_over(app, Offer::Link(fragment.into())))).is_some()
}

/// Is offered every dropped or chosen file, before it is taken for a capture. Returns whether it was a report.
pub async fn open_report(app: App, file: &File) -> bool {
    let is_report = start_of(file, share::TELLTALE_BYTES).await.is_ok_and(|start| share::is_report(&start));
    if is_report {
        hand_over(app, Offer::Report(file.clone(), start_of(file, share::MOST_REPORT_BYTES + 1).await)).await;
    }
    is_report
}

async fn hand_over(app: App, offer: Offer) {
    Later::fetch().await.map_or_else(|cause| app.fail(cause), |later| (later.receive)(app, offer));
}

async fn start_of(file: &File, bytes: u64) -> Result<Vec<u8>> {
    let start = file.slice_with_f64_and_f64(0.0, bytes as f64).map_err(Failure::thrown)?;
    Ok(Uint8Array::new(&JsFuture::from(start.array_buffer()).await.map_err(Failure::thrown)?).to_vec())
}
