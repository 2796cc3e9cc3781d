//! Filters over ASCII-compatible text: newline conversion and XML escaping.

/// Declared in the order in which they apply.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Decorator {
    AmpEscape,
    XmlText,
    XmlAttrContent,
    XmlAttrQuote,
    CrlfNewline,
    CrNewline,
    LfNewline,
    UniversalNewline,
}
use Decorator::*;

impl Decorator {
    pub const ALL: [Self; 8] =
        [AmpEscape, XmlText, XmlAttrContent, XmlAttrQuote, CrlfNewline, CrNewline, LfNewline, UniversalNewline];

    /// The name in a conversion path.
    pub fn name(self) -> &'static str {
        match self {
            AmpEscape => "amp_escape",
            XmlText => "xml_text_escape",
            XmlAttrContent => "xml_attr_content_escape",
            XmlAttrQuote => "xml_attr_quote",
            CrlfNewline => "crlf_newline",
            CrNewline => "cr_newline",
            LfNewline => "lf_newline",
            UniversalNewline => "universal_newline",
        }
    }

    pub fn find(name: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|decorator| decorator.name().as_bytes().eq_ignore_ascii_case(name))
    }

    pub fn is_newline(self) -> bool {
        self >= CrlfNewline
    }

    fn substitute(self, byte: u8) -> Option<&'static [u8]> {
        Some(match (self, byte) {
            (AmpEscape | XmlText | XmlAttrContent, b'&') => b"&amp;",
            (XmlText | XmlAttrContent, b'<') => b"&lt;",
            (XmlText | XmlAttrContent, b'>') => b"&gt;",
            (XmlAttrContent, b'"') => b"&quot;",
            (XmlAttrContent, b'\'') => b"&apos;",
            (CrlfNewline, b'\n') => b"\r\n",
            (CrNewline, b'\n') => b"\r",
            (LfNewline | UniversalNewline, b'\r') => b"",
            _ => return None,
        })
    }
}

pub(super) struct Filter {
    decorator: Decorator,
    /// Whether a byte is due before the next one: the opening quote, or the newline that a CR stands for.
    owes: bool,
}

impl Filter {
    pub(super) fn new(decorator: Decorator) -> Self {
        Self { decorator, owes: decorator == XmlAttrQuote }
    }

    pub(super) fn is_stateful(&self) -> bool {
        matches!(self.decorator, XmlAttrQuote | LfNewline | UniversalNewline)
    }

    pub(super) fn unchanged_prefix_len(&self, input: &[u8]) -> usize {
        input.iter().take_while(|&&byte| !self.owes && self.decorator.substitute(byte).is_none()).count()
    }

    pub(super) fn convert(&mut self, byte: u8, out: &mut Vec<u8>) {
        if self.decorator == XmlAttrQuote || byte != b'\n' {
            self.settle(out);
        }
        self.owes = byte == b'\r' && matches!(self.decorator, LfNewline | UniversalNewline);
        out.extend_from_slice(self.decorator.substitute(byte).unwrap_or(&[byte]));
    }

    pub(super) fn finish(&mut self, out: &mut Vec<u8>) {
        self.settle(out);
        if self.decorator == XmlAttrQuote {
            out.push(b'"');
        }
    }

    fn settle(&mut self, out: &mut Vec<u8>) {
        if std::mem::take(&mut self.owes) {
            out.push(if self.decorator == XmlAttrQuote { b'"' } else { b'\n' });
        }
    }
}
