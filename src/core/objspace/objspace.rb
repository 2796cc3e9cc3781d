# What objspace.so adds to ObjectSpace.

module ObjectSpace
  # A cell of the VM's own, which a program may only ask about.
  class InternalObjectWrapper
    singleton_class.undef_method :new, :allocate

    def type = :"T_#{Primitive.object_type(self)}"
    def internal_object_id = Primitive.object_address(self)
    def inspect = format("#<InternalObject:0x%016x %s>", internal_object_id, type)
  end
end

module Balas::HeapDump
  Wrapper = ObjectSpace::InternalObjectWrapper

  module_function

  def quote(text)
    escaped = text.b.gsub(/["\\\x00-\x1f\x7f]/n) { |byte| byte.match?(/["\\]/) ? "\\#{byte}" : format("\\u%04x", byte.ord) }
    "\"#{escaped.force_encoding(Encoding::UTF_8).scrub}\""
  end

  def json(value)
    case value
    when String then quote(value)
    when Symbol then quote(value.name)
    when Array then "[#{value.map { json(it) }.join(", ")}]"
    when Hash then "{#{value.compact.map { |name, member| "\"#{name}\":#{json(member)}" }.join(", ")}}"
    else value.to_s
    end
  end

  def address(object) = "0x#{Primitive.object_address(object).to_s(16)}"

  def module_contents(mod)
    superclass = Class.instance_method(:superclass).bind_call(mod) if Class === mod
    { superclass: superclass && address(superclass), name: Module.instance_method(:name).bind_call(mod),
      singleton: Module.instance_method(:singleton_class?).bind_call(mod) || nil }
  end

  def contents(object)
    case object
    when Wrapper then {}
    when String
      text = String.new(object)
      { chilled: Primitive.string_is_chilled(object) || nil, bytesize: text.bytesize, value: (text if text.ascii_only?),
        encoding: text.encoding.name, coderange: text.ascii_only? ? "7bit" : (text.valid_encoding? ? "valid" : "broken") }
    when Array then { length: Primitive.array_length(object) }
    when Hash then { size: Primitive.hash_length(object) }
    when Module then module_contents(object)
    when Float then { value: object.to_s }
    else { struct: Primitive.data_type_name(object), ivars: Primitive.object_variable_count(object) }
    end
  end

  def origin(object)
    { file: Primitive.allocation_detail(object, :path), line: Primitive.allocation_detail(object, :line),
      method: Primitive.allocation_detail(object, :method), generation: Primitive.allocation_detail(object, :generation) }
  end

  def record(object)
    unless Primitive.object_address(object)
      return Symbol === object ? json(type: "SYMBOL", value: object) : (object.nil? ? "null" : object.to_s)
    end

    klass = address(Primitive.object_class(object)) unless Wrapper === object
    references = Primitive.object_references(object, Wrapper).map { address(it) } - [klass]
    fields = { address: address(object), type: Primitive.object_type(object), slot_size: Primitive.object_cell_size(object),
               class: klass, frozen: Primitive.object_is_frozen(object) || nil, **contents(object),
               references: (references unless references.empty?), **origin(object), memsize: Primitive.object_size(object) }
    "#{json(fields)}\n"
  end

  def finish(out) = String === out ? out : out.flush

  # Zeroes the counts that `result` has, and adds the pairs of key and amount that the block gives for each cell.
  def count(result, cells)
    raise TypeError, "non-hash given" unless Hash === result

    result.transform_values! { 0 }
    cells.each { |cell| yield(cell).each { |key, amount| result[key] = result.fetch(key, 0) + amount } }
    result
  end
end

module ObjectSpace
  module_function

  def memsize_of(object) = Primitive.object_size(object)

  def memsize_of_all(kind = Primitive.undefined) = Primitive.live_objects(kind).sum { Primitive.object_size(it) }

  def count_objects_size(result = {})
    Balas::HeapDump.count(result, Primitive.all_cells(InternalObjectWrapper)) do |cell|
      size = Primitive.object_size(cell)
      { "T_#{Primitive.object_type(cell)}": size, TOTAL: size }
    end
  end

  def count_tdata_objects(result = {})
    Balas::HeapDump.count(result, Primitive.all_cells(InternalObjectWrapper)) do |cell|
      next [] unless Primitive.object_type(cell) == "DATA"

      [[InternalObjectWrapper === cell ? (Primitive.data_type_name(cell) || "unknown").to_sym : Kernel.instance_method(:class).bind_call(cell), 1]]
    end
  end

  def count_imemo_objects(result = {})
    Balas::HeapDump.count(result, Primitive.all_cells(InternalObjectWrapper)) do |cell|
      kind = Primitive.internal_kind(cell)
      kind ? [[:"imemo_#{kind}", 1]] : []
    end
  end

  # No syntax tree outlives compiling.
  def count_nodes(result = {}) = Balas::HeapDump.count(result, []) { [] }

  def count_symbols(result = {})
    mortal, immortal = Primitive.symbol_counts
    Balas::HeapDump.count(result, []) { [] }.update(mortal_dynamic_symbol: mortal, immortal_dynamic_symbol: 0,
                                                    immortal_static_symbol: immortal, immortal_symbol: immortal)
  end

  def reachable_objects_from(object) = Primitive.object_references(object, InternalObjectWrapper)

  def reachable_objects_from_root = { "vm" => Primitive.root_references(InternalObjectWrapper) }.compare_by_identity

  def trace_object_allocations
    raise LocalJumpError, "no block given" unless defined?(yield)

    Primitive.start_tracing_allocations
    begin
      yield
    ensure
      Primitive.stop_tracing_allocations
    end
  end

  def trace_object_allocations_start = Primitive.start_tracing_allocations
  def trace_object_allocations_debug_start = Primitive.start_tracing_allocations
  def trace_object_allocations_stop = Primitive.stop_tracing_allocations
  def trace_object_allocations_clear = Primitive.forget_allocations

  def allocation_sourcefile(object) = Primitive.allocation_detail(object, :path)&.dup
  def allocation_sourceline(object) = Primitive.allocation_detail(object, :line)
  def allocation_class_path(object) = Primitive.allocation_detail(object, :class_path)&.dup
  def allocation_method_id(object) = Primitive.allocation_detail(object, :method)
  def allocation_generation(object) = Primitive.allocation_detail(object, :generation)

  def internal_class_of(object) = InternalObjectWrapper === object ? nil : Primitive.object_class(object)

  # There are no proxy classes, so an included module stands for itself.
  def internal_super_of(mod)
    raise ArgumentError, "class or module is expected" unless Module === mod

    ancestors = Module.instance_method(:ancestors).bind_call(mod)
    ancestors[ancestors.index { mod.equal?(it) } + 1]
  end

  def _dump(object, out) = Balas::HeapDump.finish(out << Balas::HeapDump.record(object))

  def _dump_all(out, _full, since, _shapes)
    cells = Primitive.all_cells(InternalObjectWrapper)
    if since
      cells.select! { (Primitive.allocation_detail(it, :generation) || -1) >= since }
    else
      roots = Primitive.root_references(InternalObjectWrapper).map { Balas::HeapDump.address(it) }
      out << Balas::HeapDump.json(type: "ROOT", root: "vm", references: roots) << "\n"
    end
    cells.each { out << Balas::HeapDump.record(it) }
    Balas::HeapDump.finish(out)
  end

  def _dump_shapes(_out, _since) = raise(NotImplementedError, "Balas has no tree of CRuby's shapes to dump")
end
