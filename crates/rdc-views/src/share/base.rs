//! The address of the page that a link opens.

use std::{fmt, net::IpAddr, str::FromStr};

use super::Error;

/// Leaves room, in the shortest link, for all that is never dropped.
pub(super) const LONGEST: usize = 400;

/// An `http` or `https` address with no credentials, query or fragment, any of which could hold a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Base(String);

impl Base {
    /// Whether it leads to the reader's own machine, and so works only where rdscope is running.
    pub fn is_loopback(&self) -> bool {
        let authority = self.0.split('/').nth(2).unwrap_or_default().to_ascii_lowercase();
        let host = match authority.strip_prefix('[') {
            Some(bracketed) => bracketed.split(']').next(),
            None => authority.split(':').next(),
        };
        let host = host.unwrap_or_default();
        host.rsplit('.').next() == Some("localhost")
            || host.parse().is_ok_and(|address: IpAddr| address.is_loopback() || address.is_unspecified())
    }
}

impl FromStr for Base {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let address = text.trim().split(['?', '#']).next().unwrap_or_default();
        let (scheme, rest) = address.split_once("://").unwrap_or_default();
        let scheme = scheme.to_ascii_lowercase();
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        let host = authority.rsplit('@').next().unwrap_or_default();
        if !matches!(scheme.as_str(), "http" | "https") || host.is_empty() {
            return Err(Error::Base("must begin with https:// or http:// and a host"));
        }
        if !address.bytes().all(|c| c.is_ascii_graphic() && !b"\"<>\\`".contains(&c)) {
            return Err(Error::Base("holds a space or another character that a URL must write with %"));
        }
        if address.len() > LONGEST {
            return Err(Error::Base("is longer than 400 characters"));
        }
        Ok(Self(format!("{scheme}://{host}/{path}")))
    }
}

impl fmt::Display for Base {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_and_local_paths_stay_out() {
        let base: Base = " HTTPS://me:secret@example.org/tools/?key=1#token=2\r\n".parse().unwrap();
        assert_eq!(base.to_string(), "https://example.org/tools/");
        for bad in ["file:///home/me/site/", "example.org", "javascript://x", "https://", "https://example.org/a b"] {
            assert!(bad.parse::<Base>().is_err(), "{bad}");
        }
    }

    #[test]
    fn loopback_is_known_in_every_spelling() {
        let is_loopback = |host| format!("http://{host}/").parse::<Base>().unwrap().is_loopback();
        assert!(["127.0.0.1:80", "127.1.2.3", "LocalHost", "a.localhost:1", "[::1]:8"].into_iter().all(is_loopback));
        assert!(!["localhost.example.org", "127.0.0.1.example.org", "[2001:db8::1]"].into_iter().any(is_loopback));
    }
}
