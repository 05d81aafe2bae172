//! What nearly every panel uses.

pub use std::rc::Rc;

pub use rdc_core::{ResourceId, frame::Eid};
pub use rdc_session::Query;
pub use rdc_views::text;
pub use serde::{Deserialize, Serialize};
pub use serde_bytes::ByteBuf;
pub use sycamore::{
    futures::spawn_local_scoped,
    prelude::*,
    web::{bind, events as on, tags},
};
pub use wasm_bindgen::JsCast;

pub use crate::{
    panels::Panel,
    session::{Place, Session},
    widgets::*,
    worker::{Failure, Job, Registry, Result},
};
