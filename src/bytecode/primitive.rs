//! The runtime functions that compiled source calls through [`Op::Primitive`](crate::Op::Primitive).
//!
//! A `name` is a Symbol and a `code` comes from [`Op::LoadCode`](crate::Op::LoadCode), or for a method from
//! [`Op::LoadMethod`](crate::Op::LoadMethod). "Here" is the calling frame.

macro_rules! primitives {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Primitive {
            $($(#[$doc])* $variant,)*
        }

        impl Primitive {
            pub const ALL: &[Primitive] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

primitives! {
    /// `(value)`: the Array that `*value` stands for; `value` itself if it is one.
    Splat = "splat",
    /// `(array, value)`: appends, and returns `array`.
    ArrayPush = "array_push",
    /// `(array, other)`: appends another Array's elements, and returns `array`.
    ArrayConcat = "array_concat",
    /// `(first, last, exclusive)`
    RangeNew = "range_new",
    /// `(hash, value)`: adds the pairs of `**value`, and returns `hash`.
    DoubleSplat = "double_splat",
    /// `(string)`: a frozen or chilled literal that remembers it was written here.
    LocateString = "locate_string",
    /// `(value)`: the Hash that a lone `**value` passes to a call.
    CopyKeywords = "copy_keywords",
    /// `(string)`: the Symbol of an interpolation.
    DynamicSymbol = "dynamic_symbol",
    /// `(options, parts)`: the frozen Regexp of an interpolation. `parts` is an Array of Strings and Fixnums, whose
    /// first is a String in the literal's encoding.
    DynamicRegexp = "dynamic_regexp",
    /// `(proc)`: calls it the first time its body gets here, and returns that result ever after.
    Once = "run_once",
    /// `(proc)`: runs it at exit.
    EndBlock = "register_end_block",

    /// `(name, code)`: `def`; returns `name`.
    Def = "def_method",
    /// `(object, name, code)`: `def object.name`; returns `name`.
    DefSingleton = "def_singleton_method",
    /// `(new_name, old_name)`
    Alias = "alias_keyword",
    /// `(name)`
    Undef = "undef_keyword",
    /// `(scope, name, scoped)` or `(scope, name, scoped, superclass)`: finds or makes the class. It is `scoped` when
    /// written with `::`.
    OpenClass = "open_class",
    /// `(scope, name, scoped)`
    OpenModule = "open_module",
    /// `(object)`
    OpenSingletonClass = "open_singleton_class",
    /// `(module, code)`: runs a body with `module` as self and as the innermost lexical scope.
    RunModuleBody = "run_module_body",

    /// `()`: the module in which a constant assigned here lands.
    LexicalModule = "lexical_module",
    /// `()`: Object.
    RootModule = "root_module",
    /// `(scope, name)`: `scope::Name`.
    ScopedConstant = "scoped_constant",
    /// `(scope, name, value)`
    SetConstant = "assign_constant",
    /// `(value, mode, name)`: applies `shareable_constant_value`, and returns what to assign. `mode` is `:share`,
    /// `:copy` or `:check`.
    ShareConstant = "share_constant",
    /// `(name)`
    GetGlobal = "read_global",
    /// `(name, value)`
    SetGlobal = "assign_global",
    /// `(new_name, old_name)`
    AliasGlobal = "alias_global",
    /// `(name)`
    GetClassVariable = "read_class_variable",
    /// `(name, value)`
    SetClassVariable = "assign_class_variable",
    /// `(number)`: `$1` and so on. `$&` is group 0.
    BackrefNth = "backref_nth",
    /// `()`: `` $` ``
    BackrefPre = "backref_pre",
    /// `()`: `$'`
    BackrefPost = "backref_post",
    /// `()`: `$+`
    BackrefLast = "backref_last",
    /// `(name)`: the named group of `$~`, or nil without a match.
    BackrefNamed = "backref_named",

    /// `(name)`: whether a constant is visible here.
    ConstantDefined = "defined_constant",
    /// `(scope, name)`
    ScopedConstantDefined = "defined_scoped_constant",
    /// `(object, name)`
    IvarDefined = "defined_ivar",
    /// `(name)`
    GlobalDefined = "defined_global",
    /// `(name)`
    ClassVariableDefined = "defined_class_variable",
    /// `(receiver, name, private)`: whether a call from here would find a method.
    MethodDefined = "defined_method",
    /// `()`
    SuperDefined = "defined_super",

    /// `(previous)`: puts `$!` back when a handler is left.
    RestoreError = "restore_error",
    /// `(error)`: whether a bare `rescue` takes it.
    RescuesStandard = "rescue_standard",
    /// `(error, module)`: `module === error`; a TypeError for anything but a module.
    Rescues = "rescue_matches",
    /// `(error, array)`: the same for `rescue *array`.
    RescuesAny = "rescue_matches_any",
    /// `(array, subject)`: `when *array`. Without `subject`, whether any element is truthy.
    WhenAny = "when_matches_any",
    /// `(subject, table)`: the clause that a [`CaseTable`](crate::Literal::CaseTable) gives, -1 for none, or nil when
    /// only calling `===` can tell.
    WhenIndex = "when_index",
    /// `(arguments)`: what a `for` with several variables spreads: the only argument, or else all.
    ForValues = "for_values",

    /// `(file, probe)`: counts a line or a branch for Coverage.
    Cover = "cover",
    /// `(file)`: counts a call, if this body is running as a method.
    CoverMethod = "cover_method",

    /// `(value)`: a TypeError unless `deconstruct` returned an Array.
    CheckDeconstructed = "pattern_check_array",
    /// `(value)`: a TypeError unless `deconstruct_keys` returned a Hash.
    CheckDeconstructedKeys = "pattern_check_hash",
    /// `(array, start, after)`: a new Array from `start`, without the last `after` elements.
    PatternSlice = "pattern_slice",
    /// `(subject, reason)`: raises NoMatchingPatternError. `reason` is nil, `[format, values...]` in which each `%p`
    /// stands for an inspected value, or `[nil, hash, key]` for a missing key.
    NoMatchingPattern = "pattern_mismatch",
}
