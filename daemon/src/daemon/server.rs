//! Serving clients, each on a thread of its own, so that a silent or slow one holds up no one.

use std::{
    io::{self, BufReader, Read},
    sync::{Arc, Weak},
    thread,
    time::Duration,
};

use crossbeam_channel::{RecvTimeoutError, Sender, unbounded};
use parking_lot::Mutex;
use spvd_client::{
    Error, Status,
    protocol::{
        self, Detail, Greeting, Opening, Reply, Request,
        platform::{self, Listener, Stream},
    },
};

use super::hub::Outbox;
use crate::{build::with_detail, watch::Alarm};

/// How long a client may fall silent before its request is whole.
const PATIENCE: Duration = Duration::from_secs(10);
/// How long to rest when there is no descriptor or thread to spare.
const BACKOFF: Duration = Duration::from_millis(10);
/// How often a client that waits for a reply is asked whether it is still there.
const LIVENESS_INTERVAL: Duration = Duration::from_millis(50);

/// The loop's end of a request.
#[derive(Clone)]
pub struct Client {
    replies: Sender<Reply>,
    stream: Weak<Stream>,
}

impl Client {
    /// A client that has left needs no reply.
    pub fn send(&self, reply: Reply) {
        let _ = self.replies.send(reply);
    }

    /// Sends the last reply.
    pub fn conclude(&self, outcome: Result<(), Error>) {
        self.send(match outcome {
            Ok(()) => Reply::Done,
            Err(Error::Refused(diagnostics)) => Reply::Refused(diagnostics),
            Err(error) => Reply::Usage(error.to_string()),
        });
    }

    pub fn is_present(&self) -> bool {
        self.stream.upgrade().is_some_and(|stream| !platform::has_hung_up(&stream))
    }
}

/// What a connection asks of the loop.
pub enum Message {
    /// `outbox` is where a subscription's events go.
    Request { request: Box<Request>, client: Client, outbox: Outbox },
    /// A subscriber has gone, or a client before its last reply.
    Left(Outbox),
}

#[derive(Clone)]
pub struct Server {
    pub messages: Sender<Message>,
    pub alarm: Arc<Alarm>,
    /// Kept up by the loop, so that `status` need not wait for a build.
    pub status: Arc<Mutex<Status>>,
}

impl Server {
    pub fn start(self, listener: Listener) -> io::Result<()> {
        let accept = move || {
            let (stream, server) = (platform::accept(&listener)?, self.clone());
            thread::Builder::new().name("client".to_owned()).spawn(move || {
                if let Err(error) = server.serve(&Arc::new(stream)) {
                    tracing::debug!("a client was dropped: {error}");
                }
            })
        };
        thread::Builder::new().name("server".to_owned()).spawn(move || {
            loop {
                if let Err(error) = accept() {
                    tracing::warn!("a client was turned away: {error}");
                    thread::sleep(BACKOFF);
                }
            }
        })?;
        Ok(())
    }

    fn serve(&self, shared: &Arc<Stream>) -> io::Result<()> {
        let stream = &**shared;
        let mut reader = BufReader::new(stream);
        platform::set_patience(stream, Some(PATIENCE));
        let Opening::Greeting(client) = Opening::read(&mut reader)? else {
            // The client waits for this connection to close, which it does only with the process.
            self.alarm.stop_process()
        };
        if self.alarm.is_stopping() {
            return Ok(());
        }
        Opening::Greeting(client.answer()).write(stream)?;
        if !client.is_understood() {
            return Err(io::Error::other(format!("it is of another version ({client})")));
        }
        let request = protocol::receive(&mut reader)?;
        platform::set_patience(stream, None);
        let (peer, outbox) = (Peer { stream: shared, greeting: client }, Outbox::default());
        match request {
            Request::Status => {
                let status = self.status.lock().clone();
                [Reply::Status(status), Reply::Done].into_iter().try_for_each(|reply| peer.send(reply))
            }
            Request::Subscribe { detail, .. } => {
                let served = self.relay(request, &peer, &outbox).and_then(|is_accepted| match is_accepted {
                    true => stream_events(reader, &peer, &outbox, detail),
                    false => Ok(()),
                });
                self.tell(Message::Left(outbox));
                served
            }
            _ => self.relay(request, &peer, &outbox).map(drop).inspect_err(|_| self.tell(Message::Left(outbox))),
        }
    }

    /// Passes a request to the loop and its replies to the client. Returns whether it was granted.
    fn relay(&self, request: Request, peer: &Peer, outbox: &Outbox) -> io::Result<bool> {
        let (replies, replied) = unbounded();
        let client = Client { replies, stream: Arc::downgrade(peer.stream) };
        self.tell(Message::Request { request: Box::new(request), client, outbox: outbox.clone() });
        loop {
            match replied.recv_timeout(LIVENESS_INTERVAL) {
                Ok(reply @ (Reply::Done | Reply::Usage(_) | Reply::Refused(_))) => {
                    let is_granted = matches!(reply, Reply::Done);
                    return peer.send(reply).map(|()| is_granted);
                }
                Ok(reply) => peer.send(reply)?,
                Err(RecvTimeoutError::Timeout) if !platform::has_hung_up(peer.stream) => {}
                Err(_) => return Err(io::Error::other("it left before its last reply")),
            }
        }
    }

    fn tell(&self, message: Message) {
        let _ = self.messages.send(message);
        self.alarm.ring([]);
    }
}

/// The client of one connection.
struct Peer<'a> {
    stream: &'a Arc<Stream>,
    greeting: Greeting,
}

impl Peer<'_> {
    fn send(&self, reply: Reply) -> io::Result<()> {
        let reply = if self.greeting.is_first_release() { reply.for_first_release() } else { Some(reply) };
        reply.map_or(Ok(()), |reply| protocol::send(&**self.stream, &reply))
    }
}

/// Sends events until the client says anything more, or hangs up.
fn stream_events(mut reader: BufReader<&Stream>, peer: &Peer, outbox: &Outbox, detail: Detail) -> io::Result<()> {
    thread::scope(|scope| {
        thread::Builder::new().name("subscriber".to_owned()).spawn_scoped(scope, || {
            while let Some((event, module)) = outbox.pop(None) {
                match peer.send(Reply::Event(with_detail(event, module.as_deref(), detail))) {
                    Err(error) if error.kind() == io::ErrorKind::InvalidInput => tracing::warn!("unsent: {error}"),
                    Err(_) => break,
                    Ok(()) => {}
                }
            }
        })?;
        let _ = reader.read(&mut [0]);
        outbox.close();
        Ok(())
    })
}
