//! Serving clients, each on a thread of its own, so that a silent or slow one holds up no one.

use std::{
    io::{self, BufReader, Read},
    sync::Arc,
    thread,
    time::Duration,
};

use crossbeam_channel::{Sender, unbounded};
use parking_lot::Mutex;
use spvd_client::{
    Status,
    protocol::{
        self, Detail, Greeting, Opening, Reply, Request,
        platform::{self, Listener, Stream},
    },
};

use super::{hub::Outbox, start};
use crate::{build::with_detail, watch::Alarm};

/// How long a client may fall silent before its request is whole.
const PATIENCE: Duration = Duration::from_secs(10);
/// How long to rest when there is no descriptor or thread to spare.
const RESPITE: Duration = Duration::from_millis(10);

/// What a connection asks of the loop.
pub enum Message {
    /// `outbox` is where a subscription's events go.
    Request {
        request: Box<Request>,
        replies: Sender<Reply>,
        outbox: Outbox,
    },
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
                if let Err(error) = server.serve(&stream) {
                    tracing::debug!("a client was dropped: {error}");
                }
            })
        };
        thread::Builder::new().name("server".to_owned()).spawn(move || {
            loop {
                if let Err(error) = accept() {
                    tracing::warn!("a client was turned away: {error}");
                    thread::sleep(RESPITE);
                }
            }
        })?;
        Ok(())
    }

    fn serve(&self, stream: &Stream) -> io::Result<()> {
        let mut reader = BufReader::new(stream);
        platform::set_patience(stream, Some(PATIENCE));
        let Opening::Greeting(client) = Opening::read(&mut reader)? else {
            // The client waits for this connection to close, which it does only with the process.
            start::stop(&self.alarm)
        };
        if self.alarm.is_stopping() {
            return Ok(());
        }
        Opening::Greeting(Greeting::ours()).write(stream)?;
        if !client.is_understood() {
            return Err(io::Error::other(format!("it is of another version ({client})")));
        }
        let request = protocol::receive(&mut reader)?;
        platform::set_patience(stream, None);
        match request {
            Request::Status => {
                let status = self.status.lock().clone();
                [Reply::Status(status), Reply::Done].iter().try_for_each(|reply| protocol::send(stream, reply))
            }
            Request::Subscribe { detail, .. } => {
                let outbox = Outbox::default();
                let served = self.relay(request, stream, &outbox).and_then(|is_accepted| match is_accepted {
                    true => stream_events(reader, &outbox, detail),
                    false => Ok(()),
                });
                self.tell(Message::Left(outbox));
                served
            }
            _ => self.relay(request, stream, &Outbox::default()).map(drop),
        }
    }

    /// Passes a request to the loop and its replies to the client. Returns whether it was granted.
    fn relay(&self, request: Request, stream: &Stream, outbox: &Outbox) -> io::Result<bool> {
        let (replies, replied) = unbounded();
        self.tell(Message::Request { request: Box::new(request), replies, outbox: outbox.clone() });
        for reply in replied {
            protocol::send(stream, &reply)?;
            if let Ok(outcome) = reply.into_outcome() {
                return Ok(outcome.is_ok());
            }
        }
        Ok(false)
    }

    fn tell(&self, message: Message) {
        let _ = self.messages.send(message);
        self.alarm.ring([]);
    }
}

/// Sends events until the client says anything more, or hangs up.
fn stream_events(mut reader: BufReader<&Stream>, outbox: &Outbox, detail: Detail) -> io::Result<()> {
    let stream = *reader.get_ref();
    thread::scope(|scope| {
        thread::Builder::new().name("subscriber".to_owned()).spawn_scoped(scope, || {
            while let Some((event, module)) = outbox.pop(None) {
                match protocol::send(stream, &Reply::Event(with_detail(event, module.as_ref(), detail))) {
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
