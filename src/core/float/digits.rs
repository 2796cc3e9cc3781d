//! The decimal digits of a float.

use smallvec::SmallVec;

/// A magnitude of `0.DIGITS * 10**point`. The digits are ASCII, and neither start nor end with a zero.
pub struct Decimal {
    pub digits: SmallVec<[u8; 32]>,
    pub point: i64,
}

/// No float has more significant digits than this, or a digit further behind the point.
const MAX_DIGITS: usize = 1100;

impl Decimal {
    /// Reads `12.5` or `1.25e1`.
    pub fn from_text(text: &str) -> Self {
        let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
        let mut digits: SmallVec<_> = mantissa.bytes().filter(u8::is_ascii_digit).collect();
        let zeros = digits.iter().take_while(|digit| **digit == b'0').count();
        digits.drain(..zeros);
        let point = mantissa.find('.').unwrap_or(mantissa.len()) as i64 - zeros as i64;
        Self { digits, point: point + exponent.parse().unwrap_or(0) }.trimmed()
    }

    fn trimmed(mut self) -> Self {
        self.digits.truncate(self.digits.iter().rposition(|digit| *digit != b'0').map_or(0, |last| last + 1));
        if self.digits.is_empty() {
            self.point = 1;
        }
        self
    }

    /// The fewest digits that read back as this finite float.
    pub fn shortest(float: f64) -> Self {
        Self::from_text(ryu::Buffer::new().format_finite(float.abs()))
    }

    /// Rounds a finite float to `count` significant digits, which is at least one.
    pub fn significant(float: f64, count: usize) -> Self {
        Self::from_shortest(float, |_| count as i64)
            .unwrap_or_else(|| Self::from_text(&format!("{:.*e}", count.min(MAX_DIGITS) - 1, float.abs())))
    }

    /// Rounds a finite float to `count` digits behind the point.
    pub fn fixed(float: f64, count: usize) -> Self {
        Self::from_shortest(float, |point| point + count as i64)
            .unwrap_or_else(|| Self::from_text(&format!("{:.*}", count.min(MAX_DIGITS), float.abs())))
    }

    /// When few digits are wanted, Ruby takes what looks like a tie, such as 2.675, for one, and rounds it to even.
    fn from_shortest(float: f64, count_for_point: impl Fn(i64) -> i64) -> Option<Self> {
        let mut decimal = Self::shortest(float);
        let count = usize::try_from(count_for_point(decimal.point)).ok();
        let count = count.filter(|count| (1..=14).contains(count) && float.is_normal())?;
        let goes_up = match decimal.digits.get(count..).unwrap_or_default() {
            [] => false,
            [b'5'] | [b'5', b'0', ..] | [b'4', b'9', ..] if is_near_tie(float, decimal.point, count) => {
                decimal.digits[count - 1] % 2 == 1
            }
            [next, ..] => *next >= b'5',
        };
        decimal.digits.truncate(count);
        if goes_up {
            while decimal.digits.last() == Some(&b'9') {
                decimal.digits.pop();
            }
            match decimal.digits.last_mut() {
                Some(last) => *last += 1,
                None => (decimal.digits, decimal.point) = (SmallVec::from_slice(b"1"), decimal.point + 1),
            }
        }
        Some(decimal.trimmed())
    }

    /// The digits at these positions, where the first significant one is at 0.
    fn span(&self, positions: std::ops::Range<i64>) -> impl Iterator<Item = char> {
        positions.map(|at| self.digits.get(at as usize).map_or('0', |digit| char::from(*digit)))
    }

    /// How many digits stand behind the point.
    pub fn places(&self) -> usize {
        (self.digits.len() as i64 - self.point).max(0) as usize
    }

    /// Writes `12.50`.
    pub fn write_plain(&self, out: &mut String, places: usize, needs_point: bool) {
        out.extend(self.span((self.point - 1).min(0)..self.point));
        out.extend((places > 0 || needs_point).then_some('.'));
        out.extend(self.span(self.point..self.point + places as i64));
    }

    /// Writes `1.250e+01`.
    pub fn write_scientific(&self, out: &mut String, places: usize, needs_point: bool) {
        out.extend(self.span(0..1));
        out.extend((places > 0 || needs_point).then_some('.'));
        out.extend(self.span(1..1 + places as i64));
        out.push_str(&format!("e{:+03}", self.point - 1));
    }
}

/// Whether what follows the first `count` digits is a half, to within the error of computing that in floats.
fn is_near_tie(float: f64, point: i64, count: usize) -> bool {
    let power = |exponent: i64| 10f64.powf(exponent as f64);
    let leading = if point > 0 { float.abs() / power(point - 1) } else { float.abs() * power(1 - point) };
    let rest = (1..count).fold(leading.fract(), |rest, _| (rest * 10.0).fract());
    (rest - 0.5).abs() <= (2.0 * leading + 7.0) * f64::EPSILON * power(count as i64 - 1)
}

/// `Float#to_s`.
pub fn to_string(float: f64) -> String {
    let mut text = String::with_capacity(24);
    text.extend((float.is_sign_negative() && !float.is_nan()).then_some('-'));
    if !float.is_finite() {
        return text + if float.is_nan() { "NaN" } else { "Infinity" };
    }
    let decimal = Decimal::shortest(float);
    if (-3..=15).contains(&decimal.point) || (decimal.point == 16 && decimal.places() > 0) {
        decimal.write_plain(&mut text, decimal.places().max(1), true);
    } else {
        decimal.write_scientific(&mut text, decimal.digits.len().max(2) - 1, true);
    }
    text
}
