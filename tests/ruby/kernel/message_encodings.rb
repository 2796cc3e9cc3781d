# A name keeps its bytes and its encoding in a message.
["\xA4\xA2".dup.force_encoding("EUC-JP"), "\xFF".b, "é".encode("ISO-8859-1"), "é"].each do |name|
  [-> { 1.send(name) }, -> { Object.const_get("A#{name}") }, -> { Struct.new(:a).new[name] }].each do |call|
    call.call
  rescue NameError => error
    p [error.message.b, error.message.encoding]
  end
end

p [RuntimeError, IOError].map { it.new("a\nb".encode("UTF-16LE")).detailed_message }
