//! The requests that a partition's leader answers.

use std::fmt::{self, Display};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use fluvio::Isolation;
use fluvio::dataplane::record::{Batch, RawRecords, RecordSet, ReplicaKey};
use fluvio_socket::VersionedSerialSocket;
use fluvio_spu_schema::fetch::{FetchPartition, FetchRequest, FetchableTopic};
use fluvio_spu_schema::produce::{DefaultPartitionRequest, DefaultProduceRequest, DefaultTopicRequest};
use fluvio_spu_schema::server::fetch_offset::FetchOffsetsRequest;

use crate::Attempt;
use crate::client::{checked, wait};

const EMPTY_REPLY: &str = "the reply is empty";

#[derive(Clone)]
pub struct Partition {
    pub replica: ReplicaKey,
    pub socket: Arc<VersionedSerialSocket>,
}

impl Partition {
    /// The committed offsets that it holds.
    pub fn offsets(&self) -> Attempt<Range<u64>> {
        let request = FetchOffsetsRequest::new(self.replica.topic.clone(), self.replica.partition);
        wait(format_args!("find the offsets of {self}"), async {
            let reply = self.socket.send_receive(request).await?;
            let held = reply.find_partition(&self.replica).context(EMPTY_REPLY)?;
            checked(&held.error_code)?;
            anyhow::Ok(held.start_offset.max(0) as u64..held.last_stable_offset.max(0) as u64)
        })
    }

    /// The whole batches in `max_bytes`, from the one that holds `offset`.
    pub fn fetch(&self, offset: u64, max_bytes: i32) -> Attempt<Vec<Batch>> {
        let partition = FetchPartition {
            partition_index: self.replica.partition,
            fetch_offset: offset as i64,
            max_bytes,
            ..Default::default()
        };
        let request = FetchRequest::<RecordSet<RawRecords>> {
            max_bytes,
            isolation_level: Isolation::ReadCommitted,
            topics: vec![FetchableTopic {
                name: self.replica.topic.clone(),
                fetch_partitions: vec![partition],
            }],
            ..Default::default()
        };
        wait(format_args!("read {self}"), async {
            let mut reply = self.socket.send_receive(request).await?;
            let fetched =
                reply.topics.pop().and_then(|mut topic| topic.partitions.pop()).context(EMPTY_REPLY)?;
            checked(&fetched.error_code)?;
            // The server cuts its reply at `max_bytes`, wherever that falls.
            let whole = fetched.records.batches.into_iter().take_while(Batch::validate_decoding);
            anyhow::Ok(whole.map(Batch::try_from).collect::<Result<_, _>>()?)
        })
    }

    /// Returns once every replica has the batch.
    pub fn append(&self, batch: Batch, timeout: Duration) -> Attempt<()> {
        wait(format_args!("write to {self}"), async {
            let records = RecordSet { batches: vec![batch.try_into()?] };
            let topic = DefaultTopicRequest {
                name: self.replica.topic.clone(),
                partitions: vec![DefaultPartitionRequest {
                    partition_index: self.replica.partition,
                    records,
                }],
                ..Default::default()
            };
            let request = DefaultProduceRequest {
                isolation: Isolation::ReadCommitted,
                timeout,
                topics: vec![topic],
                ..Default::default()
            };
            let reply = self.socket.send_receive(request).await?;
            checked(
                &reply
                    .responses
                    .first()
                    .and_then(|topic| topic.partitions.first())
                    .context(EMPTY_REPLY)?
                    .error_code,
            )
        })
    }
}

impl Display for Partition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "partition {} of {}", self.replica.partition, self.replica.topic)
    }
}
