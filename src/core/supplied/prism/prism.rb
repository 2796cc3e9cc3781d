# The functions of `prism/prism`. The node and result classes are the standard library's own.
module Prism
  # The release of the classes that results are made of.
  VERSION = "1.8.1"

  class << self
    def parse(source, **options)
      tree, _, *findings = run(source, options, tree: true)
      finish(ParseResult.new(tree, *findings), options)
    end

    def lex(source, **options)
      _, tokens, *findings = run(source, options, tokens: true)
      finish(LexResult.new(tokens, *findings), options)
    end

    def parse_lex(source, **options)
      tree, tokens, *findings = run(source, options, tree: true, tokens: true)
      finish(ParseLexResult.new([tree, tokens], *findings), options)
    end

    def parse_comments(source, **options) = run(source, options)[2]
    def parse_success?(source, **options) = run(source, options)[5].empty?
    def parse_failure?(source, **options) = !parse_success?(source, **options)

    def dump(source, **options)
      Primitive.load_prism_dump unless defined?(Balas::PrismWriter)
      result = parse(source, **options, freeze: false)
      # A Source calls binary text UTF-8 when it can, so only a token tells how such text was parsed.
      encoding = source.ascii_only? ? result.source.encoding : lex(source, **options).value.last[0].value.encoding
      dumped = Balas::PrismWriter.new.result(result, encoding)
      options[:freeze] ? dumped.freeze : dumped
    end

    def profile(source, **options)
      run(source, options)
      nil
    end

    # Reads no further than an `__END__` line that ends the program.
    def parse_stream(stream, **options)
      source = String.new
      while (line = stream.gets)
        source << line.b
        break if line.b.chomp == "__END__" && parse_success?(source, **options)
      end
      parse(source, **options)
    end

    def parse_file(path, **options) = parse(read(path), **options, filepath: path)
    def dump_file(path, **options) = dump(read(path), **options, filepath: path)
    def lex_file(path, **options) = lex(read(path), **options, filepath: path)
    def parse_lex_file(path, **options) = parse_lex(read(path), **options, filepath: path)
    def parse_file_comments(path, **options) = parse_comments(read(path), **options, filepath: path)
    def parse_file_success?(path, **options) = parse_success?(read(path), **options, filepath: path)
    def parse_file_failure?(path, **options) = !parse_file_success?(path, **options)
    def profile_file(path, **options) = profile(read(path), **options, filepath: path)

    private

    def expect(value, type)
      return value if Primitive.is_a(value, type)

      raise TypeError, "wrong argument type #{Primitive.is_nil(value) ? "nil" : value.class} (expected #{type})"
    end

    def read(path) = File.binread(expect(path, String))

    # The tree and the tokens, each if asked for; then the comments, magic comments, data, errors, warnings and source.
    def run(source, options, tree: false, tokens: false)
      plain = options.to_h { |name, value| [name, plain_option(name, value)] }
      # The parser's Ruby 4.1 has nodes that the standard library has no classes for.
      plain[:version] = "4.0" if plain[:version].nil? || plain[:version].match?(/\A(?:latest\z|4\.1(?:\.|\z))/)
      Primitive.prism_parse(self, expect(source, String), plain, tree, tokens)
    end

    def plain_option(name, value)
      case name
      when :line, :frozen_string_literal, :main_script, :partial_script, :freeze then value
      when :filepath then value && expect(value, String)
      when :encoding then value && (Primitive.is_a(value, Encoding) ? value : Encoding.find(value)).name
      when :version then value == "current" ? RUBY_VERSION : value && expect(value, String)
      when :command_line
        value && bits(expect(value, String).chars, %w[a e l n p x], "invalid command line flag: '%s'")
      when :scopes then value && expect(value, Array).map { |scope| plain_scope(scope) }
      else raise ArgumentError, "unknown keyword: #{name}"
      end
    end

    def plain_scope(scope)
      locals, forwarding = Primitive.is_a(scope, Scope) ? [scope.locals, scope.forwarding] : [expect(scope, Array), []]
      [locals.map { |name| expect(name, Symbol).name },
       bits(forwarding, %i[* ** & ...], "invalid forwarding value: %s")]
    end

    def bits(given, known, complaint)
      given.uniq.sum { |flag| 1 << (known.index(flag) || raise(ArgumentError, format(complaint, flag))) }
    end

    # An object makes its locations on first use, which it could not do once frozen.
    def settle(object)
      object.instance_variables.each do |variable|
        name = variable.name.delete_prefix("@")
        object.public_send(name) if name == "location" || name.end_with?("_loc")
      end
      object.freeze
    end

    def finish(result, options) = options[:freeze] ? Ractor.make_shareable(result) : result
  end

  class StringQuery
    def self.local?(string) = Primitive.prism_string_query(:local, string)
    def self.constant?(string) = Primitive.prism_string_query(:constant, string)
    def self.method_name?(string) = Primitive.prism_string_query(:method_name, string)
  end
end
