//! How to read a table.
