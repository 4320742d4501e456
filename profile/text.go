package profile

import (
	"strings"
	"unicode/utf8"

	"github.com/tenure/tenure/trace"
)

// The most bytes that are kept of the guest's text.
const (
	maxName  = 64
	maxLabel = 160
	maxPath  = 400
)

const ellipsis = "..."

// bounded gives a runtime's frame as a profile keeps it.
func bounded(f trace.Function) trace.Function {
	return trace.Function{Name: clip(f.Name, maxName), File: clipPath(f.File), Line: max(f.Line, 0), FirstLine: max(f.FirstLine, 0)}
}

// clip keeps the start of text, in whole characters.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	end := most - len(ellipsis)
	for floor := end - utf8.UTFMax; end > floor && !utf8.RuneStart(text[end]); {
		end--
	}
	return text[:end] + ellipsis
}

// clipPath keeps the end, which has the file's name.
func clipPath(path string) string {
	if len(path) <= maxPath {
		return path
	}
	return ellipsis + strings.ToValidUTF8(path[len(path)-maxPath+len(ellipsis):], "")
}
