//! Texel and vertex formats, in one vocabulary for all APIs.
