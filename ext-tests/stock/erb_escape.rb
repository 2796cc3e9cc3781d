require "erb/escape"

p $LOADED_FEATURES.grep(%r{erb/escape}).map { File.extname(it) }
p ERB::Util.html_escape(%(<a href="x">Tom & Jerry's</a>)), ERB::Util.html_escape(:plain), ERB::Util.html_escape(nil)
p ERB::Util.html_escape("é<" * 2000).then { [it.size, it.encoding] }
