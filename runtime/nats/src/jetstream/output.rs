//! The `nats_jetstream` output.

use std::time::Duration;

use async_nats::{Message, StatusCode};
use futures_util::StreamExt;
use pipesmith_connector::Fault;
use pipesmith_connector::publisher::Pending;
use pipesmith_core::{Result, Site, error};
use pipesmith_pipeline::Output;

use super::api;
use crate::message::Outgoing;
pub use crate::output::Settings;
use crate::session::Session;

const LONGEST_SILENCE: Duration = Duration::from_secs(10);

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Output>> {
    settings.output(site, publish)
}

/// Each answer comes to a subject that ends in its message's place in the window.
fn publish(session: &Session, window: &mut [Pending<Outgoing>]) -> Result<()> {
    let inbox = session.client.new_inbox();
    let mut replies = session.subscribe(&format!("{inbox}.*"), "")?;
    session.run(async {
        let mut unanswered = 0;
        for (place, Pending { item, answer, .. }) in window.iter_mut().enumerate() {
            match item.publish(&session.client, Some(format!("{inbox}.{place}"))).await? {
                Ok(()) => unanswered += 1,
                Err(cause) => *answer = Some(Err(Fault::Fatal(cause))),
            }
        }
        while unanswered > 0 {
            let reply = tokio::time::timeout(LONGEST_SILENCE, replies.next()).await.ok().flatten();
            let reply =
                reply.ok_or_else(|| error!("no stream has acknowledged a message in {LONGEST_SILENCE:?}"))?;
            let place = reply.subject.rsplit('.').next().and_then(|place| place.parse::<usize>().ok());
            if let Some(Pending { item, answer: slot @ None, .. }) =
                place.and_then(|place| window.get_mut(place))
                && let Some(answer) = answer(&reply, item.subject())
            {
                *slot = Some(answer);
                unanswered -= 1;
            }
        }
        Ok(())
    })
}

/// A plain subscriber of the subject may reply too, which says nothing of the stream.
fn answer(reply: &Message, subject: &str) -> Option<Result<(), Fault>> {
    if reply.status == Some(StatusCode::NO_RESPONDERS) {
        return Some(Err(Fault::Down(error!("no stream holds {subject}"))));
    }
    match api::parse(&reply.payload) {
        Ok(stored) => (stored["stream"].is_string() && stored["seq"].is_u64()).then_some(Ok(())),
        Err(refusal) => refusal.number.map(|_| Err(refusal.about(subject))),
    }
}
