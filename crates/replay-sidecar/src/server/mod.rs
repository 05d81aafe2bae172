//! One port on loopback serves the page and its WebSocket, to whoever has this run's token.

mod access;
mod connection;
mod door;
mod folder;
mod http;
mod jobs;
mod page;
mod served;
mod uploads;
mod watch;

use std::{
    io,
    net::{Ipv4Addr, TcpListener},
    sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc},
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{runtime::Runtime, sync::Semaphore};

use self::uploads::Uploads;
pub use self::{door::Doors, page::Page};
use crate::edit_files::ShaderFile;

/// The browser keeps the page's settings for each port, so a steady one is kinder than a random one.
pub const DEFAULT_PORT: u16 = 7467;
/// Each can have a replay process.
const MOST_SOCKETS: usize = 32;
pub const DEFAULT_UPLOAD_MIB: u32 = 64 << 10;
const LAST_WAIT: Duration = Duration::from_secs(5);

pub struct Settings {
    pub page: Page,
    pub port: Option<u16>,
    /// How long a replay process may stay silent, or a client leave a message unread.
    pub deadline: Duration,
    /// For all uploads together.
    pub upload_limit: u64,
    /// The user's own files, which are watched in place of copies.
    pub shader_files: Vec<ShaderFile>,
}

struct Shared {
    page: Page,
    doors: Arc<Doors>,
    deadline: Duration,
    uploads: Uploads,
    shader_files: Vec<ShaderFile>,
    sockets: Arc<Semaphore>,
}

/// Serves until `attend` ends, or the process is told to stop. `attend` gives out the page's addresses.
pub fn run(settings: Settings, attend: impl AsyncFnOnce(Arc<Doors>) -> Result<()>) -> Result<()> {
    let listener = bind(settings.port)?;
    let doors = Arc::new(Doors::new(format!("http://{}", listener.local_addr()?)));
    let shared = Arc::new(Shared {
        page: settings.page,
        doors: doors.clone(),
        deadline: settings.deadline,
        uploads: Uploads::new(settings.upload_limit),
        shader_files: settings.shader_files,
        sockets: Arc::new(Semaphore::new(MOST_SOCKETS)),
    });

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        let stop = stop_signal()?;
        listener.set_nonblocking(true)?;
        tokio::spawn(accept(tokio::net::TcpListener::from_std(listener)?, shared));
        tokio::select! {
            () = stop => Ok(()),
            outcome = attend(doors) => outcome,
        }
    });
    shut_down(runtime);
    outcome
}

/// Drops every connection, which ends its replay process and deletes its uploads. A read of standard input cannot be
/// interrupted, so the wait has an end. `shutdown_timeout` would wait first, and drop the connections only afterwards.
fn shut_down(runtime: Runtime) {
    let (done, wait) = mpsc::channel();
    thread::spawn(move || {
        drop(runtime);
        _ = done.send(());
    });
    _ = wait.recv_timeout(LAST_WAIT);
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn bind(port: Option<u16>) -> Result<TcpListener> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    match port {
        Some(port) => bind(port).with_context(|| format!("cannot listen on port {port} (--port 0 picks a free one)")),
        None => bind(DEFAULT_PORT).or_else(|_| bind(0)).context("cannot listen on loopback"),
    }
}

async fn accept(listener: tokio::net::TcpListener, shared: Arc<Shared>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of file descriptors, most likely, until some connection ends.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        _ = stream.set_nodelay(true);
        let shared = shared.clone();
        let service = service_fn(move |request| http::respond(request, shared.clone()));
        tokio::spawn(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .serve_connection(TokioIo::new(stream), service)
                .with_upgrades(),
        );
    }
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let [interrupt, terminate, hangup] =
        [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()].map(signal);
    let (mut interrupt, mut terminate, mut hangup) = (interrupt?, terminate?, hangup?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}

/// When the console closes, Windows allows five seconds for cleaning up.
#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
    let (mut interrupt, mut quit, mut close) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = quit.recv() => {}
            _ = close.recv() => {}
        }
    })
}
