//! A choice of counters, and the passes that measure them.

use std::{ffi::c_void, ptr};

use rdc_replay::{Edge, Reading, Result};

use super::{
    Context, Offered,
    library::{self, Describe, Id, Table, check, text},
};

pub struct Session<'a> {
    table: &'static Table,
    id: Id,
    /// In the order in which they were enabled, which is that of their results.
    chosen: Vec<&'a Offered>,
    is_running: bool,
}

impl<'a> Session<'a> {
    pub fn new(context: &'a Context) -> Result<Self> {
        let mut id = ptr::null_mut();
        let status = unsafe { (context.table.create_session)(context.id, library::DISCRETE_SESSION, &mut id) };
        check(status, "create a session")?;
        Ok(Self { table: context.table, id, chosen: Vec::new(), is_running: false })
    }

    pub fn with_counters(context: &'a Context, keys: &[String]) -> Result<Self> {
        let mut session = Self::new(context)?;
        for key in keys {
            let offered = context.find(key)?;
            check(unsafe { (session.table.enable_counter)(session.id, offered.index) }, &format!("enable {key}"))?;
            session.chosen.push(offered);
        }
        Ok(session)
    }

    pub fn list(&self) -> Result<Vec<Offered>> {
        let table = self.table;
        let mut count = 0;
        check(unsafe { (table.counter_count)(self.id, &mut count) }, "list its counters")?;
        let describe = |index| {
            let name = unsafe { text(self.property(table.counter_name, index, ptr::null())?) };
            let description = unsafe { text(self.property(table.counter_description, index, ptr::null())?) };
            let data_type = self.property(table.counter_data_type, index, 0)?;
            Ok(Offered::new(index, &name, &description, data_type, self.property(table.counter_usage, index, 0)?))
        };
        (0..count).map(describe).collect()
    }

    fn property<T>(&self, function: Describe<T>, counter: u32, mut value: T) -> Result<T> {
        check(unsafe { function(self.id, counter, &mut value) }, "describe a counter")?;
        Ok(value)
    }

    pub fn passes(&self) -> Result<u32> {
        let mut passes = 0;
        check(unsafe { (self.table.pass_count)(self.id, &mut passes) }, "plan its passes")?;
        Ok(passes)
    }

    pub fn measure(mut self, run_frame: &mut dyn FnMut(&mut Pass) -> Result<()>) -> Result<Vec<Reading>> {
        let passes = self.passes()?;
        check(unsafe { (self.table.begin_session)(self.id) }, "begin a session")?;
        self.is_running = true;
        let mut sampled = Vec::new();
        for index in 0..passes {
            let mut pass =
                Pass { table: self.table, session: self.id, index, list: ptr::null_mut(), spans: Vec::new() };
            run_frame(&mut pass)?;
            sampled = pass.spans;
        }
        check(unsafe { (self.table.end_session)(self.id) }, "end its session")?;
        self.is_running = false;

        let mut readings = Vec::new();
        let mut results = vec![0_u64; self.chosen.len()];
        for span in sampled {
            let size = size_of_val(&results[..]);
            let status = unsafe { (self.table.sample_result)(self.id, span as u32, size, results.as_mut_ptr().cast()) };
            check(status, "read a sample")?;
            let values = self.chosen.iter().zip(&results).map(|(offered, &result)| offered.decode(result));
            readings.extend(values.enumerate().map(|(key, value)| Reading { span, key, value }));
        }
        Ok(readings)
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        // A session that is deleted as it runs still keeps any other from beginning.
        if self.is_running {
            // Its complaint of missing passes must not be taken for that of a later call.
            _ = check(unsafe { (self.table.abort_session)(self.id) }, "abort a session");
        }
        unsafe { (self.table.delete_session)(self.id) };
    }
}

/// One run of the frame: [`begin`](Self::begin), the [`edge`](Self::edge)s of its spans, and [`end`](Self::end).
pub struct Pass {
    table: &'static Table,
    session: Id,
    index: u32,
    list: Id,
    spans: Vec<usize>,
}

impl Pass {
    /// # Safety
    /// `commands` is null on GL. On Vulkan it is a primary command buffer, which records until [`Self::end`].
    pub unsafe fn begin(&mut self, commands: *mut c_void) -> Result<()> {
        let kind = if commands.is_null() { library::NO_COMMAND_LIST } else { library::PRIMARY_COMMAND_LIST };
        let status =
            unsafe { (self.table.begin_command_list)(self.session, self.index, commands, kind, &mut self.list) };
        check(status, "begin a pass")
    }

    pub fn edge(&mut self, span: usize, edge: Edge) -> Result<()> {
        match edge {
            Edge::Start => check(unsafe { (self.table.begin_sample)(span as u32, self.list) }, "begin a sample"),
            Edge::End => {
                self.spans.push(span);
                check(unsafe { (self.table.end_sample)(self.list) }, "end a sample")
            }
        }
    }

    pub fn end(&mut self) -> Result<()> {
        check(unsafe { (self.table.end_command_list)(self.list) }, "end a pass")
    }
}
