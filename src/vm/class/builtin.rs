//! The classes and modules that exist from the start. Those with a C name are the library's data exports.
#![allow(non_upper_case_globals)]

use std::cell::Cell;

use super::{Allocator, RClass};
use crate::symbol::intern;
use crate::{Locked, Trace};

/// A built-in class. An embedding program may hold its own copy of the variable, so it is always read through this.
#[repr(transparent)]
pub struct Builtin(Locked<Cell<Option<RClass>>>);

impl Builtin {
    #[inline(always)]
    pub fn get(&self) -> RClass {
        // SAFETY: `create_all` fills every one before any other code runs, each before its first use there.
        unsafe { self.0.get().unwrap_unchecked() }
    }
}

struct Declaration {
    cell: &'static Builtin,
    /// The constant's path, or a lowercase name for a class that has no constant.
    path: &'static str,
    superclass: Option<&'static Builtin>,
}

macro_rules! builtins {
    ($($name:ident $(as $path:literal)? $(< $superclass:ident)? $(=> $export:ident)?;)*) => {
        $(
            $(#[unsafe(export_name = stringify!($export))])?
            pub static $name: Builtin = Builtin(Locked::new(Cell::new(None)));
        )*

        static DECLARATIONS: &[Declaration] = &[$(Declaration {
            cell: &$name,
            path: [$($path,)? stringify!($name)][0],
            superclass: [$(Some(&$superclass),)? None][0],
        }),*];
    };
}

builtins! {
    BasicObject => rb_cBasicObject;
    Object < BasicObject => rb_cObject;
    Module < Object => rb_cModule;
    Class < Module => rb_cClass;
    String < Object => rb_cString;
    Refinement < Module => rb_cRefinement;

    Kernel => rb_mKernel;
    Comparable => rb_mComparable;
    Enumerable => rb_mEnumerable;
    Errno => rb_mErrno;
    FileTest => rb_mFileTest;
    GC => rb_mGC;
    Marshal;
    Math => rb_mMath;
    ObjectSpace;
    Process => rb_mProcess;
    Signal;
    Warning;
    Balas;

    NilClass < Object => rb_cNilClass;
    TrueClass < Object => rb_cTrueClass;
    FalseClass < Object => rb_cFalseClass;
    Symbol < Object => rb_cSymbol;
    Numeric < Object => rb_cNumeric;
    Integer < Numeric => rb_cInteger;
    Float < Numeric => rb_cFloat;
    Rational < Numeric => rb_cRational;
    Complex < Numeric => rb_cComplex;
    Array < Object => rb_cArray;
    Hash < Object => rb_cHash;
    Set < Object => rb_cSet;
    Range < Object => rb_cRange;
    Struct < Object => rb_cStruct;
    Data < Object;
    Encoding < Object => rb_cEncoding;
    Regexp < Object => rb_cRegexp;
    MatchData < Object => rb_cMatch;
    Proc < Object => rb_cProc;
    Method < Object => rb_cMethod;
    UnboundMethod < Object => rb_cUnboundMethod;
    Binding < Object => rb_cBinding;
    Enumerator < Object => rb_cEnumerator;
    IO < Object => rb_cIO;
    IOBuffer as "IO::Buffer" < Object => rb_cIOBuffer;
    WaitReadable as "IO::WaitReadable" => rb_mWaitReadable;
    WaitWritable as "IO::WaitWritable" => rb_mWaitWritable;
    File < IO => rb_cFile;
    FileStat as "File::Stat" < Object => rb_cStat;
    Dir < Object => rb_cDir;
    Time < Object => rb_cTime;
    Random < Object => rb_cRandom;
    Thread < Object => rb_cThread;
    Fiber < Object;
    Ractor < Object => rb_cRactor;
    RubyVM < Object => rb_cRubyVM;
    InstructionSequence as "RubyVM::InstructionSequence" < Object => rb_cISeq;

    Exception < Object => rb_eException;
    Fatal as "fatal" < Exception => rb_eFatal;
    NoMemoryError < Exception => rb_eNoMemError;
    ScriptError < Exception => rb_eScriptError;
    LoadError < ScriptError => rb_eLoadError;
    NotImplementedError < ScriptError => rb_eNotImpError;
    SyntaxError < ScriptError => rb_eSyntaxError;
    SecurityError < Exception => rb_eSecurityError;
    SignalException < Exception => rb_eSignal;
    Interrupt < SignalException => rb_eInterrupt;
    SystemExit < Exception => rb_eSystemExit;
    SystemStackError < Exception => rb_eSysStackError;
    StandardError < Exception => rb_eStandardError;
    ArgumentError < StandardError => rb_eArgError;
    UncaughtThrowError < ArgumentError;
    EncodingError < StandardError => rb_eEncodingError;
    EncodingCompatibilityError as "Encoding::CompatibilityError" < EncodingError => rb_eEncCompatError;
    FiberError < StandardError;
    IOError < StandardError => rb_eIOError;
    EOFError < IOError => rb_eEOFError;
    IOTimeoutError as "IO::TimeoutError" < IOError => rb_eIOTimeoutError;
    IndexError < StandardError => rb_eIndexError;
    KeyError < IndexError => rb_eKeyError;
    StopIteration < IndexError => rb_eStopIteration;
    ClosedQueueError < StopIteration;
    LocalJumpError < StandardError => rb_eLocalJumpError;
    MathDomainError as "Math::DomainError" < StandardError => rb_eMathDomainError;
    NameError < StandardError => rb_eNameError;
    NoMethodError < NameError => rb_eNoMethodError;
    NoMatchingPatternError < StandardError => rb_eNoMatchingPatternError;
    NoMatchingPatternKeyError < NoMatchingPatternError => rb_eNoMatchingPatternKeyError;
    RangeError < StandardError => rb_eRangeError;
    FloatDomainError < RangeError => rb_eFloatDomainError;
    RegexpError < StandardError => rb_eRegexpError;
    RegexpTimeoutError as "Regexp::TimeoutError" < RegexpError;
    RuntimeError < StandardError => rb_eRuntimeError;
    FrozenError < RuntimeError => rb_eFrozenError;
    RactorError as "Ractor::Error" < RuntimeError;
    RactorIsolationError as "Ractor::IsolationError" < RactorError => rb_eRactorIsolationError;
    RactorMovedError as "Ractor::MovedError" < RactorError;
    RactorMovedObject as "Ractor::MovedObject" < BasicObject;
    RactorUnsafeError as "Ractor::UnsafeError" < RactorError => rb_eRactorUnsafeError;
    SystemCallError < StandardError => rb_eSystemCallError;
    ThreadError < StandardError => rb_eThreadError;
    TypeError < StandardError => rb_eTypeError;
    ZeroDivisionError < StandardError => rb_eZeroDivError;
}

pub(crate) fn trace_all() {
    DECLARATIONS.iter().for_each(|declaration| declaration.cell.0.trace());
}

pub(crate) fn create_all(first_names: &[&[u8]]) {
    crate::shape::create_roots();
    // Naming anything needs String, and a metaclass needs Class, so the cells come first.
    for (index, Declaration { cell, superclass, .. }) in DECLARATIONS.iter().enumerate() {
        let is_class = index == 0 || superclass.is_some();
        cell.0.set(Some(RClass::bare(is_class, superclass.map(Builtin::get), None)));
    }
    crate::symbol::intern_first(first_names);
    for Declaration { cell, path, .. } in DECLARATIONS {
        let module = cell.get();
        crate::heap::retain(module);
        if module.is_class() {
            module.join_hierarchy()
        } else {
            module.set_class(Some(Module.get()))
        }
        let (outer, name) = path.rsplit_once("::").unwrap_or(("Object", path));
        match DECLARATIONS.iter().find(|declaration| declaration.path == outer) {
            Some(outer) if name.starts_with(char::is_uppercase) => {
                outer.cell.get().insert_constant(intern(name), module)
            }
            _ => module.set_name(Some(crate::RString::ascii(name)), true),
        }
    }
    BasicObject.get().insert_constant(intern("BasicObject"), BasicObject.get());
    BasicObject.get().set_allocator(Allocator::Object);

    let mixins: [(&Builtin, &[&Builtin]); 3] = [
        (&Kernel, &[&Object]),
        (&Comparable, &[&String, &Symbol, &Numeric, &Time, &FileStat, &IOBuffer]),
        (&Enumerable, &[&Array, &Hash, &Set, &Range, &Struct, &Enumerator, &IO, &Dir]),
    ];
    for (module, classes) in mixins {
        classes.iter().for_each(|class| class.get().add_to_ancestry(module.get(), false));
    }
    for class in [&NilClass, &TrueClass, &FalseClass, &Symbol, &Integer, &Float, &Rational, &Complex, &Proc] {
        class.get().set_allocator(Allocator::None);
    }
}
