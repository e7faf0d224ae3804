//! Makes an output of a client that sends many messages on one connection, and hears of each.

use std::sync::{Arc, Mutex};

use pipesmith_core::{Error, Message, Result};
use pipesmith_host::lock;
use pipesmith_host::stop::Stop;
use pipesmith_pipeline::{Output, chunk};

use crate::{Fault, Reconnect, Refused, Writer, connect_early};

pub trait Publisher: Send + 'static {
    type Connection: Send;
    type Item;

    /// An error refuses the message for good.
    fn prepare(&self, batch: &[Message], index: usize) -> Result<Self::Item>;

    fn connect(&mut self) -> Result<Self::Connection, Fault>;

    /// Sends them all in order, and fills in their answers. After an error the connection is
    /// dropped, and those without an answer are sent on the next.
    fn publish(&self, connection: &mut Self::Connection, window: &mut [Pending<Self::Item>]) -> Result<()>;

    fn close(&self, _: Self::Connection) {}
}

pub struct Pending<Item> {
    pub item: Item,
    /// [`Fault::Down`] refuses the message for now, and [`Fault::Fatal`] for good.
    pub answer: Option<Result<(), Fault>>,
    /// Its message's index in the chunk.
    place: usize,
}

/// It keeps order, has at most `max_in_flight` messages unanswered, and waits while `service` is down.
pub fn output(service: String, publisher: impl Publisher, max_in_flight: usize) -> Box<dyn Output> {
    let link = Link { reconnect: Reconnect::new(service), publisher, connection: None };
    let link = Arc::new(Mutex::new(link));
    let early = Arc::downgrade(&link);
    connect_early(move || early.upgrade().map(|link| lock(&link).connect()));
    crate::output(Windows { link, size: max_in_flight.max(1) }, 1)
}

struct Windows<P: Publisher> {
    link: Arc<Mutex<Link<P>>>,
    size: usize,
}

struct Link<P: Publisher> {
    reconnect: Reconnect,
    publisher: P,
    connection: Option<P::Connection>,
}

impl<P: Publisher> Writer for Windows<P> {
    fn write(&self, messages: &[Message], refused: &Refused) {
        let (mut link, mut window) = (lock(&self.link), Vec::new());
        let refuse = |place: usize, fault: Fault| match fault {
            Fault::Down(cause) => refused.for_now(&messages[place..=place], &cause),
            Fault::Fatal(cause) => refused.for_good(&messages[place..=place], &cause),
        };
        for (place, (batch, index)) in chunk::positions(messages).enumerate() {
            match link.publisher.prepare(batch, index) {
                Ok(item) => window.push(Pending { item, answer: None, place }),
                Err(cause) => refuse(place, Fault::Fatal(cause)),
            }
            if window.len() == self.size {
                link.send(std::mem::take(&mut window), &refuse);
            }
        }
        if !window.is_empty() {
            link.send(window, &refuse);
        }
    }

    fn close(&self) -> Result<()> {
        let mut link = lock(&self.link);
        if let Some(connection) = link.connection.take() {
            link.publisher.close(connection);
        }
        Ok(())
    }
}

impl<P: Publisher> Link<P> {
    fn connect(&mut self) -> Result<(), Fault> {
        self.connection = Some(self.connection.take().map_or_else(|| self.publisher.connect(), Ok)?);
        Ok(())
    }

    fn send(&mut self, mut window: Vec<Pending<P::Item>>, refuse: &dyn Fn(usize, Fault)) {
        let Self { reconnect, publisher, connection } = self;
        // A stop doesn't end the wait, since what was read must be written; `shutdown_timeout` does.
        let outcome = reconnect.until(&Stop::default(), || {
            let mut open = connection.take().map_or_else(|| publisher.connect(), Ok)?;
            let published = publisher.publish(&mut open, &mut window);
            for Pending { answer, place, .. } in window.extract_if(.., |pending| pending.answer.is_some()) {
                if let Some(Err(fault)) = answer {
                    refuse(place, fault);
                }
            }
            if !window.is_empty() {
                return Err(Fault::Down(published.err().unwrap_or_else(|| Error::new("no answer came"))));
            }
            *connection = published.is_ok().then_some(open);
            Ok(())
        });
        if let Err(cause) = outcome {
            window.iter().for_each(|pending| refuse(pending.place, Fault::Fatal(cause.clone())));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{self, Sender};

    use pipesmith_core::{Bytes, bail};
    use pipesmith_pipeline::ack::number_origins;
    use pipesmith_pipeline::{Ack, Trail};

    use super::*;

    /// Each connection breaks after two answers.
    struct Fragile(Sender<Bytes>);

    impl Publisher for Fragile {
        type Connection = usize;
        type Item = Bytes;

        fn prepare(&self, batch: &[Message], index: usize) -> Result<Bytes> {
            Ok(batch[index].content().clone())
        }

        fn connect(&mut self) -> Result<usize, Fault> {
            Ok(2)
        }

        fn publish(&self, answers_left: &mut usize, window: &mut [Pending<Bytes>]) -> Result<()> {
            for Pending { item, answer, .. } in window {
                if *answers_left == 0 {
                    bail!("reset");
                }
                *answers_left -= 1;
                self.0.send(item.clone()).unwrap();
                *answer = Some(if *item == "c" { Err(Fault::Down(Error::new("full"))) } else { Ok(()) });
            }
            Ok(())
        }
    }

    #[test]
    fn only_the_unanswered_are_sent_again_and_in_order() {
        let mut messages = Vec::from(["a", "b", "c", "d"].map(Message::new));
        number_origins(&mut messages);
        let ((send, sent), (settle, settled)) = (mpsc::channel(), mpsc::channel());
        let output = output("the broker".to_owned(), Fragile(send), 3);
        output.write(messages, Ack::new(Trail::default(), move |refusals| settle.send(refusals).unwrap()));
        assert_eq!(Vec::from_iter(settled.recv().unwrap().iter().map(|refusal| refusal.origin)), [2]);
        assert_eq!(Vec::from_iter(sent.try_iter()), ["a", "b", "c", "d"]);
        output.close().unwrap();
    }
}
