//! Puts real values into a request's headers, and stand-ins into a reply. A value and its stand-in are equally long,
//! so a reply keeps its length.

use std::io;

use aho_corasick::{AhoCorasick, Input, MatchKind, packed};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use hyper::body::Bytes;
use hyper::header::{HeaderMap, HeaderName, HeaderValue};
use sayso_policy::secret::spellings;

use crate::mask::unfinished;
use crate::tokens::Token;

/// No login goes in a header that starts so. Servers store them and show them to others, or act on their parts.
const NO_LOGIN: [&str; 16] = [
    "accept",
    "content-",
    "forwarded",
    "host",
    "idempotency-key",
    "if-",
    "origin",
    "proxy-",
    "range",
    "referer",
    "sec-websocket-key",
    "user-agent",
    "via",
    "x-amz-meta-",
    "x-forwarded-",
    "x-request-id",
];
/// A shorter password could be in a download by chance.
const MIN_PASSWORD_BYTES: usize = 12;

/// What is real, and what the command sees in its place.
pub(super) type Pair = (Vec<u8>, Vec<u8>);

/// The name and password in a header's Basic credentials.
fn basic(value: &[u8]) -> Option<String> {
    let (scheme, encoded) = str::from_utf8(value).ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("basic").then_some(())?;
    String::from_utf8(STANDARD_NO_PAD.decode(encoded.trim().trim_end_matches('=')).ok()?).ok()
}

fn takes_login(name: &HeaderName) -> bool {
    !NO_LOGIN.iter().any(|start| name.as_str().starts_with(start))
}

/// Whether a header that can take a login has this token's stand-in.
pub(super) fn is_in(headers: &HeaderMap, token: &Token) -> bool {
    headers.iter().filter(|(name, _)| takes_login(name)).any(|(_, value)| {
        let texts = [Some(String::from_utf8_lossy(value.as_bytes()).into_owned()), basic(value.as_bytes())];
        texts.iter().flatten().any(|text| text.contains(&token.stand_in))
    })
}

/// Gives the Basic credentials that it made, each with the command's own, for a server that repeats them.
pub(super) fn put_in(headers: &mut HeaderMap, tokens: &[&Token]) -> io::Result<Vec<Pair>> {
    let real =
        |text: &str| tokens.iter().fold(text.to_owned(), |text, own| text.replace(&own.stand_in, &own.value));
    let mut made = Vec::new();
    for (_, value) in headers.iter_mut().filter(|(name, _)| takes_login(name)) {
        let Ok(text) = str::from_utf8(value.as_bytes()) else { continue };
        let swapped = match basic(value.as_bytes()).filter(|login| real(login) != *login) {
            Some(login) => {
                let [real, own] = [&real(&login), &login].map(|text| STANDARD.encode(text));
                made.push((real.clone().into_bytes(), own.into_bytes()));
                format!("Basic {real}")
            }
            None => real(text),
        };
        if swapped != text {
            *value = HeaderValue::try_from(swapped).map_err(io::Error::other)?;
            value.set_sensitive(true);
        }
    }
    Ok(made)
}

/// Each way that a server commonly writes the value.
pub(super) fn pairs(Token { value, stand_in, .. }: &Token) -> Vec<Pair> {
    let mut pairs = vec![(value.clone().into_bytes(), stand_in.clone().into_bytes())];
    // The start or the end of a token may be in others too.
    for spelling in spellings(value).into_iter().filter(|spelling| spelling.len() > value.len()) {
        let filler = stand_in.bytes().filter(u8::is_ascii_alphanumeric).chain([b'x']).cycle();
        pairs.push((spelling.clone().into_bytes(), filler.take(spelling.len()).collect()));
    }
    if let Some(((_, password), (_, own))) = value.split_once(':').zip(stand_in.split_once(':'))
        && password.len() >= MIN_PASSWORD_BYTES
    {
        pairs.push((password.into(), own.into()));
    }
    // Inside longer base64, it can start at any of three places in a group.
    for (engine, before) in
        [STANDARD_NO_PAD, URL_SAFE_NO_PAD].iter().flat_map(|own| [0, 1, 2].map(|at| (own, at)))
    {
        let whole = (before * 8_usize).div_ceil(6)..(before + value.len()) * 8 / 6;
        let encoded = |text: &str| {
            let encoded = engine.encode([&vec![0; before], text.as_bytes()].concat());
            encoded.as_bytes().get(whole.clone()).unwrap_or_default().to_vec()
        };
        pairs.push((encoded(value), encoded(stand_in)));
    }
    pairs.retain(|(real, own)| !real.is_empty() && real.len() == own.len());
    pairs
}

/// Takes the values out of a stream. It holds back only bytes that could still become one.
#[derive(Clone)]
pub(super) struct Scrub {
    pairs: Vec<Pair>,
    finder: AhoCorasick,
    /// Finds where the first value starts, twenty times faster. `None` for too many values, or without vector instructions.
    scout: Option<packed::Searcher>,
    held: Vec<u8>,
    has_found: bool,
}

impl Scrub {
    pub(super) fn new(pairs: Vec<Pair>) -> io::Result<Self> {
        let finder = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(pairs.iter().map(|(real, _)| real));
        let scout = packed::Searcher::new(pairs.iter().map(|(real, _)| real));
        Ok(Self {
            finder: finder.map_err(io::Error::other)?,
            scout,
            pairs,
            held: Vec::new(),
            has_found: false,
        })
    }

    pub(super) fn with(&self, more: Vec<Pair>) -> io::Result<Self> {
        if more.is_empty() { Ok(self.clone()) } else { Self::new([self.pairs.clone(), more].concat()) }
    }

    pub(super) fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.held.len()
    }

    pub(super) fn has_found(&self) -> bool {
        self.has_found
    }

    /// What may be passed on now that `chunk` has come.
    pub(super) fn push(&mut self, chunk: Bytes) -> Bytes {
        let text = if self.is_holding() { [&self.held, &chunk[..]].concat().into() } else { chunk };
        let unfinished = self.pairs.iter().map(|(real, _)| unfinished(&text, real)).max();
        self.release(&text, text.len() - unfinished.unwrap_or(0))
    }

    /// The rest, once the stream has ended.
    pub(super) fn finish(&mut self) -> Bytes {
        let text = Bytes::from(std::mem::take(&mut self.held));
        self.release(&text, text.len())
    }

    /// For a text that is complete, between two streams.
    pub(super) fn whole(&mut self, text: &[u8]) -> Bytes {
        self.release(&Bytes::copy_from_slice(text), text.len())
    }

    fn release(&mut self, text: &Bytes, ready: usize) -> Bytes {
        let (mut changed, mut end) = (None::<Vec<u8>>, ready);
        let start =
            self.scout.as_ref().map_or(0, |scout| scout.find(text).map_or(text.len(), |first| first.start()));
        for found in
            self.finder.find_iter(Input::new(text).range(start..)).take_while(|found| found.start() < ready)
        {
            let place = changed.get_or_insert_with(|| text.to_vec()).get_mut(found.range());
            if let Some((place, (_, own))) = place.zip(self.pairs.get(found.pattern().as_usize())) {
                place.iter_mut().zip(own).for_each(|(byte, own)| *byte = *own);
            }
            end = end.max(found.end());
        }
        self.has_found |= changed.is_some();
        self.held = text.get(end..).unwrap_or_default().to_vec();
        changed.map_or_else(|| text.clone(), Bytes::from).slice(..end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const REAL: &str = "real/7c41d09be2f6";
    const FAKE: &str = "fakeX000000000001";

    #[test]
    fn a_stand_in_is_swapped_where_a_login_goes() {
        let basic = |password: &str| format!("Basic {}", STANDARD.encode(format!("me:{password}")));
        let token = Token::example(REAL, FAKE);
        for (name, sent, expected) in [
            ("authorization", format!("Bearer {FAKE}"), format!("Bearer {REAL}")),
            ("authorization", basic(FAKE), basic(REAL)),
            ("authorization", format!("Basic {FAKE}"), format!("Basic {REAL}")),
            ("authorization", basic("other"), basic("other")),
            ("x-api-key", FAKE.into(), REAL.into()),
            ("cookie", format!("a=b; id={FAKE}"), format!("a=b; id={REAL}")),
            ("user-agent", FAKE.into(), FAKE.into()),
            ("content-disposition", FAKE.into(), FAKE.into()),
        ] {
            let mut headers = HeaderMap::from_iter([(HeaderName::from_static(name), sent.parse().unwrap())]);
            assert_eq!(is_in(&headers, &token), sent != expected, "{name}");
            put_in(&mut headers, &[&token]).unwrap();
            assert_eq!(headers[name], expected);
        }
    }

    #[test]
    fn a_value_is_found_anywhere_in_a_long_reply_however_many_are_sought() {
        for others in [0, 200] {
            let others = (0..others).map(|at| Token::example(&format!("other-{at:011}"), FAKE));
            let tokens: Vec<_> = others.chain([Token::example(REAL, FAKE)]).collect();
            let mut scrub = Scrub::new(tokens.iter().flat_map(pairs).collect()).unwrap();
            for before in 0..100 {
                let text = |value| format!("{}{value}{}{value}", " ".repeat(before), "r".repeat(99 - before));
                assert_eq!(scrub.whole(text(REAL).as_bytes()), text(FAKE));
            }
        }
    }

    #[test]
    fn every_way_to_cut_a_reply_gives_the_same_text() {
        let encoded = |value: &str| STANDARD.encode(format!("me:{value}!"));
        let text = format!("re {REAL}{REAL} real/7c \"{}\" {} real", REAL.replace('/', "\\/"), encoded(REAL));
        let expected = format!("re {FAKE}{FAKE} real/7c \"{FAKE}x\" ");
        for size in 1..=text.len() {
            let mut scrub = Scrub::new(pairs(&Token::example(REAL, FAKE))).unwrap();
            let mut seen: Vec<u8> = text
                .as_bytes()
                .chunks(size)
                .flat_map(|part| scrub.push(Bytes::copy_from_slice(part)))
                .collect();
            seen.extend(scrub.finish());
            let seen = String::from_utf8(seen).unwrap();
            assert!(seen.starts_with(&expected) && seen.ends_with(" real"), "{seen} in chunks of {size}");
            assert!(seen.contains(encoded(FAKE).split_at(24).0) && seen.len() == text.len(), "{seen}");
        }
    }
}
