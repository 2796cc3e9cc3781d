# Writes a result in the binary format that the standard library's `Prism.load` reads.
require "prism/serialize"
require "prism/reflection"

class Balas::PrismWriter
  reflection = Prism::Reflection
  # The list is a private constant of the reader.
  diagnostic_numbers = Prism.module_eval("module Serialize; class Loader; DIAGNOSTIC_TYPES; end; end").each_with_index.to_h
  # The format numbers the classes in the order of their names, from 1.
  classes = Prism.constants.grep(/.Node\z/).sort.map { Prism.const_get(it) }.select { Class === it && it < Prism::Node }
  type_numbers = classes.each.with_index(1).to_h
  writers = {
    reflection::NodeField => :node, reflection::OptionalNodeField => :optional_node, reflection::NodeListField => :nodes,
    reflection::ConstantField => :constant, reflection::OptionalConstantField => :constant,
    reflection::ConstantListField => :constants, reflection::StringField => :string, reflection::LocationField => :location,
    reflection::OptionalLocationField => :optional_location, reflection::FloatField => :float
  }
  integer_writers = Hash.new(:number).update(value: :integer, numerator: :integer, denominator: :integer, maximum: :byte)
  layouts = {}

  define_method(:diagnostic_number) { |type| diagnostic_numbers[type] }

  # The number of the node's class, and the name and writer of each field.
  define_method(:layout) do |node|
    layouts[node.class] ||= begin
      fields = reflection.fields_for(node).grep_v(reflection::FlagsField)
      [type_numbers.fetch(node.class), fields.map { [it.name, writers.fetch(it.class, integer_writers[it.name])] }]
    end
  end

  def initialize
    @out = String.new
    @pool = {}
  end

  def result(result, encoding)
    @out << "PRISM" << Prism::VERSION.split(".").map(&:to_i).pack("C3") << 0
    text(encoding.name)
    findings(result)
    with_pool { node(result.value) }
    @out << 0
  end

  private

  def findings(result)
    source = result.source
    number((source.start_line << 1) ^ (source.start_line >> 63))
    list(source.offsets) { number(it) }
    list(result.comments) { byte(Prism::EmbDocComment === it ? 1 : 0) && location(it.location) }
    list(result.magic_comments) { location(it.key_loc) && location(it.value_loc) }
    optional_location(result.data_loc)
    diagnostics(result.errors, %i[syntax argument load])
    diagnostics(result.warnings, %i[default verbose])
  end

  # An error that the format has no number for is still an error.
  def diagnostics(all, levels)
    list(all) do |diagnostic|
      number(diagnostic_number(diagnostic.type) || diagnostic_number(:unexpected_token_ignore))
      text(diagnostic.message)
      location(diagnostic.location)
      byte(levels.index(diagnostic.level))
    end
  end

  # The pool of names follows the tree, and its place and size precede it.
  def with_pool
    header, @out = @out, String.new
    yield
    tree, @out = @out, header
    place = @out.bytesize
    @out << "\0\0\0\0"
    number(@pool.size)
    @out << tree
    @out.bytesplice(place, 4, [@out.bytesize].pack("L"))
    names = @pool.keys.map(&:name)
    names.inject(@out.bytesize + 8 * names.size) do |start, name|
      [start | 1 << 31, name.bytesize].pack("L2", buffer: @out)
      start + name.bytesize
    end
    @out.append_as_bytes(names.map(&:b).join)
  end

  def node(node)
    type, fields = layout(node)
    byte(type)
    number(node.node_id)
    location(node.location)
    # A definition starts with its length, so that a reader can skip it.
    start = @out.bytesize
    @out << "\0\0\0\0" if Prism::DefNode === node
    number(node.__send__(:flags))
    fields.each { |name, writer| __send__(writer, node.public_send(name)) }
    @out.bytesplice(start, 4, [@out.bytesize - start - 4].pack("L")) if Prism::DefNode === node
  end

  def number(value)
    while value >= 128
      @out << (value & 127 | 128)
      value >>= 7
    end
    @out << value
  end

  def list(items, &)
    number(items.size)
    items.each(&)
  end

  def byte(value) = @out << value
  def optional_node(child) = child ? node(child) : byte(0)
  def nodes(children) = list(children) { node(it) }
  def constant(name) = number(name ? @pool[name] ||= @pool.size + 1 : 0)
  def constants(names) = list(names) { constant(it) }
  def text(bytes) = number(bytes.bytesize).append_as_bytes(bytes)
  def string(bytes) = byte(2) && text(bytes)
  def location(place) = number(place.start_offset) && number(place.length)
  def optional_location(place) = place ? byte(1) && location(place) : byte(0)
  def float(value) = [value].pack("D", buffer: @out)
  def integer(value) = byte(value < 0 ? 1 : 0) && list(value.abs.digits(1 << 32)) { number(it) }
end
