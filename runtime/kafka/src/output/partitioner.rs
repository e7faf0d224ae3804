//! Choosing a record's partition.

use std::collections::HashMap;
use std::sync::Mutex;

use pipesmith_core::choices;
use pipesmith_host::lock;

choices! {
    pub enum Partitioner {
        Fnv1aHash = "fnv1a_hash",
        LeastBackup = "least_backup",
        Manual = "manual",
        Murmur2Hash = "murmur2_hash",
        Random = "random",
        RoundRobin = "round_robin",
    }
}

impl Partitioner {
    /// librdkafka's name for it. Its hashes are those of Sarama and of the Java client.
    pub(super) fn built_in(self) -> Option<&'static str> {
        match self {
            Self::Fnv1aHash => Some("fnv1a_random"),
            Self::Murmur2Hash => Some("murmur2_random"),
            Self::Random | Self::Manual => Some("random"),
            Self::LeastBackup | Self::RoundRobin => None,
        }
    }

    /// Whether records without a key keep to one partition for a moment, which makes larger requests.
    pub(super) fn is_sticky(self) -> bool {
        matches!(self, Self::Fnv1aHash | Self::Murmur2Hash)
    }
}

/// The partitioners that librdkafka lacks.
pub(super) struct Rotation {
    prefers_least_backup: bool,
    topics: Mutex<HashMap<String, Topic>>,
}

#[derive(Default)]
struct Topic {
    next: usize,
    /// For each partition, how many records are undelivered.
    backups: Vec<usize>,
}

impl Rotation {
    pub fn new(partitioner: Partitioner) -> Option<Self> {
        let prefers_least_backup = partitioner == Partitioner::LeastBackup;
        partitioner.built_in().is_none().then(|| Self { prefers_least_backup, topics: Mutex::default() })
    }

    pub fn delivered(&self, topic: &str, partition: i32) {
        let mut topics = lock(&self.topics);
        let backup =
            topics.get_mut(topic).and_then(|topic| topic.backups.get_mut(usize::try_from(partition).ok()?));
        if let Some(backup) = backup {
            *backup = backup.saturating_sub(1);
        }
    }
}

impl rdkafka::producer::Partitioner for Rotation {
    fn partition(&self, name: &str, _: Option<&[u8]>, count: i32, is_available: impl Fn(i32) -> bool) -> i32 {
        let (mut topics, count) = (lock(&self.topics), count.max(1) as usize);
        let Topic { next, backups } = topics.entry(name.to_owned()).or_default();
        backups.resize(count, 0);
        let turns = (*next..*next + count).map(|turn| turn % count);
        let mut available = turns.filter(|&partition| is_available(partition as i32));
        let chosen = match self.prefers_least_backup {
            true => available.min_by_key(|&partition| backups[partition]),
            false => available.next(),
        };
        let chosen = chosen.unwrap_or(*next % count);
        backups[chosen] += 1;
        *next = chosen + 1;
        chosen as i32
    }
}

#[cfg(test)]
mod tests {
    use rdkafka::producer::Partitioner as _;

    use super::*;

    #[test]
    fn round_robin_skips_a_partition_without_a_leader() {
        let rotation = Rotation::new(Partitioner::RoundRobin).unwrap();
        assert_eq!(
            [(); 4].map(|()| rotation.partition("t", None, 3, |partition| partition != 1)),
            [0, 2, 0, 2]
        );
        assert_eq!([(); 2].map(|()| rotation.partition("other", None, 3, |_| false)), [0, 1]);
    }

    #[test]
    fn least_backup_prefers_the_partition_that_has_delivered() {
        let rotation = Rotation::new(Partitioner::LeastBackup).unwrap();
        let choose = |()| rotation.partition("t", None, 3, |_| true);
        assert_eq!([(); 3].map(choose), [0, 1, 2]);
        rotation.delivered("t", 1);
        assert_eq!([(); 2].map(choose), [1, 2]);
    }
}
