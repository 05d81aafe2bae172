//! The link to the sidecar that served this page, if one did, and each capture's replay: there, or else in this tab.

mod connection;
mod in_tab;
mod preparing;
mod reading;
mod replay;
mod replies;
mod slices;
mod upload;

pub use connection::Connection;
pub use in_tab::STARTS_IN_TAB;
use rdc_protocol::{Command, Reply, Served};
pub use reading::{Image, Making};
pub use replay::{Replay, Reservation, Status};
pub use replies::Replies;
pub use upload::upload;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, Response};

use crate::prelude::*;

const TOKEN_KEY: &str = "rdscope.token";

#[derive(Clone)]
pub enum Link {
    /// The page has no token: it came from a static host.
    Absent,
    Connecting,
    Up(Connection),
    Lost(Failure),
}

#[derive(Clone, Copy)]
pub struct Sidecar {
    pub link: Signal<Link>,
    /// The capture that the sidecar was started with.
    pub served: Signal<Option<Served>>,
    /// The stored base of share links.
    pub share_base: Signal<Option<String>>,
    /// The served capture, once the page has fetched it.
    fetched: Signal<Option<File>>,
    token: Signal<Option<String>>,
}

impl Sidecar {
    pub fn start() -> Self {
        // The tab keeps the token, so that the page can be reloaded.
        let kept = window().session_storage().ok().flatten().and_then(|storage| storage.get_item(TOKEN_KEY).ok()?);
        let sidecar = Self {
            link: create_signal(Link::Absent),
            served: create_signal(None),
            share_base: create_signal(None),
            fetched: create_signal(None),
            token: create_signal(kept),
        };
        sidecar.take_token();
        create_effect(move || {
            if let Some(token) = sidecar.token.get_clone() {
                sidecar.link.set(Link::Connecting);
                spawn_local_scoped(sidecar.stay_connected(token));
            }
        });
        sidecar
    }

    /// Takes the token out of the address bar, if it is there.
    pub fn take_token(self) {
        let location = window().location();
        let fragment = location.hash().unwrap_or_default();
        let Some(token) = fragment.strip_prefix("#token=") else { return };
        // A share link can follow it.
        let (token, rest) =
            token.split_once('&').map_or((token, String::new()), |(token, rest)| (token, format!("#{rest}")));
        let _ = window().history().and_then(|history| {
            history.replace_state_with_url(&JsValue::NULL, "", Some(&(location.pathname()? + &rest)))
        });
        if let Ok(Some(storage)) = window().session_storage() {
            let _ = storage.set_item(TOKEN_KEY, token);
        }
        self.token.set(Some(token.to_owned()));
    }

    /// A further connection, for one capture's replay.
    pub async fn connect(self) -> Result<Connection> {
        self.greet(&self.token.get_clone_untracked().unwrap_or_default()).await
    }

    pub async fn fetch_served(self, served: &Served) -> Result<File> {
        let token = self.token.get_clone_untracked().unwrap_or_default();
        let file = fetch_file(&format!("capture?token={token}"), &served.name).await?;
        self.fetched.set(Some(file.clone()));
        Ok(file)
    }

    /// What the sidecar calls `file`, if the file came from it.
    fn key_of(self, file: &File) -> Option<rdc_protocol::CaptureKey> {
        let is_served = self.fetched.with_untracked(|fetched| fetched.as_ref() == Some(file));
        self.served.get_clone_untracked().filter(|_| is_served).map(|served| served.capture)
    }

    async fn stay_connected(self, token: String) {
        let mut pause = 0;
        loop {
            let failure = match self.greet(&token).await {
                Ok(connection) => {
                    pause = 0;
                    self.link.set(Link::Up(connection.clone()));
                    connection.closed().await
                }
                Err(failure) => failure,
            };
            self.link.set(Link::Lost(failure));
            pause = longer_pause(pause);
            sleep(pause).await;
        }
    }

    async fn greet(self, token: &str) -> Result<Connection> {
        let origin = window().location().origin().map_err(Failure::thrown)?;
        let connection = Connection::open(&format!("{}/ws?token={token}", origin.replacen("http", "ws", 1))).await?;
        match connection.send(Command::Hello { version: rdc_protocol::VERSION }, &[]).last().await?.0 {
            Reply::Welcome { served, share_base, .. } => {
                // Panels look at different events at once. Each cancels its own requests, by dropping their `Replies`.
                connection.send(Command::SetSuperseding { enabled: false }, &[]).last().await?;
                if self.share_base.with_untracked(|known| *known != share_base) {
                    self.share_base.set(share_base);
                }
                if self.served.with_untracked(|known| *known != served) {
                    self.fetched.set(None);
                    self.served.set(served);
                }
                Ok(connection)
            }
            other => Err(unexpected(&other)),
        }
    }
}

/// The milliseconds to wait before the next attempt to connect.
fn longer_pause(last: i32) -> i32 {
    (2 * last).clamp(250, 5000)
}

pub fn unexpected(reply: &Reply) -> Failure {
    match reply {
        Reply::Failed { message, .. } => Failure(message.clone()),
        _ => "replay gave an answer of the wrong kind".into(),
    }
}

/// A file of the page's own host.
pub async fn fetch_file(url: &str, name: &str) -> Result<File> {
    let fetch = async {
        let response: Response = JsFuture::from(window().fetch_with_str(url)).await?.unchecked_into();
        if !response.ok() {
            return Err(js_sys::Error::new(&format!("the server answered {}", response.status())).into());
        }
        File::new_with_blob_sequence(&js_sys::Array::of1(&JsFuture::from(response.blob()?).await?), name)
    };
    fetch.await.map_err(|error| format!("{name} could not be fetched: {}", Failure::thrown(error).0).into())
}
