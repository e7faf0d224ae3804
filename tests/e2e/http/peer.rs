//! An HTTP server that answers as a test says, and keeps the requests.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

#[derive(Clone, Debug)]
pub struct Request {
    pub verb: String,
    pub target: String,
    pub head: String,
    pub body: String,
    /// How many came to this target before it.
    pub earlier: usize,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

pub struct Peer {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Peer {
    pub fn start(answer: impl Fn(&Request) -> String + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let peer =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (requests, answer) = (Arc::clone(&peer.requests), Arc::new(answer));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (requests, answer) = (Arc::clone(&requests), Arc::clone(&answer));
                thread::spawn(move || serve(&stream, &requests, &*answer));
            }
        });
        peer
    }

    pub fn requests_to(&self, target: &str) -> Vec<Request> {
        self.requests.lock().unwrap().iter().filter(|request| request.target == target).cloned().collect()
    }
}

/// Each of `headers` ends with its line break.
pub fn response(status: u16, headers: &str, body: &str) -> String {
    format!(
        "HTTP/1.1 {status} \r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n{body}",
        body.len()
    )
}

fn serve(
    mut stream: &TcpStream,
    requests: &Mutex<Vec<Request>>,
    answer: &dyn Fn(&Request) -> String,
) -> Option<()> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while !head.ends_with("\r\n\r\n") {
        reader.read_line(&mut head).ok().filter(|&count| count > 0)?;
    }
    let mut words = head.split(' ').map(str::to_owned);
    let mut request =
        Request { verb: words.next()?, target: words.next()?, head, body: String::new(), earlier: 0 };
    let length = request.header("Content-Length").map_or(0, |length| length.parse().unwrap());
    reader.take(length).read_to_string(&mut request.body).ok()?;
    let mut requests = requests.lock().unwrap();
    request.earlier = requests.iter().filter(|earlier| earlier.target == request.target).count();
    requests.push(request.clone());
    drop(requests);
    stream.write_all(answer(&request).as_bytes()).ok()
}
