//! The shape of each texture and buffer, and what the capture holds of its bytes.
