//! The decoder, on captures that RenderDoc wrote and on copies of them that are changed in known ways.

mod container;
mod damage;
mod fields;
mod properties;
mod stream;
mod support;
