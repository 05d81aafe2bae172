//! The server and its socket.
