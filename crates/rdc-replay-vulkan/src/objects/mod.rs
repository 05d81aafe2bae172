//! The capture's objects, made on the driver and adapted to the device.
//!
//! Buffers and images are all made at the start, since the user can ask for any of them. Any other object is made when
//! the frame first needs it, so one that the frame never uses cannot fail.

pub mod addresses;
mod allocation;
mod buffer;
pub mod converted_vertices;
mod create_buffers;
mod create_images;
mod cursor;
mod descriptor_limits;
pub mod descriptors;
pub mod edited_shaders;
mod first_layouts;
mod image;
mod layouts;
pub mod lower;
pub mod mirrors;
pub mod pipelines;
mod pushed_sets;
mod query_pool;
mod render_pass;
mod samplers;
mod sets;
mod shaders;
mod store;
pub mod transitions;
mod views;

use std::rc::Rc;

use rdc_core::Capture;
use rdc_replay::Journal;

pub use self::{
    allocation::LinearImage,
    buffer::{Buffer, Extent},
    image::{Image, Slot},
    layouts::{PipelineLayout, SetLayout, SetPools},
    pushed_sets::{PushedSet, can_push},
    query_pool::QueryPool,
    render_pass::{RenderPass, Variant},
    sets::{LiveSet, Sets},
    shaders::ShaderObject,
    store::{Key, Objects, if_present},
    views::ImageView,
};
use crate::{driver::Gpu, plan::Definitions};

/// Makes the buffers and images. One that cannot be made keeps its fault, for whatever asks for it.
pub fn create(gpu: Rc<Gpu>, capture: Rc<Capture>, journal: Rc<Journal>, definitions: Definitions) -> Objects {
    let mut objects = Objects::new(gpu, capture, journal, definitions);
    create_buffers::create_all(&mut objects);
    create_images::create_all(&mut objects);
    objects
}
