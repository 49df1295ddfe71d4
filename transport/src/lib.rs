//! Serving and dialling: TLS, identity, limits, retries, health and metrics.
