require "cgi/escape"

p CGI.escapeHTML("<a & 'b'>"), CGI.unescapeHTML("&lt;&#233;&#xD800;&#x110000;")
