//! A run from start to exit.

use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use pipesmith_core::{Message, Result, bail};
use pipesmith_host::flags::RunFlags;
use pipesmith_host::{log, stop};

use crate::output::forward;
use crate::retry::{Policy, retrying};
use crate::stage::Stage;
use crate::{Ack, Buffer, Context, Input, Output, Pipeline, Processors, Resources, Settings, Sink, Strategy};

type Assemble = fn(&mut Resources) -> Result<Settings>;

/// The way that messages take.
pub struct Stream {
    pub input: Box<dyn Input>,
    pub buffer: Box<dyn Buffer>,
    pub processors: Processors,
    pub strategy: Strategy,
    pub output: Box<dyn Output>,
}

/// What the thread that runs the stream tells the one that keeps time.
enum Event {
    Stopping { timeout: Duration, failure: Result<()> },
    Ended(Result<()>),
}

/// The whole of an executable's `main`.
pub fn main(assemble: Assemble) -> ExitCode {
    let flags = match RunFlags::parse(std::env::args_os().skip(1)) {
        Ok(flags) => flags,
        Err(usage) => return usage.report(),
    };
    exit_on_panic();
    let (events, received) = mpsc::channel();
    let started = pipesmith_host::start(&flags).and_then(|()| {
        pipesmith_host::spawn("stream", move || events.send(Event::Ended(run(assemble, &flags, &events))))
    });
    match started.and_then(|_| supervise(&received)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            log::fatal(&cause);
            ExitCode::FAILURE
        }
    }
}

/// A thread that dies would leave the others waiting for its chunk.
fn exit_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::exit(1);
    }));
}

fn supervise(events: &Receiver<Event>) -> Result<()> {
    let (mut patience, mut cause) = (Duration::MAX, Ok(()));
    loop {
        match events.recv_timeout(patience) {
            Ok(Event::Stopping { timeout, failure }) => (patience, cause) = (timeout, failure),
            Ok(Event::Ended(outcome)) => return outcome,
            Err(_) => {
                cause?;
                bail!("messages were still unwritten when shutdown_timeout ({patience:?}) had passed");
            }
        }
    }
}

fn run(assemble: Assemble, flags: &RunFlags, events: &Sender<Event>) -> Result<()> {
    let mut resources = Resources::default();
    let Settings {
        input,
        buffer,
        pipeline,
        output,
        error_handling,
        logger,
        shutdown_delay,
        shutdown_timeout,
    } = assemble(&mut resources)?;
    logger.install()?;
    resources.discard_unused_inputs()?;
    let context = Context::new(flags.threads.unwrap_or_else(|| threads(&pipeline)));
    let (events, watched) = (events.clone(), context.clone());
    context.stop().on_request(move || {
        _ = events.send(Event::Stopping { timeout: shutdown_timeout, failure: watched.outcome() })
    });
    stop_on_signal(&context, shutdown_delay);

    let stream =
        Stream { input, buffer, processors: pipeline.processors, strategy: error_handling.strategy, output };
    let outcome = pipesmith_metrics::run::summarised(|| {
        pipesmith_host::announce_ready();
        stream.run(&context).and(resources.close())
    });
    if pipesmith_host::is_ready() {
        context.stop().sleep(shutdown_delay);
    }
    outcome
}

fn threads(pipeline: &Pipeline) -> usize {
    let asked = usize::try_from(pipeline.threads).ok().and_then(NonZeroUsize::new);
    asked.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
}

fn stop_on_signal(context: &Context, delay: Duration) {
    let stop = context.stop().clone();
    stop::process().on_request(move || {
        let delayed = stop.clone();
        let later = move || {
            delayed.sleep(delay);
            delayed.request();
        };
        if delay.is_zero() || pipesmith_host::spawn("shutdown", later).is_err() {
            stop.request();
        }
    });
}

impl Stream {
    /// Reads until the input ends or is stopped, and finishes all that was read.
    pub fn run(mut self, context: &Context) -> Result<()> {
        let mut sink: Sink = self.output.into();
        if self.strategy != Strategy::None {
            sink = Arc::new(RefuseFlagged(sink));
        }
        if !self.processors.is_empty() {
            sink = Arc::new(Stage::new(Arc::new(self.processors), context.threads(), sink));
        }
        if self.strategy == Strategy::Retry {
            sink = retrying(sink, Policy::REPLAY);
        }
        let sink = self.buffer.connect(sink, context)?;
        if let Err(cause) = self.input.run(&sink, context) {
            context.fail(cause);
        }
        sink.drain();
        context.wait_until_settled();
        context.outcome().and(sink.close()).and(self.input.close())
    }
}

/// Keeps flagged messages from the output, those that its own processors flag too.
struct RefuseFlagged(Sink);

impl Output for RefuseFlagged {
    fn write(&self, messages: Vec<Message>, mut ack: Ack) {
        ack.trail.refuses_flagged = true;
        forward(&*self.0, messages, ack);
    }

    fn drain(&self) {
        self.0.drain();
    }

    fn close(&self) -> Result<()> {
        self.0.close()
    }
}
