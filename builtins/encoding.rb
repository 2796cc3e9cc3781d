class Encoding
  class UndefinedConversionError
    def source_encoding = @source_encoding
    def source_encoding_name = @source_encoding_name
    def destination_encoding = @destination_encoding
    def destination_encoding_name = @destination_encoding_name
    def error_char = @error_char
  end

  class InvalidByteSequenceError
    def source_encoding = @source_encoding
    def source_encoding_name = @source_encoding_name
    def destination_encoding = @destination_encoding
    def destination_encoding_name = @destination_encoding_name
    def error_bytes = @error_bytes
    def readagain_bytes = @readagain_bytes
    def incomplete_input? = @incomplete_input
  end
end
