//! The Open Inference Protocol client.
