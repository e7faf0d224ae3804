//! `http`: replaces each message with the answer to it.

use futures_util::{StreamExt, stream};
use pipesmith_core::{Concurrency, Error, Message, Result, Site, Value};
use pipesmith_host::log_error;
use pipesmith_pipeline::{Batch, Processor};
use pipesmith_serve::runtime;
use pipesmith_serve::tokio::runtime::Runtime;

use crate::client::{Client, Failure};
use crate::reply::{STATUS_KEY, in_place_of};
use crate::request::Content;

/// The most requests that one batch has open, however large it is.
const MAX_PARALLEL: usize = 256;

crate::settings::settings! {
    batch_as_multipart: bool,
    parallel: bool,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Processor>> {
    let (client, own) = settings.split(site)?;
    Ok(Box::new(Http { client, own, site, runtime: runtime()? }))
}

struct Http {
    client: Client,
    own: Own,
    site: Site,
    runtime: &'static Runtime,
}

impl Processor for Http {
    fn process(&self, batch: Batch, out: &mut Vec<Batch>) {
        let size = if self.own.batch_as_multipart { batch.len().max(1) } else { 1 };
        let answers = stream::iter(batch.chunks(size)).map(|asked| self.ask(asked));
        out.push(
            self.runtime
                .block_on(answers.buffered(if self.own.parallel { MAX_PARALLEL } else { 1 }).concat()),
        );
    }

    fn concurrency(&self) -> Concurrency {
        self.client.concurrency()
    }
}

impl Http {
    async fn ask(&self, asked: &[Message]) -> Vec<Message> {
        let failure = match self.client.exchange(asked, Content::Batch).await {
            Ok(answer) if answer.is_empty() => {
                Failure::Unanswered(Error::new("the multipart response has no parts"))
            }
            Ok(answer) => return in_place_of(asked, answer),
            Err(failure) => failure,
        };
        log_error!("{}: {}", self.site.path, failure.cause());
        let mut flagged = asked.to_vec();
        for message in &mut flagged {
            if let Failure::Status(status, _) = &failure {
                message.metadata.set(STATUS_KEY, Value::Int(status.as_u16().into()));
            }
            message.fail_at(failure.cause().clone(), self.site);
        }
        flagged
    }
}
