//! What compiled Bloblang runs on: its context, operators and assignments.
