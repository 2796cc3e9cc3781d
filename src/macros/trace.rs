//! `#[derive(Trace)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Fields};

fn arm(path: TokenStream, fields: &Fields) -> TokenStream {
    let traced = fields.iter().zip(fields.members()).enumerate();
    let (members, names): (Vec<_>, Vec<_>) = traced
        .filter(|(_, (field, _))| !field.attrs.iter().any(|attribute| attribute.path().is_ident("untraced")))
        .map(|(index, (_, member))| (member, format_ident!("field{index}")))
        .unzip();
    quote!(#path { #(#members: #names,)* .. } => { #(::balas_vm::Trace::trace(#names);)* })
}

pub fn derive(input: DeriveInput) -> syn::Result<TokenStream> {
    let arms: Vec<_> = match &input.data {
        Data::Struct(data) => vec![arm(quote!(Self), &data.fields)],
        Data::Enum(data) => {
            let variants = data.variants.iter().map(|variant| (&variant.ident, &variant.fields));
            variants.map(|(name, fields)| arm(quote!(Self::#name), fields)).collect()
        }
        Data::Union(_) => return Err(syn::Error::new_spanned(&input, "a union cannot be traced")),
    };
    let (name, (generics, arguments, bounds)) = (&input.ident, input.generics.split_for_impl());
    Ok(quote! {
        impl #generics ::balas_vm::Trace for #name #arguments #bounds {
            fn trace(&self) {
                match self { #(#arms)* }
            }
        }
    })
}
