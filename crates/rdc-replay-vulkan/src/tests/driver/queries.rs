//! Timestamps, performance queries, and the commands that the fake [`CounterUnit`] must see.

use std::{ffi::c_void, ptr, slice};

use ash::vk;

use super::intercept::{Callbacks, Commands, Gpu, fakes, list};
use crate::{
    driver::find_in_chain,
    tests::counter_unit::{Command, CounterUnit},
};

fakes! { fake, next;
    fn vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR(
        gpu: Gpu,
        family: u32,
        count: *mut u32,
        counters: *mut vk::PerformanceCounterKHR,
        texts: *mut vk::PerformanceCounterDescriptionKHR,
    ) -> vk::Result {
        fake.family(family);
        let listed = fake.counters.list();
        let _ = list(&listed.0, count, counters);
        list(&listed.1, count, texts)
    }

    fn vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR(
        gpu: Gpu,
        info: *const vk::QueryPoolPerformanceCreateInfoKHR,
        out: *mut u32,
    ) {
        fake.family((*info).queue_family_index);
        *out = fake
            .counters
            .passes(slice::from_raw_parts((*info).p_counter_indices, (*info).counter_index_count as usize))
            .len() as u32;
    }

    fn vkAcquireProfilingLockKHR(device: vk::Device, info: *const c_void) -> vk::Result {
        fake.counters.set_lock(true);
        vk::Result::SUCCESS
    }

    fn vkReleaseProfilingLockKHR(device: vk::Device) {
        fake.counters.set_lock(false)
    }

    fn vkCreateQueryPool(
        device: vk::Device,
        info: *const vk::QueryPoolCreateInfo,
        callbacks: Callbacks,
        out: *mut vk::QueryPool,
    ) -> vk::Result {
        let Some(own) = find_in_chain::<vk::QueryPoolPerformanceCreateInfoKHR>((*info).p_next) else {
            let outcome = next(device, info, callbacks, out);
            fake.seen.query_types.insert(*out, (*info).query_type);
            return outcome;
        };
        fake.family(own.queue_family_index);
        *out = fake.counters.create_pool(
            slice::from_raw_parts(own.p_counter_indices, own.counter_index_count as usize),
            (*info).query_count,
        );
        vk::Result::SUCCESS
    }

    fn vkDestroyQueryPool(device: vk::Device, pool: vk::QueryPool, callbacks: Callbacks) {
        if pool == CounterUnit::pool() { fake.counters.destroy_pool() } else { next(device, pool, callbacks) }
    }

    fn vkAllocateCommandBuffers(
        device: vk::Device,
        info: *const vk::CommandBufferAllocateInfo,
        out: *mut Commands,
    ) -> vk::Result {
        let outcome = next(device, info, out);
        fake.counters.allocate(*out, (*info).command_pool);
        outcome
    }

    fn vkDestroyCommandPool(device: vk::Device, pool: vk::CommandPool, callbacks: Callbacks) {
        fake.counters.free(pool);
        next(device, pool, callbacks)
    }

    fn vkBeginCommandBuffer(commands: Commands, info: *const c_void) -> vk::Result {
        fake.counters.begin(commands);
        next(commands, info)
    }

    fn vkCmdResetQueryPool(commands: Commands, pool: vk::QueryPool, first: u32, count: u32) {
        if pool == CounterUnit::pool() {
            fake.counters.record(commands, Command::Reset { first, count })
        } else {
            next(commands, pool, first, count)
        }
    }

    fn vkCmdBeginQuery(commands: Commands, pool: vk::QueryPool, query: u32, flags: u32) {
        if pool == CounterUnit::pool() {
            fake.counters.record(commands, Command::Begin(query))
        } else {
            next(commands, pool, query, flags)
        }
    }

    fn vkCmdEndQuery(commands: Commands, pool: vk::QueryPool, query: u32) {
        if pool == CounterUnit::pool() {
            fake.counters.record(commands, Command::End(query))
        } else {
            next(commands, pool, query)
        }
    }

    fn vkCmdWriteTimestamp(commands: Commands, stage: u32, pool: vk::QueryPool, query: u32) {
        fake.require(fake.timestamp_bits != Some(0), "the queue has no timestamps");
        next(commands, stage, pool, query)
    }

    fn vkCmdBeginRenderPass(commands: Commands, info: *const c_void, contents: u32) {
        fake.counters.record(commands, Command::BeginPass);
        next(commands, info, contents)
    }

    fn vkCmdNextSubpass(commands: Commands, contents: u32) {
        fake.counters.record(commands, Command::NextSubpass);
        next(commands, contents)
    }

    fn vkCmdEndRenderPass(commands: Commands) {
        fake.counters.record(commands, Command::EndPass);
        next(commands)
    }

    fn vkCmdDraw(commands: Commands, vertices: u32, instances: u32, first: u32, first_instance: u32) {
        fake.counters.record(commands, Command::Draw);
        next(commands, vertices, instances, first, first_instance)
    }

    fn vkQueueSubmit(queue: vk::Queue, count: u32, batches: *const vk::SubmitInfo, fence: vk::Fence) -> vk::Result {
        let pass = find_in_chain::<vk::PerformanceQuerySubmitInfoKHR>((*batches).p_next)
            .map_or(0, |info| info.counter_pass_index);
        fake.counters.submit(*(*batches).p_command_buffers, pass);
        next(queue, count, &vk::SubmitInfo { p_next: ptr::null(), ..*batches }, fence)
    }

    fn vkGetQueryPoolResults(
        device: vk::Device,
        pool: vk::QueryPool,
        first: u32,
        count: u32,
        size: usize,
        out: *mut u64,
        stride: u64,
        flags: vk::QueryResultFlags,
    ) -> vk::Result {
        let slots = || slice::from_raw_parts_mut(out, size / 8).chunks_mut(stride as usize / 8);
        if pool == CounterUnit::pool() {
            let mut outcomes =
                (first..first + count).zip(slots()).map(|(query, slot)| fake.counters.results(query, flags, slot));
            return outcomes.find(|&outcome| outcome != vk::Result::SUCCESS).unwrap_or_default();
        }
        let outcome = next(device, pool, first, count, size, out, stride, flags);
        if let Some(bits) = fake.timestamp_bits.filter(|_| fake.seen.query_types[&pool] == vk::QueryType::TIMESTAMP) {
            for slot in slots() {
                slot[0] = (1000 * fake.seen.timestamps).wrapping_sub(3500) % (1 << bits);
                fake.seen.timestamps += 1;
            }
        }
        outcome
    }
}
