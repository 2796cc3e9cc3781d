//! Turns a typed function into an entry point that checks the argument count and converts each argument.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{FnArg, Ident, ItemFn, LitStr, Path, Token, Type};

pub struct MethodOptions {
    owner: Path,
    names: Vec<String>,
    flags: Vec<Ident>,
}

impl Parse for MethodOptions {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut options = Self { owner: input.parse()?, names: Vec::new(), flags: Vec::new() };
        while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
            if input.peek(LitStr) {
                options.names.push(input.parse::<LitStr>()?.value());
            } else {
                options.flags.push(input.parse()?);
            }
        }
        Ok(options)
    }
}

/// What a parameter takes from the call, which its type decides.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Vm,
    Receiver,
    Required,
    Optional,
    Rest,
    Keywords,
    Block,
    Everything,
}

fn role(parameter: &FnArg) -> syn::Result<Role> {
    let FnArg::Typed(parameter) = parameter else {
        return Err(syn::Error::new_spanned(parameter, "expected a free function"));
    };
    Ok(match &*parameter.ty {
        Type::Reference(reference) if matches!(*reference.elem, Type::Slice(_)) => Role::Rest,
        Type::Reference(_) => Role::Vm,
        Type::Path(path) => match path.path.segments.last().map(|segment| segment.ident.to_string()).as_deref() {
            Some("Option") => Role::Optional,
            Some("Keywords") => Role::Keywords,
            Some("Block") => Role::Block,
            Some("Args") => Role::Everything,
            _ => Role::Required,
        },
        _ => Role::Required,
    })
}

/// Returns a function named `__entry`, and the arity that Ruby reports for it. A variable arity is -1, unless it
/// `counts_required` arguments as that of a method written in Ruby does.
fn entry(item: &ItemFn, has_receiver: bool, flags: &[Ident]) -> syn::Result<(TokenStream, i8)> {
    let has_flag = |name| flags.iter().any(|flag| flag == name);
    let mut roles = item.sig.inputs.iter().map(role).collect::<syn::Result<Vec<_>>>()?;
    if has_receiver {
        match roles.iter_mut().find(|role| **role != Role::Vm) {
            Some(role @ Role::Required) => *role = Role::Receiver,
            _ => return Err(syn::Error::new_spanned(&item.sig, "the receiver comes first, after the VM")),
        }
    }
    let count = |wanted| roles.iter().filter(|role| **role == wanted).count();
    let (min, optional) = (count(Role::Required), count(Role::Optional));
    let max = if count(Role::Rest) + count(Role::Everything) > 0 { usize::MAX } else { min + optional };
    let arity = if min == max && count(Role::Keywords) == 0 {
        min as i8
    } else if has_flag("counts_required") {
        -1 - min as i8
    } else {
        -1
    };
    let split = match count(Role::Keywords) {
        0 => quote!(let values = args.values();),
        _ => quote!(let (values, keywords) = args.split_keywords();),
    };

    let convert = quote!(::balas_vm::FromValue::from_value);
    let (mut steps, mut arguments) = (Vec::new(), Vec::new());
    let (mut position, mut required_left) = (0usize, min);
    for (index, role) in roles.iter().enumerate() {
        let name = format_ident!("argument{index}");
        let seen_variable = roles[..index].iter().any(|role| matches!(role, Role::Optional | Role::Rest));
        let value = match role {
            Role::Vm => {
                arguments.push(quote!(vm));
                continue;
            }
            Role::Receiver => quote!(#convert(vm, receiver)?),
            Role::Required if seen_variable => quote!(#convert(vm, values[values.len() - #required_left])?),
            Role::Required => quote!(#convert(vm, values[#position])?),
            Role::Optional => {
                let needed = position + required_left;
                quote!(if values.len() > #needed { Some(#convert(vm, values[#position])?) } else { None })
            }
            Role::Rest => quote!(values.get(#position..values.len() - #required_left).unwrap_or_default()),
            Role::Keywords => quote!(keywords),
            Role::Block => quote!(args.block),
            Role::Everything => quote!(args.skip(#position)),
        };
        position += usize::from(matches!(role, Role::Required | Role::Optional));
        required_left -= usize::from(*role == Role::Required);
        steps.push(quote!(let #name = #value;));
        arguments.push(quote!(#name));
    }

    if has_flag("copies") {
        steps.push(quote!(::balas_vm::shortage::before_copying(receiver, values)?;));
    }
    let function = &item.sig.ident;
    let entry = quote! {
        #[allow(unused_variables, clippy::all)]
        extern "C" fn __entry(receiver: ::balas_vm::Value, args: &::balas_vm::Args) -> ::balas_vm::Outcome {
            #[inline(always)]
            fn __body(
                vm: &mut ::balas_vm::Vm,
                receiver: ::balas_vm::Value,
                args: &::balas_vm::Args,
            ) -> ::balas_vm::Result<::balas_vm::Value> {
                #split
                if values.len().wrapping_sub(#min) > #max - #min {
                    return Err(::balas_vm::error::arity_error(values.len(), #min, #max));
                }
                #(#steps)*
                ::balas_vm::IntoResult::into_result(self::#function(#(#arguments),*))
            }
            // SAFETY: the VM calls an entry point only under its lock.
            ::balas_vm::Outcome::from(__body(unsafe { ::balas_vm::Vm::assume_locked() }, receiver, args))
        }
    };
    Ok((entry, arity))
}

pub fn register(list: TokenStream, entry_type: TokenStream, entry: TokenStream) -> TokenStream {
    quote! {
        const _: () = {
            #[::balas_vm::linkme::distributed_slice(::balas_vm::native::#list)]
            #[linkme(crate = ::balas_vm::linkme)]
            static ENTRY: ::balas_vm::native::#entry_type = #entry;
        };
    }
}

pub fn method(mut options: MethodOptions, item: ItemFn) -> syn::Result<TokenStream> {
    let (entry, arity) = entry(&item, true, &options.flags)?;
    let (mut singleton, mut module_function, mut visibility) = (false, false, quote!(Public));
    for flag in &options.flags {
        match flag.to_string().as_str() {
            "singleton" => singleton = true,
            "module_function" => (module_function, visibility) = (true, quote!(Private)),
            "counts_required" | "copies" => {}
            "private" => visibility = quote!(Private),
            "protected" => visibility = quote!(Protected),
            _ => return Err(syn::Error::new_spanned(flag, "unknown flag")),
        }
    }
    if options.names.is_empty() {
        options.names.push(item.sig.ident.unraw().to_string());
    }
    let owner = options.owner.segments.iter().map(|part| part.ident.to_string()).collect::<Vec<_>>().join("::");
    let names = &options.names;
    let declaration = quote!({
        #entry
        ::balas_vm::native::NativeMethod {
            owner: #owner,
            names: &[#(#names),*],
            singleton: #singleton,
            module_function: #module_function,
            visibility: ::balas_vm::Visibility::#visibility,
            arity: #arity,
            function: __entry,
        }
    });
    let registration = register(quote!(METHODS), quote!(NativeMethod), declaration);
    Ok(quote!(#item #registration))
}

pub fn primitive(item: ItemFn) -> syn::Result<TokenStream> {
    let (entry, _) = entry(&item, false, &[])?;
    let name = item.sig.ident.unraw().to_string();
    let declaration = quote!({ #entry ::balas_vm::native::Primitive { name: #name, function: __entry } });
    let registration = register(quote!(PRIMITIVES), quote!(Primitive), declaration);
    Ok(quote!(#item #registration))
}
