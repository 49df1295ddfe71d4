//! A source of labels: whatever answers "which class is each of these rows?".
//!
//! A model, a server and a Python object are all sources, and whatever takes one takes any. The
//! trait is asynchronous, but names no runtime: a model's answer is ready at once.

use async_trait::async_trait;

use crate::progress::Cancelled;
use crate::{Labels, Names, Schema, Table};

/// Gives a class for each row of a table.
#[async_trait]
pub trait Source: Send + Sync {
    /// What the source takes and gives. This costs no budget.
    async fn describe(&self) -> Result<Description, SourceError>;

    /// One label for each row of any table. Columns and categories are matched by name, and a
    /// column that the table lacks is unknown.
    async fn classify(&self, rows: &Table, labelling: Labelling) -> Result<Labels, SourceError>;
}

/// How a source is asked to choose each label.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Labelling {
    /// As it ordinarily does.
    #[default]
    Usual,
    /// As if the classes were equally common. See [`Description::gives_balanced_labels`].
    Balanced,
}

/// What a source takes and gives.
#[derive(Debug, Clone, PartialEq)]
pub struct Description {
    /// Rare categories are withheld. Empty if the source cannot list its columns.
    pub schema: Schema,
    /// The name of the class column.
    pub target: String,
    /// Empty if the source cannot list its classes.
    pub classes: Names,
    /// Changes whenever the source's answers may, unless it is `foreign`.
    pub fingerprint: String,
    /// How many more rows we may ask about; `None` if there is no budget.
    pub budget_left: Option<u64>,
    /// Whether it takes [`Labelling::Balanced`].
    pub gives_balanced_labels: bool,
    /// Whether another library's model answers. Such a model needs values as they were spelt,
    /// and can be replaced without a change of fingerprint.
    pub foreign: bool,
}

impl Description {
    /// A source of usual labels, with no fingerprint and no budget.
    pub fn new(schema: Schema, target: impl Into<String>, classes: Names) -> Self {
        Self {
            schema,
            target: target.into(),
            classes,
            fingerprint: String::new(),
            budget_left: None,
            gives_balanced_labels: false,
            foreign: false,
        }
    }

    /// If not, the source is sent every column of a table, in the table's order.
    pub fn lists_columns(&self) -> bool {
        !self.schema.is_empty()
    }

    /// If not, any class may turn up in an answer.
    pub fn lists_classes(&self) -> bool {
        !self.classes.is_empty()
    }
}

/// Why a source gave no labels. Each message names the source.
#[derive(Debug, Clone, thiserror::Error)]
pub enum SourceError {
    /// A call to a server failed.
    #[error(transparent)]
    Call(#[from] CallError),
    /// A model file cannot be read.
    #[error("{0}")]
    File(String),
    /// The source answered, but with something that cannot be right.
    #[error("{address} gave a faulty answer: {problem}")]
    BadReply {
        /// The source.
        address: String,
        /// What is wrong with the answer.
        problem: String,
    },
    /// The source's fingerprint changed between two calls.
    #[error("{address} changed its model while it was being asked; run again")]
    Changed {
        /// The source.
        address: String,
    },
    /// The source cannot take these rows, or cannot be used as it was named.
    #[error("{address}: {problem}")]
    Unusable {
        /// The source.
        address: String,
        /// What stands in the way.
        problem: String,
    },
    /// Another library's model failed on the rows.
    #[error(
        "{address}: the model refused the rows ({problem}); send just its columns, in its order, \
         as in ?columns=A,B:text, with &layout=matrix if it takes one matrix"
    )]
    RefusedRows {
        /// The source.
        address: String,
        /// What its server said.
        problem: String,
    },
    /// The model tells columns apart by position alone, and nobody has stated their order.
    #[error(
        "{address}: the model ignores the names of columns, so the address must list them in the \
         order that it was fitted on; if that is the table's order, add ?columns={columns}"
    )]
    UnstatedOrder {
        /// The source.
        address: String,
        /// The table's columns, as an address lists them.
        columns: String,
    },
    /// A member's mapping does not fit it, or does not fit our table.
    #[error("{member}: {problem}")]
    Mapping {
        /// The member's name.
        member: String,
        /// What does not fit.
        problem: String,
    },
    /// The source was asked for [`Labelling::Balanced`], which it does not offer.
    #[error("{address} gives no balanced labels")]
    NoBalancedLabels {
        /// The source.
        address: String,
    },
    /// The thread on which the model ran has ended.
    #[error("the model stopped before it had answered")]
    Interrupted,
    /// The source is not at fault: the whole job is to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl SourceError {
    /// Whether the user named the source wrongly, so that a job should stop rather than go on
    /// without it.
    pub fn is_mistake(&self) -> bool {
        matches!(self, Self::UnstatedOrder { .. } | Self::Mapping { .. })
    }
}

/// The kind of thing that went wrong with a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// The host name does not resolve.
    Dns,
    /// Nothing accepts connections at the address.
    Port,
    /// The TLS handshake failed.
    Tls,
    /// A certificate is outside its dates.
    Expiry,
    /// The server does not admit this caller.
    Permission,
    /// The caller's budget does not cover the request.
    Budget,
    /// The server does not accept the request as it stands.
    Request,
    /// No answer came in time.
    Timeout,
    /// The connection broke, or the server is going away.
    Connection,
    /// The server is alive and asks to be tried again.
    NotReady,
    /// A trainee is in another lesson.
    Busy,
    /// The server failed, or is not the kind that was expected.
    Server,
}

impl Cause {
    /// The word for this cause in logs and summaries.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dns => "dns",
            Self::Port => "port",
            Self::Tls => "tls",
            Self::Expiry => "expiry",
            Self::Permission => "permission",
            Self::Budget => "budget",
            Self::Request => "request",
            Self::Timeout => "timeout",
            Self::Connection => "connection",
            Self::NotReady => "not-ready",
            Self::Busy => "busy",
            Self::Server => "server",
        }
    }

    /// Whether the same call may succeed later with nobody changing anything.
    pub fn is_passing(self) -> bool {
        matches!(
            self,
            Self::Dns | Self::Port | Self::Timeout | Self::Connection | Self::NotReady
        )
    }
}

/// A call that failed for good.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{address}: {problem}")]
pub struct CallError {
    /// The server that was called.
    pub address: String,
    /// The kind of failure.
    pub cause: Cause,
    /// What happened.
    pub problem: String,
    /// The setting that would help, for a front end to name in its own terms.
    pub remedy: Option<Remedy>,
}

/// A change of settings that may cure a failed call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Remedy {
    /// Use TLS, or allow plaintext beyond loopback.
    AllowPlaintext,
    /// Give a certificate and its key.
    ClientCertificate,
    /// Trust the CA that issued the server's certificate.
    TrustCa,
    /// Have the server's certificate issued for this host.
    CertifyHost(String),
    /// Start the server, or wait for longer.
    Wait,
    /// Allow each call more time.
    Timeout,
}
