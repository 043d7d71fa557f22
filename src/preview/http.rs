//! The preview's HTTP server. It answers on loopback only, and passes each request to the thread that holds the articles.

use std::{
    io,
    net::{Ipv4Addr, TcpListener},
    sync::mpsc::Sender,
    thread,
};

use axum::{
    Router,
    extract::{Query, Request, State},
    http::{StatusCode, Uri, header, uri::Authority},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::get,
    serve::ListenerExt,
};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use tokio::sync::{oneshot, watch};

use super::{pages::Medium, route::Route, server::Message};
use crate::{Error, Result};

/// The first of the ports that are tried by default.
const USUAL_PORT: u16 = 4848;
const PORTS_TRIED: u16 = 20;

pub(crate) struct Listener {
    socket: TcpListener,
    port: u16,
}

#[derive(Deserialize)]
struct Shown {
    version: u64,
}

impl Listener {
    /// Without a `port`, it takes the usual one or the next that is free.
    pub(crate) fn bind(port: Option<u16>) -> Result<Self> {
        let bind = |port| {
            let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
            io::Result::Ok(Self { port: socket.local_addr()?.port(), socket })
        };
        let usual = || (USUAL_PORT..USUAL_PORT + PORTS_TRIED).find_map(|port| bind(port).ok());
        let port = match port {
            None if let Some(listener) = usual() => return Ok(listener),
            port => port.unwrap_or(0),
        };
        bind(port).map_err(|cause| {
            let cause = if cause.kind() == io::ErrorKind::AddrInUse {
                "it is in use".to_owned()
            } else {
                cause.to_string()
            };
            Error::new(format!("cannot listen on port {port}: {cause}"))
                .hint("Name another, or leave out --port to get a free one.")
        })
    }

    pub(crate) fn address_of(&self, route: &Route) -> String {
        format!("http://{}:{}/{}", Ipv4Addr::LOCALHOST, self.port, route.address())
    }

    /// Answers on a thread of its own until the process ends.
    pub(super) fn start(&self, messages: Sender<Message>, versions: watch::Receiver<u64>) -> io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let socket = self.socket.try_clone()?;
        socket.set_nonblocking(true)?;
        let listener = {
            let _context = runtime.enter();
            tokio::net::TcpListener::from_std(socket)?.tap_io(|stream| _ = stream.set_nodelay(true))
        };
        let router = Router::new()
            .route("/_saves", get(next_save))
            .fallback_service(get(page).with_state(messages.clone()))
            .layer(middleware::from_fn(guard))
            .with_state(versions);
        thread::Builder::new()
            .name("http".into())
            .spawn(move || runtime.block_on(async { axum::serve(listener, router).await }))?;
        Ok(())
    }
}

/// A web page can point a name of its own at this address. Its requests then have that name as their `Host`.
async fn guard(request: Request, next: Next) -> Response {
    let host = request.headers().get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    if !host.is_some_and(|host| {
        ["127.0.0.1", "localhost"].iter().any(|name| host.host().eq_ignore_ascii_case(name))
    }) {
        return (StatusCode::FORBIDDEN, "The preview answers only as 127.0.0.1 or localhost.\n")
            .into_response();
    }
    let policy = format!("{}; frame-ancestors 'none'", Medium::Server { version: 0 }.security_policy());
    let headers = [
        ("content-security-policy", &*policy),
        ("cross-origin-resource-policy", "same-origin"),
        ("x-content-type-options", "nosniff"),
        ("cache-control", "no-cache"),
    ];
    (headers, next.run(request).await).into_response()
}

async fn page(State(messages): State<Sender<Message>>, uri: Uri) -> Result<Response, StatusCode> {
    let path = percent_decode_str(uri.path().trim_start_matches('/')).decode_utf8_lossy();
    let (reply, answer) = oneshot::channel();
    messages.send(Message::Get(Route::parse(&path), reply)).map_err(|_| StatusCode::SERVICE_UNAVAILABLE)?;
    answer.await.map_err(|_| StatusCode::SERVICE_UNAVAILABLE)
}

/// Answers once the files are no longer those of the page that asks.
async fn next_save(
    State(mut versions): State<watch::Receiver<u64>>,
    Query(shown): Query<Shown>,
) -> StatusCode {
    match versions.wait_for(|&version| version != shown.version).await {
        Ok(_) => StatusCode::NO_CONTENT,
        Err(_) => StatusCode::SERVICE_UNAVAILABLE,
    }
}
