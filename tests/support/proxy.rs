use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

/// A loopback relay in front of a server, which can misbehave as a network does.
pub struct Proxy {
    pub address: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// The client's and the server's end of each connection.
    links: Vec<(TcpStream, TcpStream)>,
    /// Links before this position carry nothing more, not even their closing.
    silenced: usize,
    sent: Vec<u8>,
    cut_at: Option<usize>,
    refuse_after_cut: bool,
    refusing: bool,
    cuts: usize,
}

impl State {
    fn cut(&mut self) {
        for (client, server) in &self.links[self.silenced..] {
            let _ = client.shutdown(Shutdown::Both);
            let _ = server.shutdown(Shutdown::Both);
        }
        self.cuts += 1;
        self.refusing = self.refuse_after_cut;
    }
}

impl Proxy {
    pub fn to(server: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let state = Arc::new(Mutex::new(State::default()));
        let (shared, server) = (state.clone(), server.to_owned());
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let mut state = shared.lock().unwrap();
                let (false, Ok(server)) = (state.refusing, TcpStream::connect(&server)) else {
                    continue;
                };
                let link = state.links.len();
                for (from, to, upward) in [(&client, &server, true), (&server, &client, false)] {
                    let (from, to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                    let shared = shared.clone();
                    thread::spawn(move || relay(from, to, upward, link, &shared));
                }
                state.links.push((client, server));
            }
        });
        Self { address, state }
    }

    /// Breaks every open connection now. New ones work.
    pub fn cut(&self) {
        self.state.lock().unwrap().cut();
    }

    /// Breaks every connection once clients have sent this many bytes in all.
    pub fn cut_after(&self, bytes: usize) {
        self.state.lock().unwrap().cut_at = Some(bytes);
    }

    /// As [`Proxy::cut_after`], and no connection works afterwards.
    pub fn cut_off_after(&self, bytes: usize) {
        self.state.lock().unwrap().refuse_after_cut = true;
        self.cut_after(bytes);
    }

    /// Makes the open connections swallow everything, with no word to either end. New ones work.
    pub fn silence(&self) {
        let mut state = self.state.lock().unwrap();
        state.silenced = state.links.len();
    }

    /// Breaks the open connections for their clients alone, so that the server still waits.
    pub fn cut_unknown_to_the_server(&self) {
        self.silence();
        for (client, _) in &self.state.lock().unwrap().links {
            let _ = client.shutdown(Shutdown::Both);
        }
    }

    pub fn cuts(&self) -> usize {
        self.state.lock().unwrap().cuts
    }

    /// Every byte that clients have sent.
    pub fn sent(&self) -> Vec<u8> {
        self.state.lock().unwrap().sent.clone()
    }
}

fn relay(mut from: TcpStream, mut to: TcpStream, upward: bool, link: usize, state: &Mutex<State>) {
    let _ = to.set_nodelay(true);
    let mut buffer = [0; 16 << 10];
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        if upward {
            state.lock().unwrap().sent.extend(&buffer[..count]);
        }
        let is_silenced = link < state.lock().unwrap().silenced;
        if !is_silenced && to.write_all(&buffer[..count]).is_err() {
            break;
        }
        let mut state = state.lock().unwrap();
        let sent = state.sent.len();
        if state.cut_at.take_if(|bytes| sent >= *bytes).is_some() {
            state.cut();
        }
    }
    if link >= state.lock().unwrap().silenced {
        let _ = to.shutdown(Shutdown::Both);
    }
}
