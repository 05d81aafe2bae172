//! Edits on the command line.
