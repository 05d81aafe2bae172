//! Every object that the capture creates, with its name.
