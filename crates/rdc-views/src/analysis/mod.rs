//! Search, statistics and passes.
