//! A named consumer's position in a partition, kept on the cluster as `fluvio consumer list` shows it.

use std::collections::HashMap;

use anyhow::Context;
use fluvio_socket::AsyncResponse;
use fluvio_spu_schema::server::consumer_offset::{FetchConsumerOffsetsRequest, UpdateConsumerOffsetRequest};
use fluvio_spu_schema::server::stream_fetch::DefaultStreamFetchRequest;
use futures_util::StreamExt;

use crate::Attempt;
use crate::client::{Client, checked, wait};
use crate::partition::Partition;

/// The topic whose leader knows every consumer's positions.
const POSITIONS_TOPIC: &str = "consumer-offset";

/// The offset that a consumer reads next, in each partition of a topic where it has one.
pub fn saved(client: &Client, topic: &str, consumer: &str) -> Attempt<HashMap<u32, u64>> {
    let keeper = client.partitions(POSITIONS_TOPIC, 1)?.remove(0);
    wait(format_args!("read the position of {consumer}"), async {
        let request = FetchConsumerOffsetsRequest::with_opts(None, Some(consumer.to_owned()));
        let reply = keeper.socket.send_receive(request).await?;
        checked(&reply.error_code)?;
        // An older server ignores the request's filter.
        let own = reply
            .consumers
            .into_iter()
            .filter(|at| at.consumer_id == consumer && at.replica_id.topic == topic);
        anyhow::Ok(own.map(|at| (at.replica_id.partition, (at.offset + 1).max(0) as u64)).collect())
    })
}

/// What to tell a user when the records at a saved position have gone.
pub fn way_out(consumer: &str) -> String {
    format!("To go on without them, run `fluvio consumer delete {consumer}`")
}

pub struct Bookmark {
    partition: Partition,
    consumer: String,
    saved: Option<u64>,
    /// A position can only be saved through a stream that was opened in the consumer's name.
    session: Option<(u32, AsyncResponse<DefaultStreamFetchRequest>)>,
}

impl Bookmark {
    pub fn new(partition: Partition, consumer: &str, saved: Option<u64>) -> Self {
        Self { partition, consumer: consumer.to_owned(), saved, session: None }
    }

    /// Notes that all before `next` is done with.
    pub fn save(&mut self, next: u64) -> Attempt<()> {
        if self.saved == Some(next) {
            return Ok(());
        }
        if self.session.is_none() {
            // A stream tells its id only with a record.
            let held = self.partition.offsets()?;
            if held.is_empty() {
                return Ok(());
            }
            self.session = Some(self.open_session(held.end - 1)?);
        }
        if let Some((session, _)) = self.session {
            let request = UpdateConsumerOffsetRequest::new(next as i64 - 1, session);
            wait(format_args!("save the position in {}", self.partition), async {
                checked(&self.partition.socket.send_receive(request).await?.error_code)
            })?;
        }
        self.saved = Some(next);
        Ok(())
    }

    /// The stream sends one byte, and then waits for a request for more, which never comes.
    fn open_session(&self, offset: u64) -> Attempt<(u32, AsyncResponse<DefaultStreamFetchRequest>)> {
        let Partition { replica, socket } = &self.partition;
        wait(format_args!("save the position in {}", self.partition), async {
            let request = DefaultStreamFetchRequest::builder()
                .topic(replica.topic.clone())
                .partition(replica.partition)
                .fetch_offset(offset as i64)
                .max_bytes(1)
                .consumer_id(Some(self.consumer.clone()))
                .build()?;
            let request = socket.new_request(request, socket.lookup_version::<DefaultStreamFetchRequest>());
            let mut stream = socket.create_stream(request, 2).await?;
            let reply = stream.next().await.context("the connection closed")??;
            checked(&reply.partition.error_code)?;
            anyhow::Ok((reply.stream_id, stream))
        })
    }
}
