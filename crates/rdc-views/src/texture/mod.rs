//! Texels as pictures and values.
