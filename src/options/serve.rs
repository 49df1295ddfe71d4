//! How to listen.
