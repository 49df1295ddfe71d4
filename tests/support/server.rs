use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::NamedTempFile;

use super::{eventually, tutelage};

/// A server process, which is killed when this is dropped.
pub struct Server {
    /// As a client should write it.
    pub address: String,
    pub admin_address: Option<String>,
    child: Child,
    log: NamedTempFile,
}

impl Server {
    /// Starts `agent-server ...` or `trainee ...` on a free port.
    pub fn start(arguments: &[&str]) -> Self {
        Self::start_on("127.0.0.1:0", arguments)
    }

    pub fn start_on(listen: &str, arguments: &[&str]) -> Self {
        let listen = listen.trim_start_matches("https://");
        Self::spawn(tutelage(arguments).args(["--listen", listen]))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let mut child = command
            .args(["--json", "--stop-with-stdin"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(log.reopen().unwrap())
            .spawn()
            .unwrap();
        let mut line = String::new();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        stdout.read_line(&mut line).unwrap();
        let mut server = Self {
            address: String::new(),
            admin_address: None,
            child,
            log,
        };
        let announced: serde_json::Value = serde_json::from_str(&line)
            .unwrap_or_else(|_| panic!("the server did not start: {}", server.logs()));
        server.address = announced["address"].as_str().unwrap().to_owned();
        server.admin_address = announced["admin_address"].as_str().map(str::to_owned);
        server
    }

    pub fn logs(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    pub fn wait_for_log(&self, words: &str) {
        eventually(words, || self.logs().contains(words));
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// `Signal::STOP` makes a server hang, and `Signal::CONT` wakes it.
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Sends `signal` and returns the exit code.
    pub fn stop(&mut self, signal: Signal) -> Option<i32> {
        self.signal(signal);
        self.exit_code()
    }

    pub fn close_stdin(&mut self) {
        self.child.stdin = None;
    }

    /// Waits for the process to end by itself.
    pub fn exit_code(&mut self) -> Option<i32> {
        eventually("the server exits", || {
            self.child.try_wait().unwrap().is_some()
        });
        self.child.wait().unwrap().code()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
