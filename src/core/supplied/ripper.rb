# The native half of `ripper`, over Prism. Scanner events come first, in the order of the source; parser events follow,
# and get what the scanner's handlers returned.
require "prism"

class Ripper
  translation = Prism::Translation::Ripper

  Version = "0.1.0"
  PARSER_EVENT_TABLE = translation::PARSER_EVENT_TABLE.dup
  SCANNER_EVENT_TABLE = translation::SCANNER_EVENT_TABLE.except(:ignored_sp)
  translation.constants.grep(/\AEXPR_/).each { |name| const_set(name, translation.const_get(name)) }

  CONTINUATIONS = %w[. &. && || and or].freeze
  private_constant :CONTINUATIONS

  # Walks Prism's tree, and hands each event to a Ripper.
  class Relay < translation
    def receive(ripper, scanned)
      @ripper = ripper
      @scanned = scanned
    end

    PARSER_EVENT_TABLE.each_key do |event|
      handler = :"on_#{event}"
      define_method(handler) { |*arguments| @ripper.__send__(:dispatch_at, lineno, column, handler, *arguments) }
    end

    SCANNER_EVENT_TABLE.each_key do |event|
      handler = :"on_#{event}"
      define_method(handler) do |text|
        known_text, result = @scanned[[lineno, column, handler]]
        known_text == text ? result : @ripper.__send__(:dispatch_at, lineno, column, handler, text)
      end
    end

    def walk(result)
      instance_variable_set(:"@result", result)
      result.value.accept(self)
    end

    private

    # The rest corrects the translation where it differs from CRuby's grammar.

    def command?(node)
      super || ((Prism::YieldNode === node || Prism::SuperNode === node) && node.lparen_loc.nil? && !node.arguments.nil?)
    end

    def void_stmt?(left, right, allow_newline) = between(left, right).match?(allow_newline ? /[;\n]/ : /;/)
    def trailing_comma?(left, right) = between(left, right).include?(",")
    def between(left, right) = source.byteslice(left.end_offset...right.start_offset).b.gsub(/#.*/n, "")

    # Prism drops the indentation before an interpolation that starts a line, which Ripper leaves as empty text.
    def visit_heredoc_node(parts, base, &)
      super(parts.flat_map { |part| Prism::StringNode === part ? part : [*indentation_before(part, parts), part] }, base, &)
    end

    def indentation_before(part, parts)
      place = part.location
      width = place.start_column
      return if width == 0 || !source.byteslice(place.start_offset - width, width).b.match?(/\A[ \t]+\z/n)
      return if parts.any? { |other| other.location.end_offset == place.start_offset }

      spaces = place.copy(start_offset: place.start_offset - width, length: width)
      Prism::StringNode.new(result.source, 0, spaces, 0, nil, spaces, nil, spaces.slice)
    end
  end
  private_constant :Relay

  class << self
    def lex_state_name(state)
      names = %w[BEG END ENDARG ENDFN ARG CMDARG MID FNAME DOT CLASS LABEL LABELED FITEM]
      state == 0 ? +"NONE" : names.select.with_index { |_, bit| state[bit] == 1 }.join("|")
    end

    # Removes up to `width` columns of indentation, and returns how many bytes that took.
    def dedent_string(text, width)
      column = 0
      count = text.each_byte.take_while do |byte|
        column < width && (byte == 32 || byte == 9) && (column += byte == 9 ? 8 - column % 8 : 1) <= width
      end.size
      text.replace(text.byteslice(count..))
      count
    end
  end

  def initialize(source, filename = nil, lineno = nil)
    unless source.respond_to?(:gets) || source.respond_to?(:to_str)
      raise TypeError, "wrong argument; expected String or IO, but got #{source.class}"
    end

    @input = source.respond_to?(:gets) ? source : source.to_str
    @filename = Primitive.is_nil(filename) ? "(ripper)" : filename.to_str.dup
    @first_line = lineno || 1
    @encoding = source.respond_to?(:encoding) ? source.encoding : Encoding::UTF_8
    @debug_output = $stdout
  end

  def debug_output=(output)
    @debug_output = output
  end

  def yydebug=(flag)
    @yydebug = flag ? true : false
  end

  def error? = @failed || false
  def end_seen? = @end_seen || false
  def yydebug = @yydebug || false
  def debug_output = @debug_output
  def filename = @filename.dup
  def lineno = @lineno
  def column = @column
  def state = @state
  def token = @token
  def encoding = @encoding

  def parse
    raise ArgumentError, "Ripper#parse is not reentrant" if @lineno
    return unless @input

    begin
      dispatch_all(take_input)
    ensure
      @lineno = @column = @state = @token = nil
    end
  end

  private

  def dedent_string(text, width) = Ripper.dedent_string(text, width)

  def take_input
    input, @input = @input, nil
    return input if Primitive.is_string(input)

    lines = []
    while (line = input.gets)
      raise TypeError, "gets returned #{line.class} (expected String or nil)" unless Primitive.is_string(line)

      lines << line
    end
    lines.join
  end

  def dispatch_at(line, column, handler, *arguments)
    @lineno = line
    @column = column
    __send__(handler, *arguments)
  end

  def dispatch_all(source)
    options = { line: @first_line, partial_script: true, version: "current" }
    options[:encoding] = source.encoding if source.encoding.ascii_compatible?
    lexed = Prism.lex_compat(source, **options)
    refusal = lexed.errors.find { |error| error.level == :argument }
    raise ArgumentError, refusal.message if refusal

    @encoding = lexed.value.first&.[](2)&.encoding || @encoding
    @end_seen = !lexed.data_loc.nil?
    scanned = scan_tokens(source, lexed.value)
    report_findings(lexed)
    report_errors(lexed) if (@failed = lexed.errors.any?)
    # A lexer has no use for the tree.
    return if @failed || (defined?(Lexer) && Primitive.is_a(self, Lexer))

    relay = Relay.new(source, @filename, @first_line)
    relay.receive(self, scanned)
    relay.walk(Prism.parse(source, **options))
  end

  # Prism has no tokens for the spaces between the others.
  def scan_tokens(source, tokens)
    starts = source.b.each_line.with_object([0]) { |line, all| all << all.last + line.bytesize }
    starts[0] = 3 if source.byteslice(0, 3).b == "\xEF\xBB\xBF".b
    scanned = {}
    position = starts[0]
    @state = EXPR_BEG
    tokens.each_with_index do |token, index|
      line, column = token[0]
      handler, text = token[1], token[2]
      start = (starts[line - @first_line] || source.bytesize) + column
      scan_spaces(source, position, start, starts)
      next if text.empty? || handler == :on_eof

      handler = :on_tstring_content if handler == :on_ignored_sp && !respond_to?(handler, true)
      previous_state = @state
      # These two leave the lexer as it was.
      @state = token[3].to_int unless handler == :on_comment || handler == :on_heredoc_end
      if handler == :on_words_sep
        text.each_line.with_index do |part, row|
          dispatch_at(line + row, row == 0 ? column : 0, handler, @token = part)
        end
      else
        scanned[[line, column, handler]] = [text.dup, dispatch_at(line, column, handler, @token = text)]
      end
      @state = state_after_reduction(tokens, index) || @state
      @state = state_after_line(previous_state, line, tokens[index + 1]) if handler == :on_comment || handler == :on_nl
      position = [position, start + text.bytesize].max
    end
    scan_spaces(source, position, source.bytesize, starts) unless @end_seen
    scanned
  end

  # The state that CRuby's parser sets as soon as it has the token at `index`, if there is one.
  def state_after_reduction(tokens, index)
    event, text, state = tokens[index].drop(1)
    before = ->(steps) { tokens[index - steps].drop(1) if index >= steps }
    is_symbol = before[1]&.first(2) == [:on_symbeg, ":"]
    return EXPR_FNAME | EXPR_FITEM if event != :on_gvar && before[is_symbol ? 2 : 1] == [:on_kw, "alias", EXPR_FNAME | EXPR_FITEM]
    return EXPR_END if is_symbol || event == :on_regexp_end || event == :on_heredoc_beg
    return EXPR_BEG if event == :on_embexpr_beg || event == :on_heredoc_end
    return EXPR_BEG if event == :on_rparen && tokens[index + 1]&.[](2) != "=" && ends_parameters?(tokens, index)

    is_name = before[1]&.last == EXPR_FNAME || (before[1]&.first == :on_period && before[3]&.first(2) == [:on_kw, "def"])
    return unless is_name && text != "self" && tokens[index + 1]&.[](1) != :on_period

    (event == :on_op ? EXPR_ENDFN : state.to_int) | (before[1].first == :on_period ? EXPR_LABEL : 0)
  end

  def ends_parameters?(tokens, index)
    depth = 0
    start = index.downto(0).find { |at| (depth += { on_rparen: 1, on_lparen: -1 }.fetch(tokens[at][1], 0)) == 0 }
    start && [2, 4].any? { |steps| start >= steps && tokens[start - steps][1] == :on_kw && tokens[start - steps][2] == "def" }
  end

  # CRuby looks past the comment lines that follow a statement, for a leading dot, before it ends the statement.
  def state_after_line(state, line, following)
    ignores_newline = state & (EXPR_BEG | EXPR_CLASS | EXPR_FNAME | EXPR_DOT) != 0 || state == EXPR_ARG | EXPR_LABELED
    return @state if ignores_newline
    return EXPR_BEG unless following && following[0][0] == line + 1

    following[1] == :on_comment || CONTINUATIONS.include?(following[2]) ? state : EXPR_BEG
  end

  def scan_spaces(source, from, to, starts)
    return unless from < to

    source.byteslice(from...to).b.scan(/\\\r?\n|[ \t\f\v\r]+/) do |spaces|
      start = from + $~.begin(0)
      index = (starts.bsearch_index { |offset| offset > start } || starts.size) - 1
      @token = spaces.force_encoding(@encoding)
      dispatch_at(@first_line + index, start - starts[index], :on_sp, @token)
    end
  end

  def report_findings(lexed)
    lexed.magic_comments.each do |comment|
      report(comment.key_loc, :on_magic_comment, comment.key.tr("-", "_"), comment.value)
    end
    lexed.warnings.each do |warning|
      report(warning.location, warning.level == :default ? :warn : :warning, warning.message.gsub("%", "%%"))
    end
  end

  # CRuby blames the token that it could not take. Prism also blames each construct that was left open, which would
  # make irb paint an unfinished line as wrong.
  def report_errors(lexed)
    unfinished, wrong = lexed.errors.partition { |error| error.message.match?(/\Aexpected |unexpected end-of-input/) }
    states = lexed.value.to_h { |token| [token[0], token[3].to_int] }
    ending = lexed.errors[0].location.copy(start_offset: lexed.source.source.bytesize, length: 0)
    wrong.uniq { |error| error.location.start_offset }.each do |error|
      @state = states.fetch([error.location.start_line, error.location.start_column], @state)
      report(error.message.match?(/\Aunterminated (?!heredoc)/) ? ending : error.location, :on_parse_error, syntax_message(error))
    end
    return unless wrong.empty? || unfinished.any? { |error| error.message.include?("unexpected end-of-input") }

    report(ending, :on_parse_error, "syntax error, unexpected end-of-input")
  end

  def report(location, handler, *arguments)
    @token = location.slice
    dispatch_at(location.start_line, location.start_column, handler, *arguments)
  end

  # Tools such as irb tell an unfinished program from a wrong one by the words that CRuby's other parser uses.
  def syntax_message(error)
    message = error.message
    message.start_with?("unexpected ") ? "syntax error, #{message}" : message
  end
end
