//! Throng's workloads.
