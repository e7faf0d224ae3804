//! The engine that runs Pipesmith's pipelines.
