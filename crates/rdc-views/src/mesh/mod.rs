//! A draw's vertices and indices, and buffers as tables.
