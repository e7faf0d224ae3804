//! Which services share a thread, and which feed which.

use pipesmith_host::flags::RunFlags;

use crate::describe::Service;

/// Puts services that share state together, and makes at most `threads` groups. Within a group, a
/// state's owner comes before its readers.
pub fn groups(services: Vec<Service>, threads: Option<usize>) -> Vec<Vec<Service>> {
    let mut groups: Vec<Vec<Service>> = Vec::new();
    for service in services {
        let linked = |other: &Service| service.borrows_from(other) || other.borrows_from(&service);
        let mut group: Vec<Service> =
            groups.extract_if(.., |group| group.iter().any(linked)).flatten().collect();
        group.push(service);
        groups.push(group);
    }
    if let Some(threads) = threads.filter(|&threads| threads < groups.len()) {
        for (index, extra) in groups.split_off(threads).into_iter().enumerate() {
            groups[index % threads].extend(extra);
        }
    }
    groups.into_iter().map(owners_first).collect()
}

fn owners_first(group: Vec<Service>) -> Vec<Service> {
    let order = dependencies_first(&group, Service::borrows_from);
    let mut group: Vec<_> = group.into_iter().map(Some).collect();
    order.into_iter().filter_map(|index| group[index].take()).collect()
}

/// The services whose windows `--close-windows` flushes, each after all that feed it through topics
/// or state.
pub fn closing_order(services: &[Service], flags: &RunFlags) -> Vec<&'static str> {
    if !flags.close_windows {
        return Vec::new();
    }
    let ordered = dependencies_first(services, Service::is_fed_by).into_iter().map(|index| &services[index]);
    ordered.filter(|service| service.window.is_some()).map(|service| service.name).collect()
}

/// The indexes of `services`, each after those it depends on. A cycle is broken where it is met.
fn dependencies_first(services: &[Service], depends: impl Fn(&Service, &Service) -> bool) -> Vec<usize> {
    let (mut order, mut seen) = (Vec::new(), vec![false; services.len()]);
    let mut path: Vec<usize> = Vec::new();
    while order.len() < services.len() {
        let needed =
            |other: usize| path.last().is_none_or(|&last| depends(&services[last], &services[other]));
        match (0..services.len()).find(|&other| !seen[other] && needed(other)) {
            Some(next) => {
                seen[next] = true;
                path.push(next);
            }
            None => order.extend(path.pop()),
        }
    }
    order
}
