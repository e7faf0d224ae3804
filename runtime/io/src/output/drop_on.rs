//! Drops what another output refuses, or is too slow to take.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use pipesmith_core::{Error, Message, Result, Site};
use pipesmith_host::{lock, log_warn};
use pipesmith_pipeline::{Ack, Output, Refusal, Sink, chunk};

/// Tests a text against a regular expression.
pub type Matcher = Box<dyn Fn(&[u8]) -> bool + Send + Sync>;

pub struct Settings {
    pub error: bool,
    pub error_patterns: Vec<String>,
    pub back_pressure: Option<Duration>,
    pub output: Box<dyn Output>,
    /// Compiles a pattern. It is linked only where there are some.
    pub regex: Option<fn(&str) -> Result<Matcher>>,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Output>> {
    let compiled = settings.error_patterns.iter().filter_map(|pattern| Some(settings.regex?(pattern)));
    let patterns = compiled.collect::<Result<Vec<_>>>()?;
    let drops = move |error: &Error| {
        settings.error || patterns.iter().any(|matches| matches(error.to_string().as_bytes()))
    };
    let mut output: Sink = settings.output.into();
    if let Some(patience) = settings.back_pressure.filter(|patience| !patience.is_zero()) {
        output = Arc::new(Impatient::start(output, patience)?);
    }
    Ok(Box::new(DropOn { drops: Arc::new(drops), output }))
}

struct DropOn {
    drops: Arc<dyn Fn(&Error) -> bool + Send + Sync>,
    output: Sink,
}

impl Output for DropOn {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        let drops = Arc::clone(&self.drops);
        let sifted = Ack::new(ack.trail.clone(), move |refusals| {
            for Refusal { origin, cause } in refusals {
                match cause.error().filter(|error| drops(error)) {
                    Some(error) => log_warn!("a message is dropped: {error}"),
                    None => ack.refuse(origin, cause),
                }
            }
            ack.done();
        });
        self.output.write(messages, sifted);
    }

    fn may_ask_again(&self) -> bool {
        self.output.may_ask_again()
    }

    fn drain(&self) {
        self.output.drain();
    }

    fn close(&self) -> Result<()> {
        self.output.close()
    }
}

/// Writes on another thread, and gives up on a batch that takes too long.
struct Impatient {
    output: Sink,
    patience: Duration,
    writer: Mutex<mpsc::Sender<(Vec<Message>, Ack)>>,
    /// Whether the output is still at a batch. Those that arrive meanwhile are dropped at once.
    busy: Arc<AtomicBool>,
}

impl Impatient {
    fn start(output: Sink, patience: Duration) -> Result<Self> {
        let ((writer, batches), to) = (mpsc::channel::<(Vec<Message>, Ack)>(), Arc::clone(&output));
        pipesmith_host::spawn("drop_on", move || {
            batches.iter().for_each(|(batch, ack)| to.write(batch, ack))
        })?;
        Ok(Self { output, patience, writer: Mutex::new(writer), busy: Arc::default() })
    }

    /// The output's refusals, if it answers in time.
    fn offer(&self, batch: &[Message], ack: &Ack) -> Option<Vec<Refusal>> {
        let writer = lock(&self.writer);
        if self.busy.swap(true, SeqCst) {
            return None;
        }
        let ((answer, answered), busy) = (mpsc::channel(), Arc::clone(&self.busy));
        let ack = Ack::new(ack.trail.clone(), move |refusals| {
            busy.store(false, SeqCst);
            // Nobody listens to an answer that comes too late.
            let _ = answer.send(refusals);
        });
        writer.send((batch.to_vec(), ack)).ok()?;
        answered.recv_timeout(self.patience).ok()
    }
}

impl Output for Impatient {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        let mut dropped = 0;
        for batch in chunk::batches(&messages) {
            match self.offer(batch, &ack) {
                Some(refusals) => {
                    refusals.into_iter().for_each(|refusal| ack.refuse(refusal.origin, refusal.cause))
                }
                None => dropped += batch.len(),
            }
        }
        if dropped > 0 {
            log_warn!("back pressure dropped {dropped} of {} messages", messages.len());
        }
        ack.done();
    }

    fn drain(&self) {
        self.output.drain();
    }

    fn close(&self) -> Result<()> {
        if self.busy.load(SeqCst) { Ok(()) } else { self.output.close() }
    }
}
