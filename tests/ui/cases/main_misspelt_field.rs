pipesmith::main!("misspelt.yaml");
