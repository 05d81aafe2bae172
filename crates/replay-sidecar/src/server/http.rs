//! The routes: the page's files, the capture that the sidecar was started with, and the upgrade to a WebSocket.

use std::{io, sync::Arc};

use futures_util::stream;
use http_body_util::{BodyExt, Full, StreamBody, combinators::UnsyncBoxBody};
use hyper::{
    Method, Request, Response, StatusCode,
    body::{Bytes, Frame, Incoming},
    header, http,
};
use hyper_util::rt::TokioIo;
use rdc_protocol::{MAX_PIECE_BYTES, MAX_REQUEST_BYTES};
use tokio::io::AsyncReadExt;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        handshake::server::create_response_with_body,
        protocol::{Role, WebSocketConfig},
    },
};

use super::{Page, Shared, access, connection, door::Door, page, served::ServedFile};

type Body = UnsyncBoxBody<Bytes, io::Error>;
type Outcome = http::Result<Response<Body>>;

pub async fn respond(request: Request<Incoming>, shared: Arc<Shared>) -> Outcome {
    let Some(host) = access::host(&request) else {
        return refuse(StatusCode::FORBIDDEN, "rdscope answers only to 127.0.0.1 and localhost.");
    };
    if request.method() != Method::GET && request.method() != Method::HEAD {
        return refuse(StatusCode::METHOD_NOT_ALLOWED, "rdscope takes only GET.");
    }
    let path = request.uri().path();
    if path != "/ws" && path != "/capture" {
        return file(shared.page, if path == "/" { "index.html" } else { path.trim_start_matches('/') }, host.as_str());
    }
    if !access::has_allowed_origin(&request, &host) {
        return refuse(StatusCode::FORBIDDEN, "rdscope answers only to its own page.");
    }
    let Some(door) = shared.doors.opened_by(&request) else {
        return refuse(StatusCode::FORBIDDEN, "The token is wrong. Open the address that rdscope printed.");
    };
    match &door.served {
        _ if path == "/ws" => upgrade(request, shared, door),
        Some(served) => capture(served).await,
        None => refuse(StatusCode::NOT_FOUND, "There is no such file."),
    }
}

fn file(files: Page, name: &str, host: &str) -> Outcome {
    let Some(bytes) = files.file(name) else { return refuse(StatusCode::NOT_FOUND, "There is no such file.") };
    begin(page::media_type(name))
        .header(header::CONTENT_SECURITY_POLICY, page::security_policy(host))
        .body(whole(Bytes::from_owner(bytes)))
}

async fn capture(served: &ServedFile) -> Outcome {
    let open = async {
        let pinned = served.latest()?.file;
        pinned.check()?;
        anyhow::Ok((tokio::fs::File::open(&pinned.path).await?, pinned))
    };
    let (file, pinned) = match open.await {
        Ok(opened) => opened,
        Err(error) => return refuse(StatusCode::GONE, &format!("The capture can no longer be read: {error}")),
    };
    let size = pinned.size();
    let pieces = stream::try_unfold((file, pinned), async |(mut file, pinned)| {
        let mut piece = Vec::with_capacity(MAX_PIECE_BYTES);
        let length = file.read_buf(&mut piece).await?;
        // The download must fail, and not join the halves of two files.
        pinned.check()?;
        Ok((length > 0).then(|| (Frame::data(piece.into()), (file, pinned))))
    });
    begin("application/octet-stream").header(header::CONTENT_LENGTH, size).body(StreamBody::new(pieces).boxed_unsync())
}

fn upgrade(request: Request<Incoming>, shared: Arc<Shared>, door: Arc<Door>) -> Outcome {
    let Ok(response) = create_response_with_body(&request, || whole(Bytes::new())) else {
        return refuse(StatusCode::BAD_REQUEST, "This address is for a WebSocket.");
    };
    let Ok(permit) = shared.sockets.clone().try_acquire_owned() else {
        return refuse(StatusCode::SERVICE_UNAVAILABLE, "Too many tabs are connected to rdscope. Close some.");
    };
    tokio::spawn(async move {
        let Ok(upgraded) = hyper::upgrade::on(request).await else { return };
        let limits = WebSocketConfig::default()
            .max_message_size(Some(MAX_REQUEST_BYTES))
            .max_frame_size(Some(MAX_REQUEST_BYTES));
        let socket = WebSocketStream::from_raw_socket(TokioIo::new(upgraded), Role::Server, Some(limits)).await;
        connection::serve(socket, shared, door).await;
        drop(permit);
    });
    Ok(response)
}

fn refuse(status: StatusCode, why: &str) -> Outcome {
    begin("text/plain; charset=utf-8").status(status).body(whole(format!("{why}\n").into()))
}

fn begin(media_type: &str) -> http::response::Builder {
    Response::builder()
        .header(header::CONTENT_TYPE, media_type)
        .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(header::REFERRER_POLICY, "no-referrer")
        .header(header::CACHE_CONTROL, "no-store")
}

fn whole(bytes: Bytes) -> Body {
    Full::new(bytes).map_err(|never| match never {}).boxed_unsync()
}
