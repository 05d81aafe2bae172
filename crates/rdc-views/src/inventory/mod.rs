//! The table of resources, and their extraction as files.
