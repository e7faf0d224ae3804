//! Routes each message by checks.

use pipesmith_bloblang::Mapping;
use pipesmith_core::{Error, Message, Result, Site};
use pipesmith_host::log_error;
use pipesmith_pipeline::output::close_all;
use pipesmith_pipeline::retry::{Policy, retrying};
use pipesmith_pipeline::{Ack, Cause, Output, Sink, chunk};

use super::write_to_each;

pub struct Settings {
    pub retry_until_success: bool,
    pub strict_mode: bool,
    pub cases: Vec<Case>,
    /// Whether two cases write to one place, where the order of batches must be kept between them.
    pub interleaved: bool,
}

pub struct Case {
    pub check: Option<Mapping>,
    pub output: Box<dyn Output>,
    pub r#continue: bool,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Output>> {
    let Settings { retry_until_success, strict_mode, cases, interleaved } = settings;
    let route = |Case { check, output, r#continue }| {
        let output =
            if retry_until_success { retrying(output.into(), Policy::UNTIL_SUCCESS) } else { output.into() };
        Route { check, output, is_final: !r#continue }
    };
    Ok(Box::new(Switch { routes: cases.into_iter().map(route).collect(), strict: strict_mode, interleaved }))
}

struct Switch {
    routes: Vec<Route>,
    strict: bool,
    interleaved: bool,
}

struct Route {
    check: Option<Mapping>,
    output: Sink,
    is_final: bool,
}

impl Switch {
    fn dispatch(&self, messages: &[Message], ack: Ack) {
        let (mut routed, mut matches) = (vec![Vec::new(); self.routes.len()], Vec::new());
        for batch in chunk::batches(messages) {
            matches.clear();
            if (0..batch.len()).all(|index| self.find_routes(batch, index, &mut matches) || !self.strict) {
                matches.iter().for_each(|&(route, index)| routed[route].push(batch[index].clone()));
            } else {
                let error = Error::new("no switch output conditions were met by message");
                ack.share().refuse_all(batch, &Cause::Transient(error));
            }
        }
        write_to_each(self.routes.iter().map(|route| &route.output).zip(routed), ack);
    }

    /// Notes the routes that a message takes, and returns whether it takes any.
    fn find_routes(&self, batch: &[Message], index: usize, matches: &mut Vec<(usize, usize)>) -> bool {
        let before = matches.len();
        for (number, route) in self.routes.iter().enumerate() {
            match route.check.as_ref().map_or(Ok(true), |check| check.check(batch, index)) {
                Ok(true) => {
                    matches.push((number, index));
                    if route.is_final {
                        break;
                    }
                }
                Ok(false) => {}
                Err(error) => log_error!("the check of output case {number} failed: {error}"),
            }
        }
        matches.len() > before
    }
}

impl Output for Switch {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        if !self.interleaved {
            return self.dispatch(&messages, ack);
        }
        chunk::batches(&messages).for_each(|batch| self.dispatch(batch, ack.share()));
        ack.done();
    }

    fn may_ask_again(&self) -> bool {
        self.strict || self.routes.iter().any(|route| route.output.may_ask_again())
    }

    fn drain(&self) {
        self.routes.iter().for_each(|route| route.output.drain());
    }

    fn close(&self) -> Result<()> {
        close_all(self.routes.iter().map(|route| &*route.output))
    }
}
