//! One module for each subcommand.

pub mod blobl;
pub mod build;
pub mod cache;
pub mod check;
pub mod expand;
pub mod graph;
pub mod infer;
pub mod list;
pub mod manual;
pub mod new;
pub mod run;
pub mod template;
pub mod test;
pub mod topics;
