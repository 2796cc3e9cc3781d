//! Rounding an exact quotient to an integer, which every kind of number comes down to.

use std::cmp::Ordering;

use balas_vm::prelude::*;

use crate::integer::Int;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Floor,
    Ceil,
    Truncate,
    HalfUp,
    HalfEven,
    HalfDown,
}

impl Rounding {
    /// The mode that `round`'s `half:` names.
    pub fn from_keywords(vm: &mut Vm, keywords: Keywords) -> Result<Self> {
        if keywords.0.is_none() {
            return Ok(Self::HalfUp);
        }
        let [half] = keywords.only(vm, [id!("half")])?;
        let Some(half) = half.and_then(Value::non_nil) else { return Ok(Self::HalfUp) };
        let name = half.cast::<Symbol>().map_or_else(|| half.try_string(vm), |symbol| Ok(Some(symbol.name())))?;
        let text = name.map(super::ascii_compatible_bytes).transpose()?;
        match text.unwrap_or_default().to_ascii_lowercase().as_slice() {
            b"up" => Ok(Self::HalfUp),
            b"even" => Ok(Self::HalfEven),
            b"down" => Ok(Self::HalfDown),
            _ => raise!(ArgumentError, "invalid rounding mode: {}", vm.to_s(half)?),
        }
    }

    /// `denominator` is positive.
    pub fn divide(self, numerator: Int, denominator: Int) -> Int {
        let (floor, rest) = numerator.div_mod_floor(denominator);
        let goes_up = match self {
            _ if rest.is_zero() => false,
            Self::Floor => false,
            Self::Ceil => true,
            Self::Truncate => numerator.is_negative(),
            _ => match (rest + rest).cmp(&denominator) {
                Ordering::Equal if self == Self::HalfEven => floor.is_odd(),
                Ordering::Equal => numerator.is_negative() == (self == Self::HalfDown),
                side => side.is_gt(),
            },
        };
        if goes_up { floor + Int::ONE } else { floor }
    }
}
