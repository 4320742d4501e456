package main

import (
	"fmt"
	"strconv"
	"strings"
	"text/scanner"
	"unicode"
)

const maxNesting = 200

// expr is an integer, a name or a list. The program stays in Go's heap; its values do not.
type expr struct {
	line   int
	name   string
	number int64
	isList bool
	items  []*expr
}

func parse(file, source string) (program []*expr, err error) {
	var lexer scanner.Scanner
	fail := func(message string) {
		if err == nil {
			err = fmt.Errorf("%s:%d: %s", file, lexer.Pos().Line, message)
		}
	}
	lexer.Init(strings.NewReader(source))
	lexer.Mode = scanner.ScanIdents | scanner.ScanComments | scanner.SkipComments
	lexer.IsIdentRune = func(r rune, _ int) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("+-*<=?!", r)
	}
	lexer.Error = func(_ *scanner.Scanner, message string) { fail(message) }

	open := []*expr{{}}
	for token := lexer.Scan(); token != scanner.EOF && err == nil; token = lexer.Scan() {
		e, parent := &expr{line: lexer.Line}, open[len(open)-1]
		switch text := lexer.TokenText(); {
		case token == ')' && len(open) > 1:
			open = open[:len(open)-1]
			continue
		case token == '(' && len(open) > maxNesting:
			fail("lists are nested too deeply")
		case token == '(':
			e.isList, open = true, append(open, e)
		case token != scanner.Ident:
			fail(fmt.Sprintf("unexpected %q", text))
		case strings.IndexAny(strings.TrimPrefix(text, "-"), "0123456789") == 0:
			var bad error
			if e.number, bad = strconv.ParseInt(text, 10, 64); bad != nil {
				fail(text + " is no 64-bit integer")
			}
		default:
			e.name = text
		}
		parent.items = append(parent.items, e)
	}
	if len(open) > 1 {
		fail("a list is not closed")
	}
	return open[0].items, err
}
