pipesmith::main!("../tests/ui/configs/sources.yaml");
