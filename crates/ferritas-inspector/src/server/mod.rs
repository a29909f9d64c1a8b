//! The thread that talks to browsers. The game shares only a bounded queue and a counter with it.

mod guard;
mod page;
mod routes;

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread::JoinHandle;
use std::time::Duration;

use guard::Guard;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio::time::{sleep, timeout};

use crate::limits;
use crate::request::{Answer, Request};

pub struct Job {
    pub request: Request,
    pub reply: oneshot::Sender<Answer>,
}

struct Shared {
    guard: Guard,
    queue: mpsc::Sender<Job>,
    /// Counted rather than read off a clock, so that time at a breakpoint is not taken for silence.
    silent_seconds: AtomicU32,
}

pub struct Server {
    pub url: String,
    shared: Arc<Shared>,
    queue: mpsc::Receiver<Job>,
    /// The thread ends when the sender is dropped.
    thread: Option<(oneshot::Sender<Infallible>, JoinHandle<()>)>,
}

impl Server {
    pub fn start(address: SocketAddr, hosts: Vec<String>) -> io::Result<Self> {
        let listener = std::net::TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        let guard = Guard::new(hosts)?;
        let url = format!("http://{}/{}/", reachable(listener.local_addr()?), guard.token());
        let (sender, queue) = mpsc::channel(limits::QUEUED_REQUESTS);
        let shared = Arc::new(Shared { guard, queue: sender, silent_seconds: AtomicU32::new(limits::SILENT_SECONDS) });

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _inside = runtime.enter();
            TcpListener::from_std(listener)?
        };
        runtime.spawn(accept(listener, Arc::clone(&shared)));
        runtime.spawn(count_silence(Arc::clone(&shared)));
        let (stop, stopped) = oneshot::channel();
        let thread =
            std::thread::Builder::new().name("inspector".into()).spawn(move || _ = runtime.block_on(stopped))?;
        Ok(Self { url, shared, queue, thread: Some((stop, thread)) })
    }

    #[inline]
    pub fn has_browser(&self) -> bool {
        self.shared.silent_seconds.load(Relaxed) < limits::SILENT_SECONDS
    }

    /// Skips the jobs that nobody waits for any more: an edit reported as failed must not happen later.
    pub fn next_job(&mut self) -> Option<Job> {
        std::iter::from_fn(|| self.queue.try_recv().ok()).find(|job| !job.reply.is_closed())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.thread.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

/// An address that a browser on this machine can open.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    address
}

async fn count_silence(shared: Arc<Shared>) {
    loop {
        sleep(Duration::from_secs(1)).await;
        _ = shared.silent_seconds.fetch_update(Relaxed, Relaxed, |seconds| seconds.checked_add(1));
    }
}

async fn accept(listener: TcpListener, shared: Arc<Shared>) {
    let places = Arc::new(Semaphore::new(limits::CONNECTIONS));
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // The process may be out of file descriptors, so do not spin.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        if let Ok(place) = Arc::clone(&places).try_acquire_owned() {
            let shared = Arc::clone(&shared);
            tokio::spawn(async move {
                _ = timeout(limits::CONNECTION_TIME, converse(stream, &shared)).await;
                drop(place);
            });
        }
    }
}

async fn converse(stream: TcpStream, shared: &Shared) {
    let Ok(local) = stream.local_addr() else { return };
    let service =
        service_fn(|request| async move { Ok::<_, Infallible>(routes::respond(shared, local.ip(), request).await) });
    // A browser that breaks off is nobody's error.
    _ = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(limits::HEAD_TIME)
        .max_buf_size(limits::HEAD_BYTES)
        .keep_alive(false)
        .serve_connection(TokioIo::new(stream), service)
        .await;
}
