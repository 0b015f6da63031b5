//! Searches a reply that is compressed with gzip.

use std::io::{self, Write};
use std::mem::take;

use flate2::write::MultiGzDecoder;
use hyper::body::Bytes;

use super::swap::Scrub;

/// Compressed bytes are taken so many at a time, since each can become a thousand.
pub(super) const PACKED_BYTES: usize = 4 << 10;

pub(super) struct Gzip {
    /// `None` until there is a byte, as an empty body is no gzip.
    decoder: Option<MultiGzDecoder<Vec<u8>>>,
    /// For a command that gets the bytes as they came: the search of their copy, and those that must wait.
    original: Option<(Scrub, Vec<u8>)>,
}

impl Gzip {
    /// With a `search`, the reply stays packed, and fails where that finds a value. Without, it is unpacked.
    pub(super) fn new(search: Option<Scrub>) -> Self {
        Self { decoder: None, original: search.map(|search| (search, Vec::new())) }
    }

    /// What may be passed on now that `packed` has come.
    pub(super) fn push(&mut self, packed: &[u8]) -> io::Result<Bytes> {
        let decoder = self.decoder.get_or_insert_with(|| MultiGzDecoder::new(Vec::new()));
        decoder.write_all(packed).and_then(|()| decoder.flush())?;
        let text = Bytes::from(take(decoder.get_mut()));
        let Some((search, waiting)) = &mut self.original else { return Ok(text) };
        let (earlier, length) = (waiting.len(), text.len());
        waiting.extend(packed);
        search.push(text);
        found_nothing(search)?;
        // Bytes wait for as long as they could hold the start of a value.
        let ready = match search.held_bytes() {
            0 => waiting.len(),
            held if held <= length => earlier,
            _ => 0,
        };
        let rest = waiting.split_off(ready);
        Ok(std::mem::replace(waiting, rest).into())
    }

    /// The rest, once the reply has ended.
    pub(super) fn finish(self) -> io::Result<Bytes> {
        let text = Bytes::from(self.decoder.map(MultiGzDecoder::finish).transpose()?.unwrap_or_default());
        let Some((mut search, waiting)) = self.original else { return Ok(text) };
        search.push(text);
        search.finish();
        found_nothing(&search).map(|()| waiting.into())
    }
}

fn found_nothing(search: &Scrub) -> io::Result<()> {
    if search.has_found() { Err(io::Error::other("the secret is in it")) } else { Ok(()) }
}
