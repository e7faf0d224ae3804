//! Processors, caches and rate limits.
