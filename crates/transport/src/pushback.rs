//! gRPC's standard way for a live server to say "ask again shortly".

use std::time::Duration;

use tonic::Status;

const TRAILER: &str = "grpc-retry-pushback-ms";

/// Marks a refusal as one that the caller should retry after `delay`.
pub fn ask_again(mut status: Status, delay: Duration) -> Status {
    let milliseconds = delay.as_micros().div_ceil(1000) as u64;
    status.metadata_mut().insert(TRAILER, milliseconds.into());
    status
}

/// The refusal of a server that has more work than it can hold.
pub fn overloaded() -> Status {
    ask_again(
        Status::unavailable("the server is overloaded; try again shortly"),
        Duration::from_millis(100),
    )
}

/// What a refusal says about trying again.
pub(crate) enum Pushback {
    Unstated,
    After(Duration),
    /// gRPC takes a negative or unreadable delay to mean "do not retry".
    Never,
}

pub(crate) fn of(status: &Status) -> Pushback {
    let Some(delay) = status.metadata().get(TRAILER) else {
        return Pushback::Unstated;
    };
    match delay.to_str().map(str::parse) {
        Ok(Ok(milliseconds)) => Pushback::After(Duration::from_millis(milliseconds)),
        _ => Pushback::Never,
    }
}
