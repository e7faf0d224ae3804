//! Inputs, buffers and outputs.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use pipesmith_core::{Message, Result, Site};
use pipesmith_host::owner;
use pipesmith_metrics::{Connection, Detail, Measure, Meter, Role};

use super::count_batches;
use crate::{Ack, Buffer, Context, Input, Output, Refusal, Sink, Turn};

type Build<S, T> = fn(S, Site) -> Result<Box<T>>;

pub fn input<S>(build: Build<S, dyn Input>, settings: S, site: Site) -> Result<Box<dyn Input>> {
    let meter = Meter::at(Role::Input, site);
    Ok(Box::new(MeteredInput { inner: owner::within(Some(site), || build(settings, site))?, meter, site }))
}

pub fn output<S>(build: Build<S, dyn Output>, settings: S, site: Site) -> Result<Box<dyn Output>> {
    let meter = Meter::at(Role::Output, site);
    let to = owner::within(Some(site), || build(settings, site))?.into();
    Ok(Box::new(Gate { to, meter, owner: Some(site), count: count_written }))
}

pub fn buffer(inner: Box<dyn Buffer>, site: Site) -> Box<dyn Buffer> {
    if Detail::Metrics.is_wanted() {
        Box::new(MeteredBuffer { inner, meter: Meter::at(Role::Buffer, site) })
    } else {
        inner
    }
}

struct MeteredInput {
    inner: Box<dyn Input>,
    meter: &'static Meter,
    site: Site,
}

impl Input for MeteredInput {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        let to = Gate::before(Arc::clone(to), self.meter, count_read);
        owner::within(Some(self.site), || {
            let outcome = self.inner.run(&to, context);
            Connection::of_owner().give_up();
            outcome
        })
    }

    fn close(&mut self) -> Result<()> {
        self.inner.close()
    }
}

struct MeteredBuffer {
    inner: Box<dyn Buffer>,
    meter: &'static Meter,
}

impl Buffer for MeteredBuffer {
    fn connect(self: Box<Self>, to: Sink, context: &Context) -> Result<Sink> {
        let leaving = Gate::before(to, self.meter, |meter, messages, ack| {
            meter.add(Measure::Sent, messages.len());
            meter.add(Measure::BatchesSent, count_batches(messages));
            when_settled(meter, messages, ack, |_, _| {})
        });
        Ok(Gate::before(self.inner.connect(leaving, context)?, self.meter, |meter, messages, ack| {
            meter.add(Measure::Received, messages.len());
            meter.add(Measure::BatchesReceived, count_batches(messages));
            ack
        }))
    }
}

/// Counts a chunk, and gives the acknowledgement to send it on with.
type Count = fn(&'static Meter, &[Message], Ack) -> Ack;

struct Gate {
    to: Sink,
    meter: &'static Meter,
    /// Whose connections those beyond the gate are.
    owner: Option<Site>,
    count: Count,
}

impl Gate {
    fn before(to: Sink, meter: &'static Meter, count: Count) -> Sink {
        Arc::new(Self { to, meter, owner: None, count })
    }
}

impl Output for Gate {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        self.write_in_turn(messages, ack, Turn::default());
    }

    fn write_in_turn(&self, messages: Vec<Message>, ack: Ack, turn: Turn) {
        let ack = (self.count)(self.meter, &messages, ack);
        owner::within(self.owner, || self.to.write_in_turn(messages, ack, turn));
    }

    fn may_ask_again(&self) -> bool {
        self.to.may_ask_again()
    }

    fn drain(&self) {
        self.to.drain();
    }

    fn close(&self) -> Result<()> {
        self.to.close()
    }
}

/// A message that comes back refused has failed, until it is sent again and taken.
fn count_read(meter: &'static Meter, messages: &[Message], ack: Ack) -> Ack {
    let (count, is_replayed) = (messages.len(), ack.trail.replayed);
    if !is_replayed {
        meter.add(Measure::Received, count);
        if Detail::Records.is_wanted() {
            meter.sample(messages);
        }
    }
    when_settled(meter, messages, ack, move |refusals, _| {
        let failed = covered(refusals.iter().filter(|refusal| refusal.cause.error().is_some()), count);
        meter.shift(Measure::Failed, failed as i64 - if is_replayed { count as i64 } else { 0 });
    })
}

/// A flagged message has failed even though it is written.
fn count_written(meter: &'static Meter, messages: &[Message], ack: Ack) -> Ack {
    let count = messages.len();
    let mut flagged: Vec<u32> =
        messages.iter().filter(|message| message.failure().is_some()).map(|message| message.origin).collect();
    if Detail::Records.is_wanted() {
        meter.sample(messages);
    }
    when_settled(meter, messages, ack, move |refusals, batches| {
        let refused = covered(refusals.iter(), count);
        meter.add(Measure::Sent, count - refused);
        meter.add(Measure::BatchesSent, batches - (refused * batches).div_ceil(count.max(1)));
        // One that was refused is counted when it is written at last, or else by its input.
        let origins: BTreeSet<u32> = refusals.iter().map(|refusal| refusal.origin).collect();
        flagged.retain(|origin| !origins.contains(origin) && !origins.contains(&Message::MANY));
        meter.add(Measure::Failed, flagged.len());
        if let Some(error) = refusals.iter().rev().find_map(|refusal| refusal.cause.error()) {
            meter.add(Measure::Errors, refused);
            meter.note(error);
        }
    })
}

/// Times a chunk until it is settled, and then tells `settle` its refusals and how many batches it
/// had. Those are counted only for metrics.
fn when_settled(
    meter: &'static Meter,
    messages: &[Message],
    ack: Ack,
    settle: impl FnOnce(&[Refusal], usize) + Send + 'static,
) -> Ack {
    let timed = Detail::Metrics.is_wanted().then(|| (Instant::now(), count_batches(messages)));
    ack.inspect(move |refusals| {
        if let Some((started, batches)) = timed {
            meter.took(started.elapsed(), batches);
        }
        settle(refusals, timed.map_or(0, |(_, batches)| batches));
    })
}

/// How many of a chunk's messages these refusals stand for.
fn covered<'a>(refusals: impl Iterator<Item = &'a Refusal>, count: usize) -> usize {
    refusals.map(|refusal| if refusal.origin == Message::MANY { count } else { 1 }).sum::<usize>().min(count)
}

#[cfg(test)]
mod tests {
    use pipesmith_core::Error;

    use super::*;
    use crate::retry::replaying;
    use crate::{Cause, chunk};

    struct Words;

    impl Input for Words {
        fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
            let mut messages = Vec::new();
            ["good", "shy", "bad"]
                .into_iter()
                .for_each(|word| chunk::push_batch(&mut messages, [Message::new(word)]));
            messages[2].fail(Error::new("flagged"));
            context.send(&*replaying(to, true), messages);
            Ok(())
        }
    }

    /// Refuses `shy` the first time.
    struct Picky;

    impl Output for Picky {
        fn write(&self, messages: Vec<Message>, ack: Ack) {
            for message in messages.iter().filter(|message| message.content() == "shy" && !ack.trail.replayed)
            {
                ack.refuse(message.origin, Cause::Transient(Error::new("not yet")));
            }
            ack.done();
        }
    }

    #[test]
    fn a_message_that_is_sent_again_is_read_once_and_has_not_failed() {
        let [from, to] = ["words", "picky"].map(|path| Site { name: "", label: "", path });
        let sink: Sink = output(|(), _| Ok(Box::new(Picky)), (), to).unwrap().into();
        let context = Context::new(1);
        input(|(), _| Ok(Box::new(Words)), (), from).unwrap().run(&sink, &context).unwrap();
        context.wait_until_settled();
        let (from, to) = (Meter::at(Role::Input, from), Meter::at(Role::Output, to));
        assert_eq!([Measure::Received, Measure::Failed].map(|measure| from.get(measure)), [3, 0]);
        assert_eq!(
            [Measure::Sent, Measure::Errors, Measure::Failed].map(|measure| to.get(measure)),
            [3, 1, 1]
        );
    }
}
