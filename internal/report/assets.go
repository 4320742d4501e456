package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io/fs"
	"strings"
	"sync"
)

//go:embed web/page/*.html web/page/*.css web/page/*.js web/libraries
var web embed.FS

// assets is what every page has in common.
type assets struct {
	template *template.Template
	Style    template.CSS
	Script   template.JS
	Licences string
	// Policy lets the one script run, and nothing be fetched.
	Policy string
}

var loadAssets = sync.OnceValue(func() *assets {
	// The scripts share one scope, and only declare things, so their order does not matter.
	script := join("web/libraries/*.js") + "\n(() => {\n\"use strict\";\n" + join("web/page/*.js") + "start();\n})();"
	sum := sha256.Sum256([]byte(script))
	return &assets{
		template: template.Must(template.New("page.html").Funcs(formats).ParseFS(web, "web/page/*.html")),
		Style:    template.CSS(join("web/libraries/*.css") + join("web/page/*.css")),
		Script:   template.JS(script),
		Licences: join("web/libraries/LICENSES.txt"),
		Policy: "default-src 'none'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) +
			"'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; base-uri 'none'",
	}
})

// join gives the files that match, in order of name. A browser hashes a script with its line ends
// as LF, whatever a checkout made of them.
func join(pattern string) string {
	var all strings.Builder
	names, _ := fs.Glob(web, pattern) // the patterns are constants, and the files are embedded
	for _, name := range names {
		text, _ := web.ReadFile(name)
		all.WriteString(strings.ReplaceAll(string(text), "\r\n", "\n"))
	}
	return all.String()
}
