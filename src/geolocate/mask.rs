//! Takes out of a post what names a person rather than a place: handles, links, addresses and phone
//! numbers. Raw posts and masked ones then read the same.

use std::ops::Range;

use crate::text::Block;

/// What masked corpora write for every handle.
const MASKED_HANDLE: &str = "user";
const LEAST_PHONE_DIGITS: usize = 7;

#[derive(Clone, Copy, PartialEq)]
enum Private {
    Handle,
    /// The `RT @name` that someone else's words follow.
    RetweetMark,
    Other,
}

/// Appends the post without its private parts, and says where in `out` retweeted words start.
pub(super) fn push_masked(post: &str, out: &mut String) -> Option<usize> {
    let (mut copied, mut retweet_start) = (0, None);
    let has_entities = memchr::memchr(b'&', post.as_bytes()).is_some();
    let push = |text: &str, out: &mut String| match has_entities {
        true => _ = html_escape::decode_html_entities_to_string(text, out),
        false => out.push_str(text),
    };
    for_each_private(post, |span, kind| {
        push(&post[copied..span.start], out);
        out.push('|');
        if kind == Private::RetweetMark {
            retweet_start.get_or_insert(out.len());
        }
        copied = span.end;
    });
    push(&post[copied..], out);
    retweet_start
}

/// Gives `found` each handle that the post mentions, without its `@`, and whether it is retweeted.
pub(super) fn for_each_handle(post: &str, mut found: impl FnMut(&str, bool)) {
    let mut is_retweeted = false;
    for_each_private(post, |span, kind| {
        is_retweeted |= kind == Private::RetweetMark;
        let handle = post[span].split_once('@').map(|(_, handle)| handle);
        if let Some(handle) = handle.filter(|&handle| kind != Private::Other && handle != MASKED_HANDLE) {
            found(handle, is_retweeted);
        }
    });
}

fn for_each_private(post: &str, mut found: impl FnMut(Range<usize>, Private)) {
    let bytes = post.as_bytes();
    let (mut done, mut scanned) = (0, 0);
    for from in (0..bytes.len()).step_by(Block::BYTES) {
        let mut marks = marks(&Block::of(&bytes[from..]));
        while marks != 0 {
            let mark = from + marks.trailing_zeros() as usize;
            marks &= marks - 1;
            if mark < scanned {
                continue;
            }
            // Spans are sought after `done` alone, so that they never overlap.
            let (rest, mark) = (&bytes[done..], mark - done);
            let (span, kind) = match rest[mark] {
                b'@' => around_at_sign(rest, mark),
                b'0'..=b'9' => phone_number(rest, mark),
                _ => link(rest, mark),
            };
            scanned = done + span.end;
            if let Some(kind) = kind {
                found(done + span.start..scanned, kind);
                done = scanned;
            }
            marks &= u64::MAX.unbounded_shl((scanned - from).min(Block::BYTES) as u32);
        }
    }
}

/// The bytes at which something private may be found: `@`, a digit, the end of `http`, and a domain's dot.
fn marks(block: &Block) -> u64 {
    // What lies beyond the block could be anything.
    let after = |byte| block.equal(byte) << 1 | 1;
    let before_letter = block.within(b'a'..=b'z') >> 1 | 1 << (Block::BYTES - 1);
    let links = block.equal(b'p') & after(b't') | block.equal(b'.') & (after(b'w') | before_letter);
    block.equal(b'@') | block.within(b'0'..=b'9') | links
}

type Span = (Range<usize>, Option<Private>);

fn in_handle(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The end of a name that may go on as a host does: `ana`, `ana.bsky.social`, `ana@mas.to`.
fn name_end(bytes: &[u8], start: usize) -> usize {
    let mut end = start;
    let mut in_host = false;
    loop {
        end += bytes[end..].iter().take_while(|&&byte| in_handle(byte)).count();
        let goes_on = match bytes[end..] {
            [b'.' | b'@', next, ..] => next.is_ascii_lowercase() || next.is_ascii_digit(),
            [b'-', next, ..] => in_handle(next) && (in_host || is_host(&bytes[end..])),
            _ => false,
        };
        if end == start || !goes_on {
            return end;
        }
        (end, in_host) = (end + 1, true);
    }
}

fn is_host(bytes: &[u8]) -> bool {
    let label = bytes.iter().take(63).take_while(|&&byte| in_handle(byte) || byte == b'-').count();
    matches!(bytes[label..], [b'.', b'a'..=b'z', ..])
}

fn around_at_sign(bytes: &[u8], sign: usize) -> Span {
    let end = name_end(bytes, sign + 1);
    if end == sign + 1 {
        return (sign..end, None);
    }
    let before = &bytes[..sign];
    let local = before.iter().rev().take_while(|&&byte| in_handle(byte) || b".+-".contains(&byte)).count();
    if local > 0 && in_handle(before[sign - 1]) && bytes[sign..end].contains(&b'.') {
        return (sign - local..end, Some(Private::Other));
    }
    let before = before.strip_suffix(b" ").unwrap_or(before);
    match before.strip_suffix(b"RT").filter(|head| !head.last().is_some_and(|&byte| in_handle(byte))) {
        Some(head) => (head.len()..end, Some(Private::RetweetMark)),
        None => (sign..end, Some(Private::Handle)),
    }
}

fn phone_number(bytes: &[u8], start: usize) -> Span {
    let (mut end, mut digits) = (start, 0);
    for (at, byte) in bytes.iter().enumerate().skip(start) {
        match byte {
            b'0'..=b'9' => (end, digits) = (at + 1, digits + 1),
            b' ' | b'-' | b'.' | b'(' | b')' if at - end < 2 => {}
            _ => break,
        }
    }
    (start..end, (digits >= LEAST_PHONE_DIGITS).then_some(Private::Other))
}

/// A link, found by the last byte of its opening.
fn link(bytes: &[u8], last: usize) -> Span {
    let head = &bytes[..=last];
    let opening = match head {
        [.., b'h', b't', b't', b'p'] => 4,
        [.., b'w', b'w', b'w', b'.'] if head.len() == 4 || !in_handle(head[last - 4]) => 4,
        // Short links that are typed without a scheme, such as `bit.ly/x` and `pic.twitter.com/x`.
        [.., before, b'.'] if in_handle(*before) && is_domain_with_path(&bytes[last + 1..]) => {
            head.iter().rev().take_while(|&&byte| in_handle(byte) || b".-".contains(&byte)).count()
        }
        _ => return (last..last + 1, None),
    };
    let length = bytes[last..].iter().take_while(|byte| byte.is_ascii_graphic()).count();
    (last + 1 - opening..last + length, Some(Private::Other))
}

fn is_domain_with_path(bytes: &[u8]) -> bool {
    let letters = bytes.iter().take(4).take_while(|byte| byte.is_ascii_lowercase()).count();
    (2..=3).contains(&letters) && bytes.get(letters) == Some(&b'/')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::key;

    fn masked(post: &str) -> (String, Option<usize>) {
        let mut out = String::new();
        let retweet_start = push_masked(post, &mut out);
        (out, retweet_start)
    }

    #[test]
    fn raw_and_masked_posts_read_the_same() {
        for (raw, hidden) in [
            ("@Miami_Heat go! https://t.co/paris", "@user go! http"),
            ("hi @ana.bsky.social &amp; @bo@mas.to.", "hi @user & @user."),
            ("see www.boston.com or pic.twitter.com/x1", "see http or http"),
            ("write ana.b@london.ac.uk or +1 (305) 555-0123", "write name@example.com or +0 (000) 000-0000"),
        ] {
            assert_eq!(key(&masked(raw).0), key(&masked(hidden).0), "{raw}");
        }
        assert_eq!(masked("305 till I die @ Miami, awww. ok").0, "305 till I die @ Miami, awww. ok");
    }

    #[test]
    fn a_private_part_is_found_wherever_it_lies_in_a_long_post() {
        for private in ["@ana_1", "http://t.co/x", "www.Example.com", "bit.ly/x", "305-555-0123"] {
            for padding in (0..140).map(|length| " ".repeat(length)) {
                assert_eq!(masked(&format!("{padding}{private} ok")).0, format!("{padding}| ok"));
            }
        }
    }

    #[test]
    fn retweeted_words_and_handles_are_found() {
        let post = "so true RT @Ana_1: ask @bo.bsky.social, @user or a@b.com";
        let (out, start) = masked(post);
        assert_eq!(&out[..start.unwrap()], "so true |");
        assert_eq!(masked("ART @ana").1, None);
        let mut handles = Vec::new();
        for_each_handle(post, |handle, _| handles.push(handle.to_owned()));
        assert_eq!(handles, ["Ana_1", "bo.bsky.social"]);
    }

    #[test]
    fn any_mix_of_marks_is_cut_on_character_boundaries() {
        let pieces = ["@", "RT ", "http", "www.", ".", "a", "7", "1234", " ", "-", "é", "東", "/", "co"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let post: String = (0..12).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert!(masked(&post).0.len() <= post.len());
        }
    }
}
