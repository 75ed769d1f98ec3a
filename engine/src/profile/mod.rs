//! Zones for profilers. The only module that names Tracy.

/// Marks the rest of the enclosing block as a named zone. Without the `tracy` feature, or before
/// the host has started Tracy's client, it does nothing.
macro_rules! zone {
    ($name:literal) => {
        #[cfg(feature = "tracy")]
        let _zone =
            tracy_client::Client::running().map(|client| client.span(tracy_client::span_location!($name), 0));
    };
}
pub(crate) use zone;
