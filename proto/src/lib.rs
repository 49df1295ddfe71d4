//! The wire format and its conversion to and from tables.
