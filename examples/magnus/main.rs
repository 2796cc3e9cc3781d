//! A Rust program that lets a Ruby script set its prices. Nothing in it is particular to Balas:
//!
//!     RUBY=PREFIX/bin/ruby LD_LIBRARY_PATH=PREFIX/lib cargo run
//!
//! magnus reads Ruby's headers with libclang. Those of conda's Ruby need one that has `stdckdint.h`.

use magnus::value::ReprValue;
use magnus::{Error, Ruby, Value, function};

const SCRIPT: &str = r#"
def price(item, quantity)
  raise ArgumentError, "only #{stock(item)} left" if quantity > stock(item)
  quantity * (quantity >= 10 ? 90 : 100)
end
self
"#;

/// Ruby calls this as `stock(item)`.
fn stock(ruby: &Ruby, item: String) -> Result<i64, Error> {
    if item == "tea" { Ok(12) } else { Err(Error::new(ruby.exception_key_error(), "no such item")) }
}

fn describe(error: Error) -> String {
    error.value().map_or_else(|| error.to_string(), |exception| format!("{exception} ({})", exception.class()))
}

fn main() -> Result<(), String> {
    Ruby::init(|ruby| {
        ruby.define_global_function("stock", function!(stock, 1));
        let top: Value = ruby.eval(SCRIPT)?;
        for (item, quantity) in [("tea", 10), ("tea", 20), ("jam", 1)] {
            let price: Result<i64, Error> = top.funcall("price", (item, quantity));
            println!("{quantity} {item}: {}", price.map_or_else(describe, |cents| cents.to_string()));
        }
        Ok(())
    })
}
