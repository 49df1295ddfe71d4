//! Synthetic rows to ask about.
