mod visits;

pipesmith::main!();
