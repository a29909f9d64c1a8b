//! Who may ask.

use std::io;
use std::net::IpAddr;

use hyper::Request;
use hyper::header::{HOST, ORIGIN};
use hyper::http::uri::Authority;
use subtle::ConstantTimeEq;

pub struct Guard {
    token: String,
    hosts: Vec<String>,
}

impl Guard {
    pub fn new(mut hosts: Vec<String>) -> io::Result<Self> {
        let mut random = [0; 16];
        getrandom::fill(&mut random)?;
        hosts.push("localhost".to_owned());
        Ok(Self { token: format!("{:032x}", u128::from_le_bytes(random)), hosts })
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    /// Returns the path after the token, or why the request is refused. `local` is the address it came to.
    pub fn admit<'a, B>(&self, request: &'a Request<B>, local: IpAddr) -> Result<&'a str, &'static str> {
        let host = request.headers().get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
        if !self.is_own(host, local) {
            return Err("the inspector does not answer to this host name. Use its address, or `Options::allow_host`.");
        }
        let own_origin = format!("http://{host}");
        if request.headers().get_all(ORIGIN).iter().any(|origin| origin != &own_origin) {
            return Err("the inspector answers only its own page.");
        }
        let path = request.uri().path().trim_start_matches('/');
        let (token, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
        if !bool::from(token.as_bytes().ct_eq(self.token.as_bytes())) {
            return Err("the token is missing or wrong. Open the URL of this run of the game: each run has its own.");
        }
        Ok(rest)
    }

    /// Any port will do, since a tunnel has its own. A name is what DNS rebinding needs.
    fn is_own(&self, host: &str, local: IpAddr) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        let name = authority.host();
        let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
        address.is_ok_and(|address| address.is_loopback() || address == local.to_canonical())
            || self.hosts.iter().any(|own| own.eq_ignore_ascii_case(name))
    }
}
