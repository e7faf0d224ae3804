//! `http_client`: sends each message, or each batch, as a request.

use pipesmith_connector::{Refused, Writer};
use pipesmith_core::{Message, Result, Site};
use pipesmith_io::batching::Policy;
use pipesmith_pipeline::Output;
use pipesmith_serve::runtime;
use pipesmith_serve::tokio::runtime::Runtime;

use crate::client::{Client, Failure};
use crate::reply::in_place_of;
use crate::request::Content;
pub use crate::request::FormPart;

crate::settings::settings! {
    batch_as_multipart: bool,
    propagate_response: bool,
    max_in_flight: usize,
    batching: Policy,
    multipart: Vec<FormPart>,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Output>> {
    let (client, Own { batch_as_multipart, propagate_response, max_in_flight, batching, multipart }) =
        settings.split(site)?;
    let writer =
        Requests { client, batch_as_multipart, propagate_response, form: multipart, runtime: runtime()? };
    Ok(Box::new(batching.before(pipesmith_connector::output(writer, max_in_flight).into())?))
}

struct Requests {
    client: Client,
    batch_as_multipart: bool,
    propagate_response: bool,
    form: Vec<FormPart>,
    runtime: &'static Runtime,
}

impl Writer for Requests {
    fn write(&self, batch: &[Message], refused: &Refused) {
        let size = if self.batch_as_multipart { batch.len().max(1) } else { 1 };
        for (number, sent) in batch.chunks(size).enumerate() {
            match self.runtime.block_on(self.send(sent, refused)) {
                Ok(()) => {}
                Err(Failure::Unfit(cause)) => refused.for_good(sent, &cause),
                // The rest wait with it, which keeps the batch in order.
                Err(failure) => return refused.for_now(&batch[number * size..], failure.cause()),
            }
        }
    }

    fn writes_by_batch(&self) -> bool {
        true
    }
}

impl Requests {
    async fn send(&self, sent: &[Message], refused: &Refused<'_>) -> Result<(), Failure> {
        let content = if self.form.is_empty() { Content::Batch } else { Content::Form(&self.form) };
        match refused.replies().filter(|_| self.propagate_response) {
            Some(replies) => replies.push(&in_place_of(sent, self.client.exchange(sent, content).await?)),
            None => self.client.send(sent, content).await?.discard().await,
        }
        Ok(())
    }
}
