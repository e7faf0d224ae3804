//! What a Pipesmith executable needs of its process: flags, environment, logs and signals.
