//! `produce`, `consume` and `topics`, on Fluvio.

use std::io::Write;
use std::time::Duration;

use pipesmith_core::{Error, Result, bail, error};
use pipesmith_dataflow::Tuning;
use pipesmith_topics::commands::{Exit, Reading, Topics, Viewer, Writer, Writing, write_table};
use pipesmith_topics::{Appends, Retention};

use crate::bookmark::{self, Bookmark};
use crate::client::{Address, Client, Topic};
use crate::lane::{self, Lane};
use crate::sender::Sender;

const POLL_INTERVAL: Duration = Duration::from_millis(25);

/// Someone is waiting at the terminal, so a cluster that is down is an error.
pub fn connect(address: &str) -> Result<Box<dyn Topics>> {
    Ok(Box::new(Commands(Address::parse(address)?.connect()?)))
}

struct Commands(Client);

impl Topics for Commands {
    fn writer(&self, writing: &Writing, appends: &mut Appends) -> Result<Writer> {
        let topic = only(self.0.ensure(writing.topic, 1)?, writing.partition)?;
        let mut sender =
            Sender::new(topic, Tuning { compression: writing.compression, ..Tuning::default() })?;
        appends.limit_records(|_| Some(sender.max_record_bytes));
        Ok(Box::new(move |appends| {
            appends.take().iter().try_for_each(|(_, packed)| sender.send_packed(packed))?;
            Ok(sender.flush()?)
        }))
    }

    fn read(&self, reading: &Reading, viewer: &mut dyn Viewer) -> Result<(), Exit> {
        let (mut lanes, mut ends) = self.lanes(reading)?;
        while !lanes.is_empty() {
            lanes.iter_mut().try_for_each(Lane::look_ahead).map_err(Error::from)?;
            while let Some(index) = lane::oldest(&mut lanes).map_err(Error::from)?
                && let Some(record) = lanes[index].peek()
                && lanes[index].next < ends[index].offset
            {
                viewer.show(&record, lanes[index].partition.replica.partition as i32, lanes[index].next)?;
                lanes[index].advance();
            }
            viewer.flush()?;
            for index in (0..lanes.len()).rev() {
                if let Some(bookmark) = &mut ends[index].bookmark {
                    bookmark.save(lanes[index].next).map_err(Error::from)?;
                }
                if lanes[index].next >= ends[index].offset {
                    lanes.remove(index);
                    ends.remove(index);
                }
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        Ok(())
    }

    fn list(&self, out: &mut dyn Write) -> Result<(), Exit> {
        let mut names = self.0.topics().map_err(Error::from)?;
        names.sort();
        let rows = names.into_iter().map(|name| {
            let partitions = self.existing(&name)?.partitions;
            let held =
                partitions.iter().map(|partition| Ok(partition.offsets()?.count())).sum::<Result<usize>>()?;
            Ok(vec![name, partitions.len().to_string(), held.to_string()])
        });
        Ok(write_table(out, &["TOPIC", "PARTITIONS", "RECORDS"], &rows.collect::<Result<Vec<_>>>()?)?)
    }

    fn create(&self, topic: &str, partitions: Option<u32>) -> Result<()> {
        let found = self.0.ensure(topic, partitions.unwrap_or(1))?.partitions.len();
        if partitions.is_some_and(|wanted| wanted as usize != found) {
            bail!("the topic {topic} exists already, with {found} partitions");
        }
        Ok(())
    }

    fn delete(&self, topic: &str) -> Result<(), Exit> {
        self.existing(topic)?;
        Ok(self.0.delete(topic).map_err(Error::from)?)
    }

    fn retain(&self, _: &str, _: Retention) -> Result<(), Exit> {
        Err(Exit::usage("on Fluvio, set a topic's retention with `fluvio topic create`"))
    }
}

/// Where a lane stops, and what keeps its position.
struct End {
    offset: u64,
    bookmark: Option<Bookmark>,
}

impl Commands {
    fn lanes(&self, reading: &Reading) -> Result<(Vec<Lane>, Vec<End>)> {
        let Reading { topic, consumer, .. } = reading;
        let partitions = only(self.existing(topic)?, reading.partition)?.partitions;
        let saved = consumer
            .as_ref()
            .map(|name| bookmark::saved(&self.0, topic, name))
            .transpose()?
            .unwrap_or_default();
        // A saved position wins over -B.
        let way_out = consumer.as_deref().map_or("Read what is left with -B".to_owned(), bookmark::way_out);
        let lanes = partitions.into_iter().map(|partition| {
            let (held, saved) = (partition.offsets()?, saved.get(&partition.replica.partition).copied());
            let first = saved.unwrap_or_else(|| reading.start.resolve_within(held.clone()));
            let end = End {
                offset: reading.stop_at(held.end),
                bookmark: consumer.as_ref().map(|name| Bookmark::new(partition.clone(), name, saved)),
            };
            Ok((Lane::new(partition, first, None, way_out.clone()), end))
        });
        lanes.collect()
    }

    fn existing(&self, topic: &str) -> Result<Topic> {
        self.0.open(topic)?.ok_or_else(|| error!("there is no topic {topic} on the cluster"))
    }
}

/// The topic with just one of its partitions, if one is named.
fn only(mut topic: Topic, partition: Option<u32>) -> Result<Topic> {
    let (Some(wanted), count) = (partition, topic.partitions.len()) else { return Ok(topic) };
    topic.partitions.retain(|partition| partition.replica.partition == wanted);
    if topic.partitions.is_empty() {
        bail!("there is no partition {wanted}: the topic has {count}");
    }
    Ok(topic)
}
