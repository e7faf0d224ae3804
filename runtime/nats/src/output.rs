//! The `nats` output.

use pipesmith_bloblang::Interpolation;
use pipesmith_connector::Fault;
use pipesmith_connector::headers::Include;
use pipesmith_connector::publisher::{self, Pending, Publisher};
use pipesmith_core::{Message, Result, Site};
use pipesmith_pipeline::Output;

use crate::message::{Outgoing, Template};
use crate::servers::{MAX_BACKLOG, Servers};
use crate::session::Session;

settings! {
    subject: Interpolation,
    headers: Vec<(String, Interpolation)>,
    metadata: Include,
    max_in_flight: usize,
}

/// Publishes a window of messages, and fills in their answers.
type Publish = fn(&Session, &mut [Pending<Outgoing>]) -> Result<()>;

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Output>> {
    settings.output(site, publish)
}

impl Settings {
    pub(crate) fn output(self, site: Site, publish: Publish) -> Result<Box<dyn Output>> {
        let mut servers = self.servers(site)?;
        servers.backlog = servers.backlog.max(self.max_in_flight.min(MAX_BACKLOG));
        let template = Template::new(self.subject, self.headers, self.metadata)?;
        Ok(publisher::output(servers.name(), Writer { servers, template, publish }, self.max_in_flight))
    }
}

/// Plain NATS answers nothing, so a message counts as written once it has left on an unbroken connection.
fn publish(session: &Session, window: &mut [Pending<Outgoing>]) -> Result<()> {
    session.run(async {
        for Pending { item, answer, .. } in &mut *window {
            *answer = item.publish(&session.client, None).await?.err().map(|cause| Err(Fault::Fatal(cause)));
        }
        Ok(())
    })?;
    session.flush()?;
    window.iter_mut().for_each(|pending| _ = pending.answer.get_or_insert(Ok(())));
    Ok(())
}

struct Writer {
    servers: Servers,
    template: Template,
    publish: Publish,
}

impl Publisher for Writer {
    type Connection = Session;
    type Item = Outgoing;

    fn prepare(&self, batch: &[Message], index: usize) -> Result<Outgoing> {
        self.template.fill(batch, index)
    }

    fn connect(&mut self) -> Result<Session, Fault> {
        self.servers.connect()
    }

    fn publish(&self, session: &mut Session, window: &mut [Pending<Outgoing>]) -> Result<()> {
        (self.publish)(session, window)
    }
}
