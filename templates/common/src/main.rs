pipesmith::main!();
