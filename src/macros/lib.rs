//! Attributes that declare Ruby methods and primitives. `docs/builtins.md` shows them in use.

mod function;
mod trace;

use proc_macro::TokenStream;
use quote::quote;
use syn::{DeriveInput, ItemFn, parse_macro_input};

fn expanded(result: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    result.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Defines a method from a typed function: `#[method(Owner, "name", "alias", singleton, private)]`.
///
/// The owner is a constant path. Without names, the function's own is used. The flags are `singleton`, `private`,
/// `protected`, `module_function`, `counts_required` (report an arity as a method in Ruby would) and `copies` (raise
/// NoMemoryError first if a huge receiver or argument could not be copied).
#[proc_macro_attribute]
pub fn method(options: TokenStream, item: TokenStream) -> TokenStream {
    let options = parse_macro_input!(options as function::MethodOptions);
    expanded(function::method(options, parse_macro_input!(item as ItemFn)))
}

/// Makes a function callable as `Primitive.name` in builtins and from bytecode. It has no receiver and no frame.
#[proc_macro_attribute]
pub fn primitive(_: TokenStream, item: TokenStream) -> TokenStream {
    expanded(function::primitive(parse_macro_input!(item as ItemFn)))
}

/// Runs a `fn(&mut Vm) -> Result<()>` at boot, after the built-in classes exist and before any method does.
#[proc_macro_attribute]
pub fn init(_: TokenStream, item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item as ItemFn);
    let name = &item.sig.ident;
    let entry = quote!(::balas_vm::native::Initializer { module: module_path!(), run: #name });
    let registration = function::register(quote!(INITIALIZERS), quote!(Initializer), entry);
    quote!(#item #registration).into()
}

/// Implements `Trace` by tracing every field that is not marked `#[untraced]`.
#[proc_macro_derive(Trace, attributes(untraced))]
pub fn derive_trace(item: TokenStream) -> TokenStream {
    expanded(trace::derive(parse_macro_input!(item as DeriveInput)))
}
