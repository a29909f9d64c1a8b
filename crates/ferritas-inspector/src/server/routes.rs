//! From a request to its response.

use std::net::IpAddr;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{Method, Request, StatusCode};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::{Job, Shared, page};
use crate::limits::{ANSWER_TIME, BODY_BYTES};

type Response = hyper::Response<Full<Bytes>>;
type Refusal = (StatusCode, String);

const TEXT: &str = "text/plain; charset=utf-8";
/// Trusted Types make the browser refuse to turn any string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

fn response(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

pub async fn respond(shared: &Shared, local: IpAddr, request: Request<Incoming>) -> Response {
    route(shared, local, request).await.unwrap_or_else(|(status, message)| response(status, TEXT, message))
}

async fn route(shared: &Shared, local: IpAddr, request: Request<Incoming>) -> Result<Response, Refusal> {
    let path = shared.guard.admit(&request, local).map_err(|why| (StatusCode::FORBIDDEN, why.to_owned()))?;
    shared.silent_seconds.store(0, Relaxed);
    match (request.method(), path) {
        (&Method::POST, "/api") => ask_game(shared, request.into_body()).await,
        // Browsers slow the timers of a hidden page, so it shows that it is there by waiting for this in a loop.
        (&Method::GET, "/heartbeat") => {
            sleep(Duration::from_secs(1)).await;
            Ok(response(StatusCode::OK, TEXT, ""))
        }
        // The page's relative addresses need the slash.
        (&Method::GET, "") => {
            let mut redirect = response(StatusCode::TEMPORARY_REDIRECT, TEXT, "");
            let location = HeaderValue::try_from(format!("/{}/", shared.guard.token()));
            redirect.headers_mut().insert(header::LOCATION, location.expect("a token is hexadecimal"));
            Ok(redirect)
        }
        (method, path) => match page::file(path).filter(|_| method == Method::GET) {
            Some((content_type, content)) => Ok(response(StatusCode::OK, content_type, content)),
            None => Err((StatusCode::NOT_FOUND, "the inspector has no such page.".to_owned())),
        },
    }
}

async fn read(body: Incoming) -> Result<Bytes, Refusal> {
    let too_large = || (StatusCode::PAYLOAD_TOO_LARGE, format!("a request may have at most {BODY_BYTES} bytes."));
    if body.size_hint().lower() > BODY_BYTES as u64 {
        return Err(too_large());
    }
    match Limited::new(body, BODY_BYTES).collect().await {
        Ok(body) => Ok(body.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => Err(too_large()),
        Err(error) => Err((StatusCode::BAD_REQUEST, format!("cannot read the request: {error}."))),
    }
}

async fn ask_game(shared: &Shared, body: Incoming) -> Result<Response, Refusal> {
    let request = serde_json::from_slice(&read(body).await?)
        .map_err(|error| (StatusCode::BAD_REQUEST, format!("cannot understand the request: {error}.")))?;
    let unavailable = |why: &str| (StatusCode::SERVICE_UNAVAILABLE, why.to_owned());
    let (reply, answer) = oneshot::channel();
    shared
        .queue
        .try_send(Job { request, reply })
        .map_err(|_| unavailable("too many requests are waiting for the game."))?;
    match timeout(ANSWER_TIME, answer).await {
        Ok(Ok(Ok(value))) => Ok(response(StatusCode::OK, "application/json", value.to_string())),
        Ok(Ok(Err(message))) => Err((StatusCode::UNPROCESSABLE_ENTITY, message)),
        _ => Err(unavailable("the game is not calling `poll`.")),
    }
}
