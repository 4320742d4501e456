package lua

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tenure/tenure/lua/internal/number"
)

// MarshalJSON gives v as JSON, without metamethods. Tables are arrays or objects as for Decode into an
// empty interface, and an object's keys are in the order of next. A number keeps all of its digits. A float
// has a point or an exponent, but in compat mode, where it is as the script prints it.
//
// What JSON cannot hold is ErrWrongType: a function, a userdata, a coroutine, NaN, infinity, or a string
// that is not UTF-8.
func (v Value) MarshalJSON() ([]byte, error) {
	var w jsonWriter
	err := v.read(func(r *reader, v Value) error {
		w.reader = r
		return w.write(v)
	})
	if err != nil {
		return nil, err
	}
	return w.json, nil
}

var errNotUTF8 = fmt.Errorf("%w: JSON cannot hold a string that is not UTF-8", ErrWrongType)

type jsonWriter struct {
	*reader
	json []byte
	// dropsPoints writes a whole float as encoding/json does, so that Go's integers take it.
	dropsPoints bool
}

func (w *jsonWriter) write(v Value) (err error) {
	if err := w.count(valueSize); err != nil {
		return err
	}
	switch t := v.Type(); {
	case v.isAbsent():
		w.json = append(w.json, "null"...)
	case t == TypeBoolean:
		w.json = strconv.AppendBool(w.json, v.Truthy())
	case t == TypeNumber:
		return w.writeNumber(v)
	case t == TypeString:
		text, err := w.countedText(v)
		if err != nil {
			return err
		}
		return w.writeString(text)
	case t == TypeTable:
		return w.writeTable(v)
	default:
		return wrongType("data", t)
	}
	return nil
}

func (w *jsonWriter) writeNumber(v Value) (err error) {
	f, _ := v.Float()
	if _, isWhole := number.ToInteger(f); isWhole && w.dropsPoints && !v.IsInt() {
		w.json = appendFloat(w.json, f)
	} else {
		w.json, err = v.appendNumeral(w.json)
	}
	return err
}

// writeString counts what escapes add to a string, which can make it six times as long.
func (w *jsonWriter) writeString(text string) error {
	if isVerbatim(text) {
		w.json = append(append(append(w.json, '"'), text...), '"')
		return nil
	} else if !utf8.ValidString(text) {
		return errNotUTF8
	}
	quoted, _ := json.Marshal(text) // no string fails
	w.json = append(w.json, quoted...)
	return w.count(len(quoted) - len(`""`) - len(text))
}

// isVerbatim reports whether text is ASCII in which encoding/json escapes nothing.
func isVerbatim[Text string | []byte](text Text) bool {
	for i := range len(text) {
		if !verbatimBytes[text[i]] {
			return false
		}
	}
	return true
}

var verbatimBytes = func() (set [256]bool) {
	for c := ' '; c <= '~'; c++ {
		set[c] = !strings.ContainsRune(`"\<>&`, c)
	}
	return set
}()

func (w *jsonWriter) writeTable(table Value) error {
	if shape, length := w.shapeOf(table); shape == listShape {
		return w.writeArray(table, length, w.write)
	}
	return w.writeObject(table, func(name string, item Value) error { return w.writeMember(name, item, w.write) })
}

func (w *jsonWriter) writeArray(list Value, length int, writeItem func(Value) error) error {
	w.json = append(w.json, '[')
	err := w.eachItem(list, length, func(i int, item Value) error {
		if i > 0 {
			w.json = append(w.json, ',')
		}
		return writeItem(item)
	})
	w.json = append(w.json, ']')
	return err
}

// writeObject writes the members that visit passes on to writeMember.
func (w *jsonWriter) writeObject(table Value, visit func(name string, item Value) error) error {
	w.json = append(w.json, '{')
	err := w.eachEntry(table, func(key, item Value) error {
		name, err := w.keyText(key)
		if err == nil {
			err = w.count(valueSize)
		}
		if err != nil {
			return err
		}
		return visit(name, item)
	})
	w.json = append(w.json, '}')
	return err
}

func (w *jsonWriter) writeMember(name string, item Value, writeItem func(Value) error) error {
	if w.json[len(w.json)-1] != '{' {
		w.json = append(w.json, ',')
	}
	if err := w.writeString(name); err != nil {
		return err
	}
	w.json = append(w.json, ':')
	return writeItem(item)
}
