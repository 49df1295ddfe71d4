//! Prometheus metrics. They are served without TLS, so no label names a caller.

use std::fmt;
use std::time::Duration;

use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use super::{Method, Usage};

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub(super) struct Metrics {
    registry: Registry,
    calls: Family<Labels<2>, Counter>,
    seconds: Family<Labels<1>, Histogram, fn() -> Histogram>,
    rows: Counter,
    charged_rows: Counter,
    pub connections: Gauge,
    pub refused_connections: Counter,
    pub ready: Gauge,
}

impl Metrics {
    /// `certificate_expiry` is in seconds since 1970.
    pub fn new(certificate_expiry: Option<i64>) -> Self {
        let mut registry = Registry::with_prefix("tutelage");
        let histogram: fn() -> Histogram = || Histogram::new(exponential_buckets(1e-4, 4.0, 10));
        let seconds = Family::new_with_constructor(histogram);
        registry.register("call_seconds", "Time to answer a call", seconds.clone());
        if let Some(moment) = certificate_expiry {
            let help = "When the server's certificate expires";
            add::<Gauge>(&mut registry, "certificate_expiry_timestamp_seconds", help).set(moment);
        }
        Self {
            seconds,
            calls: add(&mut registry, "calls", "Calls, by method and outcome"),
            rows: add(&mut registry, "rows", "Rows answered or learned from"),
            charged_rows: add(&mut registry, "charged_rows", "Rows charged to budgets"),
            connections: add(&mut registry, "connections", "Open connections"),
            refused_connections: add(
                &mut registry,
                "refused_connections",
                "Connections past the limit or with a failed TLS handshake",
            ),
            ready: add(&mut registry, "ready", "1 while the server takes calls"),
            registry,
        }
    }

    pub fn count(&self, method: Method, outcome: &'static str, usage: Usage, took: Duration) {
        let method = ("method", method.name());
        let labels = [method, ("outcome", outcome)];
        self.calls.get_or_create(&labels).inc();
        (self.seconds.get_or_create(&[method])).observe(took.as_secs_f64());
        self.rows.inc_by(usage.rows);
        self.charged_rows.inc_by(usage.charged);
    }

    pub fn render(&self) -> Result<String, fmt::Error> {
        let mut page = String::new();
        text::encode(&mut page, &self.registry)?;
        Ok(page)
    }
}

fn add<M>(registry: &mut Registry, name: &str, help: &str) -> M
where
    M: prometheus_client::registry::Metric + Clone + Default,
{
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}
