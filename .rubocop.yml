# Debian's RuboCop predates Ruby 4.0's idioms, so it runs only the cops that look for mistakes.
AllCops:
  TargetRubyVersion: 3.2
  DisabledByDefault: true
  NewCops: disable
  SuggestExtensions: false
  Exclude: ["target/**/*", "**/node_modules/**/*", "ext-tests/failures/syntax_error.rb"]

Lint:
  Enabled: true

# It rejects `else value` on one line, which mirrors `then value`.
Lint/ElseLayout:
  Enabled: false

# The core library answers as CRuby does: `each` and `initialize` have results, and some keywords are only accepted.
Lint/Void: &core_library
  Exclude: ["builtins/**/*"]
Lint/ReturnInVoidContext: *core_library
Lint/MissingSuper: *core_library
Lint/DuplicateMethods: *core_library
Lint/Loop: *core_library
Lint/UnusedMethodArgument:
  AllowUnusedKeywordArguments: true
  Exclude: &programs ["tests/**/*", "ext-tests/**/*", "bench/**/*"]
Lint/RedundantRequireStatement: &programs_and_core_library
  Exclude: ["builtins/**/*", "tests/**/*", "ext-tests/**/*", "bench/**/*"]
Lint/RescueException: *programs_and_core_library
Lint/UnreachableLoop: *programs_and_core_library

# Tests and benchmarks are there to exercise these constructs.
Lint/AmbiguousBlockAssociation: { Exclude: *programs }
Lint/BinaryOperatorWithIdenticalOperands: { Exclude: *programs }
Lint/DuplicateCaseCondition: { Exclude: *programs }
Lint/EnsureReturn: { Exclude: *programs }
Lint/FlipFlop: { Exclude: *programs }
Lint/FloatComparison: { Exclude: *programs }
Lint/InheritException: { Exclude: *programs }
Lint/InterpolationCheck: { Exclude: *programs }
Lint/LiteralAsCondition: { Exclude: *programs }
Lint/LiteralInInterpolation: { Exclude: *programs }
Lint/MixedRegexpCaptureTypes: { Exclude: *programs }
Lint/ParenthesesAsGroupedExpression: { Exclude: *programs }
Lint/RedundantSplatExpansion: { Exclude: *programs }
Lint/ScriptPermission: { Exclude: *programs }
Lint/ShadowedArgument: { Exclude: *programs }
Lint/ShadowingOuterLocalVariable: { Exclude: *programs }
Lint/UnusedBlockArgument: { Exclude: *programs }
Lint/UselessAssignment: { Exclude: *programs }
Lint/UselessMethodDefinition: { Exclude: *programs }
Lint/SuppressedException: { Exclude: *programs }
Lint/DuplicateRequire: { Exclude: *programs }
