//! `rdscope debug`
