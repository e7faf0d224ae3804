//! One connection, with the thread that serves it.
//!
//! Each has a client of its own. One that reconnected would send old acknowledgements, whose
//! numbers may by then stand for other messages.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use pipesmith_connector::Inbox;
use pipesmith_core::{Error, Result, error};
use rumqttc::{
    Client, ConnectReturnCode, Connection, ConnectionError, Event, MqttOptions, MqttState, NetworkOptions,
    Outgoing, Packet, Publish, QoS,
};

/// More than there are packet numbers, so that an acknowledgement never waits for the connection's thread.
const MAX_REQUESTS: usize = 1 << 17;
const FAREWELL: Duration = Duration::from_secs(5);

pub struct Session {
    pub client: Client,
    pub events: Arc<Inbox<Event>>,
    thread: Option<JoinHandle<()>>,
}

impl Session {
    pub const MAX_IN_FLIGHT: u16 = 1024;

    pub fn open(options: MqttOptions, network: NetworkOptions) -> Result<Self> {
        let (client, mut connection) = Client::new(options, MAX_REQUESTS);
        connection.eventloop.set_network_options(network);
        if let Event::Incoming(Packet::ConnAck(welcome)) = next(&mut connection)?
            && welcome.session_present
        {
            expect_any_release(&mut connection.eventloop.state);
        }
        let events = Arc::new(Inbox::default());
        let inbox = Arc::clone(&events);
        let thread = pipesmith_host::spawn("mqtt", move || inbox.end(serve(connection, &inbox)))?;
        Ok(Self { client, events, thread: Some(thread) })
    }

    /// Waits until the broker has read all that was sent.
    pub fn close(mut self) {
        let thread = self.thread.take();
        drop(self);
        thread.map(JoinHandle::join);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.events.close();
        // It fails only if the connection is gone already.
        _ = self.client.try_disconnect();
    }
}

/// Gives the cause that it ended with.
fn serve(mut connection: Connection, inbox: &Inbox<Event>) -> Error {
    loop {
        match next(&mut connection) {
            Ok(Event::Outgoing(Outgoing::Disconnect)) => break,
            Ok(Event::Incoming(Packet::Publish(publish))) => {
                let bytes = publish.size();
                inbox.push(Event::Incoming(Packet::Publish(publish)), bytes);
            }
            Ok(
                event @ (Event::Incoming(Packet::SubAck(_) | Packet::PubAck(_) | Packet::PubComp(_))
                | Event::Outgoing(Outgoing::Publish(_))),
            ) => inbox.push(event, 0),
            Ok(_) => {}
            Err(cause) => return cause,
        }
    }
    // Closing first, with anything unread, would reset the connection and could discard what was sent.
    while let Ok(Ok(_)) = connection.recv_timeout(FAREWELL) {}
    Error::new("the connection was closed")
}

fn next(connection: &mut Connection) -> Result<Event> {
    let event = connection.recv().map_err(|_| error!("the connection was closed"))?;
    event.map_err(|cause| match cause {
        ConnectionError::ConnectionRefused(
            ConnectReturnCode::BadUserNamePassword | ConnectReturnCode::NotAuthorized,
        ) => error!("the login was refused"),
        ConnectionError::Io(cause) => cause.into(),
        ConnectionError::MqttState(cause) => error!("{cause}"),
        cause => error!("{cause}"),
    })
}

/// A resumed session may finish a QoS 2 exchange that an earlier connection began. The client drops
/// the connection on a release that it doesn't expect, and would do so each time it came back.
fn expect_any_release(state: &mut MqttState) {
    for pkid in 1..=u16::MAX {
        let begun = Publish { pkid, ..Publish::new("", QoS::ExactlyOnce, []) };
        _ = state.handle_incoming_packet(Packet::Publish(begun));
        state.events.pop_back();
    }
}

#[cfg(test)]
mod tests {
    use rumqttc::{PubComp, PubRel};

    use super::*;

    #[test]
    fn a_resumed_session_completes_an_earlier_exchange() {
        let release = |state: &mut MqttState| state.handle_incoming_packet(Packet::PubRel(PubRel::new(7)));
        assert!(release(&mut MqttState::new(1, true)).is_err());
        let mut state = MqttState::new(1, true);
        expect_any_release(&mut state);
        assert!(state.events.is_empty());
        assert_eq!(release(&mut state).unwrap(), Some(Packet::PubComp(PubComp::new(7))));
    }
}
