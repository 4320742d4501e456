package graph

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Printable escapes, as Go does, whatever in a guest's text a terminal would not simply show.
func Printable(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return text
	}
	quoted := strconv.Quote(text)
	return unquoter.Replace(quoted[1 : len(quoted)-1])
}

var unquoter = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

// shorten makes text printable, and cuts out its middle so that at most n bytes remain.
func shorten(text string, n int) string {
	if text = Printable(text); len(text) <= n {
		return text
	}
	keep := (n - len("…")) / 2
	return strings.ToValidUTF8(text[:keep], "") + "…" + strings.ToValidUTF8(text[len(text)-keep:], "")
}

// Grouped writes n as 310,204.
func Grouped(n int64) string {
	digits := decimal(n)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Quantity writes n things of a type: "3 tables", or "3 × byte[]" where a plural would be wrong.
func Quantity(n int64, typeName string) string {
	isWords := strings.Trim(typeName, "abcdefghijklmnopqrstuvwxyz ") == ""
	switch {
	case n == 1:
		return "1 " + typeName
	case isWords && typeName != "" && !strings.ContainsAny(typeName[len(typeName)-1:], "sxyzha"):
		return Grouped(n) + " " + typeName + "s"
	}
	return Grouped(n) + " × " + typeName
}
