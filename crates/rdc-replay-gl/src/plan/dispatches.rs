//! Compute dispatches.

use rdc_core::api::gl::{Call, Layout};
use rdc_replay::Result;

use super::calls;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dispatch {
    Direct {
        groups: [u32; 3],
        /// `None` where the shader states it.
        group_size: Option<[u32; 3]>,
    },
    Indirect {
        /// Into the bound dispatch-indirect buffer.
        offset: u64,
    },
}

pub(super) fn decoder(layout: Layout) -> Option<fn(&Call) -> Result<Dispatch>> {
    calls!(|call| match layout {
        GlDispatchCompute => {
            Dispatch::Direct { groups: [call.num_groups_x, call.num_groups_y, call.num_groups_z], group_size: None }
        }
        GlDispatchComputeGroupSizeARB => Dispatch::Direct {
            groups: [call.num_groups_x, call.num_groups_y, call.num_groups_z],
            group_size: Some([call.group_size_x, call.group_size_y, call.group_size_z]),
        },
        GlDispatchComputeIndirect => Dispatch::Indirect { offset: call.offset },
    })
}
