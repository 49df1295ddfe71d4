use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, value_parser};
use transport::tls::authority::{self, Authority, CA_KEY_FILE, REQUEST_FILE, Subject};

use crate::commands::Global;
use crate::terminal;

#[derive(Args)]
#[command(after_help = "Example:
  tutelage certs ca --out tls/ca
  tutelage certs issue member --ca tls/ca --host member.example.org --out tls/member
  tutelage certs issue partner --ca tls/ca --out tls/partner")]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Make a certificate authority
    #[command(after_help = "Example:\n  tutelage certs ca --out tls/ca")]
    Ca {
        /// The folder for ca.crt and ca.key
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// The CA's name
        #[arg(long, default_value = "Tutelage CA", value_parser = name)]
        name: String,
        /// How long it is valid
        #[arg(long, default_value_t = 1825, value_parser = value_parser!(u32).range(1..=36_500))]
        days: u32,
    },
    /// Issue or renew one party's certificate
    #[command(after_help = "Example:
  tutelage certs issue member --ca tls/ca --host member.example.org --out tls/member")]
    Issue {
        /// The party's name in access lists, budgets and audit logs
        #[arg(value_parser = name)]
        name: String,
        /// The CA's folder
        #[arg(long, value_name = "DIR")]
        ca: PathBuf,
        /// The party's folder, to be given to --tls
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// A DNS name or IP address that it serves under (repeatable); with none it can only call
        #[arg(long, value_delimiter = ',')]
        host: Vec<String>,
        /// Certify the key in this signing request, instead of making one
        #[arg(long, value_name = "FILE")]
        request: Option<PathBuf>,
        /// How long it is valid
        #[arg(long, default_value_t = 365, value_parser = value_parser!(u32).range(1..=36_500))]
        days: u32,
    },
    /// Make a key that stays here, and a signing request to send to the CA's keeper
    #[command(after_help = "Example:\n  tutelage certs request --out tls")]
    Request {
        /// The folder for tls.key and tls.csr
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
}

impl Arguments {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        let report = |folder: &Path, expires: Option<String>, text: String| match global.json {
            true => terminal::say_json(&serde_json::json!({
                "folder": folder.to_string_lossy(),
                "expires": expires,
            })),
            false => Ok(terminal::say(text)?),
        };
        match self.action {
            Action::Ca { out, name, days } => {
                let expires = Authority::create(&out, &name, days)?.date();
                let text = format!(
                    "Made a CA in {}, valid until {expires}. Keep {CA_KEY_FILE} to yourself.",
                    out.display()
                );
                report(&out, Some(expires.to_string()), text)
            }
            Action::Issue {
                name,
                ca,
                out,
                host,
                request,
                days,
            } => {
                let subject = Subject {
                    name: &name,
                    hosts: &host,
                    days,
                };
                let authority = Authority::open(&ca)?;
                let expires = authority.issue(&subject, request.as_deref(), &out)?.date();
                let ability = match host.is_empty() {
                    true => "call but not serve".to_owned(),
                    false => format!("call, and serve as {}", host.join(", ")),
                };
                let text = format!(
                    "Issued a certificate to {name} in {}, valid until {expires}. It can {ability}.",
                    out.display()
                );
                report(&out, Some(expires.to_string()), text)
            }
            Action::Request { out } => {
                authority::request(&out)?;
                let request = out.join(REQUEST_FILE);
                let text = format!(
                    "Send {} to the CA's keeper, and put the files that come back beside it.",
                    request.display()
                );
                report(&out, None, text)
            }
        }
    }
}

/// A name must be able to stand on a line of an access list.
fn name(text: &str) -> Result<String, &'static str> {
    let fits = (1..=64).contains(&text.chars().count())
        && text == text.trim()
        && !text.starts_with('#')
        && !text.contains(char::is_control);
    fits.then(|| text.to_owned())
        .ok_or("give 1 to 64 characters on one line, with no outer spaces or leading #")
}
