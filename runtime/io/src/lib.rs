//! Inputs, outputs, buffers and scanners that need no network.
