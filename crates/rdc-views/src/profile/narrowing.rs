//! A profile with only the rows that a filter keeps.

use rdc_protocol::counters::Row;

use super::Profile;

impl Profile {
    /// Keeps some rows with their values. Sampled tracks go, because they are of the whole frame.
    pub fn retain(&mut self, is_kept: impl Fn(&Row) -> bool) {
        let kept: Vec<usize> = (0..self.rows.len()).filter(|&row| is_kept(&self.rows[row])).collect();
        for column in &mut self.columns {
            column.cell_of_row = kept.iter().filter_map(|&row| column.cell_of_row.get(row).copied()).collect();
            column.unheard = column.cell_of_row.iter().filter(|&&cell| cell == 0).count();
        }
        self.is_narrowed |= kept.len() < self.rows.len();
        self.rows = kept.into_iter().map(|row| self.rows[row].clone()).collect();
        self.tracks.clear();
    }

    /// Whether [`retain`](Self::retain) has taken rows away.
    pub fn is_narrowed(&self) -> bool {
        self.is_narrowed
    }
}
