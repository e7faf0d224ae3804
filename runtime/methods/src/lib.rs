//! Bloblang's everyday functions and methods.
