//! Spreading a keyed service over copies: one half reads the sources and routes each record by its
//! key, through a topic, to the half that holds that key's state.

use pipesmith_core::{Result, error};
use pipesmith_topics::wire::{self, Input};
use pipesmith_topics::{Headers, Record, Start, TopicId};

use crate::context::{self, KeyType};
use crate::describe::{Service, Source};
use crate::outputs::Outputs;

/// Runs a partition's steps on a record's key, its packed value and its timestamp.
pub type Resume = fn(Option<&[u8]>, &[u8], i64, &mut Outputs) -> Result<()>;

/// How far a service's work can be divided.
#[derive(Clone, Default)]
pub enum Spread {
    /// It needs every record.
    #[default]
    Never,
    /// It has no state.
    ByPartition,
    /// Its state is reached only by its own key.
    ByKey(Resume),
    /// The first half of [`Self::ByKey`], which writes to this topic.
    Routing(String),
    /// The second half.
    Routed(Resume),
}

impl Service {
    /// The two halves of a service that spreads by key, joined by `topic`.
    pub fn halves(&self, topic: &str) -> Option<(Self, Self)> {
        let Spread::ByKey(resume) = self.spread else { return None };
        let routing = Self { states: Vec::new(), spread: Spread::Routing(topic.to_owned()), ..self.clone() };
        let unreadable =
            |_: &Record, _: &mut Outputs| Err(error!("it is not a record that this service routed"));
        let sources = vec![Source::topic(topic, Start::Beginning(0), unreadable)];
        Some((routing, Self { sources, spread: Spread::Routed(resume), ..self.clone() }))
    }
}

/// Where a source record was read, which a failure after routing still names.
#[derive(Clone, Copy)]
pub(crate) struct RecordOrigin<'a> {
    pub topic: &'a str,
    pub partition: Option<i32>,
    pub offset: u64,
}

/// What the routing half needs to send the current record on.
#[derive(Clone, Copy)]
pub(crate) struct Route<'a> {
    pub topic: TopicId,
    pub origin: RecordOrigin<'a>,
    /// Empty but for its timestamp, unless a dead letter may need it.
    pub original: Record<'a>,
}

impl Outputs<'_> {
    /// Whether the partition's steps run elsewhere.
    #[inline]
    pub fn routes(&self) -> bool {
        self.route.is_some()
    }

    /// Sends the record, as `pack` writes it, to whichever copy holds `state_key`.
    pub fn route(
        &mut self,
        state_key: impl Into<KeyType>,
        key: Option<&[u8]>,
        pack: impl FnOnce(&mut Vec<u8>),
    ) -> Result<()> {
        let Route { topic, origin, original } =
            *self.route.ok_or_else(|| error!("the service routes nothing"))?;
        let state_key = state_key.into();
        let text = state_key.to_string();
        // The record's own time goes inside, as an old one would make the topic's retention drop it.
        let envelope = Record { key: Some(text.as_bytes()), ..Record::default() };
        self.appends.push_with(topic, &envelope, |out| {
            out.push(match state_key {
                KeyType::String(_) => b's',
                KeyType::U64(_) => b'u',
                KeyType::I64(_) => b'i',
                KeyType::Bool(_) => b'b',
            });
            wire::put_bytes(out, origin.topic.as_bytes());
            wire::put_signed(out, origin.partition.map_or(-1, i64::from));
            wire::put_unsigned(out, origin.offset);
            wire::put_signed(out, original.timestamp);
            put_optional(out, original.key);
            wire::put_bytes(out, original.value);
            wire::put_bytes(out, original.headers.0);
            put_optional(out, key);
            pack(out);
            Ok(())
        })
    }
}

/// A record that [`Outputs::route`] wrote.
pub(crate) struct Routed<'a> {
    pub origin: RecordOrigin<'a>,
    pub original: Record<'a>,
    state_key: KeyType,
    key: Option<&'a [u8]>,
    packed: &'a [u8],
}

impl<'a> Routed<'a> {
    pub fn read(envelope: &Record<'a>) -> Option<Self> {
        let (text, (kind, rest)) = (str::from_utf8(envelope.key?).ok()?, envelope.value.split_first()?);
        let state_key = match kind {
            b's' => KeyType::String(text.to_owned()),
            b'u' => KeyType::U64(text.parse().ok()?),
            b'i' => KeyType::I64(text.parse().ok()?),
            b'b' => KeyType::Bool(text.parse().ok()?),
            _ => return None,
        };
        let mut input = Input(rest);
        let (topic, partition) =
            (input.text()?, i32::try_from(input.signed()?).ok().filter(|&number| number >= 0));
        let origin = RecordOrigin { topic, partition, offset: input.unsigned()? };
        let (timestamp, key) = (input.signed()?, optional(&mut input)?);
        let original = Record { timestamp, key, value: input.bytes()?, headers: Headers(input.bytes()?) };
        Some(Self { origin, original, state_key, key: optional(&mut input)?, packed: input.0 })
    }

    pub fn resume(&self, resume: Resume, outputs: &mut Outputs) -> Result<()> {
        context::partition(self.state_key.clone(), || {
            resume(self.key, self.packed, self.original.timestamp, outputs)
        })
    }
}

fn put_optional(out: &mut Vec<u8>, bytes: Option<&[u8]>) {
    out.push(bytes.is_some().into());
    if let Some(bytes) = bytes {
        wire::put_bytes(out, bytes);
    }
}

fn optional<'a>(input: &mut Input<'a>) -> Option<Option<&'a [u8]>> {
    if input.unsigned()? == 0 { Some(None) } else { input.bytes().map(Some) }
}
