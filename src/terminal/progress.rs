use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use table::progress::{Cancelled, Event};

/// A bar on a terminal, and plain lines when stderr is piped.
pub struct Progress {
    bar: ProgressBar,
    /// A step may be reported many times, and gets one line.
    last_line: Mutex<String>,
}

impl Progress {
    pub fn new() -> Self {
        let bar = ProgressBar::no_length();
        if let Ok(style) = ProgressStyle::with_template("{spinner} {bar:24} {wide_msg}") {
            bar.set_style(style);
        }
        Self {
            bar,
            last_line: Mutex::default(),
        }
    }

    /// Says what is happening, with `done` of `total` steps behind it.
    pub fn step(&self, done: usize, total: usize, message: String) {
        if self.bar.is_hidden() {
            let mut last = self
                .last_line
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            if *last != message {
                super::note(&message);
                *last = message;
            }
            return;
        }
        self.bar.set_length(total as u64);
        self.bar.set_position(done as u64);
        self.bar.set_message(super::escaped(&message).into_owned());
        self.bar.enable_steady_tick(Duration::from_millis(120));
    }

    /// Prints a line that stays on the screen.
    pub fn note(&self, message: impl std::fmt::Display) {
        self.bar.suspend(|| super::note(message));
    }
}

impl table::progress::Progress for Progress {
    fn report(&self, event: Event) -> Result<(), Cancelled> {
        match event {
            Event::Step { done, total, doing } => self.step(done, total, doing.to_owned()),
            Event::Note(sentence) => self.note(sentence),
        }
        Ok(())
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
