use std::path::PathBuf;

use clap::{Args, Subcommand, value_parser};
use serde::Serialize;
use transport::tls::authority::{
    self, Authority, AuthorityError, CA_DAYS, CA_KEY_FILE, CA_NAME, Issued, PARTY_DAYS,
    REQUEST_FILE, Subject,
};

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
        #[arg(long, default_value = CA_NAME, value_parser = name)]
        name: String,
        /// How long it is valid
        #[arg(long, default_value_t = CA_DAYS, value_parser = value_parser!(u32).range(1..=36_500))]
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
        #[arg(long, default_value_t = PARTY_DAYS, value_parser = value_parser!(u32).range(1..=36_500))]
        days: u32,
    },
    /// Make a key that stays here, and a signing request to send to the CA's keeper
    #[command(after_help = "Example:\n  tutelage certs request south --out tls")]
    Request {
        /// The name to ask for; `certs issue` gives its own, but other CAs copy this one [default: from the key]
        #[arg(value_parser = name)]
        name: Option<String>,
        /// A DNS name or IP address to ask for (repeatable)
        #[arg(long, value_delimiter = ',')]
        host: Vec<String>,
        /// The folder for tls.key and tls.csr
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Make a CA, unless there is one, and a folder for every party of one operator
    #[command(after_help = "Example:
  tutelage certs all --out tls --server member-1,member-2 --caller poor-agent")]
    All {
        /// The folder for `ca` and for a folder named after each party
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// A party that serves under this DNS name, and on loopback (repeatable)
        #[arg(long, value_name = "NAME", value_delimiter = ',', required = true, value_parser = name)]
        server: Vec<String>,
        /// A party that only calls (repeatable)
        #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = name)]
        caller: Vec<String>,
    },
}

impl Arguments {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        let made = self.action.perform()?;
        if global.json {
            return terminal::say_json(&serde_json::json!({ "made": made }));
        }
        Ok(made.iter().try_for_each(|made| terminal::say(&made.text))?)
    }
}

/// A folder that was written.
#[derive(Serialize)]
struct Made {
    folder: String,
    expires: Option<String>,
    #[serde(skip)]
    text: String,
}

impl Action {
    fn perform(self) -> Result<Vec<Made>, AuthorityError> {
        match self {
            Self::Ca { out, name, days } => Ok(vec![Authority::create(&out, &name, days)?.into()]),
            Self::Issue {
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
                Ok(vec![
                    Authority::open(&ca)?
                        .issue(&subject, request.as_deref(), &out)?
                        .into(),
                ])
            }
            Self::Request { name, host, out } => {
                let name = authority::request(&out, name.as_deref(), &host)?;
                let text = format!(
                    "Send {}, which asks for the name {name}, to the CA's keeper, and put the files that come back beside it.",
                    out.join(REQUEST_FILE).display()
                );
                Ok(vec![Made {
                    folder: out.display().to_string(),
                    expires: None,
                    text,
                }])
            }
            Self::All {
                out,
                server,
                caller,
            } => Ok(authority::issue_all(&out, &server, &caller)?
                .into_iter()
                .map(Made::from)
                .collect()),
        }
    }
}

impl From<Issued> for Made {
    fn from(issued: Issued) -> Self {
        let (name, folder) = (issued.name, issued.folder.display().to_string());
        let expires = issued.valid_until.date().to_string();
        let ability = match &issued.hosts[..] {
            [] => "call but not serve".to_owned(),
            hosts => format!("call, and serve as {}", hosts.join(", ")),
        };
        let text = match issued.is_ca {
            true => format!(
                "Made a CA in {folder}, valid until {expires}. Keep {CA_KEY_FILE} to yourself."
            ),
            false => format!(
                "Issued a certificate to {name} in {folder}, valid until {expires}. It can {ability}."
            ),
        };
        Self {
            folder,
            expires: Some(expires),
            text,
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
