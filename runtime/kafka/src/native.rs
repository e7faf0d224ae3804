//! Two calls into librdkafka that the `rdkafka` crate lacks: it panics on a header whose name is not
//! UTF-8, which any producer can write, and asks the broker for an offset that each fetch has told.
#![expect(unsafe_code, reason = "the safe bindings lack these calls")]

use std::ffi::CStr;
use std::{ptr, slice};

use rdkafka::bindings::{
    rd_kafka_get_watermark_offsets, rd_kafka_header_get_all, rd_kafka_message_headers, rd_kafka_message_t,
    rd_kafka_topic_name,
};
use rdkafka::consumer::{BaseConsumer, Consumer, ConsumerContext};
use rdkafka::message::{BorrowedMessage, Message};
use rdkafka::types::RDKafkaRespErr::RD_KAFKA_RESP_ERR_NO_ERROR as OK;

/// Each header's name and value, in order. A null value is empty.
pub fn headers<'a>(record: &'a BorrowedMessage) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
    // SAFETY: the record is borrowed for as long.
    unsafe { headers_at(record.ptr()) }
}

/// # Safety
///
/// `record` must stay alive for `'a`.
pub unsafe fn headers_at<'a>(
    record: *const rd_kafka_message_t,
) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
    let mut list = ptr::null_mut();
    // SAFETY: the record is alive, and `list` is a place to write to.
    let has_headers = unsafe { rd_kafka_message_headers(record, &mut list) } == OK;
    (0..).take_while(move |_| has_headers).map_while(move |index| {
        let (mut name, mut value, mut length) = (ptr::null(), ptr::null(), 0);
        // SAFETY: the list belongs to the record, which outlives `'a` and doesn't change. On success
        // `name` is a C string in it, and `value` is null or `length` bytes in it.
        unsafe {
            (rd_kafka_header_get_all(list, index, &mut name, &mut value, &mut length) == OK).then(|| {
                let value = if value.is_null() { &[] } else { slice::from_raw_parts(value.cast(), length) };
                (CStr::from_ptr(name).to_bytes(), value)
            })
        }
    })
}

/// The offset after the last in the record's partition, as of the latest fetch.
pub fn end_offset(consumer: &BaseConsumer<impl ConsumerContext>, record: &BorrowedMessage) -> Option<i64> {
    let (mut low, mut high) = (0, 0);
    // SAFETY: the client and the record, which holds its topic, are alive; the rest are places to write to.
    let outcome = unsafe {
        let client = consumer.client().native_ptr();
        let topic = rd_kafka_topic_name(record.topic_ptr());
        rd_kafka_get_watermark_offsets(client, topic, record.partition(), &mut low, &mut high)
    };
    (outcome == OK).then_some(high)
}
