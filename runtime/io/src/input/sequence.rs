//! Reads inputs one after another.

use pipesmith_core::{Result, Site, bail};
use pipesmith_pipeline::{Context, Input, Sink};

use super::join;
pub use super::join::{JoinType, MergeStrategy, ShardedJoin};

pub struct Settings {
    pub sharded_join: ShardedJoin,
    pub inputs: Vec<Box<dyn Input>>,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Input>> {
    let join = &settings.sharded_join;
    if join.r#type != JoinType::None && (join.id_path.is_empty() || join.iterations == 0) {
        bail!("a sharded_join needs an `id_path` and at least 1 of `iterations`");
    }
    Ok(Box::new(settings))
}

impl Input for Settings {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        if self.sharded_join.r#type != JoinType::None {
            return join::run(&self.sharded_join, &mut self.inputs, to, context);
        }
        let mut inputs = self.inputs.iter_mut().take_while(|_| !context.stop().requested());
        inputs.try_for_each(|input| input.run(to, context))
    }

    fn close(&mut self) -> Result<()> {
        super::close_all(&mut self.inputs)
    }
}
