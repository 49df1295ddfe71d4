//! The client end of the teaching stream.
