//! Prints what a C header declares, as bindgen sees it: a line a fact, as `KIND`, `NAME` and `DETAIL` between tabs.
//!
//! Usage: `read-header HEADER FILE_PATTERN [CLANG_ARGUMENT]...`. Only files that match the pattern count.
//! Types are printed with every typedef resolved, so two headers agree here when they agree to a compiler.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use syn::{Expr, FnArg, ForeignItem, GenericArgument, Item, Lit, PathArguments, ReturnType, Stmt, Type, UseTree};

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let (header, files) = arguments.next().zip(arguments.next()).context("expected a header and a pattern")?;
    let scratch = Path::new(&header).parent().context("the header is in no folder")?;
    let bindings = bindgen::builder()
        .header(&header)
        .clang_args(arguments)
        .allowlist_file(files)
        .prepend_enum_name(false)
        .generate_comments(false)
        .wrap_static_fns(true)
        .wrap_static_fns_path(scratch.join("wrappers"))
        .clang_macro_fallback()
        .clang_macro_fallback_build_dir(scratch)
        .formatter(bindgen::Formatter::None)
        .generate()?;
    let items = syn::parse_file(&bindings.to_string())?.items;
    let types = Types(items.iter().filter_map(alias).collect());
    types.0.iter().for_each(|(name, meaning)| println!("type\t{name}\t{}", types.spell(meaning)));
    items.iter().for_each(|item| types.print(item));
    Ok(())
}

struct Types(HashMap<String, Type>);

impl Types {
    fn print(&self, item: &Item) {
        match item {
            Item::Struct(record) => println!("type\t{0}\t{0}", record.ident),
            Item::Const(constant) => match &*constant.expr {
                Expr::Block(assertions) => {
                    assertions.block.stmts.iter().filter_map(layout).for_each(|(what, bytes)| {
                        println!("layout\t{what}\t{bytes}");
                    })
                }
                value => println!("constant\t{}\t{}", constant.ident, literal(value).unwrap_or_default()),
            },
            Item::ForeignMod(block) => block.items.iter().for_each(|item| self.print_declaration(item)),
            _ => {}
        }
    }

    fn print_declaration(&self, item: &ForeignItem) {
        match item {
            ForeignItem::Static(variable) => println!("variable\t{}\t{}", variable.ident, self.spell(&variable.ty)),
            ForeignItem::Fn(function) => {
                let signature = &function.sig;
                let parameters = signature.inputs.iter().filter_map(|input| match input {
                    FnArg::Typed(parameter) => Some(&*parameter.ty),
                    FnArg::Receiver(_) => None,
                });
                let types = self.signature(&signature.output, parameters, signature.variadic.is_some());
                println!("function\t{}\t{}", signature.ident, types.join("; "));
            }
            _ => {}
        }
    }

    /// The result, then the parameters.
    fn signature<'t>(
        &self,
        result: &ReturnType,
        parameters: impl Iterator<Item = &'t Type>,
        is_variadic: bool,
    ) -> Vec<String> {
        let result = match result {
            ReturnType::Type(_, result) => self.spell(result),
            ReturnType::Default => "void".to_owned(),
        };
        let parameters = parameters.map(|parameter| self.spell(parameter));
        [result].into_iter().chain(parameters).chain(is_variadic.then(|| "...".to_owned())).collect()
    }

    fn spell(&self, of: &Type) -> String {
        match of {
            Type::Ptr(pointer) if pointer.const_token.is_some() => format!("*const {}", self.spell(&pointer.elem)),
            Type::Ptr(pointer) => format!("*mut {}", self.spell(&pointer.elem)),
            Type::Array(array) => format!("[{}]", self.spell(&array.elem)),
            Type::BareFn(function) => {
                let parameters = function.inputs.iter().map(|input| &input.ty);
                let types = self.signature(&function.output, parameters, function.variadic.is_some());
                format!("fn({}) -> {}", types[1..].join(", "), types[0])
            }
            Type::Path(path) => {
                let last = path.path.segments.last().expect("a path has a segment");
                // A function pointer is an `Option`.
                if let PathArguments::AngleBracketed(generic) = &last.arguments
                    && let Some(GenericArgument::Type(inner)) = generic.args.first()
                {
                    return self.spell(inner);
                }
                let name = last.ident.to_string();
                self.0.get(&name).map_or_else(|| primitive(&name).to_owned(), |target| self.spell(target))
            }
            Type::Never(_) => "!".to_owned(),
            _ => "void".to_owned(),
        }
    }
}

/// The name and meaning of a typedef. bindgen writes that of an enum as `pub use self::a as b`.
fn alias(item: &Item) -> Option<(String, Type)> {
    match item {
        Item::Type(alias) => Some((alias.ident.to_string(), (*alias.ty).clone())),
        Item::Use(import) => {
            let UseTree::Path(path) = &import.tree else { return None };
            let UseTree::Rename(alias) = &*path.tree else { return None };
            Some((alias.rename.to_string(), syn::parse_str(&alias.ident.to_string()).ok()?))
        }
        _ => None,
    }
}

fn primitive(name: &str) -> &str {
    match name {
        "c_void" => "void",
        "c_char" => "char",
        "c_schar" => "i8",
        "c_uchar" => "u8",
        "c_short" => "i16",
        "c_ushort" => "u16",
        "c_int" => "i32",
        "c_uint" => "u32",
        "c_long" | "c_longlong" | "isize" => "i64",
        "c_ulong" | "c_ulonglong" | "usize" => "u64",
        _ => name,
    }
}

/// Reads one of bindgen's layout tests: `["Size of RBasic"][size_of::<RBasic>() - 16usize];`.
fn layout(statement: &Stmt) -> Option<(String, String)> {
    let Stmt::Expr(Expr::Index(test), _) = statement else { return None };
    let (Expr::Array(label), Expr::Binary(difference)) = (&*test.expr, &*test.index) else { return None };
    literal(label.elems.first()?).zip(literal(&difference.right))
}

fn literal(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Unary(negation) => Some(format!("-{}", literal(&negation.expr)?)),
        Expr::Lit(constant) => match &constant.lit {
            Lit::Int(number) => Some(number.base10_digits().to_owned()),
            Lit::Float(number) => Some(number.base10_digits().to_owned()),
            Lit::Str(text) => Some(text.value()),
            Lit::ByteStr(text) => Some(text.value().escape_ascii().to_string()),
            _ => None,
        },
        _ => None,
    }
}
