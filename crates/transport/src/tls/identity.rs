use time::OffsetDateTime;
use x509_parser::asn1_rs::Tag;
use x509_parser::extensions::GeneralName;
use x509_parser::oid_registry::{OID_DOMAIN_COMPONENT, OID_X509_COUNTRY_NAME};
use x509_parser::prelude::{AttributeTypeAndValue, X509Certificate, X509Name};

/// What a certificate says about its holder.
#[derive(Debug, Clone)]
pub struct Identity {
    /// The subject's most specific common name or, failing that, its first DNS, URI or e-mail name.
    pub name: Option<String>,
    valid_from: OffsetDateTime,
    /// When the certificate expires.
    pub valid_until: OffsetDateTime,
}

impl Identity {
    pub(crate) fn of(der: &[u8]) -> Option<Self> {
        let (_, certificate) = x509_parser::parse_x509_certificate(der).ok()?;
        Some(Self {
            name: name_in(&certificate),
            valid_from: certificate.validity().not_before.to_datetime(),
            valid_until: certificate.validity().not_after.to_datetime(),
        })
    }

    /// Whole days until the certificate expires.
    pub fn days_left(&self) -> i64 {
        (self.valid_until - OffsetDateTime::now_utc()).whole_days()
    }

    pub(crate) fn date_problem(&self) -> Option<String> {
        let now = OffsetDateTime::now_utc();
        let (from, until) = (self.valid_from.date(), self.valid_until.date());
        if now > self.valid_until {
            return Some(format!("expired on {until}; renew it"));
        }
        (now < self.valid_from).then(|| format!("is not valid until {from}; check the clock"))
    }
}

fn name_in(certificate: &X509Certificate) -> Option<String> {
    let common_name = most_specific_name(certificate.subject());
    common_name.and_then(text).or_else(|| {
        let alternatives = certificate.subject_alternative_name().ok()??;
        (alternatives.value.general_names.iter()).find_map(|name| match *name {
            GeneralName::DNSName(name) | GeneralName::URI(name) | GeneralName::RFC822Name(name) => {
                Some(name.to_owned())
            }
            _ => None,
        })
    })
}

/// A subject runs from the root of a directory to its holder: `DC=org, CN=Users, CN=alice`. Some
/// issuers write it backwards, which shows in the root coming after the names.
fn most_specific_name<'a>(subject: &'a X509Name) -> Option<&'a AttributeTypeAndValue<'a>> {
    let is_root = |part: &AttributeTypeAndValue| {
        [OID_DOMAIN_COMPONENT, OID_X509_COUNTRY_NAME].contains(part.attr_type())
    };
    let is_backwards = subject.iter_attributes().last().is_some_and(is_root)
        && !subject.iter_attributes().next().is_some_and(is_root);
    let mut names = subject.iter_common_name();
    if is_backwards {
        names.next()
    } else {
        names.last()
    }
}

/// Windows writes a name that is not plain ASCII in UTF-16.
fn text(name: &AttributeTypeAndValue) -> Option<String> {
    if name.attr_value().tag() != Tag::BmpString {
        return name.as_str().ok().map(str::to_owned);
    }
    let (units, _) = name.attr_value().data.as_chunks();
    String::from_utf16(&Vec::from_iter(
        units.iter().copied().map(u16::from_be_bytes),
    ))
    .ok()
}
