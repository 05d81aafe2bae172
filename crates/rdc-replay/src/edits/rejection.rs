//! Lays a refusal to the edit that caused it.

use rdc_protocol::edits::{Change, Edit, Effect, Rejection};

use super::{Culprit, Refusal};
use crate::{FaultKind, Result};

impl Refusal {
    /// It names the last of `edits` that can have caused it. `effects` are theirs.
    pub(crate) fn among(self, edits: &[Edit], effects: &[Effect]) -> Result<Rejection> {
        let is_cause = |(edit, effect): (&Edit, &Effect)| match (self.culprit, &edit.change) {
            _ if edit.is_off => false,
            (Some(Culprit::Shader(id, own)), Change::Shader { shader, stage, .. }) => {
                id == *shader && stage.is_none_or(|stage| stage == own)
            }
            (Some(Culprit::Texture(id)), Change::Texture { texture, .. }) => id == *texture,
            (Some(Culprit::Event(eid)), Change::State { .. } | Change::Constant { .. }) => effect.events.contains(eid),
            _ => false,
        };
        let index = edits.iter().zip(effects).rposition(is_cause);
        self.of_edit(index)
    }

    /// A cancelled request is no edit's fault.
    pub(super) fn of_edit(self, index: Option<usize>) -> Result<Rejection> {
        if self.fault.kind() == FaultKind::Cancelled {
            return Err(self.fault);
        }
        let edit = index.map(|index| index as u32);
        Ok(Rejection { edit, message: self.fault.to_string(), diagnostics: self.diagnostics })
    }
}
