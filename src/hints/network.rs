//! Fixes for the errors of servers, certificates and sources.

use std::error::Error;

use agent_server::{HostError, MemberError};
use jobs::check::Fault;
use source::SourceError;
use table::matching::UnmatchedClasses;
use trainee::TraineeError;
use transport::Remedy;
use transport::serve::ServeError;
use transport::tls::TlsError;
use transport::tls::authority::AuthorityError;

pub fn hint(error: &(dyn Error + 'static)) -> Option<String> {
    None.or_else(|| source(error.downcast_ref()?))
        .or_else(|| check(error.downcast_ref()?))
        .or_else(|| host(error.downcast_ref()?).map(str::to_owned))
        .or_else(|| match error.downcast_ref()? {
            MemberError::Source(error) => source(error),
            _ => None,
        })
        .or_else(|| match error.downcast_ref()? {
            TraineeError::NotAModel(_) => Some("move it away or choose another --out".to_owned()),
            _ => None,
        })
        .or_else(|| match error.downcast_ref()? {
            AuthorityError::Missing(_) => {
                Some("make one with `tutelage certs ca`, or name its folder with --ca".to_owned())
            }
            _ => None,
        })
}

pub fn is_wrong_usage(error: &anyhow::Error) -> bool {
    use ServeError::{AllowWithoutTls, Exposed};
    matches!(
        error.downcast_ref(),
        Some(HostError::Serve(Exposed(_) | AllowWithoutTls))
    )
}

fn source(error: &SourceError) -> Option<String> {
    let remedy = match error {
        SourceError::Call(error) => error.remedy.as_ref()?,
        SourceError::RefusedRows { .. } => {
            return Some(
                "name any class column with --target, and leave others out with --drop".to_owned(),
            );
        }
        _ => return None,
    };
    let hint = match remedy {
        Remedy::AllowPlaintext => "use TLS (https:// or oips://), or pass --insecure-dial",
        Remedy::ClientCertificate => "pass --tls, or --tls-cert and --tls-key",
        Remedy::TrustCa => "pass the CA that issued it with --tls-ca",
        Remedy::CertifyHost(host) => {
            return Some(format!(
                "dial that name, or have it reissued with --host {host}"
            ));
        }
        Remedy::Wait => {
            "start the server or compare the address with its --listen (--wait allows for a late start)"
        }
        Remedy::Timeout => "if the server is only slow, raise --timeout",
    };
    Some(hint.to_owned())
}

fn host(error: &HostError) -> Option<&'static str> {
    Some(match error {
        HostError::BudgetWithoutState => "pass --state",
        HostError::State { .. } | HostError::Ledger(_) => "or choose another --state",
        HostError::Serve(ServeError::Exposed(_)) => {
            "pass --tls for mutual TLS (see `tutelage certs`), or --insecure-listen"
        }
        HostError::Serve(ServeError::AllowWithoutTls) => "pass --tls with --allow",
        HostError::Serve(ServeError::Tls(TlsError::NoCa)) => "name it with --tls-ca",
        HostError::Serve(ServeError::Tls(TlsError::Unpaired)) => {
            "pass both --tls-cert and --tls-key"
        }
        HostError::Serve(ServeError::Tls(TlsError::OutOfDate { .. })) => {
            "see `tutelage certs issue`"
        }
        HostError::Serve(_) => return None,
    })
}

fn check(fault: &Fault) -> Option<String> {
    let hint = match fault {
        Fault::Source(error) => return source(error),
        Fault::Classes(classes) => return Some(unmatched_classes(classes)),
        Fault::NotServing => return None,
        Fault::BudgetSpent => "ask its operator to raise --budget",
        Fault::MissingColumns(_) => {
            "match them with --rename OLD=NEW, or under the member in a --committee file: \
             columns = { yours = \"theirs\" }"
        }
        Fault::Unreadable(_) => {
            "give --type, or map the values under the member in a --committee file: \
             values.COLUMN = { yours = \"theirs\" }"
        }
    };
    Some(hint.to_owned())
}

/// Says what to write in a committee file.
pub fn unmatched_classes(classes: &UnmatchedClasses) -> String {
    let quoted = |text: &String| serde_json::Value::from(text.as_str()).to_string();
    let is_bare = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let key = |name: &String| match !name.is_empty() && name.chars().all(is_bare) {
        true => name.clone(),
        false => quoted(name),
    };
    let pair = |(ours, theirs)| format!("{} = {}", key(ours), quoted(theirs));
    let pairs = match (&classes.ours[..], &classes.theirs[..]) {
        ([ours], all @ [_, _, ..]) => vec![format!("{} = {}", key(ours), serde_json::json!(all))],
        (ours, theirs) => ours.iter().zip(theirs).take(6).map(pair).collect(),
    };
    let order = if pairs.len() > 1 {
        ", if that is how they pair,"
    } else {
        ""
    };
    let lacked = classes.ours.first().map(key).unwrap_or_default();
    format!(
        "write `classes = {{ {} }}`{order} under its [[member]] in a --committee file, or \
         `{lacked} = []` there if it has no such class. If your class is another column, name it \
         with --target; if you have none, pass --unlabelled",
        pairs.join(", ")
    )
}
