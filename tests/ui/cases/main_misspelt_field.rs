pipesmith::main!("../tests/ui/configs/misspelt.yaml");
