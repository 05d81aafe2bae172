//! `rdscope resources` and `extract`.
