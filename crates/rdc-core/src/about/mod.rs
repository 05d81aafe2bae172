//! What a capture says of its program and machine.
