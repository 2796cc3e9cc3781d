//! One run of Prism through its C interface, which alone reports tokens and the types of diagnostics.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::marker::PhantomData;

use balas_vm::prelude::*;
use ruby_prism::Node;
use ruby_prism_sys as sys;

#[repr(C)]
struct RawToken {
    kind: c_int,
    start: *const u8,
    end: *const u8,
}

type LexCallback = unsafe extern "C" fn(*mut sys::pm_parser_t, *const RawToken, *mut c_void);

unsafe extern "C" {
    fn pm_parser_lex_callback_set(parser: *mut sys::pm_parser_t, callback: LexCallback, data: *mut c_void);
    fn pm_parser_lex_state(parser: *const sys::pm_parser_t) -> c_int;
    fn pm_parser_encoding_name(parser: *const sys::pm_parser_t) -> *const c_char;
    fn pm_token_type(kind: c_int) -> *const c_char;
}

#[derive(Default)]
pub struct Settings {
    pub path: CString,
    pub line: i32,
    pub encoding: Option<CString>,
    pub is_encoding_locked: bool,
    pub frozen_string_literal: Option<bool>,
    pub command_line: u8,
    pub version: Vec<u8>,
    pub is_main_script: bool,
    pub is_partial_script: bool,
    /// The locals and the forwarding flags of each scope, outermost first.
    pub scopes: Option<Vec<(Vec<Vec<u8>>, u8)>>,
}

/// A start and a length, in bytes.
pub type Span = (u32, u32);

pub struct Token {
    pub kind: &'static CStr,
    pub span: Span,
    pub state: i32,
}

pub struct Diagnostic<'a> {
    pub kind: &'a CStr,
    pub message: &'a CStr,
    pub span: Span,
    pub level: usize,
}

/// Every pointer is live until this is dropped.
pub struct Parse<'a> {
    options: *mut sys::pm_options_t,
    arena: *mut sys::pm_arena_t,
    parser: *mut sys::pm_parser_t,
    root: *mut sys::pm_node_t,
    pub tokens: Vec<Token>,
    input: PhantomData<(&'a [u8], &'a Settings)>,
}

/// # Safety
/// Only Prism calls it, with a `Vec<Token>` that nothing else is using as `tokens`.
unsafe extern "C" fn record_token(parser: *mut sys::pm_parser_t, token: *const RawToken, tokens: *mut c_void) {
    // SAFETY: Prism passes its live parser, a token within that parser's source, and the list that it was given.
    unsafe {
        let RawToken { kind, start, end } = *token;
        let span = (start.offset_from(sys::pm_parser_start(parser)) as u32, end.offset_from(start) as u32);
        let token = Token { kind: CStr::from_ptr(pm_token_type(kind)), span, state: pm_parser_lex_state(parser) };
        (*tokens.cast::<Vec<Token>>()).push(token);
    }
}

fn span(location: sys::pm_location_t) -> Span {
    (location.start, location.length)
}

/// Walks one of the parser's linked lists.
///
/// # Safety
/// `first` is null or heads a list that outlives the iterator, and `next` is that list's step function.
unsafe fn linked<T>(
    first: *const T,
    next: unsafe extern "C" fn(*const T) -> *const T,
) -> impl Iterator<Item = *const T> {
    let present = |item: *const T| (!item.is_null()).then_some(item);
    // SAFETY: the caller's promise.
    std::iter::successors(present(first), move |item| present(unsafe { next(*item) }))
}

impl<'a> Parse<'a> {
    pub fn new(source: &'a [u8], settings: &'a Settings, wants_tokens: bool) -> Result<Self> {
        // SAFETY: the options only borrow from `settings`, and the parser from `source`; both outlive the result.
        // The list of tokens stays in place for the one call that fills it.
        unsafe {
            let options = sys::pm_options_new();
            if !sys::pm_options_version_set(options, settings.version.as_ptr().cast(), settings.version.len()) {
                sys::pm_options_free(options);
                raise!(ArgumentError, "invalid version: {}", String::from_utf8_lossy(&settings.version));
            }
            sys::pm_options_filepath_set(options, settings.path.as_ptr());
            sys::pm_options_line_set(options, settings.line);
            settings.encoding.iter().for_each(|name| sys::pm_options_encoding_set(options, name.as_ptr()));
            sys::pm_options_encoding_locked_set(options, settings.is_encoding_locked);
            if let Some(frozen) = settings.frozen_string_literal {
                sys::pm_options_frozen_string_literal_set(options, frozen);
            }
            sys::pm_options_command_line_set(options, settings.command_line);
            sys::pm_options_main_script_set(options, settings.is_main_script);
            sys::pm_options_partial_script_set(options, settings.is_partial_script);
            if let Some(scopes) = settings.scopes.as_ref().filter(|scopes| !scopes.is_empty()) {
                sys::pm_options_scopes_init(options, scopes.len());
                for (index, (locals, forwarding)) in scopes.iter().enumerate() {
                    let scope = sys::pm_options_scope_mut(options, index);
                    sys::pm_options_scope_init(scope, locals.len());
                    for (index, name) in locals.iter().enumerate() {
                        sys::pm_string_init(sys::pm_options_scope_local_mut(scope, index), name.as_ptr(), name.len());
                    }
                    sys::pm_options_scope_forwarding_set(scope, *forwarding);
                }
            }
            let arena = sys::pm_arena_new();
            let parser = sys::pm_parser_new(arena, source.as_ptr(), source.len(), options);
            let mut this =
                Self { options, arena, parser, root: std::ptr::null_mut(), tokens: Vec::new(), input: PhantomData };
            if wants_tokens {
                pm_parser_lex_callback_set(parser, record_token, (&raw mut this.tokens).cast());
            }
            this.root =
                balas_bytecode::on_parser_stack(|| sys::pm_parse(parser)).map_err(|_| balas_vm::error::no_memory())?;
            Ok(this)
        }
    }

    pub fn root(&self) -> Node<'_> {
        Node::ProgramNode { parser: self.parser, pointer: self.root.cast(), marker: PhantomData }
    }

    pub fn encoding(&self) -> Encoding {
        // SAFETY: the parser is live, and an encoding's name is a static C string.
        Encoding::find(unsafe { CStr::from_ptr(pm_parser_encoding_name(self.parser)) }.to_bytes())
            .unwrap_or(Encoding::UTF_8)
    }

    /// The number of the first line, and where each one starts.
    pub fn lines(&self) -> (i32, &[u32]) {
        // SAFETY: the parser is live, and its list has at least the first line.
        unsafe {
            let list = &*sys::pm_parser_line_offsets(self.parser);
            (sys::pm_parser_start_line(self.parser), std::slice::from_raw_parts(list.offsets, list.size))
        }
    }

    pub fn data(&self) -> Option<Span> {
        // SAFETY: the parser is live.
        let location = unsafe { &*sys::pm_parser_data_loc(self.parser) };
        (location.length > 0).then_some((location.start, location.length))
    }

    /// Each with whether it is a `=begin` block.
    pub fn comments(&self) -> Vec<(Span, bool)> {
        // SAFETY: the parser and its comments are live.
        unsafe {
            let comments = linked(sys::pm_parser_comments_first(self.parser), sys::pm_comment_next);
            comments.map(|it| (span(sys::pm_comment_location(it)), sys::pm_comment_type(it) as u32 != 0)).collect()
        }
    }

    /// The key and the value of each.
    pub fn magic_comments(&self) -> Vec<(Span, Span)> {
        // SAFETY: the parser and its comments are live.
        unsafe {
            let comments = linked(sys::pm_parser_magic_comments_first(self.parser), sys::pm_magic_comment_next);
            comments.map(|it| (span(sys::pm_magic_comment_key(it)), span(sys::pm_magic_comment_value(it)))).collect()
        }
    }

    pub fn diagnostics(&self, errors: bool) -> Vec<Diagnostic<'_>> {
        // SAFETY: the parser and its diagnostics are live.
        unsafe {
            let first = if errors { sys::pm_parser_errors_first } else { sys::pm_parser_warnings_first }(self.parser);
            let describe = |it| Diagnostic {
                kind: CStr::from_ptr(sys::pm_diagnostic_type(it)),
                message: CStr::from_ptr(sys::pm_diagnostic_message(it)),
                span: span(sys::pm_diagnostic_location(it)),
                level: if errors {
                    sys::pm_diagnostic_error_level(it) as usize
                } else {
                    sys::pm_diagnostic_warning_level(it) as usize
                },
            };
            linked(first, sys::pm_diagnostic_next).map(describe).collect()
        }
    }
}

impl Drop for Parse<'_> {
    fn drop(&mut self) {
        // SAFETY: each was made by `new`, and nothing that borrows from them outlives `self`.
        unsafe {
            sys::pm_parser_free(self.parser);
            sys::pm_arena_free(self.arena);
            sys::pm_options_free(self.options);
        }
    }
}
