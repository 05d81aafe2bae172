//! `rdscope diff`.
