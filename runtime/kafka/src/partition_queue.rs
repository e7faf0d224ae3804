//! Reads one partition's records many at a time, and in place.
//!
//! The `rdkafka` crate takes a lock, allocates and reads the clock for each record, and it hides the
//! offset at which a partition ends. Without that offset, a reader can't tell that it has caught up
//! where compaction has removed the last records.
#![expect(unsafe_code, reason = "the safe bindings lack these calls")]

use std::ffi::CString;
use std::ptr::{self, NonNull};
use std::slice;
use std::sync::Arc;
use std::time::Duration;

use rdkafka::bindings::{
    rd_kafka_consume_batch_queue, rd_kafka_message_destroy, rd_kafka_message_t, rd_kafka_message_timestamp,
    rd_kafka_position, rd_kafka_queue_destroy, rd_kafka_queue_forward, rd_kafka_queue_get_partition,
    rd_kafka_queue_t,
};
use rdkafka::consumer::{BaseConsumer, Consumer, ConsumerContext};
use rdkafka::error::RDKafkaErrorCode as Code;
use rdkafka::types::RDKafkaRespErr::RD_KAFKA_RESP_ERR_NO_ERROR as OK;
use rdkafka::{Offset, TopicPartitionList};

use crate::native;

const BATCH: usize = 256;

pub struct PartitionQueue<C: ConsumerContext> {
    /// Its client must outlive the queue and the messages.
    consumer: Arc<BaseConsumer<C>>,
    partition: TopicPartitionList,
    queue: NonNull<rd_kafka_queue_t>,
    /// The messages that were taken from the queue, and are ours to destroy.
    batch: Vec<*mut rd_kafka_message_t>,
    /// The index of the current one.
    at: usize,
}

/// A record, or the news that there is none.
#[derive(Clone, Copy)]
pub struct Fetched<'a>(&'a rd_kafka_message_t);

impl<C: ConsumerContext> PartitionQueue<C> {
    /// Call it before the partition is assigned, so that no record reaches the consumer's common queue.
    pub fn split_off(consumer: &Arc<BaseConsumer<C>>, topic: &str, number: i32) -> Option<Self> {
        let name = CString::new(topic).ok()?;
        let client = consumer.client().native_ptr();
        // SAFETY: the client is alive, and the name is a C string.
        let queue = NonNull::new(unsafe { rd_kafka_queue_get_partition(client, name.as_ptr(), number) })?;
        // SAFETY: the queue is alive, and null stands for no destination.
        unsafe { rd_kafka_queue_forward(queue.as_ptr(), ptr::null_mut()) };
        let mut partition = TopicPartitionList::new();
        partition.add_partition(topic, number);
        Some(Self {
            consumer: Arc::clone(consumer),
            partition,
            queue,
            batch: Vec::with_capacity(BATCH),
            at: 0,
        })
    }

    #[inline]
    pub fn current(&self) -> Option<Fetched<'_>> {
        // SAFETY: a message of the batch is alive until `clear`, which borrows `self` mutably.
        self.batch.get(self.at).map(|&message| Fetched(unsafe { &*message }))
    }

    /// The current record's, in milliseconds. It is negative if there is none.
    #[inline]
    pub fn timestamp(&self) -> i64 {
        // SAFETY: the message is alive, and the type of the timestamp need not be asked for.
        self.batch
            .get(self.at)
            .map_or(-1, |&message| unsafe { rd_kafka_message_timestamp(message, ptr::null_mut()) })
    }

    /// The current record's. Asking allocates, even if there are none.
    pub fn headers(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        let record =
            self.batch.get(self.at).filter(|_| self.current().is_some_and(|it| it.problem().is_none()));
        // SAFETY: the record is alive until `clear`, which borrows `self` mutably.
        record.into_iter().flat_map(|&record| unsafe { native::headers_at(record) })
    }

    /// Moves to the next message, if one comes within `patience`.
    #[inline]
    pub fn advance(&mut self, patience: Duration) {
        self.at += 1;
        if self.at >= self.batch.len() {
            self.refill(patience);
        }
    }

    /// The offset after all that was fetched and passed, markers of transactions included. It is
    /// known only while there is no current message.
    pub fn position(&mut self) -> Option<i64> {
        // SAFETY: the client is alive, and the list is ours to change.
        unsafe { rd_kafka_position(self.consumer.client().native_ptr(), self.partition.ptr()) };
        match self.partition.elements().first()?.offset() {
            Offset::Offset(offset) if self.current().is_none() => Some(offset),
            _ => None,
        }
    }

    fn refill(&mut self, patience: Duration) {
        self.clear();
        // librdkafka waits until it has as many as it is asked for.
        let wanted = if patience.is_zero() { BATCH } else { 1 };
        let millis = patience.as_millis().try_into().unwrap_or(i32::MAX);
        // SAFETY: the batch has room for `wanted`, and the call says how many it has written.
        unsafe {
            let count =
                rd_kafka_consume_batch_queue(self.queue.as_ptr(), millis, self.batch.as_mut_ptr(), wanted);
            self.batch.set_len(count.try_into().unwrap_or(0));
        }
    }

    fn clear(&mut self) {
        self.at = 0;
        // SAFETY: each is destroyed once, as it leaves the batch.
        self.batch.drain(..).for_each(|message| unsafe { rd_kafka_message_destroy(message) });
    }
}

impl<C: ConsumerContext> Drop for PartitionQueue<C> {
    fn drop(&mut self) {
        self.clear();
        // SAFETY: this is the only use of our reference that is left, and the client is still alive.
        unsafe { rd_kafka_queue_destroy(self.queue.as_ptr()) };
    }
}

impl<'a> Fetched<'a> {
    /// Absent for a record. With [`Code::PartitionEOF`], the offset is the partition's end.
    #[inline]
    pub fn problem(self) -> Option<Code> {
        (self.0.err != OK).then(|| self.0.err.into())
    }

    #[inline]
    pub fn offset(self) -> i64 {
        self.0.offset
    }

    #[inline]
    pub fn key(self) -> Option<&'a [u8]> {
        // SAFETY: unless it is null, it points to this many bytes of the message.
        (!self.0.key.is_null()).then(|| unsafe { slice::from_raw_parts(self.0.key.cast(), self.0.key_len) })
    }

    /// With a problem, it is the explanation.
    #[inline]
    pub fn value(self) -> Option<&'a [u8]> {
        // SAFETY: unless it is null, it points to this many bytes of the message.
        (!self.0.payload.is_null())
            .then(|| unsafe { slice::from_raw_parts(self.0.payload.cast(), self.0.len) })
    }
}

#[cfg(test)]
mod tests {
    use rdkafka::message::{Header, OwnedHeaders};
    use rdkafka::mocking::MockCluster;
    use rdkafka::producer::{BaseProducer, BaseRecord, Producer};
    use rdkafka::util::Timeout;
    use rdkafka::{ClientConfig, Message};

    use super::*;

    #[test]
    fn it_reads_what_the_safe_bindings_read_and_finds_the_end() {
        const RECORDS: i64 = 3 * BATCH as i64 + 1;
        let cluster = MockCluster::new(1).unwrap();
        cluster.create_topic("t", 1, 1).unwrap();
        let mut config = ClientConfig::new();
        let producer: BaseProducer =
            config.set("bootstrap.servers", cluster.bootstrap_servers()).create().unwrap();
        for number in 0..RECORDS {
            let text = "x".repeat(number as usize % 4);
            let mut record = BaseRecord::<str, str>::to("t").timestamp(number + 1);
            record.key = (number % 3 != 0).then_some(&text);
            record.payload = (number % 5 != 0).then_some(&text);
            record.headers = (number % 7 == 0)
                .then(|| OwnedHeaders::new().insert(Header { key: "h", value: Some(&text) }));
            producer.send(record).unwrap();
        }
        producer.flush(Timeout::Never).unwrap();

        config.set("group.id", "g").set("enable.partition.eof", "true").set("enable.auto.commit", "false");
        let [safe, fast] = [(); 2].map(|()| Arc::new(config.create::<BaseConsumer>().unwrap()));
        let mut queue = PartitionQueue::split_off(&fast, "t", 0).unwrap();
        let mut start = TopicPartitionList::new();
        start.add_partition_offset("t", 0, Offset::Offset(0)).unwrap();
        safe.assign(&start).and(fast.assign(&start)).unwrap();
        let next = |queue: &mut PartitionQueue<_>| {
            queue.advance(Duration::ZERO);
            while queue.current().is_none() {
                queue.advance(Duration::from_millis(50));
            }
        };
        for expected in safe.iter().flatten().take(RECORDS as usize) {
            next(&mut queue);
            let record = queue.current().unwrap();
            assert_eq!((record.problem(), record.offset()), (None, expected.offset()));
            assert_eq!((record.key(), record.value()), (expected.key(), expected.payload()));
            assert_eq!(Some(queue.timestamp()), expected.timestamp().to_millis());
            assert!(queue.headers().eq(native::headers(&expected)));
        }
        next(&mut queue);
        assert_eq!(
            queue.current().map(|end| (end.problem(), end.offset())),
            Some((Some(Code::PartitionEOF), RECORDS))
        );
        queue.advance(Duration::ZERO);
        assert_eq!(queue.position(), Some(RECORDS));
    }
}
