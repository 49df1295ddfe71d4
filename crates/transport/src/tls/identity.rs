use time::OffsetDateTime;
use x509_parser::extensions::GeneralName;
use x509_parser::prelude::X509Certificate;

/// What a certificate says about its holder.
#[derive(Debug, Clone)]
pub struct Identity {
    /// The subject's common name or, failing that, its first DNS, URI or e-mail name.
    pub name: Option<String>,
    valid_from: OffsetDateTime,
    pub valid_until: OffsetDateTime,
}

impl Identity {
    pub(crate) fn of(der: &[u8]) -> Option<Self> {
        let (_, certificate) = x509_parser::parse_x509_certificate(der).ok()?;
        Some(Self {
            name: name_in(&certificate).map(str::to_owned),
            valid_from: certificate.validity().not_before.to_datetime(),
            valid_until: certificate.validity().not_after.to_datetime(),
        })
    }

    pub fn days_left(&self) -> i64 {
        (self.valid_until - OffsetDateTime::now_utc()).whole_days()
    }

    pub(super) fn date_problem(&self) -> Option<String> {
        let now = OffsetDateTime::now_utc();
        let (from, until) = (self.valid_from.date(), self.valid_until.date());
        if now > self.valid_until {
            return Some(format!(
                "expired on {until}; renew it (tutelage certs issue)"
            ));
        }
        (now < self.valid_from).then(|| format!("is not valid until {from}; check the clock"))
    }
}

fn name_in<'a>(certificate: &'a X509Certificate) -> Option<&'a str> {
    let common_name = certificate.subject().iter_common_name().next();
    common_name.and_then(|name| name.as_str().ok()).or_else(|| {
        let alternatives = certificate.subject_alternative_name().ok()??;
        (alternatives.value.general_names.iter()).find_map(|name| match *name {
            GeneralName::DNSName(name) | GeneralName::URI(name) | GeneralName::RFC822Name(name) => {
                Some(name)
            }
            _ => None,
        })
    })
}
