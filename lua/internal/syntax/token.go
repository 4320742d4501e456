package syntax

import "strconv"

// symbol is a kind of token. Those below 256 are single characters.
type symbol uint16

const (
	tAnd symbol = iota + 256
	tBreak
	tDo
	tElse
	tElseif
	tEnd
	tFalse
	tFor
	tFunction
	tGoto
	tIf
	tIn
	tLocal
	tNil
	tNot
	tOr
	tRepeat
	tReturn
	tThen
	tTrue
	tUntil
	tWhile
	tFloorDiv
	tConcat
	tDots
	tEqual
	tGreaterEqual
	tLessEqual
	tNotEqual
	tShiftLeft
	tShiftRight
	tColons
	tEOF
	tNumber
	tName
	tString
	symbolCount
)

var spellings = [symbolCount - tAnd]string{
	"and", "break", "do", "else", "elseif", "end", "false", "for", "function", "goto", "if", "in",
	"local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while",
	"//", "..", "...", "==", ">=", "<=", "~=", "<<", ">>", "::", "<eof>", "<number>", "<name>", "<string>",
}

// keywords lists the reserved words by their first character.
var keywords = func() (byInitial [128][]symbol) {
	for s := tAnd; s <= tWhile; s++ {
		initial := spellings[s-tAnd][0]
		byInitial[initial] = append(byInitial[initial], s)
	}
	return byInitial
}()

// String returns the symbol as messages show it.
func (s symbol) String() string {
	switch {
	case s >= tEOF:
		return spellings[s-tAnd]
	case s >= tAnd:
		return "'" + spellings[s-tAnd] + "'"
	case s >= ' ' && s <= '~':
		return "'" + string(rune(s)) + "'"
	}
	return `'<\` + strconv.Itoa(int(s)) + ">'"
}

type token struct {
	symbol     symbol
	literal    LiteralID // of a name, a number or a string
	start, end int       // in the source
}
