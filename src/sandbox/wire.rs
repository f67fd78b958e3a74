//! What gridmark and a warden say to each other, over a Unix socket.
//!
//! gridmark sends a `Plan` and gets the layers. Then for each run it sends `Order::Run` and gets
//! any number of `Event::Waiting` and one `Event::Ended`. Paths travel as `OsString`, which need
//! not be UTF-8.

use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::io::retry_on_intr;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::error::Failure;
use super::{Layer, Limits, Reply, Status, Usage};

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub isolate: bool,
    pub namespaces: bool,
    /// The folder that holds every scratch folder.
    pub yard: OsString,
}

pub type Greeting = Result<Vec<Layer>, Failure>;

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub program: OsString,
    pub args: Vec<OsString>,
    pub env: Vec<(String, OsString)>,
    pub readable: Vec<OsString>,
    /// The protected paths of which this warden has not yet been told.
    pub protect: Vec<OsString>,
    pub scratch: OsString,
    pub folder: OsString,
    pub limits: Limits,
}

#[derive(Serialize, Deserialize)]
pub enum Order {
    /// Comes with stdin, stdout and stderr; or, for a conversation, with the one terminal to which
    /// the program prints.
    Run(Box<Request>),
    /// Ignored if the run has ended meanwhile.
    Reply(Reply),
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    Waiting,
    /// No process of the run is left.
    Ended(Result<(Status, Usage), Failure>),
}

/// Carries messages, each a length and then JSON, with up to three descriptors.
pub struct Channel(pub UnixStream);

const CONTROL_BYTES: usize = rustix::cmsg_space!(ScmRights(3));
const HEADER_BYTES: usize = size_of::<usize>();

impl Channel {
    pub fn send(&self, message: &impl Serialize, fds: &[BorrowedFd]) -> io::Result<()> {
        let mut frame = vec![0; HEADER_BYTES];
        serde_json::to_writer(&mut frame, message)?;
        let length = frame.len() - HEADER_BYTES;
        frame[..HEADER_BYTES].copy_from_slice(&length.to_ne_bytes());

        let mut space = [MaybeUninit::uninit(); CONTROL_BYTES];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if !fds.is_empty() {
            control.push(SendAncillaryMessage::ScmRights(fds));
        }
        let data = [IoSlice::new(&frame)];
        let sent = retry_on_intr(|| sendmsg(self, &data, &mut control, SendFlags::NOSIGNAL))?;
        (&self.0).write_all(&frame[sent..])
    }

    pub fn receive<T: DeserializeOwned>(&self) -> io::Result<(T, Vec<OwnedFd>)> {
        let mut header = [0; HEADER_BYTES];
        let mut space = [MaybeUninit::uninit(); CONTROL_BYTES];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let got = retry_on_intr(|| {
            let mut data = [IoSliceMut::new(&mut header)];
            recvmsg(self, &mut data, &mut control, RecvFlags::CMSG_CLOEXEC)
        })?;
        let mut fds = Vec::new();
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(rights) = message {
                fds.extend(rights);
            }
        }
        (&self.0).read_exact(&mut header[got.bytes..])?;
        let mut body = vec![0; usize::from_ne_bytes(header)];
        (&self.0).read_exact(&mut body)?;
        Ok((serde_json::from_slice(&body)?, fds))
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
