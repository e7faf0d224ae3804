//! Makes an input of a client that receives messages from a broker, and tells it what became of them.

use std::time::Duration;

use pipesmith_core::{Message, Result, error, limits};
use pipesmith_host::{ReadyDelay, delay_ready, log_error};
use pipesmith_pipeline::ack::{causes, number_origins};
use pipesmith_pipeline::retry::replaying;
use pipesmith_pipeline::{Cause, Context, Input, Sink, Trail};

use crate::{Fault, Reconnect};

/// How long a read should wait for a first message, so that a stop is noticed.
pub const PATIENCE: Duration = Duration::from_millis(100);

pub trait Subscriber: Send + 'static {
    type Connection: Send;

    /// The first call keeps `ready` back, so it should return once the broker has the subscription.
    fn connect(&mut self) -> Result<Self::Connection, Fault>;

    /// Waits a moment for messages. After a fault the connection is dropped, and another is made.
    fn read(&mut self, connection: &mut Self::Connection) -> Result<Option<Delivery>, Fault>;

    /// After a stop, takes no more and gives what has already arrived. It is called until it gives nothing.
    fn read_rest(&mut self, _: &mut Self::Connection) -> Option<Delivery> {
        None
    }

    /// Called once every delivery is settled.
    fn close(&mut self, connection: Option<Self::Connection>) -> Result<()>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// Or deliberately dropped.
    Written,
    /// An output refused it for now, and the input was not to replay it.
    Refused,
    /// The run ends without it, so the broker should keep it.
    Left,
}

/// Messages, each a batch of its own, and the way to acknowledge them.
pub struct Delivery {
    messages: Vec<Message>,
    settle: Box<dyn FnOnce(Vec<Fate>) + Send>,
}

impl Delivery {
    /// `settle` gets each message's receipt back, with its fate, on any thread.
    pub fn new<Receipt: Send + 'static>(
        received: impl IntoIterator<Item = (Message, Receipt)>,
        settle: impl FnOnce(Vec<(Receipt, Fate)>) + Send + 'static,
    ) -> Option<Self> {
        let (messages, receipts): (Vec<_>, Vec<_>) = received.into_iter().unzip();
        let settle = Box::new(move |fates| settle(receipts.into_iter().zip(fates).collect()));
        (!messages.is_empty()).then(|| Self { messages, settle })
    }

    fn send(self, to: &Sink, context: &Context) {
        let Self { mut messages, settle } = self;
        let batches = Vec::from_iter(0..messages.len() as u32);
        let limit = limits::max_message_bytes();
        number_origins(&mut messages);
        for message in &mut messages {
            message.batch = message.origin;
            if message.content().len() > limit {
                message.fail(error!("the message is larger than --max-message-bytes ({limit})"));
            }
        }
        let ack = context.ack(Trail::default(), move |refusals| {
            if let Some(refusal) =
                refusals.iter().find(|refusal| matches!(refusal.cause, Cause::Transient(_)))
                && let Some(error) = refusal.cause.error()
            {
                log_error!("a message was refused: {error}");
            }
            let fate = |cause: Option<&Cause>| match cause {
                None => Fate::Written,
                Some(Cause::Transient(_)) => Fate::Refused,
                Some(Cause::Unwanted | Cause::Permanent(_)) => Fate::Left,
            };
            settle(causes(&batches, refusals).into_iter().map(fate).collect());
        });
        to.write(messages, ack);
    }
}

/// `service` names the broker in logs.
pub fn input(service: String, subscriber: impl Subscriber, auto_replay_nacks: bool) -> Box<dyn Input> {
    Box::new(Subscription {
        reconnect: Reconnect::new(service),
        subscriber,
        connection: None,
        ready_delay: Some(delay_ready()),
        auto_replay_nacks,
    })
}

struct Subscription<S: Subscriber> {
    reconnect: Reconnect,
    subscriber: S,
    /// It outlives the reading, for the last acknowledgements.
    connection: Option<S::Connection>,
    ready_delay: Option<ReadyDelay>,
    auto_replay_nacks: bool,
}

impl<S: Subscriber> Input for Subscription<S> {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        let Self { reconnect, subscriber, connection, ready_delay, auto_replay_nacks } = self;
        let to = replaying(to, *auto_replay_nacks);
        *connection = None;
        let mut read = || {
            let open = connection.take().map_or_else(|| subscriber.connect(), Ok);
            *ready_delay = None;
            let mut open = open?;
            let delivery = subscriber.read(&mut open)?;
            *connection = Some(open);
            Ok(delivery)
        };
        while let Some(delivery) = reconnect.until(context.stop(), &mut read)? {
            if let Some(delivery) = delivery {
                delivery.send(&to, context);
            }
        }
        while let Some(delivery) = connection.as_mut().and_then(|open| subscriber.read_rest(open)) {
            delivery.send(&to, context);
        }
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        self.subscriber.close(self.connection.take())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, mpsc};

    use pipesmith_core::Error;
    use pipesmith_pipeline::{Ack, Output};

    use super::*;

    /// Treats each message as its content says.
    struct Choosy;

    impl Output for Choosy {
        fn write(&self, messages: Vec<Message>, ack: Ack) {
            for message in messages {
                match &message.content()[..] {
                    b"later" => ack.refuse(message.origin, Cause::Transient(Error::new("busy"))),
                    b"never" => ack.refuse(message.origin, Cause::Permanent(Error::new("unfit"))),
                    _ => {}
                }
            }
            ack.done();
        }
    }

    #[test]
    fn each_receipt_comes_back_with_its_own_fate() {
        let (settle, settled) = mpsc::channel();
        let received = ["later", "now", "never"].map(|text| (Message::new(text), text));
        let delivery = Delivery::new(received, move |fates| settle.send(fates).unwrap()).unwrap();
        delivery.send(&(Arc::new(Choosy) as Sink), &Context::new(1));
        let expected = [("later", Fate::Refused), ("now", Fate::Written), ("never", Fate::Left)];
        assert_eq!(settled.recv().unwrap(), expected);
    }
}
