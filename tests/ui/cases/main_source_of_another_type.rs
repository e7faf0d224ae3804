pipesmith::main!("sources.yaml");
