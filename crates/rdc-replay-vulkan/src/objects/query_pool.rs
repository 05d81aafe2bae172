//! The program's query pools.
//!
//! Soundness: a pool is created only for a kind of query that the device has, with a count that has been checked.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeSet,
};

use ash::vk::{self, QueryType};
use rdc_core::{ResourceId, api::vulkan::*, typed::Chain};
use rdc_replay::{Result, require};

use super::{
    lower::Lower,
    store::{Object, Objects},
};
use crate::driver::{Gpu, Owned};

const MOST_QUERIES: u32 = 1 << 24;

pub struct QueryPool {
    /// There is none for a kind of query that this replay cannot make.
    pub handle: Option<Owned<vk::QueryPool>>,
    pub count: u32,
    /// How many numbers one query gives.
    pub values: u32,
    /// The frame copies some of the pool's results to a buffer.
    pub is_consumed: Cell<bool>,
    /// The queries that have results at the cursor.
    pub issued: RefCell<BTreeSet<u32>>,
}

impl Object for QueryPool {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let mut captured = objects.definitions.get::<VkCreateQueryPool>("query pool", id)?.create_info.clone();
        captured.next = Chain::default();
        let info = captured.lower(objects)?.flags(vk::QueryPoolCreateFlags::empty());
        let count = info.query_count;
        require!((1..=MOST_QUERIES).contains(&count), Invalid, "query pool {id} has {count} queries");
        let values = match info.query_type {
            QueryType::PIPELINE_STATISTICS => info.pipeline_statistics.as_raw().count_ones(),
            QueryType::TRANSFORM_FEEDBACK_STREAM_EXT => 2,
            _ => 1,
        };
        let gpu = &objects.gpu;
        let mut handle = None;
        if is_possible(gpu, info.query_type) {
            handle = Some(unsafe { Owned::new(gpu, gpu.create_query_pool(&info, None)) }?);
        }
        Ok(Self { handle, count, values, is_consumed: Cell::new(false), issued: RefCell::default() })
    }
}

fn is_possible(gpu: &Gpu, kind: QueryType) -> bool {
    match kind {
        QueryType::OCCLUSION => true,
        QueryType::TIMESTAMP => gpu.timestamp_bits > 0,
        QueryType::PIPELINE_STATISTICS => gpu.features.has("pipelineStatisticsQuery"),
        QueryType::TRANSFORM_FEEDBACK_STREAM_EXT => gpu.features.has("transformFeedback"),
        QueryType::PRIMITIVES_GENERATED_EXT => gpu.features.has("primitivesGeneratedQuery"),
        QueryType::MESH_PRIMITIVES_GENERATED_EXT => gpu.features.has("meshShaderQueries"),
        _ => false,
    }
}
