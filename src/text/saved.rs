//! Text as editors and spreadsheets save it.

use std::io::Read;

use encoding_rs::Encoding;

/// UTF-8 from what a byte-order mark announces, or else from `encoding`. Bad UTF-8 is left for the caller to report.
pub fn decoded<R: Read>(bytes: R, encoding: Option<&'static Encoding>) -> impl Read + use<R> {
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    decoder.encoding(encoding).bom_override(true).utf8_passthru(true).strip_bom(true).build(bytes)
}

/// Spreadsheets quote a field that holds a comma, even between tabs.
pub fn unquoted(field: &str) -> &str {
    let field = field.trim();
    field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(field)
}
