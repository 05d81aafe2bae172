//! `rdscope share`.
