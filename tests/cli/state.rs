//! `rdscope state`.
