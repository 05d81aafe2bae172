//! Passes on whatever may hold a link or a report. [`received`](super::received) looks for one, once its code has come.

use rdc_views::share;
use web_sys::File;

use crate::{app::App, later::Later, worker::read_file};

pub struct Offer {
    pub text: Vec<u8>,
    /// The name of the file that it comes from.
    pub file: Option<String>,
}

/// Is offered the address bar's fragment. Returns whether that looks like a link.
pub fn offer_address(app: App, fragment: String) -> bool {
    let is_link = fragment.contains("share");
    if is_link {
        offer_text(app, fragment);
    }
    is_link
}

/// Is offered any pasted text.
pub fn offer_text(app: App, text: String) {
    app.spawn(async move { _ = hand_over(app, Offer { text: text.into(), file: None }).await });
}

/// Is offered every dropped or chosen file, before it is taken for a capture. Returns whether it held a summary.
pub async fn offer_file(app: App, file: &File) -> bool {
    // Where a read fails, opening the file as a capture tells the cause.
    if !read_file(file, 0, share::TELLTALE_BYTES).await.is_ok_and(|start| share::is_text(&start)) {
        return false;
    }
    let Ok(text) = read_file(file, 0, share::MOST_REPORT_BYTES + 1).await else { return false };
    hand_over(app, Offer { text, file: Some(file.name()) }).await
}

/// Returns whether the offer has been dealt with.
async fn hand_over(app: App, offer: Offer) -> bool {
    match Later::fetch().await {
        Ok(later) => (later.receive)(app, offer),
        Err(cause) => {
            app.fail(cause);
            true
        }
    }
}
