//! A loopback socket that loses a tenth of what it sends, and holds the rest back for a while.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use ggrs::{Message, NonBlockingSocket};

pub struct BadLink {
    socket: UdpSocket,
    luck: fastrand::Rng,
    held: Vec<(Instant, SocketAddr, Vec<u8>)>,
}

impl BadLink {
    pub fn open(seed: u64) -> io::Result<Self> {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, luck: fastrand::Rng::with_seed(seed), held: Vec::new() })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }
}

impl NonBlockingSocket<SocketAddr> for BadLink {
    fn send_to(&mut self, message: &Message, to: &SocketAddr) {
        if self.luck.u8(..10) != 0 {
            let due = Instant::now() + Duration::from_millis(self.luck.u64(2..12));
            self.held.extend(postcard::to_stdvec(message).map(|packet| (due, *to, packet)));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        for (_, to, packet) in self.held.extract_if(.., |held| held.0 <= Instant::now()) {
            // A packet that cannot be sent is one more lost.
            let _ = self.socket.send_to(&packet, to);
        }
        let mut buffer = [0; 4096];
        let next = || {
            self.socket
                .recv_from(&mut buffer)
                .ok()
                .map(|(size, from)| Some((from, postcard::from_bytes(&buffer[..size]).ok()?)))
        };
        std::iter::from_fn(next).flatten().collect()
    }
}
