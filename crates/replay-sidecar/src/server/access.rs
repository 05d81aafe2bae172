//! Who may talk to the sidecar. Any page that the user visits can reach loopback, so being local proves nothing.

use anyhow::{Result, anyhow};
use hyper::{Request, header, http::uri::Authority};
use subtle::ConstantTimeEq;

/// 128 random bits, in hex.
pub fn secret() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| anyhow!("the system gives no random numbers: {error}"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// The request's host, if that is a name for loopback. Any other name is someone's DNS, pointed at us. The port is not
/// checked, because `ssh -L` can change it.
pub fn host<B>(request: &Request<B>) -> Option<Authority> {
    loopback(request.headers().get(header::HOST)?.to_str().ok()?)
}

/// Browsers always say which page opens a socket, and it must be ours. Other programs say nothing.
pub fn has_allowed_origin<B>(request: &Request<B>, host: &Authority) -> bool {
    request.headers().get(header::ORIGIN).is_none_or(|origin| {
        let origin = origin.to_str().ok().and_then(|origin| loopback(origin.strip_prefix("http://")?));
        origin.is_some_and(|origin| origin.port() == host.port())
    })
}

pub fn has_token<B>(request: &Request<B>, token: &str) -> bool {
    let given = request.uri().query().unwrap_or_default().split('&').find_map(|pair| pair.strip_prefix("token="));
    given.is_some_and(|given| given.as_bytes().ct_eq(token.as_bytes()).into())
}

fn loopback(authority: &str) -> Option<Authority> {
    let authority: Authority = authority.parse().ok().filter(|_| !authority.contains('@'))?;
    let is_sound_port = authority.as_str() == authority.host() || authority.port().is_some();
    (is_sound_port && ["127.0.0.1", "localhost", "[::1]"].contains(&authority.host())).then_some(authority)
}
