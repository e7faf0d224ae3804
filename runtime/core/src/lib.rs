//! Pipesmith's value type, JSON scanner and messages.
