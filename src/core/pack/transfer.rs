//! Base64, uuencoding and quoted-printable, with Ruby's line lengths and its tolerance of damaged input.
//! A tolerant decoder returns the bytes and how much input it used.

const BASE64: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const UUENCODE: &[u8; 64] = b"`!\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_";

const NOT_A_DIGIT: u8 = 0xff;

static BASE64_VALUES: [u8; 256] = {
    let (mut values, mut index) = ([NOT_A_DIGIT; 256], 0);
    while index < 64 {
        values[BASE64[index] as usize] = index as u8;
        index += 1;
    }
    values
};

fn push_groups(out: &mut Vec<u8>, bytes: &[u8], alphabet: &[u8; 64], padding: u8) {
    let digits = |[a, b, c]: [u8; 3]| {
        [18, 12, 6, 0].map(|shift| alphabet[(u32::from_be_bytes([0, a, b, c]) >> shift) as usize & 63])
    };
    let (groups, rest) = bytes.as_chunks();
    let start = out.len();
    out.resize(start + groups.len() * 4, 0);
    out[start..].as_chunks_mut().0.iter_mut().zip(groups).for_each(|(place, group)| *place = digits(*group));
    if let [first, others @ ..] = rest {
        let mut last = digits([*first, others.first().copied().unwrap_or(0), 0]);
        last[rest.len() + 1..].fill(padding);
        out.extend(last);
    }
}

/// The bytes that up to four digits of six bits hold in full.
#[inline]
fn push_bytes(out: &mut Vec<u8>, digits: [u8; 4], count: usize) {
    let bits = digits.iter().fold(0u32, |bits, digit| bits << 6 | u32::from(*digit));
    out.extend_from_slice(&bits.to_be_bytes()[1..count.max(1)]);
}

fn bytes_per_line(count: usize) -> usize {
    if count <= 2 { 45 } else { count / 3 * 3 }
}

/// With no `line` count, there are no line breaks.
pub fn encode_base64(bytes: &[u8], line: Option<usize>) -> Vec<u8> {
    let mut out = Vec::with_capacity(bytes.len() / 2 * 3);
    for chunk in bytes.chunks(line.map_or(usize::MAX, bytes_per_line)) {
        push_groups(&mut out, chunk, BASE64, b'=');
        out.extend(line.map(|_| b'\n'));
    }
    out
}

pub fn uuencode(bytes: &[u8], line: usize) -> Vec<u8> {
    let mut out = Vec::with_capacity(bytes.len() / 2 * 3);
    for chunk in bytes.chunks(bytes_per_line(line).min(63)) {
        out.push(b' ' + chunk.len() as u8);
        push_groups(&mut out, chunk, UUENCODE, b'`');
        out.push(b'\n');
    }
    out
}

pub fn encode_quoted(bytes: &[u8], line: usize) -> Vec<u8> {
    let line = if line <= 1 { 72 } else { line };
    let (mut out, mut column) = (Vec::with_capacity(bytes.len()), 0);
    for &byte in bytes {
        if byte == b'\n' {
            if matches!(out.last(), Some(b' ' | b'\t')) {
                out.extend(b"=\n");
            }
            out.push(byte);
            column = 0;
        } else if byte != b'=' && matches!(byte, b' '..=b'~' | b'\t') {
            out.push(byte);
            column += 1;
        } else {
            out.extend([
                b'=',
                b"0123456789ABCDEF"[usize::from(byte >> 4)],
                b"0123456789ABCDEF"[usize::from(byte & 15)],
            ]);
            column += 3;
        }
        if column > line {
            out.extend(b"=\n");
            column = 0;
        }
    }
    if column > 0 {
        out.extend(b"=\n");
    }
    out
}

/// Skips what is no digit, and stops at padding that could end a group.
pub fn decode_base64(text: &[u8]) -> (Vec<u8>, usize) {
    let (mut out, mut digits, mut count) = (Vec::with_capacity(text.len() / 4 * 3), [0; 4], 0);
    let mut rest = text;
    loop {
        while let (0, Some((group, after))) = (count, rest.split_first_chunk::<4>()) {
            let group = group.map(|byte| BASE64_VALUES[usize::from(byte)]);
            if group.iter().fold(0, |all, digit| all | digit) == NOT_A_DIGIT {
                break;
            }
            push_bytes(&mut out, group, 4);
            rest = after;
        }
        let Some((&byte, after)) = rest.split_first().filter(|(byte, _)| **byte != b'=' || count < 2) else { break };
        rest = after;
        digits[count] = BASE64_VALUES[usize::from(byte)];
        count += usize::from(digits[count] != NOT_A_DIGIT);
        if count == 4 {
            push_bytes(&mut out, digits, 4);
            count = 0;
        }
    }
    digits[count..].fill(0);
    push_bytes(&mut out, digits, count);
    (out, text.len() - rest.len())
}

/// As RFC 4648 has it: whole groups, nothing but digits and final padding, and no spare bits.
pub fn decode_strict_base64(text: &[u8]) -> Option<Vec<u8>> {
    let (spare_bits, digits) = match text {
        [digits @ .., b'=', b'='] => (15, digits),
        [digits @ .., b'='] => (3, digits),
        digits => (0, digits),
    };
    let value = |byte: &u8| BASE64_VALUES[usize::from(*byte)];
    let is_exact = text.len().is_multiple_of(4) && digits.last().is_none_or(|last| value(last) & spare_bits == 0);
    // Skipping anything would make the result shorter.
    is_exact.then(|| decode_base64(digits).0).filter(|bytes| bytes.len() == digits.len() * 3 / 4)
}

pub fn uudecode(text: &[u8]) -> (Vec<u8>, usize) {
    let (mut out, mut rest) = (Vec::with_capacity(text.len() / 4 * 3), text);
    while let [length @ b'!'..b'a', after @ ..] = rest {
        rest = after;
        let end = (out.len() + usize::from((length - b' ') & 63)).min(text.len() * 3 / 4);
        while out.len() < end && !rest.is_empty() {
            let digits = [(); 4].map(|()| match rest {
                [byte @ b' '..b'a', after @ ..] => {
                    rest = after;
                    byte.wrapping_sub(b' ') & 63
                }
                _ => 0,
            });
            push_bytes(&mut out, digits, 4);
        }
        out.resize(end, 0);
        // A checksum may come before the line's end.
        if rest.first().is_some_and(|byte| !matches!(byte, b'\r' | b'\n')) {
            rest = &rest[1..];
        }
        rest = rest.strip_prefix(b"\r").unwrap_or(rest);
        rest = rest.strip_prefix(b"\n").unwrap_or(rest);
    }
    (out, text.len() - rest.len())
}

/// From a bad escape on, the text is kept as it is.
pub fn decode_quoted(text: &[u8]) -> (Vec<u8>, usize) {
    let (mut out, mut rest) = (Vec::with_capacity(text.len()), text);
    let hex = |byte: &u8| char::from(*byte).to_digit(16).unwrap_or(0) as u8;
    loop {
        rest = match rest {
            [b'=', b'\n', after @ ..] | [b'=', b'\r', b'\n', after @ ..] => after,
            [b'=', high, low, after @ ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                out.push(hex(high) << 4 | hex(low));
                after
            }
            [] | [b'=', ..] => break,
            [byte, after @ ..] => {
                out.push(*byte);
                after
            }
        };
    }
    out.extend_from_slice(rest);
    let escape = rest.iter().take(1).chain(rest.get(1).filter(|byte| byte.is_ascii_hexdigit()));
    (out, text.len() - rest.len() + escape.count())
}
