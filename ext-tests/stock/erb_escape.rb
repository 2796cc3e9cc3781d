require "erb/escape"

p $LOADED_FEATURES.grep(%r{erb/escape}).map { File.extname(it) }
p ERB::Escape.html_escape(%(<a href="x">Tom & Jerry's</a>)), ERB::Escape.html_escape(:plain), ERB::Escape.html_escape(nil)
p ERB::Escape.html_escape("é<" * 2000).then { [it.size, it.encoding] }
