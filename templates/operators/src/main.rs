mod pages;
mod visits;

pipesmith::main!();
