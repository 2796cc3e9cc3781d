# What objspace.so adds to ObjectSpace, short of tracing allocations and references.

module Balas::HeapDump
  module_function

  def quote(text)
    escaped = text.b.gsub(/["\\\x00-\x1f\x7f]/n) { |byte| byte.match?(/["\\]/) ? "\\#{byte}" : format("\\u%04x", byte.ord) }
    "\"#{escaped.force_encoding(Encoding::UTF_8).scrub}\""
  end

  def json(fields)
    members = fields.compact.map { |name, value| "\"#{name}\":#{String === value ? quote(value) : value}" }
    "{#{members.join(", ")}}"
  end

  def contents(object)
    case object
    when String
      text = String.new(object)
      { chilled: Primitive.string_is_chilled(object) || nil, bytesize: text.bytesize, value: (text if text.ascii_only?),
        encoding: text.encoding.name }
    when Array then { length: Primitive.array_length(object) }
    when Hash then { size: Primitive.hash_length(object) }
    when Module then { name: Module.instance_method(:name).bind_call(object) }
    when Float then { value: object.to_s }
    else { struct: Primitive.data_type_name(object), ivars: Primitive.object_variable_count(object) }
    end
  end

  def record(object)
    address = Primitive.object_address(object)
    unless address
      return Symbol === object ? json(type: "SYMBOL", value: object.name) : (object.nil? ? "null" : object.to_s)
    end

    fields = { address:, type: Primitive.object_type(object), class: Primitive.object_address(Primitive.object_class(object)),
               frozen: Primitive.object_is_frozen(object) || nil, **contents(object), memsize: Primitive.object_size(object) }
    "#{json(fields)}\n"
  end

  def finish(out) = String === out ? out : out.flush
end

module ObjectSpace
  module_function

  def memsize_of(object) = Primitive.object_size(object)

  def memsize_of_all(kind = Primitive.undefined) = Primitive.live_objects(kind).sum { Primitive.object_size(it) }

  def count_objects_size(result = {})
    raise TypeError, "non-hash given" unless Hash === result

    result.transform_values! { 0 }
    Primitive.live_objects(Primitive.undefined).each do |object|
      [:"T_#{Primitive.object_type(object)}", :TOTAL].each { result[it] = result.fetch(it, 0) + Primitive.object_size(object) }
    end
    result
  end

  # These answer nil for an object that was allocated without tracing, as all are here.
  def allocation_sourcefile(_object) = nil
  def allocation_sourceline(_object) = nil
  def allocation_class_path(_object) = nil
  def allocation_method_id(_object) = nil
  def allocation_generation(_object) = nil

  def internal_class_of(object) = Primitive.object_class(object)

  def _dump(object, out) = Balas::HeapDump.finish(out << Balas::HeapDump.record(object))

  def _dump_all(out, _full, since, _shapes)
    raise NotImplementedError, "Balas does not record when objects were allocated" if since

    Primitive.live_objects(Primitive.undefined).each { out << Balas::HeapDump.record(it) }
    Balas::HeapDump.finish(out)
  end

  def _dump_shapes(_out, _since) = raise(NotImplementedError, "Balas has no tree of CRuby's shapes to dump")
end
